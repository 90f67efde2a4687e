"""What results of formats 1 and 2 need: to draw their data again, and to be replaced by a run."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from deltac.errors import DeltacError
from deltac.fingerprint import file_digest
from deltac.simulation import dependencies
from deltac.simulation.cells import Cell, is_users
from deltac.study import store

RECORDS = ".records"  # format 2 noted here what each job wrote and read


def is_unchanged(name: str, fields: Mapping[str, Any]) -> bool:
    """Whether a cell's code is what made the results in the working folder."""
    cell = Cell.from_json(fields)
    own = [each.rpartition(":")[0] for each in (cell.model, cell.censoring) if is_users(each)]
    if not own:
        return dependencies.of_cell(cell).digest == cell.user_code
    if "user_code" not in fields:  # format 1 named a model by its text
        return cell._replace(user_code=Path(own[0]).read_text(encoding="utf-8")).name == name
    read: dict[str, str] = {}
    for record in Path("results", RECORDS, "truths").glob("*.json"):
        read |= json.loads(record.read_bytes())[2]
    files = {*map(Path, own), *dependencies.of_cell(cell).files}
    return all(file_digest(file) == read[str(file)] for file in files if str(file) in read)


def blocks_in(folder: Path) -> list[Path]:
    """Format 2 named a block by its first replicate."""
    return [path for path in folder.glob("*.parquet") if re.fullmatch(r"\d{7}", path.stem)]


def leftovers(results: Path) -> Iterator[Path]:
    """The files that only an earlier format has."""
    for record in (results / RECORDS).rglob("*.json"):
        yield record
        job = record.relative_to(results / RECORDS)
        if job.parts[0] not in ("truths", "summary", "study_report.json"):
            yield results / "logs" / job.with_suffix(".log")
    yield results / "replicates" / "+columns.parquet"
    yield from filter(_is_of_format_1, results.glob(f"*/*.{'[0-9a-f]' * 16}.parquet"))


def _is_of_format_1(path: Path) -> bool:
    """It named a file by its scenario or cell and a digest. A renamed copy is not one."""
    name = path.name.rsplit(".", 2)[0]
    with suppress(DeltacError, LookupError, TypeError):
        if path.parent.name == "replicates":
            return store.read_table(path, ["scenario"])[0][0].as_py() == name
        cell = Cell.from_json(store.read_settings(path)["cell"])
        return path.parent.name == "datasets" and name[:-8] == cell.name[:-8]
    return False
