"""What a reader of one cohort's results should be warned of."""

from collections.abc import Sequence

import numpy as np

from deltac.errors import DeltacError, listing, option
from deltac.estimators.curves import Curves, Forecast
from deltac.estimators.estimand import Estimand
from deltac.estimators.fit import Fit
from deltac.estimators.inputs import shown_value
from deltac.estimators.measures import MEASURES
from deltac.estimators.request import Method, Request, Window
from deltac.estimators.survival.cohort import CENSORED, Cohort
from deltac.estimators.survival.controls import followed_to
from deltac.estimators.survival.episodes import require_meaning
from deltac.estimators.survival.fitting import fit_measure
from deltac.estimators.survival.methods import jackknife_method
from deltac.estimators.survival.pairs import event_weights
from deltac.estimators.survival.periods import CByPeriod, period_tests
from deltac.estimators.survival.prepared import Prepared
from deltac.estimators.survival.trends import related_to_censoring
from deltac.estimators.survival.windows import falling_short, find_window, in_window
from deltac.estimators.uncertainty import Contrast

HARRELL = (
    "What Harrell's C estimates depends on the censoring, so two equally good scores can differ "
    "in it; the IPCW methods correct for this."
)
_WELL_PAST = 1.01
_LOPSIDED = 0.25  # effective events over events
_STALE = 0.95  # a grid time, over the horizon for which it stands


def direction_advice(
    prepared: Prepared, request: Request, window: Window, fits: Sequence[Fit]
) -> list[str]:
    """About scores that seem to point the other way, such as survival probabilities."""
    predictions, directions = prepared.cohort.predictions, prepared.cohort.reading.directions
    fixed = [
        name
        for name, each in predictions.items()
        if isinstance(each, Curves) and len(each.times)  # these know their way
    ]
    if len(fixed) == len(predictions):
        return []
    fit = next((fit for fit in fits if fit.measure.needs == "ranks"), None)
    fit = fit or fit_measure(prepared, MEASURES["auc"], window, request.without_errors())
    estimates, size = fit.estimates[:, 0].tolist(), fit.estimand.effective_events
    return directions.advice(fit.measure.label, estimates, size, fixed)


def design_notes(cohort: Cohort, request: Request) -> list[str]:
    """Those that hold for every part of the cohort alike."""
    found = []
    if len(codes := cohort.reading.censoring_codes) > 1:
        found.append(
            f"The codes {listing(codes)} all count as censored, so the result is cause-specific: "
            "it is about a world without the other causes."
        )
        if not cohort.episodes:
            competing = _usable("competing", request.method)
            found[-1] += f" If one of them prevents the event, name it with {competing}."
    if cohort.episodes:
        found.append(
            "Some subjects have several rows. Each pair is judged by its two scores at the time of "
            "the earlier event."
        )
    if not request.method.ipcw and (cohort.status == CENSORED).any():
        found.append(HARRELL)
    return found


def cautions(
    prepared: Prepared, request: Request, window: Window, seen: Estimand, pairs: Sequence[Contrast]
) -> list[str]:
    found, within = [], in_window(prepared, request, window)
    if within.timeline.censored.any():
        if request.method.ipcw:
            found += _related_censoring(within, request, seen)
        else:
            found += _changing_advantage(prepared, request, window, pairs)
    found += short_follow_up(prepared, request, window, seen)
    return [*found, *_heavy_weights(within, seen)]


def _usable(design: str, method: Method) -> str:
    """The option, with a method that takes it if this one does not."""
    other = option("method", jackknife_method(method.ipcw).name)
    return option(design) + ("" if method.serves_designs else f" and {other}")


def _heavy_weights(prepared: Prepared, seen: Estimand) -> list[str]:
    if not seen.effective_events < _LOPSIDED * seen.events:
        return []
    cohort = prepared.cohort
    cause = "an earlier horizon" if cohort.weight is None else "less extreme weights"
    heaviest = prepared.timeline.time[0, event_weights(prepared).argmax()]
    if cohort.entry is not None and prepared.ipcw and heaviest < np.median(cohort.time):
        cause = f"a later {option('since')}, as few had entered at the first events"
    return [
        f"A few weights dominate: {seen.events:,.0f} events weigh as "
        f"{seen.effective_events:,.0f}. The estimates would be steadier with {cause}."
    ]


