"""The models that `compare_models` fits: Cox's, and any object with `fit` and `predict`."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from deltac.cohort.data import Data, Roles, listed
from deltac.errors import FitError, InputError, option
from deltac.estimators.arguments import Covariate, design_matrix
from deltac.estimators.arrays import Floats, Indices
from deltac.estimators.inputs import shown_value
from deltac.estimators.spelling import meaning
from deltac.estimators.survival.cox_model import CoxModel
from deltac.estimators.survival.outcome import EVENT, Outcome
from deltac.estimators.survival.timeline import Timeline, arrange


class Specification(NamedTuple):
    name: str
    covariates: list[str]
    estimator: Any = None  # None for Cox's model
    named_columns: bool = True

    @classmethod
    def read(cls, name: str, given: Any, others: list[str]) -> "Specification":
        paired = (
            isinstance(given, tuple | list) and len(given) == 2 and hasattr(given[0], "predict")
        )
        if isinstance(kind := given[0] if paired else given, type):
            raise InputError(f"Model {name} is a class. Give an instance: {kind.__name__}().")
        if hasattr(given, "fit") and hasattr(given, "predict"):
            return cls(name, others, given, named_columns=False)
        if paired:
            return cls(name, listed(given[1], "models"), given[0])
        if not isinstance(given, str | Sequence | pd.Index) or not len(given):
            raise InputError(f"Model {name} must be a list of covariates, or have fit and predict.")
        return cls(name, listed(given, "models"))

    @property
    def complete(self) -> list[str]:
        """The columns in which no value may be missing. An object given alone sees to its own."""
        return self.covariates if self.named_columns else []

    def check(self, roles: Roles) -> None:
        for name in {roles.time, roles.event, roles.end} & set(self.covariates):
            raise InputError(f"Model {self.name} has the outcome, {name}, among its covariates.")
        if self.estimator is not None and roles.entry:
            raise InputError(
                f"Model {self.name} cannot be given {option('entry')}; a Cox model can."
            )


class ModelRows:
    """The rows of a table that every model sees."""

    def __init__(
        self, data: Data, rows: Any, outcome: Outcome, covariates: dict[str, Covariate]
    ) -> None:
        self.data, self.rows, self.outcome = data, rows, outcome
        self.covariates = {k: c._replace(values=c.values[rows]) for k, c in covariates.items()}

    @cached_property
    def timeline(self) -> Timeline:
        return arrange(self.outcome)

    def frame(self, names: list[str]) -> pd.DataFrame:
        return pd.DataFrame({name: self.data.column(name) for name in names}).iloc[self.rows]


class Learner(ABC):
    def __init__(self, specification: Specification, training: ModelRows) -> None:
        self.specification, self.training = specification, training

    @staticmethod
    def of(specification: Specification, training: ModelRows, protective: bool) -> "Learner":
        if specification.estimator is not None:
            return ObjectLearner(specification, training, -1 if protective else 1)
        if protective:
            raise InputError(
                f"{option('higher')} cannot turn {specification.name}: a Cox model predicts risk."
            )
        return CoxLearner(specification, training)

    @abstractmethod
    def predict(self, sample: ModelRows) -> Floats:
        """Risks, from the fit to the whole training sample."""

    @abstractmethod
    def out_of_fold(self, fold: Indices) -> Floats: ...


class CoxLearner(Learner):
    def __init__(self, specification: Specification, training: ModelRows) -> None:
        super().__init__(specification, training)
        own = {name: training.covariates[name] for name in specification.covariates}
        self.model = CoxModel(specification.name, *design_matrix(own), training.timeline)

    def predict(self, sample: ModelRows) -> Floats:
        if sample is self.training:
            return self.model.predict(self.model.x)
        both = {
            name: _joined(name, self.training.covariates[name], sample.covariates[name])
            for name in self.specification.covariates
        }
        return self.model.predict(design_matrix(both)[1][:, self.model.x.shape[1] :])

    def out_of_fold(self, fold: Indices) -> Floats:
        return self.model.out_of_fold(fold)


def _joined(name: str, training: Covariate, other: Covariate) -> Covariate:
    """One after the other, in the training cohort's codes."""
    if training.labels is None or other.labels is None:
        if training.labels is not other.labels:
            raise InputError(f"{name} holds numbers in one cohort and categories in the other.")
        return Covariate(np.concatenate([training.values, other.values]))
    known = {meaning(training.labels[code]): code for code in np.unique(training.values)}
    for label in other.labels[np.unique(other.values)]:
        if meaning(label) not in known:
            raise FitError(
                f"{name}={shown_value(label)} is not in the cohort that the models were fitted to.",
                name,
            )
    codes = np.array([known.get(meaning(label), 0) for label in other.labels])[other.values]
    return training._replace(values=np.concatenate([training.values, codes]))


class ObjectLearner(Learner):
    """`fit` gets a DataFrame, and the outcome as scikit-survival's array of (event, time)."""

    def __init__(self, specification: Specification, training: ModelRows, sign: int) -> None:
        super().__init__(specification, training)
        outcome, self._sign = training.outcome, sign
        self._x = training.frame(specification.covariates)
        self._y = np.empty(len(self._x), [("event", np.bool_), ("time", np.float64)])
        self._y["event"], self._y["time"] = outcome.status[0] == EVENT, outcome.time[0]
        self._whole = self._fit(slice(None), "Model")

    def predict(self, sample: ModelRows) -> Floats:
        return self._predict(self._whole, sample.frame(self.specification.covariates))

    def out_of_fold(self, fold: Indices) -> Floats:
        risks = np.empty(len(fold))
        for left_out in range(fold.max() + 1):
            fitted = self._fit(fold != left_out, f"Without fold {left_out + 1}, model")
            risks[fold == left_out] = self._predict(fitted, self._x.iloc[fold == left_out])
        return risks

    def _fit(self, rows: Any, subject: str) -> Any:
        estimator, weight = self.specification.estimator, self.training.outcome.weight
        fresh = getattr(estimator, "__sklearn_clone__", lambda: copy.deepcopy(estimator))()
        weights = {} if weight is None else {"sample_weight": weight[0, rows]}
        try:
            fresh.fit(self._x.iloc[rows], self._y[rows], **weights)
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise FitError(
                f"{subject} {self.specification.name} cannot be fitted: {cause}"
            ) from error
        return fresh

    def _predict(self, fitted: Any, x: pd.DataFrame) -> Floats:
        try:
            risks = np.asarray(fitted.predict(x), np.float64).reshape(len(x))
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise FitError(
                f"Model {self.specification.name} cannot predict one risk a row: {cause}"
            ) from error
        if np.isnan(risks).any():
            raise FitError(f"Model {self.specification.name} predicted a missing value.")
        return self._sign * risks
