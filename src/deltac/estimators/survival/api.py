"""`compare` and `concordance`: views, for arrays, of the fit that `evaluate` gives for a table."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from deltac.errors import InputError
from deltac.estimators.direction import Higher, warn
from deltac.estimators.fit import Fit
from deltac.estimators.inference import require_testable
from deltac.estimators.request import Request
from deltac.estimators.survival.asking import read_request
from deltac.estimators.survival.batches import Replicates
from deltac.estimators.survival.cautions import HARRELL, cautions, design_notes, direction_advice
from deltac.estimators.survival.cohort import Cohort
from deltac.estimators.survival.fitting import fit_measure, prepare, require_result, used_rows
from deltac.estimators.survival.methods import read_method
from deltac.estimators.survival.reading import Roles, read_cohort
from deltac.estimators.survival.results import Comparison, Concordance
from deltac.estimators.survival.windows import find_window
from deltac.estimators.uncertainty import Contrast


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
    threshold: float | None = None,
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
    workers: int = 1,
    **switches: bool,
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
    roles = Roles(
        time, event, event_value, competing, weights, strata, cluster, entry,
        censoring_covariates, unit,
    )  # fmt: skip
    cohort = read_cohort(roles, {"x": x, "y": y}, higher, nan_policy)
    chosen = read_method(method, draws, seed, **switches)
    request = read_request(
        cohort, chosen, measure, [horizon], since, censoring_curve, workers, threshold=threshold
    )
    fit, (c_x, c_y, se, df), notes, advice = _fit(cohort, request, (0, 1))
    if not cohort.reading.batch:
        require_testable(c_x - c_y, se)
    warn(advice)
    widest = fit.measure.scale.widest_difference
    return Comparison(c_x - c_y, se, df, widest, c_x, c_y, fit.estimand, notes)


def concordance(
    time: ArrayLike,
    event: ArrayLike,
    score: ArrayLike,
    method: str = "ipcw_jackknife",
    horizon: Any = "default",
    higher: Higher = "risk",
    *,
    measure: str = "c",
    threshold: float | None = None,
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
    workers: int = 1,
    **switches: bool,
) -> Concordance:
    """One score's C index and its standard error. Definitions and arguments are `compare`'s.

    Examples:
        >>> one = deltac.concordance([1, 2, 3, 4], [1, 0, 1, 1], [9, 5, 1, 2], "harrell_jackknife")
        >>> one.c
        0.75
    """
    roles = Roles(
        time, event, event_value, competing, weights, strata, cluster, entry,
        censoring_covariates, unit,
    )  # fmt: skip
    cohort = read_cohort(roles, {"score": score}, higher, nan_policy)
    chosen = read_method(method, draws, seed, **switches)
    request = read_request(
        cohort, chosen, measure, [horizon], since, censoring_curve, workers, threshold=threshold
    )
    fit, (c, se, df), notes, advice = _fit(cohort, request, (0,))
    warn(advice)
    trials = fit.trials if cohort.reading.batch else float(np.min(fit.trials))
    return Concordance(c, se, df, trials, fit.measure.scale, fit.estimand, notes)


def _fit(
    cohort: Cohort, request: Request, contrast: Contrast
) -> tuple[Fit, list[Any], Callable[[], list[str]], list[str]]:
    """The fit; its estimates, with the contrast's se and df; its notes; advice on directions."""
    if len(request.measures) > 1:
        raise InputError("measure must be one name here; deltac.evaluate takes several.")
    if cohort.reading.batch:
        fit = Replicates(cohort).fit(request, [contrast])
        (error,), biased = fit.errors([contrast]), not request.method.ipcw
        notes = [*fit.notes, *([HARRELL] if biased and fit.estimand.censored.any() else [])]
        return fit, [*fit.estimates, error.se, error.df], notes.copy, []

    cohort = used_rows(cohort)
    prepared = prepare(cohort, request)
    window = find_window(prepared, request, request.horizons[0])
    fit = fit_measure(prepared, request.measures[0], window, request)
    (error,) = fit.errors([contrast])
    if fit.notes:
        raise InputError(fit.notes[0])
    require_result(cohort, fit, window, se := error.se.item())
    advice = direction_advice(prepared, request, window, [fit])
    numbers = [*fit.estimates[:, 0].tolist(), se, error.df.item()]
    del prepared  # far larger than the copy that takes its place
    return fit, numbers, partial(_notes, cohort.copy(), request, contrast), advice


def _notes(cohort: Cohort, request: Request, contrast: Contrast) -> list[str]:
    """Fits again, so that a result keeps only its input."""
    prepared, pairs = prepare(cohort, request), [contrast] if len(contrast) == 2 else []
    window = find_window(prepared, request, request.horizons[0])
    fit = fit_measure(prepared, request.measures[0], window, request.without_errors())
    found = cautions(prepared, request, window, fit.estimand, pairs)
    return [*design_notes(cohort, request), *found]
