"""Each event's share of an estimate, from which a C index at every horizon follows by summing."""

from typing import Any, NamedTuple

import numpy as np

from deltac.estimators.arrays import Flags, Floats
from deltac.estimators.survival.cohort import CENSORED, COMPETING, EVENT, Cohort
from deltac.estimators.survival.controls import cases_by
from deltac.estimators.survival.pairs import Scope, sum_pairs
from deltac.estimators.survival.prepared import Prepared
from deltac.estimators.survival.strata import ALWAYS_LARGE
from deltac.estimators.survival.timeline import sort_times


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
    predictions = {str(k): np.asarray(score, np.float64) for k, score in enumerate(scores)}
    everyone = Cohort(
        time, status, predictions, weight=weights, stratum=strata, competing=competing is not None
    )
    rows = []
    for row in range(len(time)):
        cohort = everyone.take(slice(row, row + 1))
        prepared = Prepared(cohort, ipcw)
        prepared.sorted_times = sort_times(cohort, exact=not ipcw)
        if ipcw and cohort.stratum is not None:
            prepared = prepared.sharing(np.bincount(cohort.stratum[0]) < ALWAYS_LARGE)
        line = prepared.timeline
        counted = line.event if auc_at is None else cases_by(prepared.censoring, auc_at)
        pairs = sum_pairs(prepared, Scope(counted, prepared.ranks_at(np.inf), auc_at))
        concordant = pairs.weight / 2 + pairs.sums[:-1]
        rows.append([line.by_time(each)[0] for each in (line.time, pairs.weight, *concordant)])
    stacked = np.stack(rows, axis=1)
    return PairsByEvent(stacked[0], stacked[1], stacked[2:])
