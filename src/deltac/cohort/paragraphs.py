"""An analysis's methods in words, with references, for a manuscript."""

from collections.abc import Sequence

import numpy as np

import deltac
from deltac.cohort.data import Roles, listed
from deltac.cohort.evaluation import AtHorizon
from deltac.errors import listing
from deltac.estimators.survival.analysis import SurvivalAnalysis
from deltac.estimators.survival.frame import Frame
from deltac.estimators.survival.methods import METHODS
from deltac.estimators.survival.subjects import Subjects
from deltac.estimators.survival.variance.jackknife import has_exact_jackknife

FEWEST_EVENTS = 10  # for a subgroup to enter a test; with fewer, an error can be near zero
REFERENCES = {
    "DeLong": "DeLong ER, DeLong DM, Clarke-Pearson DL. Biometrics 1988;44:837–845.",
    "Han": "Han X, Zhang Y, Shao Y. Stat Med 2017;36:4041–4049.",
    "Harrell": "Harrell FE, Lee KL, Mark DB. Stat Med 1996;15:361–387.",
    "Kang": "Kang L, Chen W, Petrick NA, Gallas BD. Stat Med 2015;34:685–703.",
    "Obuchowski": "Obuchowski NA. Biometrics 1997;53:567–578.",
    "Uno": "Uno H, Cai T, Pencina MJ, D'Agostino RB, Wei LJ. Stat Med 2011;30:1105–1117.",
    "Blanche": "Blanche P, Dartigues JF, Jacqmin-Gadda H. Stat Med 2013;32:5381–5397.",
    "Wolbers": "Wolbers M, Blanche P, Koller MT, Witteman JCM, Gerds TA. Biostatistics "
    "2014;15:526–539.",
    "Wu": "Wu Y. J Biopharm Stat 2021, doi:10.1080/10543406.2021.2009501.",
}


class Paragraph:
    def __init__(self) -> None:
        self._sentences: list[str] = []
        self._cited: list[str] = []

    def cite(self, author: str) -> str:
        self._cited += [author] * (author not in self._cited)
        return f"[{self._cited.index(author) + 1}]"

    def add(self, sentence: str) -> None:
        self._sentences.append(sentence)

    def finish(self, level: float, scores: int) -> str:
        self.add(f"Intervals are at {100 * level:g}%, on the logit scale for single estimates.")
        if scores > 1:
            holm = ", with Holm's adjustment for several comparisons" if scores > 2 else ""
            self.add(f"Differences were tested two-sided and paired{holm}.")
        self.add(f"The analysis used deltac {deltac.__version__}.")
        references = (f"[{k}] {REFERENCES[author]}" for k, author in enumerate(self._cited, 1))
        return "\n".join([" ".join(self._sentences), *references])


