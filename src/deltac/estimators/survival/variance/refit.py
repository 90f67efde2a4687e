"""What Uno's procedure adds by also perturbing a Cox model of each score.

The coefficient β becomes β + Σ ξ_k U_k / I, with U Schoenfeld's residuals and I the information.
That matters only if its sign changes, which has probability Φ(−|z|) and turns C into 1 − C. The
same multipliers move Δ, so the change of sign is correlated with the rest of the draw. Both moments
are those of a normal law.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr

from deltac.estimators.arrays import Floats
from deltac.estimators.sorting import in_order
from deltac.estimators.sums import row_dot
from deltac.estimators.survival.censoring import SumsByWeight
from deltac.estimators.survival.cox import fit_cox, standardised
from deltac.estimators.survival.pairs import Pairs
from deltac.estimators.survival.risk_sets import RiskSets
from deltac.estimators.survival.timeline import Timeline
from deltac.estimators.survival.variance.pairwise import HSums
from deltac.estimators.uncertainty import Contrast

_CERTAIN_Z = 7.0  # the sign then changes with probability 1e-12, so a rough fit will do


def sign_variances(pairs: Pairs, contrasts: Sequence[Contrast], sums: list[HSums]) -> list[Floats]:
    prepared, variances = pairs.prepared, []
    fits = [perturbed_cox(prepared.timeline, score) for score in prepared.scores_at(np.inf)]
    for contrast, h in zip(contrasts, sums, strict=True):
        slopes = h.u + prepared.censoring.derivatives(
            SumsByWeight(h.as_first, h.as_first, h.as_first)
        )
        variance = np.zeros(len(pairs.total))
        for side, score in zip((1, -1), contrast, strict=False):
            z, residuals = fits[score]
            flip, density = ndtr(-np.abs(z)), np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
            covariance = -density * np.sign(z) * row_dot(slopes, residuals) / pairs.total
            jump = -2 * side * pairs.above_half[score]
            variance += jump**2 * flip * (1 - flip) + 2 * jump * covariance
        variances.append(variance)
    return variances


def perturbed_cox(timeline: Timeline, score: Floats) -> tuple[Floats, Floats]:
    """z, which is infinite if the likelihood has no maximum; and the residuals, of length 1."""
    with np.errstate(all="ignore"):
        x = in_order(score, timeline.order)
        x -= x.mean(axis=1, keepdims=True)
        sets = RiskSets.of(timeline, timeline.event, efron=False)
        fit = fit_cox(sets, standardised(x[:, None]), certain_z=_CERTAIN_Z)
        risk = np.exp(fit.coefficients * x)
        residuals = sets.failures * (x - sets.sums(risk * x) / sets.sums(risk))
        length = np.sqrt(row_dot(residuals, residuals))
        z = fit.coefficients[:, 0] * fit.information[:, 0, 0] / length
        residuals /= length[:, None]
    certain = (fit.fault >= 0) | ~np.isfinite(z)
    z[certain], residuals[certain] = np.inf, 0
    return z, residuals
