"""Predicted risks that grow with time."""

from collections.abc import Sequence
from copy import copy
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from deltac.errors import InputError, WrongWayError
from deltac.estimators.arrays import Floats
from deltac.estimators.inputs import as_decimals, from_polars
from deltac.estimators.jit import kernel
from deltac.estimators.once import once

_ROUNDING = 1e-6  # what single precision, or a file's last decimal, leaves of a flat stretch
_SAME_TIME = 1 + 1e-11
NEARLY = 0.01  # of a stretch of time, so that 1,826 days reach five years


class Curves:
    """One model's predicted survival, or risk, for each subject on a grid of times.

    A curve is a step: at any time it has its value at the last grid time up to then. Each horizon
    judges the risk by that time, and the C index is Antolini's.

    Args:
        times: The grid. By default, the labels of a DataFrame's columns, or the steps' own times.
        survival: The chance of being event-free, as subjects × times: an array, a DataFrame or
            scikit-survival's step functions. A DataFrame with times as its index is turned over.
        risk: Or the chance of having had the event, in the same forms.

    Examples:
        >>> d = pd.read_csv("examples/simulated_validation.csv")
        >>> curves = deltac.Curves([1, 3, 5], risk=d[["new_1y", "new_3y", "new_5y"]])
        >>> curves
        Curves of 1,500 subjects at 3 times, from 1 to 5
    """

    times: Floats
    risk: Floats  # times × subjects

    def __init__(
        self, times: ArrayLike | None = None, *, survival: Any = None, risk: Any = None
    ) -> None:
        if (survival is None) == (risk is None):
            raise InputError("Curves needs either survival= or risk=.")
        given = from_polars(risk if survival is None else survival)
        self.times, values = _grid_and_values(times, given)
        self.risk, fault, subject = _as_risks(values, survival is not None)
        if fault:
            raise _complaint(fault, values[subject], subject, survival is not None)
        self.index = given.index if _is_by_subject(given, self.times) else None

    def __repr__(self) -> str:
        size = f"{self.risk.shape[1]:,} subjects at {len(self.times):,} times"
        return f"Curves of {size}, from {self.times[0]:g} to {self.times[-1]:g}"

    def step(self, time: Any) -> Any:
        """Of the last grid time up to each `time`, or else of the first."""
        return last_step(self.times, time)

    def covers(self, time: float) -> bool:
        return bool(self.times[0] <= time * _SAME_TIME and time <= self.times[-1] * _SAME_TIME)

    @property
    def last_time(self) -> float:
        return float(self.times[-1])

    def risk_by(self, time: float) -> Floats:
        return self.risk[self.step(time)][None]

    def score_at(self, time: float) -> Floats:
        """What orders the subjects at that time."""
        return self.risk[max(self.step(time), self._first_order)][None]

    @once
    def _first_order(self) -> int:
        """A grid may start at zero, where all have one risk, which orders nobody."""
        differs = (np.nanmin(each) < np.nanmax(each) for each in self.risk)
        return next((step for step, found in enumerate(differs) if found), 0)

    @property
    def reorderings(self) -> Floats:
        """The times from which a C index orders its pairs anew."""
        return self.times[self._first_order + 1 :]

    def take(self, rows: Any) -> Self:
        part = copy(self)
        part.risk, part.index = np.ascontiguousarray(self.risk[:, rows]), None
        return part


class Forecast(Curves):
    """A fitted model's risks by each horizon. Even a C index judges the risk by its horizon.

    `order` is for a model whose curves never cross. One that only ranks has no `times`.
    """

    def __init__(
        self, times: Floats, risk: Floats, fitted_until: float, order: Floats | None = None
    ) -> None:
        self.times, self.risk, self.order, self.index = times, risk, order, None
        self.fitted_until = fitted_until

    @classmethod
    def of_ranks(cls, order: Floats) -> "Forecast":
        return cls(np.empty(0), np.empty((0, len(order))), 0.0, order)

    def reaches(self, time: float) -> bool:
        """Past the follow-up that it was fitted to, a model still ranks, but its risks stop."""
        return time * (1 - NEARLY) <= self.fitted_until

    def covers(self, time: float) -> bool:
        return True

    @property
    def last_time(self) -> float:
        return np.inf

    def score_at(self, time: float) -> Floats:
        return self.risk_by(time) if self.order is None else self.order[None]

    @property
    def reorderings(self) -> Floats:
        return self.times[:0]

    def take(self, rows: Any) -> Self:
        part = super().take(rows)
        part.order = None if self.order is None else self.order[rows]
        return part


