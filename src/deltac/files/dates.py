"""Cells as dates. All the date columns together settle whether the day or the month is first."""

from datetime import date

import numpy as np
import pandas as pd

from deltac.errors import file_options
from deltac.files.cells import MISSING, as_text, matches, refuse

_YEAR_LAST = r"^(\d\d?)[./-] ?(\d\d?)[./-] ?(\d{4})\b"
_TO_ISO = {"dmy": r"\3-\2-\1", "mdy": r"\3-\1-\2"}
_ISO = r"\d{4}[./-]\d\d?[./-]\d\d?([ T].*)?|\d{8}"
_NAMED_MONTH = r"\d\d?[ .-]*[a-z]{3,9}[ .,-]*\d{4}|[a-z]{3,9}\.? \d\d?,? \d{4}"


def as_dates(cells: pd.DataFrame, order: str | None) -> dict[str, pd.Series]:
    dates, texts = {}, {}
    for name, column in cells.items():
        if column.dtype.kind == "M":
            dates[name] = pd.to_datetime(column, utc=True, cache=False).dt.tz_convert(None)
        else:
            text = as_text(column).str.replace(r"^(\d{8})\.0$", r"\1", regex=True)
            texts[name] = text[~matches(text, MISSING)]
            _refuse_half_converted(column, text)
    readings = [
        {name: _parse(text, candidate) for name, text in texts.items()}
        for candidate in ([order] if order else _TO_ISO)
    ]
    readings.sort(key=lambda reading: sum(column.isna().sum() for column in reading.values()))
    best, other = readings[0], readings[-1]
    for name, text in texts.items():
        refuse(text, best[name].isna(), "is not a date like the rest. Write it as 2020-01-31.")
        if not any(column.hasnans for column in other.values()):
            refuse(
                text,
                best[name] != other[name],
                "may have the day or the month first. Say which with "
                + file_options("date_order", "dmy", "mdy"),
            )
    return dates | {name: column.reindex(cells.index) for name, column in best.items()}


def _parse(text: pd.Series, order: str) -> pd.Series:
    codes, distinct = pd.factorize(text)
    iso = pd.Series(distinct).str.replace(_YEAR_LAST, _TO_ISO[order], regex=True)
    numeric, named = (
        pd.to_datetime(iso.where(matches(iso, form)), format=style, errors="coerce", utc=True)
        for form, style in ((_ISO, "ISO8601"), (_NAMED_MONTH, "mixed"))
    )
    return numeric.fillna(named).dt.tz_convert(None).take(codes).set_axis(text.index)


def _refuse_half_converted(cells: pd.Series, text: pd.Series) -> None:
    """A spreadsheet set to the other order swaps day and month if it can, and leaves the rest."""
    days = [cell.day for cell in cells if isinstance(cell, date)] if cells.dtype == object else []
    if days and np.max(days) <= 12:
        refuse(
            text,
            matches(text, _YEAR_LAST + ".*"),
            "is text among dates whose day and month may have been swapped. Import them again.",
        )
