"""The methods by name, and which options and designs each can serve."""

from collections.abc import Callable
from typing import Any, NamedTuple

from deltac.errors import InputError, option
from deltac.estimators.inputs import check_choice, check_count
from deltac.estimators.survival.pairs import Pairs
from deltac.estimators.survival.strata import CENSORING_CURVES
from deltac.estimators.survival.subjects import Subjects
from deltac.estimators.survival.times import Horizon
from deltac.estimators.survival.variance import PERTURBATION_OPTIONS, Resampling
from deltac.estimators.survival.variance.bootstrap import bootstrap
from deltac.estimators.survival.variance.derivatives import analytic
from deltac.estimators.survival.variance.jackknife import jackknife
from deltac.estimators.survival.variance.kang import kang
from deltac.estimators.survival.variance.perturbation import perturbation
from deltac.estimators.threads import count_workers
from deltac.estimators.uncertainty import Errors

MAX_RESAMPLED = 10**10  # subjects × draws
MEASURES = {"c": "C index", "auc": "AUC"}
_WORTH_A_THREAD = 50_000  # subjects × draws


class SurvivalMethod(NamedTuple):
    ipcw: bool
    errors: Callable[[Pairs, Resampling], Errors]
    serves_designs: bool = False
    resamples: bool = False


METHODS = {
    "harrell_kang": SurvivalMethod(False, kang),
    "harrell_jackknife": SurvivalMethod(False, jackknife, serves_designs=True),
    "harrell_bootstrap": SurvivalMethod(False, bootstrap, resamples=True),
    "ipcw_analytic": SurvivalMethod(True, analytic, serves_designs=True),
    "ipcw_perturbation": SurvivalMethod(True, perturbation, resamples=True),
    "ipcw_jackknife": SurvivalMethod(True, jackknife, serves_designs=True),
}


class Settings(NamedTuple):
    """What to estimate, and how."""

    method: str = "ipcw_jackknife"
    measure: str = "c"
    resampling: Resampling = Resampling()
    workers: int = 1
    since: Any = "auto"
    censoring_curve: str = "auto"

    def checked(self, subjects: Subjects) -> "Settings":
        """With the number of threads that these subjects repay."""
        check_choice("method", self.method, METHODS)
        check_choice("measure", self.measure, MEASURES)
        check_choice("censoring_curve", self.censoring_curve, CENSORING_CURVES)
        self._check_design(subjects.design.in_use)
        self._check_resampling(subjects.outcome.time.shape[1])
        draws = self.resampling.draws if METHODS[self.method].resamples else 1
        workers = 1 if self.workers == 1 else count_workers(self.workers)
        small = subjects.outcome.time.size * draws < _WORTH_A_THREAD
        return self._replace(workers=1 if small else workers, since=self._since(subjects))

    def horizon(self, subjects: Subjects, given: Any) -> Horizon:
        if isinstance(given, str) and given == "default":
            return "auto" if METHODS[self.method].ipcw else None
        horizon = subjects.unit.horizon(given)
        if horizon is None and self.measure == "auc":
            raise InputError(f"{option('measure', 'auc')} needs a horizon: a time, or auto.")
        if isinstance(horizon, float) and isinstance(self.since, float) and self.since > horizon:
            raise InputError(f"{option('since', self.since)} is past the horizon of {horizon:g}.")
        return horizon

    def _since(self, subjects: Subjects) -> Horizon:
        try:
            return subjects.unit.horizon(self.since)
        except InputError as error:
            raise InputError(str(error).replace("horizon", "since")) from None

    def _check_design(self, in_use: list[str]) -> None:
        method = METHODS[self.method]
        asked = {option(name): name == "censoring_covariates" for name in in_use}
        if self.measure == "auc":
            asked[option("measure", "auc")] = True
        for name, needs_ipcw in asked.items():
            if not method.serves_designs or (needs_ipcw and not method.ipcw):
                other = "ipcw_jackknife" if method.ipcw or needs_ipcw else "harrell_jackknife"
                raise InputError(
                    f"{self.method} is not valid with {name}. Use {option('method', other)}."
                )
        if {"entry", "censoring_covariates"} <= set(in_use):
            raise InputError(
                f"{option('entry')} and {option('censoring_covariates')} cannot be combined: the "
                f"weights would need a model of entry too. Use {option('strata')} instead."
            )

    def _check_resampling(self, n: int) -> None:
        for name in PERTURBATION_OPTIONS:
            if getattr(self.resampling, name) and self.method != "ipcw_perturbation":
                raise InputError(f"{name} belongs to ipcw_perturbation, not to {self.method}.")
        if not METHODS[self.method].resamples:
            return
        draws = self.resampling.draws
        check_count("draws", draws, 2, 100_000)
        check_count("seed", self.resampling.seed, 0)
        if n * int(draws) > MAX_RESAMPLED:
            raise InputError(
                f"{n:,} subjects × {draws:,} draws is past the limit of {MAX_RESAMPLED:,}. "
                "Use a jackknife method, which needs no draws."
            )
