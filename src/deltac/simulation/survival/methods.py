"""The built-in methods of a survival study, each a call of the library on a batch."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from deltac.estimators.names import SURVIVAL_LABELS
from deltac.simulation.kinds import Batch, Estimates, Method
from deltac.simulation.targets import X_LESS_Y, Target

_DESIGN_OPTIONS: dict[str, Any] = {
    "ignore": [],
    "censoring_covariates": [],
    "censoring_curve": "auto",
    "since": "auto",
    "horizon": "",  # the cell's
}


def _estimate(batch: Batch, targets: Sequence[Target], **options: Any) -> list[Estimates]:
    from deltac.simulation.survival.library import estimate  # loads numba

    return estimate(batch, targets, **options)


def _periods(batch: Batch, targets: Sequence[Target], **options: Any) -> list[Estimates]:
    from deltac.simulation.survival.library import period_tests  # loads numba

    return period_tests(batch, targets, **options)


def _fitted(batch: Batch, targets: Sequence[Target], **options: Any) -> list[Estimates]:
    from deltac.simulation.survival.fitted_models import compare_fitted  # loads numba

    found: dict[str, Any] = compare_fitted(batch, **options)
    return [Estimates(np.isnan(found["pvalue"]), found["delta"], **found)]


def _nanoseconds(fixed: float, a_draw: float, options: Mapping[str, Any]) -> float:
    extras = 3000 * bool(options["censoring_covariates"]) + 100 * bool(options.get("refit_cox"))
    return fixed + a_draw * options.get("draws", 0) + extras


def _estimator(name: str, nanoseconds_a_draw: float = 0, **options: Any) -> Method:
    return Method(
        SURVIVAL_LABELS[name],
        partial(_estimate, method=name),
        _DESIGN_OPTIONS | options,
        partial(_nanoseconds, 45, nanoseconds_a_draw),
        only_c=name not in ("ipcw_jackknife", "ipcw_analytic"),
    )


def _period_test(label: str, pvalue: str, distance: Callable[[Sequence[float]], float]) -> Method:
    return Method(
        label,
        partial(_periods, pvalue=pvalue),
        _DESIGN_OPTIONS,
        partial(_nanoseconds, 120, 0),
        serves=lambda target: target.second is not None,
        only_c=True,
        distance_from_null=distance,
    )


def _fitted_models(label: str, in_sample: bool, nanoseconds: float, **options: Any) -> Method:
    return Method(
        label,
        partial(_fitted, in_sample=in_sample),
        {"base": [], "added": [], **options},
        lambda chosen: nanoseconds,
        serves=lambda target: target == X_LESS_Y,
    )


BUILT_IN_METHODS = {
    **{name: _estimator(name) for name in SURVIVAL_LABELS},
    "harrell_bootstrap": _estimator("harrell_bootstrap", 20, draws=1000),
    "ipcw_perturbation": _estimator(
        "ipcw_perturbation", 0.125, draws=1000, refit_cox=False, lagged_hazard=False
    ),
    "periods_any": _period_test(
        "The scores differ in some period", "pvalue_any", lambda deltas: np.abs(deltas).max()
    ),
    "periods_change": _period_test("The advantage changes", "pvalue_change", np.ptp),
    "cross_validated": _fitted_models("Cox models, cross-validated", False, 200_000, folds=5),
    "in_sample": _fitted_models("Cox models, in sample", True, 15_000),
}
