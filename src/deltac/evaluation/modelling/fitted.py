"""What is said of fitted models beside their validated results."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from deltac.errors import DeltacError
from deltac.estimators.arrays import Floats
from deltac.estimators.imputations import rubin
from deltac.estimators.inference import Difference
from deltac.estimators.models.cox import is_nested, likelihood_ratio
from deltac.estimators.survival.cohort import EVENT, Cohort
from deltac.estimators.uncertainty import Contrast, contrasted, singles
from deltac.evaluation import tables
from deltac.evaluation.analysis import Analysis, tasks_of
from deltac.evaluation.data import Data
from deltac.evaluation.modelling.specification import Specification
from deltac.evaluation.modelling.training import Training

_COEFFICIENTS = "model term coefficient se low high hazard_ratio pvalue"


class Judged(NamedTuple):
    """A table, and the predictions for it."""

    table: Data
    cohort: Cohort
    own_folds: str | None = None

    def predictions(self, names: Sequence[str]) -> pd.DataFrame:
        cohort, columns = self.cohort, dict[str, Floats]()
        assert cohort.row is not None
        for name in names:
            forecast: Any = cohort.predictions[name]
            times, from_zero = forecast.times, cohort.entry is None
            if len(times) and from_zero and forecast.reaches(times[-1]):
                titles = [f"{name} by {time:g}" for time in times] if len(times) > 1 else [name]
                columns |= dict(zip(titles, forecast.risk, strict=True))
            else:
                columns[name] = forecast.score_at(np.inf)[0]
        frame, fold = pd.DataFrame(columns, self.table.index[cohort.row[0]]), cohort.fold
        if self.own_folds:
            labels = self.table.column(self.own_folds).array[cohort.row[0]]
            frame.insert(0, "fold", labels, allow_duplicates=True)
        elif fold is not None:
            frame.insert(0, "fold", fold[0].astype(np.intp) + 1, allow_duplicates=True)
        return frame


@dataclass
class FittedModels:
    specified: Sequence[Specification]
    trainings: Sequence[Training]  # one for each imputation
    judged: Sequence[Judged]
    by_split: Sequence[Floats]  # for each result, scores × splits; none with a second cohort
    until: float
    level: float

    def __post_init__(self) -> None:
        self.first, self._roles = self.trainings[0], self.trainings[0].outcomes.roles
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
        models = self.first.cox.values() if not self.without_likelihood else []
        rows = [
            (large.name, small.name, *likelihood_ratio(small, large))
            for small, large in permutations(models, 2)
            if is_nested(small, large)
        ]
        return pd.DataFrame(rows, columns=["score", "reference", "statistic", "df", "pvalue"])

    @property
    def without_likelihood(self) -> bool:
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
        names = [each.name for each in self.specified]
        return pd.concat(each.predictions(names) for each in self.judged)

    def splits(self, analysis: Analysis) -> pd.DataFrame:
        rows = [
            (analysis.names[score], result.horizon, split, value, result.fit.measure.name)
            for result, values in zip(analysis.results, self.by_split, strict=False)
            for (split, score), value in np.ndenumerate(values.T)
        ]
        return pd.DataFrame(rows, columns=["score", "horizon", "split", "estimate", "measure"])
