"""The subjects of one window with their censoring curves settled, sorted once for any horizon."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from deltac.estimators.arrays import Flags, Floats
from deltac.estimators.survival.censoring.kaplan_meier import require_survivors
from deltac.estimators.survival.controls import FEWEST_CONTROLS, Controls, controls_of, cut_at
from deltac.estimators.survival.follow_up import FollowUp, follow_up, kaplan_meier
from deltac.estimators.survival.methods import METHODS, Settings
from deltac.estimators.survival.outcome import Outcome
from deltac.estimators.survival.pairs import Cohort, Pairs, Scope, prepare, sum_pairs, weigh
from deltac.estimators.survival.strata import Spans, spans
from deltac.estimators.uncertainty import Contrast, Derivatives, Errors, Jackknife, Uncertainty


class Fit(NamedTuple):
    """Estimates at one horizon. A quantity that does not exist is NaN."""

    estimates: Floats  # scores × replicates
    horizon: Floats  # the time used in each replicate; infinite for none
    follow_up: FollowUp
    unchecked_errors: Errors
    most_df: Floats  # NaN if there is too little to show how events vary
    since: float | None = None
    controls: Controls | None = None

    def where_enough(self, values: Floats) -> Floats:
        return np.where(np.isnan(self.most_df), np.nan, values)

    def errors(self, contrasts: Sequence[Contrast]) -> list[Uncertainty]:
        return [
            Uncertainty(
                self.where_enough(variance),
                np.where(np.isinf(df), df, np.minimum(df, self.most_df)),
            )
            for variance, df in self.unchecked_errors(contrasts)
        ]

    @property
    def contributions(self) -> Sequence[Floats]:
        """For each score, replicates × units. Only the methods that serve designs have them."""
        assert isinstance(self.unchecked_errors, Jackknife | Derivatives)
        return self.unchecked_errors.contributions


@dataclass
class Sorted:
    """The work on one batch that does not depend on the variance method, as far as it is done."""

    cohorts: dict[bool, Cohort] = field(default_factory=dict)  # by whether they have IPCW weights
    pairs: dict[tuple[bool, float], Pairs] = field(default_factory=dict)  # likewise, and by reach


@dataclass(frozen=True)
class Frame:
    outcome: Outcome
    risks: Sequence[Floats]
    settings: Settings
    since: float | None = None
    reach: float = math.inf
    done: Sorted = field(default_factory=Sorted)

    @property
    def cohort(self) -> Cohort:
        ipcw, cohorts = METHODS[self.settings.method].ipcw, self.done.cohorts
        if not cohorts:
            cohorts[ipcw] = prepare(self.outcome, self.risks, ipcw, self.settings.workers)
        elif ipcw not in cohorts:
            other = cohorts[not ipcw]
            cohorts[ipcw] = other._replace(censoring=weigh(self.outcome, other.timeline, ipcw))
        return cohorts[ipcw]

    @property
    def c_pairs(self) -> Pairs:
        """The pairs of a C index, which are the same at every horizon but for who is counted."""
        cohort, line = self.cohort, self.cohort.timeline
        if (key := (cohort.ipcw, self.reach)) not in self.done.pairs:
            counted = line.event if self.reach == math.inf else line.event & line.up_to(self.reach)
            cohort = cohort._replace(ranks=[]) if self.settings.measure == "auc" else cohort
            self.done.pairs[key] = sum_pairs(cohort, Scope(counted))
        return self.done.pairs[key]

    @property
    def spans(self) -> Spans:
        """Of the groups that have a censoring curve each."""
        return spans(kaplan_meier(self.cohort.censoring), self.outcome.entry)

    def short(self, horizon: float) -> Flags | None:
        """The places of those whose curve misses a part of the window that another curve covers."""
        censoring = self.cohort.censoring
        line = censoring.fitted.timeline
        if len(line.strata) == 2 or not censoring.ipcw or math.isinf(horizon):
            return None
        short = ~self.spans.covers(self.since, min(horizon, line.time.max()))
        if short.all() or not short.any():
            return None
        return censoring.from_fitted(line.of_stratum(short)[None])

    def cut_at(self, at: float) -> "Frame":
        if self.outcome.entry is None or math.isnan(at):
            return self
        return replace(self, outcome=cut_at(self.outcome, at), done=Sorted())

    def pairs(self, horizon: Floats) -> Pairs:
        if self.settings.measure == "auc":
            at, frame = horizon.item(), self.cut_at(horizon.item())
            pairs = sum_pairs(frame.cohort, Scope.of_auc(frame.cohort.censoring, at))
        else:
            whole = horizon.min() >= self.reach
            pairs = (
                self.c_pairs if whole else self.c_pairs.only(self.cohort.timeline.up_to(horizon))
            )
            if self.settings.censoring_curve != "separate" and len(horizon) == 1:
                short = self.short(horizon.item())
                pairs = pairs if short is None else pairs.only(~short)
        require_survivors(pairs.cohort.censoring, pairs.scope.counted)
        return pairs

    def fit(self, pairs: Pairs, horizon: Floats) -> Fit:
        controls = None if pairs.scope.at is None else controls_of(pairs)
        seen = follow_up(pairs, np.full(len(horizon), controls.total if controls else np.nan))
        errors = METHODS[self.settings.method].errors(pairs, self.settings.resampling)
        most_df = _most_df(pairs, seen, controls)
        return Fit(0.5 + pairs.above_half, horizon, seen, errors, most_df, self.since, controls)


def _most_df(pairs: Pairs, seen: FollowUp, controls: Controls | None) -> Floats:
    """One less than the effective number of events, or of controls; by cluster if there are any."""
    line, cluster = pairs.cohort.timeline, pairs.cohort.outcome.cluster
    count, effective = seen.events, seen.effective_events
    if cluster is not None and count[0]:
        carried = np.bincount(line.arranged(cluster[0]), pairs.weight[0])
        count, effective = np.count_nonzero(carried), pairs.total**2 / np.square(carried).sum()
    if controls:
        count = count * (controls.event_free >= FEWEST_CONTROLS)
        effective = np.minimum(effective, controls.effective)
    return np.where(count < 2, np.nan, np.maximum(effective - 1, 1))
