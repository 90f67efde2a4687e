"""A file's cells as numbers or labels. A number that could be read in two ways is an error."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from deltac.errors import InputError
from deltac.estimators.inputs import MISSING_WORDS
from deltac.files.table import Table

_MISSING = f"^({'|'.join(map(re.escape, sorted(MISSING_WORDS)))})$"
_GROUPED = r"[1-9]\d{0,2}(GROUP\d{3})+"


def _number(decimal: str) -> str:
    """The pattern of a number with this decimal mark; the other mark may group thousands."""
    whole = r"\d+|" + _GROUPED.replace(
        "GROUP", f"[{',' if decimal == '.' else '.'} '’\u00a0\u202f]"
    )
    return rf"^[-+]?(({whole})([{decimal}]\d*)?|[{decimal}]\d+)(e[-+]?\d+)?$"


def _matches(cells: Any, pattern: str) -> NDArray[np.bool_]:
    return np.asarray(pc.match_substring_regex(cells, pattern, ignore_case=True))


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Trimmed, with an empty string for what is missing."""
    return pc.utf8_trim_whitespace(column.cast("large_string").fill_null(""))


def labels(table: Table, name: str) -> tuple[NDArray[np.intp], NDArray[np.object_]]:
    """Each row's code, and the label of each code: None if it is missing."""
    encoded = pc.dictionary_encode(_as_text(table.columns[name]).combine_chunks())
    distinct = np.array(encoded.dictionary.to_pylist(), object)
    distinct[_matches(encoded.dictionary, _MISSING)] = None
    return np.asarray(encoded.indices), distinct


def numbers(table: Table, names: Collection[str]) -> dict[str, NDArray[np.float64]]:
    """NaN for what is missing. A column that leaves its decimal mark open follows the others."""
    read, texts = {}, {}
    for name in names:
        column = table.columns[name]
        if pa.types.is_temporal(column.type):
            raise InputError(f"{table.path}: column {name!r} holds {column.type}, not numbers.")
        if (
            pa.types.is_floating(column.type)
            or pa.types.is_integer(column.type)
            or column.type == "bool"
        ):
            with_gaps = column.null_count > 0  # whole numbers stay whole, for the library to check
            read[name] = np.asarray(column.cast("float64", safe=False) if with_gaps else column)
        else:
            texts[name] = pc.replace_substring(_as_text(column), "−", "-")
    commas = any(pc.any(pc.match_substring(cells, ",")).as_py() for cells in texts.values())
    if not (commas or table.semicolons or table.decimal == ","):
        for name in list(texts):
            with suppress(pa.ArrowInvalid):  # the usual column: plain numbers, with a few gaps
                gaps = pc.is_in(texts[name], pa.array(["", "NA"]))
                read[name] = np.asarray(pc.if_else(gaps, None, texts[name]).cast("float64"))
                del texts[name]

    missing = {name: _matches(cells, _MISSING) for name, cells in texts.items()}
    fits = {
        name: {
            mark: missing[name] | _matches(cells, _number(mark)) for mark in table.decimal or ".,"
        }
        for name, cells in texts.items()
    }
    marks = {name: _possible_marks(table, name, fits[name]) for name in texts}
    shown = {mark for possible in marks.values() if len(possible) == 1 for mark in possible}
    for name, cells in texts.items():
        possible = marks[name] & shown if len(marks[name]) > 1 and len(shown) == 1 else marks[name]
        read[name] = _convert(table, name, cells, missing[name], possible)
    return read


def _possible_marks(table: Table, name: str, fits: dict[str, NDArray[np.bool_]]) -> set[str]:
    if possible := {mark for mark, fit in fits.items() if fit.all()}:
        return possible
    stray = ~np.any(list(fits.values()), axis=0)
    index = int((stray if stray.any() else ~max(fits.values(), key=np.count_nonzero)).argmax())
    problem = "is not a finite number" if stray.any() else "has another decimal mark than the rest"
    raise InputError(
        f"{table.place(name, index)}: {table.columns[name][index].as_py()!r} {problem}."
    )


def _convert(
    table: Table, name: str, cells: Any, missing: NDArray[np.bool_], marks: set[str]
) -> NDArray[np.float64]:
    if len(marks) > 1:
        doubtful = ~missing & _matches(cells, "[.,]" if table.semicolons else ",")
        if doubtful.any():
            index = int(doubtful.argmax())
            raise InputError(
                f"{table.place(name, index)}: the mark in {cells[index].as_py()!r} may be a "
                "decimal or a thousands mark. Name the decimal one with --decimal . or --decimal ,"
            )
    decimal = "." if "." in marks else ","
    digits = pc.replace_substring_regex(cells, rf"[^\deE+{decimal}-]", "")
    digits = pc.replace_substring_regex(pc.replace_substring(digits, ",", "."), r"^\.?$", "0")
    return np.where(missing, np.nan, np.asarray(digits.cast("float64")))
