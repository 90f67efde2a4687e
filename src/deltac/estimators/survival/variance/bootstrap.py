"""Harrell's difference over resamples of the subjects."""

import numpy as np

from deltac.estimators.inference import Spread
from deltac.estimators.sums import row_dot
from deltac.estimators.survival.pairs import SIDES, Pairs
from deltac.estimators.survival.sweeps import sums_over_later
from deltac.estimators.survival.variance import Resampling

_SUBJECTS_AT_ONCE = 1 << 15


def bootstrap(pairs: Pairs, resampling: Resampling) -> Spread:
    """A resample is a number of copies of each subject, so nothing is sorted again."""
    rows = range(len(pairs.delta))
    return Spread.normal(np.array([_variance(pairs, row, resampling) for row in rows]))


def _variance(pairs: Pairs, row: int, resampling: Resampling) -> float:
    cohorts = pairs.cohorts
    leads_pairs, block_end = pairs.weight[row], cohorts.block_end[row]
    n = len(block_end)
    ranks = [rank[row] for rank in cohorts.ranks]
    # Tied subjects stand in order of the better score, so that neither the order of the input's
    # rows nor that of its scores decides who is drawn.
    canonical = np.lexsort([*ranks[:: 1 if pairs.delta[row] < 0 else -1], block_end])
    ranks = [rank[canonical] for rank in ranks]

    generator = np.random.default_rng(resampling.seed)
    at_once = max(1, _SUBJECTS_AT_ONCE // n)
    deltas = []
    for done in range(0, resampling.draws, at_once):
        draws = min(at_once, resampling.draws - done)
        picks = generator.integers(n, size=(draws, n)) + n * np.arange(draws)[:, None]
        copies = np.bincount(picks.ravel(), minlength=draws * n).reshape(draws, n).astype(float)
        ends = np.tile(block_end, (draws, 1))
        leads = [sums_over_later(np.tile(rank, (draws, 1)), ends, copies) for rank in ranks]
        partners = n - copies.cumsum(axis=1).take(block_end - 1, axis=1)
        weight = copies * leads_pairs
        total = row_dot(weight, partners)
        above_half = np.array([row_dot(weight, lead) for lead in leads])
        deltas.append((SIDES[: len(leads)] @ above_half)[total > 0] / total[total > 0])
    defined = np.concatenate(deltas)  # a resample with no comparable pair has no Δ
    return float(defined.var(ddof=1)) if len(defined) > 1 else np.nan
