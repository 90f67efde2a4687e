"""The one path from a prepared cohort to a `Fit`, and why there may be none."""

import math
from typing import Any

import numpy as np

from deltac.errors import InputError, NoComparablePairsError, NoVarianceError, option
from deltac.estimators.curves import Curves
from deltac.estimators.fit import Fit
from deltac.estimators.measure import Measure
from deltac.estimators.request import Request, Window
from deltac.estimators.survival import episodes
from deltac.estimators.survival.cohort import EVENT, Cohort
from deltac.estimators.survival.controls import FEWEST_CONTROLS, last_time_with
from deltac.estimators.survival.prepared import Prepared
from deltac.estimators.survival.windows import in_window


def used_rows(cohort: Cohort, replicate: int = 0) -> Cohort:
    """One replicate of a cohort as it was read, without the rows that are left out."""
    used = cohort.reading.used
    if used is not None:
        return episodes.joined(cohort.take((replicate, used[replicate])))
    if cohort.reading.batch or cohort.reading.designs or cohort.fold is not None:
        return episodes.joined(cohort.take(slice(replicate, replicate + 1)))
    return cohort


def prepare(cohort: Cohort, request: Request) -> Prepared:
    episodes.require_meaning(cohort, request.method.ipcw, request.at_a_time)
    return Prepared(cohort, request.method.ipcw, request.workers)


def fit_measure(prepared: Prepared, measure: Measure, window: Window, request: Request) -> Fit:
    if prepared.curves and math.isfinite(window.time):
        _require_grid(prepared.cohort, window)
    return measure.fit(in_window(prepared, request, window), window, request)


def _require_grid(cohort: Cohort, window: Window) -> None:
    for name, curves in cohort.predictions.items():
        if isinstance(curves, Curves) and not curves.covers(window.time):
            times = curves.times
            raise InputError(
                f"The curves of {name} run from {times[0]:g} to {times[-1]:g}, so they say nothing "
                f"at {window.time:g}. Give a {option('horizon')} within them."
            )


def require_result(cohort: Cohort, fit: Fit, window: Window, se: Any) -> None:
    """For one cohort: name the cause if there is no estimate, or no standard error."""
    estimand = fit.estimand
    if not (math.isnan(estimand.total) or math.isnan(se) or math.isnan(fit.most_df[0, 0])):
        return
    has_events = (cohort.status == EVENT).any()
    if fit.measure.at_a_time and has_events:
        _require_controls(cohort, fit, window.time)
    if math.isnan(estimand.total):
        asked = window.asked
        within = f" at or before the horizon of {asked:g}" if isinstance(asked, float) else ""
        cause = f"no event{within} is known to precede another subject's time"
        if not has_events:
            cause = "no subject has the event" if cohort.competing else "every subject is censored"
        lacking = "comparable pairs" if fit.measure.needs == "ranks" else "cases"
        raise NoComparablePairsError(f"No {lacking}: {cause}.")
    if math.isnan(se):
        units = "" if cohort.cluster is None else f", clusters: {cohort.units}"
        raise NoVarianceError(
            f"{estimand.method} finds no positive variance: there are too few comparable pairs "
            f"(subjects: {cohort.subjects}{units}, usable events: {estimand.events:.0f})."
        )


def _require_controls(cohort: Cohort, fit: Fit, at: float) -> None:
    last, found = last_time_with(FEWEST_CONTROLS, cohort), fit.estimand.event_free
    if at <= last or found >= FEWEST_CONTROLS:
        return
    what = "An AUC" if fit.measure.name == "auc" else f"The {fit.measure.label}"
    needs = f"{what} needs {FEWEST_CONTROLS} controls who are followed and event-free"
    if not last >= cohort.time[cohort.status == EVENT].min():
        raise NoComparablePairsError(f"{needs}, and there are fewer after every event.")
    step = 10.0 ** (math.floor(math.log10(last or 1)) - 3)
    shown = np.floor(last / step * (1 + 1e-15)) * step  # rounded down, so that it works
    raise (NoVarianceError if found else NoComparablePairsError)(
        f"{needs}; at {at:g} there are {found}. The last time with enough is {shown:.6g}."
    )


def require_events(cohort: Cohort, until: float) -> None:
    if not ((cohort.status == EVENT) & (cohort.time <= until)).any():
        when = "" if math.isinf(until) else f" by {until:g}"
        raise NoComparablePairsError(f"No comparable pairs: no subject has the event{when}.")
