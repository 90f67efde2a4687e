"""What a method takes and gives, and what the engine needs to know about a kind of study."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from deltac.estimators.arrays import Number
from deltac.simulation.cells import Cell, Columns, Truth
from deltac.simulation.targets import X_LESS_Y, Target


@dataclass(frozen=True)
class Batch:
    """Some replicates of a cell, with every column of its model."""

    cell: Cell
    truth: Truth
    replicates: Sequence[int]
    data: Columns
    _shared: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def once(self, key: Hashable, work: Callable[[], Any]) -> Any:
        """For work that several methods have in common."""
        if key not in self._shared:
            self._shared[key] = work()
        return self._shared[key]

    def take(self, rows: Sequence[int]) -> "Batch":
        """A copy of some replicates, where the data have a row for each."""
        data = {name: column[list(rows)] for name, column in self.data.items()}
        return Batch(self.cell, self.truth, [self.replicates[row] for row in rows], data)


class Estimates(NamedTuple):
    """A method's numbers for one target: one for each replicate, or one for all. NaN is none.

    True values that a method does not give are taken from the population.
    """

    failed: Any
    estimate: Number = np.nan
    se: Number = np.nan
    df: Number = np.nan
    low: Number = np.nan
    high: Number = np.nan
    pvalue: Number = np.nan
    truth: Number = np.nan
    c_x: Number = np.nan  # the measure of the target's first score
    c_y: Number = np.nan  # and of its second, or its rival
    delta: Number = np.nan
    true_c_x: Number = np.nan
    true_c_y: Number = np.nan
    true_delta: Number = np.nan
    horizon: Number = np.nan  # infinite for none
    unseen: Number = np.nan  # the share of the estimand's pairs past the last usable event
    since: Number = np.nan
    last_event_time: Number = np.nan
    error: Any = None  # a message, where the replicate failed
    further: Mapping[str, Number] = {}  # any other numbers, which are stored and averaged


# The numbers that every stored replicate has.
NUMBERS = [
    name
    for name in Estimates._fields
    if name not in ("failed", "since", "last_event_time", "error", "further")
]


def or_else(values: Number, fallback: Number) -> Number:
    return np.where(np.isnan(values), fallback, values)


class Method(NamedTuple):
    """`analyse(batch, targets, **options)` gives `Estimates` for each target."""

    label: str
    analyse: Callable[..., Sequence[Estimates]]
    options: Mapping[str, Any] = {}  # with their defaults
    nanoseconds: Callable[[Mapping[str, Any]], float] = lambda options: 45  # roughly, per subject
    serves: Callable[[Target], bool] = lambda target: True
    only_c: bool = False  # whether the C index is the one measure that it serves
    # For a test of the periods: how far their true differences are from its null.
    distance_from_null: Callable[[Sequence[float]], float] | None = None


class Analysis(NamedTuple):
    """A method as a scenario asks for it."""

    method: str  # a built-in name or file.py:function
    name: str
    label: str = ""
    options: Mapping[str, Any] = {}
    targets: Sequence[Target] = (X_LESS_Y,)  # those of the scenario that it serves
    orientation: str = "fixed"
    user_code: str = ""  # a digest of a user's method, and of what it reads


class Kind(NamedTuple):
    name: str
    size_key: str
    own_keys: frozenset[str]  # the keys of a scenario that no other kind takes
    measure: str  # by default, as are the targets
    targets: Sequence[Target]
    models: Mapping[str, Callable[..., Any]]
    methods: Mapping[str, Method]
    nanoseconds_to_draw: int  # roughly, per subject
    batch_size: int  # the total n of the replicates that are quickest to draw and analyse together
    try_out: Callable[[Cell], list[str]]  # refuses a cell that cannot be drawn; gives its columns
    truths: Callable[[Sequence[Cell]], Iterator[Truth]]
    draw: Callable[[Cell, Truth, range], Columns]
    analyse: Callable[[Batch, Method, Analysis], Sequence[Estimates]]
    tidy: Callable[[Columns], Columns]  # one replicate, as the library and the command take it
    users_method: Callable[[str], Method] | None = None

    def method(self, reference: str) -> Method:
        if reference in self.methods or self.users_method is None:
            return self.methods[reference]
        return self.users_method(reference)
