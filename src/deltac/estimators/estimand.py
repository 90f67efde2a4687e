"""What a result estimates, and how much of the data stands behind it."""

from typing import NamedTuple

import numpy as np

from deltac.errors import capitalised
from deltac.estimators.arrays import Number
from deltac.estimators.inference import Interval


class Estimand(NamedTuple):
    """What a result for a censored cohort estimates. In a batch, the numbers are arrays.

    Attributes:
        method: The method's name.
        measure: The measure's name.
        label: The same, in words.
        horizon: The time used, or None.
        automatic: Whether that time was chosen from the data.
        since: The start of the window, or None. Earlier events are left out.
        automatic_since: Whether that start was chosen from the data.
        unit: The unit of time, if it is known.
        competing: Whether competing events were counted as such.
        n: Subjects used.
        independent_units: The clusters, or else the subjects.
        censored: Censored subjects among them.
        all_events: Those who had the event, at any time.
        events: Usable events: those within the horizon that come first in a comparable pair.
        last_event_time: t*, the last of those. Nothing is known of pairs beyond it.
        effective_events: Kish's count of equally weighted events that would carry as much.
        largest_share: The share of the total weight that the heaviest event carries.
        unseen_share: Ŝ(t*)², the share of all pairs in which both subjects outlast t*.
        seen_share: W as a share of all pairs.
        total: W, the weighted number of comparable pairs.
        controls: Those without the event at the horizon; None for a C index.
        event_free: The subjects, or clusters, among them who had no competing event either.
    """

    method: str
    measure: str
    label: str
    horizon: Number
    automatic: bool
    since: Number
    automatic_since: bool
    unit: str
    competing: bool
    n: Number
    independent_units: Number
    censored: Number
    all_events: Number
    events: Number
    last_event_time: Number
    effective_events: Number
    largest_share: Number
    unseen_share: Number
    seen_share: Number
    total: Number
    controls: Number
    event_free: Number

    @property
    def heading(self) -> str:
        """Such as "C index up to 9.4, chosen automatically; 866 of 1,018 events"."""
        return self.title if np.ndim(self.n) else f"{self.title}; {self.counts}"

    @property
    def title(self) -> str:
        name = capitalised(self.label)
        name += " with competing risks" if self.competing else ""
        if np.ndim(self.n):
            end = "each replicate's own horizon" if self.automatic else self.horizon
            end = "the last event" if end is None else end
            return f"{name} {'up to' if self.controls is None else 'at'} {end}"
        if self.controls is None:
            start = "up" if self.since is None else f"from {self.since:.6g}"
            return f"{name} {start} to {self._end}{self._how_chosen}"
        start = "" if self.since is None else f" for cases from {self.since:.6g}"
        return f"{name} at {self._end}{start}{self._how_chosen}"

    @property
    def counts(self) -> str:
        events = f"{self.events:,} of {self.all_events:,} events"
        if self.controls is None:
            return events
        return f"{events} as cases, and {self.controls:,} controls"

    @property
    def _end(self) -> str:
        time = self.last_event_time if self.horizon is None else self.horizon
        unit = self.unit.removesuffix("s") if time == 1 else self.unit
        return f"{time:.6g} {unit}".strip()

    @property
    def _how_chosen(self) -> str:
        if self.automatic:
            return f", {'both ' if self.automatic_since else ''}chosen automatically"
        end = ", the last usable event" if self.horizon is None else ""
        return end + (", the start chosen automatically" if self.automatic_since else "")

    def bounds(self, delta: Number) -> Interval | None:
        """An IPCW difference in C over all pairs, were every unseen pair to favour either score."""
        # With a later start, the pairs before it are unseen too.
        whole = self.controls is None and self.since is None and not self.competing
        if not (whole and self.method.startswith("ipcw")):
            return None
        unseen = self.unseen_share / (self.unseen_share + self.seen_share)
        return Interval((1 - unseen) * delta - unseen, (1 - unseen) * delta + unseen)


class DiagnosticEstimand(NamedTuple):
    """The same for a diagnostic sample, which has no times."""

    method: str
    measure: str
    label: str
    clustered: bool
    weighted: bool  # for verification
    clusters: int  # of the first phase; without clusters, the rows
    verified_clusters: int
    n: int  # verified rows
    events: int  # the diseased among them
    horizon: None = None

    @property
    def independent_units(self) -> int:
        return self.clusters

    @property
    def heading(self) -> str:
        return f"{self.title}; {self.counts}"

    @property
    def title(self) -> str:
        name = capitalised(self.label)
        return f"{name}, weighted for verification" if self.weighted else name

    @property
    def counts(self) -> str:
        size = f"{self.clusters:,} {'clusters' if self.clustered else 'rows'}"
        return f"{self.verified_clusters:,} of {size} verified" if self.weighted else size
