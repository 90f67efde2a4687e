"""A request, with the fits that a source gives for it."""

import math
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from deltac.errors import InputError, suggestion
from deltac.estimators.fit import Fit, usual_pairs
from deltac.estimators.inputs import check_choice
from deltac.estimators.request import Request, Task, Window
from deltac.estimators.uncertainty import Contrast, singles
from deltac.evaluation.sources import Observed, Source

TIMELESS = Window(None, np.array([math.inf]), None)  # of a diagnostic sample


class Result(NamedTuple):
    window: Window
    fit: Fit

    @property
    def horizon(self) -> float:
        return self.window.in_tables


def tasks_of(request: Request, windows: Sequence[Window]) -> list[Task]:
    return [(measure, window) for window in windows for measure in request.measures]


def checked(observed: Observed, fit: Fit, window: Window) -> Result:
    """Raises unless each score has a standard error, or a note that says why it has no estimate."""
    fit = fit.settled()
    se, _ = fit.se_and_df(singles(len(fit.estimates)))
    explained = np.isnan(fit.estimates[:, 0]) if fit.notes else np.False_
    observed.require(fit, window, np.max(se, initial=0, where=~explained))
    return Result(window, fit)


class Analysis:
    def __init__(
        self,
        source: Source,
        request: Request,
        windows: Sequence[Window],
        fits: Iterable[Fit] | None = None,
    ) -> None:
        """`fits` are those of its tasks, if they have been found already."""
        self.source, self.request, self.windows = source, request, windows
        self.observed, self.names, self.level = (
            source.observed,
            source.observed.names,
            request.level,
        )
        tasks = tasks_of(request, windows)
        found = zip(source.fits(tasks, request) if fits is None else fits, tasks, strict=True)
        self.results = [checked(self.observed, fit, window) for fit, (_, window) in found]
        if all(np.isnan(fit.estimates).all() for _, fit in self.results):
            raise InputError(" ".join(self.results[0].fit.notes))
        self.latest = max(windows, key=lambda window: window.time)

    def at(self, window: Window) -> list[Result]:
        """One for each measure."""
        return [result for result in self.results if result.window is window]

    def leading(self, window: Window) -> Fit:
        """The fit whose estimand speaks for the horizon: one with cases and controls, if any."""
        return max((fit for _, fit in self.at(window)), key=lambda fit: fit.measure.at_a_time)

    def place(self, name: str) -> int:
        if name not in self.names:
            raise InputError(f"{name!r} is not among the scores. {suggestion(name, self.names)}")
        return self.names.index(name)

    def pairs(self, reference: str | None, pairs: str | None) -> list[Contrast]:
        places = range(len(self.names))
        check_choice("pairs", pairs or "all", ("all", "first"))
        if reference is not None:
            return [(k, self.place(reference)) for k in places if k != self.place(reference)]
        if pairs is None:
            return usual_pairs(len(places))
        return [pair for pair in combinations(places, 2) if pairs == "all" or pair[0] == 0]
