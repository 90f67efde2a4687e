"""The perturbation resampling of Uno et al., at O(n) a draw.

A draw with unit-exponential multipliers ξ is (a) Σ h_ij ξ_i ξ_j / W plus (b) Σ h*_ij / W*, where *
uses Ĝ* = Ĝ (1 − ψ) and ψ is the ξ-weighted sum of the censoring martingale's increments over Y.

Of (a), only what can be correlated with (b) is drawn, and the exact variance of the rest is added.
The rest is the differences between tied subjects, so row order does not matter, and most of the
products of centred multipliers. Those products matter only in small risk sets, where (b) is far
from linear; there each event's pairs are drawn with their mean h.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from deltac.estimators.arrays import Flags, Floats, Indices
from deltac.estimators.jit import kernel
from deltac.estimators.sums import row_dot
from deltac.estimators.survival.pairs import Pairs
from deltac.estimators.survival.variance.pairwise import h_sums
from deltac.estimators.survival.variance.refit import sign_variances
from deltac.estimators.threads import in_threads
from deltac.estimators.uncertainty import Contrast, Errors, Uncertainty

Singles = NDArray[np.float32]
_MULTIPLIERS_AT_ONCE = 1 << 22
_STRIDE, _ROWS_AT_ONCE = 8, 8  # so many subjects' multipliers stay in cache for so many rows
_SMALL_RISK_SET = 16  # larger ones would move the standard error by less than its draws' noise


class Multipliers(NamedTuple):
    """Subjects in time order × draws. Single precision is far below the draws' own noise."""

    centred: Singles  # ξ − 1: every sum below is blind to the shift
    risk_set_mean: Singles  # of this subject and all later ones


def perturbation(pairs: Pairs, **options: Any) -> Errors:
    return partial(_variances, pairs, **options)


def _variances(
    pairs: Pairs,
    contrasts: Sequence[Contrast],
    draws: int,
    seed: int,
    refit_cox: bool = False,
    lagged_hazard: bool = False,
) -> list[Uncertainty]:
    line, total = pairs.prepared.timeline, pairs.total[:, None]
    n, event, sums = line.time.shape[1], line.event, h_sums(pairs, contrasts)
    partners = (n - line.block_end) * pairs.scope.counted
    # Lagging the hazard by one time comes to dividing by those who outlast the censoring, not by Y.
    divisor = n - (line.block_end if lagged_hazard else line.block_start)
    carried, shares, exact = pairs.weight / total, [], []
    for h in sums:
        block_u = _block_means(h.u, line.block_end)
        late = _block_means(h.as_first, line.block_end) * (partners <= _SMALL_RISK_SET)
        shares.append((block_u / total, late / total, h.as_first / total))
        drawn_products = row_dot(late, late / np.maximum(partners, 1))
        exact.append(h.squares - drawn_products + row_dot(h.u - block_u, h.u - block_u))

    def draw(make: Callable[[], Multipliers]) -> list[Singles]:
        xi = make()
        return [
            _linear_term(u, xi.centred)
            + _product_term(late, line.block_end, *xi)
            + _reweighted_term(event, line.block_start, divisor, as_first, carried, *xi)
            for u, late, as_first in shares
        ]

    drawn = in_threads(draw, _multipliers(seed, n, draws), pairs.prepared.workers)
    variances = [
        np.hstack(parts).var(axis=1, ddof=1) + rest / pairs.total**2
        for parts, rest in zip(zip(*drawn, strict=True), exact, strict=True)
    ]
    if refit_cox:
        added = sign_variances(pairs, contrasts, sums)
        variances = [a + b for a, b in zip(variances, added, strict=True)]
    return [Uncertainty.normal(variance) for variance in variances]


def _multipliers(seed: int, n: int, draws: int) -> list[Callable[[], Multipliers]]:
    """Sets of draws, each with a random stream of its own, so that any thread can make it."""
    at_once = max(16, _MULTIPLIERS_AT_ONCE // n)
    make = _kept_multipliers if n * draws <= _MULTIPLIERS_AT_ONCE else _new_multipliers
    return [
        partial(make, seed, stream, n, min(at_once, draws - done))
        for stream, done in enumerate(range(0, draws, at_once))
    ]


def _new_multipliers(seed: int, stream: int, n: int, draws: int) -> Multipliers:
    generator = np.random.Generator(np.random.PCG64(seed).jumped(stream))
    return Multipliers(*_centre(generator.standard_exponential((draws, n), np.float32)))


_kept_multipliers = lru_cache(maxsize=1)(_new_multipliers)  # one set serves a whole batch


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
    sums, padded = np.zeros((rows, xi.shape[1]), np.float32), np.zeros(_STRIDE, np.float32)
    for group in range(0, rows, _ROWS_AT_ONCE):
        for first in range(0, n, _STRIDE):  # several subjects a pass, to store less often
            for row in range(group, min(group + _ROWS_AT_ONCE, rows)):
                for step in range(_STRIDE):
                    padded[step] = u[row, first + step] if first + step < n else 0
                for draw in range(xi.shape[1]):
                    total = sums[row, draw]
                    for step in range(_STRIDE):
                        total += padded[step] * xi[np.uint32(min(first + step, n - 1)), draw]
                    sums[row, draw] = total
    return sums


@kernel
def _product_term(
    as_first: Floats, block_end: Indices, xi: Singles, risk_set_mean: Singles
) -> Singles:
    """Replicates × draws of Σ_i as_first_i ξ_i · the mean ξ of i's partners."""
    rows, n = as_first.shape
    sums = np.zeros((rows, xi.shape[1]), np.float32)
    for row in range(rows):
        for i in range(n):
            h, partners_from = np.float32(as_first[row, i]), block_end[row, i]
            for draw in range(xi.shape[1] if h and partners_from < n else 0):
                sums[row, draw] += h * xi[i, draw] * risk_set_mean[partners_from, draw]
    return sums


@kernel
def _reweighted_term(
    event: Flags,
    block_start: Indices,
    divisor: Indices,
    as_first: Floats,
    carried: Floats,
    xi: Singles,
    risk_set_mean: Singles,
) -> Singles:
    """Replicates × draws of Σ h* / W*. `as_first` (Σ_j h_ij) and `carried` (Σ_j w_i) are over W."""
    rows, n = event.shape
    draws = xi.shape[1]
    one, two, tiny = np.float32(1), np.float32(2), np.float32(1e-12)
    h_gain, w_gain = np.zeros((rows, draws), np.float32), np.zeros((rows, draws), np.float32)
    psi = np.empty(draws, np.float32)
    for row in range(rows):
        psi[:], end = 0, n
        while end and not carried[row, end - 1]:  # later censorings move no weight
            end -= 1
        h_run = w_run = 0.0  # the events between two censorings share one Ĝ*
        for k in range(end):
            h_run += as_first[row, k]
            w_run += carried[row, k]
            if event[row, k] and k < end - 1:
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
