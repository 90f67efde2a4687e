"""The built-in methods of a survival study, each a call of the library on a batch."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from deltac.errors import ConfigError, suggestion
from deltac.estimators.names import SURVIVAL_LABELS
from deltac.simulation.cells import Columns
from deltac.simulation.kinds import Batch, Method
from deltac.simulation.models import require
from deltac.simulation.survival.subjects import DESIGN_COLUMNS

_DESIGN_OPTIONS: dict[str, Any] = {
    "ignore": [],
    "censoring_covariates": [],
    "censoring_curve": "auto",
    "since": "auto",
}


def library_arguments(
    batch: Batch,
    ignore: Sequence[str] = (),
    censoring_covariates: Sequence[str] = (),
    censoring_curve: str = "auto",
    since: str = "auto",
) -> dict[str, Any]:
    """The batch as the library takes it, with each design column of the model unless ignored."""
    data = batch.data
    covariates = [name for name in data if name not in ("time", "event", "cause")]
    for option, names, known in (
        ("ignore", ignore, DESIGN_COLUMNS),
        ("censoring_covariates", censoring_covariates, covariates),
    ):
        for name in names:
            if name not in known:
                raise ConfigError(f"{option}: no column {name!r}. {suggestion(name, known)}")
    used = [name for name in DESIGN_COLUMNS if name in data and name not in ignore]
    arguments: dict[str, Any] = {name: data[name] for name in ("time", "event", "x", "y", *used)}
    if "cause" in used:
        arguments |= {"event": np.minimum(arguments.pop("cause"), 2), "competing": 2}
    if censoring_covariates:
        arguments["censoring_covariates"] = {name: data[name] for name in censoring_covariates}
    require(since in ("auto", "none"), "since must be auto or none.")
    # Only then is the truth of a window a difference of the truths up to its two ends.
    has_truth = batch.cell.measure == "c" and data.keys().isdisjoint({"cause", "strata"})
    arguments["since"] = "auto" if since == "auto" and has_truth else None
    arguments["censoring_curve"] = censoring_curve
    estimand = {"horizon": batch.cell.horizon, "measure": batch.cell.measure}
    return arguments | estimand | {"nan_policy": "omit"}  # those who are not in the sample


def _replicates(batch: Batch, design: dict[str, Any], method: str, **options: Any) -> Any:
    """The batch, which is read and sorted once for all methods, and this method's request."""
    from deltac.estimators.survival.asking import read_request  # these load numba
    from deltac.estimators.survival.batches import Replicates
    from deltac.estimators.survival.methods import read_method
    from deltac.estimators.survival.reading import Roles, read_cohort

    def read() -> tuple[Replicates, dict[str, Any]]:
        given = library_arguments(batch, **design)
        roles = Roles(**{name: given[name] for name in Roles._fields if name in given})
        cohort = read_cohort(roles, {"x": given["x"], "y": given["y"]}, nan_policy="omit")
        return Replicates(cohort, keep=True), given

    replicates, given = batch.once(repr(design), read)
    asked = given["measure"], [given["horizon"]], given["since"], given["censoring_curve"]
    return replicates, read_request(replicates.cohort, read_method(method, **options), *asked)


def _compare(batch: Batch, method: str, **options: Any) -> Columns:
    from deltac.estimators.inference import Difference  # loads numba

    design = {name: options.pop(name) for name in _DESIGN_OPTIONS if name in options}
    replicates, request = _replicates(batch, design, method, seed=batch.cell.stream(), **options)
    fit = replicates.fit(request, [(0, 1)])
    (x, y), (error,), seen = fit.estimates, fit.errors([(0, 1)]), fit.estimand
    test = Difference(x - y, error.se, error.df, fit.measure.scale.widest_difference)
    measured = {
        name: getattr(test, name) for name in ("delta", "se", "df", "pvalue", "low", "high")
    }
    automatic = {"horizon": seen.horizon} if seen.automatic else {}
    automatic |= {} if seen.since is None else {"since": seen.since}
    return {"c_x": x, "c_y": y, "last_event_time": seen.last_event_time} | measured | automatic


def _periods(batch: Batch, pvalue: str, **design: Any) -> Columns:
    require(batch.cell.measure == "c", "Periods divide the pairs of a C index.")
    replicates, request = _replicates(batch, design, "ipcw_jackknife")
    tests = batch.once(("periods", repr(design)), lambda: replicates.period_tests(request))
    return {"pvalue": tests[pvalue]} | {k: tests[k] for k in ("horizon", "last_event_time")}


def _nanoseconds(fixed: float, a_draw: float, options: Mapping[str, Any]) -> float:
    return fixed + a_draw * options.get("draws", 0) + 3000 * bool(options["censoring_covariates"])


def _fitted(batch: Batch, **options: Any) -> Columns:
    from deltac.simulation.survival.fitted_models import compare_fitted  # loads numba

    return compare_fitted(batch, **options)


def _comparison(name: str, nanoseconds_a_draw: float = 0, **options: Any) -> Method:
    return Method(
        SURVIVAL_LABELS[name],
        partial(_compare, method=name),
        _DESIGN_OPTIONS | options,
        partial(_nanoseconds, 45, nanoseconds_a_draw),
    )


def _period_test(label: str, pvalue: str, distance: Callable[[list[float]], float]) -> Method:
    return Method(
        label,
        partial(_periods, pvalue=pvalue),
        _DESIGN_OPTIONS,
        partial(_nanoseconds, 120, 0),
        tests="periods",
        distance_from_null=lambda truth: distance(truth["periods"]),
    )


METHODS = {
    **{name: _comparison(name) for name in SURVIVAL_LABELS},
    "harrell_bootstrap": _comparison("harrell_bootstrap", 20, draws=1000),
    "ipcw_perturbation": _comparison(
        "ipcw_perturbation", 0.125, draws=1000, refit_cox=False, lagged_hazard=False
    ),
    "periods_any": _period_test(
        "The scores differ in some period", "pvalue_any", lambda deltas: np.abs(deltas).max()
    ),
    "periods_change": _period_test("The advantage changes", "pvalue_change", np.ptp),
    "cross_validated": Method(
        "Cox models, cross-validated",
        partial(_fitted, in_sample=False),
        {"base": [], "added": [], "folds": 5},
        lambda chosen: 200_000,
    ),
    "in_sample": Method(
        "Cox models, in sample",
        partial(_fitted, in_sample=True),
        {"base": [], "added": []},
        lambda chosen: 15_000,
    ),
}
