"""`evaluate`: how well a table's scores, or predicted risks, match its censored times."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from deltac.errors import InputError, option
from deltac.estimators.direction import Higher, warn
from deltac.estimators.survival.asking import check_request, read_request
from deltac.estimators.survival.methods import read_method
from deltac.estimators.survival.reading import Roles
from deltac.evaluation.analysis import Analysis
from deltac.evaluation.columns import columns_in_use, read_table
from deltac.evaluation.data import Data, Names
from deltac.evaluation.evaluation import Evaluation
from deltac.evaluation.sources.censored import Censored
from deltac.evaluation.sources.imputed import Imputed
from deltac.evaluation.stacks import completed_copies

MAX_HORIZONS = 200


def evaluate(
    data: Any,
    time: str | None = None,
    event: str = "event",
    scores: Any = (),
    *,
    method: str = "ipcw_jackknife",
    measure: Names = "c",
    threshold: float | None = None,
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
    imputation: str | None = None,
    start: str | None = None,
    end: str | None = None,
    unit: str | None = None,
    level: float = 0.95,
    nan_policy: str = "raise",
    missing: Any = (),
    draws: int = 1000,
    seed: int = 0,
    workers: int = 1,
    **switches: bool,
) -> Evaluation:
    """Estimate and compare how well scores, predicted risks or curves match a cohort's outcomes.

    Args:
        data: A pandas or polars DataFrame.
        time: The column of follow-up times: numbers or durations.
        event: The column that is 1 or True for an event, and 0 or False for a censoring.
        scores: The columns of scores: numbers, or ordered categories. Or a mapping from names to
            columns, values or `Curves`. For a measure of risk, a column is the risk by the horizon.
        method: ipcw_jackknife, ipcw_analytic, ipcw_perturbation, harrell_kang, harrell_jackknife
            or harrell_bootstrap.
        measure: "c" for the C index up to the horizon; auc, brier, scaled_brier, observed_expected,
            calibration_slope or net_benefit at it; a list of these; or "all".
        threshold: For the net benefit, the risk from which one would treat.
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
        imputation: The column that numbers the completed copies in a stack of imputations. They are
            pooled by Rubin's rules; one that still has gaps is left out.
        start: With `end` and in place of `time`: the dates or ages at which follow-up starts.
        end: Those at which it ends.
        unit: The unit of time. For dates and durations: hours, days, weeks, months or years.
        level: The confidence level.
        nan_policy: "omit" leaves out the rows that lack any value, and counts them.
        missing: Codes or labels, such as -99, that stand for a missing value; or a mapping of
            those by column.
        draws: The number of perturbations or bootstrap resamples.
        seed: Their seed.
        workers: Threads, or -1 for every core. The numbers are the same for any count.
        **switches: A method's own. ipcw_perturbation has refit_cox, to perturb a Cox model of each
            score too, as Uno does; and lagged_hazard, to perturb Ĝ as R's survC1 does.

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
    roles = Roles(
        time, event, event_value, competing, weights, strata, cluster, entry, censoring_covariates,
        unit, by, start=start, end=end, imputation=imputation,
    )  # fmt: skip
    table, chosen = Data(data, missing=missing), read_method(method, draws, seed, **switches)
    copies, left_out = completed_copies(table, imputation, columns_in_use(roles, scores))
    cohorts = [read_table(each, roles, scores, higher, nan_policy) for each in copies]
    if not cohorts[0].predictions:
        raise InputError(f"{option('scores')} names no column.")
    options = since, censoring_curve, workers, level, threshold
    request = read_request(cohorts[0], chosen, measure, as_horizons(horizon), *options)
    for other in cohorts[1:]:
        check_request(other, request)
    sources = [Censored.of(cohort, roles, request) for cohort in cohorts]
    analysis = Analysis(
        Imputed.of(sources, imputation, left_out), request, sources[0].windows(request)
    )
    evaluation = Evaluation(analysis, [table.path], table.levels(scores))
    warn(evaluation.advice)
    return evaluation


def as_horizons(given: Any) -> Sequence[Any]:
    horizons = list(given) if isinstance(given, list | tuple) or np.ndim(given) else [given]
    if not 1 <= len(horizons) <= MAX_HORIZONS:
        raise InputError(f"Give from 1 to {MAX_HORIZONS} horizons, not {len(horizons):,}.")
    return list(dict.fromkeys(horizons))
