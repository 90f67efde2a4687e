"""Derivatives in each subject's case weight, the estimation of censoring included, by cluster.

They give the analytic variance, and the jackknife of every design that has no exact one. Write
h_ij = w_ij (c_ij − C). Without unit g, Σh falls by about the sum over g's pairs plus g's effect on
the censoring weights, and dividing by the weight of the pairs that remain corrects for leverage.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from deltac.estimators.arrays import Floats, Indices
from deltac.estimators.sums import group_sums
from deltac.estimators.survival import ranks
from deltac.estimators.survival.censoring import SumsByWeight
from deltac.estimators.survival.pairs import Pairs, pair_sets
from deltac.estimators.survival.variance import Resampling
from deltac.estimators.threads import in_threads
from deltac.estimators.uncertainty import Derivatives, Jackknife

# Pairs within a cluster are counted from both ends. While a typical cluster is under this share of
# a typical stratum, taking them back would move the standard error by less than half as much.
_LARGE_CLUSTERS = 0.01


class SubjectSums(NamedTuple):
    """Of w_ij or of h_ij, over each subject's pairs."""

    in_either_place: Floats
    by_weight: SumsByWeight


def analytic(pairs: Pairs, _: Resampling) -> Derivatives:
    *losses, _weight = _losses(pairs)
    return Derivatives([loss / pairs.total[:, None] for loss in losses])


def linearised_jackknife(pairs: Pairs) -> Jackknife:
    *losses, weight = _losses(pairs)
    left = pairs.total[:, None] - weight
    left[~(left > 1e-9 * pairs.total[:, None])] = np.nan
    return Jackknife([-loss / left for loss in losses])


def _losses(pairs: Pairs) -> list[Floats]:
    """For each unit: what Σh of each score loses without it, and then the weight of its pairs."""
    cohort, line = pairs.cohort, pairs.cohort.timeline
    *signed, weight = _subject_sums(pairs)

    def loss(score: int) -> Floats:
        mine, above_half = signed[score], pairs.above_half[score][:, None]
        by_weight = (
            a - above_half * b for a, b in zip(mine.by_weight, weight.by_weight, strict=True)
        )
        h = mine.in_either_place - above_half * weight.in_either_place
        through_weights = cohort.censoring.derivatives(SumsByWeight(*by_weight), pairs.scope.at)
        return np.add(h, through_weights, out=h)

    losses = [*in_threads(loss, range(len(signed)), cohort.workers), weight.in_either_place]
    if cohort.outcome.cluster is None:
        return losses
    cluster = line.arranged(cohort.outcome.cluster[0]).astype(np.intp)
    if _has_large_clusters(pairs, cluster):
        *own_signed, own_weight = _within_clusters(pairs, cluster)
        own = [each - c * own_weight for each, c in zip(own_signed, pairs.above_half, strict=True)]
        losses = [a - b for a, b in zip(losses, [*own, own_weight], strict=True)]
    return [group_sums(cluster, each) for each in losses]


def _subject_sums(pairs: Pairs) -> list[SubjectSums]:
    """For each score, of w_ij (c_ij − ½); and then of w_ij."""
    cohort, scope = pairs.cohort, pairs.scope
    series = bool(cohort.outcome.censoring_covariates)

    def sums(known: tuple[Floats, Indices | None]) -> SubjectSums:
        as_first, rank = known
        either, at_own_time = as_first, as_first
        at_clock: Floats = np.zeros((1, 1))
        as_survivor = at_clock
        for pair_set in pair_sets(cohort, scope):
            as_second = pair_set.by_second(rank)
            either = either + as_second
            if pair_set.competing:
                at_own_time = at_own_time + as_second
                at_clock = at_clock if series else at_clock - pair_set.by_first(rank)
            elif series and pair_set.power:
                at_clock = at_clock + pair_set.power * pair_set.by_first(rank)
                as_survivor = as_survivor + pair_set.power * as_second
        if not series:  # every survivor has the power 1, so their pairs are all but the competing
            at_clock = as_first + at_clock if cohort.outcome.competing else as_first
        return SubjectSums(either, SumsByWeight(at_own_time, at_clock, as_survivor))

    quantities = [*zip(pairs.signed, cohort.ranks, strict=True), (pairs.weight, None)]
    return in_threads(sums, quantities, cohort.workers)


def _has_large_clusters(pairs: Pairs, cluster: np.ndarray) -> bool:
    def typical(sizes: Floats) -> float:
        """The mean size, with each group counted as its number of pairs."""
        squares = np.square(sizes)
        return (squares * sizes).sum() / squares.sum()

    line = pairs.cohort.timeline
    strata = np.add.reduceat(line.weight[0], line.strata[:-1])
    return typical(group_sums(cluster, line.weight)) > _LARGE_CLUSTERS * typical(strata)


def _within_clusters(pairs: Pairs, cluster: np.ndarray) -> Sequence[Floats]:
    """`pairs.signed` and `pairs.weight`, over the pairs within a cluster only.

    Ranked by cluster and then by score, two subjects of different clusters have the sign that
    their clusters alone give them. So the difference of those two sweeps is the pairs within.
    """
    cohort, line = pairs.cohort, pairs.cohort.timeline
    stratum = line.of_stratum(np.arange(len(line.strata) - 1, dtype=np.uint32))[None]
    groups = ranks.rank(cluster[None].astype(np.float64), stratum)
    nested = [ranks.rank(groups * float(groups.size) + rank, stratum) for rank in cohort.ranks]
    sweeps = [*((rank, rank) for rank in nested), (2 * groups + 1, 2 * groups), (groups, groups)]

    def sums(sweep: tuple[Indices, Indices]) -> Floats:
        return sum(each.by_first(*sweep) for each in pair_sets(cohort, pairs.scope))  # type: ignore[return-value]

    *within, everyone, between = in_threads(sums, sweeps, cohort.workers)
    return [*(each - between for each in within), 2 * (everyone - between)]
