"""From a call's arguments to a checked `Cohort`."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from deltac.errors import BadValueError, InputError, option
from deltac.estimators import inputs
from deltac.estimators.arguments import Arguments, Covariate, several
from deltac.estimators.arrays import Codes, Floats
from deltac.estimators.direction import SURVIVAL_WORDS, Directions, Higher
from deltac.estimators.spelling import meaning
from deltac.estimators.survival.cohort import CENSORED, COMPETING, EVENT, Cohort, Reading
from deltac.estimators.survival.misshapen import (
    refuse_copies,
    refuse_curves_as_replicates,
    refuse_one_sided_gaps,
)
from deltac.estimators.survival.times import TimeUnit, tolerance
from deltac.estimators.vocabulary import refuse_reversed

_DESIGNS = "competing", "weights", "strata", "cluster", "entry", "censoring_covariates"


class Roles(NamedTuple):
    """What plays each part in a cohort: either the values, or the names of a table's columns."""

    time: Any
    event: Any
    event_value: Any = None
    competing: Any = None
    weights: Any = None
    strata: Any = None
    cluster: Any = None
    entry: Any = None
    censoring_covariates: Any = None
    unit: str | None = None
    by: Any = None
    folds: Any = None
    covariates: Any = None  # of the models
    start: Any = None  # these last are names only
    end: Any = None
    imputation: Any = None


_UNNAMED = Roles(*Roles._fields)


def read_cohort(
    given: Roles,
    scores: Mapping[str, Any],
    higher: Higher = "risk",
    nan_policy: str = "raise",
    called: Roles = _UNNAMED,
) -> Cohort:
    """With every row, even those that are not `used`. `called` has the user's name for each."""
    columns, unit = Arguments(), TimeUnit.of(given.time, given.unit)
    time = columns.amounts(called.time, given.time, unit.times(called.time, given.time), "times")
    status, censoring_codes = _status(columns, called.event, given)
    predictions = columns.scores(scores)
    designs = tuple([name for name in _DESIGNS if getattr(given, name) is not None])
    others = _other_columns(columns, given, called, unit, len(time))

    shape, batch = columns.common_shape()
    if batch:
        refuse_curves_as_replicates(time, predictions)
    weight, weightless = others.get("weight"), 0
    if weight is not None and (weightless := int(np.count_nonzero(weight == 0))):
        columns.forgive(weight == 0)  # as if the row were not there
    if not batch:
        _refuse_misshapen(columns, called, time, status, others)
    used: Any = columns.complete_rows(nan_policy)
    if weightless:
        used = weight != 0 if used is None else used & (weight != 0)
    if "entry" in others:
        _refuse_late_entry(called, others["entry"], time, used)

    def spread(array: Any) -> Any:
        """One row may serve every replicate, as when only the scores differ."""
        if array.ndim == 1 and shape[0] == 1:
            return array[None]
        return array if array.shape == shape else np.broadcast_to(array, shape).copy()

    directions = Directions.read(higher, list(predictions), SURVIVAL_WORDS)
    reading = Reading(
        batch,
        designs,
        unit,
        directions,
        None if used is None else spread(used),
        columns.missing(),
        weightless,
        censoring_codes,
        columns.categories(used),
    )
    return Cohort(time, status, directions.as_risks(predictions), reading, **others).mapped(spread)


