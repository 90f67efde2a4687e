"""One measure's estimates for several scores, with their errors."""

from collections.abc import Sequence
from itertools import combinations
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from deltac.estimators.arrays import Floats, Number
from deltac.estimators.inference import Difference, Interval
from deltac.estimators.sorting import out_of_order, renumbered
from deltac.estimators.uncertainty import (
    Contrast,
    Errors,
    Remembered,
    Uncertainty,
    at_least,
    contrasted,
    limited,
    singles,
)

if TYPE_CHECKING:
    from deltac.estimators.measure import Measure

FEW_SCORES = 4


def usual_pairs(scores: int) -> list[Contrast]:
    """All of them if the scores are few, or else the first's."""
    return [pair for pair in combinations(range(scores), 2) if scores <= FEW_SCORES or pair[0] == 0]


def in_units_order(contributions: Any, units: Any) -> Floats:
    """Which is the same for every fit of one cohort, so that their contributions can be added."""
    return out_of_order(contributions[:, 0], renumbered(units))[:, None]


class Fit(NamedTuple):
    """A quantity that does not exist is NaN."""

    measure: "Measure"
    estimand: Any  # an Estimand, or a DiagnosticEstimand
    estimates: Floats  # scores × replicates
    variances: Errors
    most_df: Floats  # for each score, or one row for all; NaN if too few events show the variance
    trials: Number  # independent ones, which bound a share of 0 or 1
    units: Any = None  # whose each contribution is: a row of the cohort, or a cluster of the whole
    notes: tuple[str, ...] = ()  # why a score has no estimate
    grains: Floats | None = None  # for each score, what one subject across a threshold would move

    def errors(self, contrasts: Sequence[Contrast]) -> list[Uncertainty]:
        found, most_df = self.variances(contrasts), self.most_df
        if self.grains is not None and self.grains.any():
            found = [
                at_least(each, self.grains[list(contrast)].max(axis=0)) if contrast[1:] else each
                for each, contrast in zip(found, contrasts, strict=True)
            ]
        if len(most_df) == 1:
            return [limited(each, most_df[0]) for each in found]
        return [
            limited(each, most_df[list(contrast)].min(axis=0))
            for each, contrast in zip(found, contrasts, strict=True)
        ]

    @property
    def contributions(self) -> Floats | None:
        """Scores × replicates × units. Only the methods that serve designs have them."""
        return getattr(self.variances, "contributions", None)

    def settled(self) -> "Fit":
        """With the usual errors found together. A few scores then need keep no contributions."""
        scores = len(self.estimates)
        few, contrasts = scores <= FEW_SCORES, [*singles(scores), *usual_pairs(scores)]
        known = dict(zip(contrasts, self.variances(contrasts), strict=True))
        return self._replace(variances=Remembered(None if few else self.variances, known))

    def se_and_df(self, contrasts: Sequence[Contrast]) -> Floats:
        """For one cohort, as are the methods below."""
        found = [(each.se[0], each.df[0]) for each in self.errors(contrasts)]
        return np.array(found).reshape(-1, 2).T

    def value(self, contrast: Contrast) -> float:
        return contrasted(self.estimates, contrast).item()

    def intervals(self, level: float) -> tuple[Floats, Floats, Interval]:
        """Each score's standard error, degrees of freedom and interval."""
        se, df = self.se_and_df(singles(len(self.estimates)))
        values, trials = self.estimates[:, 0], np.ravel(self.trials)
        return se, df, self.measure.scale.interval(values, se, df, trials, level)

    def differences(self, pairs: Sequence[Contrast]) -> Difference:
        deltas = np.array([self.value(pair) for pair in pairs], np.float64)
        se, df = self.se_and_df(pairs)
        return Difference(deltas, se, df, self.measure.scale.widest_difference)
