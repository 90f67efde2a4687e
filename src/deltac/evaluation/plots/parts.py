"""What the panels share."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from deltac.estimators.measure import Measure
from deltac.evaluation.analysis import Analysis
from deltac.output import plotting

MARK: dict[str, Any] = plotting.GUIDE | {"linestyle": "--"}
Size = tuple[float, float]


class Series(NamedTuple):
    label: str
    is_difference: bool
    style: dict[str, Any]
    rows: pd.DataFrame


def series(values: pd.DataFrame, first: int = 0) -> Iterator[Series]:
    """Each score and then each difference, with a look of its own."""
    groups = values.groupby(["score", "reference"], sort=False, dropna=False)
    for number, ((score, reference), rows) in enumerate(groups, first):
        label = score if pd.isna(reference) else f"{score} − {reference}"
        yield Series(label, pd.notna(reference), plotting.series(number), rows)


def groups_of(values: pd.DataFrame, by: Any) -> list[tuple[Any, pd.DataFrame]]:
    """In their own order. Without `iter`, pandas 2 fails to count those of a missing horizon."""
    return list(iter(values.groupby(by, dropna=False, sort=False)))


def band(axes: Any, x: pd.Series, rows: pd.DataFrame, colour: Any) -> None:
    axes.fill_between(x, rows["low"], rows["high"], color=colour, alpha=0.15, lw=0)


def bars(rows: pd.DataFrame, value: str = "estimate") -> Any:
    return np.array([rows[value] - rows["low"], rows["high"] - rows[value]]).clip(0)


def measure_named(analysis: Analysis, name: str) -> Measure:
    return next(each for each in analysis.request.measures if each.name == name)


def measure_label(analysis: Analysis, name: str) -> str:
    return measure_named(analysis, name).title(analysis.request)


def when(analysis: Analysis, horizon: float, word: str = "by") -> str:
    """Such as " by 5 years"."""
    unit = analysis.observed.time_unit or ""
    unit = unit.removesuffix("s") if horizon == 1 else unit
    return "" if math.isnan(horizon) else f" {word} {horizon:.4g} {unit}".rstrip()


def by_horizon(
    drawing: Any, values: pd.DataFrame
) -> tuple[Size, list[tuple[Any, float, pd.DataFrame]]]:
    """A square of axes for each horizon."""
    groups = groups_of(values, "horizon")
    columns = min(len(groups), 3)
    rows = math.ceil(len(groups) / columns)
    squares = [
        (drawing.add_subplot(rows, columns, k, box_aspect=1), *each)
        for k, each in enumerate(groups, 1)
    ]
    return (3.6 * columns, 3.6 * rows), squares


def footnote(drawing: Any, analysis: Analysis, what: str) -> None:
    drawing.supxlabel(f"{what} are pointwise {100 * analysis.level:g}% intervals.", size=7)
