"""Call a model or a law, which may be a user's, and check what it gives back.

Arrays are rows × subjects, and a row is a replicate or one set of a population's points.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from itertools import count
from typing import Any

import numpy as np

from deltac.errors import ConfigError, suggestion
from deltac.estimators.arrays import Floats
from deltac.simulation.cells import Columns
from deltac.simulation.models import Function, require
from deltac.simulation.targets import Target, scores_of

DESIGN_COLUMNS = ("weights", "strata", "cluster", "entry", "cause")
_TAKEN_NAMES = {"cell", "replicate", "horizon", "rng", "seed"}
_RULES: dict[str, tuple[str, Callable[[Floats], Any]]] = {
    "time": ("a time of zero or more", lambda time: time.min() >= 0),
    "weights": ("a finite weight of zero or more", lambda w: np.isfinite(w) & (w >= 0)),
    "entry": ("an entry time of zero or more", lambda entry: entry >= 0),
    "event": ("an event of 0 or 1", lambda event: (event == 0) | (event == 1)),
    "cause": ("a cause of 1, 2, …", lambda cause: (cause >= 1) & (cause % 1 == 0)),
}


def subjects(
    model: Function,
    uniforms: Iterable[Floats],
    parameters: Mapping[str, Any],
    targets: Sequence[Target],
) -> Columns:
    """The model's columns, before any censoring."""
    columns = _call(model, dict(zip(model.required, uniforms, strict=False)), parameters, _named)
    scores = scores_of(targets)
    for name in scores:
        if name not in columns or name in _RULES or name in DESIGN_COLUMNS:
            known = [each for each in columns if each not in (*_RULES, *DESIGN_COLUMNS)]
            raise ConfigError(
                f"{model.name} returns no score {name!r}. Name the scores to study in `targets`. "
                f"{suggestion(name, known)}"
            )
    if taken := _TAKEN_NAMES & columns.keys():
        raise ConfigError(f"{model.name} must give its column {min(taken)} another name.")
    rules = _RULES | {name: (f"a finite score {name}", np.isfinite) for name in scores}
    for name in rules.keys() & columns.keys():
        words, holds = rules[name]
        fits = columns[name].dtype.kind in "biuf"
        if fits:
            columns[name] = np.ascontiguousarray(columns[name], np.float64)
        require(fits and np.all(holds(columns[name])), f"{model.name} must give everyone {words}.")
    return columns


def censoring_times(
    law: Function, columns: Columns, uniforms: Callable[[int], Floats], options: Mapping[str, Any]
) -> Floats:
    """In units of the law's scale. `uniforms(k)` gives the law's kth uniforms."""
    numbers, offered = count(), columns
    if law.file is None:  # its `u` is a uniform, even if the model has a column of that name
        offered = {name: columns[name] for name in "xy" if name in columns}
        for name in {"x", "y"} - offered.keys():
            require(not options.get(f"effect_{name}"), f"the model has no column {name} to act on.")
    arguments = {
        name: offered[name] if name in offered else uniforms(next(numbers)) for name in law.required
    }
    require(bool(arguments), f"{law.name} must take a uniform, as in {law.name}(u).")
    time = _call(law, arguments, options, lambda given: {"time": given})["time"]
    fits = time.dtype.kind in "iuf" and time.min() >= 0
    require(fits, f"{law.name} must give everyone a censoring time of zero or more.")
    return time


def censored(columns: Columns, end: Floats | None) -> Columns:
    """What is seen if follow-up stops at `end`. An event at that very time is seen.

    `event` marks the cause of interest, and `cause` is 0 for the censored.
    """
    time = columns["time"]
    ended = columns["event"] == 1 if "event" in columns else np.ones(time.shape, np.bool_)
    if end is not None:
        time, ended = np.minimum(time, end), ended & (time <= end)
    seen = {"time": time, "event": ended}
    if "cause" in columns:
        cause = np.where(ended, columns["cause"], 0).astype(np.int64)
        seen |= {"event": cause == 1, "cause": cause}
    return seen | {name: column for name, column in columns.items() if name not in seen}


def _named(given: Any) -> Mapping[str, Any]:
    if not hasattr(given, "keys"):
        time, x, y = given
        return {"time": time, "x": x, "y": y}
    first = ["time", *(name for name in ("x", "y") if name in given)]
    return {name: given[name] for name in (*first, *given.keys())}


def _call(
    function: Function,
    arguments: Columns,
    settings: Mapping[str, Any],
    as_columns: Callable[[Any], Mapping[str, Any]],
) -> Columns:
    """A user's function gets one row at a time, as it may use a mean or a rank over subjects.

    It gets copies, as it may change them.
    """
    require(bool(arguments), f"{function.name} must take a uniform for each source of chance.")
    shape, file = next(iter(arguments.values())).shape, function.file
    calls: Iterable[Columns] = (
        ({name: array[row].copy() for name, array in arguments.items()} for row in range(shape[0]))
        if file
        else [{name: array.ravel() for name, array in arguments.items()}]
    )
    settings = _like_defaults(settings, function) if file else settings
    with file.running() if file else nullcontext(), np.errstate(all="ignore"):
        rows = [_one_call(function, call, settings, as_columns) for call in calls]
    same = all(row.keys() == rows[0].keys() for row in rows)
    require(same, f"{function.name} must return the same columns every time.")
    if not file:
        return {name: column.reshape(shape) for name, column in rows[0].items()}
    return {name: np.stack([row[name] for row in rows]) for name in rows[0]}


def _like_defaults(settings: Mapping[str, Any], function: Function) -> dict[str, Any]:
    """A config's numbers are floats, but one such as `bins=4` may have to be whole."""
    whole = [name for name, default in function.defaults.items() if isinstance(default, int)]
    return {k: int(v) if k in whole and v % 1 == 0 else v for k, v in settings.items()}


def _one_call(
    function: Function,
    arguments: Columns,
    settings: Mapping[str, Any],
    as_columns: Callable[[Any], Mapping[str, Any]],
) -> Columns:
    shape = next(iter(arguments.values())).shape
    try:
        given = function.call(*arguments.values(), **settings)
    except ConfigError:
        raise
    except (Exception, SystemExit) as error:
        if function.file is None:
            raise
        raise ConfigError(f"{function.name} failed: {function.file.explained(error)}") from None
    try:
        # A user's function may fill the same array at its next call.
        copy = True if function.file else None
        columns = {str(k): np.array(v, copy=copy) for k, v in as_columns(given).items()}
    except (TypeError, ValueError, KeyError):
        raise ConfigError(
            f"{function.name} must return (time, x, y), or a dict of time and other columns."
        ) from None
    for name, column in columns.items():
        require(column.shape == shape, f"{function.name} must give one {name} for each subject.")
    return {
        k: column.astype(str) if column.dtype == object else column for k, column in columns.items()
    }
