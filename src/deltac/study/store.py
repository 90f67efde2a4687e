"""Where a study keeps its work, and how it knows that the work is whole.

Snakemake deletes a job's outputs before it runs, which would throw reusable work away. So a job's
declared output is a *receipt*: the list of the files that it wrote or found, with their sizes.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from deltac.atomic import replacing, write_text
from deltac.errors import DeltacError
from deltac.fingerprint import digest, source_digest
from deltac.simulation import engine
from deltac.simulation.cells import Cell, Columns, Truth
from deltac.study.plan import (
    FORMAT_VERSION,
    NUMERICAL_PACKAGES,
    Part,
    Scenario,
    cell_key,
    truth_key,
)

RESULTS = Path("results")
CACHE = RESULTS / "cache"
REPLICATES = RESULTS / "replicates"
DATASETS = RESULTS / "datasets"
KEYED_PARQUET = "*." + "[0-9a-f]" * 16 + ".parquet"


def receipt_path(stage: str, job: str) -> str:
    return f"{CACHE.as_posix()}/receipts/{stage}/{job}.json"


def receipts_of(stage: str) -> list[Path]:
    return list(Path().glob(receipt_path(stage, "[!.]*")))


def truth_path(cell: Cell) -> Path:
    return CACHE / "truths" / f"{truth_key(cell)}.json"


def part_path(part: Part) -> Path:
    return CACHE / "parts" / f"{part.key}.parquet"


def _collected_key(scenario: Scenario) -> str:
    return digest(scenario.key(), source_digest("study/*.py"))


def replicates_path(scenario: Scenario) -> Path:
    return REPLICATES / f"{scenario.name}.{_collected_key(scenario)}.parquet"


def summary_path(scenario: Scenario) -> Path:
    return CACHE / "summaries" / f"{_collected_key(scenario)}.parquet"


def cell_name(cell: Cell) -> str:
    censoring = f"{cell.censoring}{cell.censoring_pct:g}"
    return f"{cell.model_name}_{censoring}_n{cell.n}_{engine.identity(cell)[:8]}"


def dataset_path(cell: Cell, replicates: int) -> Path:
    key = digest(cell_key(cell), replicates, source_digest("study/datasets.py"))
    return DATASETS / f"{cell_name(cell)}.{key}.parquet"


def read_truth(cell: Cell) -> Truth:
    return json.loads(truth_path(cell).read_text(encoding="utf-8"))


@cache
def provenance() -> dict[str, Any]:
    packages = "deltac", *NUMERICAL_PACKAGES, "pandas", "pyarrow", "snakemake"
    return {"format_version": FORMAT_VERSION, "versions": {p: version(p) for p in packages}}


@contextmanager
def parquet_writer(path: Path, schema: Any, **settings: Any) -> Iterator[Any]:
    """Every Parquet file records its settings and versions, under the metadata key `deltac`."""
    import pyarrow.parquet as pq  # the Snakefile itself reads no Parquet

    described = schema.with_metadata({"deltac": json.dumps(provenance() | settings)})
    labels = [
        field.name for field in schema if field.type != "double" and field.name != "replicate"
    ]
    options = {"use_dictionary": labels, "write_page_checksum": True}
    with replacing(path) as draft, pq.ParquetWriter(draft, described, **options) as writer:
        yield writer


def write_table(path: Path, table: Any, **settings: Any) -> None:
    with parquet_writer(path, table.schema, **settings) as writer:
        writer.write_table(table)


def as_table(columns: Columns) -> Any:
    import pyarrow as pa

    return pa.table(columns)


def read_table(path: Path) -> Any:
    """A damaged file is removed, so that the next run makes it again."""
    import pyarrow.parquet as pq

    try:
        return pq.ParquetFile(path, page_checksum_verification=True).read(use_threads=False)
    except (OSError, ValueError):
        path.unlink(missing_ok=True)
        raise DeltacError(f"{path} was damaged. Run snakemake again to recompute it.") from None


def is_whole(path: Path) -> bool:
    """Whether a cached Parquet or JSON file exists and can be read."""
    try:
        read_table(path) if path.suffix == ".parquet" else json.loads(path.read_bytes())
    except (OSError, ValueError):
        return False
    return True


def write_receipt(receipt: str | Path, files: Iterable[Path]) -> None:
    write_text(receipt, json.dumps({path.as_posix(): path.stat().st_size for path in files}))


def void_if_broken(receipt: Path) -> None:
    """Remove a receipt that lists a missing or resized file, so that its job runs again."""
    if receipt.stat().st_size == 0:  # it vouches for no file
        return
    sizes = json.loads(receipt.read_bytes()) if is_whole(receipt) else {receipt: None}
    for name, size in sizes.items():
        if not Path(name).exists() or Path(name).stat().st_size != size:
            if Path(name).match(KEYED_PARQUET):  # these are trusted wherever they exist
                Path(name).unlink(missing_ok=True)
            receipt.unlink(missing_ok=True)
