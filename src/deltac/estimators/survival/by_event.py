"""Each event's share of an estimate, from which a C index at every horizon follows by summing."""

from typing import Any, NamedTuple

import numpy as np

from deltac.estimators.arrays import Flags, Floats
from deltac.estimators.survival.outcome import CENSORED, COMPETING, EVENT, Outcome
from deltac.estimators.survival.pairs import Scope, prepare, sum_pairs
from deltac.estimators.survival.strata import ALWAYS_LARGE, shared_curves


class PairsByEvent(NamedTuple):
    """Rows × subjects in time order: the weight of the pairs in which each fails first."""

    time: Floats
    pairs: Floats
    concordant: Floats  # one such array for each score


def pairs_by_event(
    time: Floats,
    event: Flags,
    scores: Floats,
    *,
    ipcw: bool = False,
    competing: Flags | None = None,
    weights: Floats | None = None,
    strata: Any = None,
    auc_at: float | None = None,
) -> PairsByEvent:
    """For points that stand in for a population. Their times are exact, and may be infinite."""
    status = np.where(event, EVENT, CENSORED).astype(np.uint8)
    if competing is not None:
        status[competing] = COMPETING
    if weights is not None:  # kernels divide by weights; these are far below any rounding error
        weights = np.maximum(weights, 1e-30 * weights.max())
    everyone = Outcome(time, status, weights, strata, competing=competing is not None)
    rows = []
    for row in range(len(time)):
        outcome = everyone.take(slice(row, row + 1))
        if ipcw and outcome.stratum is not None:
            small = np.bincount(outcome.stratum[0]) < ALWAYS_LARGE
            outcome = outcome._replace(curve=shared_curves(outcome.stratum, small))
        own = [np.ascontiguousarray(score[row : row + 1], np.float64) for score in scores]
        cohort = prepare(outcome, own, ipcw, workers=1, exact_times=not ipcw)
        line = cohort.timeline
        pairs = sum_pairs(
            cohort, Scope(line.event) if auc_at is None else Scope.of_auc(cohort.censoring, auc_at)
        )
        concordant = [pairs.weight / 2 + signed for signed in pairs.signed]
        rows.append([line.by_time(each)[0] for each in (line.time, pairs.weight, *concordant)])
    stacked = np.stack(rows, axis=1)
    return PairsByEvent(stacked[0], stacked[1], stacked[2:])
