"""What a cohort's weights can and cannot see."""

import numpy as np

from deltac.estimators.arrays import Flags, Floats
from deltac.estimators.jit import summing_kernel
from deltac.estimators.survival.weights import censoring_steps, step_if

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
            inverse_g_squared *= step_if(not event[row, k], steps[k])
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
