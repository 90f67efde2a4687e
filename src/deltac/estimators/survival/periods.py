"""The difference between two scores early, midway and late, and whether it changes.

Harrell's test is valid if the difference is the same at all times. This checks that, within
follow-up.
"""

from typing import NamedTuple

import numpy as np

from deltac.estimators.arrays import Number
from deltac.estimators.fit import Fit
from deltac.estimators.inference import wald_pvalue
from deltac.estimators.measure import Measure
from deltac.estimators.request import Request, Window
from deltac.estimators.survival.pair_fit import c_pairs, counted_events, fit_pairs
from deltac.estimators.survival.pairs import event_weights
from deltac.estimators.survival.prepared import Prepared
from deltac.estimators.uncertainty import Contrast, Jackknife, contrasted, covariances, no_errors

PERIODS = ("early", "midway", "late")
_SUCCESSIVE = np.diff(np.eye(len(PERIODS)), axis=0)


class PeriodTests(NamedTuple):
    pvalue_any: Number  # that the difference is zero in every period
    pvalue_change: Number  # that it is the same in every period


class CByPeriod(Measure):
    """A C index for each third of the usable events. Tied events stay together.

    Its `Fit` has every score for one period and then for the next, and an estimand for each.
    """

    name, label, at_a_time = "c", "C index", False

    def fit(self, prepared: Prepared, window: Window, request: Request) -> Fit:
        line, counted = prepared.timeline, counted_events(prepared, window, request)
        so_far = line.by_time(counted & (event_weights(prepared) > 0)).cumsum(axis=1)
        by_time, rows = line.by_time(line.time), np.arange(len(so_far))
        cuts = [
            by_time[rows, (len(PERIODS) * so_far >= third * so_far[:, -1:]).argmax(axis=1)]
            for third in range(1, len(PERIODS))
        ]
        fits = []
        for start, end in zip(
            [np.full(len(rows), -1.0), *cuts], [*cuts, window.horizon], strict=True
        ):
            own = counted & (start[:, None] < line.time) & line.up_to(end)
            fits.append(fit_pairs(self, c_pairs(prepared, window, own), window, request))
        changes = [fit.contributions for fit in fits if fit.contributions is not None]
        return fits[-1]._replace(
            estimand=[fit.estimand for fit in fits],
            estimates=np.concatenate([fit.estimates for fit in fits]),
            variances=Jackknife(np.concatenate(changes)) if changes else no_errors,
            most_df=np.concatenate([fit.most_df.repeat(len(fit.estimates), 0) for fit in fits]),
        )


def in_each_period(fit: Fit, pair: Contrast) -> list[Contrast]:
    scores = len(fit.estimates) // len(PERIODS)
    return [(pair[0] + k * scores, pair[1] + k * scores) for k in range(len(PERIODS))]


def period_tests(fit: Fit, pair: Contrast) -> PeriodTests:
    """Wald's tests, from the jackknife's covariance of the periods' differences."""
    contrasts = in_each_period(fit, pair)
    deltas = np.stack([contrasted(fit.estimates, each) for each in contrasts], -1)
    covariance = covariances(fit.errors, contrasts)
    return PeriodTests(
        wald_pvalue(deltas, covariance),
        wald_pvalue(np.diff(deltas), _SUCCESSIVE @ covariance @ _SUCCESSIVE.T),
    )
