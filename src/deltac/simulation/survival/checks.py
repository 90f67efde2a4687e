"""Try a cell's model and law on a few fixed subjects, before anything is computed."""

import re

import numpy as np

from deltac.simulation import dependencies
from deltac.simulation.cells import Cell, Columns, is_users, short_name, wanted_value
from deltac.simulation.models import find, require
from deltac.simulation.survival.censoring import find_law
from deltac.simulation.survival.models import MODELS
from deltac.simulation.survival.subjects import censored, censoring_times, subjects

_SUBJECTS = 4096
_GENERATORS = re.compile(r"\b(default_rng|RandomState|Generator|seed)\(")


def try_out(cell: Cell) -> list[str]:
    """Refuse a model or law that cannot be run rightly, or give the columns that methods get."""
    solved = [value for value in cell.parameters.values() if wanted_value(value) is not None]
    require(len(solved) <= 1, "solve can find one parameter. Give the others values.")
    own = [short_name(each) for each in (cell.model, cell.censoring) if is_users(each)]
    columns = _sample(cell, np.arange(_SUBJECTS if own else 16))
    require(
        not own or _uses_only_its_uniforms(cell, columns),
        f"{' or '.join(own)} must take all its chance from its uniforms: use no other random "
        "numbers, and not a subject's position unless it returns a cluster column.",
    )
    return [name for name in censored(columns, None) if name != "censoring time"]


def _uses_only_its_uniforms(cell: Cell, columns: Columns) -> bool:
    """If so, the same subjects in another order get the same values."""
    order = np.random.default_rng(0).permutation(_SUBJECTS)
    if "cluster" in columns:  # position matters, so only its text can show a seeded generator
        order = np.arange(_SUBJECTS)
        if any(map(_GENERATORS.search, dependencies.of_cell(cell).code)):
            return False
    return all(
        np.allclose(columns[name][:, order], column, equal_nan=True)
        if column.dtype.kind == "f"
        else np.array_equal(columns[name][:, order], column)
        for name, column in _sample(cell, order).items()
    )


def starting_parameters(cell: Cell) -> dict[str, object]:
    """With the default for one that is yet to be solved."""
    defaults = find(cell.model, MODELS).defaults
    return {
        name: value if wanted_value(value) is None else defaults.get(name)
        for name, value in cell.parameters.items()
    }


def _sample(cell: Cell, order: np.ndarray) -> Columns:
    def uniforms(k: int) -> np.ndarray:
        return np.random.default_rng(k).random((1, len(order)))[:, order]

    model = find(cell.model, MODELS)
    taken = len(model.required)
    columns = subjects(model, map(uniforms, range(taken)), starting_parameters(cell), cell.targets)
    if cell.censoring == "none":
        return columns
    law, options = find_law(cell.censoring), cell.censoring_options or {}
    end = censoring_times(law, columns, lambda k: uniforms(taken + k), options)
    return columns | {"censoring time": end}
