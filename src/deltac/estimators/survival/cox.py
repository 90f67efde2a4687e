"""The Wald statistic of a Cox model with one covariate, with Breslow's rule for ties."""

import numpy as np

from deltac.estimators.arrays import Flags, Floats, Indices
from deltac.estimators.jit import kernel
from deltac.estimators.survival.cohorts import Cohorts

_MOST_STEPS = 30
_TOLERANCE = 1e-3  # the last Newton step, relative to the coefficient
_LARGEST_EXPONENT = 600.0


def wald_z(cohorts: Cohorts) -> list[Floats]:
    """For each score. It is infinite where the likelihood has no maximum: the sign is certain."""
    return [_fit(cohorts, score) for score in cohorts.scores]


def _fit(cohorts: Cohorts, score: Floats) -> Floats:
    """Newton's method on all replicates at once, kept inside a bracket of the root."""
    rows, n = score.shape
    x = score.take(cohorts.order + n * np.arange(rows)[:, None])
    x -= x.mean(axis=1, keepdims=True)
    x /= np.maximum(np.abs(x).max(axis=1, keepdims=True), np.finfo(float).tiny)

    z, beta = np.full(rows, np.inf), np.zeros(rows)
    low, high = np.full(rows, -_LARGEST_EXPONENT), np.full(rows, _LARGEST_EXPONENT)
    fitting = np.ones(rows, np.bool_)
    for _ in range(_MOST_STEPS):
        risk = np.exp(beta[:, None] * x)
        slope, information = _derivatives(cohorts.event, cohorts.block_start, x, risk, fitting)
        fitting &= information > 1e-12
        step = np.divide(slope, information, out=np.zeros(rows), where=fitting)
        settled = fitting & (np.abs(step) <= _TOLERANCE * np.abs(beta) + 1e-12)
        z[settled] = (beta + step)[settled] * np.sqrt(information[settled])
        fitting &= ~settled
        if not fitting.any():
            break
        low, high = np.where(slope > 0, beta, low), np.where(slope < 0, beta, high)
        beta = np.where((low < beta + step) & (beta + step < high), beta + step, (low + high) / 2)
    return z


@kernel
def _derivatives(
    event: Flags, block_start: Indices, x: Floats, risk: Floats, fitting: Flags
) -> tuple[Floats, Floats]:
    """The slope of the log partial likelihood, and minus its curvature."""
    rows, n = x.shape
    slopes, informations = np.zeros(rows), np.zeros(rows)
    for row in range(rows):
        at_risk = first_moment = second_moment = tied_events = slope = information = 0.0
        for back in range(n if fitting[row] else 0):
            k = np.uint32(n - 1 - back)
            at_risk += risk[row, k]
            first_moment += risk[row, k] * x[row, k]
            second_moment += risk[row, k] * x[row, k] ** 2
            tied_events += event[row, k]
            slope += event[row, k] * x[row, k]
            if block_start[row, k] == k:
                share = 1 / at_risk
                mean = first_moment * share
                slope -= tied_events * mean
                information += tied_events * (second_moment * share - mean**2)
                tied_events = 0.0
        slopes[row], informations[row] = slope, information
    return slopes, informations
