"""A scenario's blocks, summarised: a row for each line, and for each pair of methods."""

import json
import math
import sys
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from deltac.simulation import engine
from deltac.simulation.cells import AUTO, Cell, Truth
from deltac.simulation.nulls import null_holds, null_of_one
from deltac.study import columns, performance
from deltac.study.blocks import Block
from deltac.study.config import METHOD_SWITCHES
from deltac.study.performance import Moments
from deltac.study.plan import Line, Scenario
from deltac.study.replicates import labels, read_block, settings

_WINDOW_ROWS = 500_000
_HORIZONS_KEPT = 10_000  # of each line, for their percentiles
_DIRECTED = ["power_pct", "power_pct_mcse", "wrong_direction_pct", "wrong_direction_pct_mcse"]
_TRUE_VALUES = ["truth", "true_c_x", "true_c_y", "true_delta"]
_PAIR_LABELS = (
    *("scenario", "cell", "model", "censoring", "censoring_pct", "n", "measure"),
    *("horizon", "horizon_rule", "target", "method"),
)
# In a study of clustered tests, an AUC is not stored under the name of a C index.
_AUC_NAMES = {
    **{name.replace("c_", "auc_"): name for name in ("c_x", "c_y", "c_x_mcse", "c_y_mcse")},
    **{f"true_auc_{score}": f"true_c_{score}" for score in "xy"},
}


class Summary(NamedTuple):
    lines: pd.DataFrame
    contrasts: pd.DataFrame


def summarise(
    scenario: Scenario, cells: Sequence[tuple[Cell, Truth]], blocks: Sequence[str | Path]
) -> Summary:
    pairs = _pairs(scenario.lines)
    measured, differences, further = _gather(scenario, cells, blocks, pairs)
    stated = pd.DataFrame([_stated(scenario, line, *cells[line.cell]) for line in scenario.lines])
    # Where no replicate has a true value, the cell's stands in, unless each would have had its own.
    known = stated[_TRUE_VALUES].mask(stated["horizon_rule"] == AUTO, axis=0)
    lines = stated.drop(columns=_TRUE_VALUES).join(measured.fillna(known))
    lines["null_holds"] = [
        null_holds(*cells[line.cell], line.analysis, line.target, _true_lead(row, line, cells))
        for line, row in zip(scenario.lines, lines.itertuples(), strict=True)
    ]
    lines.loc[lines["null_holds"], _DIRECTED] = np.nan
    is_users = np.array([bool(line.analysis.user_code) for line in scenario.lines])
    lines["own_horizon"] = _has_own_horizon(lines) & is_users
    lines["tests"] = lines["tests"].mask(
        lines["reject_5_pct"].isna() & lines["estimate"].notna(), ""
    )
    for name in [name for name in further if name.endswith("_covered") and not is_users.any()]:
        percent = name.removesuffix("_covered") + "_coverage_pct"
        lines[percent], lines[f"{percent}_mcse"] = (
            100 * lines.pop(k) for k in (name, f"{name}_mcse")
        )
        further[further.index(name)] = percent
    lines["further"] = json.dumps(further)
    lines = lines[[*columns.SUMMARY, *(name for name in lines if name not in columns.SUMMARY)]]
    contrasts = _contrasts(lines, pairs, differences)
    if scenario.kind.name == "auc":
        moved = {new: lines[old] for new, old in _AUC_NAMES.items()}
        lines = lines.assign(
            **moved, **dict.fromkeys(_AUC_NAMES.values(), np.nan), clusters=lines["n"]
        )
        contrasts = contrasts.assign(clusters=contrasts["n"])
    _show_errors(lines)
    return Summary(lines, contrasts)


def _pairs(lines: Sequence[Line]) -> np.ndarray:
    """Of the lines with one cell and target: each method, and each later one."""
    alike: dict[Any, list[int]] = {}
    for number, line in enumerate(lines):
        alike.setdefault((line.cell, line.target), []).append(number)
    pairs = [pair for numbers in alike.values() for pair in combinations(numbers, 2)]
    return np.array(pairs, np.intp).reshape(-1, 2)


