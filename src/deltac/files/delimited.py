"""Delimited text. The header is the first row that holds the columns asked for."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from itertools import islice
from statistics import mode

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from deltac.files.cells import (
    HEADER_ROWS,
    TEXT,
    FileError,
    as_text,
    count_found,
    data_rows,
    decode,
    find_columns,
    matches,
)

_DELIMITERS = ",;\t| "
_NUMBER = r"[-+]?\d[\d.,]*"
_FRACTION = r"[-+]?\d*[.,]\d+"
_OPEN_QUOTE = "opens a quote that runs on into the next rows. Close or remove the quote."


def read_delimited(content: bytes, wanted: Sequence[str]) -> pd.DataFrame:
    content = decode(content).rstrip("\r\n\x1a").encode()
    delimiter, header, titles, width = _find_header(content, wanted)
    if not content.strip() or (b"\0" in content[:1000] and not count_found(titles, wanted)):
        raise FileError(" is empty, or is not CSV, Excel, Parquet, Stata, SPSS, SAS or RDS.")
    positions = find_columns(titles, wanted)
    if any(_holds_rows(title, delimiter, width) for title in titles):
        raise FileError(f", row {header} {_OPEN_QUOTE}")

    untitled = width > len(titles)
    used = range(width) if untitled else sorted({0, *positions.values()})
    grid, rows = _parse(content, delimiter, header, width, used)
    wrapped = b'"' in content and max(content.count(b"\n"), content.count(b"\r")) >= rows
    if wrapped or (as_text(grid[0]) == "").any():  # then the other columns matter too
        grid, _ = _parse(content, delimiter, header, width, range(width))
    for position in grid.columns if wrapped else ():
        for row, cell in grid[position][grid[position].str.contains("[\r\n]")].items():
            if _holds_rows(cell, delimiter, width):
                raise FileError(f", row {row} {_OPEN_QUOTE}")
    quoted_first = content.count(b'\n"') >= len(grid.dropna(how="all")) if untitled else False
    if untitled and _has_row_names(grid, positions.values(), quoted_first, delimiter):
        positions = {name: position + 1 for name, position in positions.items()}
    cells = data_rows(grid, positions)
    cells.attrs["semicolons"] = delimiter == ";"
    return cells


def _find_header(content: bytes, wanted: Sequence[str]) -> tuple[str, int, list[str], int]:
    """The delimiter, the header's row number, its titles, and the fields in a row of data."""
    candidates = []
    for delimiter in _DELIMITERS:
        lines = io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")
        rows: list[list[str]] = []
        with suppress(csv.Error):  # an endless field, as the wrong delimiter can make
            rows.extend(islice(csv.reader(lines, delimiter=delimiter), HEADER_ROWS + 20))
        widths = [len(row) if "".join(row).strip() else 0 for row in rows]
        for number, titles in enumerate(rows[: HEADER_ROWS + 1] or [[]], 1):
            width = mode([width for width in widths[number:] if width] or [len(titles)])
            aligned = width <= len(titles) + 1 and not "".join(titles[width:]).strip()
            # A title above the table can name the columns too, so spaces are the last resort.
            fit = count_found(titles, wanted), delimiter != " ", aligned and width > 1, -number
            candidates.append((fit, (delimiter, number, titles, width if aligned else len(titles))))
    return max(candidates, key=lambda candidate: candidate[0])[1]


def _parse(
    content: bytes, delimiter: str, header: int, width: int, used: Iterable[int]
) -> tuple[pd.DataFrame, int]:
    """The text below the header, missing where a field has no characters, and the count of rows."""
    skipped, ragged = [], []

    def on_odd_row(row: pyarrow.csv.InvalidRow) -> str:
        if row.number > header and row.text.replace('""', "").strip(_DELIMITERS):
            ragged.append(row)
            return "error"
        skipped.append(row.number - 1)
        return "skip"

    names = [str(position) for position in used]
    quoted = b'"' in content
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(
                use_threads=False,  # or odd rows have no numbers
                block_size=len(content) if quoted else 1 << 22,  # a quote must fit in one
                column_names=[str(position) for position in range(width)],
            ),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=quoted,
                ignore_empty_lines=False,  # so that rows keep their numbers
                invalid_row_handler=on_odd_row,
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=names,
                column_types=dict.fromkeys(names, pa.large_string()),
                null_values=[""],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        if not ragged:
            raise
        row = ragged[0]
        if _holds_rows(row.text, delimiter, 2 * width - 1):
            raise FileError(f", row {row.number} {_OPEN_QUOTE}") from None
        hint = ", or look for a stray quote above" if quoted else ""
        raise FileError(
            f", row {row.number}: {row.actual_columns} fields where the table has {width}: "
            f"{row.text[:60]!r}. Mend or remove it{hint}."
        ) from None
    rows = len(table) + len(skipped)
    grid = table.to_pandas(types_mapper=lambda _: TEXT).rename(columns=int)
    grid.index = np.delete(np.arange(1, rows + 1), skipped)
    return grid.loc[header + 1 :], rows


def _holds_rows(cell: str, delimiter: str, width: int) -> bool:
    """Whether text with a line break has a row's fields and numbers, which a note has not."""
    fields = re.split(f"[{delimiter}\r\n]", cell[:100_000])
    numbers = sum(bool(re.fullmatch(_NUMBER, field.strip(' "'))) for field in fields)
    return bool(re.search("[\r\n]", cell)) and cell.count(delimiter) >= width - 1 and numbers > 1


def _has_row_names(
    grid: pd.DataFrame, wanted: Collection[int], quoted_first: bool, delimiter: str
) -> bool:
    """Rows have one field more than the header: R's row name first, or nothing last."""
    grid = grid.dropna(how="all")
    first, last = grid.iloc[:, 0], grid.iloc[:, -1]
    last_is_wanted = grid.shape[1] - 2 in wanted
    filled = as_text(last) != ""
    could_be_names = (
        first.is_unique
        and not matches(first.fillna(""), "|" + _FRACTION).any()
        and (filled.any() or not last_is_wanted)
    )
    # Identifiers before an untitled last column look the same, but for R's quotes. And no
    # column that is analysed counts the rows.
    counts_rows = (pd.to_numeric(first, errors="coerce").diff().iloc[1:] == 1).all()
    are_names = quoted_first or (0 in wanted and counts_rows)
    if could_be_names and are_names and last.notna().mean() > 0.5:
        return True
    if could_be_names or filled.any():
        raise FileError(
            f", row {filled.idxmax()} has one field more than the header. If rows start with row "
            f"names, put {delimiter!r} at the start of the header; if not, put it at the end."
        )
    return False
