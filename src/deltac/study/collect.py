"""Gather the stored parts into each scenario's replicates and summary rows."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from deltac.simulation import engine
from deltac.simulation.cells import MEASURED, Truth
from deltac.study import store
from deltac.study.config import SURVIVAL_ONLY
from deltac.study.measures import Tally
from deltac.study.plan import Row, Scenario, truth_key

_REPLICATES = pa.schema(
    {
        **dict.fromkeys(("scenario", "cell", "model", "censoring"), pa.string()),
        "censoring_pct": pa.float64(),
        "n": pa.int64(),
        "method": pa.string(),
        "replicate": pa.int64(),
        "failed": pa.bool_(),
        **dict.fromkeys(MEASURED, pa.float64()),
    }
)
# What an empty summary still has.
_CORE = (
    *("scenario", "model", "censoring", "censoring_pct", "n", "method", "replicates", "failed"),
    *("c_x", "c_y", "delta", "reject_5_pct", "reject_10_pct", "coverage_pct"),
    *("true_c_x", "true_c_y", "limit_c_x", "limit_c_y", "cell", "settings"),
)
_NOT_FOR_AUC = [*SURVIVAL_ONLY, "censoring_pct", "limit_c_x", "limit_c_y"]
AUC_NAMES = {"n": "clusters"} | {
    name.format("c"): name.format("auc")
    for name in ("{}_x", "{}_y", "{}_x_mcse", "{}_y_mcse", "true_{}_x", "true_{}_y")
}


def summary_of(scenario: Scenario) -> pd.DataFrame:
    """The scenario's rows. Its replicates are written on the way, unless both are already there."""
    cached = store.summary_path(scenario)
    if not (store.replicates_path(scenario).exists() and store.is_whole(cached)):
        rows_and_truths = [(row, store.read_truth(row.cell)) for row in scenario.rows]
        cells = {store.cell_name(row.cell): _settings(row, truth) for row, truth in rows_and_truths}
        with store.parquet_writer(
            store.replicates_path(scenario), _REPLICATES, cells=cells
        ) as file:
            rows = [_collect(scenario, row, truth, file) for row, truth in rows_and_truths]
        frame = pd.DataFrame(rows).astype({"horizon": float, "time_resolution": float})
        store.write_table(cached, pa.Table.from_pandas(frame, preserve_index=False))
    return store.read_table(cached).to_pandas()


def write_summaries(
    scenarios: list[Scenario], paths: Mapping[str, str], config: dict[str, Any]
) -> list[Path]:
    """`paths` has a file for each kind of study, and one for the profiles."""
    for kind in engine.KINDS:
        frames = [summary_of(scenario) for scenario in scenarios if scenario.kind == kind]
        summary = pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=_CORE)
        if kind == "auc":
            summary = summary.drop(columns=_NOT_FOR_AUC, errors="ignore").rename(columns=AUC_NAMES)
        table = pa.Table.from_pandas(summary, preserve_index=False)
        store.write_table(Path(paths[kind]), table, config=config)
    store.write_table(Path(paths["profiles"]), _profiles(scenarios))
    kept = [
        path(each) for each in scenarios for path in (store.replicates_path, store.summary_path)
    ]
    return [*kept, *(Path(paths[name]) for name in (*engine.KINDS, "profiles"))]


def _profiles(scenarios: list[Scenario]) -> pa.Table:
    """A row for each model, censoring and quantile of time."""
    cells = {truth_key(row.cell): row.cell for scenario in scenarios for row in scenario.rows}
    rows = []
    for cell in cells.values():
        truth = store.read_truth(cell)
        if profile := truth.get("profile"):
            labels = {
                "model": cell.model_name,
                "parameters": json.dumps(truth["parameters"]),
                "horizon": cell.horizon or np.nan,
                "censoring": cell.censoring,
                "censoring_pct": cell.censoring_pct,
            }
            rows += [
                labels | dict(zip(profile, values, strict=True))
                for values in zip(*profile.values(), strict=True)
            ]
    return pa.Table.from_pylist(rows)


def _collect(scenario: Scenario, row: Row, truth: Truth, file: Any) -> dict[str, Any]:
    cell = row.cell
    labels = {
        "scenario": scenario.name,
        "cell": store.cell_name(cell),
        "model": cell.model_name,
        "censoring": row.censoring,
        "censoring_pct": cell.censoring_pct,
        "n": cell.n,
        "method": row.analysis.method,
    }
    tally = Tally(engine.KINDS[scenario.kind], truth, scenario.alphas)
    for part in row.parts(scenario.replicates):
        table = store.read_table(store.part_path(part))
        columns = dict(zip(table.column_names, table.columns, strict=True))
        tally.add({name: column.to_numpy() for name, column in columns.items()})
        repeated = {name: pa.repeat(label, len(table)) for name, label in labels.items()}
        file.write_table(pa.table(repeated | columns, _REPLICATES))
    return {
        **labels,
        **tally.measures(),
        **_population_values(truth),
        **{f"param_{name}": value for name, value in truth["parameters"].items()},
        **{f"censoring_{name}": value for name, value in (cell.censoring_options or {}).items()},
        **row.analysis._asdict(),
        "horizon": cell.horizon,
        "time_resolution": cell.time_resolution,
        "default_parameters": cell.parameters == engine.find_model(cell.model).defaults,
        "alphas": " ".join(map(str, scenario.alphas)),
        "published_table": scenario.published_table or 0,
        "cause": scenario.cause or "",
        "hypothesis": scenario.hypothesis or "",
        "seed": cell.seed,
        "settings": json.dumps(_settings(row, truth)),
    }


def _population_values(truth: Truth) -> dict[str, float]:
    numbers = {
        name: value for name, value in truth.items() if name not in ("parameters", "profile")
    }
    return {name: np.nan if value is None else value for name, value in numbers.items()}


def _settings(row: Row, truth: Truth) -> dict[str, Any]:
    """All that is needed to draw the cell's data again."""
    constants = {name: truth.get(name) for name in ("parameters", "censoring_scale")}
    return {"cell": row.cell._asdict(), "constants": constants}
