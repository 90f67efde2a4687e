"""Spread each scenario of a config into its cells, and check that they can be run."""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from deltac.errors import ConfigError, suggestion
from deltac.estimators.survival.variance import PERTURBATION_OPTIONS
from deltac.simulation import auc, engine, models
from deltac.simulation.cells import SOLVE, Analysis, Cell, Kind
from deltac.simulation.survival.censoring import LAWS
from deltac.simulation.survival.models import run
from deltac.study import config
from deltac.study.plan import Row, Scenario

MAX_CELLS = 20_000


def expand(study: config.Config, config_files: Sequence[str | Path]) -> list[Scenario]:
    """A user's model file is looked for in the working folder, then beside each config file."""
    folders = [Path(), *(Path(os.path.relpath(file)).parent for file in config_files)]
    names = [name.casefold() for name in study.scenarios]
    scenarios, room = [], MAX_CELLS
    for name, own in study.scenarios.items():
        if names.count(name.casefold()) > 1:
            raise ConfigError(f"scenarios.{name}: another name differs only in case. Rename one.")
        inherited = set(config.Settings.model_fields) - own.model_fields_set
        given = own.model_copy(update={key: getattr(study, key) for key in inherited})
        with _under(f"scenarios.{name}."):
            references = [_locate(model, folders) for model in given.model]
            kind = _check_kind(own, references)
            room -= _count_cells(given)
            if room < 0:
                raise ConfigError(
                    f"n: the study passes its limit of {MAX_CELLS:,} cells. Split it."
                )
            rows = list(_rows(given, references, kind, study.seed))
        role = given.published_table, given.cause, given.hypothesis
        scenarios.append(Scenario(name, kind.name, rows, given.replicates, given.alphas, *role))
    return scenarios


@contextmanager
def _under(key: str) -> Iterator[None]:
    try:
        yield
    except ConfigError as error:
        raise ConfigError(f"{key}{error}") from None


def _locate(model: str, folders: Sequence[Path]) -> str:
    built_in = [name for kind in engine.KINDS.values() for name in kind.models]
    if model in built_in:
        return model
    file, _, function = model.rpartition(":")
    if not file:
        raise ConfigError(
            f"model: {model!r} is unknown. {suggestion(model, built_in)} "
            "Name a model of your own as file.py:function."
        )
    for folder in folders:
        if (folder / file).is_file():
            return f"{(folder / file).as_posix()}:{function}"
    raise ConfigError(f"model: there is no file {file} in the study's folder or beside its config.")


def _check_kind(given: config.Scenario, references: list[str]) -> Kind:
    kind = engine.kind_of(references[0])
    if any(engine.kind_of(reference) is not kind for reference in references):
        raise ConfigError("model: survival and AUC models need separate scenarios.")
    if len({reference.rpartition(":")[2] for reference in references}) < len(references):
        raise ConfigError("model: two of these functions have the same name. Rename one.")
    size, foreign = (
        ("clusters", config.SURVIVAL_ONLY | {"n"}) if kind is auc.AUC else ("n", {"clusters"})
    )
    if misplaced := foreign & given.model_fields_set:
        key = min(misplaced)
        raise ConfigError(f"{key}: {given.model[0]} takes no such key. Its size is set by {size}.")
    if getattr(given, size) is None:
        raise ConfigError(f"{size}: this key is required. Add it.")
    for method in given.methods:
        if method not in kind.labels:
            raise ConfigError(f"methods: {method!r} is unknown. {suggestion(method, kind.labels)}")
    for option in PERTURBATION_OPTIONS:
        if getattr(given, option) and "ipcw_perturbation" not in given.methods:
            raise ConfigError(
                f"{option}: true applies to ipcw_perturbation only. Add it, or drop this."
            )
    return kind


def _count_cells(given: config.Scenario) -> int:
    levels = sum(len(law.percent) for law in given.censoring.values()) or 1
    lists: list[list[Any]] = [
        given.model,
        given.n or given.clusters or [],
        *given.parameters.values(),
    ]
    return levels * math.prod(map(len, lists))


def _rows(given: config.Scenario, references: list[str], kind: Kind, seed: int) -> Iterator[Row]:
    """In the order of the paper's tables."""
    populations = [(model, each) for model in references for each in _grid(given, model)]
    horizon, resolution = (
        (None, None) if kind is auc.AUC else (given.horizon, given.time_resolution)
    )
    for law, censoring in (
        given.censoring or {"none": config.Censoring.model_construct(percent=[0])}
    ).items():
        options = _law_options(law, censoring) if given.censoring else {}
        sizes = given.n or given.clusters or []
        for n, (model, parameters), percent in product(sizes, populations, censoring.percent):
            cell = Cell(seed, model, parameters, n, horizon=horizon, time_resolution=resolution)
            if percent:  # at 0% every law is the same cell
                cell = cell._replace(
                    censoring=law, censoring_options=options, censoring_pct=percent
                )
            for method in given.methods:
                own = PERTURBATION_OPTIONS if method == "ipcw_perturbation" else ()
                chosen = {option: getattr(given, option) for option in own}
                yield Row(cell, law, Analysis(method, given.orientation, **chosen))


def _grid(given: config.Scenario, reference: str) -> Iterator[dict[str, Any]]:
    with _under("model: "):
        model = engine.find_model(reference)
    defaults = {name: _as_setting(name, value) for name, value in model.defaults.items()}
    for name in given.parameters:
        if name not in defaults:
            raise ConfigError(f"parameters.{name}: unknown parameter. {suggestion(name, defaults)}")
    for values in product(*given.parameters.values()):
        chosen = dict(zip(given.parameters, values, strict=True))
        with _under(f"parameters: {chosen}: " if chosen else "model: "):
            _try_out(reference, defaults, chosen)
        yield defaults | chosen


def _as_setting(name: str, value: Any) -> float:
    if not isinstance(value, int | float):
        raise ConfigError(f"model: the default of {name} must be a number, not {value!r}.")
    return float(value)


def _try_out(reference: str, defaults: dict[str, float], chosen: dict[str, Any]) -> None:
    """Run the model on a few subjects, so that it refuses its parameters now."""
    fixed = {name: value for name, value in chosen.items() if value != SOLVE}
    solved, uniforms = len(chosen) - len(fixed), np.random.default_rng(0).random((32, 16))
    if engine.kind_of(reference) is auc.AUC:
        models.require(not solved, "solve is for survival models. Set auc_x and auc_y.")
        auc.two_phase_clusters(uniforms.T[:, : auc.UNIFORMS], **defaults | fixed)
        return
    models.require(solved <= 1, "solve can find one parameter. Give the others values.")
    model = engine.find_model(reference)
    whole, half = (run(model, uniforms[:, :n].copy(), defaults | fixed) for n in (16, 8))
    models.require(
        np.allclose(np.array(whole)[:, :8], half),
        "each subject's values must come from that subject's uniforms alone: use no other random "
        "numbers, and no mean or rank over subjects.",
    )


def _law_options(law: str, censoring: config.Censoring) -> dict[str, float]:
    if law not in LAWS:
        raise ConfigError(f"censoring.{law}: unknown law. {suggestion(law, LAWS)}")
    defaults, chosen = models.describe(LAWS[law].time).defaults, censoring.model_extra or {}
    for name in chosen:
        if name not in defaults:
            known = suggestion(name, ["percent", *defaults])
            raise ConfigError(f"censoring.{law}.{name}: unknown key. {known}")
    with _under(f"censoring.{law}: {chosen}: "):
        LAWS[law].time(*np.full((3, 1), 0.5), **chosen)
    return defaults | chosen
