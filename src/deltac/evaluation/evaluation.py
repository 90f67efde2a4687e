"""What every analysis of a table gives back."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from deltac.errors import InputError, option
from deltac.estimators.fit import Fit
from deltac.estimators.uncertainty import Contrast
from deltac.evaluation import over_time, planning, sections, tables
from deltac.evaluation.analysis import Analysis
from deltac.evaluation.calibration import calibration
from deltac.evaluation.cutoffs import Cutoffs, Levels
from deltac.evaluation.decisions import decision_curve
from deltac.evaluation.modelling import wording
from deltac.evaluation.modelling.fitted import FittedModels
from deltac.evaluation.notes import notes_on
from deltac.evaluation.panels import Panels, panel_values
from deltac.evaluation.paragraph import Paragraph
from deltac.evaluation.records import records
from deltac.evaluation.report import Report, Section
from deltac.evaluation.subgroups import Subgroups

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Evaluation:
    """Several scores' or models' results on one cohort. Print it, or leave it last in a cell.

    Its display and figures show each later model less the earlier one, but each earlier score less
    the later one.

    Attributes:
        estimates: A DataFrame of score, horizon, estimate, se, df, low, high and measure.
        covariance: The estimates' covariance matrix; for several horizons or measures, one below
            the other.
        horizon: The time used; None if there is none, and a list if there are several.
        heading: What is estimated, in words.
        notes: What was left out, and cautions.
        left_out: For each column, the rows that were left out for lacking it.
        subgroups: With `by`, the `Subgroups`.
    """

    def __init__(
        self,
        analysis: Analysis,
        inputs: Sequence[str],
        levels: Levels,
        models: FittedModels | None = None,
    ) -> None:
        """No output may replace one of the `inputs`."""
        self._analysis, self._levels, self._models = analysis, levels, models
        self._inputs = list(filter(None, inputs))
        request, observed, latest = analysis.request, analysis.observed, analysis.latest
        self.scores, self.level, self.left_out = analysis.names, request.level, observed.left_out
        self.measure = _one_or_list([measure.name for measure in request.measures])
        self.design = analysis.source.design(request)
        self.advice = observed.advice(request, latest, [fit for _, fit in analysis.at(latest)])
        self.subgroups = Subgroups(analysis) if observed.by is not None else None

    @cached_property
    def estimates(self) -> pd.DataFrame:
        return tables.stacked(
            tables.estimates(each, self.scores, self.level) for each in self._analysis.results
        )

    def contrasts(
        self, reference: str | None = None, pairs: str = "all", margin: float | None = None
    ) -> pd.DataFrame:
        """Differences between scores, with Holm's adjustment over those of one horizon and measure.

        Args:
            reference: Give each other score less this one.
            pairs: With no reference: "all" for every pair, the earlier less the later, or "first"
                for the first score less each other.
            margin: Make `pvalue` the one-sided test of non-inferiority: that `score` is not worse
                than `reference` by this much or more.
        """
        chosen, results = self._analysis.pairs(reference, pairs), self._analysis.results
        tables.check_margin(margin, results)
        return tables.stacked(
            tables.contrasts(each, self.scores, chosen, self.level, margin) for each in results
        )

    @cached_property
    def covariance(self) -> pd.DataFrame:
        return tables.covariance(self._analysis.results, self.scores)

    @property
    def horizon(self) -> Any:
        return _one_or_list([None if np.isinf(w.time) else w.time for w in self._analysis.windows])

    @property
    def heading(self) -> str:
        return "\n".join(sections.heading(self._analysis, each) for each in self._analysis.windows)

    @property
    def notes(self) -> list[str]:
        return self._notes(self._shown_pairs(None, None))

    def calibration(self, groups: int = 10) -> pd.DataFrame:
        """Observed against predicted risk, for each score and horizon.

        `part` is "curve" for a logistic regression on a restricted cubic spline of the risk's
        logit, "group" for so many groups of equal size, or "spread" for the `share` of the cohort
        in each bin of risk. `ici`, the integrated calibration index, is the mean distance between
        the curve and the risks.
        """
        return calibration(self._analysis, groups)

    def decision_curve(
        self, thresholds: Any = None, reference: str | None = None, pairs: str = "first"
    ) -> pd.DataFrame:
        """The net benefit of each score, of "treat all" and of "treat none", and the differences.

        The thresholds are by default 0.01 to 0.99. A difference's row has a `reference`.
        """
        return decision_curve(self._analysis, thresholds, self._shown_pairs(reference, pairs))

    def accuracy(
        self, cutoffs: Any, reference: str | None = None, pairs: str = "first"
    ) -> pd.DataFrame:
        """Sensitivity, specificity and the positive and negative predictive values (ppv, npv).

        A score is positive at the cut-off and beyond it, towards risk or disease. The paired
        differences follow, in rows that have a `reference`. `tp`, `fp`, `fn` and `tn` count the
        rows whose status is known. Intervals are the jackknife's, with the design's weights and
        clusters.

        Args:
            cutoffs: One or more for every score, or a mapping by score. For an ordered category
                they are its levels, and for a model they are risks.
            reference: As for `contrasts`.
            pairs: As for `contrasts`.
        """
        return self._cutoffs().accuracy(cutoffs, self._shown_pairs(reference, pairs))

    def roc(self) -> pd.DataFrame:
        """Each score's sensitivity and specificity at each of its values, with intervals.

        In a large sample the intervals are at evenly spread points only: 1,000, falling to 20.
        Cross-validated and imputed curves have at most 100 points.
        """
        return self._cutoffs().roc()

    def integrated(self, reference: str | None = None, pairs: str = "all") -> pd.DataFrame:
        """The mean Brier score from the first horizon to the last, by the trapezoid rule.

        The paired differences follow, in rows that have a `reference`.
        """
        start, result = over_time.integrated(self._analysis)
        rows = tables.both(result, self.scores, self._shown_pairs(reference, pairs), self.level)
        table = tables.stacked(rows)
        table.insert(2, "start", start)
        return table

    def periods(self, score: str, reference: str) -> over_time.Periods:
        """One score's C index less another's, in three periods with equal numbers of events.

        It is always by the IPCW jackknife, up to the last horizon.
        """
        pair = self._analysis.place(score), self._analysis.place(reference)
        return over_time.periods_of(self._period_fit, self.scores, pair, self.level)

    def optimism(self, reference: str | None = None, pairs: str = "all") -> pd.DataFrame:
        """For models: each estimate and difference beside its value in sample, and how far splits
        move it. On a second cohort the gap is a `drop`, as the cohorts may differ too."""
        return self._fitted().optimism(self._analysis, self._shown_pairs(reference, pairs))

    @property
    def coefficients(self) -> pd.DataFrame:
        """Those of each Cox model, fitted to the whole cohort, with their errors."""
        return self._fitted().coefficients

    @property
    def likelihood_ratio(self) -> pd.DataFrame:
        """For each pair of nested Cox models. Empty with weights, clusters or imputations."""
        return self._fitted().likelihood_ratio

    @property
    def predictions(self) -> pd.DataFrame:
        """Each model's risk by each horizon, or its rank score, under the table's own index: out
        of fold in the first split, beside the `fold`; or in the second cohort."""
        return self._fitted().predictions

    @property
    def splits(self) -> pd.DataFrame:
        """Each model's estimate in each split; empty with a second cohort."""
        return self._fitted().splits(self._analysis)

    def sample_size(
        self,
        delta: float,
        power: float = 0.8,
        alpha: float | None = None,
        scores: Sequence[str] | None = None,
        margin: float | None = None,
    ) -> int:
        """The subjects, or clusters, that a study like this pilot needs to detect a difference.

        The variance is taken to fall as 1/n, with the pilot's censoring and horizon. Models are
        taken to stay as good as they are.

        Args:
            delta: The true difference to detect. With a margin, the true advantage, often 0.
            power: The chance of detecting it.
            alpha: The level: two-sided 0.05 by default, or one-sided 0.025 with a margin.
            scores: The two scores. By default, and with several horizons, the hardest case.
            margin: Plan to show non-inferiority within this.
        """
        analysis = self._analysis
        pairs = (
            analysis.pairs(None, "all") if scores is None else [tuple(map(analysis.place, scores))]
        )
        return planning.sample_size(analysis, pairs, delta, power, alpha, margin)

    def report(
        self,
        reference: str | None = None,
        pairs: str | None = None,
        digits: int | None = None,
        sample_size: float | None = None,
        power: float = 0.8,
        paragraph: bool = False,
        *,
        margin: float | None = None,
        periods: bool = False,
        cutoffs: Any = None,
        integrated: bool = False,
    ) -> Report:
        """The tables and notes, to print, `save` or turn `to_dict`.

        Args:
            reference: As for `contrasts`.
            pairs: As for `contrasts`. By default all, or the first's if there are over four scores.
            digits: Decimals shown: by default 4, or 3 in a table of several measures.
            sample_size: A difference for which to add the sample size, at this `power`.
            power: As for `sample_size`.
            paragraph: Add the methods paragraph.
            margin: As for `contrasts`.
            periods: Add each difference by period.
            cutoffs: Add the `accuracy` at these.
            integrated: Add the integrated Brier score.
        """
        analysis, chosen = self._analysis, self._shown_pairs(reference, pairs)
        tables.check_margin(margin, analysis.results)
        shown, notes = sections.results(analysis, chosen, margin), self._notes(chosen)
        facts = records(analysis, chosen, margin)
        if margin is not None:
            notes.append(
                "The main differences' p-values are one-sided, for non-inferiority: a small one "
                f"shows that the first of the two is not worse than the second by {margin:g} or "
                "more."
            )
        if sample_size is not None:
            alpha = (1 - self.level) / (1 if margin is None else 2)
            facts["sample_size"] = self.sample_size(sample_size, power, alpha, margin=margin)
            notes.append(
                planning.in_words(analysis, sample_size, power, margin, facts["sample_size"])
            )
        if paragraph:
            facts["paragraph"] = self.paragraph(margin)
        if integrated:
            table = self.integrated(reference, pairs or "first")
            heading = (
                f"Integrated Brier score from {table['start'][0]:.6g} to {analysis.latest.time:.6g}"
            )
            shown.append(Section("integrated", heading, table.drop(columns="start")))
        if cutoffs is not None:
            shown += sections.accuracy(analysis, self._cutoffs().accuracy(cutoffs, chosen))
        shown += wording.sections(self._models, analysis, chosen) if self._models else []
        shown += self.subgroups.sections(chosen) if self.subgroups else []
        shown += over_time.period_sections(self._periods(chosen)) if periods else []
        return Report(shown, notes, facts, self.level, digits, self._inputs)

    def save(self, path: str | os.PathLike[str], **options: Any) -> None:
        """Write the `report` as .csv, .md, .tex or .xlsx."""
        self.report(**options).save(path)

    @property
    def panels(self) -> list[str]:
        """Those that `plot` draws unless it is told what to `show`."""
        return self._panels().usual()

    def plot_data(
        self, reference: str | None = None, pairs: str = "first", show: Any = None
    ) -> pd.DataFrame:
        """The values that `plot` draws. If it has several panels, `panel` names each row's."""
        chosen = self._shown_pairs(reference, pairs)
        return panel_values(self._panels(), show, chosen)

    def plot(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        show: Any = None,
        reference: str | None = None,
        pairs: str = "first",
        xlabel: str | None = None,
        ylabel: str | None = None,
    ) -> "Figure":
        """A matplotlib figure, saved as .png, .pdf or .svg if asked.

        Args:
            path: The file.
            show: One or more of horizon, periods, roc, calibration, decision, forest and models.
                By default, those that go with the measures, or the forest plot with `by`.
            reference: As for `contrasts`.
            pairs: As for `contrasts`.
            xlabel: In place of the figure's own.
            ylabel: Likewise.
        """
        from deltac.evaluation import plots  # matplotlib is slow to import

        with plots.canvas(path, self._inputs) as drawing:
            plots.draw(drawing, self._panels(), show, self._shown_pairs(reference, pairs))
            plots.relabel(drawing, xlabel, ylabel)
        return drawing

    def paragraph(self, margin: float | None = None) -> str:
        """The methods, with references and the version, ready for a manuscript."""
        analysis, text = self._analysis, Paragraph()
        if self._models:
            wording.explain(self._models, text)
        analysis.source.explain(text)
        analysis.observed.describe(
            text, analysis.request, list(map(analysis.leading, analysis.windows))
        )
        if self.subgroups:
            self.subgroups.explain(text)
        return text.finish(self.level, analysis.request.measures, len(self.scores), margin)

    def __repr__(self) -> str:
        return str(self.report())

    def _repr_html_(self) -> str:
        return self.report()._repr_html_()

    def _shown_pairs(self, reference: str | None, pairs: str | None) -> list[Contrast]:
        """A later model less an earlier one is the gain from what it adds."""
        chosen = self._analysis.pairs(reference, pairs)
        later_first = reference is None and self._models is not None
        return [pair[::-1] for pair in chosen] if later_first else chosen

    def _notes(self, pairs: list[Contrast]) -> list[str]:
        notes = notes_on(self._analysis, self.advice, pairs)
        notes += wording.notes(self._models, self._analysis) if self._models else []
        return notes + (self.subgroups.notes_on(pairs) if self.subgroups else [])

    def _fitted(self) -> FittedModels:
        if self._models is None:
            raise InputError("Fixed scores have no fitted models. See deltac.compare_models.")
        return self._models

    def _cutoffs(self) -> Cutoffs:
        return Cutoffs(self._analysis, self._levels)

    @cached_property
    def _period_fit(self) -> Fit:
        return over_time.fit_periods(self._analysis)

    def _periods(self, pairs: Sequence[Contrast]) -> list[over_time.Periods]:
        if not pairs:
            raise InputError(f"{option('periods', True)} compares scores, so it needs two.")
        return [self.periods(self.scores[a], self.scores[b]) for a, b in pairs]

    def _panels(self) -> Panels:
        return Panels(self._analysis, self._cutoffs, self._periods, self.subgroups, self._models)


def _one_or_list(values: list[Any]) -> Any:
    return values if len(values) > 1 else values[0]
