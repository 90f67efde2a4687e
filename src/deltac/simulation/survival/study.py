"""The survival kind of study: censored cohorts, and tests that compare their two scores."""

import numpy as np

from deltac.simulation.cells import Columns
from deltac.simulation.kinds import ACCURACIES, Analysis, Batch, Kind, Method
from deltac.simulation.survival.curve import at_own_horizon
from deltac.simulation.survival.methods import METHODS
from deltac.simulation.survival.models import MODELS
from deltac.simulation.survival.population import truths
from deltac.simulation.survival.probes import try_out, try_out_method
from deltac.simulation.survival.samples import draw, replicate_of
from deltac.simulation.survival.user_method import users_method


def analyse(batch: Batch, method: Method, analysis: Analysis) -> Columns:
    """The method's numbers, and the truth up to the horizon that it used."""
    measured = method.analyse(batch, **analysis.options)
    if analysis.orientation == "sample" and "c_x" in measured:
        _turn_scores(batch, method, analysis, measured)
    rows = len(batch.replicates)
    horizon = measured.pop("horizon", np.full(rows, batch.cell.fixed_horizon))
    last_event_time = measured.pop("last_event_time", np.full(rows, np.nan))
    since = np.nan_to_num(measured.pop("since", np.zeros(rows)))
    own = at_own_horizon(batch.cell, batch.truth, since, horizon, last_event_time)
    return own | measured | {"horizon": np.where(np.isinf(horizon), np.nan, horizon)}


def _turn_scores(batch: Batch, method: Method, analysis: Analysis, measured: Columns) -> None:
    """Analyse again, with that score negated, each replicate in which a C is below ½."""
    turn = {score: measured[f"c_{score}"] < 0.5 for score in "xy"}
    rows = np.flatnonzero(turn["x"] | turn["y"]).tolist()
    if rows:
        turned = {name: column[rows] for name, column in batch.data.items()}
        for score in "xy":
            turned[score][turn[score][rows]] *= -1
        some = Batch(batch.cell, batch.truth, [batch.replicates[row] for row in rows], turned)
        for name, values in method.analyse(some, **analysis.options).items():
            measured.setdefault(name, np.full(len(turn["x"]), np.nan))[rows] = values


def tidy(data: Columns) -> Columns:
    subjects = replicate_of(data, 0)
    return subjects | {"event": subjects["event"].astype(np.int8)}


SURVIVAL = Kind(
    name="survival",
    sources=("estimators/**/*.py", "simulation/survival/*.py", "files/*.py"),
    size_key="n",
    own_keys=frozenset(
        {"n", "censoring", "horizon", "time_resolution", "measure", "orientation"}
        | {"refit_cox", "lagged_hazard", "published_table", "cause", "hypothesis"}
    ),
    measure="c",
    models=MODELS,
    methods=METHODS,
    nanoseconds_to_draw=30,
    batch_size=1 << 17,
    estimate="delta",
    se="se",
    summary_file="summary",
    summary_names={f"{a}_coverage_pct{end}": None for a in ACCURACIES for end in ("", "_mcse")},
    try_out=try_out,
    truths=truths,
    draw=draw,
    analyse=analyse,
    tidy=tidy,
    users_method=users_method,
    try_out_method=try_out_method,
)
