"""A model's population, stood in for by scrambled Sobol points put through the pair kernel."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from deltac.estimators.arrays import Flags, Floats
from deltac.simulation.cells import Cell, Columns
from deltac.simulation.models import Function
from deltac.simulation.survival.cohort import cohort, cohort_rows
from deltac.simulation.survival.subjects import censored, subjects
from deltac.simulation.targets import scores_of


class PairCounts(NamedTuple):
    """Scrambles × subjects in time order: the pairs in which each fails first, and how many of
    them each score ranks rightly."""

    time: Floats
    pairs: Floats
    concordant: dict[str, Floats]

    def totals(self, weight: Floats | Flags) -> tuple[Floats, dict[str, Floats]]:
        """For each scramble: the weighted number of pairs, and of those concordant by score."""

        def total(count: Floats) -> Floats:
            return np.einsum("ij,ij->i", count, weight)

        return total(self.pairs), {name: total(each) for name, each in self.concordant.items()}


@lru_cache(maxsize=1)
def sobol(dimensions: int, log2_points: int, scrambles: range) -> Floats:
    """Dimensions × scrambles × points, strictly inside (0, 1) and the same in every study."""
    from scipy.stats import qmc  # slow to import, and most jobs never need it

    points = [qmc.Sobol(dimensions, rng=k).random_base2(log2_points).T for k in scrambles]
    return np.stack(points, axis=1) + 2.0**-31


def population(
    model: Function, parameters: Mapping[str, Any], uniforms: Floats, cell: Cell
) -> tuple[Columns, Floats]:
    """The model's columns at these Sobol points, and the last dimension, which may be spare."""
    generator = np.random.default_rng(0)
    if model.call is cohort:  # each row equally often, which gives the cohort's own estimate
        rows = len(cohort_rows(**parameters)["time"])
        points = rows * max(1, uniforms.shape[2] // rows)
        uniforms = generator.random((*uniforms.shape[:2], points))
        uniforms[0] = (np.arange(points) % rows + 0.5) / rows
    columns = subjects(model, uniforms, parameters, cell.targets)
    if "cluster" in columns:  # it may use every second point, and those alone are not uniform
        uniforms = uniforms[:, :, generator.permutation(uniforms.shape[2])]
        columns = subjects(model, uniforms, parameters, cell.targets)
    return columns, uniforms[-1]


def true_values(columns: Columns, cell: Cell) -> dict[str, Floats]:
    """Each score's measure on each scramble. A model's own censoring is undone by weighting."""
    if cell.measure == "c":
        return c_indices(true_pairs(columns, cell), cell.fixed_horizon)
    from deltac.simulation.survival.library import population_values  # loads numba

    return population_values(censored(columns, None), cell)


def c_indices(counts: PairCounts, horizon: float) -> dict[str, Floats]:
    pairs, concordant = counts.totals(counts.time <= horizon)
    with np.errstate(invalid="ignore"):
        return {name: each / pairs for name, each in concordant.items()}


def true_pairs(columns: Columns, cell: Cell) -> PairCounts:
    """The pairs of the C index, of which one sum gives its value at every horizon."""
    return pairs_of(censored(columns, None), cell, ipcw="event" in columns)


def pairs_of(seen: Columns, cell: Cell, **options: Any) -> PairCounts:
    from deltac.estimators.survival.by_event import pairs_by_event  # loads numba

    if "cause" in seen:
        options["competing"] = seen["cause"] > 1
    if "strata" in seen:
        options["strata"] = np.unique(seen["strata"], return_inverse=True)[1]
    names = scores_of(cell.targets)
    scores = np.array([seen[name] for name in names])
    time, pairs, concordant = pairs_by_event(
        seen["time"], seen["event"], scores, weights=seen.get("weights"), **options
    )
    return PairCounts(time, pairs, dict(zip(names, concordant, strict=True)))
