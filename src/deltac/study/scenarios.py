"""Spread each scenario of a config into its cells and analyses, and check that they can be run."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from deltac.errors import ConfigError, suggestion
from deltac.fingerprint import digest, file_digest
from deltac.simulation import dependencies, engine, models, user_code
from deltac.simulation.cells import Cell, is_users, short_name, wanted_value
from deltac.simulation.kinds import Analysis, Kind
from deltac.simulation.survival.censoring import LAWS, find_law
from deltac.simulation.targets import Target
from deltac.study import limits
from deltac.study.analyses import analyses_of
from deltac.study.config import Config, ScenarioConfig, SharedKeys
from deltac.study.locating import find_file, listed_files, locate, require_distinct, under
from deltac.study.plan import Scenario

_GUESSED_N = 1000  # sizes the blocks of a cell whose n is yet to be solved


def expand(study: Config, config_files: Sequence[str | Path]) -> list[Scenario]:
    """A user's file is looked for in the working folder, then beside each config file."""
    user_code.forget()
    folders = [Path(), *(Path(os.path.relpath(file)).parent for file in config_files)]
    names = [name.casefold() for name in study.scenarios]
    scenarios: list[Scenario] = []
    for name in study.scenarios:
        if names.count(name.casefold()) > 1:
            raise ConfigError(f"scenarios.{name}: another name differs only in case. Rename one.")
        with under(f"scenarios.{name}."):
            scenarios.append(_scenario(name, study, folders, sum(len(s.cells) for s in scenarios)))
    limits.check_study(scenarios)
    parameters = {
        name: default
        for model in dict.fromkeys(cell.model for each in scenarios for cell in each.cells)
        for name, default in engine.find_model(model).defaults.items()
    }
    return [replace(each, study_parameters=parameters) for each in scenarios]


def _scenario(name: str, study: Config, folders: Sequence[Path], cells_so_far: int) -> Scenario:
    own = study.scenarios[name]
    with under("files: "):
        files = tuple(listed_files([*study.files, *own.files], folders))
    found: list[tuple[str, Cell]] = []
    for place, case in _cases(own).items():
        with under(place):
            references = _models(case, folders)
            kind = _check_kind(case, references)
            given = _inherit(case, study, kind)
            limits.check_cells(cells_so_far + len(found) + _grid_size(given, kind))
            found += _cells(given, references, kind, folders)
    cells, columns = _tried_out([cell._replace(seed=study.seed, files=files) for _, cell in found])
    with under("cases: "):
        same_kind = all(engine.kind_of(cell.model) is kind for cell in cells)
        models.require(same_kind, "survival and AUC models need separate scenarios.")
        distinct = len({(law, cell.name) for law, cell in found}) == len(found)
        models.require(distinct, "two of these give the same cell. Drop one.")
    analyses = analyses_of(given, cells, columns, folders)
    replicates, keep = given.replicates, study.keep_datasets
    return Scenario(
        name=name,
        cells=cells,
        laws=[law for law, _ in found],
        analyses=analyses,
        replicates=replicates,
        alphas=given.alphas,
        kept_datasets=replicates if isinstance(keep, str) else min(keep, replicates),
        published_table=given.published_table,
        cause=given.cause,
        hypothesis=given.hypothesis,
        user_files=_user_files(cells, analyses),
    )


def _cases(own: ScenarioConfig) -> dict[str, ScenarioConfig]:
    """The scenario as each case has it, by the case's place in the config."""
    cases = {}
    for number, case in enumerate(own.cases, 1):
        changes = {key: getattr(case, key) for key in case.model_fields_set}
        changes["parameters"] = own.parameters | case.parameters
        cases[f"cases[{number}]."] = own.model_copy(update=changes)
    return cases or {"": own}


def _tried_out(cells: Sequence[Cell]) -> tuple[list[Cell], list[str]]:
    """The cells with their `user_code`, and the columns that all their models have."""
    known: dict[str, tuple[str, list[str]]] = {}
    tried = []
    for cell in cells:
        key = digest(cell.model, cell.parameters, cell.censoring, cell.censoring_options)
        if key not in known:
            columns = _try_out(cell)
            known[key] = dependencies.of_cell(cell).digest, columns
        tried.append(cell._replace(user_code=known[key][0]))
    return tried, [name for name in columns if all(name in own for _, own in known.values())]


