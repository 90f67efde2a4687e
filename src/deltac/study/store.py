"""Files that are written whole, say what made them, and are checked when read.

Jobs that write no Parquet, and the Snakefile, import this too. So pyarrow is imported on use.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from deltac.atomic import replacing
from deltac.errors import DeltacError
from deltac.study.plan import FORMAT_VERSION, NUMERICAL_PACKAGES

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa


def versions() -> dict[str, str]:
    packages = "deltac", *NUMERICAL_PACKAGES, "pandas", "pyarrow", "snakemake"
    return {package: version(package) for package in packages}


@contextmanager
def parquet_writer(path: str | Path, schema: "pa.Schema", **settings: Any) -> Iterator[Any]:
    """The settings and the versions go under the metadata key `deltac`."""
    from pyarrow.parquet import ParquetWriter

    made_by = {"format_version": FORMAT_VERSION, "versions": versions()}
    described = schema.with_metadata({"deltac": json.dumps(made_by | settings)})
    labels = [field.name for field in schema if field.type != "double" or "param_" in field.name]
    options = {"use_dictionary": labels, "write_page_checksum": True}
    with replacing(path) as draft, ParquetWriter(draft, described, **options) as writer:
        yield writer


def write_table(path: str | Path, table: "pa.Table", **settings: Any) -> None:
    with parquet_writer(path, table.schema, **settings) as writer:
        writer.write_table(table)


def write_frame(path: str | Path, frame: "pd.DataFrame", **settings: Any) -> None:
    from pyarrow import Table

    write_table(path, Table.from_pandas(frame, preserve_index=False), **settings)


@contextmanager
def _naming_damage(path: str | Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError):
        raise DeltacError(f"{path} is damaged. Delete it, and run snakemake again.") from None


def read_json(path: str | Path) -> dict[str, Any]:
    with _naming_damage(path):
        return json.loads(Path(path).read_bytes())


def read_schema(path: str | Path) -> "pa.Schema":
    from pyarrow.parquet import ParquetFile

    with _naming_damage(path):
        return ParquetFile(path).schema_arrow


def read_table(path: str | Path, columns: list[str] | None = None) -> "pa.Table":
    from pyarrow.parquet import ParquetFile

    with _naming_damage(path):
        return ParquetFile(path, page_checksum_verification=True).read(columns, use_threads=False)


def read_frame(path: str | Path, columns: list[str] | None = None) -> "pd.DataFrame":
    return read_table(path, columns).to_pandas(use_threads=False)


def read_settings(path: str | Path) -> dict[str, Any]:
    return json.loads(read_schema(path).metadata[b"deltac"])


def key_of(path: Path) -> str | None:
    """The key that a JSON or Parquet file was made from. None if it is absent, damaged or old."""
    with suppress(DeltacError, LookupError, TypeError):
        if path.exists():
            return (read_json if path.suffix == ".json" else read_settings)(path)["key"]
    return None
