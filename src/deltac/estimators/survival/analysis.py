"""A call's subjects and settings, put through the fitter one cohort or one batch at a time."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from deltac.errors import DeltacError
from deltac.estimators.arrays import Floats
from deltac.estimators.direction import SURVIVAL_WORDS, Directions, Higher
from deltac.estimators.survival.fit import Fitter, reach_of
from deltac.estimators.survival.frame import Fit
from deltac.estimators.survival.methods import MEASURES, METHODS, Settings
from deltac.estimators.survival.outcome import CENSORED, EVENT, Outcome
from deltac.estimators.survival.subjects import SUBJECTS_AT_ONCE, Subjects
from deltac.estimators.survival.times import Horizon
from deltac.estimators.threads import in_threads


class SurvivalAnalysis(NamedTuple):
    subjects: Subjects  # with every score turned, if need be, so that higher means risk
    directions: Directions
    settings: Settings
    horizons: Sequence[Horizon]
    done: dict[int, Any] | None = None  # by part of a batch, if other methods are to use it

    @classmethod
    def of(
        cls,
        subjects: Subjects,
        names: Sequence[str],
        higher: Higher,
        settings: Settings,
        horizons: Sequence[Any],
    ) -> "SurvivalAnalysis":
        directions, settings = (
            Directions.read(higher, names, SURVIVAL_WORDS),
            settings.checked(subjects),
        )
        if not subjects.batch:  # notes and figures come later, when the caller's arrays may differ
            subjects = deepcopy(
                replace(subjects, design=subjects.design._replace(**_given(subjects)))
            )
        if any(directions.protective.values()):
            subjects = replace(subjects, scores=directions.as_risks(subjects.scores))
        return cls(
            subjects, directions, settings, [settings.horizon(subjects, h) for h in horizons]
        )

    @property
    def names(self) -> list[str]:
        return list(self.directions.protective)

    def fitter(self, part: tuple[Outcome, list[Floats]] | None = None) -> Fitter:
        """For the only cohort, unless another `part` is given."""
        outcome, risks = part or next(self.subjects.parts())
        return Fitter.of(outcome, risks, self.settings, reach_of(self.horizons), self.names)

    def over_replicates(self, measure: Callable[[Fitter], Sequence[Floats]], count: int) -> Floats:
        """`count` quantities × replicates. They are NaN for a replicate that cannot be fitted."""
        workers, time = self.settings.workers, self.subjects.outcome.time
        alone, at_once = self, SUBJECTS_AT_ONCE
        if 1 < workers <= len(time):
            alone = self._replace(settings=self.settings._replace(workers=1))
            # Threads wait for Python's lock between kernels, so they do better with longer ones.
            largest = at_once if METHODS[self.settings.method].resamples else 4 * at_once
            at_once = min(time.size // (2 * workers), largest)
        together = self.settings.measure == "c" and not isinstance(self.settings.since, float)
        parts = self.subjects.parts(at_once if together else 0)

        def run(numbered: tuple[int, tuple[Outcome, list[Floats]]]) -> Floats:
            try:
                fitter = alone.fitter(numbered[1])
                if self.done is not None:
                    fitter = replace(fitter, done=self.done.setdefault(numbered[0], fitter.done))
                return np.array(measure(fitter))
            except DeltacError:
                return np.full((count, len(numbered[1][0].time)), np.nan)

        return np.hstack(in_threads(run, enumerate(parts), 1 if alone is self else workers))

    def measured(self, fitter: Fitter, fit: Fit) -> dict[str, Floats]:
        """The fields of an `Estimand` that differ between replicates."""
        status, n = fitter.outcome.status, fitter.outcome.subjects
        return {
            "horizon": fit.horizon,
            "n": np.full(len(status), n),
            "censored": np.maximum(n - (status != CENSORED).sum(axis=1), 0),
            "since": np.full(len(status), np.nan if fit.since is None else fit.since),
            "all_events": (status == EVENT).sum(axis=1, dtype=np.uint32),
            **fit.follow_up._asdict(),
        }

    def estimand(self, measured: dict[str, Any], asked: Horizon) -> dict[str, Any]:
        """Every field of an `Estimand`: arrays for a batch, and plain numbers for one cohort."""
        batch = self.subjects.batch
        fields = {name: values if batch else values.item() for name, values in measured.items()}
        for name in "n", "censored", "all_events", "events", "controls":
            counts = np.nan_to_num(fields[name]).round().astype(np.int64)
            fields[name] = counts if batch else int(counts)
        if np.isnan(fields["since"]).all():
            fields["since"] = None
        if self.settings.measure != "auc":
            fields["controls"] = None
        return fields | {
            "horizon": fields["horizon"] if asked == "auto" else asked,
            "automatic": asked == "auto",
            "automatic_since": self.settings.since == "auto" and fields["since"] is not None,
            "method": self.settings.method,
            "measure": self.settings.measure,
            "unit": self.subjects.unit.label,
            "competing": self.subjects.outcome.competing,
        }

    def advice(self, fit: Fit, fixed: Sequence[str] = ()) -> list[str]:
        """About scores of one cohort that seem to point the other way."""
        measure, size = MEASURES[self.settings.measure], fit.follow_up.effective_events[0]
        return self.directions.advice(measure, fit.estimates[:, 0].tolist(), size, fixed)


def _given(subjects: Subjects) -> dict[str, Any]:
    return dict.fromkeys(subjects.design.in_use, True)
