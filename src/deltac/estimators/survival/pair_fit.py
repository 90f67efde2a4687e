"""The `Fit` of any share of concordant pairs."""

import numpy as np

from deltac.estimators.arrays import Flags
from deltac.estimators.curves import last_step
from deltac.estimators.fit import Fit
from deltac.estimators.measure import Measure
from deltac.estimators.request import Request, Window
from deltac.estimators.survival.censoring.kaplan_meier import require_survivors
from deltac.estimators.survival.controls import controls_of
from deltac.estimators.survival.follow_up import describe
from deltac.estimators.survival.pairs import Pairs, Scope, pair_sets, sum_pairs
from deltac.estimators.survival.prepared import Prepared
from deltac.estimators.survival.windows import falling_short
from deltac.estimators.uncertainty import no_errors


def counted_events(prepared: Prepared, window: Window, request: Request) -> Flags:
    """Those of a C index."""
    counted = prepared.timeline.events_up_to(window.horizon)
    if prepared.cohort.stratum is None or request.censoring_curve == "separate":
        return counted
    short = falling_short(prepared, window)
    return counted if short is None else counted & ~short


def c_pairs(prepared: Prepared, window: Window, counted: Flags) -> Pairs:
    """Curves order each pair by the two risks at its earlier event, as Antolini does."""
    horizon, line = window.horizon[0], prepared.timeline
    if not any(len(curves.reorderings) for curves in prepared.curves):
        return sum_pairs(prepared, Scope(counted, prepared.ranks_at(horizon)))
    starts = np.unique(np.concatenate([[0], *(curves.reorderings for curves in prepared.curves)]))
    step = last_step(starts, line.time)
    steps = [
        Scope(counted & (step == k), prepared.ranks_at(starts[k]))
        for k in np.flatnonzero(np.bincount(step[counted])).tolist() or [0]
    ]
    return sum_pairs(prepared, Scope(counted), steps)


def fit_pairs(measure: Measure, pairs: Pairs, window: Window, request: Request) -> Fit:
    prepared, (counted, _, at), controls = pairs.prepared, pairs.scope, None
    require_survivors(prepared.censoring, counted)
    if at is not None:
        carried = sum(each.by_second() for each in pair_sets(prepared, Scope(counted, at=at)))
        controls = controls_of(prepared.timeline, prepared.cohort, at, carried[0])  # type: ignore[index]
    estimand, most_df, trials = describe(
        measure, prepared, window, request, pairs.weight, counted, controls
    )
    variances = request.method.variance(pairs) if request.method.variance else no_errors
    units = prepared.timeline.units(prepared.cohort)
    return Fit(measure, estimand, 0.5 + pairs.above_half, variances, most_df, trials, units)
