"""Those whose status is known: at a horizon, or because they were verified.

At a time, a censored cohort is a two-phase sample, so what follows from these is written once.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from deltac.estimators.arrays import Flags, Floats, Number
from deltac.estimators.fit import Fit
from deltac.estimators.jit import summing_kernel
from deltac.estimators.measure import Measure
from deltac.estimators.once import once
from deltac.estimators.sums import row_dot
from deltac.estimators.uncertainty import Derivatives, Jackknife

_LEAST_LEFT = 0.1  # stands in where a unit's leverage, which may be approximate, leaves nothing


class Estimate(NamedTuple):
    """A value for each replicate, and for each row what its error is made of."""

    value: Floats  # replicates × 1
    by_weight: Number  # the derivative in the log of the row's `weight`
    by_size: Number  # and in the log of its `size`
    leverage: Floats  # its share of the denominator
    grain: Number = 0.0  # about how far it moves if one more subject crosses a threshold

    def changed(self, value: Floats, slope: Number) -> "Estimate":
        """A function of this estimate, from its value and its slope."""
        return Estimate(value, slope * self.by_weight, slope * self.by_size, self.leverage)

    def moving_with(self, other: "Estimate", slope: Number) -> "Estimate":
        """For one that depends on the `other` too, with this slope."""
        return self._replace(
            by_weight=self.by_weight + slope * other.by_weight,
            by_size=self.by_size + slope * other.by_size,
        )

    def over(self, other: "Estimate") -> "Estimate":
        ratio = self.value / other.value
        quotient = self.changed(ratio, 1 / other.value).moving_with(other, -ratio / other.value)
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
        return Estimate(
            value, leverage * (chosen - value), 0.0, leverage, row_dot(leverage, leverage)
        )

    @once
    def typical_share(self) -> Floats:
        """Of the population, that one subject of known status stands for."""
        weight, _ = self._shares
        return row_dot(weight, weight) / weight.sum(axis=1)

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
        found, notes, last_leverage = [], [], None
        with np.errstate(divide="ignore", invalid="ignore"):
            for each in estimates:
                if isinstance(each, str):
                    notes.append(each)
                    each = self.mean(np.nan)
                if each.leverage is not last_leverage:  # most means share theirs
                    last_leverage = each.leverage
                    scale, most_df, trials = _leave_one_out(self.by_unit(each.leverage))
                moved = self.by_unit(self.influence(each))
                moved = self.adjusted(np.multiply(moved, scale, out=moved)) if jackknife else moved
                found.append(
                    (each.value[:, 0], moved, most_df, trials, np.full(len(trials), each.grain))
                )
        values, contributions, most_df, trials, grains = map(np.array, zip(*found, strict=True))
        errors = (Jackknife if jackknife else Derivatives)(contributions)
        return Fit(
            measure, None, values, errors, most_df, trials, notes=tuple(notes), grains=grains
        )


@summing_kernel
def _leave_one_out(leverage: Floats) -> tuple[Floats, Floats, Floats]:
    """From a unit's derivative to the change without it; the most df; and the trials."""
    rows, n = leverage.shape
    scale, most_df, trials = np.empty((rows, n)), np.empty(rows), np.empty(rows)
    for row in range(rows):
        units, squares = 0, 0.0
        for k in range(n):
            own = leverage[row, k]
            units += abs(own) > 0
            squares += own * own
            scale[row, k] = -1 / (1 - own if own < 1 - 1e-9 else _LEAST_LEFT)
        most_df[row], trials[row] = np.nan if units < 2 else units - 1, 1 / squares
    return scale, most_df, trials
