"""The exact jackknife, with Ĝ estimated again without each subject, in O(n log n).

Removing the subject in place k takes one from the risk set of each censoring before k and leaves
later ones alone. So the events before k all use one second sequence of weights, and the events
after k keep their weight times a factor that depends on k only.
"""

import numpy as np

from deltac.estimators.arrays import Floats
from deltac.estimators.inference import Spread, jackknife_spread
from deltac.estimators.jit import kernel
from deltac.estimators.survival.pairs import Pairs, trails
from deltac.estimators.survival.variance import Resampling
from deltac.estimators.survival.weights import censoring_steps, event_weights, step_if


def jackknife(pairs: Pairs, _: Resampling) -> Spread:
    return Spread(*jackknife_spread(_leave_one_out(pairs)))


@kernel
def _leave_one_out(pairs: Pairs) -> Floats:
    """Δ₍₋ₖ₎ − Δ = Σh / Σw over the pairs without k, or NaN if there are none."""
    cohorts, ipcw, weight, lead, total, _, delta = pairs
    event, block_start, partners = cohorts.event, cohorts.block_start, cohorts.partners
    # Harrell's weights do not depend on who is left out.
    second_weight = event_weights(event, partners, ipcw, 1) if ipcw else weight
    trail = trails(cohorts, second_weight)
    rows, n = event.shape
    steps = censoring_steps(n, ipcw)
    changes = np.empty((rows, n))
    for row in range(rows):
        h_before = w_before = second_so_far = second_before_block = 0.0
        h_after, w_after = 0.0, total[row]  # h sums to zero over all pairs
        second_over_first = 1.0
        for k in range(n):
            censored = not event[row, k]
            led = lead[row, k] - delta[row] * partners[row, k]
            h_after -= weight[row, k] * led
            w_after -= weight[row, k] * partners[row, k]
            second_before_block = second_so_far if block_start[row, k] == k else second_before_block
            factor = second_over_first * (1 / step_if(censored, steps[k]))

            h = h_before - (trail[row, k] - delta[row] * second_before_block) + factor * h_after
            w = w_before - second_before_block + factor * w_after
            changes[row, k] = h / (w if w > 0.5 else np.nan)  # a pair weighs at least 1

            h_before += second_weight[row, k] * led
            w_before += second_weight[row, k] * partners[row, k]
            second_so_far += second_weight[row, k]
            second_over_first = factor * step_if(censored, steps[k + 1])
    return changes
