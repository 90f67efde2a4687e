"""What a study is made of: cells, the analyses run on them, and their random numbers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from deltac.estimators.arrays import Floats
from deltac.fingerprint import digest

SOLVE = "solve"
Columns = dict[str, NDArray[Any]]
Truth = dict[str, Any]  # a cell's population values, and the constants solved for it
MEASURED = ("c_x", "c_y", "delta", "se", "df", "pvalue", "se_x", "low", "high")


class Cell(NamedTuple):
    """One model, parameter set, censoring and sample size. For AUC cells, n counts clusters."""

    seed: int
    model: str  # a built-in model's name, or file.py:function
    parameters: dict[str, Any]  # all of them; one may be SOLVE
    n: int
    censoring: str = "none"
    censoring_options: dict[str, Any] | None = None
    censoring_pct: float = 0.0
    horizon: float | None = None
    time_resolution: float | None = None

    @property
    def model_name(self) -> str:
        return self.model.rpartition(":")[2]

    def stream(self) -> int:
        """The seed of the cell's data. Cells that differ only in how they are read share it."""
        censoring = self.censoring, self.censoring_options, self.censoring_pct
        return int(digest(self.seed, self.model_name, self.parameters, censoring, self.n), 16)

    def uniforms(self, replicates: range, each: int) -> Floats:
        """`each` numbers for each replicate, the same whichever others are drawn with it."""
        bits = np.random.PCG64DXSM(self.stream())
        bits.advance(replicates.start * each)  # a uniform takes exactly one step
        return np.random.Generator(bits).random((len(replicates), each))


class Analysis(NamedTuple):
    method: str
    orientation: str = "fixed"
    refit_cox: bool = False
    lagged_hazard: bool = False


class Kind(NamedTuple):
    """What the engine needs to know about one kind of study."""

    name: str
    sources: tuple[str, ...]  # the code that its numbers depend on
    models: Mapping[str, Callable[..., Any]]
    labels: Mapping[str, str]  # of its methods
    nanoseconds: Mapping[str, int]  # roughly, of each method per unit of n
    nanoseconds_to_draw: int
    estimate: str  # the column that bias and coverage are about, and its standard error
    se: str
    populate: Callable[[Sequence[Cell]], Iterator[Truth]]
    draw: Callable[[Cell, Truth, range], Columns]
    analyse: Callable[[Cell, Columns, Analysis], Columns]  # MEASURED, for each replicate
    tidy: Callable[[Columns], Columns]  # one replicate, as the library and the CLI take it
