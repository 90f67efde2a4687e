"""The evaluation of fitted models: validated values, beside those in sample."""

from collections.abc import Sequence
from functools import cached_property
from itertools import permutations
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from deltac.cohort.censored import CensoredEvaluation, cohort_notes
from deltac.cohort.data import Roles
from deltac.cohort.learners import CoxLearner, Learner
from deltac.cohort.report import Section
from deltac.errors import InputError, listing
from deltac.estimators.survival.analysis import SurvivalAnalysis
from deltac.estimators.survival.cautions import cautions, design_notes
from deltac.estimators.survival.cox_model import likelihood_ratio
from deltac.estimators.survival.cross_validation import CrossValidation
from deltac.estimators.survival.fit import Fitter
from deltac.estimators.uncertainty import Contrast, contrasted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SMALL_FOLD = 10


class ModelEvaluation(CensoredEvaluation):
    """The `Evaluation` that `compare_models` returns. Its estimates are the validated ones.

    Its display, `optimism` and figure show each later model less the earlier one.

    Attributes:
        likelihood_ratio: A test for each pair of nested Cox models.
        coefficients: Those of each Cox model, fitted to the whole cohort.
        splits: Each model's estimate in each split; empty with a validation cohort.
    """

    def __init__(
        self,
        roles: Roles,
        learners: Sequence[Learner],
        in_sample: tuple[SurvivalAnalysis, Fitter],
        judged: tuple[SurvivalAnalysis, Fitter],
        validation: CrossValidation | None,
        folds: int,
        level: float,
        files: list[str],
    ) -> None:
        analysis, fitter = judged
        fits = validation.fits if validation else [fitter.at(each) for each in analysis.horizons]
        self._cox = {m.specification.name: m.model for m in learners if isinstance(m, CoxLearner)}
        super().__init__(analysis, roles, fitter, fits, level, files[0])
        self._learners, self._in_sample, self._validation = learners, in_sample, validation
        self._files, self._how = files, "On the validation cohort"
        fitted_to = f"fitted to {in_sample[1].outcome.time.size:,} others"
        if validation:
            self._how, splits = "Cross-validated", validation.by_split.shape[1]
            fitted_to = f"{folds} folds, mean of {splits} split{'s' * (splits > 1)}"
        self.design, self._folds = f"{self._how} ({fitted_to}); {self.design}", folds

    def optimism(self, reference: str | None = None, pairs: str = "all") -> pd.DataFrame:
        """Each estimate and difference beside its value in sample, and how far splits move it."""
        return self._optimism(self._shown_pairs(reference, pairs))

    @cached_property
    def likelihood_ratio(self) -> pd.DataFrame:
        """Empty with weights or clusters, under which the test is not valid."""
        models = [] if self._roles.weights or self._roles.cluster else self._cox.values()
        rows = [
            (large.name, small.name, *likelihood_ratio(small, large))
            for small, large in permutations(models, 2)
            if set(small.terms) < set(large.terms)
        ]
        return pd.DataFrame(rows, columns=["score", "reference", "statistic", "df", "pvalue"])

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        rows = [
            (name, term, coefficient)
            for name, model in self._cox.items()
            for term, coefficient in zip(model.terms, model.coefficients, strict=True)
        ]
        return pd.DataFrame(rows, columns=["model", "term", "coefficient"])

    @cached_property
    def splits(self) -> pd.DataFrame:
        values = self._validation.by_split if self._validation else np.empty((0, 0, 0))
        rows = [
            (self.scores[model], self._results[time].horizon, split, value)
            for (time, split, model), value in np.ndenumerate(values)
        ]
        return pd.DataFrame(rows, columns=["score", "horizon", "split", "estimate"])

    def sample_size(self, *_: Any, **__: Any) -> int:
        raise InputError("A sample size is for fixed scores: fitted models improve as n grows.")

    def plot_data(self, reference: str | None = None, pairs: str = "first") -> pd.DataFrame:
        chosen = self._shown_pairs(reference, pairs)
        differences = pd.concat(r.contrasts(self.scores, chosen, self.level) for r in self._results)
        intervals = pd.concat([self.estimates, differences])
        intervals = intervals[["score", "reference", "horizon", "low", "high"]]
        values = self._optimism(chosen).astype({"reference": object})
        return values.merge(intervals.astype({"reference": object}))

    def paragraph(self) -> str:
        described = (
            f"{each.specification.name} ("
            + (
                "Cox regression"
                if isinstance(each, CoxLearner)
                else type(each.specification.estimator).__name__
            )
            + f" on {listing(each.specification.covariates, 100)})"
            for each in self._learners
        )
        how = "fitted to one cohort and compared on another"
        if self._validation:
            how = (
                f"compared by {self._folds}-fold cross-validation, balanced on events and repeated "
                f"{self._validation.by_split.shape[1]} times, with pairs formed within folds and "
                "variances averaged over the repeats"
            )
        opening = f"The models {listing(described, 100)} were {how}."
        if len(self.likelihood_ratio):
            opening += (
                " Nested models were also compared by the likelihood-ratio test, with Efron's ties."
            )
        return self._paragraph(opening)

    def _fixed_direction(self) -> list[str]:
        return list(self._cox)

    @cached_property
    def _in_sample_values(self) -> list[np.ndarray]:
        """At the validated horizons, so that the two are comparable."""
        _, fitter = self._in_sample
        fitter = fitter.using(fitter.settings.method, self._latest.horizon[0])
        return [0.5 + fitter.frame(f).pairs(f.horizon).above_half[:, 0] for f in self._fits]

    def _optimism(self, pairs: list[Contrast]) -> pd.DataFrame:
        rows = []
        for k, (result, in_sample) in enumerate(
            zip(self._results, self._in_sample_values, strict=True)
        ):
            for contrast in [*((model,) for model in range(len(self.scores))), *pairs]:
                names = [*(self.scores[model] for model in contrast), np.nan][:2]
                validated, apparent = (
                    contrasted(result.values, contrast),
                    contrasted(in_sample, contrast),
                )
                splits: Any = (
                    contrasted(self._validation.by_split[k].T, contrast) if self._validation else []
                )
                spread = np.std(splits, ddof=1) if len(splits) > 1 else np.nan
                rows.append(
                    (*names, result.horizon, validated, apparent, apparent - validated, spread)
                )
        numbers = ["estimate", "in_sample", "optimism", "split_sd"]
        return pd.DataFrame(rows, columns=["score", "reference", "horizon", *numbers])

    def _draw(self, drawing: "Figure", **options: Any) -> None:
        from deltac.cohort.plots import validated

        validated(drawing, self.plot_data(**options), self.measure, self._how, self.level)

    def _shown_pairs(self, reference: str | None, pairs: str) -> list[Contrast]:
        """A later model less an earlier one, which is the gain from what it adds."""
        return [pair if reference else pair[::-1] for pair in self._pairs(reference, pairs)]

    def _inputs(self) -> list[str]:
        return list(filter(None, self._files))

    def _sections(self, pairs: list[Contrast]) -> list[Section]:
        optimism, sections = self._optimism(pairs), []
        for result in self._results:
            heading = "Beside the values in sample, which favour the larger model"
            heading += f": {result.heading.split(';')[0]}" if len(self._results) > 1 else ""
            sections.append(
                Section("optimism", heading, optimism[optimism["horizon"].isin([result.horizon])])
            )
        if len(self.likelihood_ratio):
            heading = "Likelihood-ratio test of the added covariates, in sample"
            sections.append(Section("likelihood_ratio", heading, self.likelihood_ratio))
        return sections

    def _notes(self, pairs: list[Contrast]) -> list[str]:
        notes = super()._notes(pairs)
        if not self._validation:
            notes += [
                f"In the training cohort: {note}" for note in cohort_notes(self._in_sample[0])
            ]
        if len(self.likelihood_ratio):
            notes.append(
                "The likelihood ratio asks whether the added covariates are related to the hazard "
                "at all, and is the more powerful test. The validated difference asks whether, and "
                "by how much, the fitted model orders new subjects better."
            )
        elif len(self._cox) > 1 and (self._roles.weights or self._roles.cluster):
            notes.append(
                "With weights or clusters the likelihood-ratio test is not valid, so none is shown."
            )
        if self._cox and self._roles.competing is not None:
            notes.append("The Cox models are of the cause-specific hazard.")
        if self._validation and self._latest.follow_up.events[0] < _SMALL_FOLD * self._folds:
            notes.append(
                f"A fold has fewer than {_SMALL_FOLD} events, which widens the intervals and can "
                "bias the estimates upward." + " Use fewer folds." * (self._folds > 2)
            )
        if self._validation and self._validation.borderline:
            notes.append(
                "A difference is so near significance that other splits could move it across."
            )
        notes += [
            f"{each.name} was fitted to {listing(each.covariates, 30)}."
            for each in (learner.specification for learner in self._learners)
            if not each.named_columns
        ]
        notes += design_notes(self._analysis.subjects, self._fitter)
        return [*notes, *cautions(self._fitter, self._latest, pairs), *self._short_follow_up()]
