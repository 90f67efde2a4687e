"""Check that a call's arguments belong together: alike in order and length, and complete."""

from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from deltac.errors import BadValueError, InputError, option
from deltac.estimators import inputs
from deltac.estimators.arrays import Flags, Floats
from deltac.estimators.curves import Curves
from deltac.estimators.spelling import are_categories, number_or_word

MAX_SCORES = 200


class Covariate(NamedTuple):
    values: NDArray[Any]  # numbers, or codes
    labels: NDArray[Any] | None = None  # of the codes


class Arguments:
    """Converts the arguments one by one, and remembers their shapes and what each lacks."""

    def __init__(self) -> None:
        self.shapes: dict[str, tuple[int, ...]] = {}
        self.gaps: dict[str, Flags] = {}
        self._categories: dict[str, inputs.Labelled] = {}
        self._indexes: dict[str, Any] = {}

    def add(self, name: str, given: Any, array: NDArray[Any], gaps: Flags | None = None) -> Any:
        self.shapes[name] = array.shape
        if gaps is not None and gaps.any():
            self.gaps[name] = gaps
        if given is not array and hasattr(getattr(given, "index", None), "equals"):
            self._indexes[name] = given.index
        return array

    def numbers(
        self, name: str, given: Any, array: Floats, low: float, high: float, why: str = ""
    ) -> Floats:
        complete = inputs.refuse_outside(name, array, low, high, why)
        return self.add(name, given, array, None if complete else np.isnan(array))

    def amounts(self, name: str, given: Any, array: Floats, kind: str) -> Floats:
        why = f"{kind} must be finite and not negative."
        return self.numbers(name, given, array, 0.0, inputs.LARGEST, why)

    def scores(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Arrays, or `Curves`."""
        if len(given) > MAX_SCORES:
            raise InputError(f"There are {len(given):,} scores; the limit is {MAX_SCORES}.")
        found: dict[str, Any] = {}
        for name, values in given.items():
            if isinstance(values, Curves):
                self.add(name, values, values.risk[0], np.isnan(values.risk.sum(axis=0)))
                found[name] = values
            else:
                array = inputs.as_scores(name, values)
                found[name] = self.numbers(name, values, array, -np.inf, np.inf)
        return found

    def labels(self, name: str, given: Any, identifiers: bool = False) -> inputs.Labelled:
        labelled = inputs.as_labels(name, given, identifiers)
        self.add(name, given, labelled.codes, labelled.codes < 0)
        return labelled

    def levels(self, name: str, given: Any) -> inputs.Labelled:
        """`labels`, with codes that follow the order in which a reader expects them."""
        codes, labels = self.labels(name, given)
        order = inputs.level_order(given, labels)
        return inputs.Labelled(np.append(np.argsort(order), -1)[codes], labels[order])

    def combined_labels(self, given: Mapping[str, Any]) -> inputs.Labelled:
        """A code for each combination of several columns' labels."""
        first, *others = (self.labels(name, values) for name, values in given.items())
        self.check_lengths()
        for other in others:
            size, missing = len(other.labels), (first.codes < 0) | (other.codes < 0)
            both = np.where(missing, np.nan, first.codes * size + other.codes)
            codes, used = inputs.as_labels("strata", both)
            left, right = np.divmod(used.astype(np.intp), size)
            labels = first.labels[left].astype(str) + ", " + other.labels[right].astype(str)
            first = inputs.Labelled(codes, labels)
        return first

    def covariates(self, given: Mapping[str, Any]) -> dict[str, Covariate]:
        """Text and unordered or ordered categories are categories; the rest are numbers."""
        found = {}
        for name, values in given.items():
            if _holds_categories(name, values):
                self._categories[name] = self.levels(name, values)
                found[name] = Covariate(*self._categories[name])
            else:
                array, most = inputs.as_numbers(name, values), inputs.LARGEST
                found[name] = Covariate(
                    self.numbers(name, values, array, -most, most, "not finite.")
                )
        return found

    def categories(self, used: Flags | None) -> dict[str, list[str]]:
        """The categorical covariates' levels in the `used` rows, with the reference first."""
        found = {}
        for name, (codes, labels) in self._categories.items():
            kept = codes if used is None else np.where(used, codes, -1)
            found[name] = [inputs.shown_value(labels[k]) for k in levels_of(kept[kept >= 0])]
        return found

    def missing(self) -> dict[str, int]:
        return {name: int(gaps.sum()) for name, gaps in self.gaps.items()}

    def forgive(self, rows: Flags) -> None:
        """These rows need none of the values that have been read so far."""
        self.gaps = {k: gaps & ~rows for k, gaps in self.gaps.items() if (gaps & ~rows).any()}

    @property
    def batch(self) -> bool:
        return any(len(shape) == 2 for shape in self.shapes.values())

    def common_shape(self) -> tuple[tuple[int, int], bool]:
        """Replicates × rows, and whether any argument came so."""
        first, *others = set(self.shapes.values())
        if len(first) == 1 and not others:
            return (1, first[0]), False
        self.check_lengths()
        replicates = {shape[0] for shape in self.shapes.values() if len(shape) == 2} - {1}
        if len(replicates) > 1:
            raise InputError("The arguments hold different numbers of replicates.")
        return (max(replicates, default=1), first[-1]), True

    def check_lengths(self) -> None:
        if len({shape[-1] for shape in self.shapes.values()}) > 1:
            shapes = ", ".join(f"{name} {shape}" for name, shape in self.shapes.items())
            raise InputError(
                f"The arguments need one value per subject each; their shapes are {shapes}."
            )

    def complete_rows(self, nan_policy: str) -> Flags | None:
        """Who has every value, or None if all do. Raises unless the caller asked to omit."""
        inputs.check_choice("nan_policy", nan_policy, ("raise", "omit"))
        self._check_order()
        missing: Any = np.False_
        for name, gaps in self.gaps.items():
            if nan_policy == "raise":
                index = tuple(map(int, np.unravel_index(gaps.argmax(), gaps.shape)))
                fix = f"Pass {option('nan_policy', 'omit')} to use complete rows."
                raise BadValueError(name, f"is missing. {fix}", index)
            missing = missing | gaps
        return ~missing if self.gaps else None

    def _check_order(self) -> None:
        for (a, first), (b, second) in combinations(self._indexes.items(), 2):
            if first is second or first.equals(second):
                continue
            if first.isin(second).all() and second.isin(first).all():
                raise InputError(
                    f"{a} and {b} have the same index labels in different orders. To match them by "
                    f"label, pass {b}.reindex({a}.index); to match by position, {b}.to_numpy()."
                )


def _holds_categories(name: str, values: Any) -> bool:
    kind = str(getattr(values, "dtype", "")).lower()
    if kind.startswith(("categor", "enum")):
        return True
    if kind.startswith(("float", "int", "uint", "bool", "date", "timedelta")):
        return False
    codes, labels = inputs.as_labels(name, values)
    return are_categories([isinstance(number_or_word(each), str) for each in labels], codes.size)


def levels_of(codes: NDArray[Any]) -> list[int]:
    """Those in use."""
    return np.flatnonzero(np.bincount(codes)).tolist()


def several(argument: str, given: Any, n: int | None) -> dict[str, Any]:
    """An argument that may be one column, a mapping, a DataFrame, a list of columns or a matrix.

    `n` is the number of subjects, or None in a batch, where a matrix is one column's replicates.
    """
    if isinstance(given, Mapping) or hasattr(given, "columns"):
        found = {str(name): given[name] for name in getattr(given, "columns", given)}
        if not found:
            raise InputError(f"{option(argument)} names no column.")
        return found
    listed = isinstance(given, list | tuple)
    if n is None or not (len(given) and np.ndim(given[0]) if listed else np.ndim(given) == 2):
        return {argument: given}
    columns: Iterable[Any] = np.asarray(given).T if len(given) == n else given
    return {f"{argument}[{k}]": column for k, column in enumerate(columns)}
