"""Follow-up that comes in several rows a subject, each with its `entry` and the same `cluster`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from deltac.errors import InputError, option
from deltac.estimators.arrays import Flags, Floats, Indices
from deltac.estimators.sorting import sort_groups, sort_rows
from deltac.estimators.survival.outcome import CENSORED, Outcome
from deltac.estimators.survival.times import tolerance


class _Chains(NamedTuple):
    """The rows in order of group and entry, and how each stands to the one before it."""

    order: Indices
    group: Indices
    follows: Flags  # starts as that row ends
    overlaps: Flags  # starts before that row ends


def joined(outcome: Outcome, scores: Sequence[Floats]) -> tuple[Outcome, Sequence[Floats]]:
    """With a subject's rows made one wherever nothing changes between them."""
    if outcome.entry is None or not outcome.entry.size:
        return outcome, scores
    if outcome.cluster is not None and outcome.cluster.max() + 1 < outcome.cluster.size:
        in_clusters = _chains(outcome, outcome.cluster[0])
        are_subjects = in_clusters.follows.any() and not in_clusters.overlaps.any()
        if _some_entry_is_an_exit(outcome):
            outcome, scores = _without_cuts(outcome, scores)
        assert outcome.cluster is not None
        several = outcome.cluster.max() + 1 < outcome.cluster.size
        outcome = outcome._replace(episodes=bool(are_subjects and several))
    assert outcome.entry is not None
    return (outcome if outcome.entry.any() else outcome._replace(entry=None)), scores


def _chains(outcome: Outcome, group: Indices) -> _Chains:
    assert outcome.entry is not None
    by_entry = sort_rows(outcome.entry)[0][0]
    order = by_entry[sort_groups(group[by_entry])[0]]
    group, entry, time = group[order], outcome.entry[0, order], outcome.time[0, order]
    gap, rounding = entry - np.roll(time, 1), tolerance(entry, time.max())
    same = np.append(False, group[1:] == group[:-1])
    return _Chains(order, group, same & (np.abs(gap) <= rounding), same & (gap < -rounding))


def _some_entry_is_an_exit(outcome: Outcome) -> bool:
    assert outcome.entry is not None
    entries, exits = np.sort(outcome.entry[0]), np.sort(outcome.time[0])
    rounding = tolerance(entries, exits[-1])
    return bool(
        (
            exits.searchsorted(entries + rounding, "right") > exits.searchsorted(entries - rounding)
        ).any()
    )


def _without_cuts(outcome: Outcome, scores: Sequence[Floats]) -> tuple[Outcome, list[Floats]]:
    import pandas as pd  # slow to import, and plain numbers never need it

    assert outcome.entry is not None
    described = [outcome.cluster, outcome.stratum, outcome.weight, outcome.fold, *scores]
    table = pd.DataFrame({k: each[0] for k, each in enumerate(described) if each is not None})
    alike = table.groupby(list(table), sort=False).ngroup().to_numpy(np.uint32)
    order, group, follows, overlaps = _chains(outcome, alike)
    several_people = np.bincount(group, overlaps)[group] > 0  # alike by chance, as in one centre
    continues = follows & ~several_people & np.roll(outcome.status[0, order] == CENSORED, 1)
    first, last = order[~continues], order[~np.roll(continues, -1)]
    entry = outcome.entry.copy()
    entry[0, last] = entry[0, first]
    kept = np.s_[0, np.sort(last)]
    return outcome._replace(entry=entry).take(kept), [score[kept][None] for score in scores]


def has_late_entry(outcome: Outcome) -> bool:
    """Whether any subject's first row starts after time zero."""
    if outcome.entry is None or not outcome.episodes:
        return outcome.entry is not None
    return int(np.count_nonzero(outcome.entry == 0)) < outcome.subjects


def last_rows(outcome: Outcome) -> Flags:
    """Those at which a subject's follow-up ends."""
    if not outcome.episodes or outcome.cluster is None:
        return np.ones(outcome.time.shape, np.bool_)
    end = np.zeros(outcome.subjects)
    np.maximum.at(end, outcome.cluster[0], outcome.time[0])
    return outcome.time == end[outcome.cluster]


def require_meaning(outcome: Outcome, ipcw: bool, auc: bool) -> None:
    """Refuse what needs one score a subject, or at most one event."""
    if not outcome.episodes:
        return
    changing = "Some subjects' scores change from one row to the next, or their rows leave gaps, so"
    if ipcw and (outcome.status[~last_rows(outcome)] != CENSORED).any():
        raise InputError(
            "Some subjects have further rows after an event. Mark the event on the last row only. "
            "For events that recur, compare C indices with "
            f"{option('method', 'harrell_jackknife')}."
        )
    if auc:
        raise InputError(
            f"{changing} an AUC at a time has no one score to judge. Use the C index, or give each "
            "subject's score at one time."
        )
    if outcome.competing:
        raise InputError(
            f"{changing} those with a competing event have no score after it. Drop "
            f"{option('competing')} for the cause-specific C index."
        )
