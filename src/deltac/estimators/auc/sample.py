"""A diagnostic sample: its tests, its truths, and its chances of being verified."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deltac.errors import InputError
from deltac.estimators.arguments import Covariate
from deltac.estimators.arrays import Flags, Floats
from deltac.estimators.auc.placements import Units
from deltac.estimators.auc.sampling import Verification
from deltac.estimators.direction import Directions
from deltac.estimators.estimand import DiagnosticEstimand
from deltac.estimators.fit import Fit
from deltac.estimators.once import once
from deltac.estimators.request import Request
from deltac.estimators.risks import risks_by


@dataclass
class Sample:
    """The arrays have an entry for each first-phase unit."""

    truth: Floats  # NaN if unverified
    predictions: dict[str, Floats]  # turned, if need be, so that higher means disease
    cluster: NDArray[np.intp]
    sampling: Verification
    directions: Directions
    clustered: bool
    weighted: bool
    missing: dict[str, int]  # rows left out, by column
    categories: dict[str, list[str]]  # levels, by covariate
    subgroup: Covariate | None = None
    cluster_numbers: NDArray[np.intp] | None = None  # in the sample that this is a part of

    def __post_init__(self) -> None:
        self.clusters = len(self.sampling.verified), int(self.sampling.verified.sum())

    def unclustered(self) -> "Sample":
        each_alone = np.arange(len(self.truth))
        alone = replace(self, cluster=each_alone, sampling=self.sampling.by_unit(self.cluster))
        alone.clusters = self.clusters
        return alone

    def within(self, rows: Flags) -> "Sample":
        """Estimated probabilities stay those of the whole sample, so all its clusters stay too."""
        predictions = {name: each[rows] for name, each in self.predictions.items()}
        part = replace(
            self,
            truth=self.truth[rows],
            predictions=predictions,
            cluster=self.cluster[rows],
            subgroup=None,
        )
        require_both_classes(part.truth)
        numbers, renumbered = np.unique(part.cluster, return_inverse=True)
        if type(self.sampling) is Verification:
            own = self.sampling.by_unit(numbers)
            return replace(part, cluster=renumbered, sampling=own, cluster_numbers=numbers)
        part.clusters = len(numbers), int(self.sampling.verified[numbers].sum())
        return part

    @once
    def _verified(self) -> Any:
        return slice(None) if self.sampling.verified.all() else np.flatnonzero(self.truth >= 0)

    @once
    def units(self) -> Units:
        """The verified ones, as a batch of one."""
        cluster, probability = self.cluster[self._verified], self.sampling.probability
        return Units(
            (self.truth[self._verified] == 1)[None],
            cluster.astype(np.uint32)[None],
            1 / probability[cluster][None],
            len(probability),
        )

    def verified_scores(self, needs: str = "ranks") -> dict[str, Any]:
        scores = {name: each[self._verified][None] for name, each in self.predictions.items()}
        return risks_by(np.inf, scores, self.directions) if needs == "risks" else scores

    def described(self, fit: Fit, request: Request) -> Fit:
        measure, diseased = fit.measure, self.units.diseased
        estimand = DiagnosticEstimand(
            request.method.name,
            measure.name,
            measure.label,
            self.clustered,
            self.weighted,
            *self.clusters,
            diseased.size,
            int(diseased.sum()),
        )
        numbers = self.cluster_numbers
        numbers = np.arange(self.units.clusters) if numbers is None else numbers
        return fit._replace(estimand=estimand, units=numbers)


def require_both_classes(status: Floats) -> None:
    for value, name in (1, "diseased"), (0, "healthy"):
        if not (status == value).any():
            raise InputError(f"No verified row is {name}; an AUC needs both classes.")
