"""What the evaluations of scores and of models share: a censored cohort, and its estimands."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from deltac.cohort import paragraphs
from deltac.cohort.data import Roles, category_notes, left_out_notes
from deltac.cohort.evaluation import AtHorizon, Evaluation, KeptErrors
from deltac.errors import InputError, listing, option
from deltac.estimators.names import SURVIVAL_METHODS
from deltac.estimators.survival.analysis import SurvivalAnalysis
from deltac.estimators.survival.cautions import short_follow_up
from deltac.estimators.survival.fit import Fitter
from deltac.estimators.survival.frame import Fit
from deltac.estimators.survival.results import Estimand
from deltac.estimators.survival.times import Horizon
from deltac.estimators.uncertainty import Contrast

_LONGEST_LIFE = 150
_FEW_UNSEEN = 0.05  # past this share of pairs, the bounds are too wide to say anything


def at_horizon(analysis: SurvivalAnalysis, fitter: Fitter, fit: Fit, asked: Horizon) -> AtHorizon:
    """Raises unless every score has an estimate and a standard error."""
    errors, scores = KeptErrors(fit.errors), range(len(fit.estimates))
    # Asking for the usual differences too lets a method that draws random numbers draw them once.
    found = errors([*((k,) for k in scores), *((0, k) for k in scores[1:])])
    fitter.require(fit, asked, [each.se for each in found[: len(scores)]])
    estimand = Estimand(**analysis.estimand(analysis.measured(fitter, fit), asked))
    cluster = fitter.outcome.cluster
    return AtHorizon(
        estimand.heading,
        math.nan if estimand.horizon is None else estimand.horizon,
        fit.estimates[:, 0],
        errors,
        estimand.disjoint_pairs,
        estimand.n if cluster is None else int(cluster.max()) + 1,
        asdict(estimand),
    )


class CensoredEvaluation(Evaluation):
    def __init__(
        self,
        analysis: SurvivalAnalysis,
        roles: Roles,
        fitter: Fitter,
        fits: Sequence[Fit],
        level: float,
        file: str,
    ) -> None:
        asked = analysis.horizons
        results = [at_horizon(analysis, fitter, *each) for each in zip(fits, asked, strict=True)]
        super().__init__(analysis.names, results, level, file)
        self._analysis, self._roles, self._fitter, self._fits = analysis, roles, fitter, fits
        self.measure, self.left_out = analysis.settings.measure, analysis.subjects.missing
        size = f"{results[0].facts['n']:,} subjects"
        if fitter.outcome.episodes:
            size += f" in {fitter.outcome.time.size:,} rows"
        elif roles.cluster:
            size += f" in {results[0].size:,} clusters"
        self.design = "; ".join(
            [SURVIVAL_METHODS[analysis.settings.method], size, *roles.phrases()]
        )
        self._units = "clusters" if results[0].size < results[0].facts["n"] else "subjects"
        self._latest = max(fits, key=lambda fit: fit.horizon[0])
        self.advice = analysis.advice(self._latest, self._fixed_direction())

    def _fixed_direction(self) -> list[str]:
        """The scores that `higher` cannot turn."""
        return []

    def _notes(self, pairs: list[Contrast]) -> list[str]:
        subjects, roles = self._analysis.subjects, self._roles
        notes = cohort_notes(self._analysis) + category_notes(subjects.categories) + self.advice
        if roles.event_value is not None and subjects.censoring_codes:
            codes = listing(subjects.censoring_codes)
            notes.insert(
                0, f"In {roles.event}, the event is {roles.event_value}; censored: {codes}."
            )
        longest = np.nanmax(subjects.outcome.time)
        if roles.time and roles.unit == "years" and not roles.entry and longest > _LONGEST_LIFE:
            notes.append(
                f"The times reach {longest:,.0f} years: {option('unit')} converts nothing."
            )
        if "auto" in self._analysis.horizons:
            notes.append(
                "The horizon was chosen from the times alone, where the events weigh most evenly"
                f"{self._in_every_group()}. For a confirmatory study, a horizon fixed in advance "
                "is better."
            )
        if self._latest.since is not None and self._analysis.settings.since == "auto":
            notes.append(
                "The start was chosen so that the first events, which few were there to see, do "
                "not outweigh the rest."
            )
        return notes

    def _in_every_group(self) -> str:
        curves = len(self._fitter.frame(self._latest).cohort.censoring.fitted.timeline.strata) - 1
        compared = curves > 1 and self._analysis.settings.censoring_curve != "separate"
        compared |= bool(getattr(self, "subgroups", None))
        return ", among the times that every group reaches" if compared else ""

    def _short_follow_up(self) -> list[str]:
        """At the horizons before the last, which has every caution."""
        earlier = (fit for fit in self._fits if fit is not self._latest)
        return [note for fit in earlier for note in short_follow_up(self._fitter, fit)]

    def _paragraph(self, opening: str = "", by: str = "") -> str:
        frame = self._fitter.frame(self._latest)
        return paragraphs.of_censored(
            self._analysis, self._roles, frame, self._results, self.level, opening, by
        )

    def _bounds(self, result: AtHorizon, delta: float) -> dict[str, Any]:
        bounds = Estimand(**result.facts).bounds(delta)
        return {"untruncated_bounds": bounds and [float(end) for end in bounds]}

    def _bound_notes(self, pairs: list[Contrast]) -> list[str]:
        result, notes = self._results[0], []
        unseen, names = result.facts["unseen_share"], self.scores
        if self._analysis.horizons not in (["auto"], [None]) or not 0 < unseen <= _FEW_UNSEEN:
            return []
        for a, b in pairs:
            if bounds := Estimand(**result.facts).bounds(result.values[a] - result.values[b]):
                notes.append(
                    f"{names[a]} - {names[b]} from {bounds.low:z.4f} to {bounds.high:z.4f}"
                )
        counted = (
            f"Counting the {100 * unseen:.2g}% of pairs beyond follow-up, without sampling error: "
        )
        return [counted + "; ".join(notes) + "."] if notes else []


def require_rows(analysis: SurvivalAnalysis) -> None:
    if (used := analysis.subjects.used) is not None and not used.any():
        raise InputError(" ".join(cohort_notes(analysis)))


def cohort_notes(analysis: SurvivalAnalysis) -> list[str]:
    used, rows = analysis.subjects.used, analysis.subjects.outcome.time.shape[1]
    notes = left_out_notes(analysis.subjects.missing, rows, rows if used is None else used.sum())
    weight = analysis.subjects.outcome.weight
    if weight is not None and (zeros := (weight == 0).sum()):
        notes.append(f"Of those left out, {zeros:,} have a weight of zero.")
    return notes
