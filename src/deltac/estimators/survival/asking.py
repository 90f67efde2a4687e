"""From a call's options to a `Request` that this cohort can serve."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from deltac.errors import InputError, option
from deltac.estimators.curves import Curves
from deltac.estimators.inference import tail_of
from deltac.estimators.inputs import check_choice
from deltac.estimators.measures import read_measures
from deltac.estimators.request import Horizon, Method, Request
from deltac.estimators.risks import require_origin, require_risks
from deltac.estimators.survival.cohort import Cohort
from deltac.estimators.survival.methods import jackknife_method
from deltac.estimators.survival.strata import CENSORING_CURVES
from deltac.estimators.threads import count_workers

MAX_RESAMPLED = 10**10  # subjects × draws
_WORTH_A_THREAD = 50_000  # subjects × draws


def read_request(
    cohort: Cohort,
    method: Method,
    measure: Any = "c",
    horizons: Sequence[Any] = ("default",),
    since: Any = "auto",
    censoring_curve: str = "auto",
    workers: int = 1,
    level: float = 0.95,
    threshold: float | None = None,
) -> Request:
    """With the number of threads that this cohort repays."""
    check_choice("censoring_curve", censoring_curve, CENSORING_CURVES)
    tail_of(level)
    unit, rows = cohort.reading.unit, cohort.time.shape[1]
    if rows * method.draws > MAX_RESAMPLED:
        raise InputError(
            f"{rows:,} subjects × {method.draws:,} draws is past the limit of {MAX_RESAMPLED:,}. "
            "Use a jackknife method, which needs no draws."
        )
    workers = 1 if workers == 1 else count_workers(workers)
    if cohort.time.size * max(method.draws, 1) < _WORTH_A_THREAD:
        workers = 1
    usual = "auto" if method.ipcw else None
    times: list[Horizon] = [
        unit.horizon(usual if isinstance(each, str) and each == "default" else each)
        for each in horizons
    ]
    measures, since = read_measures(measure, threshold), unit.horizon(since, "since")
    request = Request(measures, method, times, since, censoring_curve, workers, level, threshold)
    check_request(cohort, request)
    return request


def check_request(cohort: Cohort, request: Request) -> None:
    _check_method(cohort, request)
    _check_horizons(request)
    if any(measure.needs != "ranks" for measure in request.measures):
        _check_origin(cohort, request)
    if request.needs_risks:
        _check_risks(cohort, request)


def _check_method(cohort: Cohort, request: Request) -> None:
    method, designs = request.method, cohort.reading.designs
    needs_ipcw = {option(name): name == "censoring_covariates" for name in designs}
    for measure in request.measures:
        if measure.at_a_time:
            needs_ipcw[option("measure", measure.name)] = True
    for prediction in cohort.predictions.values():
        if isinstance(prediction, Curves):
            needs_ipcw["curves"] = False
    for name, needed in needs_ipcw.items():
        if not method.serves_designs or (needed and not method.ipcw):
            other = jackknife_method(method.ipcw or any(needs_ipcw.values())).name
            raise InputError(
                f"{method.name} is not valid with {name}. Use {option('method', other)}."
            )
    if "entry" in designs and "censoring_covariates" in designs:
        raise InputError(
            f"{option('entry')} and {option('censoring_covariates')} cannot be combined: the "
            f"weights would need a model of entry too. Use {option('strata')} instead."
        )


def _check_horizons(request: Request) -> None:
    since = request.since
    for horizon in request.horizons:
        if horizon is None and request.at_a_time:
            label = next(measure.label for measure in request.measures if measure.at_a_time)
            raise InputError(f"The {label} needs a horizon: a time, or auto.")
        if isinstance(horizon, float) and isinstance(since, float) and since > horizon:
            raise InputError(f"{option('since', since)} is past the horizon of {horizon:g}.")


def _check_origin(cohort: Cohort, request: Request) -> None:
    require_origin(isinstance(request.since, float) and request.since > 0, "since")
    if cohort.entry is not None and cohort.cluster is None:  # else a subject's rows may yet join
        require_origin(bool(np.nanmax(cohort.entry) > 0), "entry")


def _check_risks(cohort: Cohort, request: Request) -> None:
    """A column holds the risks by one time, which only the user knows."""
    columns = {k: each for k, each in cohort.predictions.items() if not isinstance(each, Curves)}
    require_risks(columns, cohort.reading.directions, cohort.reading.used)
    first, *others = request.horizons
    if columns and others:
        raise InputError(
            f"{next(iter(columns))} holds the risks by one time, so give one {option('horizon')}. "
            "For several, give the risks by each as curves."
        )
    if columns and not isinstance(first, float):
        raise InputError(
            f"Say by what time {next(iter(columns))} predicts the risk, with {option('horizon')}."
        )
