"""From an estimate and its variance to tests and intervals. Shared by C indices and AUCs."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, fdtrc, stdtr, stdtrit

from deltac.errors import InputError, NoVarianceError
from deltac.estimators.arrays import Floats, Number
from deltac.estimators.once import once


class Interval(NamedTuple):
    low: Number
    high: Number


def tail_of(level: float) -> float:
    if not 0 < level < 1:
        raise InputError(f"The confidence level must lie between 0 and 1, as 0.95, not {level}.")
    return (1 - level) / 2


@dataclass
class Difference:
    """A difference, and the two-sided test that it is zero.

    Scores that rank every pair alike have delta = se = 0 and a p-value of 1. In a batch, the
    replicates that allow no test are marked by `failed` and have a NaN p-value.
    """

    delta: Number
    se: Number
    df: Number
    widest: float  # that the difference can be

    @property
    def failed(self) -> Number:
        return np.logical_not((self.se > 0) | (self.se == 0) & (self.delta == 0))

    @property
    def statistic(self) -> Number:
        if isinstance(self.se, float):  # a single test that failed has raised already
            return self.delta / self.se if self.se else 0.0
        untestable = np.where(self.failed, np.nan, 0.0)
        return np.divide(self.delta, self.se, out=untestable, where=self.se > 0)

    @once
    def pvalue(self) -> Number:
        return 2 * stdtr(self.df, -abs(self.statistic))

    def confidence_interval(self, confidence_level: float = 0.95) -> Interval:
        """delta ± a quantile of the test's own law × se, kept within what is possible."""
        margin = -stdtrit(self.df, tail_of(confidence_level)) * self.se
        margin = np.where(self.failed, np.nan, margin)
        low, high = self.delta - margin, self.delta + margin
        return Interval(np.maximum(low, -self.widest), np.minimum(high, self.widest))

    @once
    def _interval(self) -> Interval:
        return self.confidence_interval()

    @property
    def low(self) -> Number:
        """The lower end of the 95% interval."""
        return self._interval.low

    @property
    def high(self) -> Number:
        """The upper end of the 95% interval."""
        return self._interval.high


def require_testable(delta: float, se: float) -> None:
    if se == 0 and delta != 0:
        raise NoVarianceError(
            f"The difference is {delta:.4g} with a variance of zero, as when a perfect score meets "
            "a constant one, so it has no p-value."
        )


def wald_pvalue(values: Floats, covariance: Floats, df: float = np.inf) -> Number:
    """The χ² or F test that q values are all zero, from … × q values and … × q × q covariances."""
    known: Number = np.isfinite(covariance).all(axis=(-2, -1)) & np.isfinite(values).all(axis=-1)
    spreads, axes = np.linalg.eigh(np.where(known[..., None, None], covariance, 0))
    along = (axes * values[..., None]).sum(axis=-2)
    varies = spreads > np.maximum(1e-10 * spreads[..., -1:], 1e-28)
    known &= (varies | (np.abs(along) < 1e-9)).all(axis=-1)  # else a difference has no variance
    statistic = (along**2 / np.where(varies, spreads, np.inf)).sum(axis=-1)
    q = np.maximum(varies.sum(axis=-1), 1)
    pvalue = chdtrc(q, statistic) if np.isinf(df) else fdtrc(q, df, statistic / q)
    return np.where(known, pvalue, np.nan)[()]


def holm(pvalues: Number) -> list[float]:
    """Holm's step-down adjustment, in the order given. A missing p-value counts as a test."""
    order = np.argsort(pvalues)
    stepped = np.maximum.accumulate(np.sort(pvalues) * np.arange(len(pvalues), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)].tolist()
