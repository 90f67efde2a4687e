"""Calibration in the large: the observed risk over the mean predicted one."""

from deltac.errors import FitError
from deltac.estimators.arrays import Floats
from deltac.estimators.known import Estimate, Known
from deltac.estimators.measures.status import StatusMeasure
from deltac.estimators.request import Request
from deltac.estimators.scales import LOG


class ObservedOverExpected(StatusMeasure):
    name, label = "observed_expected", "observed/expected ratio"
    scale, better, citation = LOG, "nearer 1", "McLernon"
    picture = "calibration"

    def estimate(self, known: Known, risk: Floats, request: Request) -> Estimate:
        if not risk.any():
            raise FitError("all its risks are 0")
        return known.mean(known.case).over(known.expected(risk))
