"""A Cox model's cumulative baseline hazard in each stratum."""

import numpy as np

from deltac.estimators.arrays import Floats
from deltac.estimators.models.absolute_risks import Grid
from deltac.estimators.survival.risk_sets import RiskSets
from deltac.estimators.survival.timeline import Timeline
from deltac.estimators.survival.times import tolerance


def hazard_steps(sets: RiskSets, relative_risk: Floats) -> Floats:
    totals = sets.sums(sets.weight * relative_risk)
    failing = (sets.mass > 0) & (totals > 0)
    return np.divide(sets.mass, totals, out=np.zeros(totals.shape), where=failing)


def baseline(line: Timeline, sets: RiskSets, relative_risk: Floats, grid: Grid) -> Floats:
    """Fits × strata × knots, by Efron's rule for ties, from fits × places of relative risks."""
    failures = np.flatnonzero(sets.mass.any(axis=0))
    steps = hazard_steps(sets, relative_risk)[:, failures]
    time = line.time[0, failures]
    if grid.origin is not None:
        steps *= time >= grid.origin - tolerance(grid.origin, line.scale[0])
    knot = (grid.knots + tolerance(grid.knots, line.scale[0])).searchsorted(time)
    strata, width = len(line.strata) - 1, len(grid.knots) + 1  # the last is for later failures
    cell = (line.strata.searchsorted(failures, "right") - 1) * width + knot
    by_knot = np.array([np.bincount(cell, each, strata * width) for each in steps], np.float64)
    return by_knot.reshape(len(steps), strata, width)[..., :-1].cumsum(axis=2)
