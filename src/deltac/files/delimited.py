"""Delimited text. The header is the first line that holds the columns asked for."""

import csv
import io
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from deltac.errors import InputError
from deltac.files.table import Table, find_columns, plain

_DELIMITERS = ",;\t| "
_LINES_ABOVE_HEADER = 100


class Header(NamedTuple):
    line: int  # from 0
    delimiter: str
    titles: list[str]
    found: int  # of the wanted columns


def _split(line: str, delimiter: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=delimiter), [])
    return []


def _first_lines(text: str, count: int) -> list[str]:
    lines = re.finditer(r"[^\r\n]*(?:\r\n|\r|\n|$)", text)
    return [line.group() for line in islice(lines, count)]


def find_header(text: str, wanted: Sequence[str]) -> Header:
    """The best match. A title can name the columns too, so spaces are the last resort."""
    names = set(map(plain, wanted))
    lines = _first_lines(text, _LINES_ABOVE_HEADER + 2)
    headers, fits = [], []
    for delimiter in _DELIMITERS:
        rows = [_split(line, delimiter) for line in lines]
        for number, titles in enumerate(rows):
            below = next((row for row in rows[number + 1 :] if "".join(row).strip()), [])
            found = len(names & set(map(plain, titles)))
            headers.append(Header(number, delimiter, titles, found))
            fits.append((found, delimiter != " ", 1 < len(titles) <= len(below), -number))
    return headers[fits.index(max(fits))]


def read_delimited(path: Path, text: str, wanted: Sequence[str]) -> Table:
    header = find_header(text, wanted)
    lines = _first_lines(text, header.line + _LINES_ABOVE_HEADER)
    above = sum(map(len, lines[: header.line + 1]))
    rows = [_split(line, header.delimiter) for line in lines[header.line + 1 :]]
    titles = _aligned(header.titles, [row for row in rows if "".join(row).strip()])
    positions = find_columns(path, titles, wanted)

    blank: list[pyarrow.csv.InvalidRow] = []
    ragged: list[pyarrow.csv.InvalidRow] = []

    def on_odd_row(row: pyarrow.csv.InvalidRow) -> str:
        (ragged if row.text.strip(_DELIMITERS + '"\x1a') else blank).append(row)
        return "error" if ragged else "skip"

    names = [str(position) for position in range(len(titles))]
    try:
        table = pyarrow.csv.read_csv(
            io.BytesIO((text[above:] or "\n").encode()),
            pyarrow.csv.ReadOptions(use_threads=False, column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=header.delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,  # so that rows keep their numbers
                invalid_row_handler=on_odd_row,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid as error:
        if not ragged:
            raise InputError(f"{path} cannot be read as a table: {error}") from None
        row = ragged[0]
        raise InputError(
            f"{path}, row {header.line + 1 + row.number}: {row.actual_columns} fields where the "
            f"header has {row.expected_columns}: {row.text[:60]!r}. Mend or remove this row."
        ) from None
    numbers = np.delete(np.arange(len(table) + len(blank)), [row.number - 1 for row in blank])
    filled = np.zeros(len(table), np.bool_)
    for column in table.columns:
        if not filled.all():
            filled |= np.asarray(pc.not_equal(pc.utf8_trim_whitespace(column), ""))
    columns = {name: table[position].filter(filled) for name, position in positions.items()}
    return Table(
        path, columns, header.line + 2 + numbers[filled], semicolons=header.delimiter == ";"
    )


def _aligned(titles: list[str], rows: list[list[str]]) -> list[str]:
    """Name the one extra field that each row has if R wrote its name, or a delimiter ends it."""
    if not rows or any(len(row) != len(titles) + 1 for row in rows):
        return titles
    if all(not row[-1].strip() for row in rows):
        return [*titles, ""]
    row_names = {row[0] for row in rows}
    return ["", *titles] if len(row_names) == len(rows) else titles
