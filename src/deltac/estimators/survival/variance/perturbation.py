"""The perturbation resampling of Uno et al., at O(n) a draw.

A draw with unit-exponential multipliers ξ is (a) Σ h_ij ξ_i ξ_j / W plus (b) Σ h*_ij / W*, where *
uses Ĝ* = Ĝ (1 − ψ) and ψ is the ξ-weighted sum of the censoring martingale's increments over Y.

Of (a), only what can be correlated with (b) is drawn, and the exact variance of the rest is added.
The rest is the differences between tied subjects, so row order does not matter, and most of the
products of centred multipliers. Those products matter only in small risk sets, where (b) is far
from linear; there each event's pairs are drawn with their mean h.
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
from deltac.estimators.sums import row_dot
from deltac.estimators.survival.cox import fit_cox
from deltac.estimators.survival.disagreement import sum_of_squared_h
from deltac.estimators.survival.pairs import SIDES, Pairs, h_sums
from deltac.estimators.survival.variance import Resampling
from deltac.estimators.survival.variance.analytic import case_weight_derivatives

Singles = NDArray[np.float32]
_MULTIPLIERS_AT_ONCE = 1 << 22
_STRIDE = 8
_SMALL_RISK_SET = 16  # larger ones would move the standard error by less than its draws' noise


class Multipliers(NamedTuple):
    """Subjects in time order × draws. Single precision is far below the draws' own noise."""

    centred: Singles  # ξ − 1: every sum below is blind to the shift
    risk_set_mean: Singles  # of this subject and all later ones


def perturbation(pairs: Pairs, resampling: Resampling) -> Spread:
    cohorts, total = pairs.cohorts, pairs.total[:, None]
    led, u = h_sums(pairs)
    n = u.shape[1]
    block_u = _block_means(u, cohorts.block_end)
    late_led = _block_means(led, cohorts.block_end) * (cohorts.partners <= _SMALL_RISK_SET)
    shares = led / total, pairs.weight * cohorts.partners / total
    # Lagging the hazard by one time comes to dividing by those who outlast the censoring, not by Y.
    divisor = n - (cohorts.block_end if resampling.lagged_hazard else cohorts.block_start)
    draws = [
        _linear_term(block_u / total, multipliers.centred)
        + _product_term(late_led / total, cohorts.block_end, *multipliers)
        + _reweighted_term(cohorts.event, cohorts.block_start, divisor, *shares, *multipliers)
        for multipliers in _multipliers(resampling.seed, n, resampling.draws)
    ]
    drawn_products = row_dot(late_led, late_led / np.maximum(cohorts.partners, 1))
    exact = sum_of_squared_h(pairs) - drawn_products + row_dot(u - block_u, u - block_u)
    variance = np.hstack(draws).var(axis=1, ddof=1) + exact / pairs.total**2
    if resampling.refit_cox:
        variance += _sign_variance(pairs, case_weight_derivatives(pairs, led, u))
    return Spread.normal(variance)


def _sign_variance(pairs: Pairs, slopes: Floats) -> Floats:
    """What refitting adds. A perturbed Cox coefficient matters only if its sign changes, which
    happens with probability Φ(−|z|) and turns C into 1 − C.

    The same multipliers move the coefficient and Δ, whose derivatives in them are `slopes`, so the
    change of sign is correlated with the rest of the draw. Both moments are those of a normal law.
    """
    variance = np.zeros(len(pairs.delta))
    for side, score, c in zip(SIDES, pairs.cohorts.scores, pairs.c, strict=False):
        z, residuals = fit_cox(pairs.cohorts, score)
        flip, density = ndtr(-np.abs(z)), np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
        covariance = -density * np.sign(z) * row_dot(slopes, residuals)
        jump = side * (1 - 2 * c)
        variance += jump**2 * flip * (1 - flip) + 2 * jump * covariance
    return variance


