"""How much of a cohort stands behind an estimate, and what its follow-up cannot see."""

import math
from typing import Any, NamedTuple

import numpy as np

from deltac.estimators.arrays import Codes, Flags, Floats, Indices, Number
from deltac.estimators.estimand import Estimand
from deltac.estimators.jit import inner_kernel, summing_kernel
from deltac.estimators.measure import Measure
from deltac.estimators.request import Request, Window
from deltac.estimators.sums import effective_count, group_sums
from deltac.estimators.survival.censoring import Censoring
from deltac.estimators.survival.cohort import CENSORED, EVENT
from deltac.estimators.survival.controls import FEWEST_CONTROLS, Controls
from deltac.estimators.survival.prepared import Prepared
from deltac.estimators.survival.timeline import Timeline


class _Facts(NamedTuple):
    """The rows that `_facts` gives. All but the last two are fields of an `Estimand`."""

    censored: Number
    all_events: Number
    events: Number
    last_event_time: Number
    effective_events: Number
    largest_share: Number
    unseen_share: Number
    seen_share: Number
    total: Number
    most_df: Number
    trials: Number


_ROW = _Facts(*range(len(_Facts._fields)))


def describe(
    measure: Measure,
    prepared: Prepared,
    window: Window,
    request: Request,
    carried: Floats,
    counted: Flags,
    controls: Controls | None = None,
) -> tuple[Estimand, Floats, Any]:
    """The estimand, the most degrees of freedom and the trials, from the weight that each event
    has `carried`."""
    line, curves, whole = prepared.timeline, prepared.kaplan_meier, prepared.whole
    n, units, fitted = whole.subjects, whole.units, curves.timeline
    facts = _facts(
        n, whole.status, carried, counted, line.time, line.strata, fitted.time, fitted.status,
        fitted.weight, fitted.at_risk, curves.inverse, fitted.strata,
        _ALL if fitted is line else _share_within_strata(prepared.censoring),
    )  # fmt: skip
    batch = whole.reading.batch
    found, count = _Facts(*(facts if batch else facts[:, 0].tolist())), np.asarray if batch else int
    most_df, trials = facts[_ROW.most_df][None], found.trials
    if controls or prepared.cohort.cluster is not None:
        most_df[:] = _most_df(prepared, carried, _Facts(*facts[:, 0]), controls)
    horizon = window.horizon if batch else window.time
    estimand = Estimand(
        method=request.method.name,
        measure=measure.name,
        label=measure.label,
        horizon=horizon if window.asked == "auto" else window.asked,
        automatic=window.asked == "auto",
        since=window.since,
        automatic_since=window.automatic_since,
        unit=whole.reading.unit.label,
        competing=whole.competing,
        n=n,
        independent_units=units,
        censored=count(found.censored),
        all_events=count(found.all_events),
        events=count(found.events),
        last_event_time=found.last_event_time,
        effective_events=found.effective_events,
        largest_share=found.largest_share,
        unseen_share=found.unseen_share,
        seen_share=found.seen_share,
        total=found.total,
        controls=controls and controls.total,
        event_free=controls and controls.event_free,
    )
    return estimand, most_df, np.minimum(trials, controls.total) if controls else trials


def _most_df(
    prepared: Prepared, carried: Floats, facts: _Facts, controls: Controls | None
) -> float:
    """One less than the effective number of events, or of controls; by cluster if there are any."""
    count, effective, cluster = facts.events, facts.effective_events, prepared.cohort.cluster
    if cluster is not None and count:
        by_cluster = group_sums(prepared.timeline.arranged(cluster[0]), carried)
        count = np.count_nonzero(by_cluster > 0)
        effective = effective_count(by_cluster)
    if controls:
        count = count if controls.event_free >= FEWEST_CONTROLS else 0
        effective = min(effective, controls.effective)
    return math.nan if count < 2 else max(effective - 1, 1)


_ALL = np.empty(0)


