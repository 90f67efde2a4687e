"""Judge models on subjects that they were not fitted to, by repeated cross-validation.

Scores of different fits are not on one scale, so pairs stay within a fold. Folds are random, so
they share the cohort's censoring curves.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy.special import stdtrit

from deltac.estimators.arrays import Floats, Indices
from deltac.estimators.curves import Forecast
from deltac.estimators.fit import Fit, in_units_order, usual_pairs
from deltac.estimators.inputs import check_count
from deltac.estimators.request import Request, Task
from deltac.estimators.survival.cohort import Cohort
from deltac.estimators.survival.fitting import fit_measure
from deltac.estimators.survival.prepared import Prepared
from deltac.estimators.uncertainty import Contrast, Uncertainty, contrasted, no_errors

FEWEST_SPLITS, MOST_SPLITS = 5, 50
_STEADY = 0.1  # the splits' Monte Carlo error, as a share of the standard error
_NEGLIGIBLE = 0.0002  # a Monte Carlo error that leaves the third decimal alone


class Model(Protocol):
    def out_of_fold(self, fold: Indices) -> Forecast:
        """For each subject, from a fit to the other folds."""
        ...


class SplitErrors(NamedTuple):
    """The variance of the subjects' mean contributions, and what that leaves out.

    It lacks the splits' own Monte Carlo variance. It also has only half of the noise of fitting, as
    i's effect on j's prediction goes with j's on i's. The other half is (K − 1)/2 times the
    variance, over splits, of the estimate from all pairs of out-of-fold predictions.
    """

    of_subjects: Any  # a Jackknife, or Derivatives
    by_split: Floats  # scores × splits
    across_folds: Floats
    folds: int

    @property
    def contributions(self) -> Floats:
        return self.of_subjects.contributions

    def __call__(self, contrasts: Sequence[Contrast]) -> list[Uncertainty]:
        found = self.of_subjects(contrasts)
        if (splits := self.by_split.shape[1]) == 1:
            return found
        for k, (contrast, (variance, df)) in enumerate(zip(contrasts, found, strict=True)):
            added = contrasted(self.by_split, contrast).var(ddof=1) / splits
            added += contrasted(self.across_folds, contrast).var(ddof=1) * (self.folds - 1) / 2
            if added > 0 and np.isfinite(df).all():  # Satterthwaite's rule
                df = (variance + added) ** 2 / (variance**2 / df + added**2 / (splits - 1))
            found[k] = Uncertainty(variance + added, df)
        return found


class SplitMeans:
    """For each task, the mean over the splits so far. A split is a cohort with folds."""

    def __init__(self, prepared: Prepared, tasks: Sequence[Task], request: Request) -> None:
        self._prepared, self._tasks, self._request = prepared, tasks, request
        self._splits: list[Cohort] = []
        self._fits: list[list[Fit]] = [[] for _ in tasks]
        self._across_folds: list[list[Floats]] = [[] for _ in tasks]
        self._sums: list[Any] = [0.0 for _ in tasks]

    def add(self, split: Cohort, only: bool = False) -> None:
        """The `only` split needs no variance between splits."""
        within, across = (
            self._prepared.scoring(split.predictions, fold) for fold in (split.fold, None)
        )
        for k, (measure, window) in enumerate(self._tasks):
            by_pairs = measure.needs == "ranks"
            fit = pooled = fit_measure(
                within if by_pairs else across, measure, window, self._request
            )
            if by_pairs and not only:
                pooled = fit_measure(across, measure, window, self._request.without_errors())
            self._sums[k] += in_units_order(fit.contributions, fit.units)
            units = np.sort(fit.units) if not self._splits else self._fits[k][0].units
            self._fits[k].append(fit._replace(variances=no_errors, units=units))
            self._across_folds[k].append(pooled.estimates)
        self._splits.append(split)

    def fits(self) -> list[Fit]:
        found, folds = [], int(np.max(self._splits[0].fold)) + 1  # type: ignore[arg-type]
        for fits, across, sums in zip(self._fits, self._across_folds, self._sums, strict=True):
            by_split, first = np.hstack([fit.estimates for fit in fits]), fits[0]
            of_subjects = self._request.method.errors_from(sums / len(fits))
            errors = SplitErrors(of_subjects, by_split, np.hstack(across), folds)
            found.append(
                first._replace(
                    estimates=by_split.mean(axis=1, keepdims=True),
                    variances=errors,
                    most_df=np.mean([fit.most_df for fit in fits], axis=0),
                    notes=next((fit.notes for fit in fits if fit.notes), ()),
                )
            )
        return found


class CrossValidation(NamedTuple):
    splits: list[Cohort]
    fits: list[Fit]  # for each task
    borderline: bool  # whether other splits might move a p-value across the level

    @property
    def by_split(self) -> list[Floats]:
        """For each task, scores × splits."""
        return [fit.variances.by_split for fit in self.fits]  # type: ignore[attr-defined]


def cross_validate(
    prepared: Prepared,
    models: Mapping[str, Model],
    tasks: Sequence[Task],
    request: Request,
    folds: Iterable[Indices],
    repeats: int | None = None,
    progress: Callable[[int], None] = lambda done: None,
) -> CrossValidation:
    """With no number of `repeats`, split again until another seed would give the same answer.

    The cohort's own predictions are judged beside the models'.
    """
    if repeats is not None:
        check_count("repeats", repeats, 1, 1000)
    means, cohort, splits = SplitMeans(prepared, tasks, request), prepared.cohort, []
    for done, fold in enumerate(folds, 1):
        predictions = {name: model.out_of_fold(fold) for name, model in models.items()}
        splits.append(
            cohort._replace(predictions={**predictions, **cohort.predictions}, fold=fold[None])
        )
        means.add(splits[-1], only=repeats == 1)
        progress(done)
        if done == repeats or (repeats is None and done >= FEWEST_SPLITS):
            fits = means.fits()
            error, se, gap = np.hstack([_steadiness(fit, request.level) for fit in fits])
            borderline = gap < 2 * error
            unsettled = ((error > _STEADY * se) | borderline) & (error > _NEGLIGIBLE)
            if repeats or not unsettled.any() or done == MOST_SPLITS:
                break
    return CrossValidation(splits, fits, bool((borderline & (error > _NEGLIGIBLE)).any()))


def _steadiness(fit: Fit, level: float) -> Floats:
    """For each difference: its Monte Carlo error, its standard error, and how near to zero its
    interval ends."""
    scores, by_split = len(fit.estimates), fit.variances.by_split  # type: ignore[attr-defined]
    contrasts = usual_pairs(scores) or [(0,)]
    values = np.array([contrasted(by_split, contrast) for contrast in contrasts])
    se, df = fit.se_and_df(contrasts)
    error = values.std(axis=1) / np.sqrt(max(values.shape[1] - 1, 1))
    return np.array(
        [error, se, np.abs(np.abs(values.mean(axis=1)) - stdtrit(df, (1 + level) / 2) * se)]
    )