def _multipliers(seed: int, n: int, draws: int) -> Iterable[Multipliers]:
    small = n * draws <= _MULTIPLIERS_AT_ONCE
    return _kept_multipliers(seed, n, draws) if small else _new_multipliers(seed, n, draws)


@lru_cache(maxsize=1)
def _kept_multipliers(seed: int, n: int, draws: int) -> list[Multipliers]:
    return list(_new_multipliers(seed, n, draws))


def _new_multipliers(seed: int, n: int, draws: int) -> Iterator[Multipliers]:
    generator = np.random.default_rng(seed)
    at_once = max(16, _MULTIPLIERS_AT_ONCE // n)
    for done in range(0, draws, at_once):
        xi = generator.standard_exponential((min(at_once, draws - done), n), np.float32)
        yield Multipliers(*_centre(xi))


@kernel
def _centre(xi: Singles) -> tuple[Singles, Singles]:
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
def _linear_term(u: Floats, xi: Singles) -> Singles:
    """Replicates × draws of Σ u_k ξ_k. Unlike BLAS, it rounds alike in a batch of any size."""
    rows, n = u.shape
    sums, padded = np.zeros((rows, xi.shape[1]), np.float32), np.zeros(n + _STRIDE, np.float32)
    for row in range(rows):
        for k in range(n):
            padded[k] = u[row, k]
        for first in range(0, n, _STRIDE):  # several subjects a pass, to store less often
            for draw in range(xi.shape[1]):
                total = sums[row, draw]
                for step in range(_STRIDE):
                    total += (
                        padded[np.uint32(first + step)]
                        * xi[np.uint32(min(first + step, n - 1)), draw]
                    )
                sums[row, draw] = total
    return sums


@kernel
def _product_term(led: Floats, block_end: Indices, xi: Singles, risk_set_mean: Singles) -> Singles:
    """Replicates × draws of Σ_i led_i ξ_i · the mean ξ of i's partners."""
    rows, n = led.shape
    sums = np.zeros((rows, xi.shape[1]), np.float32)
    for row in range(rows):
        for i in range(n):
            h, partners_from = np.float32(led[row, i]), block_end[row, i]
            for draw in range(xi.shape[1] if h and partners_from < n else 0):
                sums[row, draw] += h * xi[i, draw] * risk_set_mean[partners_from, draw]
    return sums


@kernel
def _reweighted_term(
    event: Flags,
    block_start: Indices,
    divisor: Indices,
    led: Floats,
    carried: Floats,
    xi: Singles,
    risk_set_mean: Singles,
) -> Singles:
    """Replicates × draws of Σ h* / W*. `led` (Σ_j h_ij) and `carried` (Σ_j w_i) are over W."""
    rows, n = event.shape
    draws = xi.shape[1]
    one, two, tiny = np.float32(1), np.float32(2), np.float32(1e-12)
    h_gain, w_gain = np.zeros((rows, draws), np.float32), np.zeros((rows, draws), np.float32)
    for row in range(rows):
        psi = np.zeros(draws, np.float32)
        h_run = w_run = 0.0  # the events between two censorings share one Ĝ*
        for k in range(n):
            h_run += led[row, k]
            w_run += carried[row, k]
            if event[row, k] and k < n - 1:
                continue
            first = block_start[row, k]
            h, w = np.float32(h_run), np.float32(w_run)
            per_at_risk = np.float32(1 / max(divisor[row, k], 1))
            for draw in range(draws if w_run else 0):
                kept = one - psi[draw]
                gain = psi[draw] * (two - psi[draw]) / (kept * kept + tiny)  # (1 − ψ)⁻² − 1
                h_gain[row, draw] += h * gain
                w_gain[row, draw] += w * gain
            for draw in range(draws):
                psi[draw] += (xi[k, draw] - risk_set_mean[first, draw]) * per_at_risk
            h_run = w_run = 0.0
        for draw in range(draws):
            h_gain[row, draw] /= one + w_gain[row, draw]
    return h_gain
