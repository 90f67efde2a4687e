"""One style for every figure, the study's and the command line's."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from deltac.atomic import replacing

# Okabe and Ito's colours, each with its own marker so that a grey print stays readable too.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "os^Dv<>P"
BAND: dict[str, Any] = {"color": "0.9", "linewidth": 0, "zorder": 0}
GUIDE: dict[str, Any] = {"color": "0.45", "linewidth": 0.7, "zorder": 1}
_STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8,
    "figure.labelsize": 9,
    "figure.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.2,
    "legend.frameon": False,
    "text.parse_math": False,  # a $ in a user's name stays a $
    "pdf.fonttype": 42,  # journals refuse the default Type 3 fonts
    "savefig.dpi": 200,
}


def series(number: int) -> dict[str, Any]:
    return {"color": COLOURS[number % len(COLOURS)], "marker": _MARKERS[number % len(_MARKERS)]}


@contextmanager
def figure(paths: Sequence[str | Path]) -> Iterator[Figure]:
    """A figure to draw on, then saved to each path. The same drawing gives the same PNG or PDF."""
    with mpl.rc_context(_STYLE):
        drawing = Figure(layout="constrained")
        yield drawing
        if paths:
            _lay_out(drawing)
        for path in paths:
            undated = {"metadata": {"CreationDate": None}} if str(path).endswith(".pdf") else {}
            with replacing(path) as draft:
                drawing.savefig(draft, **undated)  # type: ignore[arg-type]


def _lay_out(drawing: Figure) -> None:
    """Once for all formats. The solver's last digits vary between runs, and would shade a pixel."""
    dpi, drawing.dpi = drawing.dpi, _STYLE["savefig.dpi"]
    drawing.draw_without_rendering()
    drawing.dpi = dpi
    drawing.set_layout_engine("none")
    for axes in drawing.axes:
        left, bottom, width, height = (round(x, 7) for x in axes.get_position(original=True).bounds)
        axes.set_position((left, bottom, width, height))


def legend(holder: Any, entries: dict[str, Any], columns: int = 1, **place: Any) -> None:
    """Labels are passed apart, as matplotlib drops any that start with _."""
    place = {"loc": "outside upper center", "ncols": columns} | place
    shown = holder.legend(entries.values(), [" "] * len(entries), **place)
    for text, label in zip(shown.get_texts(), entries, strict=True):
        text.set_text(label)
