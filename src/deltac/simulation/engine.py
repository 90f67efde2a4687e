"""Run analyses over a range of a cell's replicates, whichever kind of study it belongs to."""

from collections.abc import Sequence

import numpy as np

from deltac.fingerprint import digest, source_digest
from deltac.simulation import models
from deltac.simulation.auc import AUC
from deltac.simulation.cells import MEASURED, Analysis, Cell, Columns, Kind, Truth
from deltac.simulation.survival.study import SURVIVAL

KINDS = {kind.name: kind for kind in (SURVIVAL, AUC)}
_SHARED_SOURCES = (
    "estimators/*.py",
    "simulation/cells.py",
    "simulation/engine.py",
    "simulation/models.py",
)
_SUBJECTS_AT_ONCE = 1 << 15


def kind_of(model: str) -> Kind:
    """A user's own model is a survival model."""
    return AUC if model in AUC.models else SURVIVAL


def find_model(model: str) -> models.Model:
    return models.find(model, kind_of(model).models)


def code_digest(kind: Kind) -> str:
    return source_digest(*_SHARED_SOURCES, *kind.sources)


def identity(cell: Cell) -> str:
    """Changes with the cell's settings or its user's model, but not with where that file lies."""
    return digest(cell._replace(model=cell.model_name), find_model(cell.model).source)


def run(cell: Cell, truth: Truth, replicates: range, analyses: Sequence[Analysis]) -> list[Columns]:
    """For each analysis, a row for each replicate. A failed one is marked, never drawn again."""
    kind, at_once = kind_of(cell.model), max(1, _SUBJECTS_AT_ONCE // cell.n)
    results = [{name: np.full(len(replicates), np.nan) for name in MEASURED} for _ in analyses]
    for first in range(0, len(replicates), at_once):
        rows = slice(first, first + at_once)
        data = kind.draw(cell, truth, replicates[rows])
        for analysis, columns in zip(analyses, results, strict=True):
            for name, values in kind.analyse(cell, data, analysis).items():
                columns[name][rows] = values
    numbers = np.arange(replicates.start, replicates.stop)
    return [{"replicate": numbers, "failed": ~(each["se"] > 0), **each} for each in results]


def dataset(cell: Cell, truth: Truth, replicate: int) -> Columns:
    """One replicate's data, a row for each subject."""
    kind = kind_of(cell.model)
    columns = kind.tidy(kind.draw(cell, truth, range(replicate, replicate + 1)))
    return {name: column.ravel() for name, column in columns.items()}
