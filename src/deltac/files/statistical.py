"""Stata, SPSS and SAS files."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd

from deltac.files.cells import decode, find_columns, numbered

STATISTICAL = {".dta": "dta", ".sav": "sav", ".sas7bdat": "sas7bdat", ".xpt": "xport"}
# Only its display format makes a number a date, and pyreadstat knows only the commonest.
_DATE = r"%-?t?d.*|([AEJS]?DATE|DDMMYY|MMDDYY|YYMMDD|WORDDAT|WEEKDAT|MONYY|\w+8601DA)[A-Z]?[\d.]*"
_DATETIME = r"%-?t[cC].*|(DATETIME|DATEAMPM|YMDHMS|\w+8601DT)[\d.]*"
_PERIODS_IN_YEAR = {"%tw": 52, "%tm": 12, "%tq": 4, "%th": 2}  # Stata counts them from 1960
_SECONDS_IN_YEAR = 31_557_600


def read_statistical(path: Path, wanted: Sequence[str]) -> pd.DataFrame:
    """Labelled values are read as their codes, and user-defined missing values as missing."""
    import pyreadstat

    kind = STATISTICAL[path.suffix.lower()]
    # Stata and XPORT files may hold text in any encoding, and one odd letter would stop pyreadstat.
    # Latin-1 hands over the bytes, so that only the text in use is decoded.
    encoding = "latin1" if kind in ("dta", "xport") else None
    read = partial(getattr(pyreadstat, f"read_{kind}"), str(path), encoding=encoding)

    def decoded(cell: Any) -> Any:
        is_bytes = encoding and isinstance(cell, str) and not cell.isascii()
        return decode(cell.encode("latin1", "backslashreplace")) if is_bytes else cell

    about = read(metadataonly=True)[1]
    stored, formats = about.column_names, about.original_variable_types
    positions = find_columns([decoded(title) for title in stored], wanted)
    frame, about = read(
        usecols=[stored[position] for position in set(positions.values())],
        extra_date_formats=_matching(_DATE, formats.values()),
        extra_datetime_formats=_matching(_DATETIME, formats.values()),
    )
    columns, labels = {}, {}
    for name, position in positions.items():
        column = frame[title := stored[position]]
        if about.readstat_variable_types[title] == "string":
            column = column.map(cache(decoded))
        elif periods := _PERIODS_IN_YEAR.get(str(formats[title])[:3]):
            seconds = column.astype(float) * (_SECONDS_IN_YEAR // periods)  # equal, to keep ties
            column = pd.Timestamp("1960-01-01") + pd.to_timedelta(seconds, "s")
        elif about.readstat_variable_types[title] == "float" and column.dtype == float:
            column = column.astype("float32")  # widened, 1.1 would no longer be 1.1
        columns[name] = column
        if given := about.variable_value_labels.get(title):
            labels[name] = {code: decoded(label) for code, label in given.items()}
    return numbered(columns, labels)


def _matching(pattern: str, formats: Iterable[str | None]) -> list[str]:
    return [each for each in formats if each and re.fullmatch(pattern, each)]
