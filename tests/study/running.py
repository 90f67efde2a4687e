"""A scenario's jobs, run in this process and in the working folder: quicker than Snakemake."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from deltac.rendering import write_scenario
from deltac.study import blocks
from deltac.study.config import read_config
from deltac.study.replicates import write_block
from deltac.study.scenarios import expand
from deltac.study.truths import write_truths

RESULTS = Path("results")
SMALL = {
    "model": "threshold",
    "censoring": {"exponential": [0, 40]},
    "n": [30],
    "replicates": 60,
    "methods": ["harrell_kang", "ipcw_jackknife"],
}


class Results(NamedTuple):
    summary: pd.DataFrame
    replicates: pd.DataFrame
    contrasts: pd.DataFrame


def planned(name="a", **changes):
    """A change to None drops that key."""
    settings = {key: value for key, value in (SMALL | changes).items() if value is not None}
    (scenario,) = expand(read_config({"scenarios": {name: settings}}), [])
    return scenario


def run(name="a", seconds_a_dataset=1e-4, **changes):
    scenario = planned(name, **changes)
    truths, folder = RESULTS / "truths" / f"{name}.json", RESULTS / "replicates" / name
    write_truths(scenario, truths)
    plan = blocks.plan(scenario, blocks.stored_in(folder), 2, lambda keys: seconds_a_dataset)
    files = [folder / f"{block.name}.parquet" for block in plan]
    for file in files:
        write_block(scenario, truths, file)
    write_scenario(scenario, RESULTS, files)
    summary, contrasts = (RESULTS / kind / f"{name}.parquet" for kind in ("summaries", "contrasts"))
    replicates = pd.concat(map(pd.read_parquet, files), ignore_index=True)
    return Results(pd.read_parquet(summary), replicates, pd.read_parquet(contrasts))


def table_of(name="a"):
    return (RESULTS / "tables" / f"{name}.md").read_text()


def save(file, text):
    """A user's file, with numpy imported."""
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    Path(file).write_text(f"import numpy as np\n{text}\n")