def _share_within_strata(censoring: Censoring) -> Floats:
    """Of the pairs that each censoring curve's subjects could form."""
    line, fitted = censoring.timeline, censoring.fitted.timeline

    def pairs_within(each: Timeline) -> Floats:
        weight, first = each.newcomers[0], each.strata[:-1]
        return np.add.reduceat(weight, first) ** 2 - np.add.reduceat(weight**2, first)

    curves = fitted.of_stratum(np.arange(len(fitted.strata) - 1))
    curve_of_stratum = censoring.from_fitted(curves[None])[0, line.strata[:-1]]
    within = np.bincount(curve_of_stratum, pairs_within(line))
    return within / np.maximum(pairs_within(fitted), 1e-300)


@summing_kernel
def _facts(
    subjects: int,
    every_status: Codes,
    carried: Floats,
    counted: Flags,
    time: Floats,
    strata: Indices,
    curve_time: Floats,
    status: Codes,
    weight: Floats,
    at_risk: Floats,
    inverse: Floats,
    curves: Indices,
    share: Floats,
) -> Floats:
    """`_Facts` × replicates."""
    rows, n = carried.shape
    facts = np.empty((len(_ROW), rows))
    bits = carried.view(np.int64)  # ordered as the weights are, and their maximum is vectorised
    for row in range(rows):
        failures = all_events = events = seen = top = 0
        total = squares = 0.0
        for k in range(every_status.shape[1]):
            failures += every_status[row, k] != CENSORED
            all_events += every_status[row, k] == EVENT
        for k in range(n):
            events += carried[row, k] > 0
            seen += counted[row, k]
            total += carried[row, k]
            squares += carried[row, k] ** 2
            top = max(top, bits[row, k])
        total = total if total > 0 else np.nan
        last = _last_usable(time[row], carried[row], strata)
        unseen, all_pairs = _unseen(
            last,
            curve_time[row],
            status[row],
            weight[row],
            at_risk[row],
            inverse[row],
            curves,
            share,
        )
        effective = total**2 / squares
        own = facts[:, row]
        own[_ROW.censored], own[_ROW.all_events] = max(subjects - failures, 0), all_events
        own[_ROW.events], own[_ROW.last_event_time] = events, last
        own[_ROW.effective_events] = effective
        own[_ROW.largest_share] = np.int64(top).view(np.float64) / total
        # If all are counted, the last event is seen, though it has no partner.
        own[_ROW.unseen_share] = 0.0 if seen == n else unseen / all_pairs if last >= 0 else np.nan
        own[_ROW.seen_share], own[_ROW.total] = 2 * total / all_pairs, total
        own[_ROW.most_df] = np.nan if events < 2 else max(effective - 1, 1.0)
        own[_ROW.trials] = np.minimum(effective, subjects // 2)  # pairs that share no subject
    return facts


@inner_kernel
def _last_usable(time: Floats, carried: Floats, strata: Indices) -> float:
    last = np.nan
    for stratum in range(len(strata) - 1):
        k = np.int64(strata[stratum + 1]) - 1
        while k > strata[stratum] and carried[k] == 0:
            k -= 1
        if carried[k] > 0 and not time[k] <= last:
            last = time[k]
    return last


@inner_kernel
def _unseen(
    last_time: float,
    time: Floats,
    status: Codes,
    weight: Floats,
    at_risk: Floats,
    inverse: Floats,
    curves: Indices,
    shares: Floats,
) -> tuple[float, float]:
    """Σ(n Ŝ(t*))² and Σn² over the groups, each times its share if there are any."""
    unseen = all_pairs = 0.0
    for curve in range(len(curves) - 1):
        start, k = np.int64(curves[curve]), np.int64(curves[curve + 1]) - 1
        while k > start and time[k] > last_time:
            k -= 1
        failed = (status[k] != CENSORED) & (time[k] <= last_time)
        share = shares[curve] if shares.size else 1.0
        unseen += share * (inverse[k] * (at_risk[k] - failed * weight[k])) ** 2
        all_pairs += share * (inverse[start] * at_risk[start]) ** 2
    return unseen, all_pairs
