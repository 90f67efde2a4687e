"""The simulated datasets themselves: store the first few, and draw any one again."""

import json
import os
from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pyarrow as pa

from deltac.errors import InputError, suggestion
from deltac.simulation import dependencies, engine, user_code
from deltac.simulation.cells import Cell, Truth
from deltac.study import old_formats, store
from deltac.study.plan import Scenario

_SUBJECTS_A_WRITE = 1 << 18


def write_datasets(scenario: Scenario, cells: Sequence[tuple[Cell, Truth]], path: Path) -> None:
    """The first replicates of each cell, end to end."""
    distinct = {cell.name: (cell, truth) for cell, truth in cells}.values()
    replicates = range(scenario.kept_datasets)
    with scenario.unchanged():
        models = {cell.model: (cell, truth) for cell, truth in distinct}.values()
        schemas = [_table(cell, truth, range(1)).schema for cell, truth in models]
        empty = pa.unify_schemas(schemas, promote_options="permissive").empty_table()
        with store.parquet_writer(path, empty.schema, scenario=scenario.name) as file:
            for cell, truth in distinct:
                at_once = max(1, _SUBJECTS_A_WRITE // cell.n)
                for first in replicates[::at_once]:
                    table = _table(cell, truth, replicates[first : first + at_once])
                    # Nulls fill the columns that only other models have.
                    file.write_table(pa.concat_tables([empty, table], promote_options="permissive"))


def _table(cell: Cell, truth: Truth, replicates: range) -> pa.Table:
    tables = []
    for replicate in replicates:
        data = engine.dataset(cell, truth, replicate)
        rows = len(next(iter(data.values())))
        labels = {"cell": pa.repeat(cell.name, rows), "replicate": pa.repeat(replicate, rows)}
        tables.append(pa.table(labels | data))
    return pa.concat_tables(tables, promote_options="permissive")


def draw_dataset(cell: str, replicate: int, study: str | os.PathLike[str] = ".") -> pd.DataFrame:
    """Draw one replicate of a finished study again, exactly as its methods saw it.

    Args:
        cell: A value of the `cell` column of the summary or the replicates.
        replicate: Its number, from 0.
        study: The folder that holds `results`.
    """
    results = Path(study) / "results"
    summaries = [*results.glob("*summary.parquet"), *results.glob("summaries/[!.]*.parquet")]
    if not summaries:
        raise InputError(f"{study} has no results/summary.parquet. Run snakemake there first.")
    rows = pd.concat([store.read_frame(path, ["cell", "settings"]) for path in summaries])
    settings = dict(zip(rows["cell"], rows["settings"], strict=True))
    if cell not in settings:
        raise InputError(f"The study has no cell {cell!r}. {suggestion(cell, settings)}")
    if replicate < 0:
        raise InputError(f"Replicates are numbered from 0, so there is no {replicate}.")
    stored = json.loads(settings[cell])
    found, constants = Cell.from_json(stored["cell"]), stored["constants"]
    with chdir(study):  # a user's files are named relative to the study
        user_code.forget()
        engine.kind_of(found.model).try_out(found)
        if "targets" in stored["cell"]:
            is_unchanged = dependencies.of_cell(found).digest == found.user_code
        else:
            is_unchanged = old_formats.is_unchanged(cell, stored["cell"])
        if not is_unchanged:
            raise InputError(
                f"The code or data of {cell} have changed since the run. Run snakemake again."
            )
        truth = Truth(constants["parameters"], constants.get("censoring_scale"))
        return pd.DataFrame(engine.dataset(found, truth, int(replicate)))
