"""A model is a function from uniforms to data, so one definition serves simulation and quadrature.

Its arguments without a default are arrays of independent uniforms on (0, 1), with one entry per
subject. Those with a default are its parameters, which a scenario may set.
"""

import inspect
import runpy
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from deltac.errors import ConfigError, suggestion
from deltac.estimators.arrays import Floats


class Model(NamedTuple):
    function: Callable[..., Any]
    uniforms: int
    defaults: dict[str, Any]
    source: str = ""  # of a user's file; the package's own code is tracked as a whole


def find(reference: str, built_in: Mapping[str, Callable[..., Any]]) -> Model:
    return describe(built_in[reference]) if reference in built_in else _load(reference)


@cache
def describe(function: Callable[..., Any], source: str = "") -> Model:
    arguments = inspect.signature(function).parameters.values()
    defaults = {each.name: each.default for each in arguments if each.default is not each.empty}
    return Model(function, len(arguments) - len(defaults), defaults, source)


def _load(reference: str) -> Model:
    """`reference` is file.py:function."""
    file, _, name = reference.rpartition(":")
    try:
        source = Path(file).read_text(encoding="utf-8")
        names = _run_file(file, source)
    except Exception as error:
        raise ConfigError(f"{file} cannot be loaded: {type(error).__name__}: {error}") from None
    functions = [key for key, value in names.items() if inspect.isfunction(value)]
    if name not in functions:
        raise ConfigError(f"{file} has no function {name!r}. {suggestion(name, functions)}")
    return describe(names[name], source)


@cache
def _run_file(file: str, source: str) -> dict[str, Any]:
    """Once for each `source`, so that a notebook sees an edit, or another study's file."""
    return runpy.run_path(file)


def normal_pair(u: Floats, v: Floats) -> tuple[Floats, Floats]:
    """Two independent standard normals, by Box–Muller: five times faster than two quantiles.

    The sine and cosine come from one tangent, which numpy vectorises.
    """
    tangent = np.tan(np.pi * (v - 0.5))
    radius = np.sqrt(-2 * np.log(u))
    scaled = 2 * radius / (1 + tangent**2)
    return scaled - radius, scaled * tangent


def require(holds: bool, message: str) -> None:
    """For a model to refuse its parameters."""
    if not holds:
        raise ConfigError(message)
