"""Draw a cell's censored cohorts."""

import numpy as np

from deltac.simulation.cells import Cell, Columns, Truth
from deltac.simulation.models import find
from deltac.simulation.survival.censoring import find_law
from deltac.simulation.survival.models import MODELS
from deltac.simulation.survival.subjects import censored, censoring_times, subjects


def draw(cell: Cell, truth: Truth, replicates: range) -> Columns:
    """Replicates × subjects. A subject who is not in the sample has a time of NaN."""
    model = find(cell.model, MODELS)
    dimensions = len(model.required) + 1  # the last is the law's first
    uniforms = cell.uniforms(replicates, dimensions * cell.n).reshape(-1, dimensions, cell.n)
    columns, end = subjects(model, uniforms.swapaxes(0, 1), truth.parameters, cell.targets), None
    if truth.censoring_scale is not None:
        end = truth.censoring_scale * censoring_times(
            find_law(cell.censoring),
            columns,
            lambda k: cell.uniforms(replicates, cell.n, substream=k) if k else uniforms[:, -1],
            cell.censoring_options or {},
        )
    data = censored(columns, end)
    if step := cell.time_resolution:
        # The allowance keeps 0.3 / 0.1 = 2.999… from being cut down a whole step.
        data["time"] = np.round(np.floor(data["time"] / step + 1e-9) * step, 12)
    if "weights" in data:
        data["time"] = np.where(data["weights"] > 0, data["time"], np.nan)
    if "entry" in data:
        data["time"] = np.where(data["entry"] < data["time"], data["time"], np.nan)
    return data


def replicate_of(data: Columns, row: int) -> Columns:
    """A copy of one replicate, with only the subjects who are in its sample."""
    present = ~np.isnan(data["time"][row])
    return {name: column[row][present] for name, column in data.items()}


def fresh_subjects(cell: Cell, truth: Truth, generator: np.random.Generator, n: int) -> Columns:
    """New subjects, to whom the law has not been applied, for a method that finds its own truth."""
    model = find(cell.model, MODELS)
    uniforms = generator.random((len(model.required), 1, n))
    columns = subjects(model, uniforms, truth.parameters, cell.targets)
    return {name: column[0] for name, column in censored(columns, None).items()}
