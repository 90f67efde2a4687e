"""Parquet files."""

from base64 import b64decode
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from deltac.files.cells import FileError, find_columns, numbered

MAX_ROWS = 50_000_000
# Beside a missing value, these would otherwise become floats or objects.
_NULLABLE = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
_NULLABLE[pa.bool_()] = pd.BooleanDtype()


def read_parquet(path: Path, wanted: Sequence[str]) -> pd.DataFrame:
    import pyarrow.parquet as pq

    with pq.ParquetFile(path) as file:
        if file.metadata.num_rows > MAX_ROWS:
            raise FileError(f" is past the limit of {MAX_ROWS:,} rows.")
        stored, metadata = file.schema_arrow.names, file.metadata
        titles = {name: stored[place] for name, place in find_columns(stored, wanted).items()}
        table = file.read(list(set(titles.values())))
    for field in table.schema:
        if pa.types.is_nested(field.type):
            raise FileError(f": column {field.name!r} holds {field.type}, not single values.")
    frame = table.to_pandas(types_mapper=_NULLABLE.get, ignore_metadata=True)
    # The file holds the order of levels that are text, but of numbers only that they had one.
    numeric = [t for t in _ordered_columns(metadata) if t in frame and frame[t].dtype.kind in "iuf"]
    frame = frame.astype(dict.fromkeys(numeric, "category"))
    cells = numbered({name: frame[title] for name, title in titles.items()})
    cells.attrs["lost_order"] = [name for name, title in titles.items() if title in numeric]
    return cells


def _ordered_columns(metadata: Any) -> list[str]:
    if not (written := (metadata.metadata or {}).get(b"ARROW:schema")):
        return []
    schema = pa.ipc.read_schema(pa.py_buffer(b64decode(written)))
    return [field.name for field in schema if getattr(field.type, "ordered", False)]
