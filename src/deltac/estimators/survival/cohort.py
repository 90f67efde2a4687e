"""What happened to each subject, what was predicted, and how they came to be observed."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from deltac.estimators.arguments import Covariate
from deltac.estimators.arrays import Codes, Flags, Floats, Indices
from deltac.estimators.curves import Curves, Prediction
from deltac.estimators.direction import Directions
from deltac.estimators.sorting import renumbered
from deltac.estimators.survival.times import TimeUnit

EVENT, COMPETING, CENSORED = 0, 1, 2  # also the order in which they leave at one time
_NO_COLUMNS: Mapping[str, Any] = {}


class Reading(NamedTuple):
    """What was learnt from a call's arguments. Every part of a cohort keeps the whole's."""

    batch: bool = False
    designs: tuple[str, ...] = ()  # the arguments in use, such as "weights"
    unit: TimeUnit = TimeUnit(durations=False, unit=None)
    directions: Directions = Directions({}, {})
    used: Flags | None = None  # replicates × rows as given; None if all are
    missing: Mapping[str, int] = {}  # rows left out, by column
    weightless: int = 0  # rows left out for a weight of zero
    censoring_codes: tuple[str, ...] = ()  # if the event's code was named
    categories: Mapping[str, list[str]] = {}  # levels, by covariate


class Cohort(NamedTuple):
    """Arrays of replicates × rows. With any design, only one replicate is fitted at a time."""

    time: Floats
    status: Codes
    predictions: Mapping[str, Prediction] = {}  # turned, if need be, so that higher means risk
    reading: Reading = Reading()
    weight: Floats | None = None
    stratum: Indices | None = None
    cluster: Indices | None = None
    entry: Floats | None = None
    censoring_covariates: Mapping[str, Covariate] = _NO_COLUMNS
    competing: bool = False
    stratum_labels: NDArray[Any] | None = None
    covariates: Mapping[str, Covariate] = _NO_COLUMNS  # of the models
    subgroup: Covariate | None = None
    fold: Indices | None = None  # pairs stay within a fold, as within a stratum
    row: NDArray[np.intp] | None = None  # of the user's table
    curve: Indices | None = None  # whose censoring curve each row takes, if not their stratum's
    cluster_numbers: NDArray[Any] | None = None  # in the cohort that this is a part of
    episodes: bool = False  # whether a cluster's rows are one subject's, one after another

    @property
    def subjects(self) -> int:
        return self.units if self.episodes else self.time.shape[1]

    @property
    def units(self) -> int:
        """The independent ones: clusters, or else subjects."""
        if self.cluster is None or not self.cluster.size:
            return self.time.shape[1]
        return int(self.cluster.max()) + 1

    def take(self, index: Any) -> Self:
        """Some replicates or rows, with groups numbered afresh."""

        def kept(codes: Indices | None, labels: NDArray[Any] | None) -> NDArray[Any] | None:
            if codes is None:
                return None
            used = np.flatnonzero(np.bincount(codes[index].ravel()))
            return used if labels is None else labels[used]

        part = self.mapped(
            lambda array: np.ascontiguousarray(np.atleast_2d(array[index])),
            lambda curves: curves.take(index[1]) if isinstance(index, tuple) else curves,
        )
        groups: dict[str, Any] = {
            name: renumbered(codes)
            for name in ("stratum", "cluster", "fold", "curve")
            if (codes := getattr(part, name)) is not None
        }
        return part._replace(
            **groups,
            stratum_labels=kept(self.stratum, self.stratum_labels),
            cluster_numbers=kept(self.cluster, self.cluster_numbers),
        )

    def copy(self) -> Self:
        """Notes and figures come later, when the caller's arrays may hold other numbers."""
        return self.mapped(np.ndarray.copy)

    def mapped(
        self, change: Callable[[Any], Any], of_curves: Callable[[Curves], Curves] = lambda c: c
    ) -> Self:
        """With the same change made to every array of replicates × rows."""

        def changed(value: Any) -> Any:
            if isinstance(value, np.ndarray):
                return change(value)
            if isinstance(value, dict):
                return dict(zip(value, map(changed, value.values()), strict=True))
            if isinstance(value, Covariate):
                return Covariate(change(value.values), value.labels)
            return of_curves(value)

        fields: list[Any] = list(self)
        for place in _BY_ROW:
            if fields[place] is not None and fields[place] is not _NO_COLUMNS:
                fields[place] = changed(fields[place])
        return type(self)(*fields)


_OTHERS = {"reading", "competing", "stratum_labels", "cluster_numbers", "episodes"}
_BY_ROW = [place for place, name in enumerate(Cohort._fields) if name not in _OTHERS]
