"""Any object with `fit` as a model: scikit-survival's, scikit-learn's pipelines, or lifelines'."""

import copy
import inspect
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from deltac.errors import DeltacError, FitError
from deltac.estimators.arrays import Floats, Indices
from deltac.estimators.curves import Forecast
from deltac.estimators.models.absolute_risks import Grid, risks
from deltac.estimators.survival.cohort import CENSORED, COMPETING, EVENT, Cohort
from deltac.evaluation.modelling.specification import Specification

_ROWS_AT_ONCE = 2000  # a curve may have a step for each training row
_LEAST_SURVIVAL = 1e-300


class Learner:
    """Each fit is of a fresh copy of the object, to fresh copies of the data."""

    def __init__(
        self,
        specification: Specification,
        x: pd.DataFrame,
        cohort: Cohort,
        grid: Grid,
        protective: bool,
        seed: int,
    ) -> None:
        self.name, self._given, self._x = specification.name, specification.learner, x
        self._grid, self._protective, self._seed = grid, protective, seed
        self._time = np.minimum(cohort.time[0], grid.until)
        self._status = np.where(cohort.time[0] <= grid.until, cohort.status[0], CENSORED)
        self._weight = None if cohort.weight is None else cohort.weight[0]
        with self._explained("Model", "be fitted"):
            first = self._fit(slice(None), EVENT)
            self.has_curves = _gives_incidence(first) or _gives_survival(first, x[:1], grid.knots)
            self._whole = self._fits(slice(None), first)

    def predict(self, x: pd.DataFrame | None = None) -> Forecast:
        return self._forecast(self._predict(self._whole, self._x if x is None else x))

    def out_of_fold(self, fold: Indices) -> Forecast:
        values = np.empty((len(self._grid.horizons) if self.has_curves else 1, len(fold)))
        for left_out in range(fold.max() + 1):
            held = fold == left_out
            with self._explained(f"Without fold {left_out + 1}, model", "be fitted"):
                fitted = self._fits(~held, self._fit(~held, EVENT))
            if self.has_curves:
                values[:, held] = self._predict(fitted, self._x[held])
            else:  # each fit's ranks have an offset of their own, which is no noise of fitting
                ranks = self._predict(fitted, self._x)
                values[:, held] = ranks[:, held] - np.nan_to_num(
                    np.median(ranks), posinf=0, neginf=0
                )
        return self._forecast(values)

    def _forecast(self, values: Floats) -> Forecast:
        if not self.has_curves:
            return Forecast.of_ranks(values[0])
        return Forecast(self._grid.horizons, values, self._grid.until)

    def _fits(self, rows: Any, first: Any) -> list[Any]:
        """Survival curves give an incidence only with those of the competing cause."""
        needs_rival = self.has_curves and not _gives_incidence(first)
        if needs_rival and (self._status[rows] == COMPETING).any():
            return [first, self._fit(rows, COMPETING)]
        return [first]

    def _fit(self, rows: Any, cause: int) -> Any:
        learner, x = _fresh(self._given, self._seed), self._x.iloc[rows].copy()
        time, status = self._time[rows].copy(), self._status[rows]
        weights = {} if self._weight is None else {"sample_weight": self._weight[rows].copy()}
        if _is_from_lifelines(learner):
            columns = {"duration_col": time, "event_col": status == cause}
            columns |= {"weights_col": weights["sample_weight"]} if weights else {}
            table = x.assign(**{f"_{role}": values for role, values in columns.items()})
            with warnings.catch_warnings():  # about its own standard errors, which go unused
                warnings.filterwarnings("ignore", r"(?s).*weights are not integers")
                learner.fit(table, **{role: f"_{role}" for role in columns})
            return learner
        y: Any = np.empty(len(x), [("event", np.bool_), ("time", np.float64)])
        y["event"], y["time"] = status == cause, time
        if _gives_incidence(learner):
            codes = np.select([status == EVENT, status == COMPETING], [1, 2], 0)
            y = pd.DataFrame({"event": codes, "duration": time}, x.index)
        if weights and hasattr(learner, "steps"):  # a pipeline passes them to the named step
            weights = {f"{learner.steps[-1][0]}__sample_weight": weights["sample_weight"]}
        learner.fit(x, y, **weights)
        return learner

    def _predict(self, fitted: list[Any], x: pd.DataFrame) -> Floats:
        """Horizons × rows of risks, or one row of ranks."""
        with self._explained("Model", "predict one risk a row"):
            if self.has_curves:
                starts = range(0, len(x), _ROWS_AT_ONCE)
                values = np.hstack([self._risks(fitted, x[k : k + _ROWS_AT_ONCE]) for k in starts])
            else:
                values = np.asarray(fitted[0].predict(x.copy()), np.float64).reshape(1, len(x))
                values = -values if self._protective or _predicts_time(fitted[0]) else values
        if np.isnan(values).any():
            raise FitError(f"Model {self.name} predicted a missing value.")
        return values

    def _risks(self, fitted: list[Any], x: pd.DataFrame) -> Floats:
        if _gives_incidence(fitted[0]):  # as rows × (none, each cause) × times
            found = fitted[0].predict_cumulative_incidence(x.copy(), times=self._grid.horizons)
            return np.asarray(found, np.float64)[:, 1].T.clip(0, 1)
        survival = np.array([_survival(each, x, self._grid.knots) for each in fitted])
        hazards = -np.log(survival.clip(_LEAST_SURVIVAL, 1))
        return risks(self._grid, hazards, np.arange(len(x)), np.ones((len(fitted), len(x))))

    @contextmanager
    def _explained(self, subject: str, verb: str) -> Iterator[None]:
        try:
            yield
        except DeltacError:
            raise
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            if "convert string" in cause:
                cause += ". A learner gets its columns unchanged, so encode text first."
            raise FitError(f"{subject} {self.name} cannot {verb}: {cause}") from error


