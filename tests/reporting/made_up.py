"""Summaries with chosen numbers, so that a test knows what a table or a figure must say."""

import json
import math

import pandas as pd

from deltac.reporting.results import Results
from deltac.simulation.cells import Cell
from deltac.study.columns import SUMMARY

MEASURES = {  # no two are alike, so a swap shows
    **{"c_x": 0.711, "c_y": 0.622, "delta": 0.089, "estimate": 0.089, "bias": 0.0091},
    **{"mse": 0.0016, "empirical_se": 0.0391, "estimate_sd": 0.0391, "model_se": 0.0372},
    **{"se_ratio": 0.96, "coverage_pct": 94.3},
    **{"reject_5_pct": 41.0, "reject_10_pct": 52.0, "power_pct": 39.5, "wrong_direction_pct": 1.5},
}
UNDIRECTED = dict.fromkeys(("power_pct", "wrong_direction_pct"), math.nan)
NULL = UNDIRECTED | {"null_holds": True, "truth": 0.0, "reject_5_pct": 5.2}
ONLY_PVALUE = {name: math.nan for name in MEASURES if not name.startswith(("reject", "power"))}
FAILED = dict.fromkeys((*MEASURES, "unseen_pct"), math.nan) | {"failed": 1000}
UNTESTED = UNDIRECTED | dict.fromkeys(("reject_5_pct", "reject_10_pct"), math.nan)
LONE = UNTESTED | dict.fromkeys(("c_y", "delta", "true_c_y", "true_delta"), math.nan)
LONE |= {"target": "x", "estimate": 0.711, "truth": 0.7, "tests": ""}
CLUSTERED = {"model": "two_phase_clusters", "parameters": {"rho_test": 0.5}, "measure": "auc"}
CLUSTERED |= {"target": "x", "estimate": 0.711, "censoring": "none", "unseen_pct": math.nan}
_TEXTS = "cause", "hypothesis", "first_error", "power_curve"


def row(parameters=None, asked=None, **changes):
    """`asked` holds the cell's settings that differ from the values that were found."""
    parameters = parameters or {"tau": 0.4}
    found = {
        **dict.fromkeys(SUMMARY, math.nan),
        **dict.fromkeys(_TEXTS, ""),
        **dict.fromkeys(("null_holds", "own_horizon", "refit_cox", "lagged_hazard"), False),
        **{"scenario": "mine", "model": "threshold", "censoring": "uniform", "censoring_pct": 30.0},
        **{"n": 200, "method": "ipcw_jackknife", "replicates": 1000, "failed": 0, "seed": 1},
        **{f"param_{name}": value for name, value in parameters.items()},
        **MEASURES,
        **{f"{name}_mcse": value / 100 for name, value in MEASURES.items()},
        **{"true_c_x": 0.7, "true_c_y": 0.62, "true_delta": 0.08, "truth": 0.08},
        **{"measure": "c", "measure_label": "C index", "target": "x - y", "tests": "difference"},
        **{"alphas": "0.05 0.1", "method_options": "{}", "further": "[]", "published_table": 0},
        **{
            "horizon_rule": "none",
            "unseen_pct": 1.2,
            "orientation": "fixed",
            "own_censoring_pct": 0,
        },
        **changes,
    }
    settings = {name: found[name] for name in ("seed", "model", "n", "censoring", "censoring_pct")}
    horizon = {"none": None, "auto": "auto", "fixed": found["horizon"]}[found["horizon_rule"]]
    cell = Cell(**settings, parameters=parameters, horizon=horizon)._replace(**asked or {})
    described = {"cell": cell.name, "settings": json.dumps({"cell": cell._asdict()})}
    return found | described | dict.fromkeys(("method_label", "built_in_method"), found["method"])


def summary(*changes):
    return pd.DataFrame([row(**each) for each in changes])


def results(*changes):
    return Results(summary(*changes))
