"""The controls of an AUC at a time: who they are, and until when there are enough of them."""

import math
from typing import NamedTuple

import numpy as np

from deltac.estimators.arrays import Floats
from deltac.estimators.survival.outcome import CENSORED, COMPETING, Outcome
from deltac.estimators.survival.pairs import Pairs, pair_sets
from deltac.estimators.survival.times import tolerance

FEWEST_CONTROLS = 5  # event-free ones; with fewer, no interval that was tried holds its level
STEADY_CONTROLS = 10  # at an automatic horizon


class Controls(NamedTuple):
    total: int  # those with a competing event included
    event_free: int  # subjects, or clusters
    effective: float  # Kish's count of the event-free


def controls_of(pairs: Pairs) -> Controls:
    line, outcome, at = pairs.cohort.timeline, pairs.cohort.outcome, pairs.scope.at
    assert at is not None
    carried = sum(each.by_second(None) for each in pair_sets(pairs.cohort, pairs.scope))
    outlasts = np.arange(line.time.shape[1]) >= line.of_stratum(line.first_controls(at))
    if outcome.entry is not None:
        outlasts &= line.up_to(at)
    rivals = np.count_nonzero(carried * (line.status == COMPETING) * line.up_to(at))
    weights = (carried * outlasts)[0]
    count = rivals + np.count_nonzero(weights)
    if outcome.cluster is not None:
        weights = np.bincount(line.arranged(outcome.cluster[0]), weights)
    effective = weights.sum() ** 2 / max(np.square(weights).sum(), 1e-300)
    return Controls(int(count), int(np.count_nonzero(weights)), float(effective))


def last_time_with(controls: int, outcome: Outcome) -> float:
    """The latest time at which so many are followed and event-free; −∞ if there is none."""
    time, censored = outcome.time[0], outcome.status[0] == CENSORED
    gone_by = np.sort(np.where(censored, time, time - 3 * tolerance(time, time.max())))
    followed: Floats = len(time) - gone_by.searchsorted(gone_by).astype(np.float64)
    if outcome.entry is not None:
        followed -= len(time) - np.sort(outcome.entry[0]).searchsorted(gone_by)
    return float(gone_by.max(where=followed >= controls, initial=-math.inf))


def cut_at(outcome: Outcome, at: float) -> Outcome:
    """With delayed entry, the controls must be told from those who enter after that time."""
    assert outcome.entry is not None
    rounding = tolerance(at, np.quantile(outcome.time, 0.9))
    later, entered = outcome.time > at + rounding, outcome.entry < at - rounding
    return outcome._replace(
        time=np.where(later & entered, at, outcome.time),
        status=np.where(later, np.uint8(CENSORED), outcome.status),
    )
