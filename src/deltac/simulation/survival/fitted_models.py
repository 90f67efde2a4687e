"""Two Cox models fitted to each replicate, as `compare_models` does, and their true difference."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from deltac.errors import DeltacError, suggestion
from deltac.estimators.inference import Difference
from deltac.estimators.survival.by_event import pairs_by_event
from deltac.estimators.survival.cox_model import CoxModel
from deltac.estimators.survival.cross_validation import FEWEST_SPLITS, cross_validate, splits
from deltac.estimators.survival.fit import Fitter, Window
from deltac.estimators.survival.methods import Settings
from deltac.estimators.survival.subjects import Design, read_subjects
from deltac.estimators.survival.timeline import arrange
from deltac.simulation.cells import Columns
from deltac.simulation.kinds import Batch
from deltac.simulation.models import require
from deltac.simulation.survival.samples import fresh_subjects, replicate_of
from deltac.simulation.survival.subjects import DESIGN_COLUMNS

_NEW_SUBJECTS = 8192  # on whom the fitted models' true C indices are found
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
    for name in {*base, *added} - batch.data.keys():
        require(False, f"the model has no column {name!r}. {suggestion(name, batch.data)}")
    plain = batch.cell.measure == "c" and batch.data.keys().isdisjoint(DESIGN_COLUMNS)
    require(plain, "fitted models are studied by their C index, with no design column.")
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
    cell, data, replicate = batch.cell, replicate_of(batch.data, row), batch.replicates[row]
    outcome = read_subjects(data["time"], data["event"], {}, Design(), "raise").outcome
    timeline = arrange(outcome)
    models = [
        CoxModel(name, own, np.array([data[term] for term in own], np.float64), timeline)
        for name, own in zip(("added", "base"), terms, strict=True)
    ]
    fitter = Fitter(outcome, [model.predict(model.x)[None] for model in models], Settings())
    horizon = fitter.window("auto").horizon.item() if cell.horizon == "auto" else cell.fixed_horizon
    if in_sample:
        fit, fitted = fitter.at(horizon), [model.coefficients[None] for model in models]
    else:
        window = Window(None, np.array([horizon]))
        (fit,) = cross_validate(outcome, models, Settings(), [window], folds, seed=replicate).fits
        first = list(islice(splits(outcome, folds, replicate), FEWEST_SPLITS))
        fitted = [np.vstack([model.fold_coefficients(fold) for fold in first]) for model in models]

    new = fresh_subjects(cell, batch.truth, cell.generator(replicate), _NEW_SUBJECTS)
    scores = [
        np.einsum("ft,tn->fn", beta, [new[term] for term in own])
        for beta, own in zip(fitted, terms, strict=True)
    ]
    time, pairs, concordant = pairs_by_event(
        new["time"][None],
        new["event"][None],
        np.vstack(scores)[:, None],
        ipcw=not new["event"].all(),
    )
    within = time <= horizon
    true = (concordant[:, within].sum(axis=1) / pairs[within].sum()).reshape(2, -1).mean(axis=1)
    (x, y), (uncertainty,) = fit.estimates, fit.errors([(0, 1)])
    test = Difference(x - y, uncertainty.se, uncertainty.df)
    tested = x, y, test.delta, test.se, test.df, test.pvalue, test.low, test.high
    return [*np.concatenate(tested), horizon, fit.follow_up.last_event_time[0], *true]
