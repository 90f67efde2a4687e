"""How results change with time: against the horizon, by period, and integrated."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from deltac.errors import DeltacError, InputError, NoVarianceError, option
from deltac.estimators.fit import Fit
from deltac.estimators.measure import Measure
from deltac.estimators.measures.brier import IntegratedBrier
from deltac.estimators.request import Window
from deltac.estimators.survival.cautions import weighted_window
from deltac.estimators.survival.methods import jackknife_method
from deltac.estimators.survival.pairs import event_weights
from deltac.estimators.survival.periods import PERIODS, CByPeriod, in_each_period, period_tests
from deltac.estimators.survival.windows import in_window
from deltac.estimators.uncertainty import Contrast
from deltac.evaluation import tables
from deltac.evaluation.analysis import Analysis, Result, checked
from deltac.evaluation.points import status_request
from deltac.evaluation.report import Report, Section
from deltac.evaluation.sources.censored import Censored

_CURVE_POINTS = (8, 30)
_CURVE_SUBJECTS = 3_000_000  # points × subjects


def _censored(analysis: Analysis, what: str) -> Censored:
    if not isinstance(analysis.observed, Censored):
        raise InputError(f"{what} follow-up times, which a diagnostic sample lacks.")
    return analysis.observed


def against_horizon(analysis: Analysis, measure: Measure) -> list[Result]:
    """By the jackknife, whatever the method. A model's risks exist at its own horizons only."""
    observed = _censored(analysis, "A curve against the horizon needs")
    request = analysis.request._replace(
        method=jackknife_method(analysis.request.method.ipcw), measures=[measure]
    )
    asked = [result for result in analysis.results if result.fit.measure is measure]
    if observed.roles.covariates is not None or (
        measure.needs == "risks" and not observed.only_curves
    ):
        return asked
    seen = in_window(observed.prepared, request, analysis.latest)
    usable = seen.timeline.time[event_weights(seen) > 0]
    points = np.clip(_CURVE_SUBJECTS // observed.rows, *_CURVE_POINTS)
    shares = np.linspace(0.1, 0.95 if measure.at_a_time else 1, points)
    times = np.quantile(usable, shares, method="inverted_cdf")
    for curves in observed.prepared.curves if measure.at_a_time else []:
        times = curves.times[[curves.step(time) for time in times]]  # between them, risks are stale
    used, curve = {each.horizon: each for each in asked if not np.isnan(each.horizon)}, []
    for time in np.unique([*times, *used]).tolist():
        if time in used and analysis.request.method.jackknife:
            curve.append(used[time])
            continue
        window = Window(analysis.latest.since, np.array([time]), time)
        with suppress(DeltacError):  # too few events so early
            (fit,) = analysis.source.fits([(measure, window)], request)
            curve.append(checked(observed, fit, window))
    return curve or asked


def integrated(analysis: Analysis) -> tuple[float, Result]:
    """With the time from which it runs."""
    _censored(analysis, "An integral over time needs")
    windows = list({window.time: window for window in analysis.windows}.values())
    if len(windows) < 2:
        raise InputError(
            f"An integral needs curves or models, and several times in {option('horizon')}."
        )
    request = status_request(analysis, "risks")
    if analysis.request.method.ipcw and analysis.request.method.serves_designs:
        request = request._replace(method=analysis.request.method)
    (fit,) = analysis.source.fits([(IntegratedBrier(windows), analysis.latest)], request)
    return min(window.time for window in windows), checked(analysis.observed, fit, analysis.latest)


@dataclass(frozen=True, repr=False)
class Periods:
    """One score less another, over the pairs whose earlier event falls in each period.

    Attributes:
        table: A row for each period, which runs from just after `start` to `end`.
        pvalue_any: For the test that the difference is zero in every period.
        pvalue_change: For the test that it is the same in every period.
    """

    table: pd.DataFrame
    pvalue_any: float
    pvalue_change: float
    level: float

    def __repr__(self) -> str:
        return str(Report(period_sections([self]), level=self.level))

    def _repr_html_(self) -> str:
        return Report(period_sections([self]), level=self.level)._repr_html_()


def period_sections(each: Sequence[Periods]) -> list[Section]:
    table = pd.concat([one.table for one in each])
    tests = table[["score", "reference"]][:: len(PERIODS)].assign(
        pvalue_any=[one.pvalue_any for one in each],
        pvalue_change=[one.pvalue_change for one in each],
    )
    heading = "Difference in C index by the period of the pair's earlier event (IPCW, jackknife)"
    beyond = "Tests across the periods, which say nothing of times past the last"
    return [Section("periods", heading, table), Section("period_tests", beyond, tests)]


def fit_periods(analysis: Analysis) -> Fit:
    observed = _censored(analysis, "Periods need")
    if all(measure.at_a_time for measure in analysis.request.measures):
        raise InputError(
            f"Periods divide the pairs of a C index. For the {analysis.request.measures[0].label}, "
            f"give {option('horizon')} several times."
        )
    request, window = weighted_window(observed.prepared, analysis.request, analysis.latest)
    (fit,) = analysis.source.fits([(CByPeriod(), window)], request)
    return fit


def periods_of(fit: Fit, names: Sequence[str], pair: Contrast, level: float) -> Periods:
    if pair[0] == pair[1]:
        raise InputError("Periods compare two different scores.")
    tests, events = period_tests(fit, pair), [each.events for each in fit.estimand]
    if np.isnan(tests.pvalue_any[0]):
        raise NoVarianceError(
            f"The periods hold {events[0]}, {events[1]} and {events[2]} usable events, which give "
            "no test. Each needs two or more, and tied events stay together."
        )
    ends = [each.last_event_time for each in fit.estimand]
    starts = [fit.estimand[0].since or 0.0, *ends[:-1]]
    table = pd.DataFrame(
        tables.labels(names, [pair] * len(PERIODS))
        | {"period": PERIODS, "start": starts, "end": ends, "events": events}
        | tables.differences(fit, in_each_period(fit, pair), level)
    )
    return Periods(table, float(tests.pvalue_any[0]), float(tests.pvalue_change[0]), level)
