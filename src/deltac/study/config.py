"""The shape of a study's config, and errors that name the key, the value and the fix."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    model_validator,
)
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import ErrorDetails

from deltac.errors import ConfigError, suggestion
from deltac.simulation.cells import MAX_N, MAX_REPLICATES, SMALLEST_N
from deltac.simulation.targets import Target
from deltac.study.yaml_traps import check_yaml

METHOD_SWITCHES = ("refit_cox", "lagged_hazard")  # options that a scenario may set for its methods


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _distinct(values: list[Any]) -> list[Any]:
    if len(set(map(repr, values))) < len(values):
        raise ValueError("list each value once")
    return values


def _number(value: Any) -> Any:
    """YAML reads 1e6 as text, and `true` must not pass for 1."""
    if isinstance(value, bool):
        raise ValueError("give a number")
    return float(value) if isinstance(value, str) and re.fullmatch(r"[\d.]+e\d+", value) else value


def _percentage(value: float) -> float:
    if 0 < value < 1:
        raise ValueError(f"this is a percentage, so write {100 * value:g} for {value:g}")
    if not 0 <= value <= 99:
        raise ValueError("give a percentage from 0 to 99; at 100 no event is left")
    return value


def _setting(value: Any) -> float | str:
    """Text that spells a number is that number: YAML and `--config` give some numbers as text."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        raise ValueError("give a number or a text; put a word such as no in quotes")
    if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", str(value)):
        return float(value)
    if isinstance(value, float):
        raise ValueError("give a finite number")
    return str(value)


def _parameter(value: Any) -> float | str | dict[str, float]:
    if not isinstance(value, Mapping):
        return _setting(value)
    wanted = _setting(value["solve"]) if list(value) == ["solve"] else None
    if not isinstance(wanted, float) or abs(wanted) > 2:  # more is surely a percentage
        raise ValueError("write {solve: 0.03}, with the true value wanted of the first target")
    return {"solve": wanted} if wanted else "solve"


def _size(value: Any) -> int | dict[str, float]:
    if isinstance(value, Mapping):
        power = _setting(value["power"]) if list(value) == ["power"] else None
        if not isinstance(power, float) or not 0.1 <= power <= 0.99:
            raise ValueError("write {power: 0.8}, with a power from 0.1 to 0.99")
        return {"power": power}
    size = _setting(_number(value))
    if not (isinstance(size, float) and size.is_integer() and SMALLEST_N <= size <= MAX_N):
        raise ValueError(f"give a whole number from {SMALLEST_N} to {MAX_N:,}, or {{power: 0.8}}")
    return int(size)


def _horizon(value: Any) -> float | str | None:
    horizon = "none" if value is None else _setting(value)
    if horizon not in ("none", "auto") and (isinstance(horizon, str) or horizon < 1e-9):
        raise ValueError("give a positive time, auto or none")
    return None if horizon == "none" else horizon


def horizon_option(value: Any) -> float | str:
    try:
        return _horizon(value) or "none"
    except ValueError as error:
        raise ConfigError(f"{value!r}: {error}.") from None


def _method(value: Any) -> dict[str, dict[str, Any]]:
    if isinstance(value, str):
        return {value: {}}
    if isinstance(value, Mapping) and [isinstance(v, Mapping) for v in value.values()] == [True]:
        return json.loads(json.dumps(value, default=str))  # plain values, which have a digest
    raise ValueError("give a name, or one with options: {ipcw_perturbation: {draws: 200}}")


def _target(text: str) -> str:
    return Target.parse(text).name


def _file_name(name: str) -> str:
    if re.search(r"<\w+>", name):
        raise ValueError("Snakemake takes <…> in a file name for a variable, so drop the brackets")
    signs = " .,+%&=()-" + ("" if os.name == "nt" else "|<>")
    if not re.fullmatch(rf"[^\W_][\w{re.escape(signs)}]{{0,79}}(?<![ .])", name):
        raise ValueError(
            "a scenario's name is also a file name, so start it with a letter or digit and use at "
            f"most 80 letters, digits, spaces and signs among _{signs.strip()}"
        )
    return name


class _AloneOrListed:
    """Tells editors that a list of one may be written without its brackets."""

    def __get_pydantic_json_schema__(self, core: Any, handler: Any) -> dict[str, Any]:
        listed = handler(core)
        return {"anyOf": [listed["items"], listed]}


