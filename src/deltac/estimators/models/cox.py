"""A Cox model of each cause, fitted to a whole cohort and again without each fold."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

from deltac.estimators.arrays import Flags, Floats, Indices
from deltac.estimators.curves import Forecast
from deltac.estimators.design_matrix import column_of
from deltac.estimators.models.absolute_risks import Grid, risks
from deltac.estimators.models.baseline import baseline, hazard_steps
from deltac.estimators.models.terms import Terms
from deltac.estimators.once import once
from deltac.estimators.sorting import out_of_order
from deltac.estimators.spelling import meaning
from deltac.estimators.survival.cohort import COMPETING, EVENT, Cohort
from deltac.estimators.survival.cox import (
    CoxFit,
    fit_cox,
    linear_predictors,
    log_likelihood,
    standardised,
)
from deltac.estimators.survival.prepared import Prepared
from deltac.estimators.survival.risk_sets import RiskSets
from deltac.estimators.survival.timeline import Timeline

_OWN_BASELINE = 10  # failures; a stratum with fewer borrows the shape of its baseline hazard
_SUBJECTS_AT_ONCE = 1 << 20
_LARGEST_LINEAR = 300.0
_CERTAIN = 1e-7  # in a fit at its limit, a risk this near to 0 or 1 is that
_NEVER_CERTAIN = 1e-15


class Hazards(NamedTuple):
    """One cause's hazard in several fits."""

    fit: CoxFit
    centre: Floats  # of each fit's linear predictors, so that different fits' are alike
    linear: Floats  # fits × places, centred
    cumulative: Floats  # fits × (strata + 1) × knots; the last is the whole cohort's


