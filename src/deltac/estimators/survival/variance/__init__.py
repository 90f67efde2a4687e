"""The variances of Δ, one to a file. Each is a function of `Pairs` and `Resampling`."""

from typing import NamedTuple


class Resampling(NamedTuple):
    """Settings of the methods that draw random numbers."""

    draws: int
    seed: int
    refit_cox: bool
    lagged_hazard: bool


PERTURBATION_OPTIONS = ("refit_cox", "lagged_hazard")
