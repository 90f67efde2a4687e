"""Find the value of a parameter at which a scenario's first target has a wanted true value."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from deltac.errors import ConfigError
from deltac.estimators.arrays import Floats
from deltac.simulation.cells import Cell, wanted_value
from deltac.simulation.models import Function
from deltac.simulation.survival.quadrature import population, sobol, true_values

_CLEAR = 1e-3  # a difference this large is no numerical error of the coarse search
_RELATIVE_ERROR = 2e-5
_MOST_SCRAMBLES = 12


def solve(model: Function, cell: Cell) -> dict[str, Any]:
    """The parameters, with any left to solve at the first root found outward of its default."""
    parameters, dimensions = cell.parameters, len(model.required)
    unknown = [name for name, value in parameters.items() if wanted_value(value) is not None]
    if not unknown:
        return parameters
    from scipy.optimize import brentq  # slow to import, and most jobs never need it

    (name,) = unknown
    wanted = wanted_value(parameters[name]) or 0.0
    target, coarse = cell.targets[0], sobol(dimensions, 16, range(1))

    def excess(value: float, uniforms: Floats = coarse) -> float:
        columns, _ = population(model, parameters | {name: value}, uniforms, cell)
        return target.of(true_values(columns, cell)).item() - wanted

    no_root = f"{name}: solve has no root: the true value of {target.name}"
    low, high = _bracket(excess, float(model.defaults[name]), no_root, wanted)
    rough = brentq(excess, low, high, rtol=1e-6)
    left, right = rough - (rough - low) / 10, rough + (high - rough) / 10
    slope = (excess(right) - excess(left)) / (right - left)

    roots = []  # one Newton step on each of several fine sets of points
    for scramble in range(1, _MOST_SCRAMBLES + 1):
        fine = sobol(dimensions, 20, range(scramble, scramble + 1))
        roots.append(rough - excess(rough, fine) / slope if slope else np.nan)
        if scramble >= 4 and np.std(roots, ddof=1) < _RELATIVE_ERROR * abs(rough) * scramble**0.5:
            break
    root = float(np.mean(roots))
    if not (low <= root <= high and abs(excess(root)) < _CLEAR):
        raise ConfigError(f"{no_root} jumps over {wanted:g} at {rough:.6g}.")
    return parameters | {name: root}


def _bracket(
    excess: Callable[[float], float], default: float, no_root: str, wanted: float
) -> tuple[float, float]:
    """Two values at which the true value is clearly on either side of the wanted one."""
    tried: list[float] = []
    positive: list[float] = []
    negative: list[float] = []
    for value in _outward_of(default):
        with suppress(ConfigError):  # the model refuses this value
            difference = excess(value)
            tried.append(value)
            if abs(difference) > _CLEAR:
                (positive if difference > 0 else negative).append(value)
        if positive and negative:
            ends = [(min(a, b), max(a, b)) for a in positive for b in negative]
            return min(ends, key=lambda end: end[1] - end[0])
    span = f" from {min(tried):.4g} to {max(tried):.4g}" if tried else ""
    raise ConfigError(
        f"{no_root} does not cross {wanted:g}{span}. "
        "Solve for another parameter, or change the others."
    )


def _outward_of(default: float) -> Iterator[float]:
    yield default
    for power in range(-4, 9):
        step = (abs(default) or 1) * 2.0**power
        yield from (default + step, default - step, default / (1 + 2.0**power))
