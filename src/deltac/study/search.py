"""The search for a sample size with a user's method, which may be slow.

Each size depends on the last, so the search is one job. It shares its replicates among the job's
cores, and keeps them in small parts, so that a kill loses little.
"""

import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import pandas as pd

from deltac.fingerprint import digest
from deltac.simulation import engine, user_code
from deltac.simulation.cells import Cell, Columns, Truth
from deltac.simulation.kinds import Analysis
from deltac.study import store
from deltac.study.plan import Scenario

_PART = 50  # replicates


def run_in_parts(
    scenario: Scenario,
    folder: Path,
    cores: int,
    cell: Cell,
    truth: Truth,
    replicates: range,
    analyses: Sequence[Analysis],
) -> list[Columns]:
    """As `engine.run`, for one analysis of one target."""
    parts = [replicates[first : first + _PART] for first in range(0, len(replicates), _PART)]
    files = {
        part: folder / f"{digest(scenario.data_key, cell, part.start, part.stop)}.parquet"
        for part in parts
    }
    missing = {part: file for part, file in files.items() if not file.exists()}
    write = partial(_write_part, scenario, cell, truth, analyses)
    # Other systems cannot fork safely, and a fresh process would run the job's script again.
    if cores > 1 and sys.platform == "linux":
        # Each process loads the user's file afresh, as it may hold a connection, such as to R.
        with ProcessPoolExecutor(cores, get_context("fork"), user_code.forget) as pool:
            list(pool.map(write, missing, missing.values()))
    else:
        list(map(write, missing, missing.values()))
    rows = pd.concat(map(store.read_frame, files.values()))
    return [{name: rows[name].to_numpy() for name in rows}]


def _write_part(
    scenario: Scenario,
    cell: Cell,
    truth: Truth,
    analyses: Sequence[Analysis],
    part: range,
    file: Path,
) -> None:
    with scenario.unchanged():
        (found,) = engine.run(cell, truth, part, analyses)
    errors = [error or "" for error in found["error"]]
    store.write_frame(file, pd.DataFrame(found).assign(error=errors))
