"""The errors and warnings that users see."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches
from typing import Any

IN_COMMAND = ContextVar("in_command", default=False)


class DeltacError(ValueError):
    """Base of every error that deltac raises on purpose."""


class InputError(DeltacError):
    """An argument or a file holds something that cannot be analysed."""


class BadValueError(InputError):
    """A column, or one value in it, is at fault.

    Attributes:
        argument: The argument's name, or the column's if the data are a table.
        problem: The rest of the sentence.
        index: The value's position; empty if the fault is the whole column's.
        value: The value.
        row: Its label in a DataFrame, or its row in a file.
        source: The file's name, "" for a DataFrame, and None for arrays.
    """

    def __init__(
        self, argument: str, problem: str, index: tuple[int, ...] = (), value: object = None
    ) -> None:
        super().__init__(argument, problem, index, value)
        self.argument, self.problem, self.index, self.value = argument, problem, index, value
        self.row: object = None
        self.source: str | None = None

    def __str__(self) -> str:
        return f"{self._place()} {self.problem}"

    def _place(self) -> str:
        if self.source is None:
            position = f"[{', '.join(map(str, self.index))}]" if self.index else ""
            return f"{self.argument}{position}"
        places = self.source, f"row {self.row}" if self.index else "", f"column {self.argument!r}"
        place = ", ".join(filter(None, places))
        return place if self.source else capitalised(place)


class BadCellError(BadValueError):
    """Text that cannot be read, which the message quotes."""

    def __str__(self) -> str:
        return f"{self._place()}: {str(self.value)[:60]!r} {self.problem}"


class WrongWayError(InputError):
    """Survival curves that rise, or risks that fall."""


class FitError(DeltacError):
    """A model cannot be fitted. `covariate` names the cause, if one covariate is."""

    def __init__(self, message: str, covariate: str | None = None) -> None:
        super().__init__(message)
        self.covariate = covariate


class NoComparablePairsError(DeltacError):
    """No pair of subjects has a known order, so there is nothing to estimate."""


class NoVarianceError(DeltacError):
    """The estimate exists, but the sample gives it no positive variance."""


class ConfigError(DeltacError):
    """A study's config asks for something that cannot be run."""


class DirectionWarning(UserWarning):
    """A score is clearly worse than chance, so it probably points the other way."""


@contextmanager
def naming_rows(source: str, rows: Any = None) -> Iterator[None]:
    """Adds to an error about one value its file, and its label among `rows` or its position."""
    try:
        yield
    except BadValueError as error:
        if error.source is None:
            error.source = source
            if error.index:
                error.row = error.index[0] if rows is None else rows[error.index[0]]
        raise


def option(name: str, value: object = None) -> str:
    """An option as its reader would type it: `horizon=5` in Python, `--horizon 5` in a shell."""
    if IN_COMMAND.get():
        flag = "--" + name.replace("_", "-")
        return flag if value is None or value is True else f"{flag} {value}"
    return f"{name}=" if value is None else f"{name}={value!r}".replace("'", '"')


def file_options(name: str, *values: object) -> str:
    """A choice that the command takes, but in the library only `read_file`."""
    choices = " or ".join(option(name, value) for value in values)
    return choices if IN_COMMAND.get() else f"{choices} in deltac.read_file"


def suggestion(word: object, choices: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest choice, then the choices."""
    known = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(str(word).casefold(), known, n=1)
    guess = f"Did you mean {known[nearest[0]]!r}? " if nearest else ""
    return f"{guess}Choose from: {listing(known.values(), 20)}."


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, leaves the rest alone."""
    return text[0].upper() + text[1:]


def in_prose(words: Iterable[str]) -> str:
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last


def listing(values: Iterable[object], most: int = 8) -> str:
    words = [str(value) for value in values]
    more = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + more
