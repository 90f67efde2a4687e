"""Choose the window of time whose events count, and the censoring curves that serve it."""

import math
from functools import reduce
from typing import NamedTuple

import numpy as np

from deltac.errors import InputError, NoComparablePairsError, option
from deltac.estimators.arrays import Flags, Floats
from deltac.estimators.curves import Forecast
from deltac.estimators.jit import kernel
from deltac.estimators.request import Horizon, Request, Window
from deltac.estimators.survival import episodes, strata
from deltac.estimators.survival.cohort import EVENT
from deltac.estimators.survival.controls import FEWEST_CONTROLS, STEADY_CONTROLS, last_time_with
from deltac.estimators.survival.pairs import event_weights
from deltac.estimators.survival.prepared import Prepared
from deltac.estimators.survival.start import best_start


class Limits(NamedTuple):
    """Within which an automatic window must stay."""

    start: float = 0.0
    end: float = math.inf


NO_LIMITS = Limits()


def find_window(
    prepared: Prepared, request: Request, asked: Horizon, limits: Limits = NO_LIMITS
) -> Window:
    replicates, rows = prepared.cohort.time.shape
    if rows < 2 or replicates == 0:
        raise NoComparablePairsError(f"No comparable pairs: a pair needs two subjects, not {rows}.")
    prepared, since = prepared.weighted(request.method.ipcw), request.since
    if since == "auto":
        since = _automatic_start(prepared, request, asked, limits)
    if asked == "auto":
        seen = _with_curves(prepared, request, since, math.inf)
        latest = _latest(seen, request, limits)
        horizon = _on_grids(automatic_horizon(seen, latest), seen, request, latest)
    else:
        horizon = np.full(replicates, math.inf if asked is None else asked)
    return Window(since, horizon, asked, since is not None and request.since == "auto")


def in_window(prepared: Prepared, request: Request, window: Window) -> Prepared:
    """The subjects who are followed into the window, with the censoring curves that it needs."""
    prepared = prepared.weighted(request.method.ipcw)
    return _with_curves(prepared, request, window.since, window.horizon[0])


def steady_limits(prepared: Prepared, request: Request, asked: Horizon) -> Limits:
    """The part of time in which this group can be compared with others."""
    window, cohort = find_window(prepared, request, asked), prepared.cohort
    seen = in_window(prepared, request, window._replace(horizon=np.array([math.inf])))
    start, end = float(seen.spans.start.max()), _latest(seen, request, NO_LIMITS)
    if window.since is not None and (cohort.time[cohort.status == EVENT] < window.since).any():
        start = window.since
    if (seen.timeline.time[event_weights(seen) > 0] > window.time).any():
        end = window.time
    return Limits(start, min(end, seen.spans.end.max()))


def falling_short(prepared: Prepared, window: Window) -> Flags | None:
    """The places of those whose curve misses a part of the window that another curve covers."""
    line = prepared.censoring.fitted.timeline
    if len(line.strata) == 2 or not prepared.ipcw or math.isinf(window.time):
        return None
    short = ~prepared.spans.covers(window.since, min(window.time, line.time.max()))
    if short.all() or not short.any():
        return None
    return prepared.censoring.from_fitted(line.of_stratum(short)[None])


def automatic_horizon(prepared: Prepared, latest: float = math.inf) -> Floats:
    """The last event time at which Kish's K = (Σv)²/Σv², over the events up to it, is largest."""
    line = prepared.timeline
    return _most_effective(line.by_time(line.time), line.by_time(event_weights(prepared)), latest)


@kernel
def _most_effective(time: Floats, weight: Floats, latest: float) -> Floats:
    rows, n = time.shape
    horizon, effective = np.empty(rows), np.empty(n)
    for row in range(rows):
        total, squares, best, stop = 0.0, 0.0, 0.0, n
        while stop and time[row, stop - 1] > latest:
            stop -= 1
        for k in range(stop):
            total += weight[row, k]
            squares += weight[row, k] ** 2
            ends_a_time = time[row, k] != time[row, np.uint32(min(k + 1, n - 1))]
            effective[k] = (ends_a_time | (k == n - 1)) * total**2 / (squares + 1e-300)
            best = effective[k] if effective[k] > best else best
        k = stop - 1
        while k >= 0 and effective[k] < best * (1 - 1e-12):
            k -= 1
        while k >= 0 and weight[row, k] == 0:
            k -= 1
        horizon[row] = time[row, k] if k >= 0 and best > 0 else np.nan
    return horizon


