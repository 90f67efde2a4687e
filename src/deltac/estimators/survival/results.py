"""What `compare` and `concordance` return."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from deltac.estimators.arrays import Number
from deltac.estimators.estimand import Estimand
from deltac.estimators.inference import Difference, Interval
from deltac.estimators.once import once
from deltac.estimators.scales import Scale


class Described:
    """A result that also has the attributes of its `Estimand`."""

    estimand: Estimand
    find_notes: Callable[[], list[str]]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(Estimand, name):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return getattr(self.estimand, name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *Estimand._fields, "heading"]

    @once
    def notes(self) -> list[str]:
        """Cautions about this result. They take as long as a fit, so are found when first read."""
        return self.find_notes()

    def _shown(self, *names: str) -> str:
        with np.printoptions(precision=4, threshold=6):
            shown = [f"{name}={np.array2string(np.asarray(getattr(self, name)))}" for name in names]
        head = f"{type(self).__name__}(method={self.method!r}, {', '.join(shown)})"
        return "\n".join([head, self.heading, *self.notes])


@dataclass(repr=False)
class Concordance(Described):
    """One score's C index `c`, its standard error `se`, and the `df` of its t law."""

    c: Number
    se: Number
    df: Number
    disjoint_pairs: Number
    scale: Scale = field(compare=False)
    estimand: Estimand
    find_notes: Callable[[], list[str]] = field(compare=False)

    @property
    def failed(self) -> Number:
        """Marks the replicates of a batch that have no standard error."""
        return np.isnan(self.se)

    def confidence_interval(self, confidence_level: float = 0.95) -> Interval:
        """For a C index or an AUC it is symmetric on the logit scale, and so within [0, 1]."""
        return self.scale.interval(self.c, self.se, self.df, self.disjoint_pairs, confidence_level)

    def __repr__(self) -> str:
        return self._shown("c", "se", "df")


@dataclass(repr=False)
class Comparison(Difference, Described):
    """Two scores' C indices `c_x` and `c_y`, and the test of delta = c_x − c_y.

    It has `delta`, `se`, `statistic`, `df`, `pvalue`, `confidence_interval(level)`, the 95% `low`
    and `high`, `failed`, `notes`, and the attributes of an `Estimand`.
    """

    c_x: Number
    c_y: Number
    estimand: Estimand
    find_notes: Callable[[], list[str]] = field(compare=False)

    @property
    def untruncated_bounds(self) -> Interval | None:
        """delta over all pairs, were every unseen pair to favour y, or x. None for Harrell's C.

        They hold no sampling error. Pairs of tied events belong to no C index and count nowhere.
        """
        return self.estimand.bounds(self.delta)

    def __repr__(self) -> str:
        return self._shown("c_x", "c_y", "delta", "se", "df", "pvalue")
