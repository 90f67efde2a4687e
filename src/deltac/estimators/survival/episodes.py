"""Follow-up that comes in several rows a subject, each with its `entry` and the same `cluster`."""

from typing import NamedTuple

import numpy as np

from deltac.errors import InputError, option
from deltac.estimators.arrays import Flags, Indices
from deltac.estimators.sorting import sort_groups, sort_rows
from deltac.estimators.survival.cohort import CENSORED, Cohort
from deltac.estimators.survival.times import tolerance


class _Chains(NamedTuple):
    """The rows in order of group and entry, and how each stands to the one before it."""

    order: Indices
    group: Indices
    follows: Flags  # starts as that row ends
    overlaps: Flags  # starts before that row ends


def joined(cohort: Cohort) -> Cohort:
    """With a subject's rows made one wherever nothing changes between them."""
    if cohort.entry is None or not cohort.entry.size:
        return cohort
    if cohort.cluster is not None and cohort.units < cohort.time.size:
        in_clusters = _chains(cohort, cohort.cluster[0])
        are_subjects = in_clusters.follows.any() and not in_clusters.overlaps.any()
        if _some_entry_is_an_exit(cohort):
            cohort = _without_cuts(cohort)
        cohort = cohort._replace(episodes=bool(are_subjects and cohort.units < cohort.time.size))
    return cohort if np.any(cohort.entry) else cohort._replace(entry=None)


def _chains(cohort: Cohort, group: Indices) -> _Chains:
    assert cohort.entry is not None
    by_entry = sort_rows(cohort.entry)[0][0]
    order = by_entry[sort_groups(group[by_entry])[0]]
    group, entry, time = group[order], cohort.entry[0, order], cohort.time[0, order]
    gap, rounding = entry - np.roll(time, 1), tolerance(entry, time.max())
    same = np.append(False, group[1:] == group[:-1])
    return _Chains(order, group, same & (np.abs(gap) <= rounding), same & (gap < -rounding))


def _some_entry_is_an_exit(cohort: Cohort) -> bool:
    assert cohort.entry is not None
    entries, exits = np.sort(cohort.entry[0]), np.sort(cohort.time[0])
    rounding = tolerance(entries, exits[-1])
    return bool(
        (
            exits.searchsorted(entries + rounding, "right") > exits.searchsorted(entries - rounding)
        ).any()
    )


def _without_cuts(cohort: Cohort) -> Cohort:
    import pandas as pd  # slow to import, and plain numbers never need it

    assert cohort.entry is not None
    covariates = [*cohort.covariates.values(), *filter(None, [cohort.subgroup])]
    described = [cohort.cluster, cohort.stratum, cohort.weight, cohort.fold]
    described += [each.values for each in covariates]
    described += [getattr(each, "risk", each) for each in cohort.predictions.values()]
    table = pd.DataFrame(
        dict(enumerate(row for each in described if each is not None for row in each))
    )
    alike = table.groupby(list(table), sort=False).ngroup().to_numpy(np.uint32)
    order, group, follows, overlaps = _chains(cohort, alike)
    several_people = np.bincount(group, overlaps)[group] > 0  # alike by chance, as in one centre
    continues = follows & ~several_people & np.roll(cohort.status[0, order] == CENSORED, 1)
    first, last = order[~continues], order[~np.roll(continues, -1)]
    entry = cohort.entry.copy()
    entry[0, last] = entry[0, first]
    return cohort._replace(entry=entry).take((0, np.sort(last)))


def has_late_entry(cohort: Cohort) -> bool:
    """Whether any subject's first row starts after time zero."""
    if cohort.entry is None or not cohort.episodes:
        return cohort.entry is not None
    return int(np.count_nonzero(cohort.entry == 0)) < cohort.subjects


def last_rows(cohort: Cohort) -> Flags:
    """Those at which a subject's follow-up ends."""
    if not cohort.episodes or cohort.cluster is None:
        return np.ones(cohort.time.shape, np.bool_)
    end = np.zeros(cohort.subjects)
    np.maximum.at(end, cohort.cluster[0], cohort.time[0])
    return cohort.time == end[cohort.cluster]


def require_meaning(cohort: Cohort, ipcw: bool, at_a_time: bool) -> None:
    """Refuse what needs one score a subject, or at most one event."""
    if not cohort.episodes:
        return
    changing = "Some subjects' scores change from one row to the next, or their rows leave gaps, so"
    if ipcw and (cohort.status[~last_rows(cohort)] != CENSORED).any():
        raise InputError(
            "Some subjects have further rows after an event. Mark the event on the last row only. "
            "For events that recur, compare C indices with "
            f"{option('method', 'harrell_jackknife')}."
        )
    if at_a_time:
        raise InputError(
            f"{changing} an AUC at a time has no one score to judge. Use the C index, or give each "
            "subject's score at one time."
        )
    if cohort.competing:
        raise InputError(
            f"{changing} those with a competing event have no score after it. Drop "
            f"{option('competing')} for the cause-specific C index."
        )
