"""One fit for k scores: the one path by which any method and design meets a batch of cohorts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from deltac.errors import InputError, NoComparablePairsError, NoVarianceError, listing, option
from deltac.estimators.arrays import Flags, Floats
from deltac.estimators.survival import episodes, strata
from deltac.estimators.survival.controls import FEWEST_CONTROLS, STEADY_CONTROLS, last_time_with
from deltac.estimators.survival.follow_up import FollowUp, automatic_horizon, kaplan_meier
from deltac.estimators.survival.frame import Fit, Frame, Sorted
from deltac.estimators.survival.methods import METHODS, Settings
from deltac.estimators.survival.outcome import EVENT, Outcome
from deltac.estimators.survival.times import Horizon, tolerance
from deltac.estimators.survival.trends import related_to_entry
from deltac.estimators.survival.window import best_start
from deltac.estimators.uncertainty import Uncertainty

_FRAMES_KEPT = 4


class Window(NamedTuple):
    since: float | None
    horizon: Floats  # for each replicate; infinite for none


class Limits(NamedTuple):
    """Within which an automatic window must stay."""

    start: float = 0.0
    end: float = math.inf


@dataclass(frozen=True)
class Fitter:
    """Chooses the window and the censoring curves for any horizon up to its `reach`, and fits."""

    outcome: Outcome
    risks: Sequence[Floats]
    settings: Settings
    reach: float = math.inf
    names: Sequence[str] = ()
    limits: Limits = field(default_factory=Limits)
    done: dict[Any, tuple[Outcome, Sequence[Floats], Sorted]] = field(default_factory=dict)

    @classmethod
    def of(
        cls, outcome: Outcome, risks: Sequence[Floats], settings: Settings, *rest: Any
    ) -> "Fitter":
        outcome, risks = episodes.joined(outcome, risks)
        episodes.require_meaning(outcome, METHODS[settings.method].ipcw, settings.measure == "auc")
        return cls(outcome, risks, settings, *rest)

    def using(self, method: str, reach: float | None = None) -> "Fitter":
        """Another method or reach, with the work that carries over."""
        settings = self.settings._replace(method=method)
        return replace(self, settings=settings, reach=self.reach if reach is None else reach)

    def starting(self, since: float | None) -> "Fitter":
        return replace(self, settings=self.settings._replace(since=since))

    def window(self, asked: Horizon) -> Window:
        since = self.settings.since
        since = self._automatic_start(asked) if since == "auto" else since
        if asked != "auto":
            return Window(
                since, np.full(len(self.outcome.time), math.inf if asked is None else asked)
            )
        frame = self._frame(since, self._small_strata(since, math.inf))
        return Window(since, automatic_horizon(frame.c_pairs, self._latest(frame)))

    def frame(self, window: Window | Fit) -> Frame:
        return self._frame(window.since, self._small_strata(window.since, window.horizon[0]))

    def at(self, asked: Horizon) -> Fit:
        rows, n = self.outcome.time.shape
        if n < 2 or rows == 0:
            return no_fit(len(self.risks), rows)
        window = self.window(asked)
        frame = self.frame(window)
        if self.settings.measure == "auc" and frame.outcome.entry is not None:
            self._require_free_entry(frame, window.horizon.item())
        return frame.fit(frame.pairs(window.horizon), window.horizon)

    def steady_limits(self, asked: Horizon) -> Limits:
        """The part of time in which this group can be compared with others."""
        since, (horizon,) = self.window(asked)
        frame = self._frame(since, self._small_strata(since, math.inf))
        line, spans = frame.cohort.timeline, frame.spans
        start, end = float(spans.start.max()), self._latest(frame)
        if since is not None and (self.outcome.time[self.outcome.status == EVENT] < since).any():
            start = since
        if (line.time[frame.c_pairs.weight > 0] > horizon).any():
            end = horizon
        return Limits(start, min(end, spans.end.max()))

    def span(self, since: float | None) -> strata.Spans:
        """Of the whole cohort, as one group."""
        return self._frame(since, None, pooled=self.outcome.stratum is not None).spans

    @property
    def _ipcw(self) -> bool:
        return METHODS[self.settings.method].ipcw

    def _frame(self, since: float | None, small: Flags | None, pooled: bool = False) -> Frame:
        """If `pooled`, of the outcomes alone, as if there were no strata."""
        curve = None
        if small is not None and self.outcome.stratum is not None:
            curve = strata.shared_curves(self.outcome.stratum, small)
        key = since, None if curve is None or small is None else small.tobytes(), pooled
        if key not in self.done:
            outcome, risks = self.outcome._replace(curve=curve), self.risks
            if pooled:
                outcome = outcome._replace(stratum=None, fold=None, censoring_covariates=None)
                risks = []
            if since is not None:
                kept = np.s_[0, self._seen_from(since)]
                outcome, risks = outcome.take(kept), [risk[kept][None] for risk in risks]
            if len(self.done) == _FRAMES_KEPT:
                del self.done[next(iter(self.done))]
            self.done[key] = outcome, risks, Sorted()
        outcome, risks, done = self.done[key]
        return Frame(outcome, risks, self.settings, since, math.inf if pooled else self.reach, done)

    def _seen_from(self, since: float) -> Flags:
        time = self.outcome.time[0]
        seen = time >= since - tolerance(since, np.quantile(time, 0.9))
        if seen.sum() < 2:
            raise NoComparablePairsError(
                f"No comparable pairs: fewer than two subjects are followed from {since:g} on."
            )
        return seen

    def _small_strata(self, since: float | None, horizon: float) -> Flags | None:
        choice = self.settings.censoring_curve
        if self.outcome.stratum is None or not self._ipcw or choice == "separate":
            return None
        sizes = strata.sizes(self.outcome, None if since is None else self._seen_from(since))
        if choice == "shared" or sizes.min() >= strata.ALWAYS_LARGE:
            return np.full(len(sizes), choice == "shared")
        pooled = self._frame(since, None, pooled=True)
        if not horizon <= pooled.outcome.time.max():
            horizon = automatic_horizon(pooled.c_pairs).item()
        share = strata.share_at_risk(kaplan_meier(pooled.cohort.censoring), since, horizon)
        return strata.too_small(sizes, share)

    def _latest(self, frame: Frame) -> float:
        """The last time that may be an automatic horizon."""
        latest, outcome = self.limits.end, frame.outcome
        if self.settings.measure == "auc":
            wanted = max(min(STEADY_CONTROLS, outcome.time.size // 4), FEWEST_CONTROLS)
            latest = min(latest, last_time_with(wanted, outcome))
        if outcome.stratum is not None and self._ipcw:
            ends = frame.spans.end
            if len(ends) > 1 and self.settings.censoring_curve != "separate":
                latest = min(latest, ends.min())
        return latest

    def _automatic_start(self, asked: Horizon) -> float | None:
        """The cohort's best start, or a later one if a stratum with its own curve needs that."""
        if not self._ipcw or not episodes.has_late_entry(self.outcome):
            return None
        pooled, fixed = self._frame(None, None, pooled=True), asked != "auto"
        end = self._latest(pooled) if asked == "auto" else math.inf if asked is None else asked
        if (best := best_start(pooled.cohort.timeline, 0, end, fixed)) is None:
            return None
        since = max(best.time, self.limits.start)
        if self.outcome.stratum is None:
            return since
        small = self._small_strata(since, end if fixed else math.inf)
        by_curve = self._frame(None, small)
        line, spans = by_curve.cohort.censoring.fitted.timeline, by_curve.spans
        compared = spans.covers(None, min(end, line.time.max())) if fixed else spans.end > 0
        end = end if fixed else min(end, spans.followed_until.min())
        for group in np.flatnonzero(compared & (len(compared) > 1)).tolist():
            own = best_start(line, group, end, fixed)
            since = max(since, own.time if own and own.drops_events else spans.start[group])
        if since >= end:
            raise InputError(
                "No stretch of time is followed in every stratum. Give the window with "
                f"{option('since')} and {option('horizon')}, or use "
                f"{option('censoring_curve', 'shared')}."
            )
        return float(since)

    def _require_free_entry(self, frame: Frame, at: float) -> None:
        related = related_to_entry(frame.outcome, frame.risks, at)
        if any(related):
            names = [name for name, each in zip(self.names, related, strict=False) if each]
            raise InputError(
                f"Entry is clearly related to {listing(names) or 'a score'}. An AUC compares early "
                "cases with controls who entered later, so it would be biased. Use the C index, "
                f"{option('measure', 'c')}, which compares those at risk together."
            )

    def require(self, fit: Fit, asked: Horizon, se: Any) -> None:
        """For one cohort: name the cause if there is no estimate, or no standard error."""
        n, events = self.outcome.subjects, fit.follow_up.events[0]
        has_events = (self.outcome.status == EVENT).any()
        if self.settings.measure == "auc" and n > 1 and has_events:
            self._require_controls(fit)
        if math.isnan(fit.follow_up.total[0]):
            within = f" at or before the horizon of {asked:g}" if isinstance(asked, float) else ""
            cause = f"no event{within} is known to precede another subject's time"
            if n < 2:
                cause = f"a pair needs two subjects, not {n}"
            elif not has_events:
                cause = (
                    "no subject has the event"
                    if self.outcome.competing
                    else "every subject is censored"
                )
            raise NoComparablePairsError(f"No comparable pairs: {cause}.")
        if np.isnan(se).any():
            clusters = self.outcome.cluster
            units = "" if clusters is None else f", clusters: {clusters.max() + 1}"
            raise NoVarianceError(
                f"{self.settings.method} finds no positive variance: there are too few comparable "
                f"pairs (subjects: {n}{units}, usable events: {events:.0f})."
            )

    def _require_controls(self, fit: Fit) -> None:
        at, last = fit.horizon[0], last_time_with(FEWEST_CONTROLS, self.outcome)
        if at <= last or (fit.controls and fit.controls.event_free >= FEWEST_CONTROLS):
            return
        found = fit.controls.event_free if fit.controls else 0
        needs = f"An AUC needs {FEWEST_CONTROLS} controls who are followed and event-free"
        if not last >= self.outcome.time[self.outcome.status == EVENT].min():
            raise NoComparablePairsError(f"{needs}, and there are fewer after every event.")
        step = 10.0 ** (math.floor(math.log10(last or 1)) - 3)
        shown = math.floor(last / step * (1 + 1e-15)) * step  # rounded down, so that it works
        raise (NoVarianceError if found else NoComparablePairsError)(
            f"{needs}; at {at:g} there are {found}. The last time with enough is {shown:.6g}."
        )


def reach_of(horizons: Sequence[Horizon]) -> float:
    return max(each if isinstance(each, float) else math.inf for each in horizons)


def no_fit(scores: int, rows: int) -> Fit:
    nothing = np.full(rows, np.nan)
    return Fit(
        np.tile(nothing, (scores, 1)),
        nothing,
        FollowUp(*[nothing] * len(FollowUp._fields)),
        lambda contrasts: [Uncertainty(nothing, nothing)] * len(contrasts),
        nothing,
    )
