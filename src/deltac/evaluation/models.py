"""`compare_models`: whether a model predicts better on subjects that it was not fitted to."""

from collections.abc import Mapping
from typing import Any

from deltac.errors import InputError, option
from deltac.estimators.direction import Higher, warn
from deltac.estimators.request import Request
from deltac.estimators.survival.asking import read_request
from deltac.estimators.survival.cohort import Cohort
from deltac.estimators.survival.methods import read_method
from deltac.estimators.survival.reading import Roles
from deltac.evaluation.data import Data, Names, listed
from deltac.evaluation.evaluation import Evaluation
from deltac.evaluation.modelling.specification import Specification
from deltac.evaluation.modelling.validation import Plan, by_cross_validation, on_second_cohort
from deltac.evaluation.survival import as_horizons


def compare_models(
    data: Any,
    time: str | None = None,
    event: str = "event",
    models: Mapping[str, Any] = {},
    *,
    scores: Any = (),
    folds: int | str = 5,
    repeats: int | None = None,
    seed: int = 0,
    validate: Any = None,
    fit_until: Any = None,
    covariates: Names | None = None,
    progress: bool = True,
    method: str = "ipcw_jackknife",
    measure: Names = "c",
    threshold: float | None = None,
    horizon: Any = "default",
    since: Any = "auto",
    censoring_curve: str = "auto",
    higher: Higher = "risk",
    level: float = 0.95,
    nan_policy: str = "raise",
    missing: Any = (),
    workers: int = 1,
    **design: Any,
) -> Evaluation:
    """Fit models to a cohort, and compare them by cross-validation or on a second cohort.

    Each model is judged by its absolute risk by each horizon. Folds are balanced on events and
    never split a cluster. Every model sees the same rows. The result prints each later model less
    the first; `contrasts(reference="base")` gives the same.

    The arguments that are not listed here are as for `evaluate`.

    Args:
        models: By name: a Cox model, as a list of covariates or a formula such as
            "age + cr(marker, df=3)"; or a pair of a learner and its covariates. A learner is one of
            scikit-survival's or lifelines', a pipeline, or any object with `fit` and `predict`.
        scores: Fixed scores or risks to judge beside the models.
        folds: The number of folds, or a column that gives each row's.
        repeats: The number of random splits. By default from 5 to 50: until their Monte Carlo error
            is a tenth of the standard error, and too small to change a conclusion.
        seed: The seed of the splits, and of any learner whose `random_state` is None.
        validate: A second table, on which the models are compared instead.
        fit_until: A time at which follow-up is censored for the fitting, though not for judging.
        covariates: The columns for a learner that is given without its own. They may have gaps.
        progress: Report on standard error if the splits take more than a few seconds.
        method: A jackknife, or ipcw_analytic.
        higher: What a fixed score, or a learner's `predict`, means when it is higher.
        **design: `evaluate`'s event_value, competing, weights, strata, cluster, entry,
            censoring_covariates, by, imputation, start, end and unit.

    Raises:
        FitError: A model cannot be fitted.

    Examples:
        >>> cohort = pd.read_csv("examples/simulated_cohort.csv")
        >>> models = {"base": ["weak_marker"], "plus": ["weak_marker", "late_marker"]}
        >>> ev = deltac.compare_models(cohort, "years", "died", models)
        >>> ev.contrasts(reference="base")[["delta", "low", "high"]].round(2)
           delta  low  high
        0   0.14  0.1  0.17
    """
    if unknown := design.keys() - set(Roles._fields):
        raise InputError(f"compare_models takes no {option(min(unknown))}")
    if not isinstance(models, Mapping) or not models:
        raise InputError('models must name one or more, as {"base": ["age", "sex"]}.')
    table, others = Data(data, missing=missing), listed(covariates, "covariates")
    specified = [
        Specification.read(str(name), each, table, others) for name, each in models.items()
    ]
    complete = [name for each in specified if not each.takes_gaps for name in each.covariates]
    roles = Roles(time, event, covariates=list(dict.fromkeys(complete)), **design)
    for each in specified:
        each.check(roles)
    chosen = read_method(method, seed=seed)

    def request_for(cohort: Cohort) -> Request:
        options = since, censoring_curve, workers, level, threshold
        return read_request(cohort, chosen, measure, as_horizons(horizon), *options)

    plan = Plan(specified, roles, scores, higher, nan_policy, request_for, fit_until, seed)
    judged = table if validate is None else Data(validate, "validate", missing)
    if validate is not None:
        analysis, fitted = on_second_cohort(plan, table, judged)
    elif chosen.serves_designs:
        analysis, fitted = by_cross_validation(plan, table, folds, repeats, progress)
    else:
        raise InputError(f"{method} is not valid with folds. Use a jackknife method.")
    evaluation = Evaluation(analysis, [table.path, judged.path], judged.levels(scores), fitted)
    warn(evaluation.advice)
    return evaluation
