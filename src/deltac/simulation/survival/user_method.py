"""A user's function of one replicate, or of a whole batch, as a method."""

import inspect
import warnings
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from deltac.errors import DirectionWarning
from deltac.simulation.cells import AUTO, Cell, Columns
from deltac.simulation.kinds import Batch, Estimates, Method, or_else
from deltac.simulation.models import Function, find, require
from deltac.simulation.survival.methods import BUILT_IN_METHODS
from deltac.simulation.survival.returned import FIELDS, BadReturnError, numbers_of
from deltac.simulation.survival.samples import replicate_of
from deltac.simulation.targets import Target, scores_of

_ALWAYS_FILLED = ("horizon", "rng", "seed")
_FILLED_IF_REQUIRED = ("measure", "threshold")  # with a default, these are options


def users_method(reference: str) -> Method:
    function = find(reference, {})
    options = {k: v for k, v in function.defaults.items() if k not in ("horizon", "rng")}
    return Method(function.name, partial(_analyse, function), options | {"batch": False})


def served_targets(reference: str, cell: Cell, columns: Collection[str]) -> list[Target]:
    """Those whose number of scores the function takes. Its other arguments are checked too."""
    function = find(reference, {})
    name, arguments = function.name, _arguments(function)
    require(len(arguments) >= 3, f"{name} must take (time, event, x), or (time, event, x, y).")
    takes_two = _takes_two_scores(function, cell, columns)
    for argument in function.required[3 + takes_two :]:
        require(
            argument in (*columns, *_ALWAYS_FILLED, *_FILLED_IF_REQUIRED),
            f"{name} needs {argument}, which is not a column of the model. "
            "Give it a default to make it an option.",
        )
    needs_two = takes_two and arguments[3] in function.required
    served = [each for each in cell.targets if (takes_two if each.second else not needs_two)]
    require(
        bool(served),
        f"{name} takes two scores, but no target has two. Write it as {name}(time, event, x)."
        if needs_two
        else f"{name} takes one score, but no target is one. Add `targets: [x]`.",
    )
    return served


def _arguments(function: Function) -> list[str]:
    return [*function.required, *function.defaults]


def _takes_two_scores(function: Function, cell: Cell, columns: Collection[str]) -> bool:
    """Unless the fourth argument is an option, or is filled by its name."""
    if len(_arguments(function)) < 4:
        return False
    fourth = _arguments(function)[3]
    if fourth in ("y", *scores_of(cell.targets)):
        return True
    is_filled = fourth in (*columns, *_ALWAYS_FILLED, *_FILLED_IF_REQUIRED)
    return fourth in function.required and not is_filled


def _analyse(
    function: Function, batch: Batch, targets: Sequence[Target], /, **options: Any
) -> list[Estimates]:
    return [
        _completed(call_on(function, batch, target, options), batch, target) for target in targets
    ]


def call_on(
    function: Function, batch: Batch, target: Target, options: Mapping[str, Any]
) -> Columns:
    """What the function says of each replicate, NaN for what it does not, and its `error`."""
    assert function.file is not None
    count = len(batch.replicates)
    found = {name: np.full(count, np.nan) for name in FIELDS}
    found |= {"failed": np.ones(count, np.bool_), "error": np.full(count, None)}
    together = options.get("batch", False)
    waiting = [list(range(count))] if together else [[row] for row in range(count)]
    with function.file.running(), warnings.catch_warnings():
        warnings.simplefilter("ignore", DirectionWarning)
        for rows in waiting:
            try:
                result = _call(function, batch.take(rows), target, options)
                numbers = numbers_of(result, function.name, len(rows))
                _check_estimand(result, numbers, batch.cell, function.name)
            except BadReturnError:
                raise
            except (Exception, SystemExit) as error:
                if len(rows) > 1:  # alone, so that no replicate fails for its company
                    waiting += [[row] for row in rows]
                else:
                    found["error"][rows] = function.file.explained(error)
                continue
            for name, values in numbers.items():
                found.setdefault(name, np.full(count, np.nan))[rows] = values
    return found


