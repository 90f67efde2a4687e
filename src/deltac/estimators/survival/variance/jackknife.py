"""The exact jackknife of a C index, with Ĝ estimated again without each subject, in O(n log n).

Removing subject k takes its weight s_k from the risk set of each censoring before k and leaves
later ones alone. So an event i before k has its weight multiplied by a ratio ρ_i(s_k), and all the
events after k by ρ_k times `own_step`, which takes out k's own censoring. With equal weights there
is one sequence ρ for every k. Otherwise ρ is a power series in s_k, with a sweep for each term.
"""

import numpy as np

from deltac.estimators.arrays import Flags, Floats, Indices
from deltac.estimators.jit import kernel
from deltac.estimators.sums import group_sums, row_sums
from deltac.estimators.survival.outcome import Outcome
from deltac.estimators.survival.pairs import Pairs, pair_sets
from deltac.estimators.survival.variance import Resampling
from deltac.estimators.survival.variance.derivatives import linearised_jackknife
from deltac.estimators.survival.variance.unequal_weights import beyond_the_series, ratio_series
from deltac.estimators.threads import in_threads
from deltac.estimators.uncertainty import Jackknife


def has_exact_jackknife(outcome: Outcome, auc: bool) -> bool:
    alone = outcome.cluster is None or outcome.cluster.max() + 1 == outcome.time.size
    others = outcome.entry is not None or outcome.competing or outcome.censoring_covariates
    shared = outcome.curve is not None or outcome.fold is not None
    return bool(alone and not auc and not others and not shared)


def jackknife(pairs: Pairs, _: Resampling) -> Jackknife:
    cohort, outcome, line = pairs.cohort, pairs.cohort.outcome, pairs.cohort.timeline
    if not has_exact_jackknife(outcome, auc=pairs.scope.at is not None):
        return linearised_jackknife(pairs)

    (pair_set,) = pair_sets(cohort, pairs.scope)
    unequal = cohort.ipcw and outcome.weight is not None
    if unequal:
        ratios, own_step = ratio_series(line, pairs.scope.counted)
    else:
        ratios, own_step = _equal_weight_ratios(
            line.censored & cohort.ipcw, line.at_risk, line.strata
        )
    reweighted = [pair_set._replace(first=pair_set.first * ratio) for ratio in ratios]

    def without_each(quantity: tuple[Floats, Indices | None]) -> Floats:
        """The total of the events' sums, once each subject has been removed."""
        sums, rank = quantity
        kept = _kept(sums, reweighted[0].by_second(rank), ratios[0], own_step, line.strata, True)
        for power in range(1, len(ratios)):
            own_pairs = reweighted[power].by_second(rank)
            term = _kept(sums, own_pairs, ratios[power], own_step, line.strata, False)
            kept += term * line.weight**power
        if unequal:
            kept += beyond_the_series(line, ratios, own_step, sums, pair_set.first, rank)
        return kept

    quantities = [*zip(pairs.signed, cohort.ranks, strict=True), (pairs.weight, None)]
    *signed, total = in_threads(without_each, quantities, cohort.workers)

    def changes(score: int) -> Floats:
        found = _changes(signed[score], total, pairs.above_half[score], pairs.total)
        return (
            found if outcome.cluster is None else group_sums(line.arranged(outcome.cluster), found)
        )

    return Jackknife(in_threads(changes, range(len(signed)), cohort.workers))


@kernel
def _equal_weight_ratios(
    censored: Flags, at_risk: Floats, strata: Indices
) -> tuple[Floats, Floats]:
    rows, n = censored.shape
    ratios, own_step = np.empty((1, rows, n)), np.empty((rows, n))
    for row in range(rows):
        for k in range(n):  # Y/(Y − 1) becomes (Y − 1)/(Y − 2), or goes if it is k's own
            y = at_risk[row, k]
            own_step[row, k] = (1 - 1 / y) ** 2 if censored[row, k] else 1.0
            ratios[0, row, k] = (1 + 1 / (y * (y - 2))) ** 2 if censored[row, k] & (y > 2) else 1.0
        for stratum in range(len(strata) - 1):
            product = 1.0
            for k in range(strata[stratum], strata[stratum + 1]):
                ratios[0, row, k], product = product, product * ratios[0, row, k]
    return ratios, own_step


@kernel
def _kept(
    sums: Floats, own_pairs: Floats, ratio: Floats, own_step: Floats, strata: Indices, others: bool
) -> Floats:
    """Σ_{i<k} ρ_i sums_i − k's pairs + ρ_k own_step_k Σ_{i>k} sums_i, with `others` strata."""
    kept, totals = own_pairs, row_sums(sums)
    for row in range(len(sums)):
        everything = totals[row]
        for stratum in range(len(strata) - 1):
            start, stop = strata[stratum], strata[stratum + 1]
            after = sums[row, start:stop].sum() if len(strata) > 2 else everything
            before = (everything - after) * others
            for k in range(start, stop):
                after -= sums[row, k]
                kept[row, k] = before - own_pairs[row, k] + ratio[row, k] * own_step[row, k] * after
                before += ratio[row, k] * sums[row, k]
    return kept


@kernel
def _changes(signed: Floats, weight: Floats, above_half: Floats, total: Floats) -> Floats:
    """NaN where a subject leaves no pair behind."""
    for row in range(len(signed)):
        for k in range(signed.shape[1]):
            left = weight[row, k] if weight[row, k] > 1e-12 * total[row] else np.nan
            signed[row, k] = signed[row, k] / left - above_half[row]
    return signed
