"""The weighted ROC curve, whose area is the weighted AUC."""

import numpy as np

from deltac.estimators.arrays import Floats
from deltac.estimators.auc.sample import Sample


def roc_curves(sample: Sample) -> list[tuple[Floats, Floats]]:
    """Each score's false and true positive rates, from (0, 0) to (1, 1)."""
    units, scores = sample.verified_units()
    diseased, weight = units.diseased[0], units.weight[0]

    def rate(level: np.ndarray, members: np.ndarray) -> Floats:
        positive = np.bincount(level, weight * members).cumsum()
        return np.append(0, positive / positive[-1])

    levels = [np.unique(-score[0], return_inverse=True)[1] for score in scores]
    return [(rate(level, ~diseased), rate(level, diseased)) for level in levels]
