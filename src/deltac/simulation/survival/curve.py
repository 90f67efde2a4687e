"""The true values at every horizon, from which each replicate gets those at its own."""

import numpy as np

from deltac.estimators.arrays import Floats
from deltac.simulation.cells import Cell, Columns, Truth
from deltac.simulation.survival.quadrature import PairCounts

Curve = dict[str, list[float]]
_KNOTS = 1024


def curve_of(counts: PairCounts) -> Curve:
    """By time: the share of all pairs whose earlier event has come, and the concordant share."""
    events = counts.time[0][counts.pairs[0] > 0]
    times, ties = np.unique(events, return_counts=True)
    chosen = np.unique(np.linspace(0, len(times) - 1, _KNOTS).round().astype(np.intp))
    # Tied events make a step, so the curve needs a knot at them and one just before.
    steps = times[ties > max(1, len(events) / _KNOTS / 8)]
    steps = times if len(times) <= _KNOTS else steps
    knots = np.unique([*times[chosen], *steps, *np.nextafter(steps, -1)])
    reached = np.array([np.searchsorted(row, knots, "right") for row in counts.time])
    curve, total = {"time": knots.tolist()}, counts.pairs.sum()
    for name, count in zip(("pairs", "x", "y"), counts[1:], strict=True):
        so_far = np.take_along_axis(count.cumsum(axis=1), reached - 1, axis=1) * (reached > 0)
        curve[name] = (so_far.sum(axis=0) / total).tolist()
    return curve


def _up_to(curve: Curve, name: str, times: Floats) -> Floats:
    return np.interp(times, curve["time"], curve[name], left=0)


def period_differences(curve: Curve, event_times: Floats) -> list[float]:
    """The true difference in each third of these observed events."""
    if len(event_times) == 0:
        return [np.nan] * 3
    ends = np.quantile(event_times, [1 / 3, 2 / 3, 1], method="inverted_cdf")
    pairs, x, y = (np.diff(_up_to(curve, name, ends), prepend=0) for name in ("pairs", "x", "y"))
    with np.errstate(invalid="ignore"):
        return ((x - y) / pairs).tolist()


def at_own_horizon(
    cell: Cell, truth: Truth, since: Floats, horizon: Floats, last_event_time: Floats
) -> Columns:
    """Each replicate's true values, and the share of their pairs past its last usable event."""
    if (curve := truth["curve"]) is None:
        return {}

    def within(name: str, end: Floats) -> Floats:
        return _up_to(curve, name, end) - _up_to(curve, name, np.nextafter(since, -1))

    pairs, is_the_cells = within("pairs", horizon), (horizon == cell.fixed_horizon) & (since == 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        own = {"unseen": np.maximum(1 - within("pairs", last_event_time) / pairs, 0)}
        if not is_the_cells.all():
            for score in "xy":
                name, c = f"true_c_{score}", within(score, horizon) / pairs
                own[name] = np.where(is_the_cells, truth[name], c)
    return own
