"""Where fits come from.

A censored cohort or a diagnostic sample gives them directly. Cross-validation and imputation each
take fits and give fits, and every source can be narrowed to a subgroup, so they all combine.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from deltac.errors import InputError
from deltac.estimators.arguments import Covariate
from deltac.estimators.direction import Directions
from deltac.estimators.fit import Fit
from deltac.estimators.inputs import shown_value
from deltac.estimators.known import Known
from deltac.estimators.request import Request, Task, Window
from deltac.estimators.uncertainty import Contrast
from deltac.evaluation.paragraph import Paragraph

MAX_GROUPS = 200


class Source(ABC):
    @abstractmethod
    def fits(self, tasks: Sequence[Task], request: Request) -> Iterator[Fit]: ...

    @abstractmethod
    def within(self, group: str) -> "Source": ...

    @property
    @abstractmethod
    def observed(self) -> "Observed":
        """The data themselves, with one split's or one copy's predictions to stand for all."""

    def design(self, request: Request) -> str:
        """The method and the data, in a line."""
        return self.observed.design(request)

    def explain(self, text: Paragraph) -> None:  # noqa: B027
        """Add what this source does to the methods paragraph."""

    def notes(self) -> list[str]:
        return []


class Observed(Source):
    """One table's outcomes, with predictions for them."""

    names: list[str]
    directions: Directions
    left_out: Mapping[str, int]
    groups: list[str]  # the labels of the subgroups
    by: str | None
    time_unit: str | None = None  # None if there are no times
    units: str  # what the independent ones are called
    rows: int

    @property
    def observed(self) -> "Observed":
        return self

    @abstractmethod
    def design(self, request: Request) -> str: ...

    @abstractmethod
    def check(self, request: Request) -> None:
        """Refuse a further request that these predictions cannot serve."""

    @abstractmethod
    def require(self, fit: Fit, window: Window, se: float) -> None:
        """Name the cause if the fit has no estimate, or no standard error."""

    @abstractmethod
    def advice(self, request: Request, window: Window, fits: Sequence[Fit]) -> list[str]:
        """About scores that seem to point the other way."""

    @abstractmethod
    def reading_notes(self) -> list[str]:
        """What was left out, and how columns were understood."""

    @abstractmethod
    def describe(self, text: Paragraph, request: Request, fits: Sequence[Fit]) -> None:
        """Add the data, the measures and the errors to the methods paragraph.

        There is one of the `fits` for each horizon.
        """

    @abstractmethod
    def known(self, request: Request, window: Window, needs: str) -> tuple[Known, dict[str, Any]]:
        """Whose status is known, and their scores or risks."""

    def analysis_notes(self, request: Request, window: Window) -> list[str]:
        """Those that hold for every subgroup alike."""
        return []

    def cautions(
        self, request: Request, window: Window, fit: Fit, pairs: Sequence[Contrast] | None
    ) -> list[str]:
        """Without `pairs`, only those that depend on the horizon."""
        return []

    def shortfalls(self, request: Request, window: Window) -> dict[str, str]:
        """For each subgroup whose follow-up does not cover the window, a sentence that says so."""
        return {}


def group_codes(by: str | None, subgroup: Covariate | None) -> dict[str, int]:
    """By label, in order."""
    labels = () if subgroup is None or subgroup.labels is None else subgroup.labels
    if len(labels) > MAX_GROUPS:
        raise InputError(f"{by} has {len(labels):,} values; the limit is {MAX_GROUPS}.")
    return {shown_value(label): code for code, label in enumerate(labels)}
