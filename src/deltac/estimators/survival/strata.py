"""Which strata have a censoring curve of their own, and how far each group's follow-up goes."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from deltac.estimators.arrays import Flags, Floats, Indices
from deltac.estimators.curves import NEARLY
from deltac.estimators.sorting import renumbered
from deltac.estimators.survival.censoring.kaplan_meier import KaplanMeier
from deltac.estimators.survival.cohort import Cohort

CENSORING_CURVES = ("auto", "separate", "shared")
ENOUGH_AT_RISK = 5  # a stratum's own curve is biased until it can expect so many at the horizon
ALWAYS_LARGE = 500  # subjects
_FEW_LEFT = 0.1  # once only this share is event-free, 99% of all pairs are decided


def share_at_risk(everyone: KaplanMeier, since: float | None, horizon: float) -> float:
    """The cohort's share at risk at the thinner end of the window, for judging strata by size."""
    line = everyone.timeline
    time, at_risk = line.time[0], line.at_risk[0]
    subjects = line.newcomers.sum()
    undecided = np.count_nonzero(everyone.inverse[0] * at_risk > (_FEW_LEFT + 1e-12) * subjects)
    end = min(int(time.searchsorted(horizon)), undecided, len(time) - 1)
    share = at_risk[[end] if since is None else [0, end]].min() / subjects
    return max(share, ENOUGH_AT_RISK / ALWAYS_LARGE)


def sizes(cohort: Cohort, rows: Flags | None) -> NDArray[np.intp]:
    """The subjects of each stratum, among these rows."""
    assert cohort.stratum is not None
    stratum, count = cohort.stratum[0, rows].ravel(), int(cohort.stratum.max()) + 1
    if cohort.episodes and cohort.cluster is not None:
        stratum = np.unique(cohort.cluster[0, rows].astype(np.intp) * count + stratum) % count
    return np.bincount(stratum, minlength=count)


def too_small(sizes: NDArray[np.intp], share: float) -> Flags:
    """The strata that share a curve. If even together they are too few, the next in size joins."""
    enough = round(ENOUGH_AT_RISK / share, 6)
    small = sizes < enough
    if 0 < sizes[small].sum() < enough and not small.all():
        return sizes <= sizes[~small].min()
    return small


def shared_curves(stratum: Any, small: Flags) -> Indices:
    """For each row, the curve that it takes: one for all the `small` strata."""
    return renumbered(np.where(small, 0, 1 + np.arange(len(small)))[stratum])


class Spans(NamedTuple):
    """For each group of a timeline, when it is under observation."""

    start: Floats
    followed_until: Floats  # infinite if next to nobody is left then
    weighted_until: Floats  # with delayed entry, when Ŝ falls to zero before a later event

    @property
    def end(self) -> Floats:
        return np.minimum(self.followed_until, self.weighted_until)

    def covers(self, since: float | None, horizon: float) -> Flags:
        slack = NEARLY * (horizon - (since or 0))
        starts = self.start <= (np.inf if since is None else since + slack)
        return starts & (self.followed_until >= horizon - slack)


def spans(curves: KaplanMeier, entry: Floats | None) -> Spans:
    line = curves.timeline
    first, last = line.strata[:-1], line.strata[1:] - 1
    left = line.weight[0, last] * np.maximum(curves.inverse[0, last] - ~line.censored[0, last], 0)
    event_free = left / np.add.reduceat(line.newcomers[0], first)
    # The pairs that are never seen must be few beside the sampling error, which falls as 1/√n.
    complete = event_free**2 <= 0.1 / np.sqrt(np.add.reduceat(line.newcomers[0] > 0, first))
    start, weighted_until = np.zeros(len(first)), np.full(len(first), np.inf)
    if entry is not None:
        start = np.minimum.reduceat(line.arranged(entry[0]), first)
        weighted = curves.inverse[0] > 0
        broken = np.logical_or.reduceat(~weighted & line.event[0], first)
        weighted_until[broken] = np.maximum.reduceat(line.time[0] * weighted, first)[broken]
        complete &= weighted[last] | ~line.censored[0, last]
    return Spans(start, np.where(complete, np.inf, line.time[0, last]), weighted_until)
