"""A scenario's first jobs: solve its constants, find its true values, and time its methods."""

import json
from functools import partial
from pathlib import Path

from deltac.atomic import write_text
from deltac.errors import ConfigError, DeltacError
from deltac.fingerprint import digest
from deltac.simulation import engine
from deltac.simulation.cells import Cell, Truth, is_users, short_name
from deltac.simulation.sample_size import Run, solve_size
from deltac.simulation.timing import seconds_a_dataset
from deltac.study.blocks import Block
from deltac.study.plan import Scenario
from deltac.study.store import read_json


def write_truths(scenario: Scenario, path: str | Path, cores: int = 1) -> None:
    run: Run = engine.run
    if scenario.solves_n_with_users_method:
        from deltac.study.search import run_in_parts  # loads pandas

        folder = Path(path).parents[1] / "timings" / scenario.folder
        run = partial(run_in_parts, scenario, folder, cores)
    built_in = [each for each in scenario.analyses if not is_users(each.method)]
    with scenario.unchanged(), scenario.naming_errors():
        truths = _population_values(scenario.cells)
        # Refusals come before the blocks start, and the blocks find their kernels compiled.
        one_of_each = {(cell.model, cell.measure): k for k, cell in enumerate(scenario.cells)}
        for k in one_of_each.values():
            engine.run(scenario.cells[k], truths[k], range(1), built_in)
        truths = [
            solve_size(cell, truth, scenario.analyses[0], run) if cell.target_power else truth
            for cell, truth in zip(scenario.cells, truths, strict=True)
        ]
    curves = {id(truth.curve): truth.curve for truth in truths}  # cells share them
    numbers = {curve: number for number, curve in enumerate(curves)}
    cells = [truth._asdict() | {"curve": numbers[id(truth.curve)]} for truth in truths]
    stored = {"key": scenario.data_key, "cells": cells, "curves": list(curves.values())}
    write_text(path, json.dumps(stored))


def read_truths(scenario: Scenario, path: str | Path) -> list[tuple[Cell, Truth]]:
    """Each cell, with its solved n if it has one, and its truth."""
    stored = read_json(path)
    if stored["key"] != scenario.data_key:  # a cluster's node reads the config and the code afresh
        raise scenario.changed()
    truths = [
        Truth(**each | {"curve": stored["curves"][each["curve"]]}) for each in stored["cells"]
    ]
    return [
        (cell._replace(n=truth.solved_size["n"]) if truth.solved_size else cell, truth)
        for cell, truth in zip(scenario.cells, truths, strict=True)
    ]


def write_timing(scenario: Scenario, key: str, truths: list[str], path: str | Path) -> None:
    """`truths` has their file only if the sizes are solved. Else this job need not wait for it."""
    cells = [cell for cell, _ in read_truths(scenario, *truths)] if truths else scenario.cells
    (analysis,) = Block(range(0), (key,)).analyses(scenario)
    with scenario.unchanged(), scenario.naming_errors():
        seconds = seconds_a_dataset(cells, analysis, scenario.replicates)
    write_text(path, json.dumps({"method": analysis.name, "seconds_a_dataset": seconds}))


def _population_values(cells: list[Cell]) -> list[Truth]:
    """Those of one population are found together, and none depends on the sample size."""
    keys = [
        digest(
            cell._replace(n=0, target_power=None, planned_delta=None, horizon=cell.fixed_horizon)
        )
        for cell in cells
    ]
    populations: dict[str, dict[str, Cell]] = {}
    for key, cell in zip(keys, cells, strict=True):
        estimand = cell.measure, cell.threshold, cell.fixed_horizon
        populations.setdefault(digest(cell.model, cell.parameters, estimand), {})[key] = cell
    found: dict[str, Truth] = {}
    for members in populations.values():
        first, *_ = group = list(members.values())
        try:
            found.update(zip(members, engine.kind_of(first.model).truths(group), strict=True))
        except DeltacError as error:
            model = f"{short_name(first.model)} {first.parameters or ''}".strip()
            raise ConfigError(f"{model}: {error}") from None
    return [found[key] for key in keys]
