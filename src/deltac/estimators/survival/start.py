"""With delayed entry, the start of the window over which the events weigh most evenly.

Kish's K = (Σv)²/Σv² is convex in the two sums. So the best of all windows lies on the convex hull
of their sums, whose corners are the windows that maximise slope·Σv − Σv² for some slope.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from deltac.estimators.arrays import Codes, Floats, Indices
from deltac.estimators.jit import kernel
from deltac.estimators.survival.cohort import CENSORED, EVENT
from deltac.estimators.survival.timeline import Timeline


class _Window(NamedTuple):
    total: float  # Σv
    squares: float  # Σv²
    first: int

    @property
    def effective_events(self) -> float:
        return self.total**2 / self.squares

    def gain(self, slope: float) -> float:
        return slope * self.total - self.squares


class Start(NamedTuple):
    time: float
    drops_events: bool


def best_start(line: Timeline, group: int, latest: float, ends_there: bool) -> Start | None:
    """Of one group's events up to `latest`. None if it has no usable event by then."""
    first, stop = line.strata[group : group + 2]
    places = slice(first, first + np.count_nonzero(line.up_to(latest)[0, first:stop]))
    totals, squares, stretch = _event_weights(
        line.status[0, places],
        line.weight[0, places],
        line.at_risk[0, places],
        line.block_end[0, places] - first,
    )
    usable = np.flatnonzero(squares > 0)
    if not len(usable):
        return None
    bounds = [0, *(1 + np.flatnonzero(np.diff(stretch[usable]))), len(usable)]
    candidates = []
    for start, end in list(pairwise(bounds))[-1 if ends_there else 0 :]:
        own = usable[start:end]
        window = (_best_to_the_end if ends_there else _best_window)(totals[own], squares[own])
        candidates.append((window.effective_events, -own[window.first]))
    chosen = -max(candidates)[1]
    return Start(float(line.time[0, first + chosen]), bool(chosen > usable[0] or stretch[chosen]))


@kernel
def _event_weights(
    status: Codes, weight: Floats, at_risk: Floats, block_end: Indices
) -> tuple[Floats, Floats, Floats]:
    """At each block of events: Σv, Σv², and how often Ŝ has fallen to zero and started afresh."""
    n = len(status)
    totals, squares, stretch = np.zeros(n), np.zeros(n), np.zeros(n)
    event_free, restarts, start = 1.0, 0, 0
    while start < n:
        end, failed, failed_squares = np.int64(block_end[start]), 0.0, 0.0
        for k in range(start, end):
            failed += weight[k]
            failed_squares += weight[k] ** 2
        left = at_risk[start] - failed
        left = left if left > 1e-9 * failed else 0.0
        if status[start] == EVENT:
            each = left * (event_free / at_risk[start]) ** 2
            totals[start], squares[start] = each * failed, each**2 * failed_squares
        stretch[start] = restarts
        if status[start] != CENSORED:
            event_free = event_free * left / at_risk[start] if left else 1.0
            restarts += left == 0
        start = int(end)
    return totals, squares, stretch


def _best_to_the_end(totals: Floats, squares: Floats) -> _Window:
    from_each, squares_from_each = (each[::-1].cumsum()[::-1] for each in (totals, squares))
    effective = from_each**2 / squares_from_each
    first = int((effective >= effective.max() * (1 - 1e-12)).argmax())
    return _Window(from_each[first], squares_from_each[first], first)


def _best_window(totals: Floats, squares: Floats) -> _Window:
    """Splits each side of the hull at a new corner, unless it cannot hold a better window."""

    def corner(slope: float) -> tuple[float, _Window]:
        return slope, _Window(*_largest_gain(totals, squares, slope))

    weights = squares / totals  # the best window's slope is twice a mean of these
    sides = [(corner(2 * weights.min()), corner(2.001 * weights.max()))]
    best = max((window for _, window in sides[0]), key=lambda window: window.effective_events)
    while sides:
        (low, a), (high, b) = sides.pop()
        if b.total <= a.total:
            continue
        total = (b.gain(high) - a.gain(low)) / (high - low)  # where the two tangents meet
        if total**2 <= best.effective_events * (low * total - a.gain(low)):
            continue
        slope, middle = corner((b.squares - a.squares) / (b.total - a.total))
        if a.total < middle.total < b.total:
            best = max(best, middle, key=lambda window: window.effective_events)
            sides += [((low, a), (slope, middle)), ((slope, middle), (high, b))]
    return best


@kernel
def _largest_gain(totals: Floats, squares: Floats, slope: float) -> tuple[float, float, int]:
    """Kadane's search for the run with the largest slope·Σv − Σv²."""
    best, found = -np.inf, (0.0, 0.0, 0)
    total, square, first = 0.0, 0.0, 0
    for k in range(len(totals)):
        if slope * total < square:
            total, square, first = 0.0, 0.0, k
        total, square = total + totals[k], square + squares[k]
        if slope * total - square > best:
            best, found = slope * total - square, (total, square, first)
    return found
