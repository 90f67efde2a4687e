"""The difference between two scores early, midway and late, and whether it changes.

Harrell's test is valid if the difference is the same at all times. This checks that, within
follow-up.
"""

from typing import NamedTuple

import numpy as np

from deltac.estimators.arrays import Floats, Number
from deltac.estimators.inference import wald_pvalue
from deltac.estimators.sums import row_dot
from deltac.estimators.survival.fit import Fitter
from deltac.estimators.survival.frame import Fit
from deltac.estimators.survival.times import Horizon
from deltac.estimators.uncertainty import Contrast, contrasted

PERIODS = ("early", "midway", "late")
_SUCCESSIVE = np.diff(np.eye(len(PERIODS)), axis=0)


class PeriodTests(NamedTuple):
    pvalue_any: Number  # that the difference is zero in every period
    pvalue_change: Number  # that it is the same in every period
    horizon: Number
    last_event_time: Number


def fit_periods(fitter: Fitter, horizon: Horizon) -> list[Fit]:
    """A C index for each third of the usable events. Tied events stay together."""
    window = fitter.window(horizon)
    frame, times = fitter.frame(window), window.horizon
    line, pairs = frame.cohort.timeline, frame.pairs(times)
    so_far = line.by_time(pairs.weight > 0).cumsum(axis=1)
    by_time, rows = line.by_time(line.time), np.arange(len(so_far))
    cuts = [
        by_time[rows, (len(PERIODS) * so_far >= third * so_far[:, -1:]).argmax(axis=1)]
        for third in range(1, len(PERIODS))
    ]
    return [
        frame.fit(pairs.only((start[:, None] < line.time) & line.up_to(end)), end)
        for start, end in zip([np.full(len(rows), -1.0), *cuts], [*cuts, times], strict=True)
    ]


def period_tests(fits: list[Fit], contrast: Contrast) -> PeriodTests:
    """Wald's tests, from the jackknife's covariance of the periods' differences."""
    deltas = np.stack([fit.where_enough(contrasted(fit.estimates, contrast)) for fit in fits], -1)
    changes = [_centred(fit, contrast) for fit in fits]
    units = changes[0].shape[1]
    covariance = np.array([[row_dot(a, b) for a in changes] for b in changes]).T * (1 - 1 / units)
    return PeriodTests(
        wald_pvalue(deltas, covariance),
        wald_pvalue(np.diff(deltas), _SUCCESSIVE @ covariance @ _SUCCESSIVE.T),
        fits[-1].horizon,
        fits[-1].follow_up.last_event_time,
    )


def _centred(fit: Fit, contrast: Contrast) -> Floats:
    changes = contrasted(fit.contributions, contrast)
    return changes - changes.mean(axis=1, keepdims=True)
