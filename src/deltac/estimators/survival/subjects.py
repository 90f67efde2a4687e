"""A call's arguments, checked once for every use."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from deltac.errors import BadValueError, InputError, option
from deltac.estimators import inputs
from deltac.estimators.arguments import Arguments, several
from deltac.estimators.arrays import Codes, Flags, Floats
from deltac.estimators.spelling import meaning
from deltac.estimators.survival.misshapen import refuse_copies, refuse_one_sided_gaps
from deltac.estimators.survival.outcome import CENSORED, COMPETING, EVENT, Outcome
from deltac.estimators.survival.times import TimeUnit, tolerance
from deltac.estimators.vocabulary import refuse_reversed

SUBJECTS_AT_ONCE = 1 << 15  # the arrays of one pass then stay in the processor's cache


class Design(NamedTuple):
    """The arguments that describe a cohort, besides its times and events."""

    event_value: object = None
    competing: object = None
    weights: Any = None
    strata: Any = None
    cluster: Any = None
    entry: Any = None
    censoring_covariates: Any = None
    unit: str | None = None

    @property
    def in_use(self) -> list[str]:
        names = "competing", "weights", "strata", "cluster", "entry", "censoring_covariates"
        return [name for name in names if getattr(self, name) is not None]


@dataclass(frozen=True)
class Subjects:
    """A call's arguments, checked and in one shape. Rows that are not `used` are still there."""

    outcome: Outcome
    scores: list[Floats]
    used: Flags | None  # None if all are
    batch: bool
    design: Design
    unit: TimeUnit
    missing: dict[str, int] = field(default_factory=dict)  # rows left out, by column
    censoring_codes: list[str] = field(default_factory=list)  # if the event's code was named
    categories: dict[str, list[str]] = field(default_factory=dict)  # levels, by covariate

    def parts(self, subjects: int = SUBJECTS_AT_ONCE) -> Iterator[tuple[Outcome, list[Floats]]]:
        """Replicates in groups of about so many `subjects`, without the unused ones."""
        rows, n = self.outcome.time.shape
        together = self.used is None and not self.design.in_use
        at_once = max(1, subjects // max(n, 1)) if together else 1
        if together and rows <= at_once:
            yield self.outcome, self.scores
            return
        for first in range(0, max(rows, 1), at_once):
            some = slice(first, first + at_once)
            yield self.part(some if self.used is None else (first, self.used[first]))

    def part(self, index: Any) -> tuple[Outcome, list[Floats]]:
        return self.outcome.take(index), [np.atleast_2d(score[index]) for score in self.scores]


def read_subjects(
    time: Any,
    event: Any,
    scores: Mapping[str, Any],
    design: Design,
    nan_policy: str,
    called: Mapping[str, str] = {},
    columns: Arguments | None = None,
    imputed: bool = False,
) -> Subjects:
    """`called` gives the user's name for an argument; `columns` may hold other needed ones.

    Outcomes may repeat if the rows are `imputed` copies of a cohort.
    """
    columns, unit = columns or Arguments(), TimeUnit.of(time, design.unit)

    def name(role: str) -> str:
        return called.get(role, role)

    def measured(role: str, given: Any, convert: Any, kind: str) -> Any:
        if given is None and role != "time":
            return None
        why = f"{kind} must be finite and not negative."
        return columns.numbers(
            name(role), given, convert(name(role), given), 0, inputs.LARGEST, why
        )

    times = measured("time", time, unit.times, "times")
    status, censoring_codes = _status(columns, name("event"), event, design)
    risks = columns.scores(scores)
    n = None if any(len(shape) == 2 for shape in columns.shapes.values()) else len(times)
    strata, cluster, covariates = design.strata, design.cluster, design.censoring_covariates
    stratum_labels = None
    if strata is not None:
        strata, stratum_labels = columns.combined_labels(several("strata", strata, n))
    if cluster is not None:
        cluster = columns.labels(name("cluster"), cluster, identifiers=True).codes
    if covariates is not None:
        covariates = columns.covariates(several("censoring_covariates", covariates, n))
    weight = measured("weights", design.weights, inputs.as_decimals, "weights")
    entry = measured("entry", design.entry, unit.times, "entry times")

    columns.check_lengths()
    shape = _common_shape(columns, times, dict(zip(scores, risks, strict=True)))
    if weight is not None and (absent := weight == 0).any():  # as if the row were not there
        columns.gaps = {k: g & ~absent for k, g in columns.gaps.items() if (g & ~absent).any()}
    batch = any(len(each) == 2 for each in columns.shapes.values())
    if not batch and name("time") in columns.gaps:
        known = ~columns.gaps.get(name("event"), np.zeros(len(times), bool))
        lacking = columns.gaps[name("time")]
        refuse_one_sided_gaps(name("time"), lacking[known], status[known] == CENSORED)
    if not batch and not imputed and cluster is None:
        refuse_copies(times, status == CENSORED, weight)
    used: Any = columns.complete_rows(nan_policy)
    if weight is not None and absent.any():
        used = ~absent if used is None else used & ~absent
    if entry is not None:
        late = entry + tolerance(entry, np.nanmax(times, initial=0)) >= times
        why = (
            f"entry must come before the end of follow-up, {name('time')}. Remove the row, or give "
            "it part of a day."
        )
        inputs.refuse_any(name("entry"), late if used is None else late & used, entry, why)

    def spread(array: Any) -> Any:
        """One row may serve every replicate, as when only the scores differ."""
        if array is None or array.shape == shape:
            return array
        return array[None] if shape == (1, *array.shape) else np.broadcast_to(array, shape).copy()

    outcome = Outcome(
        spread(times),
        spread(status),
        spread(weight),
        spread(strata),
        spread(cluster),
        spread(entry),
        covariates and {k: c._replace(values=spread(c.values)) for k, c in covariates.items()},
        design.competing is not None,
        stratum_labels,
    )
    missing = {key: int(gaps.sum()) for key, gaps in columns.gaps.items()}
    risks = list(map(spread, risks))
    categories = columns.categories(used)
    return Subjects(
        outcome, risks, spread(used), batch, design, unit, missing, censoring_codes, categories
    )


def _common_shape(columns: Arguments, time: Floats, scores: dict[str, Floats]) -> tuple[int, int]:
    replicates = {shape[0] for shape in columns.shapes.values() if len(shape) == 2} - {1}
    if len(replicates) > 1:
        raise InputError("The arguments hold different numbers of replicates.")
    for name, score in scores.items():
        if time.ndim < score.ndim and _may_be_curves(score):
            raise BadValueError(
                name,
                f"has shape {score.shape}, which may be survival curves. For one score, pass each "
                "subject's value at one time. For replicates × subjects, give time that shape too.",
            )
    return max(replicates, default=1), time.shape[-1]


def _may_be_curves(score: Floats) -> bool:
    """Subjects × times if it is square; times × subjects if every subject's values only fall."""
    if len(score) == score.shape[1] > 1:
        return True
    steps = np.diff(np.clip(score[:, :50], -1, 2), axis=0) if len(score) > 2 else np.zeros(1)
    one_way = steps.any() and ((steps <= 0).all() or (steps >= 0).all())
    return bool(one_way and score.min() >= 0 and score.max() <= 1)


def _status(columns: Arguments, name: str, event: Any, design: Design) -> tuple[Codes, list[str]]:
    """Each subject's status; and, unless they are the usual 0, the codes that mean censored."""
    if design.event_value is None:
        refuse_reversed("event", name, inputs.name_of(event), {})
    if design.event_value is None and design.competing is None:
        failed = inputs.as_indicator("event", event, None, name)
        if failed.dtype == np.bool_:
            return columns.add(name, event, np.logical_not(failed) * np.uint8(CENSORED)), []
        return columns.add(name, event, (failed != 1) * np.uint8(CENSORED), np.isnan(failed)), []

    codes, labels = columns.labels(name, event)
    meanings = [meaning(label) for label in labels]
    positive = 1 if design.event_value is None else design.event_value
    rivals: Any = (
        [] if design.competing is None else np.atleast_1d(np.array(design.competing, object))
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
    if design.competing is not None and len(others) > 1:
        counts = np.bincount(codes[codes >= 0])
        usual = max(others, key=lambda code: (code == "0", counts[meanings.index(code)]))
        unknown = np.array([*(m in others and m != usual for m in meanings), False])[codes]
        why = (
            f"an unknown code, as {others[usual]} means censored. Add it to {option('competing')} "
            "or recode it."
        )
        inputs.refuse_any(name, unknown, labels[codes], why)
    status = np.array([*(named.get(m, CENSORED) for m in meanings), CENSORED], np.uint8)
    return status[codes], sorted(others.values())
