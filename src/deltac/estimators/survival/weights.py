"""The weight of each event's pairs."""

import numpy as np

from deltac.estimators.arrays import Flags, Floats
from deltac.estimators.jit import kernel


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
def step_if(censored: bool, step: float) -> float:
    """`step if censored else 1`, for a step ≥ 1, without a branch that would be mispredicted."""
    return max(1.0, step * censored)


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
            weight *= step_if(not event[row, k], steps[k])
    return weights
