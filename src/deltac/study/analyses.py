"""From a scenario's `methods` to its analyses, with their options checked."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from deltac.errors import ConfigError, suggestion
from deltac.simulation import dependencies, engine, models
from deltac.simulation.cells import Cell, is_users, short_name
from deltac.simulation.kinds import Analysis, Kind
from deltac.simulation.survival.user_method import served_targets
from deltac.study.config import METHOD_SWITCHES, ScenarioConfig, horizon_option
from deltac.study.locating import locate, require_distinct, under


def analyses_of(
    given: ScenarioConfig, cells: Sequence[Cell], columns: Sequence[str], folders: Sequence[Path]
) -> list[Analysis]:
    cell, analyses = cells[0], []
    kind, others = engine.kind_of(cell.model), {each.measure for each in cells} - {"c"}
    switches = {name: True for name in METHOD_SWITCHES if getattr(given, name)}
    with under("methods: "):
        for reference, chosen in (item for entry in given.methods for item in entry.items()):
            if kind.users_method is None and reference not in kind.methods:
                raise ConfigError(
                    f"{reference!r} is unknown. {suggestion(reference, kind.methods)}"
                )
            located = locate(reference, kind.methods, folders)
            if others and kind.method(located).only_c:
                raise ConfigError(
                    f"{reference} serves the C index only. Give {min(others)} a scenario of its "
                    "own, with ipcw_jackknife or ipcw_analytic."
                )
            analysis = _analysis(kind, located, dict(chosen), switches)
            analysis = _for_scenario(analysis, cell, columns)
            analyses.append(analysis._replace(orientation=given.orientation))
        require_distinct([each.name for each in analyses], "Give one of them a `name`.")
    for target in cell.targets:
        if not any(target in each.targets for each in analyses):
            raise ConfigError(f"targets: none of the methods estimates {target.name}.")
    for name in switches:
        if not any(name in each.options for each in analyses):
            takers = " and ".join(key for key, each in kind.methods.items() if name in each.options)
            raise ConfigError(f"{name}: true applies to {takers} only. Add it, or drop this.")
    return analyses


def _for_scenario(analysis: Analysis, cell: Cell, columns: Sequence[str]) -> Analysis:
    """With the targets that it serves, and its `user_code`."""
    if is_users(analysis.method):
        code = dependencies.of_functions([analysis.method], analysis.options, cell.files)
        targets = served_targets(analysis.method, cell, columns)
        return analysis._replace(targets=tuple(targets), user_code=code.digest)
    served = tuple(filter(engine.kind_of(cell.model).methods[analysis.method].serves, cell.targets))
    models.require(
        bool(served), f"{analysis.method} serves none of the targets. Add x - y to them."
    )
    return analysis._replace(targets=served)


def _analysis(
    kind: Kind, reference: str, chosen: dict[str, Any], switches: Mapping[str, bool]
) -> Analysis:
    method, name = kind.method(reference), str(chosen.pop("name", ""))
    for option, value in chosen.items():
        if option not in method.options:
            known = suggestion(option, ["name", *method.options])
            raise ConfigError(f"{reference} has no option {option!r}. {known}")
        with under(f"{reference}: {option}: {value!r}: "):
            chosen[option] = _option(value, method.options[option])
    words = ", ".join(
        f"{option}={'+'.join(map(str, value)) if isinstance(value, list) else value}"
        for option, value in chosen.items()
    )
    options = {key: True for key in switches if key in method.options} | chosen
    if "horizon" in chosen and not is_users(reference):
        with under(f"{reference}: horizon: "):
            options["horizon"] = horizon_option(chosen["horizon"])
    return Analysis(
        reference,
        name or short_name(reference) + (f"({words})" if words else ""),
        name or method.label + (f" ({words})" if words else ""),
        options,
    )


def _option(value: Any, default: Any) -> Any:
    """A method's option, which must be of its default's sort."""
    if isinstance(default, bool):
        models.require(isinstance(value, bool), "give true or false.")
    elif isinstance(default, int | float):
        models.require(type(value) in (int, float), "give a number.")
    elif isinstance(default, list) and not isinstance(value, list):
        return [value]
    return value