def _fresh(given: Any, seed: int) -> Any:
    """Each `random_state` that the user left open gets the seed."""
    learner = (
        given.__sklearn_clone__() if hasattr(given, "__sklearn_clone__") else copy.deepcopy(given)
    )
    if hasattr(learner, "get_params"):
        open_ones = (
            k for k, v in learner.get_params().items() if k.endswith("random_state") and v is None
        )
        learner.set_params(**dict.fromkeys(open_ones, seed))
    elif getattr(learner, "random_state", seed) is None:
        learner.random_state = seed
    return learner


def _is_from_lifelines(learner: Any) -> bool:
    return "duration_col" in inspect.signature(learner.fit).parameters


def _gives_incidence(learner: Any) -> bool:
    return hasattr(learner, "predict_cumulative_incidence")


def _gives_survival(fitted: Any, x: pd.DataFrame, times: Floats) -> bool:
    """Some have the method, but refuse unless they were set up for it."""
    try:
        _survival(fitted, x, times)
    except (AttributeError, ValueError, NotImplementedError):
        if not hasattr(fitted, "predict"):
            raise
        return False
    return True


def _survival(fitted: Any, x: pd.DataFrame, times: Floats) -> Floats:
    """Rows × times."""
    fitted = getattr(fitted, "best_estimator_", fitted)
    if _is_from_lifelines(fitted):
        return np.asarray(fitted.predict_survival_function(x.copy(), times=times), np.float64).T
    steps = fitted.predict_survival_function(x.copy())
    return np.array(
        [np.append(1, f.a * f.y + f.b)[f.x.searchsorted(times, "right")] for f in steps]
    )


def _predicts_time(fitted: Any) -> bool:
    """scikit-survival marks the learners whose higher prediction is a longer life."""
    fitted = getattr(fitted, "best_estimator_", fitted)
    last = fitted.steps[-1][1] if hasattr(fitted, "steps") else fitted
    return not getattr(last, "_predict_risk_score", True)
