"""How a censored cohort was analysed, in sentences for a manuscript."""

from collections.abc import Sequence

import numpy as np

from deltac.errors import in_prose, listing
from deltac.estimators.estimand import Estimand
from deltac.estimators.request import Request, Window
from deltac.estimators.survival.cohort import Reading
from deltac.estimators.survival.prepared import Prepared
from deltac.estimators.survival.reading import Roles
from deltac.estimators.survival.variance.jackknife import has_exact_jackknife
from deltac.estimators.survival.windows import falling_short, in_window
from deltac.evaluation.data import listed
from deltac.evaluation.paragraph import Paragraph


def describe_cohort(
    text: Paragraph, prepared: Prepared, roles: Roles, request: Request, seen: Sequence[Estimand]
) -> None:
    """`seen` has an estimand for each horizon."""
    cohort = prepared.cohort
    times = [min(each.horizon or each.last_event_time, cohort.time.max()) for each in seen]
    latest = seen[int(np.argmax(times))]
    window = Window(latest.since, np.array([latest.horizon or np.inf]), latest.horizon)
    prepared = in_window(prepared, request, window)
    _add_rows(text, cohort.reading)
    _add_measures(text, prepared, request, times, [each.since for each in seen if each.since])
    if request.method.ipcw:
        _add_weights(text, prepared, roles, request)
    chosen = {"start": latest.automatic_since, "horizon": "auto" in request.horizons}
    if ends := " and ".join(name for name, automatic in chosen.items() if automatic):
        common = " within the time that every group covers" if roles.by or roles.strata else ""
        was = "were" if all(chosen.values()) else "was"
        text.add(
            f"The {ends} {was} chosen from the follow-up times alone, to maximise the effective "
            f"number of events{common}, and {was} then treated as fixed."
        )
    if roles.competing is not None:
        text.add(f"Subjects with a competing event remained as controls{text.cite('Wolbers')}.")
    if roles.weights:
        text.add(f"Subjects were weighted by {roles.weights}.")
    if roles.strata and any(measure.needs == "ranks" for measure in request.measures):
        text.add(f"Pairs were formed within strata of {listing(listed(roles.strata, ''), 100)}.")
    covered = window._replace(horizon=np.array([max(times)]))
    if request.censoring_curve != "separate" and falling_short(prepared, covered) is not None:
        text.add("Strata whose follow-up did not cover that time were left out.")
    if cohort.entry is not None:
        text.add("Subjects were at risk only after their delayed entry.")
    if cohort.episodes:
        text.add("Scores changed over time, and each pair was judged at its earlier event.")
    _add_errors(text, prepared, roles, request)


def _add_rows(text: Paragraph, reading: Reading) -> None:
    if reading.used is not None:
        rows, used = reading.used.size, int(reading.used.sum())
        reasons = [f"missing {name}" for name in reading.missing]
        reasons += ["a weight of zero"] if reading.weightless else []
        text.add(f"Of {rows:,} rows, {rows - used:,} were left out, for {' or '.join(reasons)}.")


def _add_measures(
    text: Paragraph, prepared: Prepared, request: Request, times: list[float], starts: list[float]
) -> None:
    unit, when = prepared.cohort.reading.unit.label, ", ".join(f"{time:.4g}" for time in times)
    when = f"{when} {unit}" if unit else f"time {when}"
    since = ", ".join(dict.fromkeys(f"{start:.4g}" for start in starts))
    at = f"at {when}, with cases from {since} on" if since else f"at {when}"
    up_to = f"from {since} to {when}" if since else f"up to {when}"
    ranks, risks = (
        [each for each in request.measures if (each.needs == "ranks") == of_ranks]
        for of_ranks in (True, False)
    )
    if ranks:
        words = (
            f"{each.in_words(request)} "
            f"{at if each.at_a_time else up_to}{text.cite(each.cited(request))}"
            for each in ranks
        )
        text.add(f"Discrimination was measured by {in_prose(words)}.")
    if any(len(curves.reorderings) for curves in prepared.curves) and not all(
        each.at_a_time for each in request.measures
    ):
        text.add(
            "In the C index, predicted curves ordered each pair by the two risks at its earlier "
            f"event{text.cite('Antolini')}."
        )
    if risks:
        words = (f"{each.in_words(request)}{text.cite(each.cited(request))}" for each in risks)
        text.add(f"The predicted risks by {when} were judged by {in_prose(words)}.")


def _add_weights(text: Paragraph, prepared: Prepared, roles: Roles, request: Request) -> None:
    covariates = listing(listed(roles.censoring_covariates, ""), 100)
    chance, source = "remaining uncensored", "the Kaplan–Meier curve"
    if covariates:
        source = f"a Cox model on {covariates}"
    elif prepared.cohort.entry is not None:
        chance = "having entered and remaining uncensored"
        source = "the number at risk and the Kaplan–Meier curve of survival under delayed entry"
    if (stratum := prepared.cohort.stratum) is not None:
        strata, curves = stratum.max() + 1, len(prepared.censoring_by_curve.timeline.strata) - 1
        if curves == strata:
            source += " within each stratum"
        elif curves == 1:
            source += " of all strata together"
        else:
            source += f" within each stratum, the {strata - curves + 1:,} smallest taken together"
    text.add(
        f"{'Subjects' if request.needs_risks else 'Pairs'} were weighted by the inverse "
        f"probability of {chance}, from {source}, since unweighted comparisons depend on the "
        f"censoring{text.cite('Han')}."
    )


def _add_errors(text: Paragraph, prepared: Prepared, roles: Roles, request: Request) -> None:
    method = request.method
    exact = has_exact_jackknife(prepared.cohort, request.at_a_time) and not roles.folds
    errors = {
        "jackknife": f"{'the' if exact else 'a linearised'} jackknife, with a t reference",
        "analytic": "the influence function",
        "perturbation": f"{method.draws:,} perturbations",
        "bootstrap": f"{method.draws:,} bootstrap resamples",
    }.get(method.name.partition("_")[2]) or f"the U-statistic variance{text.cite('Kang')}"
    units = f", treating clusters of {roles.cluster} as the units" if roles.cluster else ""
    weights = ", and account for the estimation of the weights" if method.ipcw else ""
    text.add(f"Standard errors came from {errors}{units}{weights}.")