Prediction: TypeAlias = Floats | Curves  # an array is replicates × rows


def last_step(grid: Floats, time: Any) -> Any:
    return np.maximum(grid.searchsorted(time * _SAME_TIME, "right") - 1, 0)


def _grid_and_values(times: Any, given: Any) -> tuple[Floats, Floats]:
    if _are_steps(given):
        times = given[0].x if times is None else times
    elif times is None and hasattr(given, "iloc") and given.index.dtype.kind == "f":
        times = given.index  # as lifelines and pycox give them
    elif times is None and not hasattr(given, "columns"):
        raise InputError("Curves needs the times of its columns, as Curves([1, 3, 5], risk=...).")
    try:
        grid = np.array(as_decimals("times", given.columns if times is None else times))
    except InputError:
        grid = np.empty(0)
    if grid.ndim != 1 or not len(grid) or not (grid[0] >= 0 and (np.diff(grid) > 0).all()):
        raise InputError("The times of Curves must be numbers that rise from zero or more.")
    if _are_steps(given):
        try:
            return grid, np.array([each(grid) for each in given], np.float64)
        except ValueError as error:
            raise InputError(f"The step functions do not cover these times: {error}") from None
    try:
        values = given.to_numpy(np.float64, na_value=np.nan) if hasattr(given, "iloc") else given
        values = np.asarray(values, np.float64)
    except (TypeError, ValueError):
        raise InputError("Curves must hold numbers, as subjects × times.") from None
    if hasattr(given, "columns") and not _is_by_subject(given, grid):
        values = values.T
    if values.ndim != 2 or values.shape[1] != len(grid):
        raise InputError(
            f"Curves must be subjects × times, so with {len(grid):,} columns, not of shape "
            f"{values.shape}."
        )
    return grid, values


def _are_steps(given: Any) -> bool:
    listed = isinstance(given, Sequence | np.ndarray) and len(given) > 0
    return listed and callable(given[0]) and hasattr(given[0], "x")


def _is_by_subject(given: Any, grid: Floats) -> bool:
    """lifelines and pycox give a column for each subject, with the times as the index."""
    if not hasattr(given, "columns"):
        return False
    return not np.array_equal(given.index, grid) or np.array_equal(given.columns, grid)


_OUT_OF_RANGE, _WRONG_WAY = 1, 2


@kernel
def _as_risks(values: Floats, survival: bool) -> tuple[Floats, int, int]:
    """Times × subjects; and the first fault, with its subject."""
    n, times = values.shape
    risk = np.empty((times, n))
    for subject in range(n):
        before = 0.0
        for k in range(times):
            value = 1 - values[subject, k] if survival else values[subject, k]
            if value < -_ROUNDING or value > 1 + _ROUNDING:
                return risk, _OUT_OF_RANGE, subject
            if value < before - _ROUNDING:
                return risk, _WRONG_WAY, subject
            risk[k, subject] = before = 0.0 if value < 0 else 1.0 if value > 1 else value
    return risk, 0, 0


def _complaint(fault: int, curve: Floats, subject: int, survival: bool) -> InputError:
    which = f"The curve at position {subject:,}"
    if fault == _OUT_OF_RANGE:
        low, high = np.nanmin(curve), np.nanmax(curve)
        fix = "Divide percentages by 100." if low >= 0 else "Give probabilities."
        return InputError(f"{which} runs from {low:g} to {high:g}. {fix}")
    if survival:
        return WrongWayError(
            f"{which} rises, but survival cannot. If these are risks, give them as risks."
        )
    return WrongWayError(
        f"{which} falls, but a risk cannot. If these are survival curves, give them as such."
    )