def _try_out(cell: Cell) -> list[str]:
    """An error names the censoring if the model runs without it."""
    kind = engine.kind_of(cell.model)
    try:
        return kind.try_out(cell)
    except ConfigError as error:
        defaults = engine.find_model(cell.model).defaults
        chosen = {k: value for k, value in cell.parameters.items() if value != defaults.get(k)}
        with under(f"parameters: {chosen}: " if chosen else "model: "):
            kind.try_out(cell._replace(censoring="none"))
        raise ConfigError(f"censoring.{short_name(cell.censoring)}: {error}") from None


def _user_files(cells: Sequence[Cell], analyses: Sequence[Analysis]) -> dict[str, str]:
    """The digest of each file of the user's code, and of those that the config names."""
    distinct = {cell.user_code: cell for cell in cells}.values()
    references = [each for cell in distinct for each in (cell.model, cell.censoring)]
    references += [each.method for each in analyses]
    named = [dependencies.of_cell(cell) for cell in distinct]
    named += [dependencies.of_functions([a.method], a.options, ()) for a in analyses if a.user_code]
    files = {str(file) for each in named for file in each.files if dependencies.is_script(file)}
    files |= {each.rpartition(":")[0] for each in references if is_users(each)}
    files |= {cell.parameters["file"] for cell in distinct if cell.model == "cohort"}
    return {file: file_digest(Path(file)) for file in sorted({*files, *cells[0].files})}


def _models(given: ScenarioConfig, folders: Sequence[Path]) -> list[str]:
    built_in = [name for kind in engine.KINDS.values() for name in kind.models]
    with under("model: "):
        models.require(bool(given.model), "this key is required. Add it.")
        references = [locate(model, built_in, folders) for model in given.model]
        require_distinct([short_name(each) for each in references], "Rename one.")
    return references


def _foreign_keys(kind: Kind) -> set[str]:
    return {key for other in engine.KINDS.values() for key in other.own_keys} - kind.own_keys


def _check_kind(given: ScenarioConfig, references: list[str]) -> Kind:
    kind = engine.kind_of(references[0])
    if any(engine.kind_of(reference) is not kind for reference in references):
        raise ConfigError("model: survival and AUC models need separate scenarios.")
    if misplaced := _foreign_keys(kind) & given.model_fields_set:
        raise ConfigError(
            f"{min(misplaced)}: {given.model[0]} takes no such key. "
            f"Its size is set by {kind.size_key}."
        )
    if getattr(given, kind.size_key) is None:
        raise ConfigError(f"{kind.size_key}: this key is required. Add it.")
    return kind


def _inherit(own: ScenarioConfig, study: Config, kind: Kind) -> ScenarioConfig:
    keys = set(SharedKeys.model_fields) - own.model_fields_set - _foreign_keys(kind)
    return own.model_copy(update={key: getattr(study, key) for key in keys})


def _grid_size(given: ScenarioConfig, kind: Kind) -> int:
    levels = sum(len(law.percent + law.scale) for law in given.censoring.values())
    lists = [given.model, getattr(given, kind.size_key), given.horizon, *given.parameters.values()]
    lists += [given.measure, given.difference]
    return max(levels, 1) * math.prod(max(len(each), 1) for each in lists)


def _cells(
    given: ScenarioConfig, references: list[str], kind: Kind, folders: Sequence[Path]
) -> Iterator[tuple[str, Cell]]:
    """Each with its law, in the order of the paper's tables."""
    populations = [(model, each) for model in references for each in _grid(given, model, folders)]
    targets = tuple(map(Target.parse, given.targets)) or kind.targets
    estimands = list(_estimands(given, kind, targets))
    for law, levels in _censorings(given, folders).items():
        grid = product(getattr(given, kind.size_key), populations, levels, estimands)
        for size, (model, parameters), censoring, estimand in grid:
            n, power = (_GUESSED_N, size["power"]) if isinstance(size, dict) else (size, None)
            cell = Cell(0, model, parameters, n, target_power=power, targets=targets)
            yield law, cell._replace(time_resolution=given.time_resolution, **censoring, **estimand)