def of_censored(
    analysis: SurvivalAnalysis,
    roles: Roles,
    frame: Frame,
    results: Sequence[AtHorizon],
    level: float,
    opening: str = "",
    by: str = "",
) -> str:
    text, settings = Paragraph(), analysis.settings
    unit, ipcw = analysis.subjects.unit.label, METHODS[settings.method].ipcw
    times = [each.facts["horizon"] or each.facts["last_event_time"] for each in results]
    longest = np.nanmax(analysis.subjects.outcome.time)
    times = [min(time, longest) for time in times]
    when = listing((f"{time:.4g}" for time in times), len(times))
    when = f"{when} {unit}" if unit else f"time {when}"
    starts = {f"{each.facts['since']:.4g}": None for each in results if each.facts["since"]}
    since = f"from {listing(starts, len(starts))}" if starts else ""
    if opening:
        text.add(opening)
    _add_rows(text, analysis.subjects)
    if settings.measure == "auc":
        cases = f", with cases {since} on" if since else ""
        measure = f"the cumulative/dynamic AUC at {when}{cases} {text.cite('Blanche')}"
    elif ipcw:
        measure = f"the C index {since or 'up'} to {when} {text.cite('Uno')}"
    else:
        measure = f"Harrell's C index {since or 'up'} to {when} {text.cite('Harrell')}"
    text.add(f"Discrimination was measured by {measure}.")
    if ipcw:
        _add_weights(text, roles, frame)
    chosen = {"start": starts and settings.since == "auto", "horizon": "auto" in analysis.horizons}
    if ends := " and ".join(name for name, automatic in chosen.items() if automatic):
        common = " within the time that every group covers" if by or roles.strata else ""
        was = "were" if all(chosen.values()) else "was"
        text.add(
            f"The {ends} {was} chosen from the follow-up times alone, to maximise the effective "
            f"number of events{common}, and {was} then treated as fixed."
        )
    if roles.competing is not None:
        text.add(f"Subjects with a competing event remained as controls {text.cite('Wolbers')}.")
    if roles.weights:
        text.add(f"Subjects were weighted by {roles.weights}.")
    if roles.strata:
        text.add(f"Pairs were formed within strata of {listing(listed(roles.strata, ''), 100)}.")
    if settings.censoring_curve != "separate" and frame.short(max(times)) is not None:
        text.add("Strata whose follow-up did not cover that time were left out.")
    if frame.outcome.entry is not None:
        text.add("Subjects were at risk only after their delayed entry.")
    if frame.outcome.episodes:
        text.add("Scores changed over time, and each pair was judged at its earlier event.")
    draws, kind = f"{settings.resampling.draws:,}", settings.method.partition("_")[2]
    linear = not has_exact_jackknife(frame.outcome, settings.measure == "auc") or "fold" in opening
    errors = {
        "jackknife": f"{'a linearised' if linear else 'the'} jackknife, with a t reference",
        "analytic": "the influence function",
        "perturbation": f"{draws} perturbations",
        "bootstrap": f"{draws} bootstrap resamples",
    }.get(kind) or f"the U-statistic variance {text.cite('Kang')}"
    units = f", treating clusters of {roles.cluster} as the units" if roles.cluster else ""
    weights = ", and account for the estimation of the weights" if ipcw else ""
    text.add(f"Standard errors came from {errors}{units}{weights}.")
    if by:
        text.add(
            f"The analysis was repeated in each subgroup of {by}. Those with at least "
            f"{FEWEST_EVENTS} events and follow-up over the whole period were compared by Welch's "
            "test, on the logit scale for single estimates."
        )
    return text.finish(level, len(analysis.names))


def _add_rows(text: Paragraph, subjects: Subjects) -> None:
    if subjects.used is not None:
        rows, used = subjects.used.size, int(subjects.used.sum())
        reasons = [f"missing {name}" for name in subjects.missing]
        weight = subjects.outcome.weight
        reasons += ["a weight of zero"] if weight is not None and (weight == 0).any() else []
        text.add(f"Of {rows:,} rows, {rows - used:,} were left out, for {' or '.join(reasons)}.")


def _add_weights(text: Paragraph, roles: Roles, frame: Frame) -> None:
    covariates = listing(listed(roles.censoring_covariates, ""), 100)
    chance, source = "remaining uncensored", "the Kaplan–Meier curve"
    if covariates:
        source = f"a Cox model on {covariates}"
    elif frame.outcome.entry is not None:
        chance = "having entered and remaining uncensored"
        source = "the number at risk and the Kaplan–Meier curve of survival under delayed entry"
    if (stratum := frame.outcome.stratum) is not None:
        strata, curves = stratum.max() + 1, len(frame.cohort.censoring.fitted.timeline.strata) - 1
        if curves == strata:
            source += " within each stratum"
        elif curves == 1:
            source += " of all strata together"
        else:
            source += f" within each stratum, the {strata - curves + 1:,} smallest taken together"
    text.add(
        f"Pairs were weighted by the inverse probability of {chance}, from {source}, since "
        f"unweighted comparisons depend on the censoring {text.cite('Han')}."
    )


def of_diagnosis(method: str, clustered: bool, sampling: str, level: float, scores: int) -> str:
    """`sampling` says how the probabilities of verification were found, or is empty."""
    text = Paragraph()
    text.add("Accuracy was measured by the area under the empirical ROC curve.")
    if sampling:
        text.add(
            "Verified units were weighted by the inverse of their probability of verification, "
            f"{sampling} {text.cite('Wu')}."
        )
    if method == "cluster_jackknife":
        errors = f"the jackknife over {'clusters' if clustered else 'subjects'}, with a t reference"
    else:
        author = (
            "Wu" if sampling else "Obuchowski" if clustered and method == "cluster" else "DeLong"
        )
        errors = f"{author}'s variance {text.cite(author)}"
        errors += ", ignoring the clusters" if clustered and method == "independent" else ""
    text.add(f"Standard errors came from {errors}.")
    return text.finish(level, scores)
