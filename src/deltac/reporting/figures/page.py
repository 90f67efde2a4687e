"""What every figure of a study has: a grid of panels under a title, and a key and notes below."""

import math
import textwrap
from collections.abc import Iterable, Mapping
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from deltac.output import plotting
from deltac.reporting.results import MOST_FAILED_PCT, UNREACHED, Results

Style = dict[str, Any]  # keywords of a Line2D
BARS = "Bars span two Monte Carlo standard errors each way."
MOST_PANELS = 36
_WIDTH, _LINE, _LETTERS = 7.0, 0.135, 128  # inches; a note's line in inches, and in letters
_MARK: Style = {
    "color": "black",
    "linestyle": "",
    "markersize": 7,
    "markeredgewidth": 0.5,
    "zorder": 3,
}
_MARKS: dict[str, Style] = {
    "follow-up did not reach the estimand": _MARK | {"marker": "o", "fillstyle": "none"},
    f"over {MOST_FAILED_PCT:g}% of the replicates failed": _MARK
    | {"marker": "x", "markeredgewidth": 1},
}
_SERIES = {  # a built-in method looks the same in every figure, and the default ones are blue
    **{"ipcw_jackknife": 0, "harrell_kang": 1, "ipcw_analytic": 2, "ipcw_perturbation": 3},
    **{"harrell_jackknife": 4, "harrell_bootstrap": 5},
    **{"cluster_jackknife": 0, "independent": 1, "cluster": 2, "complete_case": 3},
}


def grid(figure: Figure, rows: int, columns: int, height: float, **options: Any) -> np.ndarray:
    """`height` is a row's, in inches."""
    figure.set_size_inches(_WIDTH, 0.7 + rows * height)
    return figure.subplots(rows, columns, squeeze=False, **options)


def wrapped(text: str, columns: float) -> str:
    """For one of so many panels in a row. A name stays on the line of its value."""
    whole = text.replace(" = ", "\N{NBSP}=\N{NBSP}")
    return textwrap.fill(whole, int(_LETTERS / columns), break_on_hyphens=False)


def set_title(panel: Axes, text: str, columns: int) -> None:
    panel.set_title(wrapped(text, 1.25 * columns), size=7, y=1, pad=4)  # y saves a slow search


def annotate(figure: Figure, title: str, key: Mapping[str, Style], notes: Iterable[str]) -> None:
    """Make the figure taller by its key and notes."""
    text = wrapped(" ".join(filter(None, notes)), 1)
    columns = max(1, min(4, _LETTERS // (9 + max(map(len, key), default=0))))
    below_key = 0.1 + _LINE * len(text.splitlines())
    footer = below_key + 0.17 * math.ceil(len(key) / columns)
    height = footer + (figure.get_figheight() if figure.axes else 0.4)
    figure.set_size_inches(_WIDTH, height)
    figure.set_layout_engine(
        ConstrainedLayoutEngine(rect=(0, footer / height, 1, 1 - footer / height))
    )
    figure.suptitle(wrapped(title, 1.3), x=0.01, ha="left")
    figure.text(0.01, 0.05 / height, text, size=7, va="bottom", linespacing=1.3)
    handles = [Line2D([], [], **style) for style in key.values()]
    place: Style = {
        "loc": "lower left",
        "bbox_to_anchor": (0, below_key / height),
        "borderaxespad": 0,
    }
    # Labels are set apart, as matplotlib drops any that start with _.
    legend = figure.legend(handles, [" "] * len(key), ncols=columns, fontsize=7, **place)
    for entry, label in zip(legend.get_texts(), key, strict=True):
        entry.set_text(label)


def annotate_scenario(
    figure: Figure, results: Results, title: str, key: Mapping[str, Style], notes: Iterable[str]
) -> None:
    design = f"Design: {results.shared(parameters=False)}."
    rings = f"Rings: {UNREACHED[0].lower()}{UNREACHED[1:]}" if next(iter(_MARKS)) in key else ""
    annotate(
        figure, f"Scenario {results.name}: {title}", key, [results.estimand, design, *notes, rings]
    )


def method_styles(results: Results) -> dict[str, Style]:
    methods = results.method_labels
    free = (number for number in count() if number not in map(_SERIES.get, methods))
    return {m: plotting.series(_SERIES[m] if m in _SERIES else next(free)) for m in methods}


def mark_doubts(
    panel: Axes, x: ArrayLike, y: ArrayLike, rows: pd.DataFrame, **options: Any
) -> dict[str, Style]:
    """Mark the points that cannot be taken as they are, and give those marks' part of the key."""
    x, y, used = np.asarray(x), np.asarray(y, np.float64), {}
    doubts = rows["unreached"], rows["failed_pct"] > MOST_FAILED_PCT
    for (label, style), doubt in zip(_MARKS.items(), doubts, strict=True):
        if (chosen := doubt.to_numpy() & ~np.isnan(y)).any():
            panel.plot(x[chosen], y[chosen], **style, **options)
            used[label] = style
    return used


def left_out_note(shown: int, total: int) -> str:
    return f"These are the first {shown} of {total} panels." if shown < total else ""
