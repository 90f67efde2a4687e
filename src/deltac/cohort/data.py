"""A user's table, whose columns go to the estimators and whose names go into their errors."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from numbers import Integral
from typing import Any, NamedTuple

import pandas as pd

from deltac.cohort.value_labels import Labels, as_labelled, code_of, refuse_labelled_gaps
from deltac.errors import BadValueError, InputError, listing, naming_rows, option, suggestion
from deltac.estimators import inputs
from deltac.estimators.arguments import Arguments
from deltac.estimators.spelling import meaning
from deltac.estimators.survival.outcome import CENSORED
from deltac.estimators.survival.subjects import Design, Subjects, read_subjects
from deltac.estimators.vocabulary import Role, refuse_reversed
from deltac.files.missing import codes_of, without_codes
from deltac.files.moments import as_moments
from deltac.files.numbers import as_numbers, holds_numbers

_LATEST_YEAR = 3000  # a larger number is neither an age nor a calendar year

Names = str | Sequence[str]


def listed(names: Any, argument: str) -> list[str]:
    found = [] if names is None else [names] if isinstance(names, str | Integral) else list(names)
    if not all(isinstance(name, str | Integral) for name in found) or hasattr(names, "iloc"):
        raise InputError(f"{option(argument)} takes the names of columns.")
    if len(set(found)) < len(found):
        raise InputError(f"{option(argument)} names a column twice.")
    return list(map(str, found))


class Data:
    """A pandas or polars DataFrame, or a mapping of columns, whose cells are read as a file's."""

    def __init__(self, table: Any, argument: str = "data", missing: Any = ()) -> None:
        self.table = table = table.collect() if type(table).__name__ == "LazyFrame" else table
        if not hasattr(table, "columns") and not isinstance(table, Mapping):
            kind = type(table).__name__
            raise InputError(f"{argument} must be a DataFrame, not {kind}. See deltac.read_file.")
        self._keys = list(getattr(table, "columns", table))
        self.names = list(map(str, self._keys))
        self.attrs = table.attrs if isinstance(table, pd.DataFrame) else {}
        self.file: str = self.attrs.get("file", "")
        self.path: str = self.attrs.get("path", "")
        self._missing = missing
        for name in missing if isinstance(missing, Mapping) else ():
            self.column(name)  # refuses a misspelt name

    def column(self, name: str) -> pd.Series:
        if not isinstance(name, str | Integral):
            raise InputError(f"Give the name of a column, not {type(name).__name__}.")
        if (count := self.names.count(str(name))) != 1:
            fault = f"{count} columns named" if count else "no column"
            fix = "Rename one." if count else suggestion(name, self.names)
            raise InputError(f"{self.file or 'The table'} has {fault} {name!r}. {fix}")
        values = self.table[self._keys[self.names.index(str(name))]]
        if isinstance(values, list | tuple) and any(value is None for value in values):
            values = pd.Series(values, dtype=object)  # or long whole numbers would be rounded
        values = inputs.from_polars(values)
        values = values if isinstance(values, pd.Series) else pd.Series(values)
        return without_codes(values, self._codes(name))

    def optional(self, name: str | None) -> pd.Series | None:
        return None if name is None else self.column(name)

    def numbers(self, name: str) -> pd.Series:
        values = self.column(name)
        if values.dtype.kind == "O":
            parsed = as_numbers(_by_position({name: values}), None, False)[name]
            values = without_codes(parsed.set_axis(values.index), self._codes(name))
        refuse_labelled_gaps(name, self.labels(name), values)
        return values

    def scores(self, names: Names) -> dict[str, pd.Series]:
        if not (found := {name: self.numbers(name) for name in listed(names, "scores")}):
            raise InputError(f"{option('scores')} names no column.")
        return found

    def labelled(self, name: str) -> pd.Series:
        """A column with its labels in place of its codes."""
        return as_labelled(name, self.labels(name), self.column(name))

    def groups(self, names: Names | None, argument: str) -> dict[str, pd.Series] | None:
        return {name: self.labelled(name) for name in listed(names, argument)} or None

    def covariate(self, name: str) -> pd.Series:
        """Numbers or categories, as its cells and labels suggest."""
        values = self.labelled(name)
        return self.numbers(name) if holds_numbers(values) else values

    def covariates(self, names: Names | None, argument: str) -> dict[str, pd.Series] | None:
        return {name: self.covariate(name) for name in listed(names, argument)} or None

    def indicator(self, role: Role, name: str, value: Any) -> tuple[pd.Series, Any]:
        """The column of events or truths, and the code in it that `value` names."""
        values, labels = self.column(name), self.labels(name)
        if value is None:
            refuse_reversed(role, name, name, labels)
        # Its name has been judged here, where labels can overrule it.
        return values.rename(None), code_of(name, labels, value, f"{role}_value")

    def labels(self, name: str) -> Labels:
        given = self.attrs.get("value_labels", {}).get(name, {})
        return {meaning(code): label for code, label in given.items()}

    def naming_rows(self) -> AbstractContextManager[None]:
        rows = self.table.index if isinstance(self.table, pd.DataFrame) else None
        return naming_rows(self.file, rows)

    def _codes(self, name: str) -> list[str]:
        return codes_of(self._missing, name, self.labels(name))


