"""From a table, and the names of the columns that play each role, to a `Cohort`."""

from itertools import chain
from typing import Any

import pandas as pd

from deltac.errors import BadValueError, InputError, listing, option
from deltac.estimators import inputs
from deltac.estimators.direction import Higher
from deltac.estimators.spelling import meaning
from deltac.estimators.survival.cohort import CENSORED, Cohort
from deltac.estimators.survival.reading import Roles, read_cohort
from deltac.evaluation.data import Data, by_position, listed, named
from deltac.evaluation.value_labels import code_of, refuse_labelled_gaps
from deltac.files.moments import as_moments

_LATEST_YEAR = 3000  # a larger number is neither an age nor a calendar year
_NOT_COLUMNS = "event_value", "competing", "unit", "imputation"


def columns_in_use(names: Roles, scores: Any) -> list[str]:
    given = named(scores).values()
    roles = (
        listed(each, role) for role, each in names._asdict().items() if role not in _NOT_COLUMNS
    )
    return [*(each for each in given if isinstance(each, str)), *chain.from_iterable(roles)]


def read_table(data: Data, names: Roles, scores: Any, higher: Higher, nan_policy: str) -> Cohort:
    labels = data.labels(names.event)
    with data.naming_rows():
        predictions = data.scores(scores)
        time, entry = _times(data, names)
        event, event_value = data.indicator("event", names.event, names.event_value)
        values = names._replace(
            time=time,
            event=event,
            event_value=event_value,
            competing=code_of(names.event, labels, names.competing, "competing"),
            weights=None if names.weights is None else data.numbers(names.weights),
            strata=data.groups(names.strata, "strata"),
            cluster=data.optional(names.cluster),
            entry=entry,
            censoring_covariates=data.covariates(
                names.censoring_covariates, "censoring_covariates"
            ),
            by=None if names.by is None else data.labelled(names.by),
            folds=data.optional(names.folds),
            covariates=data.covariates(names.covariates, "models"),
        )
        called = (
            names if names.time is not None else names._replace(time=f"{names.end} - {names.start}")
        )
        cohort = read_cohort(values, predictions, higher, nan_policy, called)
        if names.event in cohort.reading.missing:
            _refuse_blank_censorings(names.event, event, cohort)
    codes = tuple(labels.get(meaning(code), code) for code in cohort.reading.censoring_codes)
    return cohort._replace(reading=cohort.reading._replace(censoring_codes=codes))


def _refuse_blank_censorings(name: str, event: pd.Series, cohort: Cohort) -> None:
    known = cohort.status[0, inputs.as_labels(name, event).codes >= 0]
    if len(known) and not (known == CENSORED).any():
        raise BadValueError(
            name,
            "has only events and empty cells. If an empty cell means censored, fill it with 0; if "
            "it means unknown, remove its row.",
        )


def _times(data: Data, names: Roles) -> tuple[pd.Series, pd.Series | None]:
    if (names.start is None) != (names.end is None) or (names.time is None) == (names.end is None):
        raise InputError(
            f"Give either {option('time')}, or both {option('start')} and {option('end')}."
        )
    if names.time is not None:
        return data.numbers(names.time), None if names.entry is None else data.numbers(names.entry)
    given = [name for name in (names.start, names.end, names.entry) if name is not None]
    start, end, *entry = _moments(data, given, names.unit)
    try:
        return end - start, entry[0] - start if entry else None
    except TypeError:
        raise InputError(f"{listing(given)} must be all numbers, or all dates.") from None


def _moments(data: Data, names: list[str], unit: str | None) -> list[pd.Series]:
    """Dates, or numbers such as ages."""
    given = {name: data.column(name) for name in names}
    if len({len(column) for column in given.values()}) > 1:
        raise InputError(f"{listing(names)} need one value per subject each.")
    moments = as_moments(by_position(given))
    for name, values in moments.items():
        if values.dtype.kind != "f":
            continue
        refuse_labelled_gaps(name, data.labels(name), values)
        if unit in ("weeks", "months", "years") and (values > _LATEST_YEAR).mean() > 0.5:
            raise BadValueError(
                name,
                f"holds large numbers, which may count days, and {option('unit')} converts only "
                f"dates. Store them as dates, or leave out {option('unit')}.",
            )
        moments[name] = pd.Series(inputs.as_decimals(name, values))
    return [moments[name].set_axis(given[name].index) for name in names]
