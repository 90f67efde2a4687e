"""What happened to each subject, and how they came to be observed."""

from typing import Any, NamedTuple, Self

import numpy as np

from deltac.estimators.arguments import Covariate, renumbered
from deltac.estimators.arrays import Codes, Floats, Indices

EVENT, COMPETING, CENSORED = 0, 1, 2  # also the order in which they leave at one time


class Outcome(NamedTuple):
    """Replicates × subjects. With anything beyond times and statuses, there is one replicate."""

    time: Floats
    status: Codes
    weight: Floats | None = None
    stratum: Indices | None = None
    cluster: Indices | None = None
    entry: Floats | None = None
    censoring_covariates: dict[str, Covariate] | None = None
    competing: bool = False

    def take(self, index: Any) -> Self:
        """Some replicates or subjects, with groups numbered afresh."""

        def part(array: Any) -> Any:
            return None if array is None else np.ascontiguousarray(np.atleast_2d(array[index]))

        def groups(codes: Indices | None) -> Indices | None:
            return None if codes is None else renumbered(part(codes))

        covariates = self.censoring_covariates or {}
        return self._replace(
            **{name: part(getattr(self, name)) for name in ("time", "status", "weight", "entry")},
            stratum=groups(self.stratum),
            cluster=groups(self.cluster),
            censoring_covariates={
                k: c._replace(values=part(c.values)) for k, c in covariates.items()
            },
        )
