"""What to estimate, and how."""

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from deltac.estimators.arrays import Floats
from deltac.estimators.uncertainty import Derivatives, Jackknife

if TYPE_CHECKING:
    from deltac.estimators.measure import Measure

Horizon: TypeAlias = float | Literal["auto"] | None


class Method(NamedTuple):
    """Whether censoring is weighted for, and how standard errors are found."""

    name: str
    variance: Callable[..., Any] | None  # with the method's own options already given to it
    ipcw: bool = True
    serves_designs: bool = True
    jackknife: bool = False
    draws: int = 0  # of a method that resamples

    def errors_from(self, contributions: Floats) -> Jackknife | Derivatives:
        return Jackknife(contributions) if self.jackknife else Derivatives(contributions)


class Request(NamedTuple):
    measures: Sequence["Measure"]
    method: Method
    horizons: Sequence[Horizon] = (None,)
    since: Horizon = None
    censoring_curve: str = "auto"
    workers: int = 1
    level: float = 0.95
    threshold: float | None = None  # the risk from which one would treat

    @property
    def at_a_time(self) -> bool:
        return any(measure.at_a_time for measure in self.measures)

    @property
    def needs_risks(self) -> bool:
        return any(measure.needs == "risks" for measure in self.measures)

    def without_errors(self) -> "Request":
        """For the estimates alone."""
        return self._replace(method=self.method._replace(variance=None))


class Window(NamedTuple):
    """The stretch of time whose events count."""

    since: float | None
    horizon: Floats  # for each replicate; infinite for none
    asked: Horizon  # the horizon as the user gave it
    automatic_since: bool = False

    @property
    def time(self) -> float:
        """The horizon of one cohort."""
        return self.horizon.item()

    @property
    def in_tables(self) -> float:
        """The same, but NaN for none."""
        return math.nan if math.isinf(self.time) else self.time


Task: TypeAlias = tuple["Measure", Window]  # what one `Fit` is of
