"""The slope of the weighted logistic regression of the status on the logit of the risk."""

import numpy as np
from scipy.special import logit

from deltac.errors import FitError
from deltac.estimators.arrays import Floats
from deltac.estimators.known import Estimate, Known
from deltac.estimators.measures.status import StatusMeasure
from deltac.estimators.regression import coefficients
from deltac.estimators.request import Request
from deltac.estimators.scales import ORIGINAL


class CalibrationSlope(StatusMeasure):
    name, label = "calibration_slope", "calibration slope"
    scale, better, neutral, citation = ORIGINAL, "nearer 1", 0.0, "McLernon"
    picture = "calibration"

    def estimate(self, known: Known, risk: Floats, request: Request) -> Estimate:
        if certain := np.count_nonzero(((risk <= 0) | (risk >= 1)) & (known.weight > 0)):
            raise FitError(f"a risk of exactly 0 or 1 has no logit, and it has {certain:,}")
        cases, controls = (risk[each & (known.weight > 0)] for each in (known.case, ~known.case))
        if len(cases) and len(controls):
            if cases.min() == cases.max() == controls.min() == controls.max():
                raise FitError("its risks are all the same")
            if cases.min() >= controls.max() or cases.max() <= controls.min():
                raise FitError("it separates cases from controls, so the slope is infinite")
        (slope,) = coefficients(known, logit(risk), first=1)
        return slope
