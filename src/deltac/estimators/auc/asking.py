"""What a diagnostic sample can be asked, and why it may give no answer."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from deltac.errors import InputError, NoVarianceError, option
from deltac.estimators.auc.methods import DIAGNOSTIC_METHODS
from deltac.estimators.auc.sample import Sample
from deltac.estimators.fit import Fit
from deltac.estimators.inference import tail_of
from deltac.estimators.inputs import check_choice
from deltac.estimators.measures import MEASURES, read_measures
from deltac.estimators.request import Request
from deltac.estimators.risks import require_risks


def read_request(
    sample: Sample,
    method: str,
    measure: Any = "auc",
    level: float = 0.95,
    threshold: float | None = None,
) -> tuple[Sample, Request]:
    """Also the sample as this method sees it."""
    check_choice("method", method, DIAGNOSTIC_METHODS)
    tail_of(level)
    chosen, measures = DIAGNOSTIC_METHODS[method], read_measures(measure, threshold, timed=False)
    request = Request(measures, chosen, level=level, threshold=threshold)
    check_request(sample, request)
    return sample if chosen.serves_designs else sample.unclustered(), request


def check_request(sample: Sample, request: Request) -> None:
    if not request.needs_risks:
        return
    if not request.method.jackknife:
        raise InputError(
            f"{request.method.name} is a variance of the AUC alone. Use "
            f"{option('method', 'cluster_jackknife')}."
        )
    require_risks(sample.verified_scores(), sample.directions)


def require_result(sample: Sample, se: float) -> None:
    if math.isnan(se):
        cluster, diseased = sample.units.cluster, sample.units.diseased
        ill, well = (len(np.unique(cluster[members])) for members in (diseased, ~diseased))
        raise NoVarianceError(
            f"Too few clusters for a variance: {ill} verified with a diseased unit and {well} with "
            "a healthy one. At least two of each are needed."
        )


def direction_advice(sample: Sample, request: Request, fits: Sequence[Fit]) -> list[str]:
    fit = next((fit for fit in fits if fit.measure.needs == "ranks"), None)
    fit = fit or MEASURES["auc"].fit_diagnosis(sample, request.without_errors())
    size = max(np.min(fit.trials), 1) / 2
    return sample.directions.advice(fit.measure.label, fit.estimates[:, 0].tolist(), size)
