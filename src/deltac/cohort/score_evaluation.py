"""The evaluation of fixed scores: over time, in periods and in subgroups."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from deltac.cohort.censored import CensoredEvaluation, at_horizon, require_rows
from deltac.cohort.data import Roles
from deltac.cohort.evaluation import AtHorizon
from deltac.cohort.periods import Periods, periods_of
from deltac.cohort.report import Section
from deltac.cohort.subgroups import Subgroups, common_limits, group_fitters
from deltac.errors import DeltacError, InputError, option
from deltac.estimators.inputs import Labelled
from deltac.estimators.survival.analysis import SurvivalAnalysis
from deltac.estimators.survival.cautions import cautions, design_notes
from deltac.estimators.survival.frame import Fit
from deltac.estimators.survival.methods import METHODS
from deltac.estimators.survival.periods import fit_periods
from deltac.estimators.uncertainty import Contrast

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CURVE_POINTS = (8, 30)
_CURVE_SUBJECTS = 3_000_000  # points × subjects


class ScoreEvaluation(CensoredEvaluation):
    """The `Evaluation` that `evaluate` returns. With `by`, it has `subgroups`."""

    _extras = frozenset({"periods"})

    def __init__(
        self,
        analysis: SurvivalAnalysis,
        roles: Roles,
        level: float,
        file: str,
        groups: tuple[str, Labelled] | None,
    ) -> None:
        require_rows(analysis)
        fitter = analysis.fitter()
        parts, fits = group_fitters(analysis, *groups) if groups else {}, []
        for asked in analysis.horizons:
            chosen = asked == "auto" or fitter.outcome.entry is not None
            limits = common_limits(parts.values() if chosen else [], asked)
            fits.append(replace(fitter, limits=limits).at(asked))
        super().__init__(analysis, roles, fitter, fits, level, file)
        self.subgroups = groups and Subgroups(self, analysis, groups[0], parts, (fitter, fits))

    def periods(self, score: str, reference: str) -> Periods:
        """One score less another, in three periods with equal numbers of events.

        The result has a `table`, `pvalue_any` for whether the scores differ at any time, and
        `pvalue_change` for whether the advantage changes. It is always by the IPCW jackknife, up to
        the last horizon.
        """
        pair = self._place(score), self._place(reference)
        return periods_of(self._period_fits, self.scores, pair, self.level)

    def plot_data(self, reference: str | None = None, pairs: str = "first") -> pd.DataFrame:
        """Estimates and differences against the horizon, and each difference by period.

        `part` is "curve" or "period". The errors are the jackknife's, whatever the method.
        """
        chosen = self._pairs(reference, pairs)
        frames = [each.estimates(self.scores, self.level) for each in self._curve]
        frames += [each.contrasts(self.scores, chosen, self.level) for each in self._curve]
        frames = [frame.assign(part="curve") for frame in frames]
        with suppress(DeltacError):  # too few events for periods, or an AUC
            tables = (self.periods(self.scores[a], self.scores[b]).table for a, b in chosen)
            frames += [
                table.rename(columns={"end": "horizon"}).assign(part="period") for table in tables
            ]
        values = pd.concat(
            [f.rename(columns={"delta": "estimate"}) for f in frames], ignore_index=True
        )
        return values.reindex(
            columns=[
                "part",
                "score",
                "reference",
                "start",
                "horizon",
                "estimate",
                "se",
                "low",
                "high",
            ]
        )

    def paragraph(self) -> str:
        return self._paragraph(by=self.subgroups.by if self.subgroups else "")

    @cached_property
    def _period_fits(self) -> list[Fit]:
        if self.measure != "c":
            raise InputError(
                f"Periods divide the pairs of a C index. For an AUC, give {option('horizon')} "
                "several times."
            )
        fitter, last = self._fitter.using("ipcw_jackknife"), self._latest.horizon[0]
        if not METHODS[self._analysis.settings.method].ipcw:  # the late weights would swamp it
            last = min(last, fitter.window("auto").horizon[0])
        else:
            fitter = fitter.starting(self._latest.since)
        return fit_periods(fitter, float(last))

    @cached_property
    def _curve(self) -> list[AtHorizon]:
        ipcw = METHODS[self._analysis.settings.method].ipcw
        fitter = self._fitter.using("ipcw_jackknife" if ipcw else "harrell_jackknife", np.inf)
        fitter = fitter.starting(self._latest.since)
        frame = fitter.frame(self._latest)
        usable = frame.cohort.timeline.time[frame.c_pairs.weight > 0]
        points = np.clip(_CURVE_SUBJECTS // fitter.outcome.time.size, *_CURVE_POINTS)
        shares = np.linspace(0.1, 1 if self.measure == "c" else 0.95, points)
        curve = []
        used = {each.horizon: each for each in self._results if not np.isnan(each.horizon)}
        known = used if self._analysis.settings.method == fitter.settings.method else {}
        times = np.quantile(usable, shares, method="inverted_cdf")
        for time in np.unique([*times, *used]).tolist():
            with suppress(DeltacError):  # too few events so early
                curve.append(
                    known.get(time) or at_horizon(self._analysis, fitter, fitter.at(time), time)
                )
        return curve or self._results

    def _draw(self, drawing: "Figure", **options: Any) -> None:
        from deltac.cohort.plots import against_horizon

        marks = [each.horizon for each in self._results]
        unit = self._analysis.subjects.unit.label
        against_horizon(drawing, self.plot_data(**options), self.measure, marks, unit, self.level)

    def _notes(self, pairs: list[Contrast]) -> list[str]:
        warnings = [
            *design_notes(self._analysis.subjects, self._fitter),
            *cautions(self._fitter, self._latest, pairs),
            *self._short_follow_up(),
        ]
        in_groups = self.subgroups.notes_on(pairs) if self.subgroups else []
        return [*super()._notes(pairs), *self._bound_notes(pairs), *warnings, *in_groups]

    def _sections(self, pairs: list[Contrast], periods: bool = False) -> list[Section]:
        sections = self.subgroups.sections(pairs) if self.subgroups else []
        if periods and not pairs:
            raise InputError(f"{option('periods', True)} compares scores, so it needs two.")
        if periods:
            names = self.scores
            sections += Periods.sections([self.periods(names[a], names[b]) for a, b in pairs])
        return sections
