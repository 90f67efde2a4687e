"""The survival kind of study: censored cohorts, and methods that judge their scores."""

import numpy as np

from deltac.simulation.cells import Columns
from deltac.simulation.kinds import Analysis, Batch, Estimates, Kind, Method
from deltac.simulation.survival.checks import try_out
from deltac.simulation.survival.curve import at_own_horizon
from deltac.simulation.survival.methods import BUILT_IN_METHODS
from deltac.simulation.survival.models import MODELS
from deltac.simulation.survival.pilot import with_planned_delta
from deltac.simulation.survival.population import truths
from deltac.simulation.survival.samples import draw, replicate_of
from deltac.simulation.survival.user_method import users_method
from deltac.simulation.targets import X_LESS_Y


def analyse(batch: Batch, method: Method, analysis: Analysis) -> list[Estimates]:
    """The method's numbers for each target, and the truth up to the horizon that it used."""
    cell, judged = batch.cell, []
    found = list(method.analyse(batch, analysis.targets, **analysis.options))
    if analysis.orientation == "sample":
        found = _with_scores_turned(batch, method, analysis, found)
    for target, own in zip(analysis.targets, found, strict=True):
        own = at_own_horizon(cell, batch.truth, target, own)
        if cell.planned_delta is not None:
            own = with_planned_delta(own, target, cell.planned_delta, batch.truth)
        judged.append(own._replace(horizon=np.where(np.isinf(own.horizon), np.nan, own.horizon)))
    return judged


def _with_scores_turned(
    batch: Batch, method: Method, analysis: Analysis, found: list[Estimates]
) -> list[Estimates]:
    """Analyse again, with that score negated, each replicate in which a C is below ½."""
    count = len(batch.replicates)
    backwards = {
        score: np.broadcast_to(c < 0.5, count)
        for target, own in zip(analysis.targets, found, strict=True)
        for score, c in zip(target.scores, (own.c_x, own.c_y), strict=False)
    }
    rows = np.flatnonzero(np.any(list(backwards.values()), axis=0)).tolist()
    if not rows:
        return found
    turned = batch.take(rows)
    for score, flags in backwards.items():
        turned.data[score][flags[rows]] *= -1

    def merged(old: object, new: object) -> object:
        if isinstance(old, dict) and isinstance(new, dict):
            return {
                name: merged(old.get(name, np.nan), new.get(name, np.nan)) for name in old | new
            }
        if old is new:  # a default, which stands for every replicate
            return old
        values = np.array(np.broadcast_to(old, count))  # type: ignore[call-overload]
        values[rows] = new
        return values

    again = method.analyse(turned, analysis.targets, **analysis.options)
    return [Estimates._make(map(merged, old, new)) for old, new in zip(found, again, strict=True)]


def tidy(data: Columns) -> Columns:
    subjects = replicate_of(data, 0)
    return subjects | {"event": subjects["event"].astype(np.int8)}


SURVIVAL = Kind(
    name="survival",
    size_key="n",
    own_keys=frozenset(
        {"n", "censoring", "horizon", "time_resolution", "measure", "threshold", "difference"}
        | {"orientation", "refit_cox", "lagged_hazard", "published_table", "cause", "hypothesis"}
    ),
    measure="c",
    targets=(X_LESS_Y,),
    models=MODELS,
    methods=BUILT_IN_METHODS,
    nanoseconds_to_draw=30,
    batch_size=1 << 17,
    try_out=try_out,
    truths=truths,
    draw=draw,
    analyse=analyse,
    tidy=tidy,
    users_method=users_method,
)
