"""Run analyses over a range of a cell's replicates, whichever kind of study it belongs to."""

from collections.abc import Sequence

import numpy as np

from deltac.fingerprint import source_digest
from deltac.simulation import models
from deltac.simulation.auc import AUC
from deltac.simulation.cells import Cell, Columns, Truth
from deltac.simulation.kinds import NUMBERS, Analysis, Batch, Estimates, Kind, or_else
from deltac.simulation.survival.study import SURVIVAL
from deltac.simulation.targets import Target

KINDS = {kind.name: kind for kind in (SURVIVAL, AUC)}
# All the code that decides a replicate's numbers. The last two read a user's cohort.
SOURCES = ("estimators/**/*.py", "simulation/**/*.py", "files/**/*.py", "evaluation/data.py")


def kind_of(model: str) -> Kind:
    """A user's own model is a survival model."""
    return next((kind for kind in KINDS.values() if model in kind.models), SURVIVAL)


def find_model(model: str) -> models.Function:
    return models.find(model, kind_of(model).models)


def code_digest() -> str:
    return source_digest(*SOURCES)


def run(cell: Cell, truth: Truth, replicates: range, analyses: Sequence[Analysis]) -> list[Columns]:
    """For each analysis and each of its targets, a row for each replicate. Failed ones are kept."""
    kind = kind_of(cell.model)
    at_once = max(1, kind.batch_size // cell.n)
    methods = [kind.method(analysis.method) for analysis in analyses]
    targets = [target for analysis in analyses for target in analysis.targets]
    results = [_blank(replicates) for _ in targets]
    for first in range(0, len(replicates), at_once):
        rows = slice(first, first + at_once)
        batch = Batch(cell, truth, replicates[rows], kind.draw(cell, truth, replicates[rows]))
        found = [
            estimates
            for method, analysis in zip(methods, analyses, strict=True)
            for estimates in kind.analyse(batch, method, analysis)
        ]
        for target, estimates, columns in zip(targets, found, results, strict=True):
            judged = _with_truth(estimates, target, truth)._asdict()
            for name in "failed", *NUMBERS, "error":
                columns[name][rows] = judged[name]
            for name, values in estimates.further.items():
                columns.setdefault(name, np.full(len(replicates), np.nan))[rows] = values
    return results


def _blank(replicates: range) -> Columns:
    return {
        "replicate": np.arange(replicates.start, replicates.stop),
        "failed": np.ones(len(replicates), np.bool_),
        **{name: np.full(len(replicates), np.nan) for name in NUMBERS},
        "error": np.full(len(replicates), None),
    }


def _with_truth(estimates: Estimates, target: Target, truth: Truth) -> Estimates:
    """The cell's true values, unless each replicate has its own."""
    other = target.second or target.rival
    first, second = estimates.true_c_x, estimates.true_c_y
    if np.ndim(first) == 0 and np.isnan(first):
        first, second = truth.values[target.first], truth.values[other] if other else np.nan
    value = or_else(estimates.truth, first - second if target.second else first)
    delta = value if target.second else first - second
    return estimates._replace(truth=value, true_c_x=first, true_c_y=second, true_delta=delta)


def dataset(cell: Cell, truth: Truth, replicate: int) -> Columns:
    """One replicate's data, a row for each subject."""
    kind = kind_of(cell.model)
    return kind.tidy(kind.draw(cell, truth, range(replicate, replicate + 1)))
