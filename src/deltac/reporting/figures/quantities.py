"""What a scenario's figures can show along their vertical axis."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from deltac.output import plotting
from deltac.reporting import words
from deltac.reporting.results import COVERAGE_BAND, LEVEL_BAND, Results, failure_note, having

_FLATTENING_RANGE = 30  # points, over which one bad method would flatten all the others
_NOTABLE_BIAS = 0.25  # of the estimate's standard error


class Quantity(NamedTuple):
    column: str
    title: str
    label: str
    ideal: float | None = None
    band: tuple[float, float] | None = None
    notes: Sequence[str] = ()
    bend: float | None = None  # the percentage that goes halfway up a stretched axis

    def prepare(self, panel: Axes, rows: pd.DataFrame) -> str:
        """Mark the ideal, and stretch the axis if these rows need it. Gives a note if they do."""
        if self.band:
            panel.axhspan(*self.band, **plotting.BAND)
        if self.ideal is not None:
            panel.axhline(self.ideal, **plotting.GUIDE)
        values = pd.concat([rows[self.column], pd.Series(self.band)])
        if self.bend is None or not values.max() - values.min() > _FLATTENING_RANGE:
            return ""
        percents, heights = [-self.bend, self.bend, 200 - self.bend], [-1, 1, 3]
        up = partial(np.interp, xp=percents, fp=heights)
        down = partial(np.interp, xp=heights, fp=percents)
        panel.set_yscale("function", functions=(up, down))
        panel.set_yticks(sorted({0, 50, 100, self.bend, self.ideal or 0}))
        panel.set_ylim(down(-0.1), down(2.1))
        side = "below" if self.bend < 50 else "above"
        return f"The axis of {self.title} is stretched {side} {self.bend:g}%."

    def missing_note(self, rows: pd.DataFrame) -> str:
        """Names the methods that have nothing to show."""
        names = [
            f"“{label}”{failure_note(own)}"
            for label, own in rows.groupby("method_label", sort=False)
            if own[self.column].isna().all()
        ]
        return f"There is no {self.title} for {words.listed(names)}." if names else ""


def rejections(results: Results) -> Quantity:
    rows, name = results.rows, results.rate_name
    found = Quantity("rate", name.lower().replace(" i ", " I "), f"{name} at 5%, %")
    if rows["type_i_pct"].notna().any():
        note = f"The grey band around the nominal 5% is {words.band(LEVEL_BAND)}."
        found = found._replace(ideal=5, band=LEVEL_BAND, notes=[note], bend=10)
    if rows["wrong_direction_pct"].notna().any():
        note = "Power counts only rejections on the side of the true value."
        found = found._replace(notes=[*found.notes, note])
    return found


def bias(results: Results) -> Quantity:
    return Quantity("bias", "bias", "Bias", 0)


def coverage(results: Results) -> Quantity:
    note = f"The grey band around the nominal 95% is {words.band(COVERAGE_BAND)}."
    return Quantity("coverage_pct", "coverage", "Coverage, %", 95, COVERAGE_BAND, [note], 90)


BY_NAME = {"rejections": rejections, "bias": bias, "coverage": coverage}


def available(results: Results) -> list[Quantity]:
    found = [each(results) for each in BY_NAME.values()]
    return [each for each in found if results.rows[each.column].notna().any()]


def telling(results: Results) -> list[Quantity]:
    """Those that show something, with the one that the scenario is most about first."""
    rows = results.rows
    is_tested = rows["is_pair"] & rows["rate"].notna()
    size = rows["bias"].abs()
    is_biased = (size > 3 * rows["bias_mcse"]) & (size > _NOTABLE_BIAS * rows["empirical_se"])
    # Under a true null, an interval covers just when its test does not reject.
    mirrors = (is_tested & rows["null_holds"])[having(rows, "coverage_pct").index].all()
    shows = {
        "rate": True,
        "bias": (is_biased | rows["rate"].isna()).any(),
        "coverage_pct": not mirrors,
    }
    found = [each for each in available(results) if shows[each.column]]
    # A scenario that sets every cell's horizon, or tests no pair, is about its intervals.
    about_tests = (is_tested & (rows["horizon_rule"] == "none")).any()
    return found if about_tests else sorted(found, key=lambda each: each.column != "coverage_pct")
