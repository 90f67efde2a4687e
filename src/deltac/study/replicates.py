"""A block of replicates: a row for each cell, method, target and replicate, in that order."""

import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from deltac.simulation import engine
from deltac.simulation.cells import Cell, Truth, short_name
from deltac.simulation.kinds import NUMBERS
from deltac.study import store
from deltac.study.blocks import Block
from deltac.study.columns import further_column
from deltac.study.plan import Line, Scenario
from deltac.study.truths import read_truths

_LABELS = {
    **dict.fromkeys(("scenario", "cell", "model", "censoring"), pa.string()),
    "censoring_pct": pa.float64(),
    "n": pa.int64(),
    **dict.fromkeys(("measure", "method", "target"), pa.string()),
}
_RESULTS = {
    "replicate": pa.int64(),
    "failed": pa.bool_(),
    **dict.fromkeys(NUMBERS, pa.float64()),
    "error": pa.string(),
}


def schema(scenario: Scenario, further: Iterable[str]) -> pa.Schema:
    """The same for a whole study, as polars and R want of the files in one folder."""
    parameters = {
        f"param_{name}": pa.string() if isinstance(default, str) else pa.float64()
        for name, default in sorted(scenario.study_parameters.items())
    }
    return pa.schema(_LABELS | _RESULTS | parameters | dict.fromkeys(sorted(further), pa.float64()))


def labels(scenario: Scenario, line: Line, cell: Cell, truth: Truth) -> dict[str, Any]:
    """The columns that a row of the summary shares with its replicates."""
    return {
        "scenario": scenario.name,
        "cell": cell.name,
        "model": short_name(cell.model),
        "censoring": short_name(scenario.laws[line.cell]),
        "censoring_pct": truth.censoring_pct,
        "n": cell.n,
        "measure": cell.measure,
        "method": line.analysis.name,
        "target": line.target.name,
        **{f"param_{name}": value for name, value in truth.parameters.items()},
    }


def settings(cell: Cell, truth: Truth) -> dict[str, Any]:
    """All that is needed to draw the cell's data again."""
    constants = {"parameters": truth.parameters, "censoring_scale": truth.censoring_scale}
    return {"cell": cell._asdict(), "constants": constants}


def lines_of(scenario: Scenario, block: Block) -> tuple[list[int], list[int]]:
    """The numbers of the scenario's lines, in the block's order, and the rows that each has."""
    order = {analysis.name: k for k, analysis in enumerate(block.analyses(scenario))}
    lines, cells = scenario.lines, len(scenario.cells)
    numbers = [k for k, line in enumerate(lines) if line.analysis.name in order]
    numbers.sort(key=lambda k: (lines[k].cell, order[lines[k].analysis.name]))
    return numbers, [len(block.replicates(lines[k].cell, cells)) for k in numbers]


def write_block(scenario: Scenario, truths_path: str | Path, path: str | Path) -> None:
    block, cells = Block.named(Path(path).name), read_truths(scenario, truths_path)
    with scenario.unchanged(), scenario.naming_errors():
        results = [
            {name if name in _RESULTS else further_column(name): own for name, own in each.items()}
            for k, (cell, truth) in enumerate(cells)
            for each in engine.run(
                cell, truth, block.replicates(k, len(cells)), block.analyses(scenario)
            )
        ]
    numbers, counts = lines_of(scenario, block)
    lines = [scenario.lines[k] for k in numbers]
    named = pd.DataFrame([labels(scenario, line, *cells[line.cell]) for line in lines])
    further = sorted({name for each in results for name in each} - set(_RESULTS))
    fields, row_of = schema(scenario, further), np.repeat(np.arange(len(lines)), counts)

    def column(field: pa.Field) -> pa.Array:
        if field.name in named:
            return pa.array(named[field.name].tolist(), field.type, from_pandas=True).take(row_of)
        if field.name not in (*_RESULTS, *further):
            return pa.nulls(len(row_of), field.type)
        parts = [each.get(field.name, np.full(len(each["failed"]), np.nan)) for each in results]
        return pa.array(np.concatenate(parts), field.type, from_pandas=True)

    described = {cell.name: settings(cell, truth) for cell, truth in cells}
    table = pa.table(list(map(column, fields)), schema=fields)
    store.write_table(path, table, cells=described, further=further)


def read_block(scenario: Scenario, path: str | Path) -> pd.DataFrame:
    """Without its labels, for which each row has the number of its `line`."""
    rows = store.read_frame(path, [*_RESULTS, *store.read_settings(path)["further"]])
    return rows.assign(line=np.repeat(*lines_of(scenario, Block.named(Path(path).name))))


def read_blocks(scenario: Scenario, paths: Iterable[str | Path]) -> pd.DataFrame:
    rows = pd.concat([read_block(scenario, path) for path in paths], ignore_index=True)
    return rows[rows["replicate"] < scenario.replicates]


def share_columns(scenario: Scenario, paths: Sequence[Path]) -> None:
    """Give older blocks the columns that a new model or method has brought to the study."""
    schemas = {path: store.read_schema(path) for path in paths}
    stored = {path: json.loads(each.metadata[b"deltac"]) for path, each in schemas.items()}
    wanted = schema(scenario, {name for each in stored.values() for name in each["further"]})
    for path in (path for path, each in schemas.items() if each != wanted):
        table, times = store.read_table(path), path.stat()
        columns = [
            table[each.name] if each in table.schema else pa.nulls(len(table), each.type)
            for each in wanted
        ]
        store.write_table(path, pa.table(columns, schema=wanted), **stored[path])
        os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))  # no number in it has changed