def _by_position(columns: dict[str, pd.Series]) -> pd.DataFrame:
    return pd.DataFrame({name: each.reset_index(drop=True) for name, each in columns.items()})


class Roles(NamedTuple):
    """The columns and codes that describe a cohort."""

    time: str | None
    event: str
    start: str | None = None
    end: str | None = None
    unit: str | None = None
    event_value: object = None
    competing: object = None
    weights: str | None = None
    strata: Names | None = None
    cluster: str | None = None
    entry: str | None = None
    censoring_covariates: Names | None = None
    imputation: str | None = None

    @property
    def columns(self) -> list[str]:
        """Those that cannot be predictors."""
        single = self.time, self.event, self.start, self.end, self.weights, self.cluster, self.entry
        named = [str(name) for name in (*single, self.imputation) if name is not None]
        return [*named, *listed(self.strata, "strata")]

    def phrases(self) -> list[str]:
        """The design in words."""
        words = {
            "weighted by": self.weights,
            "within strata of": listing(listed(self.strata, "strata")),
            "clustered by": self.cluster,
            "entering at": self.entry,
            "censoring modelled on": listing(
                listed(self.censoring_covariates, "censoring_covariates")
            ),
        }
        return [f"{phrase} {names}" for phrase, names in words.items() if names]

    def read(
        self, data: Data, scores: dict[str, pd.Series], nan_policy: str, columns: Arguments
    ) -> Subjects:
        time, entry = self._times(data)
        event, event_value = data.indicator("event", self.event, self.event_value)
        labels = data.labels(self.event)
        design = Design(
            event_value,
            code_of(self.event, labels, self.competing, "competing"),
            None if self.weights is None else data.numbers(self.weights),
            data.groups(self.strata, "strata"),
            data.optional(self.cluster),
            entry,
            data.covariates(self.censoring_covariates, "censoring_covariates"),
            self.unit,
        )
        called = {role: getattr(self, role) for role in ("event", "weights", "cluster", "entry")}
        called["time"] = f"{self.end} - {self.start}" if self.time is None else self.time
        imputed = self.imputation is not None
        subjects = read_subjects(time, event, scores, design, nan_policy, called, columns, imputed)
        if self.event in subjects.missing:
            known = subjects.outcome.status[0, ~columns.gaps[self.event]]
            if len(known) and not (known == CENSORED).any():
                raise BadValueError(
                    self.event,
                    "has only events and empty cells. If an empty cell means censored, fill it "
                    "with 0; if it means unknown, remove its row.",
                )
        codes = [labels.get(meaning(code), code) for code in subjects.censoring_codes]
        return replace(subjects, censoring_codes=codes)

    def _times(self, data: Data) -> tuple[pd.Series, pd.Series | None]:
        if (self.start is None) != (self.end is None) or (self.time is None) == (self.end is None):
            raise InputError(
                f"Give either {option('time')}, or both {option('start')} and {option('end')}."
            )
        if self.time is not None:
            return data.numbers(self.time), None if self.entry is None else data.numbers(self.entry)
        names = [name for name in (self.start, self.end, self.entry) if name is not None]
        start, end, *entry = _moments(data, names, self.unit)
        try:
            return end - start, entry[0] - start if entry else None
        except TypeError:
            raise InputError(f"{listing(names)} must be all numbers, or all dates.") from None


def _moments(data: Data, names: list[str], unit: str | None) -> list[pd.Series]:
    """Dates, or numbers such as ages."""
    given = {name: data.column(name) for name in names}
    if len({len(column) for column in given.values()}) > 1:
        raise InputError(f"{listing(names)} need one value per subject each.")
    moments = as_moments(_by_position(given))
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


def category_notes(categories: dict[str, list[str]]) -> list[str]:
    columns = "; ".join(f"{name} ({listing(levels)})" for name, levels in categories.items())
    return [f"Taken as categories: {columns}."] if categories else []


def left_out_notes(missing: dict[str, int], rows: int, used: int) -> list[str]:
    """Every row of the table is either used or counted here."""
    if used == rows:
        return []
    counts = ", ".join(f"{name} in {count:,}" for name, count in missing.items())
    note = f"Left out {rows - used:,} of {rows:,} rows" + (
        f", for missing {counts}" if counts else ""
    )
    return [f"{note}."]
