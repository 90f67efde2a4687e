"""Derivatives in each subject's case weight, the estimation of censoring included, by cluster.

They give the analytic variance, and the jackknife of every design that has no exact one. Write
h_ij = w_ij (c_ij − C). Without unit g, Σh falls by about the sum over g's pairs plus g's effect on
the censoring weights, and dividing by the weight of the pairs that remain corrects for leverage.
"""

import numpy as np

from deltac.estimators.arrays import Floats
from deltac.estimators.sums import group_sums
from deltac.estimators.survival import ranks
from deltac.estimators.survival.censoring import SumsByWeight
from deltac.estimators.survival.pairs import Pairs, pair_sets
from deltac.estimators.threads import in_threads
from deltac.estimators.uncertainty import Derivatives, Jackknife

# Pairs within a cluster are counted from both ends. While a typical cluster is under this share of
# a typical stratum, taking them back would move the standard error by less than half as much.
_LARGE_CLUSTERS = 0.01


def analytic(pairs: Pairs) -> Derivatives:
    return Derivatives(_losses(pairs)[:-1] / pairs.total[:, None])


def linearised_jackknife(pairs: Pairs) -> Jackknife:
    losses, total = _losses(pairs), pairs.total[:, None]
    left = total - losses[-1]
    left[~(left > 1e-9 * total)] = np.nan
    return Jackknife(losses[:-1] / -left)


def _losses(pairs: Pairs) -> Floats:
    """For each unit: what Σh of each score loses without it, and then the weight of its pairs."""
    prepared = pairs.prepared
    losses, by_weight = _subject_sums(pairs)

    def as_h(sums: Floats, score: int) -> Floats:
        return sums[score] - pairs.above_half[score, :, None] * sums[-1]

    def lose(score: int) -> None:
        of_score = SumsByWeight(*(as_h(each, score) for each in by_weight))
        moved = prepared.censoring.derivatives(of_score, pairs.scope.at)
        np.add(as_h(losses, score), moved, out=losses[score])

    scores = range(len(pairs.above_half))
    in_threads(lose, scores, prepared.workers)
    if prepared.cohort.cluster is None:
        return losses
    cluster = prepared.timeline.arranged(prepared.cohort.cluster[0]).astype(np.intp)
    if _has_large_clusters(pairs, cluster):
        own = _within_clusters(pairs, cluster)
        losses -= [*(as_h(own, score) for score in scores), own[-1]]
    return np.array([group_sums(cluster, each) for each in losses])


def _subject_sums(pairs: Pairs) -> tuple[Floats, SumsByWeight]:
    """Over each subject's pairs in either place, and by the weight that censoring can move."""
    series, nothing = bool(pairs.prepared.cohort.censoring_covariates), pairs.sums[..., :1] * 0
    either, at_own_time, as_survivor = pairs.sums.copy(), pairs.sums, nothing
    # Without a series every survivor has the power 1, so their pairs are all but the competing.
    at_clock = nothing if series else pairs.sums
    for each in pairs.sets():
        if each.competing:
            as_second = each.by_second()
            either += as_second
            at_own_time = at_own_time + as_second
            at_clock = at_clock if series else at_clock - each.by_first()
        elif series and each.power:
            as_second = each.by_second()
            either += as_second
            at_clock = at_clock + each.power * each.by_first()
            as_survivor = as_survivor + each.power * as_second
        else:
            each.by_second(either)
    return either, SumsByWeight(at_own_time, at_clock, as_survivor)


def _has_large_clusters(pairs: Pairs, cluster: np.ndarray) -> bool:
    def typical(sizes: Floats) -> float:
        """The mean size, with each group counted as its number of pairs."""
        squares = np.square(sizes)
        return (squares * sizes).sum() / squares.sum()

    line = pairs.prepared.timeline
    strata = np.add.reduceat(line.weight[0], line.strata[:-1])
    return typical(group_sums(cluster, line.weight)) > _LARGE_CLUSTERS * typical(strata)


def _within_clusters(pairs: Pairs, cluster: np.ndarray) -> Floats:
    """`pairs.sums`, over the pairs within a cluster only.

    Ranked by cluster and then by score, two subjects of different clusters have the sign that
    their clusters alone give them. So the difference of those two sweeps is the pairs within.
    """
    line = pairs.prepared.timeline
    stratum = line.of_stratum(np.arange(len(line.strata) - 1, dtype=np.uint32))[None]
    groups = ranks.rank(cluster[None].astype(np.float64), stratum)
    sums = np.zeros((len(pairs.sums) + 1, *groups.shape))
    for step in pairs.steps:
        nested = [ranks.rank(groups * float(groups.size) + rank, stratum) for rank in step.ranks]
        first, second = (np.array([*nested, 2 * groups + lead, groups]) for lead in (1, 0))
        for each in pair_sets(pairs.prepared, step._replace(ranks=first)):
            each.by_first(sums, second)
    within = sums[:-1] - sums[-1]
    within[-1] *= 2
    return within
