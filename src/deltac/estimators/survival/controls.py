"""The controls at a time: who they are, and until when there are enough of them."""

import math
from typing import NamedTuple

import numpy as np

from deltac.estimators.arrays import Flags, Floats
from deltac.estimators.sums import effective_count
from deltac.estimators.survival.censoring import Censoring
from deltac.estimators.survival.cohort import CENSORED, COMPETING, Cohort
from deltac.estimators.survival.timeline import Timeline
from deltac.estimators.survival.times import tolerance

FEWEST_CONTROLS = 5  # event-free ones; with fewer, no interval that was tried holds its level
STEADY_CONTROLS = 10  # at an automatic horizon


class Controls(NamedTuple):
    total: int  # those with a competing event included
    event_free: int  # subjects, or clusters
    effective: float  # Kish's count of the event-free


def controls_of(line: Timeline, cohort: Cohort, at: float, carried: Floats) -> Controls:
    """From the weight that each subject carries as a control."""
    outlasts = outlasting(line, at)
    if cohort.entry is not None:
        outlasts &= line.up_to(at)
    weights, rivals = (carried * outlasts)[0], 0
    if cohort.competing:
        rivals = int(np.count_nonzero(carried * (line.status == COMPETING) * line.up_to(at)))
    count = rivals + np.count_nonzero(weights > 0)
    if cohort.cluster is not None:
        weights = np.bincount(line.arranged(cohort.cluster[0]), weights)
    return Controls(int(count), int(np.count_nonzero(weights > 0)), effective_count(weights))


def outlasting(line: Timeline, at: float) -> Flags:
    """The places of those who are known to be event-free then."""
    return np.arange(line.time.shape[1], dtype=np.uint32) >= line.of_stratum(
        line.first_controls(at)
    )


def followed_to(censoring: Censoring, at: float) -> Flags:
    """The places of the groups in which weights can stand for those who are event-free then.

    If a group's follow-up ends before that time, they are unknown.
    """
    line = censoring.timeline
    ends = line.strata[1:]
    followed = line.first_controls(at) < ends
    followed |= (line.status[:, ends - 1] != CENSORED) | (censoring.inverse[:, ends - 1] == 0)
    return line.of_stratum(followed)


def cases_by(censoring: Censoring, at: float) -> Flags:
    fitted = censoring.fitted
    cases = fitted.timeline.events_up_to(np.array([at], np.float64)) & followed_to(fitted, at)
    return censoring.from_fitted(cases)


def last_time_with(controls: int, cohort: Cohort) -> float:
    """The latest time at which so many are followed and event-free; −∞ if there is none."""
    time, censored = cohort.time[0], cohort.status[0] == CENSORED
    gone_by = np.sort(np.where(censored, time, time - 3 * tolerance(time, time.max())))
    followed: Floats = len(time) - gone_by.searchsorted(gone_by).astype(np.float64)
    if cohort.entry is not None:
        followed -= len(time) - np.sort(cohort.entry[0]).searchsorted(gone_by)
    return float(gone_by.max(where=followed >= controls, initial=-math.inf))
