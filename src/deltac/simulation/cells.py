"""A cell of a study: its settings, its name, its random numbers and its population values."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from deltac.estimators.arrays import Floats
from deltac.fingerprint import digest
from deltac.simulation.targets import X_LESS_Y, Target

AUTO = "auto"
SMALLEST_N, MAX_N = 4, 1_000_000  # Kang's variance divides by (n − 2)(n − 3)
MAX_REPLICATES = 10_000_000
Columns = dict[str, NDArray[Any]]


def short_name(reference: str) -> str:
    """A built-in name as it is, and the function of file.py:function."""
    return reference.rpartition(":")[2]


def is_users(reference: str) -> bool:
    return ":" in reference


def wanted_value(parameter: Any) -> float | None:
    """The true value for which a parameter is to be solved, or None if the parameter is given."""
    if isinstance(parameter, dict):
        return parameter["solve"]
    return 0.0 if parameter == "solve" else None


class Cell(NamedTuple):
    """One model, parameter set, censoring, sample size and estimand. AUC cells count clusters."""

    seed: int
    model: str  # a built-in name or file.py:function, as is `censoring`
    parameters: dict[str, Any]  # all of them; one may be left to solve
    n: int
    censoring: str = "none"
    censoring_options: dict[str, Any] | None = None
    censoring_pct: float = 0.0
    horizon: float | str | None = None
    time_resolution: float | None = None
    censoring_scale: float | None = None  # given in place of a percentage
    target_power: float | None = None  # given in place of n, which is then a guess until solved
    measure: str = "c"
    threshold: float | None = None  # the risk at which a net benefit is taken
    planned_delta: float | None = None  # takes the place of a pilot cohort's own
    targets: Sequence[Target] = (X_LESS_Y,)
    files: Sequence[str] = ()  # further ones that the user's code reads
    user_code: str = ""  # a digest of the user's model and law, and of what they read

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        targets = tuple(Target(*each) for each in fields.get("targets", [X_LESS_Y]))
        return cls(**{**fields, "targets": targets})

    @property
    def fixed_horizon(self) -> float:
        """Infinite unless the horizon is a time."""
        return np.inf if self.horizon is None or self.horizon == AUTO else float(self.horizon)

    @property
    def name(self) -> str:
        """Differs whenever the data or their truth do, but not with where a user's file lies."""
        model, law = short_name(self.model), short_name(self.censoring)
        censoring = [law, self.censoring_options, self.censoring_pct]
        data = [self.seed, model, self.parameters, self.n, *censoring]
        # A setting that came after the first format counts only where it is used, so that cells
        # keep their published names.
        format_2 = [self.censoring_scale, self.target_power, self.measure != "c" and self.horizon]
        solves = any(wanted_value(each) is not None for each in self.parameters.values())
        format_3 = [
            self.measure not in ("c", "auc") and [self.measure, self.threshold],
            self.planned_delta is not None and [self.planned_delta],
            solves and self.targets[0] != X_LESS_Y and self.targets[0].name,
        ]
        later = [setting for group in (format_2, format_3) if any(group) for setting in group]
        settings = digest([*data, self.horizon, self.time_resolution], self.user_code, *later)
        scale = self.censoring_scale
        level = f"_scale{scale:g}" if scale else f"{self.censoring_pct:g}"
        return f"{model}_{law}{level}_n{self.n}_{settings[:8]}"

    def generator(self, replicate: int) -> np.random.Generator:
        """For a method's own random numbers, which are independent of the replicate's data."""
        return np.random.default_rng([self.stream(), 1, replicate])

    def stream(self) -> int:
        """The seed of the cell's data. Cells that differ only in how they are read share it."""
        level = {"scale": self.censoring_scale} if self.censoring_scale else self.censoring_pct
        censoring = short_name(self.censoring), self.censoring_options, level
        model = short_name(self.model)
        return int(digest(self.seed, model, self.parameters, censoring, self.n), 16)

    def uniforms(self, replicates: range, each: int, substream: int = 0) -> Floats:
        """`each` numbers for each replicate, the same whichever others are drawn with it."""
        bits = np.random.PCG64DXSM(self.stream() + substream)
        bits.advance(replicates.start * each)  # a uniform takes exactly one step
        return np.random.Generator(bits).random((len(replicates), each))


class Truth(NamedTuple):
    """The constants solved for a cell, which drawing needs, and its population values."""

    parameters: Mapping[str, Any]
    censoring_scale: float | None = None
    censoring_pct: float = 0.0  # whose follow-up the law cuts short
    own_censoring_pct: float = 0.0  # whom the model itself censors
    values: Mapping[str, float] = {}  # the measure, by score
    measure_label: str = "C index"
    neutral: float | None = 0.5  # the measure of a score that knows nothing
    widest_difference: float = 1.0
    details: Mapping[str, Mapping[str, float]] = {}  # by score: Harrell's limit, numerical errors
    curve: Mapping[str, Any] | None = None  # gives the C index at any horizon
    period_ends: Sequence[float] = ()  # cut the observed events into thirds
    profile: Mapping[str, Sequence[float]] | None = None  # concordance by quantile of time
    solved_size: Mapping[str, Any] | None = None  # n, n_mcse and power_curve
