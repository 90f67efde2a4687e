"""A user's table, whose columns go to the estimators and whose names go into their errors."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from copy import copy
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd

from deltac.errors import InputError, naming_rows, option, suggestion
from deltac.estimators import inputs
from deltac.estimators.curves import Curves
from deltac.estimators.spelling import meaning
from deltac.estimators.vocabulary import Role, refuse_reversed
from deltac.evaluation.value_labels import Labels, as_labelled, code_of, refuse_labelled_gaps
from deltac.files.missing import codes_of, without_codes
from deltac.files.numbers import as_numbers, holds_numbers

Names = str | Sequence[str]


def listed(names: Any, argument: str) -> list[str]:
    found = [] if names is None else [names] if isinstance(names, str | Integral) else list(names)
    if not all(isinstance(name, str | Integral) for name in found) or hasattr(names, "iloc"):
        raise InputError(f"{option(argument)} takes the names of columns.")
    if len(set(found)) < len(found):
        raise InputError(f"{option(argument)} names a column twice.")
    return list(map(str, found))


def named(scores: Any) -> dict[str, Any]:
    """For each score: the name of its column, its values, or its `Curves`."""
    if isinstance(scores, Curves):
        raise InputError('Give the curves a name, as scores={"forest": curves}.')
    if not isinstance(scores, Mapping):
        return {name: name for name in listed(scores, "scores")}
    return {str(k): str(each) if isinstance(each, Integral) else each for k, each in scores.items()}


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
        self._called = "The table" if argument == "data" else f"The table to {argument} on"
        self._rows: Any = slice(None)
        for name in missing if isinstance(missing, Mapping) else ():
            self.column(name)  # refuses a misspelt name

    def column(self, name: str) -> pd.Series:
        if not isinstance(name, str | Integral):
            raise InputError(f"Give the name of a column, not {type(name).__name__}.")
        if (count := self.names.count(str(name))) != 1:
            fault = f"{count} columns named" if count else "no column"
            fix = "Rename one." if count else suggestion(name, self.names)
            raise InputError(f"{self.file or self._called} has {fault} {name!r}. {fix}")
        values = self.table[self._keys[self.names.index(str(name))]]
        if isinstance(values, list | tuple) and any(value is None for value in values):
            values = pd.Series(values, dtype=object)  # or long whole numbers would be rounded
        values = inputs.from_polars(values)
        values = values if isinstance(values, pd.Series) else pd.Series(values)
        values = values if isinstance(self._rows, slice) else values.iloc[self._rows]
        return without_codes(values, self._codes(name))

    def part(self, rows: Any) -> Self:
        part = copy(self)
        part._rows = rows
        return part

    def optional(self, name: str | None) -> pd.Series | None:
        return None if name is None else self.column(name)

    def numbers(self, name: str) -> pd.Series:
        values = self.column(name)
        if values.dtype.kind == "O":
            parsed = as_numbers(by_position({name: values}), None, False)[name]
            values = without_codes(parsed.set_axis(values.index), self._codes(name))
        refuse_labelled_gaps(name, self.labels(name), values)
        return values

    def scores(self, given: Any) -> dict[str, Any]:
        """From names of columns, or a mapping to such names, to values or to `Curves`."""
        return {name: self._score(name, each) for name, each in named(given).items()}

    def levels(self, scores: Any) -> dict[str, np.ndarray]:
        """Of the scores that are ordered categories."""
        kinds = {
            name: getattr(self.column(each) if isinstance(each, str) else each, "dtype", None)
            for name, each in named(scores).items()
        }
        ordered = {name: kind for name, kind in kinds.items() if getattr(kind, "ordered", False)}
        return {name: kind.categories.to_numpy(object) for name, kind in ordered.items()}  # type: ignore[union-attr]

    def _score(self, name: str, given: Any) -> Any:
        if isinstance(given, str):
            values = self.numbers(given)
            # A float32 stands for its shortest decimal, since it may be compared with a cut-off.
            return inputs.as_decimals(name, values) if values.dtype == np.float32 else values
        if not isinstance(given, Curves) and np.ndim(given) != 1:
            raise InputError(f"Score {name} must be a column's name, its values, or deltac.Curves.")
        size = given.risk.shape[1] if isinstance(given, Curves) else len(given)
        if size != (rows := len(self.table[self._keys[0]])):
            raise InputError(f"Score {name} is for {size:,} subjects, but there are {rows:,} rows.")
        if isinstance(self._rows, slice):
            return given
        return (
            given.take(self._rows)
            if isinstance(given, Curves)
            else pd.Series(given).iloc[self._rows]
        )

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
        return naming_rows(self.file, self.index)

    @property
    def index(self) -> pd.Index:
        if isinstance(self.table, pd.DataFrame):
            return self.table.index[self._rows]
        return pd.RangeIndex(len(self.table[self._keys[0]]) if self._keys else 0)[self._rows]

    def _codes(self, name: str) -> list[str]:
        return codes_of(self._missing, name, self.labels(name))


def by_position(columns: dict[str, pd.Series]) -> pd.DataFrame:
    return pd.DataFrame({name: each.reset_index(drop=True) for name, each in columns.items()})
