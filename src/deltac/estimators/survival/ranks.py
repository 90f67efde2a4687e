"""Scores as ranks: 0, 1, 2, … within each stratum, with equal ranks for ties."""

from collections.abc import Sequence

import numpy as np

from deltac.estimators.arrays import Floats, Indices
from deltac.estimators.jit import inner_kernel, kernel
from deltac.estimators.sorting import highest, sort_rows
from deltac.estimators.threads import in_threads

_NONE = np.empty((0, 0), np.uint32)


def rank(score: Floats, stratum: Indices | None = None) -> Indices:
    return by_place([score], stratum, _NONE, 1)[0]


def by_place(
    scores: Sequence[Floats], stratum: Indices | None, order: Indices, workers: int
) -> Indices:
    """Scores × replicates × places, with the subjects in `order` unless that is empty."""
    ranks = np.empty((len(scores), *(scores[0] if scores else order).shape), np.uint32)

    def fill(k: int) -> None:
        _fill(ranks[k], *sort_rows(scores[k]), _NONE if stratum is None else stratum, order)

    in_threads(fill, range(len(scores)), workers)
    return ranks


@kernel
def _fill(
    ranks: Indices, by_score: Indices, score: Floats, stratum: Indices, order: Indices
) -> None:
    rows, n = score.shape
    of_subject = np.empty(n, np.uint32)
    for row in range(rows):
        if stratum.size:
            _rank_within(of_subject, by_score[row], score[row], stratum[row])
        else:
            rank, previous = 0, score[row, 0]
            for k in range(n):
                rank += score[row, k] != previous
                of_subject[by_score[row, k]], previous = rank, score[row, k]
        for k in range(n):
            ranks[row, k] = of_subject[order[row, k]] if order.size else of_subject[k]


@inner_kernel
def _rank_within(ranks: Indices, by_score: Indices, score: Floats, stratum: Indices) -> None:
    strata = highest(stratum) + 1
    used, previous = np.zeros(strata, np.uint32), np.empty(strata)
    for k in range(len(score)):
        own = stratum[by_score[k]]
        used[own] += (used[own] == 0) | (score[k] != previous[own])
        ranks[by_score[k]], previous[own] = used[own] - 1, score[k]