def _windows(scenario: Scenario, blocks: Sequence[str | Path]) -> Iterator[pd.DataFrame]:
    """Every line's rows for a range of replicates, though methods cut their blocks differently."""
    firsts = {
        path: Block.named(Path(path).name).datasets.start // len(scenario.cells) for path in blocks
    }
    step = max(1, _WINDOW_ROWS // len(scenario.lines))
    later: list[pd.DataFrame] = []
    for start in range(0, scenario.replicates, step):
        due = [path for path, first in firsts.items() if start <= first < start + step]
        rows = pd.concat([*later, *(read_block(scenario, path) for path in due)], ignore_index=True)
        is_now = rows["replicate"] < min(start + step, scenario.replicates)
        yield rows if is_now.all() else rows[is_now]
        later = [rows[~is_now]]


def _gather(
    scenario: Scenario,
    cells: Sequence[tuple[Cell, Truth]],
    blocks: Sequence[str | Path],
    pairs: np.ndarray,
) -> tuple[pd.DataFrame, Moments, list[str]]:
    """The measures of each line, their paired differences, and the further numbers' names."""
    nulls = np.array([null_of_one(cells[line.cell][1]) for line in scenario.lines])
    nulls[[len(line.target.scores) == 2 for line in scenario.lines]] = np.nan
    moments, differences, failures, horizons = [], [], [], []
    further: dict[str, None] = {}
    for rows in _windows(scenario, blocks):
        line = rows["line"].to_numpy()
        quantities = performance.per_replicate(rows, nulls[line], scenario.alphas)
        moments.append(Moments.of(quantities, line))
        differences.append(performance.paired(quantities, rows, pairs))
        failures.append(rows[rows["failed"]].groupby("line")["error"].agg(["size", "first"]))
        is_kept = ~rows["failed"] & rows["horizon"].notna() & (rows["replicate"] < _HORIZONS_KEPT)
        horizons.append(rows.loc[is_kept, ["line", "horizon"]])
        further |= dict.fromkeys(performance.further_in(rows))
    measured, failed = performance.performance(Moments.pooled(moments)), pd.concat(failures)
    by_line = pd.concat(horizons).groupby("line")["horizon"]
    measured = measured.assign(
        failed=failed["size"].groupby("line").sum().reindex(measured.index, fill_value=0),
        first_error=failed["first"].groupby("line").first(),
        **{f"horizon_p{p}": by_line.quantile(p / 100) for p in (10, 50, 90)},
    )
    measured["first_error"] = measured["first_error"].astype("str").fillna("")
    return measured, Moments.pooled(differences), list(further)


def _true_lead(row: Any, line: Line, cells: Sequence[tuple[Cell, Truth]]) -> float:
    is_lone = len(line.target.scores) == 1
    return row.truth - null_of_one(cells[line.cell][1]) if is_lone else row.true_delta


def _has_own_horizon(lines: pd.DataFrame) -> pd.Series:
    """Whether the horizons that were used are other than those that the config asks for."""
    used, varies = lines["mean_horizon"].fillna(np.inf), lines["horizon_sd"] > 0
    succeeded = lines["replicates"] - lines["failed"]
    is_other = varies | ~np.isclose(used, lines["horizon"].fillna(np.inf))
    return (is_other & (succeeded > 0)).mask(
        lines["horizon_rule"] == AUTO, (succeeded > 1) & ~varies
    )


def _contrasts(lines: pd.DataFrame, pairs: np.ndarray, differences: Moments) -> pd.DataFrame:
    names = [*_PAIR_LABELS, *lines.filter(regex="^param_")]
    first, second = (lines.iloc[pairs[:, k]].reset_index(drop=True) for k in (0, 1))
    found = differences.with_errors().drop(columns=["succeeded", "succeeded_mcse"])
    both = differences.n["succeeded"]
    return first[names].assign(reference=second["method"], replicates=both).join(found)


def _stated(scenario: Scenario, line: Line, cell: Cell, truth: Truth) -> dict[str, Any]:
    """What is known of a line before any replicate."""
    analysis, size = line.analysis, truth.solved_size
    horizon = cell.horizon if analysis.user_code else analysis.options.get("horizon", cell.horizon)
    is_fixed = isinstance(horizon, int | float)
    method = scenario.kind.methods.get(analysis.method)
    tests = "difference" if len(line.target.scores) == 2 else "value"
    return {
        **labels(scenario, line, cell, truth),
        **_population(line, cell, truth),
        **{f"censoring_{name}": value for name, value in (cell.censoring_options or {}).items()},
        **{name: bool(analysis.options.get(name)) for name in METHOD_SWITCHES},
        "replicates": scenario.replicates,
        "tests": "periods" if method and method.distance_from_null else tests,
        "horizon": float(horizon) if is_fixed else math.nan,  # type: ignore[arg-type]
        "horizon_rule": "fixed" if is_fixed else horizon or "none",
        "censoring_scale": _number(truth.censoring_scale),
        "own_censoring_pct": truth.own_censoring_pct,
        "measure_label": truth.measure_label,
        "threshold": _number(cell.threshold),
        "planned_delta": _number(cell.planned_delta),
        "method_label": analysis.label,
        "built_in_method": analysis.method if method else "",
        "method_options": json.dumps(analysis.options),
        "orientation": analysis.orientation,
        "time_resolution": _number(cell.time_resolution),
        "target_power": _number(cell.target_power),
        "n_mcse": size["n_mcse"] if size else math.nan,
        "power_curve": json.dumps(size["power_curve"]) if size else "",
        "default_parameters": cell.parameters == engine.find_model(cell.model).defaults,
        "alphas": " ".join(map(str, scenario.alphas)),
        "published_table": scenario.published_table or 0,
        "cause": scenario.cause or "",
        "hypothesis": scenario.hypothesis or "",
        "seed": cell.seed,
        "settings": json.dumps(settings(cell, truth)),
    }


def _population(line: Line, cell: Cell, truth: Truth) -> dict[str, float]:
    """Columns that end in _x are of the target's first score, and those in _y of its second."""
    found = {}
    for place, score in zip("xy", [*line.target.scores, ""], strict=False):
        details = truth.details.get(score, {})
        found[f"true_c_{place}"] = truth.values.get(score, math.nan)
        for name in columns.BY_SCORE:
            found[name.format(place)] = details.get(name.replace("_{}", ""), math.nan)
    value = line.target.of(truth.values) if cell.planned_delta is None else cell.planned_delta
    delta = value if line.target.second else found["true_c_x"] - found["true_c_y"]
    return found | {"truth": value, "cell_truth": value, "true_delta": delta}


def _number(value: float | None) -> float:
    return math.nan if value is None else value


def _show_errors(lines: pd.DataFrame) -> None:
    for method, own in lines.groupby("method", sort=False):
        if first := next(filter(None, own["first_error"]), None):
            counts = f"{own['failed'].sum():,} of {own['replicates'].sum():,}"
            text = (
                f"{own['scenario'].iloc[0]}: {method} failed in {counts} replicates. First: {first}"
            )
            for stream in sys.stdout, sys.stderr:  # the log and the terminal
                print(text, file=stream)
