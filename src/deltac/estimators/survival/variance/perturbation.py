"""The perturbation resampling of Uno et al. (2011), at O(n) a draw.

A draw with unit-exponential multipliers ξ is (a) Σ h_ij ξ_i ξ_j / W plus (b) Σ h*_ij / W*, where *
uses Ĝ* = Ĝ (1 − ψ) and ψ is the ξ-weighted sum of the censoring martingale's increments over Y.

Two parts of (a) are not drawn; their exact variance is added instead. One is the products of
centred multipliers, which are uncorrelated with the rest to first order. The other is the
differences in u between tied subjects, which are so exactly; hence row order does not matter.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from deltac.estimators.arrays import Flags, Floats, Indices
from deltac.estimators.inference import Spread
from deltac.estimators.jit import kernel
from deltac.estimators.survival.cox import wald_z
from deltac.estimators.survival.disagreement import sum_of_squared_h
from deltac.estimators.survival.pairs import Pairs
from deltac.estimators.survival.variance import Resampling
from deltac.estimators.survival.weights import row_dot

_MULTIPLIERS_AT_ONCE = 1 << 22


class Multipliers(NamedTuple):
    """Subjects in time order × draws. Single precision is far below the draws' own noise."""

    centred: NDArray[np.float32]  # ξ − 1: every sum below is blind to the shift
    risk_set_mean: NDArray[np.float32]  # of this subject and all later ones


def perturbation(pairs: Pairs, resampling: Resampling) -> Spread:
    cohorts, total = pairs.cohorts, pairs.total[:, None]
    led, u = pairs.h_sums()
    block_u = _block_means(u, cohorts.block_end)
    shares = block_u / total, led / total, pairs.weight * cohorts.partners / total
    draws = [
        _draw(cohorts.event, cohorts.block_start, *shares, *multipliers)
        for multipliers in _multipliers(resampling.seed, u.shape[1], resampling.draws)
    ]
    exact = sum_of_squared_h(pairs) + row_dot(u - block_u, u - block_u)
    variance = np.hstack(draws).var(axis=1, ddof=1) + exact / pairs.total**2
    return Spread.normal(variance + _sign_variance(pairs) if resampling.refit_cox else variance)


def _sign_variance(pairs: Pairs) -> Floats:
    """A refitted Cox coefficient changes sign with probability Φ(−|z|), turning C into 1 − C."""
    variance = np.zeros(len(pairs.delta))
    for z, c in zip(wald_z(pairs.cohorts), pairs.c, strict=True):
        flip = ndtr(-np.abs(z))
        variance += flip * (1 - flip) * (2 * c - 1) ** 2
    return variance


def _multipliers(seed: int, n: int, draws: int) -> Iterable[Multipliers]:
    small = n * draws <= _MULTIPLIERS_AT_ONCE
    return _kept_multipliers(seed, n, draws) if small else _new_multipliers(seed, n, draws)


@lru_cache(maxsize=1)
def _kept_multipliers(seed: int, n: int, draws: int) -> list[Multipliers]:
    return list(_new_multipliers(seed, n, draws))


def _new_multipliers(seed: int, n: int, draws: int) -> Iterator[Multipliers]:
    generator = np.random.default_rng(seed)
    at_once = min(256, max(16, _MULTIPLIERS_AT_ONCE // n))  # 256 draws of a small n stay in cache
    for done in range(0, draws, at_once):
        xi = generator.standard_exponential((min(at_once, draws - done), n), np.float32)
        yield Multipliers(*_centre(xi))


@kernel
def _centre(xi: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    draws, n = xi.shape
    centred, risk_set_mean = np.empty((n, draws), np.float32), np.empty((n, draws), np.float32)
    risk_set_sum = np.zeros(draws)
    for k in range(n - 1, -1, -1):
        for draw in range(draws):
            centred[k, draw] = xi[draw, k] - 1
            risk_set_sum[draw] += centred[k, draw]
            risk_set_mean[k, draw] = risk_set_sum[draw] / (n - k)
    return centred, risk_set_mean


@kernel
def _block_means(values: Floats, block_end: Indices) -> Floats:
    means = values.copy()
    for row in range(len(values)):
        start = 0
        while start < values.shape[1]:
            end = int(block_end[row, start])
            if end > start + 1:
                means[row, start:end] = values[row, start:end].sum() / (end - start)
            start = end
    return means


@kernel
def _draw(
    event: Flags,
    block_start: Indices,
    u: Floats,
    led: Floats,
    carried: Floats,
    xi: NDArray[np.float32],
    risk_set_mean: NDArray[np.float32],
) -> Floats:
    """Replicates × draws of (a) + (b). `u`, `led` (Σ_j h) and `carried` (Σ_j w) are over W."""
    rows, n = event.shape
    draws = xi.shape[1]
    one, two, tiny = np.float32(1), np.float32(2), np.float32(1e-12)
    values = np.empty((rows, draws))
    for row in range(rows):
        linear, psi = np.zeros(draws, np.float32), np.zeros(draws, np.float32)
        h_gain, w_gain = np.zeros(draws, np.float32), np.zeros(draws, np.float32)
        h_run = w_run = 0.0  # the events between two censorings share one Ĝ*
        for k in range(n):
            u_k = np.float32(u[row, k])
            if event[row, k]:
                h_run += led[row, k]
                w_run += carried[row, k]
                for draw in range(draws):
                    linear[draw] += u_k * xi[k, draw]
            if w_run > 0 and (k == n - 1 or not event[row, k]):
                h, w = np.float32(h_run), np.float32(w_run)
                for draw in range(draws):
                    kept = one - psi[draw]
                    gain = psi[draw] * (two - psi[draw]) / (kept * kept + tiny)  # (1 − ψ)⁻² − 1
                    h_gain[draw] += h * gain
                    w_gain[draw] += w * gain
                h_run = w_run = 0.0
            if not event[row, k]:
                first = block_start[row, k]
                per_at_risk = np.float32(1 / (n - first))
                for draw in range(draws):
                    linear[draw] += u_k * xi[k, draw]
                    psi[draw] += (xi[k, draw] - risk_set_mean[first, draw]) * per_at_risk
        for draw in range(draws):
            values[row, draw] = linear[draw] + h_gain[draw] / (one + w_gain[draw])
    return values
