"""The simulated datasets themselves: store the first few, and draw any one again."""

import json
import os
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from deltac.errors import InputError, suggestion
from deltac.simulation import engine
from deltac.simulation.cells import Cell, Truth
from deltac.study import store

_SUBJECTS_A_WRITE = 1 << 18


def write_datasets(kept: list[tuple[Cell, int]]) -> list[Path]:
    """A file for each cell, with that many of its first replicates."""
    for cell, count in kept:
        if not (path := store.dataset_path(cell, count)).exists():
            truth, at_once = store.read_truth(cell), max(1, _SUBJECTS_A_WRITE // cell.n)
            schema = _table(cell, truth, range(1)).schema
            with store.parquet_writer(path, schema, cell=cell._asdict()) as file:
                for first in range(0, count, at_once):
                    file.write_table(_table(cell, truth, range(count)[first : first + at_once]))
    return [store.dataset_path(cell, count) for cell, count in kept]


def _table(cell: Cell, truth: Truth, replicates: range) -> pa.Table:
    drawn = [engine.dataset(cell, truth, replicate) for replicate in replicates]
    numbers = np.repeat(replicates, [len(data["x"]) for data in drawn])
    columns = {name: np.concatenate([data[name] for data in drawn]) for name in drawn[0]}
    return pa.table({"replicate": numbers, **columns})


def draw_dataset(cell: str, replicate: int, study: str | os.PathLike[str] = ".") -> pd.DataFrame:
    """Draw one replicate of a finished study again, exactly as its methods saw it.

    Args:
        cell: A value of the `cell` column of the summary or the replicates.
        replicate: Its number, from 0.
        study: The folder that holds `results`.
    """
    summaries = list((Path(study) / store.RESULTS).glob("*summary.parquet"))
    if not summaries:
        raise InputError(f"{study} has no results/summary.parquet. Run snakemake there first.")
    rows = pd.concat([pd.read_parquet(path) for path in summaries])
    settings = dict(zip(rows["cell"], rows["settings"], strict=True))
    if cell not in settings:
        raise InputError(
            f"The study has no cell {cell!r}. {suggestion(cell, filter(pd.notna, settings))}"
        )
    if replicate < 0:
        raise InputError(f"Replicates are numbered from 0, so there is no {replicate}.")
    stored = json.loads(settings[cell])
    found = Cell(**stored["cell"])
    with chdir(study):  # a user's model is named relative to the study
        if store.cell_name(found) != cell:
            raise InputError(f"{found.model} has changed since the run. Run snakemake again.")
        return pd.DataFrame(engine.dataset(found, stored["constants"], int(replicate)))
