"""The exact jackknife of a C index, with Ĝ estimated again without each subject, in O(n log n).

Removing subject k takes its weight s_k from the risk set of each censoring before k and leaves
later ones alone. So an event i before k has its weight multiplied by a ratio ρ_i(s_k), and all the
events after k by ρ_k times `own_step`, which takes out k's own censoring. With equal weights there
is one sequence ρ for every k. Otherwise ρ is a power series in s_k, with a sweep for each term.

What the totals lose without each subject is written over `pairs.sums`, to spare memory.
"""

import numpy as np

from deltac.estimators.arrays import Codes, Floats, Indices
from deltac.estimators.jit import kernel
from deltac.estimators.sums import group_sums, total_of
from deltac.estimators.survival.cohort import CENSORED, Cohort
from deltac.estimators.survival.pairs import Pairs
from deltac.estimators.survival.variance.derivatives import linearised_jackknife
from deltac.estimators.survival.variance.unequal_weights import beyond_the_series, ratio_series
from deltac.estimators.uncertainty import Jackknife


def has_exact_jackknife(cohort: Cohort, at_a_time: bool) -> bool:
    alone = cohort.units == cohort.time.shape[1]
    others = cohort.entry is not None or cohort.competing or cohort.censoring_covariates
    shared = cohort.curve is not None or cohort.fold is not None
    return alone and not at_a_time and not others and not shared


def jackknife(pairs: Pairs) -> Jackknife:
    prepared = pairs.prepared
    cohort, line = prepared.cohort, prepared.timeline
    unequal = prepared.ipcw and cohort.weight is not None
    if not has_exact_jackknife(cohort, pairs.scope.at is not None) or (unequal and pairs.steps[1:]):
        return linearised_jackknife(pairs)
    if unequal:
        losses = _losses_with_unequal_weights(pairs)
    else:
        ratio, own_step = _equal_weight_ratios(
            line.status, line.at_risk, line.strata, prepared.ipcw
        )
        _lose_through_others(losses := pairs.sums, ratio, own_step, line.strata, True)
        del own_step
        _lose_own_pairs(losses, pairs, ratio)
    changes = _changes(losses, pairs.above_half, pairs.total)
    if cohort.cluster is not None:
        changes = np.array([group_sums(line.arranged(cohort.cluster), each) for each in changes])
    return Jackknife(changes)


def _lose_own_pairs(losses: Floats, pairs: Pairs, ratio: Floats) -> None:
    for each in pairs.sets():
        np.multiply(each.first, ratio, out=each.first)
        each.by_second(losses)


def _losses_with_unequal_weights(pairs: Pairs) -> Floats:
    line, (pair_set,) = pairs.prepared.timeline, pairs.sets()
    ratios, own_step = ratio_series(line, pairs.scope.counted)
    layers = zip(pairs.sums, [*pair_set.ranks, None], strict=True)
    losses = -np.array(
        [
            beyond_the_series(line, ratios, own_step, s, pair_set.first, rank)[None]
            for s, rank in layers
        ]
    )
    for power, ratio in enumerate(ratios):
        _lose_through_others(term := pairs.sums.copy(), ratio, own_step, line.strata, power == 0)
        _lose_own_pairs(term, pairs, ratio)
        losses += np.multiply(term, line.weight**power, out=term)
    return losses


@kernel
def _equal_weight_ratios(
    status: Codes, at_risk: Floats, strata: Indices, ipcw: bool
) -> tuple[Floats, Floats]:
    rows, n = status.shape
    ratio, own_step = np.empty((rows, n)), np.empty((rows, n))
    for row in range(rows):
        for k in range(n):  # Y/(Y − 1) becomes (Y − 1)/(Y − 2), or goes if it is k's own
            y, censored = at_risk[row, k], ipcw & (status[row, k] == CENSORED)
            own_step[row, k] = (1 - 1 / y) ** 2 if censored else 1.0
            ratio[row, k] = (1 + 1 / (y * (y - 2))) ** 2 if censored & (y > 2) else 1.0
        for stratum in range(len(strata) - 1):
            product = 1.0
            for k in range(strata[stratum], strata[stratum + 1]):
                ratio[row, k], product = product, product * ratio[row, k]
    return ratio, own_step


@kernel
def _lose_through_others(
    sums: Floats, ratio: Floats, own_step: Floats, strata: Indices, first_term: bool
) -> None:
    """Replace sums_k by its stratum's total less Σ_{i<k} ρ_i sums_i + ρ_k own_step_k Σ_{i>k}
    sums_i.

    Only the first term of a series has that total in it.
    """
    for layer in range(len(sums)):
        for row in range(sums.shape[1]):
            own = sums[layer, row]
            for stratum in range(len(strata) - 1):
                start, stop = strata[stratum], strata[stratum + 1]
                after = total_of(own[start:stop])
                lost = after * first_term
                for k in range(start, stop):
                    value = own[k]
                    after -= value
                    own[k] = lost - ratio[row, k] * own_step[row, k] * after
                    lost -= ratio[row, k] * value


@kernel
def _changes(losses: Floats, above_half: Floats, total: Floats) -> Floats:
    """Written over the scores' layers. NaN where a subject leaves no pair behind."""
    for score in range(len(above_half)):
        for row in range(len(total)):
            own, weight = losses[score, row], losses[len(above_half), row]
            for k in range(len(own)):
                left = total[row] - weight[k]
                left = left if left > 1e-12 * total[row] else np.nan
                own[k] = (above_half[score, row] * weight[k] - own[k]) / left
    return losses[: len(above_half)]
