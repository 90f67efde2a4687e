"""From cumulative hazards to the risk of the event by each horizon."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deltac.estimators.arrays import Floats
from deltac.estimators.jit import kernel
from deltac.estimators.survival.cohort import CENSORED, Cohort

_KNOTS = 64  # leave an error of about 1e-4 in a cumulative incidence


class Grid(NamedTuple):
    """The times at which a model's cumulative hazards are needed. They count from the `origin`."""

    horizons: Floats
    knots: Floats  # the horizons, and with competing events many times between them
    origin: float | None
    until: float  # the end of the follow-up that models are fitted to

    @classmethod
    def of(
        cls, cohort: Cohort, horizons: Floats, origin: float | None, until: float = np.inf
    ) -> "Grid":
        until = min(until, cohort.time.max())
        horizons = np.unique(np.where(np.isinf(horizons), cohort.time.max(), horizons))
        failures = cohort.time[cohort.status != CENSORED]
        failures = failures[(failures >= (origin or 0)) & (failures < horizons[-1])]
        if not cohort.competing or not len(failures):
            return cls(horizons, horizons, origin, until)
        between = np.quantile(failures, np.linspace(0, 1, _KNOTS), method="inverted_cdf")
        return cls(horizons, np.union1d(horizons, between), origin, until)


def risks(grid: Grid, hazards: Floats, curve: NDArray[np.intp], relative: Floats) -> Floats:
    """Horizons × subjects, from causes × curves × knots of cumulative `hazards`, each subject's
    `curve`, and causes × subjects of the factors on it. The first cause is the event."""
    wanted = grid.knots.searchsorted(grid.horizons)
    if len(hazards) == 1:
        return -np.expm1(-hazards[0].T[wanted].take(curve, axis=1) * relative[0])
    return _incidence(np.diff(hazards, prepend=0), curve, relative, wanted)


@kernel
def _incidence(
    steps: Floats, curve: NDArray[np.intp], relative: Floats, wanted: NDArray[np.intp]
) -> Floats:
    """F₁ = Σ S(s−) dΛ₁(s). Between knots, the causes share the failures as they do the hazard."""
    found = np.empty((len(wanted), len(curve)))
    for subject in range(len(curve)):
        event_free, risk, horizon = 1.0, 0.0, 0
        for knot in range(wanted[-1] + 1):
            own = steps[0, curve[subject], knot] * relative[0, subject]
            both = own + steps[1, curve[subject], knot] * relative[1, subject]
            if both > 0:
                failing = -event_free * np.expm1(-both)
                risk, event_free = risk + failing * own / both, event_free - failing
            if knot == wanted[horizon]:
                found[horizon, subject], horizon = risk, horizon + 1
    return found