def _with_curves(
    prepared: Prepared, request: Request, since: float | None, horizon: float
) -> Prepared:
    if prepared.cohort.stratum is not None:
        prepared = prepared.sharing(_small_strata(prepared, request, since, horizon))
    return prepared.since(since)


def _small_strata(
    prepared: Prepared, request: Request, since: float | None, horizon: float
) -> Flags | None:
    if not prepared.ipcw or request.censoring_curve == "separate":
        return None
    sizes = strata.sizes(prepared.cohort, None if since is None else prepared.followed_at(since))
    if request.censoring_curve == "shared" or sizes.min() >= strata.ALWAYS_LARGE:
        return np.full(len(sizes), request.censoring_curve == "shared")
    everyone = prepared.unstratified().since(since)
    if not horizon <= everyone.cohort.time.max():
        horizon = automatic_horizon(everyone).item()
    return strata.too_small(sizes, strata.share_at_risk(everyone.kaplan_meier, since, horizon))


def _latest(seen: Prepared, request: Request, limits: Limits) -> float:
    """The last time that may be an automatic horizon."""
    latest, cohort = limits.end, seen.cohort
    for curves in seen.curves:
        latest = min(latest, curves.last_time)
    if request.at_a_time:
        wanted = cohort.time.size // 4  # a risk by a time that hardly anyone outlasts says little
        wanted = wanted if request.needs_risks else min(STEADY_CONTROLS, wanted)
        latest = min(latest, last_time_with(max(wanted, FEWEST_CONTROLS), cohort))
    if cohort.stratum is not None and seen.ipcw and request.censoring_curve != "separate":
        ends = seen.spans.end
        latest = min(latest, ends.min()) if len(ends) > 1 else latest
    return latest


def _on_grids(horizon: Floats, seen: Prepared, request: Request, latest: float) -> Floats:
    """Curves have no risks before their grid starts, and between its times only stale ones."""
    grids = [each.times for each in seen.curves if not isinstance(each, Forecast)]
    if not grids:
        return horizon
    first, line = max(grid[0] for grid in grids), seen.timeline
    if request.at_a_time:  # the last time of every grid that counts no later event
        common = reduce(np.intersect1d, grids)
        grid = common if len(common) else grids[0]
        next_event = line.time.min(where=line.event & (line.time > horizon), initial=np.inf)
        horizon = grid.max(where=(grid < next_event) & (grid <= latest), initial=0, keepdims=True)
    if not (line.event & (line.time <= min(grid[-1] for grid in grids))).any():
        raise InputError(
            f"The curves end at {min(grid[-1] for grid in grids):g}, before the first event. Give "
            "their times in the unit of the follow-up."
        )
    return np.fmax(horizon, first)


def _automatic_start(
    prepared: Prepared, request: Request, asked: Horizon, limits: Limits
) -> float | None:
    """The cohort's best start, or a later one if a stratum with its own curve needs that."""
    if not prepared.ipcw or not episodes.has_late_entry(prepared.cohort):
        return None
    everyone, fixed = prepared.unstratified(), asked != "auto"
    if asked == "auto":
        end = _latest(everyone, request, limits)
    else:
        end = math.inf if asked is None else asked
    if (best := best_start(everyone.timeline, 0, end, fixed)) is None:
        return None
    since = max(best.time, limits.start)
    if prepared.cohort.stratum is None:
        return since
    by_curve = prepared.sharing(_small_strata(prepared, request, since, end if fixed else math.inf))
    line, spans = by_curve.censoring_by_curve.timeline, by_curve.spans
    compared = spans.covers(None, min(end, line.time.max())) if fixed else spans.end > 0
    end = end if fixed else min(end, spans.followed_until.min())
    for group in np.flatnonzero(compared & (len(compared) > 1)).tolist():
        own = best_start(line, group, end, fixed)
        since = max(since, own.time if own and own.drops_events else spans.start[group])
    if since >= end:
        raise InputError(
            "No stretch of time is followed in every stratum. Give the window with "
            f"{option('since')} and {option('horizon')}, or use "
            f"{option('censoring_curve', 'shared')}."
        )
    return float(since)
