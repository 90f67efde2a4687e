"""The methods by name, and the one path by which any of them meets a batch of cohorts."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from deltac.estimators.arrays import Flags, Floats
from deltac.estimators.inference import Spread, standard_error
from deltac.estimators.survival.cohorts import arrange
from deltac.estimators.survival.follow_up import FOLLOW_UP, follow_up
from deltac.estimators.survival.pairs import Pairs, count_pairs
from deltac.estimators.survival.variance import Resampling
from deltac.estimators.survival.variance.analytic import analytic
from deltac.estimators.survival.variance.bootstrap import bootstrap
from deltac.estimators.survival.variance.jackknife import jackknife
from deltac.estimators.survival.variance.kang import kang
from deltac.estimators.survival.variance.perturbation import perturbation


class Method(NamedTuple):
    label: str
    ipcw: bool
    spread: Callable[[Pairs, Resampling], Spread]
    nanoseconds: int  # roughly, per subject: a study uses it to share out its work
    resamples: bool = False


METHODS = {
    "harrell_kang": Method("Harrell, Kang", False, kang, 50),
    "harrell_jackknife": Method("Harrell, jackknife", False, jackknife, 40),
    "harrell_bootstrap": Method("Harrell, bootstrap", False, bootstrap, 20_000, resamples=True),
    "ipcw_analytic": Method("IPCW, analytic", True, analytic, 45),
    "ipcw_perturbation": Method("IPCW, perturbation", True, perturbation, 170, resamples=True),
    "ipcw_jackknife": Method("IPCW, jackknife", True, jackknife, 40),
}
FIELDS = ("c_x", "c_y", "delta", "se", "df", "total", *FOLLOW_UP)
_SUBJECTS_AT_ONCE = 1 << 14  # the arrays of one pass then stay in the processor's cache


def estimate(
    time: Floats,
    event: Flags,
    scores: Floats,
    method: Method,
    horizon: float,
    resampling: Resampling,
) -> Floats:
    """FIELDS × replicates, NaN where a quantity does not exist. With one score, c_y repeats c_x."""
    rows, n = time.shape
    at_once = max(1, _SUBJECTS_AT_ONCE // n)
    if rows > at_once:
        passes = [slice(first, first + at_once) for first in range(0, rows, at_once)]
        return np.hstack(
            [
                estimate(time[at], event[at], scores[:, at].copy(), method, horizon, resampling)
                for at in passes
            ]
        )
    cohorts = arrange(time, event, scores, horizon)
    pairs = count_pairs(cohorts, method.ipcw)
    variance, df = method.spread(pairs, resampling)
    seen = follow_up(cohorts.time, cohorts.event, cohorts.partners, pairs.weight, horizon)
    variance[seen[FOLLOW_UP.index("events")] < 2] = np.nan  # one event cannot show how events vary
    estimates = pairs.c[0], pairs.c[-1], pairs.delta, standard_error(variance), df, pairs.total
    return np.concatenate((estimates, seen))
