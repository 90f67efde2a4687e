"""The verified units of a diagnostic sample, as those whose status is known."""

import numpy as np

from deltac.estimators.arrays import Floats
from deltac.estimators.auc.placements import Units, class_weights
from deltac.estimators.auc.sampling import Verification
from deltac.estimators.known import Estimate, Known


class Verified(Known):
    """The unverified need have no score, so the verified stand for the population's size too."""

    def __init__(self, units: Units, sampling: Verification) -> None:
        self.case, self.weight, self.size = units.diseased, units.weight, units.weight
        self._units = units._replace(diseased=np.ones(units.diseased.shape, np.bool_))
        self.unit, self._sampling = units.cluster, sampling

    def by_unit(self, values: Floats) -> Floats:
        return class_weights(self._units._replace(weight=values)).diseased

    def influence(self, estimate: Estimate) -> Floats:
        return estimate.by_weight + estimate.by_size

    def adjusted(self, changes: Floats) -> Floats:
        return self._sampling.adjust_deletions(changes) if np.isfinite(changes).all() else changes
