"""The weight of each event's pairs, and what those weights can and cannot see."""

import numpy as np

from deltac.estimators.arrays import Flags, Floats
from deltac.estimators.jit import kernel, summing_kernel


@kernel
def censoring_steps(n: int, ipcw: bool) -> Floats:
    """The factor by which Ĝ⁻² grows if the k-th of n subjects is censored; Harrell's is 1.

    Taking tied censorings one at a time gives the same product as taking them together.
    """
    steps = np.ones(n + 1)
    for k in range(n - 1 if ipcw else 0):
        at_risk = n - k
        steps[k] = (at_risk / (at_risk - 1)) ** 2
    return steps


@kernel
def event_weights(event: Flags, partners: Floats, ipcw: bool, left_out: int) -> Floats:
    """w_i = Ĝ(t_i−)⁻², or Harrell's 1, for each event that leads a pair; 0 for other subjects.

    With left_out = 1, these are the weights after a later subject has been removed.
    """
    rows, n = event.shape
    steps = censoring_steps(n, ipcw)[left_out:]
    weights = np.empty((rows, n))
    for row in range(rows):
        weight = 1.0
        for k in range(n):
            weights[row, k] = weight * (partners[row, k] > 0)
            weight *= max(1.0, steps[k] * (not event[row, k]))  # branch-free: steps are ≥ 1
    return weights


@summing_kernel
def row_dot(a: Floats, b: Floats) -> Floats:
    """Unlike BLAS, adds in the same order on any number of threads."""
    rows, n = a.shape
    sums = np.empty(rows)
    for row in range(rows):
        total = 0.0
        for k in range(n):
            total += a[row, k] * b[row, k]
        sums[row] = total
    return sums


FOLLOW_UP = ("events", "last_event_time", "unseen_share", "effective_events", "largest_share")


@summing_kernel
def follow_up(
    time: Floats, event: Flags, partners: Floats, weight: Floats, horizon: float
) -> Floats:
    """For each cohort, the quantities named in FOLLOW_UP and explained on `Estimand`."""
    rows, n = time.shape
    steps = censoring_steps(n, True)
    described = np.full((len(FOLLOW_UP), rows), np.nan)
    for row in range(rows):
        last = n - 1
        while last >= 0 and partners[row, last] == 0:
            last -= 1
        if last < 0:
            continue
        events, total, squares, largest, inverse_g_squared = 0, 0.0, 0.0, 0.0, 1.0
        for k in range(last + 1):
            carried = weight[row, k] * partners[row, k]
            events += event[row, k]
            total += carried
            squares += carried**2
            inverse_g_squared *= max(1.0, steps[k] * (not event[row, k]))
        for k in range(last + 1):  # apart, as a maximum would keep the sums from being vectorised
            largest = max(largest, weight[row, k] * partners[row, k])
        # Ŝ(t*) Ĝ(t*−) is the share of subjects who outlast t*.
        unseen = (partners[row, last] / n) ** 2 * inverse_g_squared
        nothing_hidden = time[row, n - 1] <= horizon and event[row].all()
        values = (
            float(events),
            time[row, last],
            0.0 if nothing_hidden else unseen,
            total**2 / squares,
            largest / total,
        )
        for field, value in enumerate(values):
            described[field, row] = value
    return described
