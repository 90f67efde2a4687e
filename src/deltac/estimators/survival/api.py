"""`compare` and `concordance`: views, for arrays, of the fit that `evaluate` gives for a table."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from deltac.errors import InputError, NoComparablePairsError
from deltac.estimators.arrays import Floats
from deltac.estimators.direction import Higher, warn
from deltac.estimators.inference import require_testable
from deltac.estimators.survival.analysis import SurvivalAnalysis
from deltac.estimators.survival.cautions import HARRELL, cautions, design_notes
from deltac.estimators.survival.fit import Fitter
from deltac.estimators.survival.follow_up import FollowUp
from deltac.estimators.survival.frame import Fit
from deltac.estimators.survival.methods import METHODS, Settings
from deltac.estimators.survival.periods import PeriodTests, fit_periods, period_tests
from deltac.estimators.survival.results import Comparison, Concordance
from deltac.estimators.survival.subjects import Design, read_subjects
from deltac.estimators.survival.variance import Resampling

_MEASURED = ("horizon", "n", "censored", "since", "all_events", *FollowUp._fields)


def compare(
    time: ArrayLike,
    event: ArrayLike,
    x: ArrayLike,
    y: ArrayLike,
    method: str = "ipcw_jackknife",
    horizon: Any = "default",
    higher: Higher = "risk",
    *,
    measure: str = "c",
    event_value: object = None,
    competing: object = None,
    weights: ArrayLike | None = None,
    strata: Any = None,
    cluster: ArrayLike | None = None,
    entry: ArrayLike | None = None,
    since: Any = "auto",
    censoring_covariates: Any = None,
    censoring_curve: str = "auto",
    unit: str | None = None,
    nan_policy: str = "raise",
    draws: int = 1000,
    seed: int = 0,
    refit_cox: bool = False,
    lagged_hazard: bool = False,
    workers: int = 1,
) -> Comparison:
    """Test whether two scores of the same subjects have the same C index.

    C = Σ w_ij c_ij / Σ w_ij over the pairs in which i had the event and j outlasted it or was
    censored at that very time. c_ij is 1, ½ or 0 as i's risk is above, equal to or below j's.
    Harrell's w_ij is 1; the IPCW one is Ĝ(t_i−)⁻², with Ĝ the Kaplan–Meier curve of censoring.

    Arrays of replicates × subjects give arrays back. A replicate that allows no test then raises
    nothing, and is marked in the result's `failed`.

    Args:
        time: Follow-up times, zero or more, or durations.
        event: 1 or True for an event, 0 or False for a censoring.
        x: The first score: numbers, or ordered categories.
        y: The second score.
        method: As for `evaluate`.
        horizon: One time, "auto" or None, as for `evaluate`.
        higher: "risk" or "survival", or a pair of them for x and y.

    The keywords are those of `evaluate`, with arrays in place of column names. Several strata or
    censoring covariates may come as a DataFrame or a dict of arrays.

    Raises:
        InputError: An argument cannot be used.
        NoComparablePairsError: No event is known to precede another subject's time.
        NoVarianceError: The sample gives the difference no positive variance.

    Examples:
        >>> d = pd.read_csv("examples/simulated_cohort.csv")
        >>> r = deltac.compare(d.years, d.died, d.early_marker, d.weak_marker, horizon=5)
        >>> print(f"{r.delta:.3f} ({r.low:.3f} to {r.high:.3f})")
        0.162 (0.121 to 0.204)

    References:
        Uno H, Cai T, Pencina MJ, D'Agostino RB, Wei LJ. Stat Med 2011;30:1105–1117.
        Kang L, Chen W, Petrick NA, Gallas BD. Stat Med 2015;34:685–703.
    """
    design = Design(
        event_value, competing, weights, strata, cluster, entry, censoring_covariates, unit
    )
    subjects = read_subjects(time, event, {"x": x, "y": y}, design, nan_policy)
    resampling = Resampling(draws, seed, refit_cox, lagged_hazard)
    settings = Settings(method, measure, resampling, workers, since, censoring_curve)
    analysis = SurvivalAnalysis.of(subjects, ["x", "y"], higher, settings, [horizon])
    result, advice = _compared(analysis)
    warn(advice)
    return result


def concordance(
    time: ArrayLike,
    event: ArrayLike,
    score: ArrayLike,
    method: str = "ipcw_jackknife",
    horizon: Any = "default",
    higher: Higher = "risk",
    **options: Any,
) -> Concordance:
    """One score's C index and its standard error. Definitions and arguments are `compare`'s.

    Examples:
        >>> one = deltac.concordance([1, 2, 3, 4], [1, 0, 1, 1], [9, 5, 1, 2], "harrell_jackknife")
        >>> one.c
        0.75
    """
    analysis = _analysis(time, event, {"score": score}, method, horizon, higher, **options)
    (c, se, df), fields, advice = _fit(analysis, (0,))
    warn(advice)
    return Concordance(c, se, df, **fields)


def periods(
    time: ArrayLike,
    event: ArrayLike,
    x: ArrayLike,
    y: ArrayLike,
    horizon: Any = "auto",
    higher: Higher = "risk",
    **options: Any,
) -> PeriodTests:
    """The tests of `Evaluation.periods` for each replicate of a batch; NaN where there is none."""
    analysis = _analysis(
        time, event, {"x": x, "y": y}, "ipcw_jackknife", horizon, higher, **options
    )
    if analysis.settings.measure != "c":
        raise InputError(
            "Periods divide the pairs of a C index. For an AUC, give several horizons."
        )

    def tests(fitter: Fitter) -> PeriodTests:
        if fitter.outcome.time.shape[1] < 2:
            raise NoComparablePairsError
        return period_tests(fit_periods(fitter, analysis.horizons[0]), (0, 1))

    return PeriodTests(*analysis.over_replicates(tests, len(PeriodTests._fields)))


def by_method(
    time: ArrayLike, event: ArrayLike, x: ArrayLike, y: ArrayLike, horizon: Any, **options: Any
) -> Callable[..., Comparison]:
    """`compare` as a function of the method and its options, which sorts the batch only once."""
    scores = {"x": x, "y": y}
    first = _analysis(time, event, scores, "ipcw_jackknife", horizon, "risk", **options)
    shared = first._replace(done={})

    def compared(method: str, **resampling: Any) -> Comparison:
        settings = first.settings._replace(method=method, resampling=Resampling(**resampling))
        return _compared(shared._replace(settings=settings.checked(first.subjects)))[0]

    return compared


def _compared(analysis: SurvivalAnalysis) -> tuple[Comparison, list[str]]:
    (c_x, c_y, se, df), fields, advice = _fit(analysis, (0, 1))
    result = Comparison(delta=c_x - c_y, se=se, df=df, c_x=c_x, c_y=c_y, **fields)
    if not analysis.subjects.batch:
        require_testable(result.delta, result.se)
    return result, advice


def _analysis(
    time: ArrayLike,
    event: ArrayLike,
    scores: dict[str, ArrayLike],
    method: str,
    horizon: Any,
    higher: Higher,
    *,
    measure: str = "c",
    nan_policy: str = "raise",
    workers: int = 1,
    since: Any = "auto",
    censoring_curve: str = "auto",
    **options: Any,
) -> SurvivalAnalysis:
    resampling = {name: options.pop(name) for name in Resampling._fields if name in options}
    if unknown := options.keys() - set(Design._fields):
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    subjects = read_subjects(time, event, scores, Design(**options), nan_policy)
    settings = Settings(method, measure, Resampling(**resampling), workers, since, censoring_curve)
    return SurvivalAnalysis.of(subjects, list(scores), higher, settings, [horizon])


def _fit(
    analysis: SurvivalAnalysis, contrast: tuple[int, ...]
) -> tuple[Any, dict[str, Any], list[str]]:
    """The estimates with the contrast's se and df; the estimand; and advice on directions."""
    (horizon,), own = analysis.horizons, len(contrast) + 2

    def quantities(fitter: Fitter, fit: Fit | None = None) -> Sequence[Floats]:
        fit = fit or fitter.at(horizon)
        (uncertainty,) = fit.errors([contrast])
        measured = analysis.measured(fitter, fit)
        return [
            *fit.estimates,
            uncertainty.se,
            uncertainty.df,
            *map(measured.__getitem__, _MEASURED),
        ]

    values: Any
    advice: list[str]
    notes: Callable[[], list[str]]
    if analysis.subjects.batch:
        values, advice = analysis.over_replicates(quantities, own + len(_MEASURED)), []
        biased = not METHODS[analysis.settings.method].ipcw and values[own + 2].any()
        notes, numbers = partial(list, [HARRELL] * int(biased)), values[:own]
    else:
        fitter = analysis.fitter()
        fit = fitter.at(horizon)
        values = quantities(fitter, fit)
        fitter.require(fit, horizon, values[own - 2])
        notes, advice = partial(_notes, analysis, contrast), analysis.advice(fit)
        numbers = np.concatenate(values[:own]).tolist()
    fields = analysis.estimand(dict(zip(_MEASURED, values[own:], strict=True)), horizon)
    return numbers, fields | {"find_notes": notes}, advice


def _notes(analysis: SurvivalAnalysis, contrast: tuple[int, ...]) -> list[str]:
    """Fits again, so that a result keeps only its input and not the far larger sorted cohort."""
    quick = "ipcw_jackknife" if METHODS[analysis.settings.method].ipcw else "harrell_jackknife"
    fitter = analysis.fitter()
    fit, pairs = fitter.using(quick).at(analysis.horizons[0]), [contrast] * (len(contrast) - 1)
    return [*design_notes(analysis.subjects, fitter), *cautions(fitter, fit, pairs)]
