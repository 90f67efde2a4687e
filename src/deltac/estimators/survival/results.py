"""What `compare` and `concordance` return."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from deltac.estimators.arrays import Number
from deltac.estimators.inference import Difference, Interval, logit_interval
from deltac.estimators.survival.methods import MEASURES, METHODS


@dataclass(frozen=True, kw_only=True)
class Estimand:
    """What a result estimates, and how much of the data stands behind it.

    Attributes:
        method: The method's name.
        measure: "c" or "auc".
        horizon: The time used, or None.
        automatic: Whether that time was chosen from the data.
        since: The start of the window, or None. Earlier events are left out.
        automatic_since: Whether that start was chosen from the data.
        unit: The unit of time, if it is known.
        competing: Whether competing events were counted as such.
        n: Subjects used.
        censored: Censored subjects among them.
        all_events: Those who had the event, at any time.
        events: Usable events: those within the horizon that come first in a comparable pair.
        last_event_time: t*, the last of those. Nothing is known of pairs beyond it.
        unseen_share: Ŝ(t*)², the share of all pairs in which both subjects outlast t*.
        seen_share: W as a share of all pairs.
        effective_events: Kish's count of equally weighted events that would carry as much.
        largest_share: The share of the total weight that the heaviest event carries.
        total: W, the weighted number of comparable pairs.
        controls: Those of an AUC, any with a competing event included; None for a C index.
    """

    method: str
    measure: str
    horizon: Number
    automatic: bool
    since: Number
    automatic_since: bool
    unit: str
    competing: bool
    n: Number
    censored: Number
    all_events: Number
    events: Number
    last_event_time: Number
    unseen_share: Number
    seen_share: Number
    effective_events: Number
    largest_share: Number
    total: Number
    controls: Number

    @property
    def heading(self) -> str:
        """Such as "C index up to 9.4, chosen automatically; 866 of 1,018 events"."""
        name = MEASURES[self.measure] + (" with competing risks" if self.competing else "")
        if np.ndim(self.n):
            reach = "each replicate's own horizon" if self.automatic else self.horizon
            where = (
                "the last event"
                if self.horizon is None
                else np.ravel(reach)[0]
                if len(self.n)
                else ""
            )
            return f"{name} {'at' if self.measure == 'auc' else 'up to'} {where}"
        time = self.last_event_time if self.horizon is None else self.horizon
        where = f"{time:.6g} {self.unit.removesuffix('s' * (time == 1))}".strip()
        how = ", chosen automatically" if self.automatic else ""
        how = ", the last usable event" if self.horizon is None else how
        if self.automatic_since:
            how = (
                ", both chosen automatically"
                if self.automatic
                else f"{how}, the start chosen automatically"
            )
        counts = f"{self.events:,} of {self.all_events:,} events"
        if self.measure == "auc":
            since = "" if self.since is None else f" for cases from {self.since:.6g}"
            return (
                f"{name} at {where}{since}{how}; {counts} as cases, and {self.controls:,} controls"
            )
        since = "up" if self.since is None else f"from {self.since:.6g}"
        return f"{name} {since} to {where}{how}; {counts}"

    @property
    def disjoint_pairs(self) -> Number:
        """Pairs that share no subject, which bound an estimate of 0 or 1."""
        partners = self.n // 2 if self.controls is None else np.minimum(self.controls, self.n // 2)
        return np.minimum(self.effective_events, partners)

    def bounds(self, delta: Number) -> Interval | None:
        """delta over all pairs, were every unseen pair to favour one score, or the other."""
        if not METHODS[self.method].ipcw or self.measure != "c" or self.competing:
            return None
        if self.since is not None:  # the pairs before the window are unseen too
            return None
        unseen = self.unseen_share / (self.unseen_share + self.seen_share)
        return Interval((1 - unseen) * delta - unseen, (1 - unseen) * delta + unseen)


@dataclass(frozen=True, kw_only=True)
class Noted(Estimand):
    find_notes: Callable[[], list[str]] = field(compare=False, repr=False)

    @cached_property
    def notes(self) -> list[str]:
        """Cautions about this result. They take as long as a fit, so are found when first read."""
        return self.find_notes()

    def described(self, *names: str) -> str:
        with np.printoptions(precision=4, threshold=6):
            shown = [f"{name}={np.array2string(np.asarray(getattr(self, name)))}" for name in names]
        head = f"{type(self).__name__}(method={self.method!r}, {', '.join(shown)})"
        return "\n".join([head, self.heading, *self.notes])


@dataclass(frozen=True, repr=False)
class Concordance(Noted):
    """One score's C index `c`, its standard error `se`, and the `df` of its t law."""

    c: Number
    se: Number
    df: Number

    @property
    def failed(self) -> Number:
        """Marks the replicates of a batch that have no standard error."""
        return np.isnan(self.se)

    def confidence_interval(self, confidence_level: float = 0.95) -> Interval:
        """Symmetric on the logit scale, so that it stays within [0, 1]."""
        return logit_interval(self.c, self.se, self.df, self.disjoint_pairs, confidence_level)

    def __repr__(self) -> str:
        return self.described("c", "se", "df")


@dataclass(frozen=True, repr=False)
class Comparison(Difference, Noted):
    """Two scores' C indices `c_x` and `c_y`, and the test of delta = c_x − c_y.

    It has `delta`, `se`, `statistic`, `df`, `pvalue`, `confidence_interval(level)`, the 95% `low`
    and `high`, `failed`, `notes`, and the attributes of an `Estimand`.
    """

    c_x: Number
    c_y: Number

    @property
    def untruncated_bounds(self) -> Interval | None:
        """delta over all pairs, were every unseen pair to favour y, or x. None for Harrell's C.

        They hold no sampling error. Pairs of tied events belong to no C index and count nowhere.
        """
        return self.bounds(self.delta)

    def __repr__(self) -> str:
        return self.described("c_x", "c_y", "delta", "se", "df", "pvalue")
