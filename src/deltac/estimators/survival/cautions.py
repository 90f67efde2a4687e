"""What a reader of one cohort's results should be warned of."""

from collections.abc import Sequence

import numpy as np

from deltac.errors import DeltacError, listing, option
from deltac.estimators.inputs import shown_value
from deltac.estimators.survival.episodes import require_meaning
from deltac.estimators.survival.fit import Fitter
from deltac.estimators.survival.frame import Fit, Frame
from deltac.estimators.survival.methods import METHODS
from deltac.estimators.survival.outcome import CENSORED
from deltac.estimators.survival.pairs import Scope
from deltac.estimators.survival.periods import fit_periods, period_tests
from deltac.estimators.survival.subjects import Subjects
from deltac.estimators.survival.trends import related_to_censoring
from deltac.estimators.uncertainty import Contrast

HARRELL = (
    "What Harrell's C estimates depends on the censoring, so two equally good scores can differ "
    "in it; the IPCW methods correct for this."
)
_WELL_PAST = 1.01
_LOPSIDED = 0.25  # effective events over events


def design_notes(subjects: Subjects, fitter: Fitter) -> list[str]:
    """Those that hold for every part of the cohort alike."""
    found, outcome = [], fitter.outcome
    if len(codes := subjects.censoring_codes) > 1:
        found.append(
            f"The codes {listing(codes)} all count as censored, so the result is cause-specific: "
            "it is about a world without the other causes."
        )
        if not outcome.episodes:
            found[-1] += (
                f" If one of them prevents the event, name it with {_usable('competing', fitter)}."
            )
    if outcome.episodes:
        found.append(
            "Some subjects have several rows. Each pair is judged by its two scores at the time of "
            "the earlier event."
        )
    if not METHODS[fitter.settings.method].ipcw and (outcome.status == CENSORED).any():
        found.append(HARRELL)
    return found


def cautions(fitter: Fitter, fit: Fit, contrasts: Sequence[Contrast]) -> list[str]:
    found, frame = [], fitter.frame(fit)
    if frame.cohort.timeline.censored.any():
        if METHODS[fitter.settings.method].ipcw:
            found += _related_censoring(fitter, frame, fit)
        else:
            found += _changing_advantage(fitter, fit, contrasts)
    return [*found, *short_follow_up(fitter, fit), *_heavy_weights(frame, fit)]


def _usable(design: str, fitter: Fitter) -> str:
    """The option, with a method that takes it if this one does not."""
    method = METHODS[fitter.settings.method]
    other = "ipcw_jackknife" if method.ipcw else "harrell_jackknife"
    return option(design) + ("" if method.serves_designs else f" and {option('method', other)}")


def _heavy_weights(frame: Frame, fit: Fit) -> list[str]:
    seen, outcome = fit.follow_up, frame.outcome
    if not seen.effective_events[0] < _LOPSIDED * seen.events[0]:
        return []
    cause = "an earlier horizon" if outcome.weight is None else "less extreme weights"
    heaviest = frame.cohort.timeline.time[0, frame.c_pairs.weight.argmax()]
    if outcome.entry is not None and frame.cohort.ipcw and heaviest < np.median(outcome.time):
        cause = f"a later {option('since')}, as few had entered at the first events"
    return [
        f"A few weights dominate: {seen.events[0]:,.0f} events weigh as "
        f"{seen.effective_events[0]:,.0f}. The estimates would be steadier with {cause}."
    ]


def short_follow_up(fitter: Fitter, fit: Fit) -> list[str]:
    frame, horizon = fitter.frame(fit), fit.horizon[0]
    if fitter.settings.measure == "auc":
        frame = frame.cut_at(horizon)
    line, found = frame.cohort.timeline, []
    short, fate = frame.short(horizon), "they are left out"
    if fitter.settings.measure == "auc":
        cases = line.event & line.up_to(horizon)
        short = cases & ~Scope.of_auc(frame.cohort.censoring, horizon).counted
    elif fitter.settings.censoring_curve == "separate":
        fate = "their pairs stand for only a part of it"
    outcome = frame.outcome
    if short is not None and short.any() and outcome.stratum is not None:
        codes = np.unique(line.arranged(outcome.stratum)[short])
        labels = codes if outcome.stratum_labels is None else outcome.stratum_labels[codes]
        found.append(
            f"Follow-up does not cover the time to {horizon:.6g} in {len(codes):,} of "
            f"{outcome.stratum.max() + 1:,} strata, so {fate}: "
            f"{listing(sorted(map(shown_value, labels)), 20)}."
        )
    last = line.time == line.time.max()
    if _WELL_PAST * line.time.max() < horizon < np.inf and line.censored[last].any():
        found.append(
            f"Follow-up ends at {line.time.max():.6g}, before the horizon, so the estimates reach "
            f"only to the last usable event, at {fit.follow_up.last_event_time[0]:.6g}."
        )
    return found


def _related_censoring(fitter: Fitter, frame: Frame, fit: Fit) -> list[str]:
    found = related_to_censoring(frame.cohort, fit.follow_up.last_event_time[0])
    if not (related := [name for name, each in zip(fitter.names, found, strict=True) if each]):
        return []
    covariates = _usable("censoring_covariates", fitter)
    fix = f"Name what predicts censoring, such as the scores, with {covariates}."
    if fitter.outcome.entry is not None:
        fix = f"If groups differ in their censoring, compare within them with {option('strata')}."
    beyond = " beyond the covariates named" if frame.outcome.censoring_covariates else ""
    return [
        f"Censoring is clearly related to {listing(related)}{beyond}, though the weights assume "
        f"that it is not. {fix}"
    ]


def _changing_advantage(fitter: Fitter, fit: Fit, contrasts: Sequence[Contrast]) -> list[str]:
    if not contrasts:
        return []
    weighted, names = fitter.using("ipcw_jackknife"), fitter.names
    try:
        require_meaning(weighted.outcome, ipcw=True, auc=False)
        last = min(fit.horizon[0], weighted.window("auto").horizon[0])
        fits = fit_periods(weighted, float(last))
    except DeltacError:  # these data allow no IPCW fit, so there is nothing to say
        return []
    return [
        f"The advantage of {names[a]} over {names[b]} changes with time (p = {pvalue:.2g}), so "
        f"Harrell's test of them is not valid here. Use {option('method', 'ipcw_jackknife')}."
        for a, b in contrasts
        if (pvalue := period_tests(fits, (a, b)).pvalue_change[0]) < 0.05
    ]
