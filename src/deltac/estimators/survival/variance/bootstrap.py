"""Harrell's C over resamples of the subjects."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from deltac.estimators.arrays import Floats, Indices
from deltac.estimators.jit import kernel
from deltac.estimators.survival.pairs import Pairs, PairSet
from deltac.estimators.threads import in_threads
from deltac.estimators.uncertainty import Contrast, Errors, Uncertainty, contrasted

_SUBJECTS_AT_ONCE = 1 << 15


def bootstrap(pairs: Pairs, draws: int, seed: int) -> Errors:
    return partial(_variances, [_resample(pairs, k, draws, seed) for k in range(len(pairs.total))])


def _variances(resampled: list[Floats], contrasts: Sequence[Contrast]) -> list[Uncertainty]:
    def variance(draws: Floats) -> float:
        return float(draws.var(ddof=1)) if len(draws) > 1 else np.nan

    return [
        Uncertainty.normal(np.array([variance(contrasted(row, contrast)) for row in resampled]))
        for contrast in contrasts
    ]


def _resample(pairs: Pairs, row: int, draws: int, seed: int) -> Floats:
    """Scores × draws. A resample is so many copies of each subject, so it needs no sorting."""
    line, ranks = pairs.prepared.timeline, pairs.scope.ranks[:, row]
    n, counted = line.time.shape[1], pairs.scope.counted[row]
    at_once = max(1, _SUBJECTS_AT_ONCE // n)
    # Tied subjects stand in order of the best score, so that neither the order of the input's
    # rows nor that of its scores decides who is drawn.
    worst_first = np.argsort(-pairs.above_half[:, row], kind="stable")[::-1]
    canonical = np.lexsort([*ranks[worst_first], line.block_end[row]])
    ranks = np.tile(ranks[:, None, canonical], (1, at_once, 1)).copy()
    ends = np.tile(line.block_end[row], (at_once, 1))

    def picks() -> Iterator[Indices]:
        generator = np.random.default_rng(seed)
        for done in range(0, draws, at_once):
            yield generator.integers(n, size=(min(at_once, draws - done), n), dtype=np.uint32)

    def estimates(picked: Indices) -> Floats:
        copies = _copies(picked)
        totals = PairSet(copies * counted, copies, ends, ends, line.strata, ranks).by_first().sum(2)
        has_pairs = totals[-1] > 0  # with no pair there is no C
        return totals[:-1, has_pairs] / totals[-1, has_pairs]

    return np.hstack(in_threads(estimates, picks(), pairs.prepared.workers))


@kernel
def _copies(picked: Indices) -> Floats:
    copies = np.zeros(picked.shape)
    for draw in range(len(picked)):
        for subject in picked[draw]:
            copies[draw, subject] += 1
    return copies
