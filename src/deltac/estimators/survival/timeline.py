"""A batch of cohorts laid out by stratum and then by time, which is what every sweep reads."""

from typing import Any, NamedTuple

import numpy as np

from deltac.estimators.arrays import Codes, Flags, Floats, Indices
from deltac.estimators.jit import kernel
from deltac.estimators.sorting import sort_groups, sort_rows
from deltac.estimators.sums import group_sums
from deltac.estimators.survival.outcome import CENSORED, EVENT, Outcome
from deltac.estimators.survival.sweeps import sums_from
from deltac.estimators.survival.times import tolerance


class Timeline(NamedTuple):
    """Arrays of replicates × places. At one time, events stand first and censorings last.

    Subjects with one stratum, time and status form a block. An event is comparable with exactly
    the subjects of its stratum who stand after its block and have entered.
    """

    time: Floats
    status: Codes
    weight: Floats  # sampling weights, scaled to a mean of 1
    newcomers: Floats  # the same, but 0 for a subject's later rows in one stratum
    block_start: Indices
    block_end: Indices
    at_risk: Floats  # the weight of those who have entered and stand here or later
    strata: Indices  # where each stratum starts, and where the last ends
    order: Indices  # where each subject stood in the input
    scale: Floats  # of each replicate's times, for `tolerance`
    chronological: Indices | None  # with strata, the places in order of time alone
    entered_at: Indices | None  # with delayed entry, the first place at which each is at risk

    @property
    def event(self) -> Flags:
        return self.status == EVENT

    @property
    def censored(self) -> Flags:
        return self.status == CENSORED

    def up_to(self, horizon: Any) -> Flags:
        """Whose time is at or before the horizon, of which each replicate may have its own."""
        horizon = np.full(len(self.time), horizon, np.float64)
        return self.time <= (horizon + tolerance(horizon, self.scale))[:, None]

    def first_controls(self, at: float) -> Indices:
        """For each stratum of one cohort, the first place of those known to be event-free `at`."""
        then = self.time + tolerance(self.time, self.scale[0]) >= at
        gone = self.up_to(at) & ~(then & self.censored)
        first = self.strata[:-1] + np.add.reduceat(gone, self.strata[:-1], axis=1, dtype=np.uint32)
        if (
            self.entered_at is not None
        ):  # follow-up was cut there, so only later entrants outlast it
            is_control = np.append(self.up_to(at) & self.censored, False)[first]
            first = np.where(is_control, np.minimum(first, self.strata[1:]), self.strata[1:])
        return first

    def by_time(self, values: Any) -> Any:
        return values if self.chronological is None else values.take(self.chronological, axis=1)

    def arranged(self, values: Any) -> Any:
        """One cohort's values, from the order of the input to this one."""
        return values.take(self.order[0], axis=-1)

    def of_stratum(self, values: Any) -> Any:
        """From a value for each stratum to one for each place."""
        return np.repeat(values, np.diff(self.strata), axis=-1)


def arrange(outcome: Outcome, exact_times: bool = False) -> Timeline:
    order, time = sort_rows(outcome.time, outcome.status)
    n = time.shape[1]
    scale = time[:, n * 9 // 10].copy()
    if not exact_times:
        _join_near_ties(time, order, outcome.status, scale)

    strata, chronological, entered_at = np.array([0, n], np.uint32), None, None
    all_times, by_stratum = time[0], None
    if outcome.stratum is not None:
        by_stratum, strata = sort_groups(outcome.stratum[0].take(order[0]))
        order, time = order.take(by_stratum, axis=1), time.take(by_stratum, axis=1)
        chronological = np.empty(n, np.uint32)
        chronological[by_stratum] = np.arange(n, dtype=np.uint32)

    status, block_start, block_end = _blocks(order, time, outcome.status, strata)
    if outcome.weight is None:
        weight, at_risk = np.ones(time.shape), _count_from(strata, len(time))
    else:
        weight = outcome.weight.take(order[0], axis=1)
        weight /= weight.mean()
        at_risk = sums_from(np.arange(n, dtype=np.uint32)[None], weight, strata)
    if outcome.entry is not None:
        entry = outcome.entry[0].take(order[0])
        first = all_times.searchsorted(entry + tolerance(entry, scale[0]), "right")
        if by_stratum is not None:  # from a place among all subjects to one within the stratum
            offset = n * np.repeat(np.arange(len(strata) - 1), np.diff(strata))
            first = (offset + by_stratum).searchsorted(offset + first)
        entered_at = np.minimum(first, block_start).astype(np.uint32)
        at_risk = np.maximum(at_risk - not_yet_entered(entered_at, weight, strata), weight)
    newcomers = weight
    if outcome.episodes and outcome.cluster is not None:
        group = np.repeat(np.arange(len(strata) - 1), np.diff(strata))
        earliest = np.unique(group * n + outcome.cluster[0].take(order[0]), return_index=True)[1]
        newcomers = np.zeros(weight.shape)
        newcomers[0, earliest] = weight[0, earliest]
    return Timeline(
        time, status, weight, newcomers, block_start, block_end, at_risk, strata, order, scale,
        chronological, entered_at,
    )  # fmt: skip


def not_yet_entered(entered_at: Indices, values: Floats, strata: Indices) -> Floats:
    """At each place of one cohort, the sum of `values` over those who enter later."""
    n = values.shape[1]
    entering = group_sums(entered_at, values, n)
    return sums_from(np.arange(1, n + 1, dtype=np.uint32)[None], entering, strata)


@kernel
def _count_from(strata: Indices, rows: int) -> Floats:
    counts = np.empty((rows, strata[-1]))
    for row in range(rows):
        for stratum in range(len(strata) - 1):
            stop = np.int64(strata[stratum + 1])
            for k in range(strata[stratum], strata[stratum + 1]):
                counts[row, k] = stop - k
    return counts


@kernel
def _join_near_ties(time: Floats, order: Indices, status: Codes, scale: Floats) -> None:
    """Give each run of times within rounding error its first time, and order it by status."""
    rows, n = time.shape
    for row in range(rows):
        widest, suspects = tolerance(time[row, n - 1], scale[row]), 0
        for k in range(n - 1):
            gap = time[row, k + 1] - time[row, k]
            suspects += (gap > 0) & (gap <= widest)
        start = 0
        while suspects and start < n:
            first, end = time[row, start], start + 1
            reach = first + tolerance(first, scale[row])
            while end < n and time[row, end] <= reach:
                end += 1
            if time[row, end - 1] != first:
                members, place = order[row, start:end].copy(), start
                for wanted in range(CENSORED + 1):
                    for member in members:
                        if status[row, member] == wanted:
                            order[row, place], time[row, place] = member, first
                            place += 1
            start = end


@kernel
def _blocks(
    order: Indices, time: Floats, unsorted_status: Codes, strata: Indices
) -> tuple[Codes, Indices, Indices]:
    rows, n = time.shape
    status = np.empty((rows, n), np.uint8)
    start, end = np.empty((rows, n), np.uint32), np.empty((rows, n), np.uint32)
    for row in range(rows):
        for stratum in range(len(strata) - 1):
            first, last_time, last_status = 0, np.nan, 0
            for k in range(strata[stratum], strata[stratum + 1]):
                own = unsorted_status[row, order[row, k]]
                first = first if (time[row, k] == last_time) & (own == last_status) else k
                status[row, k], start[row, k] = own, first
                last_time, last_status = time[row, k], own
        after = n
        for k in range(n - 1, -1, -1):
            end[row, k] = after
            after = k if start[row, k] == k else after
    return status, start, end
