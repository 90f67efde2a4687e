"""What is said of fitted models beside their validated results."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from deltac.errors import DeltacError, listing
from deltac.estimators.arrays import Floats
from deltac.estimators.curves import Forecast
from deltac.estimators.imputations import rubin
from deltac.estimators.inference import Difference
from deltac.estimators.inputs import shown_value
from deltac.estimators.models.cox import OWN_BASELINE, is_nested, likelihood_ratio
from deltac.estimators.spelling import meaning
from deltac.estimators.survival.cohort import EVENT, Cohort
from deltac.estimators.uncertainty import Contrast, contrasted, singles
from deltac.evaluation import tables
from deltac.evaluation.analysis import Analysis, tasks_of
from deltac.evaluation.modelling.learners import Learner
from deltac.evaluation.modelling.specification import Specification
from deltac.evaluation.modelling.training import Training
from deltac.evaluation.paragraph import Paragraph
from deltac.evaluation.report import Section
from deltac.evaluation.sources.reading_notes import unused_rows

_COEFFICIENTS = "model term coefficient se low high hazard_ratio pvalue"


@dataclass
class FittedModels:
    specified: Sequence[Specification]
    trainings: Sequence[Training]  # one for each imputation
    judged: Sequence[tuple[pd.Index, Cohort]]  # each table's index, and the predictions for it
    by_split: Sequence[Floats]  # for each result, scores × splits; none with a second cohort
    until: float
    level: float

    def __post_init__(self) -> None:
        self._first, self._roles = self.trainings[0], self.trainings[0].outcomes.roles
        self._in_sample: list[Floats] = []

    @property
    def how(self) -> str:
        return "Cross-validated" if self.by_split else "On the validation cohort"

    def optimism(self, analysis: Analysis, pairs: Sequence[Contrast]) -> pd.DataFrame:
        parts, chosen = [], [*singles(len(analysis.names)), *pairs]
        for k, (result, apparent) in enumerate(
            zip(analysis.results, self._apparent(analysis), strict=True)
        ):
            validated = np.array([result.fit.value(each) for each in chosen])
            in_sample = np.array([contrasted(apparent, each) for each in chosen])
            spread = np.nan
            if self.by_split and self.by_split[k].shape[1] > 1:
                spread = np.std(
                    [contrasted(self.by_split[k], each) for each in chosen], axis=1, ddof=1
                )
            parts.append(
                tables.labels(analysis.names, chosen)
                | {"horizon": result.horizon, "estimate": validated, "in_sample": in_sample}
                | {
                    "optimism" if self.by_split else "drop": in_sample - validated,
                    "split_sd": spread,
                }
                | {"measure": np.array(result.fit.measure.name, object)}
            )
        return tables.stacked(parts)

    def _apparent(self, analysis: Analysis) -> list[Floats]:
        """At the validated horizons, so that the two are comparable. NaN where there is none."""
        if not self._in_sample:
            request, copies = (
                analysis.request.without_errors(),
                [t.in_sample() for t in self.trainings],
            )
            for task in tasks_of(request, analysis.windows):
                values = dict.fromkeys(analysis.names, np.nan)
                with suppress(DeltacError):
                    fits = [fit for copy in copies for fit in copy.fits([task], request)]
                    means = np.mean([fit.estimates[:, 0] for fit in fits], axis=0)
                    values |= zip(copies[0].names, means, strict=True)
                self._in_sample.append(np.array(list(values.values())))
        return self._in_sample

    @cached_property
    def likelihood_ratio(self) -> pd.DataFrame:
        models = self._first.cox.values() if not self._without_likelihood else []
        rows = [
            (large.name, small.name, *likelihood_ratio(small, large))
            for small, large in permutations(models, 2)
            if is_nested(small, large)
        ]
        return pd.DataFrame(rows, columns=["score", "reference", "statistic", "df", "pvalue"])

    @property
    def _without_likelihood(self) -> bool:
        return bool(self._roles.weights or self._roles.cluster or len(self.trainings) > 1)

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        found: dict[tuple[str, str], list[tuple[float, float]]] = {}
        for model in (model for each in self.trainings for model in each.cox.values()):
            beta, errors = model.whole[EVENT].fit.coefficients[0], model.standard_errors()
            for term, *numbers in zip(model.terms.names, beta, errors, strict=True):
                found.setdefault((model.name, term), []).append(tuple(numbers))
        rows = []
        for key, copies in found.items():
            values, errors = np.array(copies).T
            df: Any = np.inf
            se = errors[0]
            if len(copies) > 1:
                variance, df = rubin(values, errors**2, np.full(len(values), np.inf))
                se = np.sqrt(variance)
            test = Difference(values.mean(), se, df, np.inf)
            with np.errstate(over="ignore"):
                ratio = np.exp(test.delta)
            rows.append(
                (*key, test.delta, se, *test.confidence_interval(self.level), ratio, test.pvalue)
            )
        return pd.DataFrame(rows, columns=_COEFFICIENTS.split())

    @cached_property
    def predictions(self) -> pd.DataFrame:
        frames = []
        for index, cohort in self.judged:
            columns = {} if cohort.fold is None else {"fold": cohort.fold[0].astype(np.intp) + 1}
            for each in self.specified:
                forecast = cohort.predictions[each.name]
                assert isinstance(forecast, Forecast)
                if not len(forecast.times) or (
                    cohort.entry is not None and forecast.order is not None
                ):
                    columns[each.name] = forecast.score_at(0)[0]
                    continue
                for time, risk in zip(forecast.times, forecast.risk, strict=True):
                    columns[
                        f"{each.name} by {time:g}" if len(forecast.times) > 1 else each.name
                    ] = risk
            frames.append(pd.DataFrame(columns, index[cohort.row[0]]))  # type: ignore[index]
        return pd.concat(frames)

    def splits(self, analysis: Analysis) -> pd.DataFrame:
        rows = [
            (analysis.names[score], result.horizon, split, value, result.fit.measure.name)
            for result, values in zip(analysis.results, self.by_split, strict=False)
            for (split, score), value in np.ndenumerate(values.T)
        ]
        return pd.DataFrame(rows, columns=["score", "horizon", "split", "estimate", "measure"])

    def sections(self, analysis: Analysis, pairs: Sequence[Contrast]) -> list[Section]:
        table, sections = self.optimism(analysis, pairs), []
        heading = "Beside the values in sample, which favour the larger model"
        if not self.by_split:
            heading = (
                "Beside the values in the training cohort, which may differ in its subjects too"
            )
        size = len(table) // len(analysis.windows)
        for k, window in enumerate(analysis.windows):
            when = f", at the horizon of {window.time:.6g}" if len(analysis.windows) > 1 else ""
            own = table[k * size : (k + 1) * size]
            own = own[["measure", *own.columns.drop("measure")]]
            sections.append(Section("optimism", heading + when, own))
        if len(self.coefficients):
            heading = "Coefficients of the Cox models, fitted to the whole cohort"
            sections.append(Section("coefficients", heading, self.coefficients))
        if len(self.likelihood_ratio):
            heading = "Likelihood-ratio test of the added covariates, in sample"
            sections.append(Section("likelihood_ratio", heading, self.likelihood_ratio))
        return sections

    def notes(self, analysis: Analysis) -> list[str]:
        cohort, cox = self._first.outcomes.cohort, self._first.cox
        notes = [f"The models were fitted to {self._follow_up}."]
        if not self.by_split:
            notes += [f"In the training cohort: {note}" for note in unused_rows(cohort.reading)]
        if len(self.likelihood_ratio):
            notes.append(
                "The likelihood ratio asks whether the added covariates are related to the hazard "
                "at all, and is the more powerful test. The validated difference asks whether, and "
                "by how much, the fitted model does better on new subjects."
            )
        elif len(cox) > 1 and self._without_likelihood:
            notes.append("With weights, clusters or imputations there is no likelihood-ratio test.")
        if cox and cohort.competing:
            notes.append(
                "Each cause has its own Cox model, and the risk of the event comes from both. The "
                "coefficients are those of the event's hazard."
            )
        if rare := {
            name: None for each in self.trainings for m in each.cox.values() for name in m.at_limit
        }:
            notes.append(
                f"In some fits, {listing(rare)} had no finite coefficient, as when a rare level "
                "has no event. The ranks and risks there are their limits. Merging rare levels "
                "avoids this."
            )
        if (
            cox
            and cohort.stratum is not None
            and (analysis.request.needs_risks or cohort.competing)
        ):
            labels = self.judged[0][1].stratum_labels
            own = next(iter(cox.values())).own_baselines
            if shared := [shown_value(each) for each in labels if meaning(each) not in own]:  # type: ignore[union-attr]
                notes.append(
                    f"Strata with under {OWN_BASELINE} events to fit to take the whole cohort's "
                    f"baseline hazard: {listing(shared)}."
                )
        for name, model in self._first.models.items():
            if isinstance(model, Learner) and cohort.competing and not model.has_curves:
                notes.append(
                    f"{name} gives no curves, so it ranks by the event's own hazard, with "
                    "competing events as censored. That can differ from the order of the risks."
                )
        return notes

    @property
    def _follow_up(self) -> str:
        cohort = self._first.outcomes.cohort
        events = np.count_nonzero((cohort.status == EVENT) & (cohort.time <= self.until))
        if math.isinf(self.until):
            return f"all follow-up, which ends at {cohort.time.max():.6g}, with {events:,} events"
        return f"follow-up censored at {self.until:.6g}, with {events:,} events"

    def explain(self, text: Paragraph) -> None:
        models = listing((each.in_words for each in self.specified), 100)
        text.add(f"The models {models} were fitted to {self._follow_up}.")
        if self._first.outcomes.cohort.competing:
            text.add("Risks were cumulative incidences, from a model of each cause.")
        if not self.by_split:
            text.add("They were compared on a second cohort.")
        if len(self.likelihood_ratio):
            text.add(
                "Nested ones were also compared by the likelihood-ratio test, with Efron's ties."
            )
