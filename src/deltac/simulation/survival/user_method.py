"""A user's function of one replicate, as a method."""

import warnings
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from deltac.errors import DirectionWarning
from deltac.simulation.cells import AUTO, Columns
from deltac.simulation.kinds import Batch, Method
from deltac.simulation.models import Function, find, require
from deltac.simulation.survival.methods import METHODS
from deltac.simulation.survival.samples import replicate_of

NO_PVALUE = "it must return a mapping or an object with a pvalue from 0 to 1"
_NANOSECONDS = 5000  # a guess, per subject, which sizes the blocks
_READ = (
    "pvalue",
    "delta",
    "se",
    "c_x",
    "c_y",
    "df",
    "low",
    "high",
    "since",
    "horizon",
    "last_event_time",
)


def users_method(reference: str) -> Method:
    function = find(reference, {})
    options = {k: v for k, v in function.defaults.items() if k not in ("horizon", "rng")}
    return Method(function.name, partial(_analyse, function), options, lambda chosen: _NANOSECONDS)


def call_on_each(function: Function, batch: Batch, options: Mapping[str, Any]) -> Columns:
    """What the function says of each replicate, and NaN for what it does not."""
    assert function.file is not None
    cell, rows = batch.cell, len(batch.replicates)
    measured = {name: np.full(rows, np.nan) for name in _READ} | {"error": np.full(rows, None)}
    offered = {"horizon": cell.horizon, "seed": cell.stream(), "rng": None}
    wanted = _wanted(function, [*offered, *batch.data])
    with function.file.running(), warnings.catch_warnings():
        warnings.simplefilter("ignore", DirectionWarning)
        for row, replicate in enumerate(batch.replicates):
            data, generator = replicate_of(batch.data, row), cell.generator(replicate)
            np.random.seed(generator.integers(2**32))  # noqa: NPY002 (for code that uses np.random)
            available = offered | data | {"rng": generator}
            extras = {name: available[name] for name in wanted} | dict(options)
            try:
                result = function.call(*(data[k] for k in ("time", "event", "x", "y")), **extras)
                values = _numbers(result)
            except (Exception, SystemExit) as error:
                measured["error"][row] = function.file.explained(error)
                continue
            if "pvalue" not in values or values["pvalue"] < 0 or values["pvalue"] > 1:
                measured["error"][row] = NO_PVALUE
                continue
            for name, value in values.items():
                measured[name][row] = value
    return measured


def _wanted(function: Function, available: list[str]) -> list[str]:
    """The arguments, after the first four, that the study fills."""
    names = [*function.required, *function.defaults]
    require(len(names) >= 4, f"{function.name} must take (time, event, x, y).")
    for name in function.required[4:]:
        require(
            name in available,
            f"{function.name} needs {name}, which is not a column of the model. "
            "Give it a default to make it an option.",
        )
    return [name for name in names[4:] if name in available]


def _numbers(result: Any) -> dict[str, float]:
    if isinstance(result, Mapping):
        given = {name: result[name] for name in _READ if name in result}
    else:
        given = {name: getattr(result, name) for name in _READ if hasattr(result, name)}
    if "horizon" in given:
        given["horizon"] = {None: np.inf, AUTO: None}.get(given["horizon"], given["horizon"])
    return {name: float(value) for name, value in given.items() if value is not None}


def _analyse(function: Function, batch: Batch, **options: Any) -> Columns:
    """With what follows from the function's numbers, where it has not said."""
    from deltac.estimators.inference import Difference  # loads numba

    measured = call_on_each(function, batch, options)

    def fill(name: str, values: Any) -> None:
        measured[name] = np.where(np.isnan(measured[name]), values, measured[name])

    fill("delta", measured["c_x"] - measured["c_y"])
    df = np.where(np.isnan(measured["df"]), np.inf, measured["df"])
    interval = Difference(measured["delta"], measured["se"], df, 1.0).confidence_interval()
    fill("low", interval.low)
    fill("high", interval.high)
    if batch.cell.horizon == AUTO and np.isnan(measured["horizon"]).any():
        fill("horizon", METHODS["ipcw_jackknife"].analyse(batch)["horizon"])
    fill("horizon", batch.cell.fixed_horizon)
    time = np.nan_to_num(batch.data["time"], nan=-1.0)
    latest = time.max(axis=1, keepdims=True)
    outlasted = (time < latest) | ((time == latest) & ~batch.data["event"]).any(1, keepdims=True)
    usable = batch.data["event"] & outlasted & (time <= measured["horizon"][:, None])
    fill("last_event_time", time.max(axis=1, where=usable, initial=0))
    return measured
