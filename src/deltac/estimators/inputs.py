"""Turn one argument into the array that kernels take, or say what is wrong with it."""

import re
import sys
from collections.abc import Collection, Iterable
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from deltac.errors import BadCellError, BadValueError, InputError, listing, option, suggestion
from deltac.estimators.arrays import Flags, Floats
from deltac.estimators.jit import kernel
from deltac.estimators.spelling import (
    MISSING_WORDS,
    are_categories,
    meaning,
    natural_order,
    number_or_word,
    spelling,
)
from deltac.estimators.vocabulary import Role, says_unknown

MAX_SUBJECTS = 50_000_000  # pair counts stay exact in float64 well beyond this
LARGEST = sys.float_info.max
_ERROR_CELL = re.compile(r"#([A-Z][A-Z/0_]+[!?]|#+|GETTING_DATA)|Err:\d+")
_ROUNDED = re.compile(r"\d([.,]\d+)?[eE]\+[1-9]\d|\d\.\d{6,}e\+\d+")
_LOST_DIGITS = "has lost its last digits. Store identifiers as text."


class Labelled(NamedTuple):
    """A code for each value, −1 if it is missing, and what each code stands for."""

    codes: NDArray[np.intp]
    labels: NDArray[Any]


def check_choice(argument: str, value: str, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{option(argument, value)} is unknown. {suggestion(value, choices)}")


def check_count(name: str, value: Any, least: int, most: float = float("inf")) -> None:
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        span = f"of {least} or more" if most == float("inf") else f"from {least} to {most:,}"
        raise InputError(f"{name} must be a whole number {span}, not {value!r}.")


def as_array(argument: str, values: ArrayLike) -> NDArray[Any]:
    try:
        array = np.asarray(values)
    except ValueError:
        raise BadValueError(argument, "has rows of unequal length.") from None
    if array.ndim not in (1, 2):
        raise BadValueError(argument, f"must hold one value per subject, not shape {array.shape}.")
    if isinstance(values, np.ma.MaskedArray):
        array = np.where(values.mask, np.array(np.nan if array.dtype.kind == "f" else None), array)
        array = array.astype(values.dtype) if values.dtype.kind == "f" else array
    if array.shape[-1] == 1 < len(array):
        array = array[:, 0]
    if array.shape[-1] > MAX_SUBJECTS:
        raise BadValueError(
            argument, f"has {array.shape[-1]:,} rows; the limit is {MAX_SUBJECTS:,}."
        )
    return array


def as_numbers(argument: str, values: ArrayLike) -> Floats:
    """Float64 in the one memory layout that the kernels are compiled for. Missing is NaN."""
    array = as_array(argument, values)
    if array.dtype == np.float64 and array.flags.carray:
        return array
    if array.dtype.kind in "mMcV":
        raise BadValueError(argument, f"has type {array.dtype}; convert it to plain numbers.")
    if array.dtype.kind not in "biuf":
        codes, labels = _distinct(argument, array)
        numbers = [number_or_word(label) for label in labels]
        words = np.array([isinstance(number, str) for number in numbers] + [False])[codes]
        refuse_any(argument, words, array, "not a number.")
        return np.array([*numbers, np.nan])[codes]
    if array.dtype.kind in "iu" and array.itemsize == 8:
        why = (
            "whole numbers past 2⁵³ lose their order as floats. Subtract a constant, or use ranks."
        )
        refuse_any(argument, (array > 2**53) | (array < -(2**53)), array, why)
    return array.astype(np.float64, order="C")


def as_decimals(argument: str, values: ArrayLike) -> Floats:
    """`as_numbers`, with a float32 standing for its shortest decimal: 1.1, not 1.10000002."""
    array = as_array(argument, values)
    if array.dtype.kind == "f" and array.itemsize == 4:
        import pyarrow as pa  # slow to import, and ten times faster at this than numpy

        text = pa.array(array.astype(np.float32).ravel()).cast("large_string")
        return np.array(text.cast("float64")).reshape(array.shape)
    return as_numbers(argument, array)


def as_scores(argument: str, values: Any) -> Floats:
    """Numbers, or the places of ordered categories."""
    if not isinstance(values, np.ndarray):
        values = from_polars(values)
        if getattr(getattr(values, "dtype", None), "ordered", False):
            return _places(argument, getattr(values, "cat", values))
    return as_numbers(argument, values)


def _places(argument: str, ordered: Any) -> Floats:
    """pandas reads any labelled column of Stata's as ordered, with its 99 "Missing" on top."""
    codes, levels = np.asarray(ordered.codes), np.asarray(ordered.categories, object)
    read = [number_or_word(level) for level in levels]
    is_word = np.array([isinstance(each, str) for each in read], bool)
    stray = np.array([says_unknown(level) for level in levels], bool)
    is_mixed = is_word.any() and not all(isinstance(level, str) for level in levels[~is_word])
    if is_mixed and not are_categories(is_word, len(codes)) and is_word.sum() == 1:
        stray |= is_word
    for code in np.flatnonzero(stray):
        why = (
            f"a label that may have no place in the order. Name it in {option('missing')} if it "
            "is missing, or else give the column as numbers."
        )
        refuse_any(argument, codes == code, levels[[code]], why)
    places = [np.nan if each is np.nan else place for place, each in enumerate(read)]
    return np.array([*places, np.nan])[codes]


def name_of(values: Any) -> object:
    """The name that a Series, or a DataFrame of one column, carries; or None."""
    if hasattr(values, "columns"):
        return next(iter(values.columns), None)
    return getattr(values, "name", None)


def from_polars(values: Any) -> Any:
    """A polars Series as pandas', and anything else as it is."""
    if not hasattr(type(values), "to_pandas"):  # a Series would search its index for the name
        return values
    # Beside a null, whole numbers would become floats, and long ones would lose digits.
    if hasattr(values, "has_nulls") and values.dtype.is_integer() and values.has_nulls():
        return values.to_pandas(use_pyarrow_extension_array=True)
    return values.to_pandas()


def as_labels(argument: str, values: Any, identifiers: bool = False) -> Labelled:
    """ "Low" and "low" are one category, but "p1" and "P1" may be one cluster or two."""
    codes, found = _distinct(argument, values)

    def first_with(code: int) -> tuple[int, ...]:
        return tuple(map(int, np.argwhere(codes == code)[0]))

    if identifiers and found.dtype.kind == "f":
        for code in np.flatnonzero(np.abs(np.spacing(found)) > 1)[:1]:
            raise BadCellError(argument, _LOST_DIGITS, first_with(code), found[code])
    if found.dtype.kind in "biufmM":
        return Labelled(codes, found)

    labels: list[str] = []
    places: dict[str, int] = {}
    merged = np.full(len(found) + 1, -1)
    for code, label in enumerate(map(spelling, found)):
        if label.casefold() in MISSING_WORDS:
            continue
        if _ERROR_CELL.fullmatch(label):
            problem = "is a formula's error. Correct it, or leave it empty."
            raise BadCellError(argument, problem, first_with(code), label)
        if identifiers and _ROUNDED.fullmatch(label):
            raise BadCellError(argument, _LOST_DIGITS, first_with(code), label)
        key = meaning(label)
        merged[code] = place = places.setdefault(key, len(labels))
        if place == len(labels):
            labels.append(key if not identifiers and key.lstrip("-").isdecimal() else label)
        elif identifiers and labels[place] != label:
            problem = (
                f"has both {labels[place]!r} and {label!r}. Spell them alike if they are one "
                "cluster, or rename one if they are two."
            )
            raise BadValueError(argument, problem, first_with(code), label)
    return Labelled(merged[codes], np.array(labels, object))


def level_order(values: Any, labels: NDArray[Any]) -> NDArray[np.intp]:
    """That of a factor's own levels; or else numbers by size, and then words."""
    declared = getattr(getattr(values, "dtype", None), "categories", None)
    places = {meaning(level): k for k, level in enumerate([] if declared is None else declared)}
    keys = [(places.get(meaning(label), 0), natural_order(label)) for label in labels]
    return np.array(sorted(range(len(labels)), key=keys.__getitem__), np.intp)


def _distinct(argument: str, values: Any) -> Labelled:
    import pandas as pd  # slow to import, and plain numbers never need it

    values = from_polars(values)
    if isinstance(values, pd.Series):  # numpy would round long whole numbers beside a missing one
        (codes, found), shape = pd.factorize(values), values.shape
    else:
        array = as_array(argument, values)
        if array.dtype.kind == "f" and isinstance(values, list | tuple):
            array = as_array(argument, np.array(values, object))
        (codes, found), shape = pd.factorize(array.ravel()), array.shape
    return Labelled(codes.reshape(shape), np.asarray(found))


def as_indicator(
    role: Role, values: ArrayLike, positive: object, argument: str = ""
) -> Flags | Floats:
    """Booleans, or 0, 1 and NaN if some are missing. Other codes need the `positive` one named.

    Any number of codes can mean censored, but a third code for a truth might mean unverified.
    """
    argument = argument or role
    if positive is None and getattr(getattr(values, "dtype", None), "kind", "f") in "biuf":
        array = as_array(argument, values)
        if array.dtype.kind in "biuf":
            ones = np.equal(array, 1, order="C")
            others = np.count_nonzero(array) - np.count_nonzero(ones)
            if others == 0:
                return ones
            if others == np.count_nonzero(np.isnan(array)):
                return array.astype(np.float64, order="C")

    codes, labels = as_labels(argument, values)
    found = [meaning(label) for label in labels]
    holds = f"holds {shown_labels(labels)}"
    if positive is None and not set(found) <= {"0", "1"}:
        problem = (
            f"{holds}, not just 0/1 or TRUE/FALSE. "
            f"Name the value that counts as 1 with {option(f'{role}_value')}."
        )
        if role == "event" and len(set(found)) > 2:
            problem += (
                " The others are then censored, for a cause-specific result, unless "
                f"{option('competing')} names them."
            )
        raise BadValueError(argument, problem)
    wanted = "1" if positive is None else meaning(positive)
    if positive is not None and wanted not in found and codes.ndim == 1:
        raise BadValueError(argument, f"{holds}, but never {shown_value(positive)}.")
    if role == "truth" and len(set(found)) > 2:
        raise BadValueError(
            argument,
            f"{holds}. Use one value for diseased and one for healthy, and leave the unverified "
            "missing.",
        )
    return np.array([*(label == wanted for label in found), np.nan])[codes]


def shown_value(value: Any) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def shown_labels(labels: Iterable[Any]) -> str:
    return listing(sorted({shown_value(label) for label in labels}))


def refuse_any(argument: str, bad: Flags, values: NDArray[Any], why: str) -> None:
    """Raise for the first bad value, if there is one."""
    if bad.any():
        index = tuple(map(int, np.unravel_index(bad.argmax(), bad.shape)))
        value = np.broadcast_to(values, bad.shape)[index]
        raise BadValueError(argument, f"is {shown_value(value)}: {why}", index, value)


def refuse_outside(argument: str, values: Floats, low: float, high: float, why: str) -> bool:
    """Raise for the first value out of range. Tells whether none is missing, as that is free."""
    if _all_between(values.ravel(), low, high):
        return True
    refuse_any(argument, (values < low) | (values > high), values, why)
    return False


@kernel
def _all_between(values: Floats, low: float, high: float) -> bool:
    inside = 0
    for k in range(values.size):
        inside += (values[k] >= low) & (values[k] <= high)
    return inside == values.size
