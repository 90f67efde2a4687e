"""Scores that stand for probabilities."""

from collections.abc import Mapping

import numpy as np

from deltac.errors import InputError, option
from deltac.estimators.arrays import Flags, Floats
from deltac.estimators.curves import Curves, Prediction
from deltac.estimators.direction import Directions


def require_risks(
    scores: Mapping[str, Floats], directions: Directions, used: Flags | None = None
) -> None:
    for name, score in scores.items():
        given = -score if directions.protective.get(name) else score
        given = given[used] if used is not None and used.shape == given.shape else given
        low, high = np.nanmin(given, initial=np.inf), np.nanmax(given, initial=-np.inf)
        if low < 0 or high > 1:
            fix = (
                "If these are percentages, divide them by 100. " if low >= 0 and high <= 100 else ""
            )
            raise InputError(
                f"{name} runs from {low:.4g} to {high:.4g}, but a risk lies between 0 and 1. {fix}"
                f"A score that only ranks takes {option('measure', 'auc')}."
            )


def risks_by(
    time: float, predictions: Mapping[str, Prediction], directions: Directions
) -> dict[str, Floats | None]:
    """None for a model that only ranks."""
    found: dict[str, Floats | None] = {}
    for name, each in predictions.items():
        if isinstance(each, Curves):
            found[name] = each.risk_by(time) if len(each.times) else None
        else:
            found[name] = 1 + each if directions.protective.get(name) else each
    return found