def _estimands(
    given: ScenarioConfig, kind: Kind, targets: Sequence[Target]
) -> Iterator[dict[str, Any]]:
    """The fields of a cell that say what is estimated."""
    if given.difference and (given.model != ["cohort"] or not all(t.second for t in targets)):
        raise ConfigError(
            "difference: this is for comparing the two scores of the model cohort. "
            "In another model, solve for a parameter: {solve: 0.03}."
        )
    measures: list[dict[str, Any]] = [{"measure": kind.measure}]
    if "measure" in given.model_fields_set or given.threshold:
        with under("measure: "):
            measures = _measures(given)
    deltas: Sequence[float | None] = given.difference
    for measure, horizon, delta in product(measures, given.horizon, deltas or [None]):
        yield {**measure, "horizon": horizon, "planned_delta": delta}


def _measures(given: ScenarioConfig) -> list[dict[str, Any]]:
    from deltac.estimators.measures import MEASURES  # loads numba

    for name in given.measure:
        known = [*MEASURES, "all"]
        models.require(name in known, f"{name!r} is unknown. {suggestion(name, known)}")
    possible = [each for each in MEASURES.values() if given.threshold or not each.needs_threshold]
    chosen = possible if "all" in given.measure else [MEASURES[name] for name in given.measure]
    found = []
    for measure in chosen:
        if measure.at_a_time and not all(isinstance(each, float) for each in given.horizon):
            raise ConfigError(
                f"{measure.name} needs the time of the {measure.label}, such as horizon: 2."
            )
        if measure.needs_threshold and not given.threshold:
            raise ConfigError(f"{measure.name} needs a risk to treat from, such as threshold: 0.2.")
        if given.orientation == "sample" and measure.needs == "risks":
            raise ConfigError(f"{measure.name} takes risks, which orientation: sample cannot turn.")
        thresholds: Any = given.threshold if measure.needs_threshold else [None]
        found += [{"measure": measure.name, "threshold": each} for each in thresholds]
    if given.threshold and not given.cases and not any(each.needs_threshold for each in chosen):
        raise ConfigError("none of these takes a threshold. Add net_benefit, or drop that key.")
    return found


def _grid(given: ScenarioConfig, model: str, folders: Sequence[Path]) -> Iterator[dict[str, Any]]:
    with under("model: "):
        defaults = engine.find_model(model).defaults
    for values in product(*given.parameters.values()):
        with under("parameters."):
            parameters = _settings(defaults, dict(zip(given.parameters, values, strict=True)))
            if model == "cohort" and (file := parameters["file"]):
                with under("file: "):
                    parameters["file"] = find_file(file, folders)
        yield parameters


def _settings(defaults: Mapping[str, Any], chosen: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters of a model or a law. Each is text if its default is, and else a number."""
    for name in chosen:
        if name not in defaults:
            raise ConfigError(f"{name}: unknown parameter. {suggestion(name, defaults)}")
    settings: dict[str, Any] = {}
    for name, default in defaults.items():
        value = chosen.get(name, default)
        if isinstance(default, str) and isinstance(value, str | float):
            settings[name] = value if isinstance(value, str) else f"{value:.15g}"
        elif not isinstance(default, int | float):
            raise ConfigError(f"{name}: its default must be a number or a text, not {default!r}.")
        elif isinstance(value, int | float):
            settings[name] = float(value)
        elif wanted_value(value) is not None:
            settings[name] = value
        else:
            raise ConfigError(f"{name}: {value!r}: give a number, a list of numbers, or solve.")
    return settings


def _censorings(given: ScenarioConfig, folders: Sequence[Path]) -> dict[str, list[dict[str, Any]]]:
    """For each law, the fields of a cell at each of its levels."""
    laws: dict[str, list[dict[str, Any]]] = {}
    for name, levels in given.censoring.items():
        with under("censoring: "):
            law = locate(name, LAWS, folders)
            defaults = find_law(law).defaults
        with under(f"censoring.{name}."):
            options = _settings(defaults, levels.model_extra or {})
            given_all = all(wanted_value(value) is None for value in options.values())
            models.require(given_all, "solve: this is for a model's parameters. Give a number.")
        fields = {"censoring": law, "censoring_options": options}
        # At 0% every law is the same cell.
        laws[law] = [fields | {"censoring_pct": p} if p else {} for p in levels.percent]
        laws[law] += [fields | {"censoring_scale": scale} for scale in levels.scale]
    with under("censoring: "):
        require_distinct([short_name(law) for law in laws], "Rename one.")
    return laws or {"none": [{}]}
