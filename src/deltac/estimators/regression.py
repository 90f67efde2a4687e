"""The weighted logistic regression of the status, with each coefficient as an `Estimate`.

With x a row's terms, p its fitted chance and I the information, the derivative of the coefficients
in the row's log weight is I⁻¹x · w(Y − p). Leaving the row out takes one Newton step of that size,
over one less its leverage.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from deltac.estimators.arrays import Floats
from deltac.estimators.known import Estimate, Known
from deltac.estimators.logistic import fit_logistic, solve_information

_MOST_LEVERAGE = 0.9


def coefficients(known: Known, terms: Floats, first: int = 0) -> Iterator[Estimate]:
    """Of the regression on terms × rows, from the `first` on. Number 0 is the intercept."""
    rows = np.flatnonzero(known.weight[0])
    design = np.asfortranarray(np.vstack([np.ones(len(rows)), terms[:, rows]]).T)
    weight, case = known.weight[0, rows], known.case[0, rows]
    beta = fit_logistic(design, case, weight) if len(rows) else np.full(len(terms) + 1, np.nan)
    chance = expit(design @ beta)
    variance = weight * chance * (1 - chance)
    inverse = solve_information(design, variance, np.eye(len(beta)))
    along = design @ inverse  # I⁻¹x
    # A unit's leverage counts in the direction in which that unit pulls the coefficients.
    pull = np.zeros((len(beta), *known.weight.shape))
    pull[:, 0, rows] = (weight * (case - chance)) * design.T
    pull = np.array([known.shared_by_unit(each)[0, rows] for each in pull])
    step = inverse @ pull
    hat = variance * np.einsum("tn,nt->n", step, design) ** 2 / ((step * pull).sum(axis=0) + 1e-300)
    for term in range(first, len(beta)):
        own, (by_weight, leverage) = along[:, term], np.zeros((2, *known.weight.shape))
        by_weight[0, rows] = moved = weight * (case - chance) * own
        # Without a row the coefficient moves, and the information moves with it.
        bend = (variance * (0.5 - chance) * own * own) @ own / inverse[term, term] ** 2
        leverage[0, rows] = np.minimum(hat + bend * moved, _MOST_LEVERAGE)
        yield Estimate(beta[None, term, None], by_weight, 0.0, leverage)
