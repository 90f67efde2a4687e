"""Turn what users pass into the arrays that kernels take, or say what is wrong with it."""

import sys
from collections.abc import Collection
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from deltac.errors import BadValueError, InputError, listing, suggestion
from deltac.estimators.arrays import Flags, Floats
from deltac.estimators.jit import kernel

MAX_SUBJECTS = 50_000_000  # pair counts stay exact in float64 well beyond this
LARGEST = sys.float_info.max
MISSING_WORDS = frozenset({"", ".", "na", "n/a", "#n/a", "<na>", "nan", "null"})
_TRUTH_WORDS = {"true": 1.0, "false": 0.0}


def check_choice(argument: str, value: str, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{argument}={value!r} is unknown. {suggestion(value, choices)}")


def as_array(argument: str, values: ArrayLike) -> NDArray[Any]:
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{argument} has rows of unequal length.") from None
    if array.ndim not in (1, 2):
        raise InputError(f"{argument} must hold one value per subject, not shape {array.shape}.")
    if array.shape[-1] > MAX_SUBJECTS:
        raise InputError(f"{argument} has {array.shape[-1]:,} rows; the limit is {MAX_SUBJECTS:,}.")
    if array.dtype.kind in "mMcV":
        raise InputError(f"{argument} has type {array.dtype}; convert it to plain numbers.")
    if isinstance(values, np.ma.MaskedArray):
        return np.where(values.mask, np.array(None), array)
    return array


def as_numbers(argument: str, values: ArrayLike) -> Floats:
    """Float64 in the one memory layout that the kernels are compiled for. Missing is NaN."""
    array = as_array(argument, values)
    if array.dtype.kind not in "biuf":
        codes, labels = factorize(array)
        numbers = [_plain(label) for label in labels]
        words = np.array([isinstance(number, str) for number in numbers] + [False])[codes]
        refuse_any(argument, words, array, "not a number.")
        return np.array([*numbers, np.nan])[codes]
    if array.dtype == np.float64 and array.flags.carray:
        return array
    if array.dtype.kind in "iu" and array.itemsize == 8:
        why = (
            "whole numbers past 2⁵³ lose their order as floats. Subtract a constant, or use ranks."
        )
        refuse_any(argument, (array > 2**53) | (array < -(2**53)), array, why)
    return array.astype(np.float64, order="C")


def as_indicator(
    argument: Literal["event", "truth"], values: ArrayLike, positive: object
) -> Flags | Floats:
    """Booleans, or 0, 1 and NaN if some are missing. Other codes need the `positive` one named.

    Any number of codes can mean censored, but a third code for a truth might mean unverified.
    """
    array = as_array(argument, values)
    if positive is None and array.dtype.kind in "biuf":
        ones = np.equal(array, 1, order="C")
        others = np.count_nonzero(array) - np.count_nonzero(ones)
        if others == 0:
            return ones
        if others == np.count_nonzero(np.isnan(array)):
            return array.astype(np.float64, order="C")

    codes, labels = factorize(array)
    found = [_plain(label) for label in labels]
    shown = listing(sorted({shown_value(label) for label in labels}))
    if positive is None and not set(found) <= {0, 1}:
        raise InputError(
            f"{argument} holds {shown}, not just 0/1 or TRUE/FALSE. "
            f"Name the value that counts as 1 with {argument}_value=."
        )
    wanted = 1 if positive is None else _plain(positive)
    if positive is not None and wanted not in found:
        raise InputError(f"{argument} holds {shown}, but never {shown_value(positive)}.")
    if argument == "truth" and len(set(found)) > 2:
        raise InputError(
            f"truth holds {shown}. Use one value for diseased and one for healthy, and leave the "
            "unverified missing."
        )
    return np.array([*(label == wanted for label in found), np.nan])[codes]


def factorize(array: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[Any]]:
    """A code for each value, −1 if it is missing, and the distinct values."""
    import pandas as pd  # slow to import, and plain numbers never need it

    codes, labels = pd.factorize(array.ravel())
    if array.dtype.kind not in "biuf":
        present = np.array(
            [str(label).strip().casefold() not in MISSING_WORDS for label in labels], bool
        )
        codes, labels = (
            np.append(np.where(present, present.cumsum() - 1, -1), -1)[codes],
            labels[present],
        )
    return codes.reshape(array.shape), labels


def _plain(label: Any) -> float | str:
    """One spelling for 1, "1.0" and "TRUE", and one for "Dead" and " dead"."""
    text = str(label).strip().casefold()
    try:
        return float(_TRUTH_WORDS.get(text, text))
    except ValueError:
        return text


def shown_value(value: Any) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def refuse_any(argument: str, bad: Flags, values: NDArray[Any], why: str) -> None:
    """Raise for the first bad value, if there is one."""
    if bad.any():
        index = tuple(map(int, np.unravel_index(bad.argmax(), bad.shape)))
        raise BadValueError(argument, index, f"is {shown_value(values[index])}: {why}")


@kernel
def all_between(values: Floats, low: float, high: float) -> bool:
    """False if any value is outside the range or missing."""
    inside = 0
    for k in range(values.size):
        inside += (values[k] >= low) & (values[k] <= high)
    return inside == values.size


def check_lengths(columns: dict[str, NDArray[Any]]) -> None:
    if len({column.shape[-1] for column in columns.values()}) > 1:
        shapes = ", ".join(f"{name} {column.shape}" for name, column in columns.items())
        raise InputError(
            f"The arguments need one value per subject each; their shapes are {shapes}."
        )


def find_missing(columns: dict[str, NDArray[Any]], nan_policy: str) -> Flags:
    """Which subjects lack a value. Raises unless the caller asked to omit them."""
    missing: Any = np.False_
    for name, column in columns.items():
        absent = np.isnan(column)
        if nan_policy == "raise":
            why = 'a missing value. Pass nan_policy="omit" to use complete rows.'
            refuse_any(name, absent, column, why)
        missing = missing | absent
    return missing
