"""What a reader of one cohort's results should be warned of."""

from collections.abc import Sequence

import numpy as np

from deltac.errors import DeltacError, listing, option
from deltac.estimators.survival.cox import slope_and_information, standardised
from deltac.estimators.survival.fit import Fit, Fitter
from deltac.estimators.survival.methods import METHODS
from deltac.estimators.survival.periods import fit_periods, period_tests
from deltac.estimators.survival.risk_sets import RiskSets
from deltac.estimators.survival.subjects import Subjects
from deltac.estimators.uncertainty import Contrast

HARRELL = (
    "What Harrell's C estimates depends on the censoring, so two equally good scores can differ "
    "in it; the IPCW methods correct for this."
)
_CLEAR_Z, _NOTABLE_EFFECT = 3.3, 0.1  # p < 0.001, and 10% more censoring per SD of a score's rank
_WELL_PAST = 1.01
_LOPSIDED = 0.25  # effective events over events


def cautions(
    subjects: Subjects,
    fitter: Fitter,
    fit: Fit,
    names: Sequence[str],
    contrasts: Sequence[Contrast],
) -> list[str]:
    found = []
    if len(codes := subjects.censoring_codes) > 1:
        found.append(
            f"The codes {listing(codes)} all count as censored, so the result is cause-specific: "
            f"it is about a world without the other causes. If one of them prevents the event, "
            f"name it with {option('competing')}."
        )
    if fitter.cohort.timeline.censored.any():
        if METHODS[fitter.settings.method].ipcw:
            found += _related_censoring(fitter, fit, names)
        else:
            found += [HARRELL, *_changing_advantage(fitter, fit, names, contrasts)]
    seen = fit.follow_up
    found += _short_follow_up(fitter, fit)
    if seen.effective_events[0] < _LOPSIDED * seen.events[0]:
        cause = "an earlier horizon" if fitter.outcome.weight is None else "less extreme weights"
        heaviest = fitter.cohort.timeline.time[0, fitter.c_pairs.weight.argmax()]
        if fitter.outcome.entry is not None and heaviest < np.median(fitter.outcome.time):
            cause = "a later start, as few had entered at the first events: raise early entry times"
        found.append(
            f"A few weights dominate: {seen.events[0]:,.0f} events weigh as "
            f"{seen.effective_events[0]:,.0f}. The estimates would be steadier with {cause}."
        )
    return found


def _short_follow_up(fitter: Fitter, fit: Fit) -> list[str]:
    line, horizon = fitter.cohort.timeline, fit.horizon[0]
    last = line.strata[1:] - 1
    short = line.up_to(horizon)[0, last] & line.censored[0, last]
    if fitter.settings.measure == "auc" and short.any():
        return [
            f"Follow-up ends by the horizon in {short.sum():,} of {len(short):,} strata, which "
            "therefore add no pairs."
        ]
    if np.isfinite(horizon) and short.all() and horizon > _WELL_PAST * line.time.max():
        return [
            f"Follow-up ends at {line.time.max():.6g}, before the horizon, so the estimates reach "
            f"only to the last usable event, at {fit.follow_up.last_event_time[0]:.6g}."
        ]
    return []


def _related_censoring(fitter: Fitter, fit: Fit, names: Sequence[str]) -> list[str]:
    """By the log-rank test for a trend of censoring in each score, up to the last usable event."""
    if fitter.outcome.censoring_covariates:
        return []
    line = fitter.cohort.timeline
    early = line.censored & (line.time < fit.follow_up.last_event_time[0])
    sets, related = RiskSets.of(line, early, efron=False), []
    kish = early.sum() and sets.failures.sum() / np.square(sets.failures).sum()
    for name, rank in zip(names, fitter.cohort.ranks, strict=True):
        top = line.of_stratum(np.maximum.reduceat(rank, line.strata[:-1], axis=1))
        x, _ = standardised(((rank + 0.5) / (top + 1))[None])
        slope, information = (
            each.item() for each in slope_and_information(sets, x, np.zeros((1, 1)), np.arange(1))
        )
        if (
            kish * slope**2 > _CLEAR_Z**2 * information
            and abs(slope) > _NOTABLE_EFFECT * information
        ):
            related.append(name)
    if not related:
        return []
    return [
        f"Censoring is clearly related to {listing(related)}, though the weights assume that it is "
        f"not. Name what predicts censoring, such as the scores, with "
        f"{option('censoring_covariates')}."
    ]


def _changing_advantage(
    fitter: Fitter, fit: Fit, names: Sequence[str], contrasts: Sequence[Contrast]
) -> list[str]:
    if not contrasts:
        return []
    horizon, weighted = float(fit.horizon[0]), fitter.using("ipcw_jackknife")
    try:
        fits = fit_periods(weighted, min(horizon, float(weighted.resolve("auto")[0])))
    except DeltacError:  # these data allow no IPCW fit, so there is nothing to say
        return []
    return [
        f"The advantage of {names[a]} over {names[b]} changes with time (p = {pvalue:.2g}), so "
        f"Harrell's test of them is not valid here. Use {option('method', 'ipcw_jackknife')}."
        for a, b in contrasts
        if (pvalue := period_tests(fits, (a, b)).pvalue_change[0]) < 0.05
    ]
