"""Whether groups' estimates differ, and their mean if they do."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from deltac.estimators.arrays import Floats
from deltac.estimators.inference import Interval, tail_of, wald_pvalue


def welch_pvalue(values: Floats, se: Floats, df: Floats, correlation: Floats) -> float:
    """Welch's F test that all the values are the same."""
    count = len(values)
    doubt = (np.square(1 - se**-2 / (se**-2).sum()) / df).sum() / (count**2 - 1)
    steps = np.diff(np.eye(count), axis=0)
    covariance = steps @ (correlation * np.outer(se, se)) @ steps.T * (1 + 2 * (count - 2) * doubt)
    return float(wald_pvalue(steps @ values, covariance, 1 / (3 * doubt) if doubt else np.inf))


class RandomEffects(NamedTuple):
    mean: float
    se: float  # Hartung and Knapp's, but never below the usual one
    tau2: float  # the variance between groups, by restricted maximum likelihood
    i2: float  # its share of a typical group's variance
    groups: int

    def interval(self, level: float) -> Interval:
        return self._around(self.se, self.groups - 1, level)

    def prediction(self, level: float) -> Interval:
        """For the true value in a new group (Higgins, Thompson and Spiegelhalter, 2009)."""
        return self._around(np.sqrt(self.se**2 + self.tau2), self.groups - 2, level)

    def _around(self, se: float, df: int, level: float) -> Interval:
        margin = -stdtrit(df, tail_of(level)) * se
        return Interval(self.mean - margin, self.mean + margin)


def random_effects(values: Floats, se: Floats) -> RandomEffects:
    from scipy.optimize import brentq  # slow to import

    def weighted(tau2: float) -> tuple[Floats, Floats]:
        weight = 1 / (se**2 + tau2)
        return weight, values - weight @ values / weight.sum()

    def slope(tau2: float) -> float:
        weight, residual = weighted(tau2)
        return weight**2 @ residual**2 - weight.sum() + (weight**2).sum() / weight.sum()

    count, widest = len(values), 4 * (np.ptp(values) ** 2 + se.max() ** 2)
    tau2 = brentq(slope, 0, widest, xtol=1e-15 * widest) if slope(0) > 0 else 0.0
    (weight, residual), (precision, _) = weighted(tau2), weighted(0)
    spread = max(weight @ residual**2 / (count - 1), 1)
    typical = (count - 1) / (precision.sum() - (precision**2).sum() / precision.sum())
    mean = weight @ values / weight.sum()
    return RandomEffects(mean, np.sqrt(spread / weight.sum()), tau2, tau2 / (tau2 + typical), count)
