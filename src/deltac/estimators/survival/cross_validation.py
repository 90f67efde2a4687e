"""Judge models on subjects that they were not fitted to, by repeated cross-validation.

Scores of different fits are not on one scale, so pairs stay within a fold. Folds are random, so
they share the cohort's censoring curves.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import stdtrit

from deltac.errors import InputError, option
from deltac.estimators.arrays import Flags, Floats, Indices
from deltac.estimators.inputs import check_count
from deltac.estimators.survival.fit import Fitter, Window
from deltac.estimators.survival.follow_up import FollowUp
from deltac.estimators.survival.frame import Fit
from deltac.estimators.survival.methods import Settings
from deltac.estimators.survival.outcome import EVENT, Outcome
from deltac.estimators.uncertainty import Contrast, Uncertainty, contrasted

FEWEST_SPLITS, MOST_SPLITS = 5, 50
_STEADY = 0.1  # the splits' Monte Carlo error, as a share of the standard error


class Model(Protocol):
    def out_of_fold(self, fold: Indices) -> Floats:
        """Each subject's risk, from a fit to the other folds."""
        ...


def splits(outcome: Outcome, folds: int, seed: int) -> Iterator[Indices]:
    """Each subject's fold, again and again. Clusters stay whole, and events are dealt evenly."""
    event: Flags = outcome.status[0] == EVENT
    unit = np.arange(len(event)) if outcome.cluster is None else outcome.cluster[0]
    events = np.bincount(unit, event).astype(np.intp)
    check_count("folds", folds, 2, 100)
    check_count("seed", seed, 0)
    if (failing := np.count_nonzero(events)) < 2 * folds:
        units = "events" if outcome.cluster is None else "clusters with an event"
        raise InputError(
            f"{option('folds', folds)} needs {2 * folds} {units}; there are {failing}."
        )
    kind = -events
    if outcome.stratum is not None and outcome.cluster is None:
        kind = kind * len(event) + outcome.stratum[0]
    there_and_back = np.concatenate([np.arange(folds), np.arange(folds)[::-1]]).astype(np.uint32)
    dealt, generator = np.resize(there_and_back, len(events)), np.random.default_rng(seed)
    while True:
        shuffled, fold = generator.permutation(len(events)), np.empty(len(events), np.uint32)
        fold[shuffled[kind[shuffled].argsort(kind="stable")]] = dealt
        yield fold[unit]


class CrossValidation(NamedTuple):
    fits: list[Fit]  # for each horizon, the mean over splits
    by_split: Floats  # horizons × splits × models
    borderline: bool  # whether other splits might move a p-value across the level


def cross_validate(
    outcome: Outcome,
    models: Sequence[Model],
    settings: Settings,
    windows: Sequence[Window],
    folds: int = 5,
    repeats: int | None = None,
    seed: int = 0,
    level: float = 0.95,
    progress: Callable[[int], None] = lambda done: None,
    names: Sequence[str] = (),
) -> CrossValidation:
    """With no number of `repeats`, split again until another seed would give the same answer."""
    if repeats is not None:
        check_count("repeats", repeats, 1, 1000)
    contrasts: list[Contrast] = [*combinations(range(len(models)), 2)] or [(0,)]
    horizons = [window.horizon.item() for window in windows]
    fits: list[list[Fit]] = []
    values: list[list[list[Floats]]] = []
    for done, fold in enumerate(splits(outcome, folds, seed), 1):
        risks = [model.out_of_fold(fold)[None] for model in models]
        fitter = Fitter.of(outcome._replace(fold=fold[None]), risks, settings, max(horizons), names)
        fits.append([fitter.starting(w.since).at(w.horizon.item()) for w in windows])
        values.append([])
        for fit, horizon in zip(fits[-1], horizons, strict=True):
            errors = fit.errors(contrasts)
            fitter.require(
                fit, horizon if np.isfinite(horizon) else None, [each.se for each in errors]
            )
            for contrast, (variance, df) in zip(contrasts, errors, strict=True):
                values[-1].append([contrasted(fit.estimates, contrast), variance, df])
        progress(done)
        if done == repeats or (repeats is None and done >= FEWEST_SPLITS):
            steady, borderline = _steadiness(np.array(values)[..., 0], level)
            if repeats or (steady and not borderline) or done == MOST_SPLITS:
                break
    by_horizon = list(zip(*fits, strict=True))
    by_split = np.array([[fit.estimates[:, 0] for fit in each] for each in by_horizon])
    return CrossValidation([_mean_fit(each) for each in by_horizon], by_split, borderline)


def _steadiness(values: Floats, level: float) -> tuple[bool, bool]:
    """From splits × contrasts × (value, variance, df)."""
    value, variance, df = values.mean(axis=0).T
    error = values[..., 0].std(axis=0) / np.sqrt(max(len(values) - 1, 1))
    se = np.sqrt(variance)
    gap = np.abs(np.abs(value) - stdtrit(df, (1 + level) / 2) * se)
    return bool((error <= _STEADY * se).all()), bool((gap < 2 * error).any())


def _mean_fit(fits: Sequence[Fit]) -> Fit:
    """Variances are averaged, not divided by the number of splits, which all see the same data."""
    follow_up = FollowUp(*np.mean([fit.follow_up for fit in fits], axis=0))
    estimates = np.mean([fit.estimates for fit in fits], axis=0)
    most_df = np.mean([fit.most_df for fit in fits], axis=0)
    errors = partial(_mean_errors, fits)
    return Fit(estimates, fits[0].horizon, follow_up, errors, most_df, fits[0].since)


def _mean_errors(fits: Sequence[Fit], contrasts: Sequence[Contrast]) -> list[Uncertainty]:
    return [Uncertainty(*each) for each in np.mean([fit.errors(contrasts) for fit in fits], axis=0)]
