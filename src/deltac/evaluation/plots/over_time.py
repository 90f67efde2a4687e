"""Estimates against the horizon, and differences by period."""

from typing import Any

import numpy as np
import pandas as pd

from deltac.evaluation.panels import Panels
from deltac.evaluation.plots.parts import (
    MARK,
    Size,
    band,
    bars,
    footnote,
    measure_label,
    series,
)
from deltac.output import plotting


def _unit(panels: Panels) -> str:
    return f" ({unit})" if (unit := panels.analysis.observed.time_unit) else ""


def against_horizon(drawing: Any, values: pd.DataFrame, panels: Panels) -> Size:
    analysis, entries = panels.analysis, {}
    measures, columns = analysis.request.measures, 2 if values["reference"].notna().any() else 1
    marks = [window.time for window in analysis.windows if np.isfinite(window.time)]
    for row, measure in zip(
        drawing.subplots(len(measures), columns, squeeze=False), measures, strict=True
    ):
        for label, is_difference, style, curve in series(values[values["measure"] == measure.name]):
            axes = row[int(is_difference)]
            band(axes, curve["horizon"], curve, style["color"])
            if len(curve) == 1:  # which leaves the band no width
                axes.errorbar(curve["horizon"], curve["estimate"], bars(curve), **style)
            (entries[label],) = axes.plot(curve["horizon"], curve["estimate"], **style)
        for axes in row:
            axes.set_xlabel(f"Horizon{_unit(panels)}")
            for mark in marks if len(marks) <= 5 else []:
                entries["Horizon used"] = axes.axvline(mark, **MARK)
        word = "at" if measure.at_a_time else "up to"
        row[0].set_ylabel(f"{measure_label(analysis, measure.name)} {word} the horizon")
        for axes in row[1:]:
            axes.axhline(0, **plotting.GUIDE)
            axes.set_ylabel("Difference")
    footnote(drawing, analysis, "Bands")
    plotting.legend(drawing, entries, 2 * columns)
    return 5.4 if columns > 1 else 4.5, 0.8 + 2.4 * len(measures)


def by_period(drawing: Any, values: pd.DataFrame, panels: Panels) -> Size:
    axes, entries = drawing.subplots(), {}
    differences = list(series(values, first=len(panels.analysis.names)))
    for k, (label, _, style, periods) in enumerate(differences):
        places = np.arange(len(periods)) + ((k + 0.5) / len(differences) - 0.5) / 2
        entries[label] = axes.errorbar(places, periods["estimate"], bars(periods), ls="", **style)
    ends = (f"{end:,.0f}" if end >= 100 else f"{end:.3g}" for end in periods["horizon"])
    axes.set_xticks(range(len(periods)), [f"to\n{end}" for end in ends])
    axes.axhline(0, **plotting.GUIDE)
    axes.set(xlabel=f"Time of the earlier event{_unit(panels)}", xlim=(-0.5, len(periods) - 0.5))
    axes.set_ylabel("Difference within the period")
    footnote(drawing, panels.analysis, "Bars")
    plotting.legend(drawing, entries)
    return 2.6, 3.2