def short_follow_up(
    prepared: Prepared, request: Request, window: Window, seen: Estimand
) -> list[str]:
    prepared, horizon = in_window(prepared, request, window), window.time
    if request.at_a_time:
        prepared = prepared.cut_at(horizon)
    line, cohort, found = prepared.timeline, prepared.cohort, []
    short, fate = falling_short(prepared, window), "they are left out"
    if request.at_a_time:
        short = prepared.censoring.from_fitted(~followed_to(prepared.censoring.fitted, horizon))
    elif request.censoring_curve == "separate":
        fate = "their pairs stand for only a part of it"
    if short is not None and short.any() and cohort.stratum is not None:
        codes = np.unique(line.arranged(cohort.stratum)[short])
        labels = codes if cohort.stratum_labels is None else cohort.stratum_labels[codes]
        found.append(
            f"Follow-up does not cover the time to {horizon:.6g} in {len(codes):,} of "
            f"{cohort.stratum.max() + 1:,} strata, so {fate}: "
            f"{listing(sorted(map(shown_value, labels)), 20)}."
        )
    last = line.time == line.time.max()
    if _WELL_PAST * line.time.max() < horizon < np.inf and line.censored[last].any():
        found.append(
            f"Follow-up ends at {line.time.max():.6g}, before the horizon, so the estimates reach "
            f"only to the last usable event, at {seen.last_event_time:.6g}."
        )
    return found + _coarse_grids(cohort, horizon) if request.needs_risks else found


def _coarse_grids(cohort: Cohort, horizon: float) -> list[str]:
    return [
        f"The curves of {name} have no value between {time:g} and the horizon of {horizon:.6g}, so "
        f"their risk by {time:g} is judged, which may be too low."
        for name, curves in cohort.predictions.items()
        if isinstance(curves, Curves) and not isinstance(curves, Forecast)
        if (time := curves.times[curves.step(horizon)]) < _STALE * horizon
    ]


def _related_censoring(prepared: Prepared, request: Request, seen: Estimand) -> list[str]:
    found, cohort = related_to_censoring(prepared, seen.last_event_time), prepared.cohort
    related = [name for name, each in zip(cohort.predictions, found, strict=True) if each]
    if not related:
        return []
    covariates = _usable("censoring_covariates", request.method)
    fix = f"Name the columns that predict censoring with {covariates}."
    if cohort.entry is not None:
        fix = f"If groups differ in their censoring, compare within them with {option('strata')}."
    beyond = " beyond the covariates named" if cohort.censoring_covariates else ""
    return [
        f"Censoring is clearly related to {listing(related)}{beyond}, though the weights assume "
        f"that it is not. {fix}"
    ]


def weighted_window(prepared: Prepared, request: Request, window: Window) -> tuple[Request, Window]:
    """For the periods, which are by the IPCW jackknife whatever the method."""
    weighted = request._replace(method=jackknife_method(ipcw=True))
    if request.method.ipcw:
        return weighted, window
    require_meaning(prepared.cohort, ipcw=True, at_a_time=False)
    # Up to Harrell's horizon, the late weights would swamp the rest.
    last = min(window.time, find_window(prepared, weighted, "auto").time)
    return weighted, find_window(prepared, weighted, last)


def _changing_advantage(
    prepared: Prepared, request: Request, window: Window, pairs: Sequence[Contrast]
) -> list[str]:
    if not pairs:
        return []
    try:
        request, window = weighted_window(prepared, request, window)
        fit, names = (
            fit_measure(prepared, CByPeriod(), window, request),
            [*prepared.cohort.predictions],
        )
    except DeltacError:  # these data allow no IPCW fit, so there is nothing to say
        return []
    return [
        f"The advantage of {names[a]} over {names[b]} changes with time (p = {pvalue:.2g}), so "
        f"Harrell's test of them is not valid here. Use {option('method', 'ipcw_jackknife')}."
        for a, b in pairs
        if (pvalue := period_tests(fit, (a, b)).pvalue_change[0]) < 0.05
    ]
