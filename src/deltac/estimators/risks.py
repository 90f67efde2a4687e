"""Scores that stand for probabilities."""

from collections.abc import Mapping

import numpy as np

from deltac.errors import InputError, option
from deltac.estimators.arrays import Flags, Floats
from deltac.estimators.curves import Curves, Forecast, Prediction
from deltac.estimators.direction import Directions


def require_risks(
    scores: Mapping[str, Floats], directions: Directions, used: Flags | None = None
) -> None:
    for name, score in scores.items():
        given = -score if directions.protective.get(name) else score
        given = given[used] if used is not None and used.shape == given.shape else given
        low, high = np.nanmin(given, initial=np.inf), np.nanmax(given, initial=-np.inf)
        if low < 0 or high > 1:
            percent = " Divide percentages by 100." if low >= 0 and high <= 100 else ""
            raise InputError(
                f"{name} runs from {low:.4g} to {high:.4g}, but a risk lies between 0 and 1. A "
                f"score that only ranks takes {option('measure', 'auc')}.{percent}"
            )


def require_origin(starts_late: bool, cause: str) -> None:
    if starts_late:
        raise InputError(
            f"With {option(cause)}, subjects have no common origin from which to judge a risk or a "
            "cut-off. Count time from when the prediction was made, or use the C index."
        )


def risks_by(
    time: float, predictions: Mapping[str, Prediction], directions: Directions
) -> dict[str, Floats | None]:
    """None for a model that only ranks."""
    found: dict[str, Floats | None] = {}
    for name, each in predictions.items():
        if isinstance(each, Forecast) and len(each.times) and not each.reaches(time):
            raise InputError(
                f"{name} was fitted to follow-up that ends at {each.fitted_until:g}, so it has no "
                f"risks by {time:g}. Give an earlier {option('horizon')}, or fit to more follow-up."
            )
        if isinstance(each, Curves):
            found[name] = each.risk_by(time) if len(each.times) else None
        else:
            found[name] = 1 + each if directions.protective.get(name) else each
    return found
