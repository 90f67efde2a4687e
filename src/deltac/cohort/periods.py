"""The difference between two scores early, midway and late, as a table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from deltac.cohort.evaluation import differences
from deltac.cohort.report import Report, Section
from deltac.errors import InputError, NoVarianceError
from deltac.estimators.survival.frame import Fit
from deltac.estimators.survival.periods import PERIODS, period_tests
from deltac.estimators.uncertainty import Contrast


@dataclass(frozen=True, repr=False)
class Periods:
    """One score less another, over the pairs whose earlier event falls in each period.

    Attributes:
        table: A row for each period, which runs from just after `start` to `end`.
        pvalue_any: For the test that the difference is zero in every period.
        pvalue_change: For the test that it is the same in every period.
    """

    table: pd.DataFrame
    pvalue_any: float
    pvalue_change: float
    level: float

    @staticmethod
    def sections(each: Sequence["Periods"]) -> list[Section]:
        table = pd.concat([one.table for one in each])
        tests = table[["score", "reference"]][:: len(PERIODS)].assign(
            pvalue_any=[one.pvalue_any for one in each],
            pvalue_change=[one.pvalue_change for one in each],
        )
        heading = (
            "Difference in C index by the period of the pair's earlier event (IPCW, jackknife)"
        )
        beyond = "Tests across the periods, which say nothing of times past the last"
        return [Section("periods", heading, table), Section("period_tests", beyond, tests)]

    def _report(self) -> Report:
        return Report(self.sections([self]), [], {}, self.level, 4, [])

    def __repr__(self) -> str:
        return str(self._report())

    def _repr_html_(self) -> str:
        return self._report()._repr_html_()


def periods_of(fits: list[Fit], names: Sequence[str], pair: Contrast, level: float) -> Periods:
    if pair[0] == pair[1]:
        raise InputError("Periods compare two different scores.")
    tests, events = period_tests(fits, pair), [int(fit.follow_up.events[0]) for fit in fits]
    if np.isnan(tests.pvalue_any[0]):
        raise NoVarianceError(
            f"The periods hold {events[0]}, {events[1]} and {events[2]} usable events, which give "
            "no test. Each needs two or more, and tied events stay together."
        )
    ends = [fit.follow_up.last_event_time[0] for fit in fits]
    rows = (differences(fit.estimates[:, 0], fit.errors, names, [pair], level) for fit in fits)
    table = pd.concat(rows, ignore_index=True)
    spans = {
        "period": PERIODS,
        "start": [fits[0].since or 0.0, *ends[:-1]],
        "end": ends,
        "events": events,
    }
    for place, (name, values) in enumerate(spans.items(), 2):
        table.insert(place, name, values)
    return Periods(table, float(tests.pvalue_any[0]), float(tests.pvalue_change[0]), level)
