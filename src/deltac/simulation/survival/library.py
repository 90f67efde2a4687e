"""A batch of replicates, or a population, put through the library. Importing this loads numba."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from deltac.errors import ConfigError, suggestion
from deltac.estimators.arrays import Floats
from deltac.estimators.measures import MEASURES
from deltac.estimators.request import Method, Request
from deltac.estimators.survival.asking import read_request
from deltac.estimators.survival.batches import Replicates
from deltac.estimators.survival.methods import read_method
from deltac.estimators.survival.reading import Roles, read_cohort
from deltac.simulation.cells import Cell, Columns, Truth
from deltac.simulation.fits import contrasts_of, estimates_of
from deltac.simulation.kinds import Batch, Estimates
from deltac.simulation.models import require
from deltac.simulation.survival.subjects import DESIGN_COLUMNS
from deltac.simulation.targets import Target, scores_of

_OWN_OPTIONS = "draws", "refit_cox", "lagged_hazard"  # of the methods that resample


def described(truth: Truth, name: str) -> Truth:
    """With what the summary needs to know of the measure."""
    measure = MEASURES[name]
    widest = measure.scale.widest_difference
    return truth._replace(
        measure_label=measure.label, neutral=measure.neutral, widest_difference=widest
    )


def population_values(seen: Columns, cell: Cell) -> dict[str, Floats]:
    """A measure at the horizon, for each row of points: the library's own estimate of it."""
    scores, horizon = scores_of(cell.targets), cell.fixed_horizon
    seen = seen | {"time": np.minimum(seen["time"], 2 * horizon)}  # some may be infinite
    if MEASURES[cell.measure].needs == "risks":  # among a million risks, some round to 0 or 1
        seen |= {
            name: seen[name] + 1e-15 * (seen[name] == 0) - 1e-15 * (seen[name] == 1)
            for name in scores
        }
    points = _read(seen, scores, ignore=("entry", "cluster"))
    request = read_request(
        points.cohort,
        read_method("ipcw_analytic"),
        cell.measure,
        [horizon],
        threshold=cell.threshold,
    )
    return dict(zip(scores, points.fit(request.without_errors(), []).estimates, strict=True))


def estimate(
    batch: Batch, targets: Sequence[Target], method: str, **options: Any
) -> list[Estimates]:
    own = {name: options.pop(name) for name in _OWN_OPTIONS if name in options}
    chosen, scores = read_method(method, seed=batch.cell.stream(), **own), scores_of(targets)
    replicates, request = _asked(batch, scores, chosen, **options)
    fit = replicates.fit(request, contrasts_of(targets, scores))
    seen = fit.estimand
    window = {
        "since": np.nan if seen.since is None else seen.since,
        "horizon": np.inf if seen.horizon is None else seen.horizon,
        "last_event_time": seen.last_event_time,
    }
    return [estimates_of(fit, target, scores)._replace(**window) for target in targets]


def period_tests(
    batch: Batch, targets: Sequence[Target], pvalue: str, **options: Any
) -> list[Estimates]:
    scores, found = scores_of(targets), []
    replicates, request = _asked(batch, scores, read_method("ipcw_jackknife"), **options)
    for pair in contrasts_of(targets, scores):
        key = "periods", *scores, pair, repr(options)
        tests = batch.once(key, partial(replicates.period_tests, request, pair))
        window = {name: tests[name] for name in ("horizon", "last_event_time")}
        found.append(Estimates(np.isnan(tests[pvalue]), pvalue=tests[pvalue], **window))
    return found


def _asked(
    batch: Batch,
    scores: Sequence[str],
    method: Method,
    ignore: Sequence[str] = (),
    censoring_covariates: Sequence[str] = (),
    censoring_curve: str = "auto",
    since: str = "auto",
    horizon: Any = "",
) -> tuple[Replicates, Request]:
    """The batch, which is read and sorted once for all methods, and this method's request."""
    cell, data = batch.cell, batch.data
    require(since in ("auto", "none"), "since must be auto or none.")
    require(horizon == "" or cell.measure == "c", "only a C index takes a method's own horizon.")
    horizon = {"": cell.horizon, "none": None}.get(horizon, horizon)
    # Only then is the truth of a window a difference of the truths up to its two ends.
    has_truth = cell.measure == "c" and data.keys().isdisjoint({"cause", "strata"})
    start = "auto" if since == "auto" and has_truth else None
    design = tuple(scores), tuple(ignore), tuple(censoring_covariates)
    replicates = batch.once(design, lambda: _read(data, *design, keep=True))
    request = read_request(
        replicates.cohort,
        method,
        cell.measure,
        [horizon],
        start,
        censoring_curve,
        threshold=cell.threshold,
    )
    return replicates, request


def _read(
    data: Columns,
    scores: Sequence[str],
    ignore: Sequence[str],
    censoring_covariates: Sequence[str] = (),
    keep: bool = False,
) -> Replicates:
    """With each design column of the model, unless it is ignored."""
    covariates = [name for name in data if name not in ("time", "event", "cause")]
    _require_among("ignore", ignore, DESIGN_COLUMNS)
    _require_among("censoring_covariates", censoring_covariates, covariates)
    used = [name for name in DESIGN_COLUMNS if name in data and name not in ignore]
    roles: dict[str, Any] = {name: data[name] for name in ("time", "event", *used)}
    if "cause" in used:
        roles |= {"event": np.minimum(roles.pop("cause"), 2), "competing": 2}
    if censoring_covariates:
        roles["censoring_covariates"] = {name: data[name] for name in censoring_covariates}
    predictions = {name: data[name] for name in scores}
    # Those who are not in the sample have no time.
    return Replicates(read_cohort(Roles(**roles), predictions, nan_policy="omit"), keep)


def _require_among(option: str, names: Sequence[str], known: Sequence[str]) -> None:
    if unknown := [name for name in names if name not in known]:
        raise ConfigError(f"{option}: no column {unknown[0]!r}. {suggestion(unknown[0], known)}")
