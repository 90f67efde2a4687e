"""What happened to each subject, and how they came to be observed."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from deltac.estimators.arguments import Covariate, renumbered
from deltac.estimators.arrays import Codes, Floats, Indices

EVENT, COMPETING, CENSORED = 0, 1, 2  # also the order in which they leave at one time


class Outcome(NamedTuple):
    """Replicates × rows. With anything beyond times and statuses, there is one replicate."""

    time: Floats
    status: Codes
    weight: Floats | None = None
    stratum: Indices | None = None
    cluster: Indices | None = None
    entry: Floats | None = None
    censoring_covariates: dict[str, Covariate] | None = None
    competing: bool = False
    stratum_labels: NDArray[Any] | None = None
    cluster_numbers: NDArray[Any] | None = None  # in the cohort that this is a part of
    fold: Indices | None = None  # pairs stay within a fold, as within a stratum
    curve: Indices | None = None  # whose censoring curve each row takes, if not their stratum's
    episodes: bool = False  # whether a cluster's rows are one subject's, one after another

    @property
    def subjects(self) -> int:
        if self.episodes and self.cluster is not None and self.cluster.size:
            return int(self.cluster.max()) + 1
        return self.time.shape[1]

    def take(self, index: Any) -> Self:
        """Some replicates or rows, with groups numbered afresh."""

        def part(array: Any) -> Any:
            return None if array is None else np.ascontiguousarray(np.atleast_2d(array[index]))

        def groups(codes: Indices | None) -> Indices | None:
            return None if codes is None else renumbered(part(codes))

        def kept(codes: Indices | None, labels: NDArray[Any] | None) -> NDArray[Any] | None:
            if codes is None:
                return None
            used = np.flatnonzero(np.bincount(part(codes).ravel()))
            return used if labels is None else labels[used]

        covariates = self.censoring_covariates or {}
        return self._replace(
            **{name: part(getattr(self, name)) for name in ("time", "status", "weight", "entry")},
            stratum=groups(self.stratum),
            cluster=groups(self.cluster),
            fold=groups(self.fold),
            curve=groups(self.curve),
            stratum_labels=kept(self.stratum, self.stratum_labels),
            cluster_numbers=kept(self.cluster, self.cluster_numbers),
            censoring_covariates={
                k: c._replace(values=part(c.values)) for k, c in covariates.items()
            },
        )