def _other_columns(
    columns: Arguments, given: Roles, called: Roles, unit: TimeUnit, rows: int
) -> dict[str, Any]:
    """The fields of a `Cohort` that most calls leave empty."""
    found: dict[str, Any] = {}

    def split(role: str) -> dict[str, Any]:
        return several(role, getattr(given, role), None if columns.batch else rows)

    if given.competing is not None:
        found["competing"] = True
    if given.covariates:
        found["covariates"] = columns.covariates(given.covariates)
    if given.by is not None:
        found["subgroup"] = Covariate(*columns.levels(called.by, given.by))
    if given.folds is not None:
        found["fold"] = columns.labels(called.folds, given.folds).codes
    if given.strata is not None:
        found["stratum"], found["stratum_labels"] = columns.combined_labels(split("strata"))
    if given.cluster is not None:
        found["cluster"] = columns.labels(called.cluster, given.cluster, identifiers=True).codes
    if given.censoring_covariates is not None:
        found["censoring_covariates"] = columns.covariates(split("censoring_covariates"))
    if given.weights is not None:
        weight = inputs.as_decimals(called.weights, given.weights)
        found["weight"] = columns.amounts(called.weights, given.weights, weight, "weights")
    if given.entry is not None:
        entry = unit.times(called.entry, given.entry)
        found["entry"] = columns.amounts(called.entry, given.entry, entry, "entry times")
    return found


def _refuse_misshapen(
    columns: Arguments, called: Roles, time: Floats, status: Codes, others: dict[str, Any]
) -> None:
    if called.time in columns.gaps:
        known = ~columns.gaps.get(called.event, np.zeros(len(time), bool))
        lacking = columns.gaps[called.time]
        refuse_one_sided_gaps(called.time, lacking[known], status[known] == CENSORED)
    if "cluster" not in others:
        refuse_copies(time, status, others.get("weight"))


def _refuse_late_entry(called: Roles, entry: Floats, time: Floats, used: Any) -> None:
    late = entry + tolerance(entry, np.nanmax(time, initial=0)) >= time
    why = (
        f"entry must come before the end of follow-up, {called.time}. Remove the row, or give it "
        "part of a day."
    )
    inputs.refuse_any(called.entry, late if used is None else late & used, entry, why)


def _status(columns: Arguments, name: str, given: Roles) -> tuple[Codes, tuple[str, ...]]:
    """Each subject's status; and, unless they are the usual 0, the codes that mean censored."""
    event = given.event
    if given.event_value is None:
        refuse_reversed("event", name, inputs.name_of(event), {})
    if given.event_value is None and given.competing is None:
        failed = inputs.as_indicator("event", event, None, name)
        if failed.dtype == np.bool_:
            return columns.add(name, event, _STATUS_OF_FLAG.take(failed.view(np.uint8))), ()
        return columns.add(name, event, (failed != 1) * np.uint8(CENSORED), np.isnan(failed)), ()

    codes, labels = columns.labels(name, event)
    meanings = [meaning(label) for label in labels]
    positive = 1 if given.event_value is None else given.event_value
    rivals: Any = (
        [] if given.competing is None else np.atleast_1d(np.array(given.competing, object))
    )
    named = {meaning(code): COMPETING for code in rivals}
    if meaning(positive) in named:
        raise InputError(f"{positive} is both the event and {option('competing')}.")
    named[meaning(positive)] = EVENT
    for code in (positive, *rivals) if codes.ndim == 1 else ():
        if meaning(code) not in meanings:
            holds = inputs.shown_labels(labels)
            raise BadValueError(name, f"holds {holds}, but never {inputs.shown_value(code)}.")
    shown = dict(zip(meanings, map(inputs.shown_value, labels), strict=True))
    others = {code: text for code, text in shown.items() if code not in named}
    if given.competing is not None and len(others) > 1:
        counts = np.bincount(codes[codes >= 0])
        usual = max(others, key=lambda code: (code == "0", counts[meanings.index(code)]))
        unknown = np.array([*(m in others and m != usual for m in meanings), False])[codes]
        why = (
            f"an unknown code, as {others[usual]} means censored. Add it to {option('competing')} "
            "or recode it."
        )
        inputs.refuse_any(name, unknown, labels[codes], why)
    status = np.array([*(named.get(m, CENSORED) for m in meanings), CENSORED], np.uint8)
    return status[codes], tuple(sorted(others.values()))


_STATUS_OF_FLAG = np.array([CENSORED, EVENT], np.uint8)
