"""The real workflow on two cores, in folders made by `deltac init`."""

import json
import tempfile
from contextlib import chdir, contextmanager
from pathlib import Path

import numpy as np
from ruamel.yaml import YAML

from benchmarks import peers
from benchmarks.timing import SIZES, program, ratio, seconds, shown
from deltac.estimators.names import SURVIVAL_LABELS
from deltac.output.markup import Table
from deltac.simulation import engine
from deltac.study.config import read_config
from deltac.study.scenarios import expand
from deltac.study.truths import read_truths

CONFIG = Path("config/config.yaml")
SMALL = {
    "model": "threshold",
    "censoring": {"exponential": [20, 80]},
    "n": 100,
    "methods": "ipcw_jackknife",
}
SUMMARY = "results/summary.parquet"
NAP = """
from time import sleep
def nap(time, event, x, y):
    sleep(1)
    return {"pvalue": 0.5}
"""
RISKS = """
import numpy as np
def risks(u_time, u_rate):
    return -np.log(u_time) / u_rate, -np.expm1(-u_rate), -np.expm1(-u_rate**2)
"""


@contextmanager
def new_study(scenarios=None):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        program("deltac", "init", ".", "--paper")
        if scenarios:
            CONFIG.write_text(json.dumps({"scenarios": scenarios}))
        yield


def snakemake(*targets, **environment):
    return program("snakemake", *targets, "--cores", 2, **environment)


def _peer_seconds_for_the_tables():
    """The peer on the first 100 replicates of every cell, scaled to all of them."""
    scenarios = expand(read_config(YAML(typ="safe").load(CONFIG)), [])
    fits = {  # a cell that two tables share counts once
        (cell.name, analysis.method.startswith("ipcw")): (cell, truth, scenario.replicates)
        for scenario in scenarios
        if scenario.published_table
        for cell, truth in read_truths(scenario, f"results/truths/{scenario.name}.json")
        for analysis in scenario.analyses
    }
    total = 0
    for (_, ipcw), (cell, truth, replicates) in fits.items():
        samples = [engine.dataset(cell, truth, k).values() for k in range(100)]
        calls = [peers.survival(*sample, timewt="n/G2" if ipcw else "n") for sample in samples]
        total += replicates * seconds(calls)
    return total


def _slow_method():
    """200 calls of a second each."""
    with new_study({"slow": SMALL | {"methods": "slow.py:nap", "replicates": 100}}):
        Path("slow.py").write_text(NAP)
        return snakemake()


def _every_measure(n):
    scenario = {"model": "risks.py:risks", "measure": "all", "threshold": 0.3, "horizon": 1}
    scenario |= {"censoring": {"exponential": 30}, "n": n, "replicates": 1}
    with new_study({"measures": SMALL | scenario}):
        Path("risks.py").write_text(RISKS)
        return snakemake(SUMMARY)


def study():
    runs = {}
    few = "--config", "replicates=1"
    with new_study(), tempfile.TemporaryDirectory() as empty:
        runs["The tables from one replicate, with no compiled kernel"] = snakemake(
            "tables", *few, NUMBA_CACHE_DIR=empty
        )
    with new_study():
        snakemake(SUMMARY, *few)  # compiles
    with new_study():
        snakemake("--dry-run")
        tables = runs["snakemake tables"] = snakemake("tables")
        peer = _peer_seconds_for_the_tables()
    with new_study():
        runs["The whole default study"] = snakemake()
        runs["The same again, with nothing to do"] = snakemake()
        config = YAML(typ="safe").load(CONFIG)
        config["scenarios"]["added"] = SMALL | {"parameters": {"tau": 1.5}}
        CONFIG.write_text(json.dumps(config))
        runs["After adding a small scenario"] = snakemake()
    runs["200 replicates of a method that sleeps for a second"] = _slow_method()
    for count in 2, 20:
        grid = {
            "parameters": {"tau": np.linspace(0.5, 1, count).tolist()},
            "n": [50, 100, 150, 200, 250],
        }
        with new_study(
            {"grid": SMALL | grid | {"censoring": {"exponential": list(range(5, 55, 5))}}}
        ):
            runs[f"{50 * count:,} cells of 5,000 replicates"] = snakemake()
    for replicates in 10**5, 10**6:
        with new_study(
            {"one": SMALL | {"censoring": {"exponential": 50}, "n": 500, "replicates": replicates}}
        ):
            runs[f"One cell of {replicates:,} replicates, n = 500"] = snakemake()
    for n in 1000, 10**6:
        runs[f"Every measure of two risks: one replicate, n = {n:,}"] = _every_measure(n)
    script = "import deltac, benchmarks.timing as t; deltac.compare(*t.cohorts(10**7, '', 20))"
    runs["Library: make and compare 10,000,000 subjects"] = program("python", "-c", script)
    rows = [[name, shown(wall), f"{memory:,.0f} MB"] for name, (wall, memory) in runs.items()]
    caption = (
        f"The workflow on two cores. For the fits of the tables, survival needs {shown(peer)}: "
        f"a lead of {ratio(peer, tables[0])}."
    )
    return Table(caption, ["Run", "Wall time", "Largest process"], rows)


def sizes():
    rows = []
    for n in SIZES:
        replicates = max(1, 50_000 // n)
        rows.append([f"{n:,}", f"{replicates:,}"])
        for method in SURVIVAL_LABELS:
            continuous = SMALL | {"n": n, "methods": method, "replicates": replicates}
            with new_study(
                {"continuous": continuous, "tied": continuous | {"time_resolution": 0.1}}
            ):
                rows[-1].append(shown(snakemake(SUMMARY)[0]))
    caption = (
        "A new study's summary, over four cells: continuous and tied times, 20% and 80% censored."
    )
    return Table(caption, ["n", "Replicates", *SURVIVAL_LABELS], rows, 2)
