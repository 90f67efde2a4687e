"""Two Cox models fitted to each replicate, as `compare_models` does, and their true difference."""

from collections.abc import Sequence

import numpy as np

from deltac.errors import ConfigError, DeltacError, suggestion
from deltac.estimators.arrays import Floats
from deltac.estimators.curves import Forecast
from deltac.estimators.inference import Difference
from deltac.estimators.models.absolute_risks import Grid
from deltac.estimators.models.cox import CoxModel
from deltac.estimators.models.cross_validation import FEWEST_SPLITS, cross_validate
from deltac.estimators.models.folds import random_folds
from deltac.estimators.models.terms import Terms
from deltac.estimators.request import Request, Window
from deltac.estimators.survival.asking import read_request
from deltac.estimators.survival.cohort import Cohort
from deltac.estimators.survival.fitting import fit_measure, prepare, require_result
from deltac.estimators.survival.methods import read_method
from deltac.estimators.survival.reading import Roles, read_cohort
from deltac.estimators.survival.windows import find_window
from deltac.simulation.cells import Columns
from deltac.simulation.kinds import Batch
from deltac.simulation.models import require
from deltac.simulation.survival.samples import fresh_subjects, replicate_of
from deltac.simulation.survival.subjects import DESIGN_COLUMNS

_NEW_SUBJECTS = 8192  # on whom the fitted models' true values are found
_COLUMNS = (
    *("c_x", "c_y", "delta", "se", "df", "pvalue", "low", "high"),
    *("horizon", "last_event_time", "true_c_x", "true_c_y"),
)


def compare_fitted(
    batch: Batch,
    in_sample: bool,
    base: Sequence[str] = (),
    added: Sequence[str] = (),
    folds: int = 5,
) -> Columns:
    """x is the model with the `added` covariates, and y the `base` model."""
    require(bool(base and added), "name the model's columns in the options base and added.")
    if absent := sorted({*base, *added} - batch.data.keys()):
        raise ConfigError(
            f"the model has no column {absent[0]!r}. {suggestion(absent[0], batch.data)}"
        )
    require(batch.data.keys().isdisjoint(DESIGN_COLUMNS), "fitted models take no design column.")
    values = np.full((len(batch.replicates), len(_COLUMNS)), np.nan)
    errors = np.full(len(values), None)
    for row in range(len(values)):
        try:
            values[row] = _one(batch, row, [[*base, *added], list(base)], in_sample, int(folds))
        except DeltacError as error:
            errors[row] = str(error)
    return dict(zip(_COLUMNS, values.T, strict=True)) | {"error": errors}


def _one(
    batch: Batch, row: int, terms: list[list[str]], in_sample: bool, folds: int
) -> list[float]:
    cell, replicate, columns = batch.cell, batch.replicates[row], terms[0]
    cohort = _cohort(replicate_of(batch.data, row), columns)
    asked = "auto" if cell.horizon == "auto" else cell.fixed_horizon
    request = read_request(
        cohort, read_method("ipcw_jackknife"), cell.measure, [asked], threshold=cell.threshold
    )
    prepared, (measure,) = prepare(cohort, request), request.measures
    window = find_window(prepared, request, request.horizons[0])
    grid = Grid.of(cohort, window.horizon, None)
    models = {
        k: CoxModel(k, Terms(cohort, own), prepared, grid)
        for k, own in zip("xy", terms, strict=True)
    }
    if in_sample:
        scored = prepared.scoring({name: model.predict() for name, model in models.items()})
        fit = fit_measure(scored, measure, window, request)
        fitted = [[list(model.whole.values())] for model in models.values()]
    else:
        dealt = random_folds(cohort, folds, replicate)
        splits, (fit,), _ = cross_validate(prepared, models, [(measure, window)], request, dealt)
        first = [np.ravel(split.fold) for split in splits[:FEWEST_SPLITS]]  # type: ignore[arg-type]
        fitted = [
            [m.without_folds(fold, np.arange(folds)) for fold in first] for m in models.values()
        ]
    (x, y), (error,) = fit.estimates, fit.errors([(0, 1)])
    require_result(cohort, fit, window, error.se.item())

    new = _cohort(
        fresh_subjects(cell, batch.truth, cell.generator(replicate), _NEW_SUBJECTS), columns
    )
    forecasts = [
        forecast
        for model, own in zip(models.values(), fitted, strict=True)
        for causes in own
        for forecast in model.forecasts(causes, Terms(new, list(model.terms.covariates)).x, new)
    ]
    true = _true_values(new, forecasts, request, window).reshape(2, -1).mean(axis=1)
    test = Difference(x - y, error.se, error.df, measure.scale.widest_difference)
    tested = x, y, test.delta, test.se, test.df, test.pvalue, test.low, test.high
    return [*np.concatenate(tested), window.time, fit.estimand.last_event_time, *true]


def _cohort(data: Columns, columns: Sequence[str]) -> Cohort:
    covariates = {name: data[name] for name in columns}
    outcomes = Roles(data["time"], data["event"], covariates=covariates)
    return read_cohort(outcomes, {})


def _true_values(
    new: Cohort, forecasts: list[Forecast], request: Request, window: Window
) -> Floats:
    named = {str(k): each for k, each in enumerate(forecasts)}
    prepared = prepare(new._replace(predictions=named), request)
    return fit_measure(prepared, request.measures[0], window, request.without_errors()).estimates
