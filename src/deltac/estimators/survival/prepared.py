"""A cohort with its timeline, ranks and censoring weights, each found once and when needed."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from deltac.errors import NoComparablePairsError
from deltac.estimators.arrays import Flags, Floats, Indices
from deltac.estimators.curves import Curves, Prediction
from deltac.estimators.design_matrix import design_matrix
from deltac.estimators.once import once
from deltac.estimators.sorting import renumbered
from deltac.estimators.survival import ranks, strata
from deltac.estimators.survival.censoring import Censoring, IgnoredCensoring
from deltac.estimators.survival.censoring.cox import CoxCensoring
from deltac.estimators.survival.censoring.kaplan_meier import KaplanMeier
from deltac.estimators.survival.censoring.shared import SharedCensoring
from deltac.estimators.survival.cohort import CENSORED, Cohort
from deltac.estimators.survival.timeline import SortedTimes, Timeline, arrange, sort_times
from deltac.estimators.survival.times import tolerance

_VARIANTS_KEPT = 6


class Prepared:
    """Each of its variants is made once, and takes over the work that still holds for it."""

    def __init__(
        self, cohort: Cohort, ipcw: bool = True, workers: int = 1, whole: Cohort | None = None
    ) -> None:
        self.cohort, self.ipcw, self.workers = cohort, ipcw, workers
        self.whole = whole or cohort  # before a window left anyone out
        self.latest_statuses: Any = None  # kept by `Statuses`, for the other measures at that time
        self._variants: dict[Any, Prepared] = {}

    @once
    def sorted_times(self) -> SortedTimes:
        return sort_times(self.cohort)

    @once
    def blocking(self) -> Indices | None:
        """The groups within which pairs stay: strata, crossed with any folds."""
        stratum, fold = self.cohort.stratum, self.cohort.fold
        if stratum is None or fold is None:
            return fold if stratum is None else stratum
        return renumbered(stratum * (fold.max() + 1) + fold)

    @once
    def timeline(self) -> Timeline:
        return arrange(self.cohort, self.blocking, self.sorted_times)

    @once
    def censoring(self) -> Censoring:
        if not self.ipcw:
            return IgnoredCensoring(self.timeline)
        own = self.censoring_by_curve
        return SharedCensoring(self.timeline, own) if self._shares_curves else own

    @once
    def censoring_by_curve(self) -> Censoring:
        """On a timeline with a group for each censoring curve."""
        cohort = self.cohort
        if self._shares_curves:
            curve = cohort.stratum if cohort.curve is None else cohort.curve
            line = arrange(cohort, curve, self.sorted_times)
        else:
            line = self.timeline
        if cohort.censoring_covariates and line.censored.any():
            return CoxCensoring(line, *design_matrix(cohort.censoring_covariates))
        return KaplanMeier(line)

    @once
    def kaplan_meier(self) -> KaplanMeier:
        """For the groups that have a censoring curve each, whichever estimator gave the weights."""
        fitted = self.censoring.fitted
        return fitted if isinstance(fitted, KaplanMeier) else KaplanMeier(fitted.timeline)

    @once
    def spans(self) -> strata.Spans:
        return strata.spans(self.kaplan_meier, self.cohort.entry)

    @property
    def _shares_curves(self) -> bool:
        return self.cohort.curve is not None or self.cohort.fold is not None

    @once
    def curves(self) -> list[Curves]:
        return [each for each in self.cohort.predictions.values() if isinstance(each, Curves)]

    def scores_at(self, time: float) -> list[Floats]:
        """In the order of the input."""
        predictions = self.cohort.predictions.values()
        return [each.score_at(time) if isinstance(each, Curves) else each for each in predictions]

    def ranks_at(self, time: float) -> Indices:
        """Scores × replicates × places."""
        return self._rank(self.scores_at(time)) if self.curves else self._fixed_ranks

    @once
    def _fixed_ranks(self) -> Indices:
        return self._rank(self.scores_at(0.0))

    def _rank(self, scores: list[Floats]) -> Indices:
        return ranks.by_place(scores, self.blocking, self.timeline.order, self.workers)

    def weighted(self, ipcw: bool) -> "Prepared":
        """With or without weights for censoring."""
        if ipcw == self.ipcw:
            return self
        shared = "sorted_times", "timeline", "_fixed_ranks"
        return self._variant(("ipcw", ipcw), lambda: self.cohort, shared, ipcw)

    def followed_at(self, start: float) -> Flags:
        time = self.cohort.time[0]
        followed = time >= start - tolerance(start, np.quantile(time, 0.9))
        if followed.sum() < 2:
            raise NoComparablePairsError(
                f"No comparable pairs: fewer than two subjects are followed from {start:g} on."
            )
        return followed

    def since(self, start: float | None) -> "Prepared":
        """Those who are still followed then."""
        if start is None:
            return self
        return self._variant(
            ("since", start), lambda: self.cohort.take((0, self.followed_at(start)))
        )

    def sharing(self, small: Flags | None) -> "Prepared":
        """With one censoring curve for all the `small` strata."""
        if small is None or small.sum() < 2:
            return self

        def regrouped() -> Cohort:
            return self.cohort._replace(curve=strata.shared_curves(self.cohort.stratum, small))

        shared = "sorted_times", "timeline", "_fixed_ranks"
        return self._variant(("sharing", small.tobytes()), regrouped, shared)

    def unstratified(self) -> "Prepared":
        """The outcomes alone, as one group."""

        def outcomes() -> Cohort:
            return self.cohort._replace(
                predictions={}, stratum=None, fold=None, curve=None, censoring_covariates={}
            )

        return self._variant("unstratified", outcomes, ("sorted_times",))

    def cut_at(self, at: float) -> "Prepared":
        """With delayed entry, the controls must be told from those who enter after that time."""
        cohort = self.cohort
        if cohort.entry is None or np.isnan(at):
            return self
        rounding = tolerance(at, np.quantile(cohort.time, 0.9))
        later, entered = cohort.time > at + rounding, cohort.entry < at - rounding
        time = np.where(later & entered, at, cohort.time)
        status = np.where(later, np.uint8(CENSORED), cohort.status)
        return self._like(cohort._replace(time=time, status=status), ())

    def scoring(
        self, predictions: Mapping[str, Prediction], fold: Indices | None = None
    ) -> "Prepared":
        """With other predictions, which may come from a fit for each `fold`."""
        shared = ["sorted_times", "censoring_by_curve"]
        if fold is None and self.cohort.fold is None:
            shared += ["timeline", "censoring", "kaplan_meier"]
        return self._like(self.cohort._replace(predictions=predictions, fold=fold), shared)

    def _variant(
        self, key: Any, make: Callable[[], Cohort], shared: Any = (), ipcw: bool | None = None
    ) -> "Prepared":
        if key not in self._variants:
            if len(self._variants) == _VARIANTS_KEPT:
                del self._variants[next(iter(self._variants))]
            self._variants[key] = self._like(make(), shared, ipcw)
        return self._variants[key]

    def _like(self, cohort: Cohort, shared: Any, ipcw: bool | None = None) -> "Prepared":
        other = Prepared(cohort, self.ipcw if ipcw is None else ipcw, self.workers, self.whole)
        vars(other).update({name: vars(self)[name] for name in shared if name in vars(self)})
        return other
