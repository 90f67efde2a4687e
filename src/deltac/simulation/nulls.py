"""What a p-value tests, and whether that null holds."""

from typing import Any

import numpy as np

from deltac.simulation import engine
from deltac.simulation.cells import Cell, Columns, Truth
from deltac.simulation.kinds import Analysis
from deltac.simulation.survival.curve import period_differences
from deltac.simulation.targets import Target

NULL_TOLERANCE = 0.001  # the paper's τ = 8.59 leaves a true difference of 0.0006


def null_of_one(truth: Truth) -> float:
    """A lone score is tested against one that knows nothing."""
    return np.nan if truth.neutral is None else truth.neutral


def leads(found: Columns, truth: Truth, target: Target) -> tuple[Any, Any]:
    """How far the estimates and the true values lie from the null, and on which side."""
    if len(target.scores) == 2:
        return found["delta"], found["true_delta"]
    return found["estimate"] - null_of_one(truth), found["truth"] - null_of_one(truth)


def null_holds(
    cell: Cell, truth: Truth, analysis: Analysis, target: Target, true_lead: float
) -> bool:
    method = engine.kind_of(cell.model).methods.get(analysis.method)
    if method and method.distance_from_null:
        true_lead = method.distance_from_null(period_differences(truth, target))
    return bool(abs(true_lead) <= NULL_TOLERANCE)
