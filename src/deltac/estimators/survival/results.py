"""What `compare` and `concordance` return."""

from dataclasses import dataclass

import numpy as np

from deltac.estimators.arrays import Number
from deltac.estimators.inference import Difference, Interval, logit_interval
from deltac.estimators.survival.methods import METHODS


@dataclass(frozen=True)
class Estimand:
    """What a result estimates, and how much of the data stands behind it.

    Attributes:
        method: The method's name.
        horizon: The horizon asked for, or None.
        n: Subjects used.
        censored: Censored subjects among them.
        events: Events that lead a comparable pair.
        last_event_time: t*, the last of those events. Nothing is known of pairs beyond it.
        unseen_share: Ŝ(t*)², the share of all pairs in which both subjects outlast t*.
        effective_events: Kish's count of equally weighted events that would carry as much.
        largest_share: The share of the total weight that the heaviest event carries.
        total: W, the weighted number of comparable pairs.
    """

    method: str
    horizon: float | None
    n: Number
    censored: Number
    total: Number
    events: Number
    last_event_time: Number
    unseen_share: Number
    effective_events: Number
    largest_share: Number

    @property
    def notes(self) -> list[str]:
        if METHODS[self.method].ipcw or not np.any(self.censored):
            return []
        return [
            "What Harrell's C estimates depends on the censoring, so two equally good scores can "
            "differ in it; the IPCW methods correct for this."
        ]


@dataclass(frozen=True, repr=False)
class Concordance(Estimand):
    """One score's C index, its standard error, and the degrees of freedom of its t law."""

    c: Number
    se: Number
    df: Number

    @property
    def failed(self) -> Number:
        """Marks the replicates of a batch that have no standard error."""
        return np.isnan(self.se)

    def confidence_interval(self, confidence_level: float = 0.95) -> Interval:
        """Symmetric on the logit scale, so that it stays within [0, 1]."""
        disjoint_pairs = np.minimum(self.effective_events, self.n // 2)
        return logit_interval(self.c, self.se, self.df, disjoint_pairs, confidence_level)

    def __repr__(self) -> str:
        return _described(self, "c", "se")


@dataclass(frozen=True, repr=False)
class Comparison(Difference, Estimand):
    """Two scores' C indices, and the test of delta = c_x − c_y."""

    c_x: Number
    c_y: Number

    @property
    def untruncated_bounds(self) -> Interval | None:
        """delta over all pairs, were every unseen pair to favour y, or x. None for Harrell's C.

        They hold no sampling error. Pairs of tied events belong to no C index and count nowhere.
        """
        if not METHODS[self.method].ipcw:
            return None
        unseen = self.unseen_share / (self.unseen_share + 2 * self.total / self.n**2)
        return Interval((1 - unseen) * self.delta - unseen, (1 - unseen) * self.delta + unseen)

    def __repr__(self) -> str:
        return _described(self, "c_x", "c_y", "delta", "se", "pvalue")


def _described(result: Estimand, *names: str) -> str:
    with np.printoptions(precision=4, threshold=6):
        shown = [
            f"{name}={np.array2string(np.asarray(getattr(result, name)))}"
            for name in (*names, "last_event_time", "unseen_share")
        ]
    head = f"{type(result).__name__}(method={result.method!r}, {', '.join(shown)})"
    return "\n".join([head, *result.notes])
