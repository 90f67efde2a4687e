"""Estimates with their intervals, one below another: of subgroups, and of models."""

from typing import Any

import numpy as np
import pandas as pd

from deltac.evaluation.panels import Panels
from deltac.evaluation.plots.parts import (
    Size,
    bars,
    groups_of,
    measure_label,
    measure_named,
    series,
    when,
)
from deltac.output import plotting

_TOTALS = {"all": "All", "pooled": "Random effects"}


def forest(drawing: Any, values: pd.DataFrame, panels: Panels) -> Size:
    """A row of axes for each horizon and measure, and a column for each score and difference."""
    analysis = panels.analysis
    results = groups_of(values, ["horizon", "measure"])
    columns = len(values[["score", "reference"]].fillna("").drop_duplicates())
    grid, lines = drawing.subplots(len(results), columns, squeeze=False, sharey="row"), 0
    for row, ((horizon, measure), own) in zip(grid, results, strict=True):
        for axes in row[1 : len(analysis.names)]:
            axes.sharex(row[0])
        for axes, (label, is_difference, style, rows) in zip(row, series(own), strict=True):
            rows = rows.assign(place=np.arange(len(rows)) + 0.5 * (rows["part"] != "group"))
            for part, some in rows.groupby("part"):
                look = {
                    "color": style["color"],
                    "marker": "s" if part == "group" else "D",
                    "ls": "",
                }
                axes.errorbar(some["estimate"], some["place"], xerr=bars(some), **look)
                if part == "pooled":
                    ends = some["prediction_low"], some["prediction_high"]
                    axes.hlines(some["place"], *ends, color=style["color"], alpha=0.25, lw=5)
            if is_difference or measure_named(analysis, measure).better == "nearer 1":
                axes.axvline(0 if is_difference else 1, **plotting.GUIDE)
            name = "Difference" if is_difference else measure_label(analysis, measure)
            word = "at" if measure_named(analysis, measure).at_a_time else "up to"
            axes.set(title=label, xlabel=name + when(analysis, horizon, word))
        ticks = [
            _TOTALS.get(each.part) or f"{each.group} ({each.events:,.0f})"
            for each in rows.itertuples()
        ]
        row[0].set_yticks(rows["place"], ticks)
        row[0].set(ylim=(len(rows) + 0.2, -0.7), ylabel=f"{analysis.observed.by} (events)")
        lines += len(rows) + 4
    shaded = " The shade is the range for a new group." if "prediction_low" in values else ""
    drawing.supxlabel(f"Bars are {100 * analysis.level:g}% intervals.{shaded}", size=7)
    return 1.4 + 1.9 * columns, 0.5 + 0.2 * lines


def validated(drawing: Any, values: pd.DataFrame, panels: Panels) -> Size:
    """Each model's and each difference's validated value, beside the one in sample."""
    analysis, entries = panels.analysis, {}
    results, columns = (
        list(values.groupby("measure", sort=False)),
        2 if values["reference"].notna().any() else 1,
    )
    grid = drawing.subplots(len(results), columns, squeeze=False)
    for row, (measure, own) in zip(grid, results, strict=True):
        for side, axes in enumerate(row):
            ticks: list[str] = []
            for label, _, style, rows in (
                each for each in series(own) if each.is_difference == side
            ):
                places, colour = len(ticks) + np.arange(len(rows)), style["color"]
                ticks += [f"{label}, {t:.4g}" if len(rows) > 1 else label for t in rows["horizon"]]
                axes.errorbar(
                    rows["estimate"], places, xerr=bars(rows), ls="", color=colour, marker="o"
                )
                axes.plot(rows["in_sample"], places - 0.2, "o", color=colour, mfc="white")
            axes.set_yticks(range(len(ticks)), ticks)
            axes.set_xlabel("Difference" if side else measure_label(analysis, measure))
            axes.set_ylim(len(ticks) - 0.5, -0.7)
            if side:
                axes.axvline(0, **plotting.GUIDE)
    assert panels.fitted is not None
    (entries[f"{panels.fitted.how}, with {100 * analysis.level:g}% interval"],) = axes.plot(
        [], [], "ko-"
    )
    (entries["In sample"],) = axes.plot([], [], "ko", mfc="white")
    plotting.legend(drawing, entries, 2)
    return 7.0, 0.8 + 0.8 * len(results) + 0.25 * len(values)
