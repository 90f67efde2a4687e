"""How far a cohort's follow-up reaches: the automatic horizon, and what a fit cannot see."""

from typing import NamedTuple

import numpy as np

from deltac.estimators.arrays import Codes, Floats, Indices, Number
from deltac.estimators.jit import kernel, summing_kernel
from deltac.estimators.survival.censoring import Censoring
from deltac.estimators.survival.censoring.kaplan_meier import KaplanMeier
from deltac.estimators.survival.outcome import CENSORED
from deltac.estimators.survival.pairs import Pairs
from deltac.estimators.survival.timeline import Timeline


class FollowUp(NamedTuple):
    """For each replicate, the quantities explained on `Estimand`."""

    events: Number
    last_event_time: Number
    unseen_share: Number
    seen_share: Number
    effective_events: Number
    largest_share: Number
    total: Number
    controls: Number


def automatic_horizon(pairs: Pairs, latest: float = np.inf) -> Floats:
    """The last event time at which Kish's K = (Σv)²/Σv², over the events up to it, is largest."""
    line = pairs.cohort.timeline
    return _most_effective(line.by_time(line.time), line.by_time(pairs.weight), latest)


@kernel
def _most_effective(time: Floats, weight: Floats, latest: float) -> Floats:
    rows, n = time.shape
    horizon, effective = np.full(rows, np.nan), np.empty(n)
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
        if k >= 0 and best > 0:
            horizon[row] = time[row, k]
    return horizon


def kaplan_meier(censoring: Censoring) -> KaplanMeier:
    """For the groups that have a censoring curve each, whichever estimator gave the weights."""
    fitted = censoring.fitted
    return fitted if isinstance(fitted, KaplanMeier) else KaplanMeier(fitted.timeline)


def follow_up(pairs: Pairs, controls: Floats) -> FollowUp:
    line, curves = pairs.cohort.timeline, kaplan_meier(pairs.cohort.censoring)
    events, squares, largest = _spread(pairs.weight)
    last_time, fitted = _last_usable(line.time, pairs.weight, line.strata), curves.timeline
    unseen, all_pairs = _unseen(
        last_time, fitted.time, fitted.status, fitted.weight, fitted.at_risk, curves.inverse,
        fitted.strata, _share_within_strata(pairs.cohort.censoring),
    )  # fmt: skip
    unseen[pairs.scope.counted.all(axis=1)] = 0  # the last event is seen, though it has no partner
    total = pairs.total
    seen, effective = 2 * total / all_pairs, total**2 / squares
    return FollowUp(events, last_time, unseen, seen, effective, largest / total, total, controls)


def _share_within_strata(censoring: Censoring) -> Floats:
    """Of the pairs that each censoring curve's subjects could form."""
    line, fitted = censoring.timeline, censoring.fitted.timeline
    curves = np.arange(len(fitted.strata) - 1)
    if fitted is line:
        return np.ones(len(curves))

    def pairs_within(each: Timeline) -> Floats:
        weight, first = each.newcomers[0], each.strata[:-1]
        return np.add.reduceat(weight, first) ** 2 - np.add.reduceat(weight**2, first)

    curve_of_stratum = censoring.from_fitted(fitted.of_stratum(curves)[None])[0, line.strata[:-1]]
    within = np.bincount(curve_of_stratum, pairs_within(line))
    return within / np.maximum(pairs_within(fitted), 1e-300)


@summing_kernel
def _spread(weight: Floats) -> tuple[Floats, Floats, Floats]:
    rows, n = weight.shape
    events, squares, largest = np.empty(rows), np.empty(rows), np.empty(rows, np.int64)
    bits = weight.view(np.int64)  # ordered as the weights are, and their maximum is vectorised
    for row in range(rows):
        count, square, top = 0, 0.0, 0
        for k in range(n):
            count += weight[row, k] > 0
            square += weight[row, k] ** 2
            top = max(top, bits[row, k])
        events[row], squares[row], largest[row] = count, square or np.nan, top
    return events, squares, largest.view(np.float64)


@kernel
def _last_usable(time: Floats, carried: Floats, strata: Indices) -> Floats:
    last_time = np.full(len(time), np.nan)
    for row in range(len(time)):
        for stratum in range(len(strata) - 1):
            k = np.int64(strata[stratum + 1]) - 1
            while k > strata[stratum] and carried[row, k] == 0:
                k -= 1
            if carried[row, k] > 0 and not time[row, k] <= last_time[row]:
                last_time[row] = time[row, k]
    return last_time


@summing_kernel
def _unseen(
    last_time: Floats,
    time: Floats,
    status: Codes,
    weight: Floats,
    at_risk: Floats,
    inverse: Floats,
    strata: Indices,
    share: Floats,
) -> tuple[Floats, Floats]:
    """Σ(n Ŝ(t*))² over Σn², summed over the groups with each one's `share`; and Σn²."""
    unseen, all_pairs = np.zeros(len(time)), np.zeros(len(time))
    for row in range(len(time)):
        for stratum in range(len(strata) - 1):
            start, k = np.int64(strata[stratum]), np.int64(strata[stratum + 1]) - 1
            while k > start and time[row, k] > last_time[row]:
                k -= 1
            failed = (status[row, k] != CENSORED) & (time[row, k] <= last_time[row])
            event_free = inverse[row, k] * (at_risk[row, k] - failed * weight[row, k])
            unseen[row] += share[stratum] * event_free**2
            all_pairs[row] += share[stratum] * (inverse[row, start] * at_risk[row, start]) ** 2
        unseen[row] = unseen[row] / all_pairs[row] if last_time[row] >= 0 else np.nan
    return unseen, all_pairs
