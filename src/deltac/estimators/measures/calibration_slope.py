"""The slope of the weighted logistic regression of the status on the logit of the risk."""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit, logit

from deltac.errors import FitError
from deltac.estimators.arrays import Floats
from deltac.estimators.known import Estimate, Known
from deltac.estimators.logistic import fit_logistic, solve_information
from deltac.estimators.measures.status import StatusMeasure
from deltac.estimators.request import Request
from deltac.estimators.scales import ORIGINAL

_MOST_LEVERAGE = 0.9


class CalibrationSlope(StatusMeasure):
    name, label = "calibration_slope", "calibration slope"
    scale, better, neutral, citation = ORIGINAL, "nearer 1", 0.0, "McLernon"
    picture = "calibration"

    def estimate(self, known: Known, risk: Floats, request: Request) -> Estimate:
        if certain := np.count_nonzero(((risk <= 0) | (risk >= 1)) & (known.weight > 0)):
            raise FitError(f"{certain:,} of its risks are exactly 0 or 1, which have no logit")
        cases, controls = (risk[each & (known.weight > 0)] for each in (known.case, ~known.case))
        if len(cases) and len(controls):
            if cases.min() == cases.max() == controls.min() == controls.max():
                raise FitError("its risks are all the same")
            if cases.min() >= controls.max() or cases.max() <= controls.min():
                raise FitError("it separates cases from controls, so the slope is infinite")
        (slope,) = coefficients(known, logit(risk), first=1)
        return slope


def coefficients(known: Known, terms: Floats, first: int = 0) -> Iterator[Estimate]:
    """Of the regression on terms × rows, from the `first` on. Number 0 is the intercept."""
    rows = np.flatnonzero(known.weight[0])
    design = np.asfortranarray(np.vstack([np.ones(len(rows)), terms[:, rows]]).T)
    weight, case = known.weight[0, rows], known.case[0, rows]
    beta = fit_logistic(design, case, weight) if len(rows) else np.full(len(terms) + 1, np.nan)
    chance = expit(design @ beta)
    variance = weight * chance * (1 - chance)
    inverse = solve_information(design, variance, np.eye(len(beta)))
    along = design @ inverse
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
