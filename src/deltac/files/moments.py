"""The start and the end of follow-up: dates, or numbers such as ages."""

import pandas as pd

from deltac.files.dates import as_dates
from deltac.files.numbers import as_numbers, mostly_numbers

# Whole numbers of these sizes are dates without their marks, from 202001 to 20200131235959.
_COMPACT_DATES = (1e5, 1e8), (1.9e11, 2.1e11), (1.9e13, 2.1e13)


def as_moments(
    cells: pd.DataFrame,
    date_order: str | None = None,
    decimal: str | None = None,
    semicolons: bool = False,
) -> dict[str, pd.Series]:
    if all(_is_not_dates(column) for _, column in cells.items()):
        return as_numbers(cells, decimal, semicolons)
    return as_dates(cells, date_order)


def _is_not_dates(column: pd.Series) -> bool:
    some = column.dropna().iloc[:: len(column) // 1000 + 1]
    if some.dtype.kind in "mM":
        return bool(some.dtype.kind == "m")
    numbers = pd.to_numeric(some.astype(object), errors="coerce").dropna().astype(float)
    whole = numbers[numbers == numbers.round()]
    compact = sum(whole.between(*span).sum() for span in _COMPACT_DATES)
    return mostly_numbers(some) and 2 * compact <= len(numbers)
