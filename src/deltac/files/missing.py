"""The user's own codes for a missing value, such as -99."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from deltac.errors import InputError, option
from deltac.estimators.spelling import meaning, number_or_word, spelling
from deltac.files.cells import as_text, matches


def codes_of(missing: Any, column: str, labels: Mapping[Any, str]) -> list[str]:
    """`missing` holds codes or their labels, for every column or as a mapping by column."""
    if isinstance(missing, Mapping):
        missing = missing.get(column)
    if not pd.api.types.is_list_like(missing):
        missing = [] if missing is None else [missing]
    given = list(missing)
    if any(map(pd.api.types.is_list_like, given)):
        raise InputError(f"{option('missing')} takes codes, or a mapping of columns to codes.")
    meanings = set(map(meaning, given))
    labelled = [code for code, label in labels.items() if meaning(label) in meanings]
    return [spelling(code) for code in (*given, *labelled)]


def without_codes(cells: pd.Series, codes: list[str]) -> pd.Series:
    if not codes:
        return cells
    if cells.dtype.kind in "iuf":
        read = (number_or_word(code.replace(",", ".")) for code in codes)
        numbers = np.array([number for number in read if not isinstance(number, str)])
        coded = cells.isin(numbers.astype(np.float32) if cells.dtype == np.float32 else numbers)
        # As floats, long identifiers would lose their last digits.
        cells = cells.convert_dtypes() if cells.dtype.kind != "f" and coded.any() else cells
    else:
        pattern = f"({'|'.join(map(re.escape, codes))})([.,]00?| 00:00:00| days)?"
        coded = matches(as_text(cells), pattern)
    return cells.mask(coded) if coded.any() else cells
