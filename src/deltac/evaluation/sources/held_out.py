"""Fits of models' predictions for a second cohort."""

from collections.abc import Iterator, Sequence

from deltac.estimators.fit import Fit
from deltac.estimators.request import Request, Task
from deltac.evaluation.sources import Observed, Source


class HeldOut(Source):
    def __init__(self, cohort: Observed, trained_on: int) -> None:
        self._cohort, self._trained_on = cohort, trained_on

    def fits(self, tasks: Sequence[Task], request: Request) -> Iterator[Fit]:
        return self._cohort.fits(tasks, request)

    def within(self, group: str) -> Source:
        return self._cohort.within(group)

    @property
    def observed(self) -> Observed:
        return self._cohort

    def design(self, request: Request) -> str:
        how = f"On the validation cohort (fitted to {self._trained_on:,} others)"
        return f"{how}; {self._cohort.design(request)}"
