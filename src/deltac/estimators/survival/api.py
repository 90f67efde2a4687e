"""`compare` and `concordance`: check the arguments, estimate, and name what cannot be estimated."""

import math
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from deltac.errors import InputError, NoComparablePairsError, NoVarianceError
from deltac.estimators import inputs
from deltac.estimators.arrays import Flags, Floats
from deltac.estimators.inference import clearly_below_half, require_testable, warn_of_direction
from deltac.estimators.survival.methods import FIELDS, METHODS, estimate
from deltac.estimators.survival.results import Comparison, Concordance
from deltac.estimators.survival.variance import PERTURBATION_OPTIONS, Resampling

MAX_RESAMPLED = 10**10  # subjects × draws
_DIRECTION = 'If a higher score means {}, pass higher="{}".'
_OTHER_DIRECTION = {
    "risk": _DIRECTION.format("longer survival", "survival"),
    "survival": _DIRECTION.format("higher risk", "risk"),
}


def compare(
    time: ArrayLike,
    event: ArrayLike,
    x: ArrayLike,
    y: ArrayLike,
    method: str = "ipcw_jackknife",
    horizon: float | None = None,
    higher: Literal["risk", "survival"] = "risk",
    *,
    event_value: object = None,
    nan_policy: Literal["raise", "omit"] = "raise",
    draws: int = 1000,
    seed: int = 0,
    refit_cox: bool = False,
    lagged_hazard: bool = False,
) -> Comparison:
    """Test whether two scores of the same subjects have the same C index.

    C = Σ w_i c_ij / Σ w_i over the pairs in which i had the event and j outlasted it or was
    censored at that very time. c_ij is 1, ½ or 0 as i's risk is above, equal to or below j's. Ties
    are exact. Harrell's w_i is 1; the IPCW w_i is Ĝ(t_i−)⁻², with Ĝ the Kaplan–Meier curve of
    censoring.

    Arrays of replicates × subjects give arrays back. A replicate that allows no test then raises
    nothing, and is marked in the result's `failed`.

    Args:
        time: Follow-up times, zero or more.
        event: 1 or True for an event, 0 or False for a censoring.
        x: The first score.
        y: The second score.
        method: ipcw_jackknife, ipcw_analytic, ipcw_perturbation, harrell_kang, harrell_jackknife
            or harrell_bootstrap.
        horizon: Count only the pairs whose earlier event is at or before this time.
        higher: What a higher score means. Scores are never turned for you.
        event_value: The value that marks an event, if `event` has other codes than 0 and 1.
        nan_policy: "omit" leaves out the subjects who lack any value.
        draws: The number of perturbations or bootstrap resamples.
        seed: Their seed.
        refit_cox: For ipcw_perturbation, also perturb a Cox model of each score, as Uno does.
        lagged_hazard: For ipcw_perturbation, perturb Ĝ as R's survC1 does. It widens the error.

    Raises:
        InputError: An argument cannot be used.
        NoComparablePairsError: No event is known to precede another subject's time.
        NoVarianceError: The sample gives the difference no positive variance.
    """
    resampling = Resampling(draws, seed, refit_cox, lagged_hazard)
    options = method, horizon, higher, event_value, nan_policy, resampling
    result = Comparison(**_fit(time, event, {"x": x, "y": y}, *options))
    if isinstance(result.se, float):
        require_testable(result.delta, result.se)
        for name, c in ("The C index of x", result.c_x), ("The C index of y", result.c_y):
            if clearly_below_half(c, result.effective_events):
                warn_of_direction(name, c, _OTHER_DIRECTION[higher])
    return result


def concordance(
    time: ArrayLike,
    event: ArrayLike,
    score: ArrayLike,
    method: str = "ipcw_jackknife",
    horizon: float | None = None,
    higher: Literal["risk", "survival"] = "risk",
    *,
    event_value: object = None,
    nan_policy: Literal["raise", "omit"] = "raise",
    draws: int = 1000,
    seed: int = 0,
    refit_cox: bool = False,
    lagged_hazard: bool = False,
) -> Concordance:
    """One score's C index and its standard error. Definitions and arguments are `compare`'s."""
    resampling = Resampling(draws, seed, refit_cox, lagged_hazard)
    options = method, horizon, higher, event_value, nan_policy, resampling
    fields = _fit(time, event, {"score": score}, *options)
    del fields["c_y"], fields["delta"]
    result = Concordance(c=fields.pop("c_x"), **fields)
    if isinstance(result.c, float) and clearly_below_half(result.c, result.effective_events):
        warn_of_direction("The C index", result.c, _OTHER_DIRECTION[higher])
    return result


