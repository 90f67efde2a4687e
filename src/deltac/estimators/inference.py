"""From an estimate and its variance to tests and intervals. Shared by C indices and AUCs."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, stdtr, stdtrit

from deltac.errors import DirectionWarning, InputError, NoVarianceError
from deltac.estimators.arrays import Floats, Number
from deltac.estimators.jit import kernel, summing_kernel

# Below this a variance is rounding error: the estimates lie in [−1, 1] and carry about 16 digits.
_ZERO_VARIANCE = 1e-28


class Interval(NamedTuple):
    low: Number
    high: Number


class Spread(NamedTuple):
    """An estimate's variance, and the degrees of freedom of its t law: infinite for the normal."""

    variance: Floats
    df: Floats

    @classmethod
    def normal(cls, variance: Floats) -> "Spread":
        return cls(variance, np.full(len(variance), np.inf))


@summing_kernel
def jackknife_spread(left_out: Floats) -> tuple[Floats, Floats]:
    """Variance and Satterthwaite degrees of freedom from each row's n leave-one-out estimates."""
    rows, n = left_out.shape
    variance, df = np.empty(rows), np.empty(rows)
    for row in range(rows):
        total = squares = fourth_powers = 0.0
        for k in range(n):
            total += left_out[row, k]
        mean = total / n
        for k in range(n):
            square = (left_out[row, k] - mean) ** 2
            squares += square
            fourth_powers += square * square
        variance[row] = (n - 1) / n * squares
        excess = fourth_powers / squares**2 - 1 / n
        df[row] = 2 / excess if excess > 2 / (n - 1) else n - 1
    return variance, df


@kernel
def standard_error(variance: Floats) -> Floats:
    """The square root: zero for a variance within rounding of zero, NaN for a negative one."""
    se = np.empty(len(variance))
    for row in range(len(variance)):
        se[row] = 0.0 if abs(variance[row]) < _ZERO_VARIANCE else np.sqrt(variance[row])
    return se


def _tail(level: float) -> float:
    if not 0 < level < 1:
        raise InputError(f"The confidence level must lie between 0 and 1, as 0.95, not {level}.")
    return (1 - level) / 2


def logit_interval(
    estimate: Number, se: Number, df: Number, pairs: Number, level: float
) -> Interval:
    """An interval for a probability, symmetric on the logit scale.

    At exactly 0 or 1 the standard error says nothing. There the interval is the exact binomial one
    for as many trials as the sample has `pairs` that share no subject.
    """
    tail = _tail(level)
    with np.errstate(divide="ignore", invalid="ignore"):
        margin = -stdtrit(df, tail) * se / np.multiply(estimate, 1 - estimate)
        low, high = expit(logit(estimate) - margin), expit(logit(estimate) + margin)
        reach = tail ** np.divide(1, pairs)
    top, bottom = estimate >= 1, estimate <= 0
    return Interval(
        np.select([top, bottom], [reach, 0.0], low)[()],
        np.select([top, bottom], [1.0, 1 - reach], high)[()],
    )


@dataclass(frozen=True)
class Difference:
    """A difference, and the two-sided test that it is zero.

    Scores that rank every pair alike have delta = se = 0 and a p-value of 1. In a batch, the
    replicates that allow no test are marked by `failed` and have a NaN p-value.
    """

    delta: Number
    se: Number
    df: Number

    @property
    def failed(self) -> Number:
        return np.logical_not((self.se > 0) | (self.se == 0) & (self.delta == 0))

    @cached_property
    def statistic(self) -> Number:
        if isinstance(self.se, float):  # a single test that failed has raised already
            return self.delta / self.se if self.se else 0.0
        untestable = np.where(self.failed, np.nan, 0.0)
        return np.divide(self.delta, self.se, out=untestable, where=self.se > 0)

    @cached_property
    def pvalue(self) -> Number:
        return 2 * stdtr(self.df, -abs(self.statistic))

    def confidence_interval(self, confidence_level: float = 0.95) -> Interval:
        """delta ± a quantile of the test's own law × se, kept within [−1, 1]."""
        margin = -stdtrit(self.df, _tail(confidence_level)) * self.se
        margin = np.where(self.failed, np.nan, margin)
        return Interval(np.maximum(self.delta - margin, -1), np.minimum(self.delta + margin, 1))


def require_testable(delta: float, se: float) -> None:
    if se == 0 and delta != 0:
        raise NoVarianceError(
            f"The difference is {delta:.4g} with a variance of zero, as when a perfect score meets "
            "a constant one, so it has no p-value."
        )


def clearly_below_half(estimate: float, size: float) -> bool:
    """Whether an index lies two standard errors below ½, were it the mean of `size` uniforms."""
    return estimate < 0.5 - 2 / (12 * size) ** 0.5


def warn_of_direction(name: str, estimate: float, advice: str) -> None:
    message = f"{name} is {estimate:.3f}, clearly below 0.5. {advice}"
    warnings.warn(message, DirectionWarning, stacklevel=3)


def holm(pvalues: list[float]) -> list[float]:
    """Holm's step-down adjustment, in the order given."""
    order = np.argsort(pvalues)
    stepped = np.maximum.accumulate(np.sort(pvalues) * np.arange(len(pvalues), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)].tolist()
