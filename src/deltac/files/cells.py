"""What every format shares: finding the columns, telling data from other rows, naming a cell.

Each format gives a DataFrame of cells as the file stores them, indexed by row number.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from charset_normalizer import from_bytes
from numpy.typing import ArrayLike, NDArray

from deltac.errors import BadCellError, InputError, suggestion
from deltac.estimators.spelling import MISSING_WORDS, folded

HEADER_ROWS = 100  # the header is among this many
TEXT = pd.StringDtype("pyarrow", np.nan)
MISSING = "|".join(map(re.escape, sorted(MISSING_WORDS)))
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # the first that fits is the one
_SUMMARY = r"(grand |sub-?)?(totals?|sums?|means?|averages?|medians?) ?(:|\(.*\))?"


class FileError(InputError):
    """The rest of a message that starts with the file's name."""


class NoColumnError(FileError):
    def __init__(self, message: str, column: str = "", titles: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.column, self.titles = column, titles


def decode(content: bytes) -> str:
    fitting = from_bytes(content, cp_isolation=_ENCODINGS, threshold=np.inf)
    return str(min(fitting, key=lambda each: _ENCODINGS.index(each.encoding), default=""))


def numbered(columns: dict[str, Any], value_labels: Mapping[str, Any] = {}) -> pd.DataFrame:
    """The cells of a format that has no header among its rows."""
    cells = pd.DataFrame(columns, copy=False)
    cells.index = pd.RangeIndex(1, len(cells) + 1)
    cells.attrs["value_labels"] = dict(value_labels)
    return cells


def count_found(titles: Iterable[object], wanted: Sequence[str]) -> int:
    return len(set(map(folded, titles)) & set(map(folded, wanted)))


def find_columns(titles: Sequence[str], wanted: Sequence[str]) -> dict[str, int]:
    """Each wanted column's position. Letter case and spacing matter only if they must."""
    positions = {}
    for name in wanted:
        found = [k for k, title in enumerate(titles) if title == name]
        found = found or [k for k, title in enumerate(titles) if folded(title) == folded(name)]
        if not found:
            shown = [" ".join(title.split())[:40] for title in titles if title.strip()]
            raise NoColumnError(f" has no column {name!r}. {suggestion(name, shown)}", name, titles)
        if len(found) > 1:
            raise FileError(f" has {len(found)} columns named {name!r}. Rename one.")
        positions[name] = found[0]
    return positions


def as_text(cells: pd.Series) -> pd.Series:
    return cells.astype(TEXT).fillna("").str.strip()


def matches(text: pd.Series, pattern: str) -> NDArray[np.bool_]:
    """False for a missing cell. pandas would leave some patterns to Python, which is slow."""
    found = pc.match_substring_regex(pa.array(text, pa.large_string()), f"(?is)^({pattern})$")
    return np.asarray(found.fill_null(False))


def refuse(cells: pd.Series, faulty: ArrayLike, problem: str) -> None:
    """Stop at the first faulty cell, if there is one. `cells` are indexed by position."""
    if np.any(faulty):
        first = np.argmax(faulty)
        position, cell = int(cells.index[first]), str(cells.iloc[first])
        raise BadCellError(str(cells.name), problem, (position,), cell)


def data_rows(grid: pd.DataFrame, positions: dict[str, int]) -> pd.DataFrame:
    """The wanted columns of the rows below a header, without blank rows or any of totals."""
    first_filled = as_text(grid.iloc[:, 0])
    for position in grid.columns[1:]:
        if not (blank := first_filled == "").any():
            break
        first_filled[blank] = as_text(grid[position][blank])
    summary = matches(first_filled, _SUMMARY)
    # Among other words that repeat, "Total" is a category, such as a kind of surgery.
    if summary.any() and (first_filled[summary].is_unique or first_filled[~summary].is_unique):
        row = first_filled.index[summary][0]
        raise FileError(f", row {row} is labelled {first_filled[row]!r}: a summary. Remove it.")
    columns = {name: grid[position] for name, position in positions.items()}
    return pd.DataFrame(columns, copy=False)[first_filled != ""]