def _fit(
    time: ArrayLike,
    event: ArrayLike,
    scores: dict[str, ArrayLike],
    method: str,
    horizon: float | None,
    higher: str,
    event_value: object,
    nan_policy: str,
    resampling: Resampling,
) -> dict[str, Any]:
    inputs.check_choice("method", method, METHODS)
    inputs.check_choice("higher", higher, _OTHER_DIRECTION)
    inputs.check_choice("nan_policy", nan_policy, ("raise", "omit"))
    if horizon is not None and not (isinstance(horizon, Real) and horizon >= 0):
        raise InputError(f"horizon must be a time of zero or more, not {horizon!r}.")
    columns, missing = _columns(time, event, scores, event_value, nan_policy)
    batch = columns[0].ndim == 2
    _check_resampling(resampling, method, columns[0].shape[-1])

    def fit(time: Floats, event: Flags, *scores: Floats) -> Floats:
        rows, n = time.shape
        if n < 2 or rows == 0:
            return np.full((len(FIELDS), rows), np.nan)
        risks = np.array(scores) if higher == "risk" else np.negative(scores)
        limit = math.inf if horizon is None else float(horizon)
        return estimate(time, event, risks, METHODS[method], limit, resampling)

    columns = columns if batch else [column[None] for column in columns]
    events = columns[1]
    if missing is None:
        values, n = fit(*columns), events.shape[1]
    else:
        complete = ~missing.reshape(events.shape)
        each = [fit(*(c[row, keep][None] for c in columns)) for row, keep in enumerate(complete)]
        values, n, events = np.hstack(each), complete.sum(axis=1), events & complete
        n = n if batch else int(n[0])

    fields = dict(zip(FIELDS, values if batch else values.ravel().tolist(), strict=True))
    censored = n - np.count_nonzero(events, axis=1 if batch else None)
    fields.update(method=method, horizon=horizon, n=n, censored=censored)
    if not batch:
        _require_estimate(fields)
        fields.update(events=int(fields["events"]), censored=int(censored))
    return fields


def _columns(
    time: ArrayLike,
    event: ArrayLike,
    scores: dict[str, ArrayLike],
    event_value: object,
    nan_policy: str,
) -> tuple[list[Any], Flags | None]:
    """Time, event and the scores in one shape, and who lacks a value, if anyone does."""
    columns: dict[str, Any] = {
        "time": inputs.as_numbers("time", time),
        "event": inputs.as_indicator("event", event, event_value),
        **{name: inputs.as_numbers(name, score) for name, score in scores.items()},
    }
    complete = columns["event"].dtype == np.bool_
    for name in "time", *scores:
        column = columns[name]
        if not inputs.all_between(column.ravel(), _lowest(name), inputs.LARGEST):
            why = "times must be finite and not negative." if name == "time" else "not finite."
            inputs.refuse_any(name, np.isinf(column) | (column < _lowest(name)), column, why)
            complete = False
    if len({column.shape for column in columns.values()}) > 1:
        columns = _broadcast(columns)
    if (shape := columns["time"].shape)[-1] == 1 < shape[0]:
        raise InputError(f"Shape {shape} means replicates of one subject. Pass 1-D columns.")
    if complete:
        return list(columns.values()), None
    missing = inputs.find_missing(columns, nan_policy)
    columns["event"] = columns["event"] == 1
    return list(columns.values()), missing if missing.any() else None


def _lowest(argument: str) -> float:
    return 0.0 if argument == "time" else -inputs.LARGEST


def _broadcast(columns: dict[str, Any]) -> dict[str, Any]:
    """One row may serve every replicate, as when only the scores differ."""
    inputs.check_lengths(columns)
    if len({len(column) for column in columns.values() if column.ndim == 2} - {1}) > 1:
        raise InputError("The arguments hold different numbers of replicates.")
    spread = np.broadcast_arrays(*columns.values())
    return {name: column.copy() for name, column in zip(columns, spread, strict=True)}


def _check_resampling(resampling: Resampling, method: str, n: int) -> None:
    for option in PERTURBATION_OPTIONS:
        if getattr(resampling, option) and method != "ipcw_perturbation":
            raise InputError(f"{option} belongs to ipcw_perturbation, not to {method}.")
    if not METHODS[method].resamples:
        return
    draws, seed = resampling.draws, resampling.seed
    if not (isinstance(draws, Integral) and 2 <= draws <= 100_000):
        raise InputError(f"draws must be a whole number from 2 to 100,000, not {draws!r}.")
    if not (isinstance(seed, Integral) and seed >= 0):
        raise InputError(f"seed must be a whole number of zero or more, not {seed!r}.")
    if n * int(draws) > MAX_RESAMPLED:
        raise InputError(
            f"{n:,} subjects × {draws:,} draws is past the limit of {MAX_RESAMPLED:,}. "
            "Use a jackknife method, which needs no draws."
        )


def _require_estimate(fields: dict[str, Any]) -> None:
    n, horizon = fields["n"], fields["horizon"]
    if math.isnan(fields["total"]):
        if n < 2:
            cause = f"a pair needs two subjects, not {n}"
        elif fields["censored"] == n:
            cause = "every subject is censored"
        else:
            within = "" if horizon is None else f" at or before the horizon of {horizon:g}"
            cause = f"no event{within} is known to precede another subject's time"
        raise NoComparablePairsError(f"No comparable pairs: {cause}.")
    if math.isnan(fields["se"]):
        raise NoVarianceError(
            f"{fields['method']} finds no positive variance: there are too few comparable pairs "
            f"(subjects: {n}, usable events: {fields['events']:.0f})."
        )
