"""Cut a cohort into folds."""

from collections.abc import Iterator

import numpy as np

from deltac.errors import InputError, option
from deltac.estimators.arrays import Flags, Indices
from deltac.estimators.inputs import check_count
from deltac.estimators.survival.cohort import EVENT, Cohort

MAX_FOLDS = 100


def random_folds(cohort: Cohort, folds: int, seed: int) -> Iterator[Indices]:
    """Each subject's fold, again and again. Clusters stay whole, and events are dealt evenly."""
    event: Flags = cohort.status[0] == EVENT
    unit = np.arange(len(event)) if cohort.cluster is None else cohort.cluster[0]
    events = np.bincount(unit, event).astype(np.intp)
    check_count("folds", folds, 2, MAX_FOLDS)
    check_count("seed", seed, 0)
    if (failing := np.count_nonzero(events)) < 2 * folds:
        units = "events" if cohort.cluster is None else "clusters with an event"
        raise InputError(
            f"{option('folds', folds)} needs {2 * folds} {units}; there are {failing}."
        )
    kind = -events
    if cohort.stratum is not None and cohort.cluster is None:
        kind = kind * len(event) + cohort.stratum[0]
    there_and_back = np.concatenate([np.arange(folds), np.arange(folds)[::-1]]).astype(np.uint32)
    dealt, generator = np.resize(there_and_back, len(events)), np.random.default_rng(seed)
    while True:
        shuffled, fold = generator.permutation(len(events)), np.empty(len(events), np.uint32)
        fold[shuffled[kind[shuffled].argsort(kind="stable")]] = dealt
        yield fold[unit]


def check_own_folds(cohort: Cohort, fold: Indices, name: str) -> None:
    if not 2 <= (count := fold.max() + 1) <= MAX_FOLDS:
        raise InputError(f"{name} must name from 2 to {MAX_FOLDS} folds, not {count:,}.")
    if cohort.cluster is not None:
        of_cluster = np.empty(cohort.units, fold.dtype)
        of_cluster[cohort.cluster[0]] = fold
        if (of_cluster[cohort.cluster[0]] != fold).any():
            raise InputError(
                f"{name} splits a cluster, so a model would be judged on what it has seen. Give "
                "each cluster's rows one fold."
            )
    if np.count_nonzero(np.bincount(fold, cohort.status[0] == EVENT)) < 2:
        raise InputError(f"{name} puts every event in one fold, which leaves none to fit to.")
