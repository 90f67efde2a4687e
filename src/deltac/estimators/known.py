"""Those whose status is known: at a horizon, or because they were verified.

At a time, a censored cohort is a two-phase sample, so what follows from these is written once.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from deltac.estimators.arrays import Flags, Floats, Number
from deltac.estimators.fit import Fit
from deltac.estimators.measure import Measure
from deltac.estimators.once import once
from deltac.estimators.uncertainty import Derivatives, Jackknife

_LEAST_LEFT = 0.1  # stands in where a unit's leverage, which may be approximate, leaves nothing


class Estimate(NamedTuple):
    """A value for each replicate, and for each row what its error is made of."""

    value: Floats  # replicates × 1
    by_weight: Number  # the derivative in the log of the row's `weight`
    by_size: Number  # and in the log of its `size`
    leverage: Floats  # its share of the denominator

    def changed(self, value: Floats, slope: Number) -> "Estimate":
        """A function of this estimate, from its value and its slope."""
        return Estimate(value, slope * self.by_weight, slope * self.by_size, self.leverage)

    def plus(self, other: "Estimate") -> "Estimate":
        sums = (a + b for a, b in zip(self[:3], other[:3], strict=True))
        return Estimate(*sums, self.leverage)  # type: ignore[call-arg]

    def over(self, other: "Estimate") -> "Estimate":
        ratio = self.value / other.value
        quotient = self.changed(ratio, 1 / other.value).plus(
            other.changed(0 * ratio, -ratio / other.value)
        )
        lost = (other.by_weight + other.by_size) / other.value
        return quotient._replace(leverage=self.leverage + lost)


class Known(ABC):
    """Arrays of replicates × rows."""

    case: Flags
    unit: Any  # each row's cluster; None if each is its own
    size: Floats  # how much of the population a row stands for
    weight: Floats  # the same over its chance of being known, or 0 if its status is not

    @once
    def _shares(self) -> tuple[Floats, Floats]:
        total = self.size.sum(axis=1, keepdims=True)
        return self.weight / total, self.size / total

    def mean(self, values: Any) -> Estimate:
        """Of something that depends on the status."""
        weight, size = self._shares
        terms = weight * values
        value = terms.sum(axis=1, keepdims=True)
        return Estimate(value, terms, -value * size, size)

    def expected(self, values: Floats) -> Estimate:
        """The mean of something that is known for everyone."""
        _, size = self._shares
        value = (size * values).sum(axis=1, keepdims=True)
        return Estimate(value, 0.0, size * (values - value), size)

    def share(self, chosen: Flags, among: Flags) -> Estimate:
        weight = self.weight * among
        total = weight.sum(axis=1, keepdims=True)
        value, leverage = (weight * chosen).sum(axis=1, keepdims=True) / total, weight / total
        return Estimate(value, leverage * (chosen - value), 0.0, leverage)

    @abstractmethod
    def by_unit(self, values: Floats) -> Floats:
        """Summed over each independent unit's rows."""

    def shared_by_unit(self, values: Floats) -> Floats:
        """For each row, the sum over its unit."""
        return (
            values if self.unit is None else np.take_along_axis(self.by_unit(values), self.unit, 1)
        )

    @abstractmethod
    def influence(self, estimate: Estimate) -> Floats:
        """The derivative in each row's case weight."""

    def adjusted(self, changes: Floats) -> Floats:
        """For what `influence` leaves out of the estimation of the weights."""
        return changes

    def fit(self, measure: Measure, estimates: Iterable[Estimate | str], jackknife: bool) -> Fit:
        """With no estimand yet. A sentence in place of an estimate says why there is none."""
        found, notes, seen = [], [], None
        with np.errstate(divide="ignore", invalid="ignore"):
            for each in estimates:
                if isinstance(each, str):
                    notes.append(each)
                    each = self.mean(np.nan)
                if each.leverage is not seen:
                    seen, leverage = each.leverage, self.by_unit(each.leverage)
                    units = (np.abs(leverage) > 0).sum(axis=1)
                    most_df = np.where(units < 2, np.nan, units - 1)
                    trials = 1 / np.einsum("rn,rn->r", leverage, leverage)
                    scale = -1 / np.where(leverage < 1 - 1e-9, 1 - leverage, _LEAST_LEFT)
                moved = self.by_unit(self.influence(each))
                moved = self.adjusted(np.multiply(moved, scale, out=moved)) if jackknife else moved
                found.append((each.value[:, 0], moved, most_df, trials))
        values, contributions, most_df, trials = map(np.array, zip(*found, strict=True))
        errors = (Jackknife if jackknife else Derivatives)(contributions)
        return Fit(measure, None, values, errors, most_df, trials, notes=tuple(notes))
