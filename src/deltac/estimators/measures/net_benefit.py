"""True positives less false ones, a subject, with the odds of the threshold as their price."""

from typing import Any

import numpy as np

from deltac.estimators.arrays import Floats
from deltac.estimators.known import Estimate, Known
from deltac.estimators.measures.status import StatusMeasure
from deltac.estimators.request import Request
from deltac.estimators.scales import ORIGINAL

_ROUNDING = 1e-12  # so that a risk of 1 − 0.8 reaches a threshold of 0.2


def net_benefit(known: Known, risk: Floats | float, threshold: Any) -> Estimate:
    odds = threshold / (1 - threshold)
    treated = np.greater_equal(risk, threshold - _ROUNDING)
    benefit = known.mean((known.case * (1 + odds) - odds) * treated)
    # One whose risk is the threshold gains 1 or loses the odds, with a mean square of the odds.
    return benefit._replace(grain=known.typical_share * np.sqrt(odds))


class NetBenefit(StatusMeasure):
    name, label = "net_benefit", "net benefit"
    scale, needs_threshold, citation = ORIGINAL, True, "Vickers"
    picture = "decision"

    def estimate(self, known: Known, risk: Floats, request: Request) -> Estimate:
        return net_benefit(known, risk, request.threshold)

    def in_words(self, request: Request) -> str:
        return f"the net benefit of treating from a risk of {request.threshold:g}"
