"""`compare_models`: whether a model predicts better on subjects that it was not fitted to."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from time import monotonic
from typing import Any

import numpy as np

from deltac.cohort.censored import require_rows
from deltac.cohort.data import Data, Names, Roles, listed
from deltac.cohort.learners import Learner, ModelRows, Specification
from deltac.cohort.model_evaluation import ModelEvaluation
from deltac.cohort.survival import as_horizons
from deltac.errors import InputError, option
from deltac.estimators.arguments import Arguments
from deltac.estimators.direction import Higher, warn
from deltac.estimators.survival.analysis import SurvivalAnalysis
from deltac.estimators.survival.cross_validation import MOST_SPLITS, cross_validate
from deltac.estimators.survival.fit import Fitter
from deltac.estimators.survival.methods import METHODS, Settings

_QUIET_SECONDS = 3.0


def compare_models(
    data: Any,
    time: str | None = None,
    event: str = "event",
    models: Mapping[str, Any] = {},
    *,
    folds: int = 5,
    repeats: int | None = None,
    seed: int = 0,
    validate: Any = None,
    covariates: Names | None = None,
    progress: bool = True,
    method: str = "ipcw_jackknife",
    measure: str = "c",
    horizon: Any = "default",
    since: Any = "auto",
    censoring_curve: str = "auto",
    higher: Higher = "risk",
    level: float = 0.95,
    nan_policy: str = "raise",
    missing: Any = (),
    workers: int = 1,
    **design: Any,
) -> ModelEvaluation:
    """Fit models to a cohort, and compare them by cross-validation or on a second cohort.

    Folds are balanced on events and never split a cluster. Pairs are formed within a fold, and all
    folds share one horizon. Every model sees the same rows. The result prints each later model less
    the first; `contrasts(reference="base")` gives the same.

    Args:
        data: A pandas or polars DataFrame.
        time: As for `evaluate`.
        event: As for `evaluate`.
        models: By name: a list of covariates for a Cox model, an object with scikit-learn's `fit`
            and `predict`, or a pair of such an object and its covariates.
        folds: The number of folds.
        repeats: The number of random splits. By default from 5 to 50: until their Monte Carlo error
            is a tenth of the standard error, and too small to change a conclusion.
        seed: The seed of the splits.
        validate: A second table with the same columns, on which the models are compared instead.
        covariates: The columns for an object given alone. By default, all that have no other role.
        progress: Report on standard error if the splits take more than a few seconds.
        method: As for `evaluate`: a jackknife, or ipcw_analytic.
        measure: As for `evaluate`.
        horizon: As for `evaluate`.
        since: As for `evaluate`.
        censoring_curve: As for `evaluate`. Folds always share their curves.
        higher: What an object's higher prediction means: "risk" or "survival", or a mapping.
        level: The confidence level.
        nan_policy: As for `evaluate`.
        missing: As for `evaluate`.
        workers: As for `evaluate`.
        **design: `evaluate`'s event_value, competing, weights, strata, cluster, entry,
            censoring_covariates, start, end and unit.

    Raises:
        FitError: A model cannot be fitted, to the cohort or without some fold.

    Examples:
        >>> cohort = pd.read_csv("examples/simulated_cohort.csv")
        >>> models = {"base": ["weak_marker"], "plus": ["weak_marker", "late_marker"]}
        >>> ev = deltac.compare_models(cohort, "years", "died", models)
        >>> ev.contrasts(reference="base")[["delta", "low", "high"]].round(2)
           delta  low  high
        0   0.14  0.1  0.18
    """
    for name in design.keys() - set(Roles._fields):
        raise InputError(f"compare_models takes no {option(name)}")
    roles, table = Roles(time, event, **design), Data(data, missing=missing)
    if not isinstance(models, Mapping) or not models:
        raise InputError('models must name one or more, as {"base": ["age", "sex"]}.')
    others = listed(covariates, "covariates") or [n for n in table.names if n not in roles.columns]
    specified = [Specification.read(str(name), each, others) for name, each in models.items()]
    for each in specified:
        each.check(roles)

    def read(table: Data) -> tuple[SurvivalAnalysis, ModelRows]:
        columns = Arguments()
        with table.naming_rows():
            needed = {name: table.covariate(name) for each in specified for name in each.complete}
            values = columns.covariates(needed)
            subjects = roles.read(table, {}, nan_policy, columns)
        names = [each.name for each in specified]
        subjects = replace(subjects, scores=[subjects.outcome.time] * len(names))  # until fitted
        settings = Settings(
            method, measure, workers=workers, since=since, censoring_curve=censoring_curve
        )
        analysis = SurvivalAnalysis.of(subjects, names, higher, settings, as_horizons(horizon))
        require_rows(analysis)
        rows = slice(None) if subjects.used is None else np.flatnonzero(subjects.used[0])
        return analysis, ModelRows(table, rows, next(subjects.parts())[0], values)

    analysis, training = read(table)
    if validate is None and not METHODS[method].serves_designs:
        raise InputError(f"{method} is not valid with folds. Use a jackknife method.")
    turned = analysis.directions.protective
    learners = [Learner.of(each, training, turned[each.name]) for each in specified]

    def fitted(analysis: SurvivalAnalysis, sample: ModelRows) -> tuple[SurvivalAnalysis, Fitter]:
        risks = [learner.predict(sample)[None] for learner in learners]
        return analysis, analysis.fitter((sample.outcome, risks))

    in_sample, validation = fitted(analysis, training), None
    if validate is None:
        windows = [in_sample[1].window(asked) for asked in analysis.horizons]
        show = _Progress(repeats) if progress else lambda done: None
        judged = in_sample
        validation = cross_validate(
            training.outcome,
            learners,
            analysis.settings,
            windows,
            folds,
            repeats,
            seed,
            level,
            show,
            analysis.names,
        )
        files = [table.path]
    else:
        second = Data(validate, "validate", missing)
        judged, files = fitted(*read(second)), [table.path, second.path]
    evaluation = ModelEvaluation(
        roles, learners, in_sample, judged, validation, folds, level, files
    )
    warn(evaluation.advice)
    return evaluation


class _Progress:
    def __init__(self, repeats: int | None) -> None:
        self._of, self._last = repeats or f"at most {MOST_SPLITS}", monotonic()

    def __call__(self, done: int) -> None:
        if monotonic() - self._last > _QUIET_SECONDS:
            print(f"deltac: split {done} of {self._of}", file=sys.stderr, flush=True)
            self._last = monotonic()
