"""A file's complete rows, ready for the library, whose errors are put back in the file's terms."""

import re
import warnings
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from deltac.errors import BadValueError, DeltacError, DirectionWarning, InputError, listing
from deltac.estimators.inputs import as_indicator
from deltac.files import values
from deltac.files.formats import read_table
from deltac.files.table import plain


class Data:
    """Columns by name, with NaN or None for what is missing, and notes on what was left out."""

    def __init__(self, arguments: Namespace, numbers: Sequence[str], labels: Sequence[str]) -> None:
        if len(set(arguments.scores)) < len(arguments.scores):
            raise InputError("--scores names a column twice.")
        plot = arguments.plot
        if plot and plot.suffix.lower() not in (".png", ".pdf", ".svg"):
            raise InputError(f"--plot {plot}: the name must end in .png, .pdf or .svg.")
        table = read_table(arguments.file, [*numbers, *labels], arguments.sheet)
        if not len(table.rows):
            raise InputError(f"{table.path} has no rows of data.")
        self._table = table = table._replace(decimal=arguments.decimal)
        self._numbers = values.numbers(table, numbers)
        self._labels = {name: values.labels(table, name) for name in labels}
        self._kept = np.ones(len(table.rows), np.bool_)
        self.left_out: dict[str, int] = {}
        self.notes: list[str] = []

    def numbers(self, name: str) -> NDArray[np.float64]:
        return self._numbers[name][self._kept]

    def categories(self, name: str) -> NDArray[np.object_]:
        """ "Low" and "low" are one category."""
        codes, distinct = self._labels[name]
        first: dict[str, str] = {}
        merged = [label and first.setdefault(plain(label), label) for label in distinct]
        return np.array(merged, object)[codes[self._kept]]

    def identifiers(self, name: str) -> NDArray[np.object_]:
        """ "p1" and "P1" may be one subject or two, so they are refused."""
        codes, distinct = self._labels[name]
        given, merged = distinct[codes[self._kept]], self.categories(name)
        if (odd := given != merged).any():
            row = odd.argmax()
            raise InputError(
                f"Column {name!r} has both {merged[row]!r} and {given[row]!r}. Spell them alike if "
                "they are one cluster, or rename one if they are two."
            )
        return given

    def indicator(
        self, argument: Literal["event", "truth"], name: str, positive: str | None
    ) -> NDArray[np.float64]:
        """1, 0 or NaN. The labels that count as 0 are noted, so that a misspelt one is seen."""
        codes, distinct = self._labels[name]
        with self.explaining({argument: name}):
            meaning = as_indicator(argument, distinct, positive).astype(np.float64)
        if argument == "event" and np.isnan(meaning).any() and not (meaning == 0).any():
            raise InputError(
                f"Column {name!r} has only events and empty cells. If an empty cell means "
                "censored, fill it with 0; if it means unknown, remove its row."
            )
        note = f"In {name}, {positive} counts as 1, and {listing(distinct[meaning == 0])} as 0."
        if positive is not None and (meaning == 0).any():
            self.notes.append(note)
        return meaning[codes[self._kept]]

    def is_missing(self, name: str) -> NDArray[np.bool_]:
        if name in self._numbers:
            return np.isnan(self._numbers[name])
        codes, distinct = self._labels[name]
        return np.equal(distinct, np.array(None))[codes]

    def keep_complete(self, gaps: dict[str, NDArray[np.bool_]]) -> None:
        self._kept = ~np.any(list(gaps.values()), axis=0)
        self.left_out = {name: int(gap.sum()) for name, gap in gaps.items() if gap.any()}
        if self.left_out:
            counts = ", ".join(f"{name} in {count:,}" for name, count in self.left_out.items())
            gone = ~self._kept
            note = f"Left out {gone.sum():,} of {len(gone):,} rows, for missing {counts}."
            if not self._kept.any():
                raise InputError(note)
            self.notes.append(note)

    @contextmanager
    def explaining(self, columns: dict[str, str]) -> Iterator[None]:
        """`columns` gives the file's name for each of the library's arguments."""
        with warnings.catch_warnings(
            record=True, category=DirectionWarning, action="always"
        ) as caught:
            try:
                yield
            except BadValueError as error:
                index = int(np.flatnonzero(self._kept)[error.index[0]])
                raise InputError(
                    f"{self._table.place(columns[error.argument], index)} {error.problem}"
                ) from None
            except DeltacError as error:
                first, _, rest = str(error).partition(" ")
                named = f"Column {columns[first]!r} {rest}" if first in columns else str(error)
                raise InputError(_with_options(named)) from None
        if "score" in columns:
            self.notes += [f"{columns['score']}: {_with_options(str(w.message))}" for w in caught]


def _with_options(message: str) -> str:
    """event_value= becomes --event-value, and higher="risk" becomes --higher risk."""
    keywords = "event_value|truth_value|higher|probability|strata|covariates|complete_case|method"

    def option(match: re.Match[str]) -> str:
        return f"--{match[1].replace('_', '-')} {match[2] or ''}".strip()

    return re.sub(rf"""\b({keywords})=(?:True|["']([^"']*)["'])?""", option, message)
