"""Cells as numbers. A number that could be read in two ways is an error."""

from contextlib import suppress
from numbers import Number

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from deltac.errors import BadValueError, file_options
from deltac.estimators.spelling import are_categories
from deltac.files.cells import MISSING, FileError, as_text, matches, refuse

_TOO_LARGE = "is too large to be held exactly. Subtract a constant from the column."


def _pattern(decimal: str) -> str:
    """A number with this decimal mark; the other mark may group thousands."""
    group = f"[{',' if decimal == '.' else '.'} '’\u00a0\u202f]"
    whole = rf"\d+|[1-9]\d{{0,2}}({group}\d{{3}})+"
    return rf"[-+−]?((({whole})([{decimal}]\d*)?|[{decimal}]\d+)(e[-+−]?\d+)?|inf(inity)?)"


def holds_numbers(cells: pd.Series) -> bool:
    """Whether a covariate is numbers, not categories."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return False
    if cells.dtype.kind != "O":
        return True
    return not are_categories(_are_words(as_text(cells.drop_duplicates())), len(cells))


def mostly_numbers(cells: pd.Series) -> bool:
    is_word = _are_words(as_text(cells))
    return bool(2 * is_word.sum() <= len(is_word))


def _are_words(text: pd.Series) -> NDArray[np.bool_]:
    """For each cell that is filled."""
    return ~matches(text[~matches(text, MISSING)], f"{_pattern('.')}|{_pattern(',')}|true|false")


def as_numbers(cells: pd.DataFrame, decimal: str | None, semicolons: bool) -> dict[str, pd.Series]:
    """NaN for what is missing. Only text is parsed, so a number in a workbook is never changed."""
    numbers, texts = {}, {}
    for name, column in cells.items():
        if column.dtype == object and pd.api.types.infer_dtype(column) == "timedelta":
            column = pd.to_timedelta(column)
        if column.dtype.kind == "M":
            raise BadValueError(name, "holds dates, not numbers.")
        if column.dtype.kind in "fm" or getattr(column.dtype, "ordered", False):
            numbers[name] = column
        elif column.dtype.kind in "biu":
            numbers[name] = column.astype(float)
        elif column.dtype == object:
            typed = np.array([isinstance(cell, Number | np.bool_) for cell in column], bool)
            numbers[name] = column.where(typed).astype(float)
            texts[name] = as_text(column[~typed])
        else:
            texts[name] = as_text(column)
    for name, values in _parse(texts, decimal, semicolons).items():
        parsed = pd.Series(values, texts[name].index, copy=False)
        numbers[name] = numbers[name].fillna(parsed) if name in numbers else parsed
    for name, values in numbers.items():
        if values.dtype == float and (large := values.abs() >= 2**53).any():
            given = as_text(cells[name][large].astype(object))
            refuse(given, matches(given, r"[-+]?\d+"), _TOO_LARGE)
    return numbers


def _parse(
    texts: dict[str, pd.Series], decimal: str | None, semicolons: bool
) -> dict[str, NDArray[np.float64]]:
    """A column that leaves its decimal mark open follows the others."""
    # Files with semicolons come from places where a point may group thousands.
    if decimal == "." or not (decimal or semicolons):
        with suppress(pa.ArrowInvalid):  # the usual file: plain numbers, with a few gaps
            return {name: _cast(text, text.isin(["", "NA"])) for name, text in texts.items()}
    texts = {name: _with_truths_as_digits(text) for name, text in texts.items()}
    missing = {name: matches(text, MISSING) for name, text in texts.items()}
    marks = {name: _possible_marks(text, missing[name], decimal) for name, text in texts.items()}
    settled = {possible for possible in marks.values() if len(possible) == 1}
    numbers = {}
    for name, text in texts.items():
        mark = marks[name] if len(settled) != 1 else min(settled)
        if len(mark) > 1:
            refuse(
                text,
                ~missing[name] & matches(text, ".*[.,].*" if semicolons else ".*,.*"),
                "may have a decimal or a thousands mark. Name the decimal mark with "
                + file_options("decimal", ".", ","),
            )
        digits = text.str.replace(f"[^0-9a-zA-Z{mark[0]}−-]", "", regex=True)
        numbers[name] = _cast(digits.str.replace(",", ".").str.replace("−", "-"), missing[name])
    return numbers


def _with_truths_as_digits(text: pd.Series) -> pd.Series:
    if not (truths := matches(text, "true|false")).any():
        return text
    return text.mask(truths, "0").mask(matches(text, "true"), "1")


def _possible_marks(text: pd.Series, missing: NDArray[np.bool_], decimal: str | None) -> str:
    fits = {mark: missing | matches(text, _pattern(mark)) for mark in ".,"}
    if possible := "".join(mark for mark in decimal or ".," if fits[mark].all()):
        return possible
    refuse(text, ~(fits["."] | fits[","]), "is not a number. Correct it, or leave the cell empty.")
    usual = decimal or max(fits, key=lambda mark: fits[mark].sum())
    refuse(text, ~fits[usual], f"has another decimal mark than {usual!r}. Use one mark throughout.")
    return usual


def _cast(text: pd.Series, missing: pd.Series | NDArray[np.bool_]) -> NDArray[np.float64]:
    cells = pa.array(text)
    if missing.any():
        cells = pc.if_else(np.asarray(missing), None, cells)
    return np.array(cells.cast("float64"))


def refuse_totals(numbers: pd.DataFrame) -> None:
    """A first or last row that holds each column's sum, and dwarfs the rest in one of them."""
    for end, rest in ((-1, slice(-1)), (0, slice(1, None))) if len(numbers) > 5 else ():
        row = numbers.iloc[end].dropna()
        others = numbers.iloc[rest][row.index]
        with np.errstate(all="ignore"):  # scores may be infinite
            sums = all(np.isclose(row[name], others[name].sum(), rtol=0.005) for name in others)
        if sums and (np.isfinite(row) & (row.abs() > 2 * others.abs().max())).any():
            raise FileError(f", row {row.name} holds the totals of the columns. Remove it.")