def _check_estimand(result: Any, numbers: Columns, cell: Cell, method: str) -> None:
    """Only a C index has a true value at every horizon."""
    if "truth" in numbers:
        return
    if isinstance(measure := getattr(result, "measure", None), str) and measure != cell.measure:
        raise BadReturnError(
            f"{method} estimates {measure}, but the scenario's measure is {cell.measure}."
        )
    horizon = numbers.get("horizon", np.nan)
    if cell.measure != "c" and not np.allclose(
        or_else(horizon, cell.fixed_horizon), cell.fixed_horizon
    ):
        raise BadReturnError(
            f"{method} returns another horizon than {cell.horizon:g}, where {cell.measure} has no "
            "known true value. Use the scenario's horizon, or return a truth."
        )


def _call(function: Function, some: Batch, target: Target, options: Mapping[str, Any]) -> Any:
    cell, together = some.cell, options.get("batch", False)
    # A generator takes longer to make than a quick method takes for a replicate.
    drawing = some.replicates if "rng" in _arguments(function) else some.replicates[:1]
    generators = [cell.generator(replicate) for replicate in drawing]
    seeds = [generator.integers(2**32) for generator in generators]
    np.random.seed(seeds[0])  # noqa: NPY002 (for code that uses np.random)
    data = some.data if together else replicate_of(some.data, 0)
    offered: dict[str, Any] = {"horizon": cell.horizon, "seed": cell.stream(), **data}
    offered["rng"] = generators if together else generators[0]
    offered |= {k: getattr(cell, k) for k in _FILLED_IF_REQUIRED if k in function.required}
    by_name = _arguments(function)[3 + _takes_two_scores(function, cell, data) :]
    named = {name: offered[name] for name in by_name if name in offered} | dict(options)
    if "batch" not in inspect.signature(function.call).parameters:
        named.pop("batch", None)
    return function.call(*(data[name] for name in ("time", "event", *target.scores)), **named)


def _completed(found: Columns, batch: Batch, target: Target) -> Estimates:
    """With what follows from the function's numbers, where it has not said."""
    cell, truth = batch.cell, batch.truth
    own = Estimates(
        **{name: found.pop(name) for name in (*FIELDS, "failed", "error")}, further=found
    )
    if target.second:
        estimate = or_else(or_else(own.estimate, own.delta), own.c_x - own.c_y)
        own = own._replace(estimate=estimate, delta=estimate)
    else:
        estimate = or_else(own.estimate, own.c_x)
        own = own._replace(estimate=estimate, c_x=estimate)
    if (np.isnan(own.low) & (own.se >= 0)).any():
        low, high = _wald(own, truth.widest_difference if target.second else np.inf)
        own = own._replace(low=or_else(own.low, low), high=or_else(own.high, high))
    horizon = own.horizon
    if cell.horizon == AUTO and np.isnan(horizon).any():
        (default,) = BUILT_IN_METHODS["ipcw_jackknife"].analyse(batch, [target])
        horizon = or_else(horizon, default.horizon)
    horizon = or_else(horizon, cell.fixed_horizon)
    last = or_else(own.last_event_time, _last_usable_event(batch.data, horizon))
    return own._replace(horizon=horizon, last_event_time=last)


def _wald(own: Estimates, widest: float) -> tuple[Any, Any]:
    from deltac.estimators.inference import Difference  # slow to import

    return Difference(own.estimate, own.se, or_else(own.df, np.inf), widest).confidence_interval()


def _last_usable_event(data: Columns, horizon: Any) -> Any:
    time = np.nan_to_num(data["time"], nan=-1.0)
    latest = time.max(axis=1, keepdims=True)
    outlasted = (time < latest) | ((time == latest) & ~data["event"]).any(1, keepdims=True)
    usable = data["event"] & outlasted & (time <= horizon[:, None])
    return time.max(axis=1, where=usable, initial=0)
