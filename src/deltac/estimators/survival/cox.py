"""A Cox model with one covariate, with Breslow's rule for ties."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deltac.estimators.arrays import Flags, Floats, Indices
from deltac.estimators.jit import kernel
from deltac.estimators.sums import row_dot
from deltac.estimators.survival.cohorts import Cohorts

_MOST_STEPS = 30
_TOLERANCE = 1e-3  # the last Newton step, relative to the coefficient
_CERTAIN_Z, _ROUGH_TOLERANCE = 7.0, 0.1  # past this Wald statistic the sign is not in doubt
_LARGEST_EXPONENT = 600.0


class CoxFit(NamedTuple):
    """Uno perturbs the coefficient β to β + Σ ξ_k U_k / I, with U Schoenfeld's residuals and I the
    information. In units of its own standard deviation that is z + Σ ξ_k residual_k."""

    z: Floats  # infinite where the likelihood has no maximum, as the sign is then certain
    residuals: Floats  # in time order, with a sum of squares of 1


def fit_cox(cohorts: Cohorts, score: Floats) -> CoxFit:
    """Newton's method on all replicates at once, kept inside a bracket of the root."""
    rows, n = score.shape
    x = score.take(cohorts.order + n * np.arange(rows)[:, None])
    x -= x.mean(axis=1, keepdims=True)
    x /= np.maximum(np.abs(x).max(axis=1, keepdims=True), np.finfo(float).tiny)

    z, residuals = np.full(rows, np.inf), np.zeros((rows, n))
    fitting, beta = np.arange(rows), np.zeros(rows)
    low, high = beta - _LARGEST_EXPONENT, beta + _LARGEST_EXPONENT
    for _ in range(_MOST_STEPS):
        risk = np.exp(beta[:, None] * x[fitting])
        slope, information = _evaluate(
            cohorts.event, cohorts.block_start, x, fitting, risk, residuals
        )
        informative = information > 1e-12
        step = slope / np.where(informative, information, np.inf)
        wald = (beta + step) * np.sqrt(information * informative)
        tolerance = np.where(np.abs(wald) > _CERTAIN_Z, _ROUGH_TOLERANCE, _TOLERANCE)
        settled = informative & (np.abs(step) <= tolerance * np.abs(beta) + 1e-12)
        z[fitting[settled]] = ((beta + step) * information)[settled]
        low, high = np.where(slope > 0, beta, low), np.where(slope < 0, beta, high)
        beta = np.where((low < beta + step) & (beta + step < high), beta + step, (low + high) / 2)
        fitting, beta, low, high = (
            each[informative & ~settled] for each in (fitting, beta, low, high)
        )
        if not len(fitting):
            break
    length = np.maximum(np.sqrt(row_dot(residuals, residuals)), 1e-100)
    return CoxFit(z / length, residuals / length[:, None])


@kernel
def _evaluate(
    event: Flags,
    block_start: Indices,
    x: Floats,
    fitting: NDArray[np.intp],
    risk: Floats,
    residuals: Floats,
) -> tuple[Floats, Floats]:
    """The score and information of the replicates in `fitting`; fills in their `residuals`."""
    fits, n = risk.shape
    slopes, informations, mean, variance = np.empty(fits), np.empty(fits), np.empty(n), np.empty(n)
    for fit in range(fits):
        row = np.uint32(fitting[fit])
        at_risk = first_moment = second_moment = slope = information = 0.0
        for back in range(n):
            k = np.uint32(n - 1 - back)
            at_risk += risk[fit, k]
            first_moment += risk[fit, k] * x[row, k]
            second_moment += risk[fit, k] * x[row, k] ** 2
            share = 1 / at_risk
            mean[k] = first_moment * share
            variance[k] = second_moment * share - mean[k] ** 2
        for i in range(n):
            residuals[row, i] = event[row, i] * (x[row, i] - mean[block_start[row, i]])
            slope += residuals[row, i]
            information += event[row, i] * variance[block_start[row, i]]
        slopes[fit], informations[fit] = slope, information
    return slopes, informations
