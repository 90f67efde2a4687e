"""A user's table, whose columns go to the estimators and whose names go into their errors."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral
from typing import Any, NamedTuple

import pandas as pd

from deltac.errors import BadValueError, InputError, listing, option, suggestion
from deltac.estimators import inputs
from deltac.estimators.arguments import Arguments
from deltac.estimators.survival.outcome import CENSORED
from deltac.estimators.survival.subjects import Design, Subjects, read_subjects

Names = str | Sequence[str]


def listed(names: Any, argument: str) -> list[str]:
    found = [] if names is None else [names] if isinstance(names, str | Integral) else list(names)
    if not all(isinstance(name, str | Integral) for name in found) or hasattr(names, "iloc"):
        raise InputError(f"{option(argument)} takes the names of columns.")
    if len(set(found)) < len(found):
        raise InputError(f"{option(argument)} names a column twice.")
    return list(map(str, found))


class Data:
    """A pandas or polars DataFrame, or a mapping of columns."""

    def __init__(self, table: Any, argument: str = "data", missing: Any = ()) -> None:
        self.table = table = table.collect() if type(table).__name__ == "LazyFrame" else table
        if not hasattr(table, "columns") and not isinstance(table, Mapping):
            kind = type(table).__name__
            raise InputError(f"{argument} must be a DataFrame, not {kind}. See deltac.read_file.")
        self._keys = list(getattr(table, "columns", table))
        self.names = list(map(str, self._keys))
        self.attrs = table.attrs if isinstance(table, pd.DataFrame) else {}
        self.file: str = self.attrs.get("file", "")
        self.path = self.file

    def column(self, name: str) -> pd.Series:
        if not isinstance(name, str | Integral):
            raise InputError(f"Give the name of a column, not {type(name).__name__}.")
        if (count := self.names.count(str(name))) != 1:
            fault = f"{count} columns named" if count else "no column"
            fix = "Rename one." if count else suggestion(name, self.names)
            raise InputError(f"{self.file or 'The table'} has {fault} {name!r}. {fix}")
        values = self.table[self._keys[self.names.index(str(name))]]
        values = values.to_pandas() if hasattr(values, "to_pandas") else values
        return values if isinstance(values, pd.Series) else pd.Series(values)

    def labelled(self, name: str) -> pd.Series:
        """A column whose every value has a Stata or SPSS label is those categories."""
        values, labels = self.column(name), self.attrs.get("value_labels", {}).get(name)
        if not labels or not values.dropna().isin(list(labels)).all():
            return values
        return values.map(labels).astype("category")

    def label(self, column: str, code: Any) -> str:
        labels = self.attrs.get("value_labels", {}).get(column, {})
        return next((v for k, v in labels.items() if inputs.plain(k) == inputs.plain(code)), code)

    def optional(self, name: str | None) -> pd.Series | None:
        return None if name is None else self.column(name)

    def several(self, names: Names | None, argument: str) -> dict[str, pd.Series] | None:
        return {name: self.labelled(name) for name in listed(names, argument)} or None

    def scores(self, names: Names) -> dict[str, pd.Series]:
        if not (found := {name: self.column(name) for name in listed(names, "scores")}):
            raise InputError(f"{option('scores')} names no column.")
        return found

    def code(self, column: str, value: Any) -> Any:
        """The code that a Stata or SPSS label stands for; any other value as it is."""
        if isinstance(value, list | tuple):
            return [self.code(column, each) for each in value]
        labels = self.attrs.get("value_labels", {}).get(column, {})
        codes = {inputs.plain(label): code for code, label in labels.items()}
        is_code = value is None or inputs.plain(value) in map(inputs.plain, labels)
        return value if is_code else codes.get(inputs.plain(value), value)

    @contextmanager
    def naming_rows(self) -> Iterator[None]:
        """Adds to an error about one value the row that holds it."""
        try:
            yield
        except BadValueError as error:
            if error.source is None:
                error.source = self.file
                if error.index:
                    labelled = isinstance(self.table, pd.DataFrame)
                    error.row = self.table.index[error.index[0]] if labelled else error.index[0]
            raise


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
        return [*(str(name) for name in single if name is not None), *listed(self.strata, "strata")]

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
        design = Design(
            data.code(self.event, self.event_value),
            data.code(self.event, self.competing),
            data.optional(self.weights),
            data.several(self.strata, "strata"),
            data.optional(self.cluster),
            entry,
            data.several(self.censoring_covariates, "censoring_covariates"),
            self.unit,
        )
        called = {role: getattr(self, role) for role in ("event", "weights", "cluster", "entry")}
        called["time"] = f"{self.end} - {self.start}" if self.time is None else self.time
        event = data.column(self.event)
        subjects = read_subjects(time, event, scores, design, nan_policy, called, columns)
        if self.event in subjects.missing:
            known = subjects.outcome.status[0, ~columns.gaps[self.event]]
            if len(known) and not (known == CENSORED).any():
                raise BadValueError(
                    self.event,
                    "has only events and empty cells. If an empty cell means censored, fill it "
                    "with 0; if it means unknown, remove its row.",
                )
        codes = [data.label(self.event, code) for code in subjects.censoring_codes]
        return replace(subjects, censoring_codes=codes)

    def _times(self, data: Data) -> tuple[pd.Series, pd.Series | None]:
        if (self.start is None) != (self.end is None) or (self.time is None) == (self.end is None):
            raise InputError(
                f"Give either {option('time')}, or both {option('start')} and {option('end')}."
            )
        if self.time is not None:
            return data.column(self.time), data.optional(self.entry)
        start = _moments(data, self.start)
        try:
            return _moments(data, self.end) - start, self.entry and _moments(
                data, self.entry
            ) - start
        except TypeError:
            names = listing(filter(None, [self.start, self.end, self.entry]))
            raise InputError(f"{names} must be all numbers, or all dates of one kind.") from None


def _moments(data: Data, name: Any) -> pd.Series:
    """Dates, or numbers such as ages."""
    values = data.column(name)
    if values.dtype.kind in "iuf":
        return pd.Series(inputs.as_decimals(name, values), values.index)
    if values.dtype.kind in "mM":
        return values
    dates = pd.to_datetime(values, format="ISO8601", errors="coerce")
    why = "not a date such as 2020-12-31. Convert the column with pandas.to_datetime."
    inputs.refuse_any(name, (dates.isna() & values.notna()).to_numpy(), values.to_numpy(), why)
    return dates


def left_out_notes(missing: dict[str, int], rows: int, used: int) -> list[str]:
    """Every row of the table is either used or counted here."""
    if used == rows:
        return []
    counts = ", ".join(f"{name} in {count:,}" for name, count in missing.items())
    note = f"Left out {rows - used:,} of {rows:,} rows" + (
        f", for missing {counts}" if counts else ""
    )
    return [f"{note}."]