class CoxModel:
    """With Efron's ties, and the cohort's weights, strata and entry."""

    def __init__(self, name: str, terms: Terms, prepared: Prepared, grid: Grid) -> None:
        self.name, self.terms, self.prepared, self._grid = name, terms, prepared, grid
        self.at_limit: dict[str, None] = {}  # covariates with no finite coefficient in some fit
        self._line = line = prepared.timeline
        self.x = line.arranged(terms.x)[None]
        self._standardised = standardised(self.x)
        self.sets = self._sets(line, EVENT, line.weight)
        causes = [EVENT, COMPETING] if self._failed(line, COMPETING).any() else [EVENT]
        self.whole = {cause: self._fit(cause, self.x, None, None) for cause in causes}
        fit = self.whole[EVENT].fit
        # A rare level has a limit. A measurement that separates is more likely the outcome itself.
        if fit.fault[0] >= 0 and (fit.at_start[0] or len(np.unique(terms.x[fit.fault[0]])) > 2):
            fit.require(terms.names, f"Model {name}", "an event")

    def predict(self, other: Cohort | None = None) -> Forecast:
        """From the fit to the whole cohort: for that cohort, or for another."""
        x, cohort = (self.terms.of(other), other) if other else (self.terms.x, self.prepared.cohort)
        return self.forecasts(list(self.whole.values()), x, cohort)[0]

    def forecasts(self, causes: list[Hazards], x: Floats, cohort: Cohort) -> list[Forecast]:
        """Each fit's, for all of a cohort."""
        linear = np.array([each.fit.coefficients @ x - each.centre[:, None] for each in causes])
        tables, curve = np.array([each.cumulative for each in causes]), self._baselines(cohort)
        limit = causes[0].fit.fault >= 0
        return [
            self._forecast(tables[:, k], curve, linear[:, k], limit[k]) for k in range(len(limit))
        ]

    def without_folds(self, fold: Indices, left_out: NDArray[Any]) -> list[Hazards]:
        """For each cause."""
        x, kept = self.x, fold != left_out[:, None]
        if self.terms.learnt:
            x = np.array([self._line.arranged(self.terms.learnt_from(rows)) for rows in kept])
        return [
            self._fit(cause, x, kept, each.fit.coefficients[0])
            for cause, each in self.whole.items()
        ]

    def out_of_fold(self, fold: Indices) -> Forecast:
        folds, at_once = np.arange(fold.max() + 1), max(1, _SUBJECTS_AT_ONCE // len(fold))
        arranged, order = self._line.arranged(fold), self._line.order[0]
        linear, tables, limit = np.empty((len(self.whole), len(fold))), [], []
        for some in np.split(folds, folds[at_once::at_once]):
            causes = self.without_folds(fold, some)
            places = np.flatnonzero((arranged >= some[0]) & (arranged <= some[-1]))
            linear[:, order[places]] = [
                each.linear[arranged[places] - some[0], places] for each in causes
            ]
            tables.append([each.cumulative for each in causes])
            limit += list(causes[0].fit.fault >= 0)
        table = np.concatenate(tables, axis=1)
        curve = fold.astype(np.intp) * table.shape[2] + self._baselines(self.prepared.cohort)
        table = table.reshape(len(table), -1, table.shape[3])
        return self._forecast(table, curve, linear, np.array(limit)[fold])

    def _forecast(self, table: Floats, curve: Any, linear: Floats, limit: Any) -> Forecast:
        risk = risks(self._grid, table, curve, _relative(linear))
        np.clip(risk, _NEVER_CERTAIN, 1 - _NEVER_CERTAIN, out=risk)
        if np.any(limit):
            risk = np.where(limit & (np.minimum(risk, 1 - risk) < _CERTAIN), risk.round(), risk)
        order = linear[0] if len(linear) == 1 else None
        return Forecast(self._grid.horizons, risk, self._grid.until, order)

    def _fit(self, cause: int, x: Floats, kept: Flags | None, start: Floats | None) -> Hazards:
        """`kept` is fits × rows."""
        line = self._line

        def sets_on(line: Timeline) -> RiskSets:
            return self._sets(
                line, cause, line.weight if kept is None else line.weight * line.arranged(kept)
            )

        sets, scaled = sets_on(line), self._standardised if x is self.x else standardised(x)
        fit = fit_cox(sets, scaled, start)
        if start is not None and (fit.fault >= 0).any():
            fit = fit_cox(sets, scaled)  # where a fit is flat, its start would leak the fold
        for term in fit.fault[fit.fault >= 0]:
            self.at_limit[column_of(self.terms.names[term])] = None
        linear = linear_predictors(x, fit.coefficients, np.arange(len(fit.fault)))
        centre = np.median(linear[:, :: 1 + linear.shape[1] // 1000], axis=1)
        linear -= centre[:, None]
        table = baseline(line, sets, relative := _relative(linear), self._grid)
        if self.prepared.cohort.stratum is not None:
            overall, ratio = self._overall(sets_on(self.prepared.unstratified().timeline), relative)
            few = self._by_stratum(self._failed(line, cause))[0] < _OWN_BASELINE
            table[:, few] = overall * ratio[:, few, None]
            table = np.concatenate([table, overall], axis=1)
        return Hazards(fit, centre, linear, table)

    def _overall(self, sets: RiskSets, relative: Floats) -> tuple[Floats, Floats]:
        """The whole cohort's baseline, and each stratum's failures over those that it predicts.

        One failure is added to both, so that a stratum of a few subjects stays near the whole.
        """
        everyone, by_time = self.prepared.unstratified().timeline, self._line.by_time(relative)
        expected = sets.weight * by_time * sets.while_at_risk(hazard_steps(sets, by_time))
        observed, expected = (
            self._by_stratum(out_of_order(each, self._line.chronological))  # type: ignore[arg-type]
            for each in (sets.failures, expected)
        )
        return baseline(everyone, sets, by_time, self._grid), (observed + 1) / (expected + 1)

    def _by_stratum(self, values: Any) -> Floats:
        return np.add.reduceat(values, self._line.strata[:-1], axis=1, dtype=np.float64)

    def _failed(self, line: Timeline, cause: int) -> Flags:
        return (line.status == cause) & line.up_to(self._grid.until)

    def _sets(self, line: Timeline, cause: int, weight: Floats) -> RiskSets:
        return RiskSets.of(line, self._failed(line, cause), True, weight)

    @once
    def strata(self) -> dict[str, int]:
        """Those that it was fitted to, by their labels."""
        labels = self.prepared.cohort.stratum_labels
        return {} if labels is None else {meaning(each): k for k, each in enumerate(labels)}

    def _baselines(self, cohort: Cohort) -> NDArray[np.intp]:
        """The baseline hazard that each row takes."""
        if cohort.stratum is None or cohort.stratum_labels is None:
            return np.zeros(cohort.time.shape[1], np.intp)
        overall = len(self._line.strata) - 1
        own = [self.strata.get(meaning(label), overall) for label in cohort.stratum_labels]
        return np.array(own)[cohort.stratum[0]]

    def standard_errors(self) -> Floats:
        """Of the event's coefficients. With weights or clusters, they are the sandwich's."""
        cohort, hazards = self.prepared.cohort, self.whole[EVENT]
        inverse = np.linalg.inv(hazards.fit.information[0])
        if cohort.weight is None and (cohort.cluster is None or cohort.episodes):
            return np.sqrt(np.abs(np.diag(inverse)))
        residuals = [self._score_residuals(term[None], hazards.linear)[0] for term in self.x[0]]
        if cohort.cluster is not None:
            residuals = [np.bincount(self._line.arranged(cohort.cluster[0]), r) for r in residuals]
        return np.linalg.norm(inverse @ residuals, axis=1)

    def _score_residuals(self, x: Floats, linear: Floats) -> Floats:
        sets = self.sets
        risk, x = sets.weight * _relative(linear), x - x.mean()
        total = np.where(sets.mass > 0, sets.sums(risk), 1)
        mean, steps = sets.sums(risk * x) / total, sets.mass / total
        expected = x * sets.while_at_risk(steps) - sets.while_at_risk(steps * mean)
        return sets.failures * (x - sets.mean_over_ties(mean)) - risk * expected


def _relative(linear: Floats) -> Floats:
    return np.exp(np.clip(linear, -_LARGEST_LINEAR, _LARGEST_LINEAR))


def is_nested(small: CoxModel, large: CoxModel) -> bool:
    """Whether the larger model's terms can make each of the smaller's, as a spline does a line."""
    count = len(large.terms.names)
    if len(small.terms.names) >= count:
        return False
    correlation = np.corrcoef(large.terms.x, small.terms.x)
    between = correlation[:count, count:]
    explained = (between * np.linalg.lstsq(correlation[:count, :count], between)[0]).sum(axis=0)
    return bool((explained > 1 - 1e-9).all())


def likelihood_ratio(small: CoxModel, large: CoxModel) -> tuple[float, int, float]:
    """The statistic, its degrees of freedom and the p-value, for nested models."""
    low, high = (
        log_likelihood(each.sets, each.whole[EVENT].linear).item() for each in (small, large)
    )
    statistic, df = max(2 * (high - low), 0.0), len(large.terms.names) - len(small.terms.names)
    return statistic, df, float(chdtrc(df, statistic))
