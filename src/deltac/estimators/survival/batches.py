"""Many replicates, fitted a part at a time. One that cannot be fitted gets NaN."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from deltac.errors import DeltacError
from deltac.estimators.arrays import Floats
from deltac.estimators.estimand import Estimand
from deltac.estimators.fit import Fit
from deltac.estimators.request import Request
from deltac.estimators.survival.cohort import Cohort
from deltac.estimators.survival.fitting import fit_measure, prepare, used_rows
from deltac.estimators.survival.periods import CByPeriod, period_tests
from deltac.estimators.survival.prepared import Prepared
from deltac.estimators.survival.windows import find_window
from deltac.estimators.threads import in_threads
from deltac.estimators.uncertainty import Contrast, Remembered, Uncertainty

SUBJECTS_AT_ONCE = 1 << 15  # the arrays of one pass then stay in the processor's cache
_COUNTS = "n", "independent_units", "censored", "all_events", "events", "controls", "event_free"
_AMOUNTS = "horizon", "since", "last_event_time", "effective_events", "largest_share"
_VARYING = *_COUNTS, *_AMOUNTS, "unseen_share", "seen_share", "total"


class Replicates:
    """A batch as it was read. If it is to `keep` its parts, several methods share their sorting."""

    def __init__(self, cohort: Cohort, keep: bool = False) -> None:
        self.cohort, self._keep = cohort, keep
        self._causes: dict[int, str] = {}  # of the latest failures, by replicate
        self._parts: dict[tuple[int, int], Prepared] = {}

    def fit(self, request: Request, contrasts: Sequence[Contrast]) -> Fit:
        """Of the request's one measure and horizon, with errors for these contrasts only."""
        (measure,), (asked,), scores = (
            request.measures,
            request.horizons,
            len(self.cohort.predictions),
        )

        def find(prepared: Prepared, request: Request) -> list[Any]:
            fit = fit_measure(prepared, measure, find_window(prepared, request, asked), request)
            errors = [part for each in fit.errors(contrasts) for part in each]
            trials = np.min(fit.trials, axis=0) if np.ndim(fit.trials) == 2 else fit.trials
            return [*fit.estimates, *errors, trials, *(getattr(fit.estimand, k) for k in _VARYING)]

        found = self._each(request, find, scores + 2 * len(contrasts) + 1 + len(_VARYING))
        estimates, errors, (trials, *varying) = np.split(
            found, [scores, scores + 2 * len(contrasts)]
        )
        known = dict(zip(contrasts, map(Uncertainty, errors[::2], errors[1::2]), strict=True))
        estimand = self._estimand(request, dict(zip(_VARYING, varying, strict=True)))
        notes = [f"Replicate {k} failed. {why}" for k, why in sorted(self._causes.items())[:1]]
        most_df = np.full((1, len(trials)), np.inf)
        return Fit(
            measure,
            estimand,
            estimates,
            Remembered(None, known),
            most_df,
            trials,
            notes=tuple(notes),
        )

    def period_tests(self, request: Request, pair: Contrast = (0, 1)) -> dict[str, Floats]:
        def find(prepared: Prepared, request: Request) -> list[Any]:
            window = find_window(prepared, request, request.horizons[0])
            fit = fit_measure(prepared, CByPeriod(), window, request)
            return [*period_tests(fit, pair), window.horizon, fit.estimand[-1].last_event_time]

        names = "pvalue_any", "pvalue_change", "horizon", "last_event_time"
        return dict(zip(names, self._each(request, find, len(names)), strict=True))

    def _each(
        self, request: Request, find: Callable[[Prepared, Request], Iterable[Any]], count: int
    ) -> Floats:
        """`count` quantities × replicates."""
        replicates, workers = len(self.cohort.time), request.workers
        across = 1 < workers <= replicates  # else the threads share the work within a replicate
        at_once = self._at_once(request, across)
        request = request._replace(workers=1) if across else request
        found, self._causes = np.full((count, replicates), np.nan), {}

        def fill(first: int) -> None:
            try:
                values = find(self._part(first, at_once, request), request)
            except DeltacError as error:
                self._causes[first] = str(error)
                return
            for row, value in zip(found, values, strict=True):
                row[first : first + at_once] = np.nan if value is None else value

        in_threads(fill, range(0, replicates, at_once), workers if across else 1)
        return found

    def _at_once(self, request: Request, across: bool) -> int:
        reading, time, subjects = self.cohort.reading, self.cohort.time, SUBJECTS_AT_ONCE
        designed = reading.designs or reading.used is not None or isinstance(request.since, float)
        if designed or request.at_a_time:
            return 1
        if across:  # threads wait for Python's lock between kernels, so they need longer ones
            subjects = subjects if request.method.draws else 4 * subjects
            subjects = min(time.size // (2 * request.workers), subjects)
        return max(1, subjects // max(time.shape[1], 1))

    def _part(self, first: int, count: int, request: Request) -> Prepared:
        if (first, count) in self._parts:
            return self._parts[first, count]
        several = slice(first, first + count)
        part = used_rows(self.cohort, first) if count == 1 else self.cohort.take(several)
        prepared = prepare(part, request)
        if self._keep:
            self._parts[first, count] = prepared
        return prepared

    def _estimand(self, request: Request, fields: dict[str, Any]) -> Estimand:
        (measure,), (asked,) = request.measures, request.horizons
        for name in _COUNTS:
            fields[name] = np.nan_to_num(fields[name]).astype(np.int64)
        if asked != "auto":
            fields["horizon"] = asked
        if np.isnan(fields["since"]).all():
            fields["since"] = None
        if not measure.at_a_time:
            fields["controls"] = fields["event_free"] = None
        return Estimand(
            method=request.method.name,
            measure=measure.name,
            label=measure.label,
            automatic=asked == "auto",
            automatic_since=request.since == "auto" and fields["since"] is not None,
            unit=self.cohort.reading.unit.label,
            competing=self.cohort.competing,
            **fields,
        )
