"""Open a data file by its extension."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
from charset_normalizer import from_bytes

from deltac.errors import DeltacError, InputError, listing, suggestion
from deltac.files.delimited import find_header, read_delimited
from deltac.files.table import Table, find_columns

MAX_BYTES = 2 * 10**9
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_STATISTICAL = {".dta": "read_dta", ".sas7bdat": "read_sas7bdat", ".xpt": "read_xport"}


def read_table(path: Path, wanted: Sequence[str], sheet: str | None = None) -> Table:
    if not path.exists() or path.is_dir():
        raise InputError(f"There is no file {path}.")
    suffix = path.suffix.lower()
    if suffix != ".parquet" and path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is past the limit of {MAX_BYTES / 1e9:g} GB. Save it as Parquet.")
    if suffix not in {".parquet", *_WORKBOOKS, *_STATISTICAL}:
        text = from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS, threshold=1).best()
        if text is None or not str(text).strip():
            raise InputError(f"{path} is empty, or is not CSV, TSV, Parquet, Excel, Stata or SAS.")
        return read_delimited(path, str(text), wanted)
    try:
        if suffix in _WORKBOOKS:
            return _read_workbook(path, wanted, sheet)
        return (
            _read_parquet(path, wanted) if suffix == ".parquet" else _read_statistical(path, wanted)
        )
    except (DeltacError, MemoryError):
        raise
    except Exception as error:  # each reader has errors of its own for a damaged file
        raise InputError(f"{path} cannot be read as a {suffix} file: {error}") from None


def _read_parquet(path: Path, wanted: Sequence[str]) -> Table:
    import pyarrow.parquet as pq

    file = pq.ParquetFile(path)
    titles = file.schema_arrow.names
    chosen = {name: titles[k] for name, k in find_columns(path, titles, wanted).items()}
    for title in chosen.values():
        if pa.types.is_nested(kind := file.schema_arrow.field(title).type):
            raise InputError(f"{path}: column {title!r} holds {kind}, not single values.")
    table = file.read(list(set(chosen.values())))
    columns = {name: table[title] for name, title in chosen.items()}
    return Table(path, columns, 1 + np.arange(len(table)))


def _read_statistical(path: Path, wanted: Sequence[str]) -> Table:
    """Labelled values are read as their codes."""
    import pyreadstat

    frame, _ = getattr(pyreadstat, _STATISTICAL[path.suffix.lower()])(str(path))
    positions = find_columns(path, list(frame.columns), wanted)
    columns = {
        name: pa.chunked_array([pa.array(frame.iloc[:, k])]) for name, k in positions.items()
    }
    return Table(path, columns, 1 + np.arange(len(frame)))


def _read_workbook(path: Path, wanted: Sequence[str], sheet: str | None) -> Table:
    """A sheet is read as text, so that titles and blank rows are handled in one place."""
    from python_calamine import CalamineWorkbook

    workbook = CalamineWorkbook.from_path(path)
    if sheet is not None and sheet not in workbook.sheet_names:
        raise InputError(
            f"{path} has no sheet {sheet!r}. {suggestion(sheet, workbook.sheet_names)}"
        )
    texts = {}
    for name in [sheet] if sheet else workbook.sheet_names:
        text = io.StringIO()
        csv.writer(text).writerows(
            workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
        )
        texts[name] = text.getvalue()
    found = {name: find_header(text, wanted).found for name, text in texts.items()}
    best = [name for name in texts if found[name] == max(found.values())]
    table = read_delimited(path, texts[best[0]], wanted)
    if len(best) > 1:
        raise InputError(
            f"{path} has these columns in sheets {listing(best)}. Choose with --sheet."
        )
    return table
