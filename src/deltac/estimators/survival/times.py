"""Follow-up times and horizons as plain numbers, and when two of them are the same time."""

import math
from datetime import timedelta
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from deltac.errors import BadValueError, InputError, option
from deltac.estimators import inputs
from deltac.estimators.arrays import Floats, Number
from deltac.estimators.jit import kernel
from deltac.estimators.request import Horizon

DAYS_IN = {"hours": 1 / 24, "days": 1.0, "weeks": 7.0, "months": 365.25 / 12, "years": 365.25}
_ROUNDING = 1e-11  # decimal calendar years err by 1e-12; real events can be 1e-7 apart
_WIDEST = 1e4  # keeps apart the earliest of times that span many orders of magnitude


@kernel
def tolerance(time: Number, scale: Number) -> Number:
    """How much later than `time` a time may be and still be the same one.

    A difference of two ages or dates has their rounding error, not its own, so the measure is the
    cohort's `scale`: its ninth decile.
    """
    return _ROUNDING * np.maximum(time, np.minimum(scale, _WIDEST * time + 1e-4 * scale))


class TimeUnit(NamedTuple):
    """How a cohort's times were given. Durations become numbers in `unit`, or in days."""

    durations: bool
    unit: str | None

    @classmethod
    def of(cls, time: Any, unit: str | None) -> "TimeUnit":
        durations = _as_durations(time) is not None
        if durations and unit is not None:
            inputs.check_choice("unit", unit, DAYS_IN)
        return cls(durations, unit)

    @property
    def label(self) -> str:
        return self.unit or ("days" if self.durations else "")

    def times(self, argument: str, values: Any) -> Floats:
        durations = _as_durations(values)
        if (durations is not None) != self.durations:
            kind = "durations" if self.durations else "numbers"
            raise BadValueError(argument, f"must hold {kind}, as the follow-up times do.")
        if durations is None:
            return inputs.as_decimals(argument, values)
        return self._in_unit(inputs.as_array(argument, durations))

    def horizon(self, given: Any, argument: str = "horizon") -> Horizon:
        if given is None or (isinstance(given, str) and given == "auto"):
            return None if given is None else "auto"
        if isinstance(given, list | tuple):
            raise InputError(f"{argument} must be one time here; deltac.evaluate takes several.")
        if isinstance(given, timedelta | np.timedelta64):
            if not self.durations:
                raise InputError(
                    f"{argument} is a duration, but the times are numbers. Give a number."
                )
            value = float(self._in_unit(np.timedelta64(given)))
        elif isinstance(given, Real) and not isinstance(given, bool):
            if self.durations and self.unit is None:
                raise InputError(
                    f"The times are durations, so a {argument} of {given} needs a unit, such as "
                    f"{option('unit', 'years')}."
                )
            value = float(str(given) if isinstance(given, np.float32) else given)
        else:
            value = math.nan
        if not value >= 0:
            raise InputError(
                f'{argument} must be a time of zero or more, "auto" or None, not {given!r}.'
            )
        return None if math.isinf(value) else value

    def _in_unit(self, durations: Any) -> Floats:
        if np.datetime_data(durations.dtype)[0] in "YM":  # numpy gives these no length in days
            durations = durations.astype("m8[M]") / np.timedelta64(1, "M") * DAYS_IN["months"]
        else:
            durations = durations / np.timedelta64(1, "D")
        return np.asarray(durations / DAYS_IN[self.label], order="C")


def _as_durations(values: Any) -> Any:
    """The values as timedelta64, or None if they are no durations."""
    if getattr(getattr(values, "dtype", None), "kind", "O") in "biuf":
        return None
    array = inputs.as_array("time", values)
    if array.dtype.kind == "O" and any(isinstance(v, timedelta) for v in array.ravel()[:100]):
        import pandas as pd

        return pd.to_timedelta(array.ravel(), errors="coerce").to_numpy().reshape(array.shape)
    return array if array.dtype.kind == "m" else None
