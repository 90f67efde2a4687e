"""The columns that a user asked for, and how their names are matched."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from deltac.errors import InputError, suggestion


class Table(NamedTuple):
    path: Path
    columns: dict[str, pa.ChunkedArray]  # by the name that the user gave
    rows: NDArray[np.int64]  # each one's number, as a spreadsheet would show it
    decimal: str | None = None  # the decimal mark, if it is known
    semicolons: bool = False  # such files come from places where a point may group thousands

    def place(self, name: str, index: int) -> str:
        return f"{self.path}, row {self.rows[index]}, column {name!r}"


def plain(name: str) -> str:
    """One spelling for names that differ in letter case, spacing or how an accent is stored."""
    return " ".join(normalize("NFC", name).replace("_", " ").split()).casefold()


def find_columns(path: Path, header: Sequence[str], wanted: Sequence[str]) -> dict[str, int]:
    """Each wanted column's position. Letter case and spacing matter only if they must."""
    positions = {}
    for name in wanted:
        found = [k for k, title in enumerate(header) if title == name]
        found = found or [k for k, title in enumerate(header) if plain(title) == plain(name)]
        if not found:
            titles = [title.strip() for title in header if title.strip()]
            raise InputError(f"{path} has no column {name!r}. {suggestion(name, titles)}")
        if len(found) > 1:
            raise InputError(f"{path} has {len(found)} columns named {name!r}. Rename one.")
        positions[name] = found[0]
    return positions
