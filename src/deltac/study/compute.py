"""The jobs that compute: kernels, population values, and replicates. Each reuses finished work."""

import json
from itertools import groupby
from pathlib import Path

from deltac.atomic import write_text
from deltac.errors import ConfigError
from deltac.simulation import engine
from deltac.simulation.cells import Analysis, Cell
from deltac.study import store
from deltac.study.plan import Part


def compile_kernels(kind_name: str) -> None:
    """Run each method once, so that parallel jobs do not each compile the same kernels."""
    kind = engine.KINDS[kind_name]
    model = next(iter(kind.models))
    cell = Cell(0, model, engine.find_model(model).defaults, n=20)
    analyses = [Analysis(name, refit_cox=name == "ipcw_perturbation") for name in kind.labels]
    engine.run(cell, {"parameters": cell.parameters}, range(1), analyses)


def calibrate(populations: list[list[Cell]]) -> list[Path]:
    """Solve each cell's constants and find its population values."""
    for cells in populations:
        if missing := [cell for cell in cells if not store.is_whole(store.truth_path(cell))]:
            truths = engine.kind_of(cells[0].model).populate(missing)
            try:
                for cell, truth in zip(missing, truths, strict=True):
                    write_text(store.truth_path(cell), json.dumps(truth))
            except ConfigError as error:
                model = f"{cells[0].model_name} {cells[0].parameters or ''}".strip()
                raise ConfigError(f"{model}: {error}") from None
    return [store.truth_path(cell) for cells in populations for cell in cells]


def simulate(parts: list[Part]) -> list[Path]:
    """Draw each range of replicates once, and run all its unfinished analyses."""
    missing = [part for part in parts if not store.is_whole(store.part_path(part))]
    for (cell, replicates), group in groupby(missing, lambda part: (part.cell, part.replicates)):
        sharing = list(group)
        analyses = [part.analysis for part in sharing]
        results = engine.run(cell, store.read_truth(cell), replicates, analyses)
        for part, columns in zip(sharing, results, strict=True):
            store.write_table(store.part_path(part), store.as_table(columns))
    print(f"computed {len(missing)} parts, reused {len(parts) - len(missing)}")
    return [store.part_path(part) for part in parts]
