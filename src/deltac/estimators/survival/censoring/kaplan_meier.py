"""Kaplan–Meier weights, within each stratum.

The weight at time t is nŜ(t−)/Y(t): the subjects expected to be event-free over those who are seen
to be. That is 1/Ĝ(t−), and under delayed entry it also stands in for those yet to enter.
"""

import numpy as np

from deltac.errors import InputError, option
from deltac.estimators.arrays import Codes, Flags, Floats, Indices
from deltac.estimators.jit import kernel
from deltac.estimators.once import once
from deltac.estimators.sums import total_of
from deltac.estimators.survival.censoring import Censoring, SumsByWeight
from deltac.estimators.survival.cohort import CENSORED

# By status. A comparison would become a branch, which the processor cannot predict.
_FAILED = np.array([float(status != CENSORED) for status in range(3)])


class KaplanMeier(Censoring):
    def _inverse(self) -> Floats:
        line = self.timeline
        return _inverse(line.status, line.weight, line.newcomers, line.at_risk, line.strata)

    @once
    def _reciprocals(self) -> tuple[Floats, Floats]:
        """Of those at risk at each place, and of those left once any failure there has gone."""
        line = self.timeline
        left = line.at_risk - line.weight * ~line.censored
        return 1 / line.at_risk, np.divide(1, left, out=left, where=left != 0)

    def derivatives(self, by_weight: SumsByWeight, at: float | None = None) -> Floats:
        line = self.timeline
        moved = self._summed_at_clock(by_weight.at_clock, at, by_weight.at_own_time)
        entered_at = np.zeros((0, 0), np.uint32) if line.entered_at is None else line.entered_at
        weights = line.weight, line.newcomers, *self._reciprocals
        return _derivatives(moved, line.status, *weights, line.strata, entered_at)


def require_survivors(censoring: Censoring, needed: Flags) -> None:
    """Under delayed entry Ŝ falls to zero if all who have entered fail, and never recovers."""
    if censoring.timeline.entered_at is None or not (needed & (censoring.inverse == 0)).any():
        return
    line, inverse = censoring.fitted.timeline, censoring.fitted.inverse
    needed_until = censoring.timeline.time[needed].max()
    last = (inverse > 0) & (np.roll(inverse, -1) == 0) & (line.time <= needed_until)
    raise InputError(
        f"At time {line.time[last].max():g} everyone who had entered"
        f"{' a stratum' if len(line.strata) > 2 else ''} had failed, so later events cannot be "
        f"weighted. Start after that with {option('since')}, or end before it."
    )


@kernel
def _inverse(
    status: Codes, weight: Floats, newcomers: Floats, at_risk: Floats, strata: Indices
) -> Floats:
    """Taking tied subjects one at a time gives the same product as taking them together."""
    inverse = np.empty(weight.shape)
    for row in range(len(weight)):
        for stratum in range(len(strata) - 1):
            start, stop = strata[stratum], strata[stratum + 1]
            total = total_of(newcomers[row, start:stop])
            product = inverse[row, start] = total / at_risk[row, start]
            for k in range(start, np.uint32(stop - 1)):
                left = at_risk[row, k] - weight[row, k] * _FAILED[status[row, k]]
                product *= left * (left > 1e-9 * weight[row, k]) / at_risk[row, k + 1]
                inverse[row, k + 1] = product
    return inverse


@kernel
def _derivatives(
    moved: Floats,
    status: Codes,
    weight: Floats,
    newcomers: Floats,
    per_at_risk: Floats,
    per_left: Floats,
    strata: Indices,
    entered_at: Indices,
) -> Floats:
    """Of Σ moved_k log inverse_k. A subject is at risk from their entry to their own place."""
    derivatives, late = np.empty(weight.shape), entered_at.size > 0
    before = np.empty(weight.shape[1] * late)
    for row in range(len(weight)):
        after = derivatives[row]  # the sum of what is moved later, until each is written over
        for stratum in range(len(strata) - 1):
            start, stop = strata[stratum], strata[stratum + 1]
            total = so_far = 0.0
            for back in range(stop - start):
                last = np.uint32(stop - 1 - back)
                after[last] = total
                total += moved[row, last]
            through_size = total / total_of(newcomers[row, start:stop])
            for k in range(start, stop):
                through_left = after[k] * per_left[row, k]
                if late:
                    before[k] = so_far
                so_far += through_left - (after[k] + moved[row, k]) * per_at_risk[row, k]
                own = so_far - _FAILED[status[row, k]] * through_left
                own -= before[entered_at[row, k]] if late else 0.0
                derivatives[row, k] = weight[row, k] * own + newcomers[row, k] * through_size
    return derivatives