Item = TypeVar("Item")
OneOrMore = Annotated[
    list[Item],
    Field(min_length=1),
    BeforeValidator(_listed),
    AfterValidator(_distinct),
    _AloneOrListed(),
]
_NUMBER = BeforeValidator(_number)
Number = Annotated[float, Field(allow_inf_nan=False), _NUMBER]
Count = Annotated[int, Field(ge=0), _NUMBER]
Duration = Annotated[float, Field(ge=1e-9, allow_inf_nan=False), _NUMBER]
Setting = Annotated[Any, PlainValidator(_setting, float | str)]
Parameter = Annotated[Any, PlainValidator(_parameter, float | str | dict[Literal["solve"], float])]
Size = Annotated[Any, PlainValidator(_size, int | dict[Literal["power"], float])]
Horizon = Annotated[Any, PlainValidator(_horizon, float | Literal["auto", "none"] | None)]
MethodEntry = Annotated[Any, PlainValidator(_method, str | dict[str, dict[str, Any]])]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class CensoringConfig(BaseModel):
    """Percentages censored or scales, and the law's options."""

    model_config = ConfigDict(extra="allow", frozen=True)
    __pydantic_extra__: dict[str, Setting]
    percent: OneOrMore[Annotated[Number, AfterValidator(_percentage)]] = []
    scale: OneOrMore[Duration] = []

    @model_validator(mode="after")
    def _has_a_level(self) -> Self:
        if bool(self.percent) == bool(self.scale):
            raise ValueError("give either percent or scale")
        return self


def _long_form(value: Any) -> Any:
    return value if isinstance(value, Mapping) else {"percent": value}


_LONG_OR_SHORT = BeforeValidator(
    _long_form, json_schema_input_type=CensoringConfig | list[float] | float
)


class SharedKeys(Strict):
    """Set for the whole study, and overridden by any scenario."""

    replicates: Annotated[int, Field(ge=1, le=MAX_REPLICATES), _NUMBER] = 5000
    alphas: OneOrMore[Annotated[float, Field(gt=0, lt=1), _NUMBER]] = [0.05, 0.10]
    horizon: OneOrMore[Horizon] = [None]
    time_resolution: Duration | None = None
    files: OneOrMore[str] = []


class CaseConfig(Strict):
    """What makes a scenario's cells. A case overrides these for its own."""

    model: OneOrMore[str] = []
    parameters: dict[str, OneOrMore[Parameter]] = {}
    censoring: dict[str, Annotated[CensoringConfig, _LONG_OR_SHORT]] = {}
    n: OneOrMore[Size] | None = None
    clusters: OneOrMore[Size] | None = None
    horizon: OneOrMore[Horizon] = [None]
    time_resolution: Duration | None = None
    measure: OneOrMore[str] = ["c"]
    threshold: OneOrMore[Annotated[float, Field(gt=0, lt=1), _NUMBER]] = []
    difference: OneOrMore[Annotated[float, Field(gt=-1, lt=1), _NUMBER]] = []


class ScenarioConfig(SharedKeys, CaseConfig):
    methods: OneOrMore[MethodEntry]
    targets: OneOrMore[Annotated[str, AfterValidator(_target)]] = []
    cases: OneOrMore[CaseConfig] = []
    orientation: Literal["fixed", "sample"] = "fixed"
    refit_cox: bool = False
    lagged_hazard: bool = False
    published_table: Literal[1, 2, 3, 4] | None = None
    cause: str | None = None
    hypothesis: str | None = None


class Config(SharedKeys):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    seed: Count = 2017
    keep_datasets: Count | Literal["all"] = 3
    scenarios: Annotated[
        dict[Annotated[str, AfterValidator(_file_name)], ScenarioConfig], Field(min_length=1)
    ]


def json_schema() -> dict[str, Any]:
    """For editors: workflow/schemas/config.schema.json."""
    return {"$schema": GenerateJsonSchema.schema_dialect, **Config.model_json_schema()}


def read_config(values: Mapping[str, Any], files: Iterable[str | Path] = ()) -> Config:
    """Validate the merged `values`. `files` are read again, as loading hides their faults."""
    for file in files:
        check_yaml(file)
    try:
        return Config.model_validate(values)
    except ValidationError as error:
        raise ConfigError("\n".join(dict.fromkeys(map(_explained, error.errors())))) from None


def _explained(error: ErrorDetails) -> str:
    place = [str(step) for step in error["loc"] if step != "[key]"]
    if place[:1] == ["keep_datasets"]:
        return f"keep_datasets: {error['input']!r}: give a whole number of zero or more, or all."
    in_case = place[2:3] == ["cases"] and len(place) > 3
    if in_case:
        place[2:4] = [f"cases[{int(place[3]) + 1}]"]
    key = ".".join(step for k, step in enumerate(place) if k < 2 or not step.isdigit())
    if error["type"] == "extra_forbidden":
        if in_case and place[-1] in ScenarioConfig.model_fields:
            return f"{key}: this belongs to the whole scenario. Move it there, or split it in two."
        shape = Config if len(place) == 1 else CaseConfig if in_case else ScenarioConfig
        known = shape.model_fields
        return f"{key}: unknown key. {suggestion(place[-1], known)}"
    if error["type"] == "model_type":
        return f"{key}: {error['input']!r}: a scenario's keys belong here. Check the indentation."
    if error["input"] is None or ("[key]" in error["loc"] and error["type"] == "string_type"):
        return f"{key}: no value. Put a space after each colon, and brackets around a list."
    if error["type"] == "missing":
        return f"{key}: this key is required. Add it."
    message = error["msg"].removeprefix("Value error, ").replace("Input should", "it must")
    return f"{key}: {error['input']!r}: {message}."
