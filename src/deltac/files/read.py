"""Read the named columns of a user's file, whose extension gives its format."""

import bz2
import gzip
import io
import lzma
import os
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from deltac.errors import BadCellError, InputError, naming_rows, option
from deltac.estimators.spelling import folded, spelling
from deltac.files.cells import FileError
from deltac.files.dates import as_dates
from deltac.files.delimited import read_delimited
from deltac.files.labels import as_categories
from deltac.files.missing import codes_of, without_codes
from deltac.files.moments import as_moments
from deltac.files.numbers import as_numbers, holds_numbers, refuse_totals
from deltac.files.parquet import read_parquet
from deltac.files.rds import read_rds
from deltac.files.statistical import STATISTICAL, read_statistical
from deltac.files.workbook import read_workbook

MAX_BYTES = 2 * 10**9
_WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_COMPRESSIONS = {b"\x1f\x8b": gzip, b"\xfd7zXZ": lzma}
_COMPRESSIONS |= {b"BZh%d" % level: bz2 for level in range(1, 10)}


def read_file(
    path: str | os.PathLike[str],
    *,
    numbers: Sequence[str] = (),
    labels: Sequence[str] = (),
    identifiers: Sequence[str] = (),
    dates: Sequence[str] = (),
    either: Sequence[str] = (),
    moments: Sequence[str] = (),
    missing: Any = (),
    sheet: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
) -> pd.DataFrame:
    """Every row that is not blank, indexed by its number in the file.

    `labels` and `identifiers` become categories of text, `either` numbers or labels as its cells
    suggest, and `moments` all dates or all numbers, such as ages. `missing` is as for `evaluate`.
    `attrs` has the "file" as given, its absolute "path", and "value_labels" by column and code.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f"Use {option('decimal', '.')} or {option('decimal', ',')}")
    if date_order not in (None, "dmy", "mdy"):
        raise InputError(f"Use {option('date_order', 'dmy')} or {option('date_order', 'mdy')}")
    wanted = list(dict.fromkeys([*numbers, *either, *dates, *moments, *identifiers, *labels]))
    if not wanted:
        raise InputError("Name the columns to read, as numbers=, labels= and so on.")
    try:
        cells = _read_cells(Path(path), wanted, sheet)
        if cells.empty:
            raise FileError(" has no rows of data.")
        rows, about = cells.index.rename("row"), cells.attrs
        if lost := [name for name in numbers if name in about.get("lost_order", ())]:
            raise FileError(
                f": column {lost[0]!r} was ordered categories of numbers, whose order Parquet does "
                "not keep. Save its levels as text, or save their ranks as plain numbers."
            )
        value_labels, semicolons = about.get("value_labels", {}), about.get("semicolons", False)
        codes = {name: codes_of(missing, name, value_labels.get(name, {})) for name in wanted}
        cells = _blanked(dict(cells.reset_index(drop=True).items()), codes)
        numeric = [
            name
            for name in wanted
            if name in numbers or (name in either and holds_numbers(cells[name]))
        ]
        with naming_rows(str(path), rows):
            columns: dict[str, Any] = as_numbers(cells[numeric], decimal, semicolons)
            refuse_totals(
                pd.DataFrame(columns, cells.index).select_dtypes("floating").set_axis(rows)
            )
            if dates:
                columns = as_dates(cells[list(dict.fromkeys(dates))], date_order) | columns
            if moments:
                ends = cells[list(dict.fromkeys(moments))]
                columns = as_moments(ends, date_order, decimal, semicolons) | columns
            for name in wanted:
                if name not in columns:
                    is_identifier = name in identifiers and name not in either
                    columns[name] = pd.Series(as_categories(cells[name], is_identifier))
    except FileError as error:
        error.args = (f"{path}{error}",)
        raise error from None
    except BadCellError as error:
        if folded(error.value) == folded(error.argument):
            raise InputError(f"{path}, row {error.row} repeats the header. Remove it.") from None
        raise
    frame = _blanked(columns, codes)[wanted].set_axis(rows)  # -99.000 is a code only once read
    frame.attrs["file"], frame.attrs["path"] = str(path), os.path.realpath(path)
    frame.attrs["value_labels"] = {
        name: {code if name in numeric else spelling(code): label for code, label in given.items()}
        for name, given in value_labels.items()
    }
    return frame


def _blanked(columns: dict[str, pd.Series], codes: dict[str, list[str]]) -> pd.DataFrame:
    kept = {name: without_codes(column, codes[name]) for name, column in columns.items()}
    return pd.DataFrame(kept, copy=False)


def _read_cells(path: Path, wanted: Sequence[str], sheet: str | None) -> pd.DataFrame:
    suffix = path.suffix.lower()
    try:
        if not path.exists() or path.is_dir():
            raise InputError(f"There is no file {path}.")
        if suffix == ".parquet":
            return read_parquet(path, wanted)
        _check_size(path.stat().st_size, MAX_BYTES)
        if suffix in STATISTICAL:
            return read_statistical(path, wanted)
        if suffix in _WORKBOOKS:
            if zipfile.is_zipfile(path):
                with zipfile.ZipFile(path) as archive:
                    unpacked = sum(part.file_size for part in archive.infolist())
                _check_size(unpacked, _most_unpacked(path.stat().st_size))
            return read_workbook(path, wanted, sheet)
        return (read_rds if suffix == ".rds" else read_delimited)(_unpack(path), wanted)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        raise FileError(f" cannot be read as a {suffix or 'text'} file: {error}") from None


def _unpack(path: Path) -> bytes:
    content = path.read_bytes()
    for signature, compression in _COMPRESSIONS.items():
        if content.startswith(signature):
            limit = _most_unpacked(len(content))
            content = compression.open(io.BytesIO(content)).read(limit + 1)
            _check_size(len(content), limit)
    return content


def _most_unpacked(size: int) -> int:
    """Data seldom shrink a hundredfold, so a small file that swells without end stops early."""
    return min(MAX_BYTES, 10**8 + 100 * size)


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise FileError(f" holds data past the limit of {limit / 1e9:.2g} GB. Save it as Parquet.")
