"""A censored cohort, as a source of fits."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from deltac.errors import DeltacError, InputError, listing, option
from deltac.estimators.arrays import Flags
from deltac.estimators.fit import Fit
from deltac.estimators.known import Known
from deltac.estimators.names import SURVIVAL_LABELS
from deltac.estimators.request import Horizon, Request, Task, Window
from deltac.estimators.survival import cautions, episodes
from deltac.estimators.survival.asking import check_request
from deltac.estimators.survival.cohort import EVENT, Cohort
from deltac.estimators.survival.fitting import fit_measure, prepare, require_result, used_rows
from deltac.estimators.survival.pairs import event_weights
from deltac.estimators.survival.prepared import Prepared
from deltac.estimators.survival.reading import Roles
from deltac.estimators.survival.statuses import Statuses
from deltac.estimators.survival.windows import Limits, find_window, in_window, steady_limits
from deltac.estimators.uncertainty import Contrast
from deltac.evaluation.data import listed
from deltac.evaluation.paragraph import Paragraph
from deltac.evaluation.sources import Observed, group_codes
from deltac.evaluation.sources.censored_methods import describe_cohort
from deltac.evaluation.sources.reading_notes import category_notes, unused_rows

FEWEST_EVENTS = 10  # for a subgroup to be compared; with fewer, an error can be near zero
_LONGEST_LIFE = 150


class Censored(Observed):
    def __init__(self, prepared: Prepared, roles: Roles) -> None:
        """`roles` has the names of the columns."""
        self.prepared, self.roles, self.cohort = prepared, roles, prepared.cohort
        cohort, reading = self.cohort, self.cohort.reading
        self.names, self.directions = list(cohort.predictions), reading.directions
        self.left_out, self.time_unit, self.rows = (
            reading.missing,
            reading.unit.label,
            cohort.time.size,
        )
        self.units = "clusters" if cohort.units < cohort.subjects else "subjects"
        self.by, self._codes = roles.by, group_codes(roles.by, cohort.subgroup)
        self.groups, self._parts = list(self._codes), dict[str, Censored]()

    @classmethod
    def of(cls, as_read: Cohort, roles: Roles, request: Request) -> "Censored":
        if as_read.reading.used is not None and not as_read.reading.used.any():
            raise InputError(" ".join(unused_rows(as_read.reading)))
        return cls(prepare(used_rows(as_read).copy(), request), roles)

    @property
    def only_curves(self) -> bool:
        return len(self.prepared.curves) == len(self.names)

    def scoring(self, predictions: Any) -> "Censored":
        return Censored(self.prepared.scoring(predictions), self.roles)

    def fits(self, tasks: Sequence[Task], request: Request) -> Iterator[Fit]:
        for measure, window in tasks:
            yield fit_measure(self.prepared, measure, window, request)

    def members(self, group: str) -> Flags:
        assert self.cohort.subgroup is not None
        return self.cohort.subgroup.values[0] == self._codes.get(group, -1)

    def within(self, group: str) -> "Censored":
        if group not in self._parts:
            part = episodes.joined(self.cohort.take((0, self.members(group))))
            covariates = part.censoring_covariates.items()
            varying = {name: c for name, c in covariates if c.values.size and np.ptp(c.values)}
            part = part._replace(censoring_covariates=varying, subgroup=None)
            prepared = Prepared(part, self.prepared.ipcw, self.prepared.workers)
            self._parts[group] = Censored(prepared, self.roles)
        return self._parts[group]

    def windows(self, request: Request, latest: float = math.inf) -> list[Window]:
        """An automatic one lies within the time that every subgroup follows steadily."""
        found = []
        for asked in request.horizons:
            start, end = self._common_limits(request, asked)
            found.append(
                find_window(self.prepared, request, asked, Limits(start, min(end, latest)))
            )
        return found

    def _common_limits(self, request: Request, asked: Horizon) -> Limits:
        each = [Limits()]
        for group in self.groups if asked == "auto" or self.cohort.entry is not None else []:
            if ((part := self.within(group)).cohort.status == EVENT).sum() >= FEWEST_EVENTS:
                with suppress(DeltacError):  # it will have no result
                    each.append(steady_limits(part.prepared, request, asked))
        usable = [one for one in each if one.start < one.end]
        start, end = max(one.start for one in usable), min(one.end for one in usable)
        return Limits(start, end) if start < end else Limits()

    def shortfalls(self, request: Request, window: Window) -> dict[str, str]:
        # An open end of the window stands for the time that leaves out 1% of the pairs.
        seen, found = in_window(self.prepared, request, window), {}
        time, carried = seen.timeline.time, event_weights(seen) * seen.timeline.up_to(window.time)
        first, last = np.quantile(time, [0.01, 0.99], weights=carried, method="inverted_cdf")
        since = first if window.since is None and self.cohort.entry is not None else window.since
        end = last if math.isinf(window.time) else min(window.time, time.max())
        for group in self.groups:
            part = self.within(group)
            with suppress(DeltacError):  # it will have no result
                followed = part.rows > 1 and (part.cohort.status == EVENT).any()
                if followed and not part.prepared.unstratified().since(window.since).spans.covers(
                    since, end
                ):
                    start = 0 if part.cohort.entry is None else part.cohort.entry.min()
                    found[group] = (
                        f"Its follow-up, from {start:.6g} to {part.cohort.time.max():.6g}, does "
                        f"not cover the time from {since or 0:.6g} to {window.time:.6g}."
                    )
        return found

    def check(self, request: Request) -> None:
        check_request(self.cohort, request)

    def known(self, request: Request, window: Window, needs: str) -> tuple[Known, dict[str, Any]]:
        seen = in_window(self.prepared, request, window)
        known = Statuses.of(seen, window.time)
        return known, known.scores(seen, needs)

    def require(self, fit: Fit, window: Window, se: float) -> None:
        require_result(self.cohort, fit, window, se)

    def advice(self, request: Request, window: Window, fits: Sequence[Fit]) -> list[str]:
        return cautions.direction_advice(self.prepared, request, window, fits)

    def design(self, request: Request) -> str:
        cohort, roles = self.cohort, self.roles
        size = f"{cohort.subjects:,} subjects"
        if cohort.episodes:
            size += f" in {self.rows:,} rows"
        elif roles.cluster:
            size += f" in {cohort.units:,} clusters"
        columns = {
            "weighted by": roles.weights,
            "within strata of": listing(listed(roles.strata, "strata")),
            "clustered by": roles.cluster,
            "entering at": roles.entry,
            "censoring modelled on": listing(listed(roles.censoring_covariates, "")),
        }
        phrases = (f"{phrase} {names}" for phrase, names in columns.items() if names)
        return "; ".join([SURVIVAL_LABELS[request.method.name], size, *phrases])

    def describe(self, text: Paragraph, request: Request, fits: Sequence[Fit]) -> None:
        describe_cohort(text, self.prepared, self.roles, request, [fit.estimand for fit in fits])

    def reading_notes(self) -> list[str]:
        reading, roles, notes = self.cohort.reading, self.roles, []
        if roles.event_value is not None and reading.censoring_codes:
            codes = listing(reading.censoring_codes)
            notes.append(f"In {roles.event}, the event is {roles.event_value}; censored: {codes}.")
        notes += unused_rows(reading) + category_notes(reading.categories)
        longest = self.cohort.time.max()
        if roles.time and roles.unit == "years" and not roles.entry and longest > _LONGEST_LIFE:
            notes.append(
                f"The times reach {longest:,.0f} years: {option('unit')} converts nothing."
            )
        return notes

    def analysis_notes(self, request: Request, window: Window) -> list[str]:
        notes = []
        if "auto" in request.horizons:
            curves = (
                len(in_window(self.prepared, request, window).censoring.fitted.timeline.strata) - 1
            )
            compared = self.groups or (curves > 1 and request.censoring_curve != "separate")
            common = ", among the times that every group reaches" if compared else ""
            notes.append(
                "The horizon was chosen from the times alone, where the events weigh most evenly"
                f"{common}. For a confirmatory study, a horizon fixed in advance is better."
            )
        if window.automatic_since:
            notes.append(
                "The start was chosen so that the first events, which few were there to see, do "
                "not outweigh the rest."
            )
        return notes + cautions.design_notes(self.cohort, request)

    def cautions(
        self, request: Request, window: Window, fit: Fit, pairs: Sequence[Contrast] | None
    ) -> list[str]:
        if pairs is None:
            return cautions.short_follow_up(self.prepared, request, window, fit.estimand)
        return cautions.cautions(self.prepared, request, window, fit.estimand, pairs)
