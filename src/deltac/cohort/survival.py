"""`evaluate`: C indices, or AUCs at a time, of a table's scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from deltac.cohort.data import Data, Names, Roles
from deltac.cohort.score_evaluation import ScoreEvaluation
from deltac.errors import InputError
from deltac.estimators.arguments import Arguments
from deltac.estimators.direction import Higher, warn
from deltac.estimators.survival.analysis import SurvivalAnalysis
from deltac.estimators.survival.methods import Settings
from deltac.estimators.survival.variance import Resampling

MAX_HORIZONS = 200


def evaluate(
    data: Any,
    time: str | None = None,
    event: str = "event",
    scores: Names = (),
    *,
    method: str = "ipcw_jackknife",
    measure: str = "c",
    horizon: Any = "default",
    higher: Higher = "risk",
    event_value: object = None,
    competing: object = None,
    weights: str | None = None,
    strata: Names | None = None,
    cluster: str | None = None,
    entry: str | None = None,
    since: Any = "auto",
    censoring_covariates: Names | None = None,
    censoring_curve: str = "auto",
    by: str | None = None,
    start: str | None = None,
    end: str | None = None,
    unit: str | None = None,
    level: float = 0.95,
    nan_policy: str = "raise",
    missing: Any = (),
    draws: int = 1000,
    seed: int = 0,
    refit_cox: bool = False,
    lagged_hazard: bool = False,
    workers: int = 1,
) -> ScoreEvaluation:
    """Estimate and compare how well any number of scores order a cohort's censored times.

    Args:
        data: A pandas or polars DataFrame.
        time: The column of follow-up times: numbers or durations.
        event: The column that is 1 or True for an event, and 0 or False for a censoring.
        scores: The columns of scores: numbers, or ordered categories.
        method: ipcw_jackknife, ipcw_analytic, ipcw_perturbation, harrell_kang, harrell_jackknife
            or harrell_bootstrap.
        measure: "c" for the C index up to the horizon, or "auc" for the AUC at it.
        horizon: A time, "auto", None for the last usable event, or a list of these. The default is
            "auto" for the IPCW methods and None for Harrell's.
        higher: What a higher score means: "risk" or "survival", or a mapping by score.
        event_value: The value that marks an event, if `event` has other codes than 0 and 1.
        competing: The value, or values, that mark a competing event.
        weights: The column of sampling weights. A row of weight zero is left out.
        strata: One or more columns. Only subjects of one stratum are compared.
        cluster: The column that names each subject's cluster, the unit of the variance.
        entry: The column of times at which subjects came under observation.
        since: The start of the window: a time, None, or "auto". That chooses one for the IPCW
            methods under delayed entry, and otherwise means none.
        censoring_covariates: Columns, numeric or categorical, for a Cox model of censoring.
        censoring_curve: With strata: "auto" lets the small ones share a curve of censoring,
            "shared" all, and "separate" none, as in R's survival.
        by: A column whose subgroups are also evaluated, and compared, in `subgroups`.
        start: With `end` and in place of `time`: the dates or ages at which follow-up starts.
        end: Those at which it ends.
        unit: The unit of time. For dates and durations: hours, days, weeks, months or years.
        level: The confidence level.
        nan_policy: "omit" leaves out the rows that lack any value, and counts them.
        missing: Codes or labels, such as -99, that stand for a missing value; or a mapping of
            those by column.
        draws: The number of perturbations or bootstrap resamples.
        seed: Their seed.
        refit_cox: For ipcw_perturbation, also perturb a Cox model of each score, as Uno does.
        lagged_hazard: For ipcw_perturbation, perturb Ĝ as R's survC1 does. It widens the error.
        workers: Threads, or -1 for every core. The numbers are the same for any count.

    Raises:
        InputError: An argument cannot be used.
        NoComparablePairsError: No event is known to precede another subject's time.
        NoVarianceError: There are too few events, or clusters with one, for a variance.
        FitError: The model of censoring cannot be fitted.

    Examples:
        >>> d = pd.read_csv("examples/simulated_cohort.csv")
        >>> ev = deltac.evaluate(d, "years", "died", ["early_marker", "weak_marker"], horizon=5)
        >>> ev.estimates[["score", "estimate", "low", "high"]].round(3)
                  score  estimate    low   high
        0  early_marker     0.822  0.787  0.853
        1   weak_marker     0.660  0.622  0.695

    References:
        Uno H, Cai T, Pencina MJ, D'Agostino RB, Wei LJ. Stat Med 2011;30:1105–1117.
        Kang L, Chen W, Petrick NA, Gallas BD. Stat Med 2015;34:685–703.
        Wolbers M, Blanche P, Koller MT, Witteman JCM, Gerds TA. Biostatistics 2014;15:526–539.
    """
    table, columns = Data(data, missing=missing), Arguments()
    codes: dict[str, Any] = {"event_value": event_value, "competing": competing}
    design: dict[str, Any] = {
        "weights": weights,
        "strata": strata,
        "cluster": cluster,
        "entry": entry,
    }
    design["censoring_covariates"] = censoring_covariates
    roles = Roles(time, event, start=start, end=end, unit=unit, **codes, **design)
    resampling = Resampling(draws, seed, refit_cox, lagged_hazard)
    settings = Settings(method, measure, resampling, workers, since, censoring_curve)
    with table.naming_rows():
        named = table.scores(scores)
        groups = None if by is None else (by, columns.labels(by, table.labelled(by)))
        subjects = roles.read(table, named, nan_policy, columns)
    analysis = SurvivalAnalysis.of(subjects, list(named), higher, settings, as_horizons(horizon))
    evaluation = ScoreEvaluation(analysis, roles, level, table.path, groups)
    warn(evaluation.advice)
    return evaluation


def as_horizons(given: Any) -> Sequence[Any]:
    horizons = list(given) if isinstance(given, list | tuple) or np.ndim(given) else [given]
    if not 1 <= len(horizons) <= MAX_HORIZONS:
        raise InputError(f"Give from 1 to {MAX_HORIZONS} horizons, not {len(horizons):,}.")
    return list(dict.fromkeys(horizons))
