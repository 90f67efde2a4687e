"""A batch of cohorts laid out by stratum and then by time, which is what every sweep reads."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from deltac.estimators.arrays import Codes, Flags, Floats, Indices
from deltac.estimators.jit import inner_kernel, kernel
from deltac.estimators.sorting import sort_groups, sort_rows
from deltac.estimators.sums import group_sums
from deltac.estimators.survival.cohort import CENSORED, EVENT, Cohort
from deltac.estimators.survival.sweeps import sums_from
from deltac.estimators.survival.times import tolerance

_EQUAL_WEIGHTS = np.empty((0, 0))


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
        return _up_to(self.time, self.status, CENSORED, horizon, self.scale)

    def events_up_to(self, horizon: Floats) -> Flags:
        return _up_to(self.time, self.status, EVENT, horizon, self.scale)

    def first_controls(self, at: float) -> Indices:
        """For each stratum of one cohort, the first place of those known to be event-free `at`."""
        was_cut = self.entered_at is not None
        return _first_controls(
            self.time[0], self.status[0], self.strata, at, self.scale[0], was_cut
        )

    def by_time(self, values: Any) -> Any:
        return values if self.chronological is None else values.take(self.chronological, axis=1)

    def arranged(self, values: Any) -> Any:
        """One cohort's values, from the order of the input to this one."""
        return values.take(self.order[0], axis=-1)

    def units(self, cohort: Cohort) -> Any:
        """Whose each contribution to a fit is: a row's, in this order, or else a cluster's."""
        return self.order[0] if cohort.cluster_numbers is None else cohort.cluster_numbers

    def of_stratum(self, values: Any) -> Any:
        """From a value for each stratum to one for each place."""
        return values.repeat(self.strata[1:] - self.strata[:-1], axis=-1)


class SortedTimes(NamedTuple):
    order: Indices
    time: Floats
    scale: Floats


def sort_times(cohort: Cohort, exact: bool = False) -> SortedTimes:
    """Times that differ only by rounding error are made one, unless they are `exact`."""
    order, time = sort_rows(cohort.time, cohort.status)
    return SortedTimes(order, time, _join_near_ties(time, order, cohort.status, exact))


def arrange(cohort: Cohort, group: Indices | None, times: SortedTimes | None = None) -> Timeline:
    """With a stratum for each `group`."""
    order, time, scale = times = times or sort_times(cohort)
    n = time.shape[1]
    strata, chronological, by_stratum, entered_at = _one_stratum(n), None, None, None
    if group is not None:
        by_stratum, strata = sort_groups(group[0].take(order[0]))
        order, time = order.take(by_stratum, axis=1), time.take(by_stratum, axis=1)
        chronological = np.empty(n, np.uint32)
        chronological[by_stratum] = np.arange(n, dtype=np.uint32)

    given = _EQUAL_WEIGHTS if cohort.weight is None else cohort.weight
    status, block_start, block_end, weight, at_risk = _lay_out(
        order, time, cohort.status, given, strata
    )
    if cohort.entry is not None:
        entry = cohort.entry[0].take(order[0])
        first = times.time[0].searchsorted(entry + tolerance(entry, scale[0]), "right")
        if by_stratum is not None:  # from a place among all subjects to one within the stratum
            offset = n * np.repeat(np.arange(len(strata) - 1), np.diff(strata))
            first = (offset + by_stratum).searchsorted(offset + first)
        entered_at = np.minimum(first, block_start).astype(np.uint32)
        at_risk = np.maximum(at_risk - not_yet_entered(entered_at, weight, strata), weight)
    newcomers = weight
    if cohort.episodes and cohort.cluster is not None:
        group = np.repeat(np.arange(len(strata) - 1), np.diff(strata))
        earliest = np.unique(group * n + cohort.cluster[0].take(order[0]), return_index=True)[1]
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


@lru_cache(maxsize=8)
def _one_stratum(n: int) -> Indices:
    return np.array([0, n], np.uint32)


@kernel
def _up_to(time: Floats, status: Codes, last_status: int, horizon: Floats, scale: Floats) -> Flags:
    within = np.empty(time.shape, np.bool_)
    for row in range(len(time)):
        end = horizon[row] + tolerance(horizon[row], scale[row])
        for k in range(time.shape[1]):
            within[row, k] = (time[row, k] <= end) & (status[row, k] <= last_status)
    return within


@kernel
def _first_controls(
    time: Floats, status: Codes, strata: Indices, at: float, scale: float, was_cut: bool
) -> Indices:
    """If follow-up `was_cut` at that time, only later entrants outlast it."""
    first, end = np.empty((1, len(strata) - 1), np.uint32), at + tolerance(at, scale)
    for stratum in range(len(strata) - 1):
        start, stop = np.int64(strata[stratum]), np.int64(strata[stratum + 1])
        k = later = start + (np.searchsorted(time[start:stop], end, "right") if end >= 0 else 0)
        while k > start and status[k - 1] == CENSORED:
            if time[k - 1] + tolerance(time[k - 1], scale) < at:
                break
            k -= 1
        first[0, stratum] = stop if was_cut and k == later else k
    return first


@kernel
def _join_near_ties(time: Floats, order: Indices, status: Codes, exact: bool) -> Floats:
    """Give each run of times within rounding error its first time, and order it by status.

    Returns each replicate's scale of time.
    """
    rows, n = time.shape
    scale = np.empty(rows)
    for row in range(rows):
        scale[row] = time[row, n * 9 // 10]
        if exact:
            continue
        widest, suspects = tolerance(time[row, n - 1], scale[row]), 0
        for k in range(n - 1):
            gap = time[row, k + 1] - time[row, k]
            suspects += (gap > 0) & (gap <= widest)
        start = 0
        while suspects and start < n:
            first, end = time[row, start], start + 1
            same_until = first + tolerance(first, scale[row])
            while end < n and time[row, end] <= same_until:
                end += 1
            if time[row, end - 1] != first:
                members, place = order[row, start:end].copy(), start
                for wanted in range(CENSORED + 1):
                    for member in members:
                        if status[row, member] == wanted:
                            order[row, place], time[row, place] = member, first
                            place += 1
            start = end
    return scale


@kernel
def _lay_out(
    order: Indices, time: Floats, status: Codes, given_weight: Floats, strata: Indices
) -> tuple[Codes, Indices, Indices, Floats, Floats]:
    rows, n = time.shape
    weight, at_risk = np.empty((rows, n)), np.empty((rows, n))
    mean = given_weight.sum() / n
    for row in range(rows):
        if given_weight.size:
            for k in range(n):
                weight[row, k] = given_weight[row, order[row, k]] / mean
        else:
            weight[row] = 1.0
        for stratum in range(len(strata) - 1):
            start, stop, later = strata[stratum], np.int64(strata[stratum + 1]), 0.0
            if given_weight.size:
                for k in range(stop - 1, np.int64(start) - 1, -1):
                    later += weight[row, k]
                    at_risk[row, k] = later
            else:
                for k in range(start, strata[stratum + 1]):
                    at_risk[row, k] = stop - k
    arranged, block_start, block_end = _blocks(order, time, status, strata)
    return arranged, block_start, block_end, weight, at_risk


@inner_kernel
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
