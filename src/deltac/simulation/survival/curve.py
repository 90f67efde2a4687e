"""The true C indices at every horizon, from which each replicate gets those at its own."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from deltac.estimators.arrays import Floats, Number
from deltac.simulation.cells import Cell, Truth
from deltac.simulation.kinds import Estimates, or_else
from deltac.simulation.survival.quadrature import PairCounts
from deltac.simulation.targets import Target

Curve = Mapping[str, Any]
_KNOTS = 1024


def curve_of(counts: PairCounts) -> Curve:
    """By time: the share of all pairs whose earlier event has come, and the concordant shares."""
    events = counts.time[0][counts.pairs[0] > 0]
    times, ties = np.unique(events, return_counts=True)
    chosen = np.unique(np.linspace(0, len(times) - 1, _KNOTS).round().astype(np.intp))
    # Tied events make a step, so the curve needs a knot at them and one just before.
    steps = times[ties > max(1, len(events) / _KNOTS / 8)]
    steps = times if len(times) <= _KNOTS else steps
    knots = np.unique([*times[chosen], *steps, *np.nextafter(steps, -1)])
    reached = np.array([np.searchsorted(row, knots, "right") for row in counts.time])

    def share(count: Floats) -> list[float]:
        so_far = np.take_along_axis(count.cumsum(axis=1), reached - 1, axis=1) * (reached > 0)
        return (so_far.sum(axis=0) / counts.pairs.sum()).tolist()

    concordant = {score: share(each) for score, each in counts.concordant.items()}
    return {"time": knots.tolist(), "pairs": share(counts.pairs), "concordant": concordant}


def period_differences(truth: Truth, target: Target) -> list[float]:
    """The true difference in each third of the observed events."""
    if truth.curve is None or not truth.period_ends:
        return [np.nan] * 3
    time, concordant = truth.curve["time"], truth.curve["concordant"]

    def by_period(shares: list[float]) -> Floats:
        return np.diff(np.interp(truth.period_ends, time, shares, left=0), prepend=0)

    lead = target.of({score: by_period(each) for score, each in concordant.items()})
    with np.errstate(invalid="ignore"):
        return (lead / by_period(truth.curve["pairs"])).tolist()


def at_own_horizon(cell: Cell, truth: Truth, target: Target, found: Estimates) -> Estimates:
    """With each replicate's true values, and the share of pairs past its last usable event."""
    if (curve := truth.curve) is None:
        return found
    time, since = np.array(curve["time"]), np.nan_to_num(found.since)

    def within(shares: list[float], end: Number) -> Floats:
        before = np.interp(np.nextafter(since, -1), time, shares, left=0)
        return np.interp(end, time, shares, left=0) - before

    pairs = within(curve["pairs"], found.horizon)
    is_the_cells = np.logical_and(found.horizon == cell.fixed_horizon, since == 0)
    true = {}
    with np.errstate(divide="ignore", invalid="ignore"):
        unseen = np.maximum(1 - within(curve["pairs"], found.last_event_time) / pairs, 0)
        for name, score in zip(("true_c_x", "true_c_y"), target.scores, strict=False):
            c = within(curve["concordant"][score], found.horizon) / pairs
            true[name] = or_else(
                getattr(found, name), np.where(is_the_cells, truth.values[score], c)
            )
    return found._replace(unseen=unseen, **true)
