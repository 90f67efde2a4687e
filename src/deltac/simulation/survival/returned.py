"""Read the numbers that a user's method returns, and refuse what would be misread."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from deltac.errors import ConfigError
from deltac.simulation.cells import AUTO, Columns
from deltac.simulation.kinds import Estimates

FIELDS = (
    *("estimate", "se", "df", "low", "high", "pvalue", "truth", "c_x", "c_y", "delta"),
    *("since", "horizon", "last_event_time"),
)
_SYNONYMS = {"lower": "low", "upper": "high", "c": "estimate"}
# Names that are surely meant for a field. As further numbers they would change no result.
_MISSPELT = {
    "low": r"(ci|conf|confint|interval)?(lo|low|lower|lwr|lcl)(ci|bound|limit|95)?",
    "high": r"(ci|conf|confint|interval)?(hi|high|upper|upr|ucl)(ci|bound|limit|95)?",
    "pvalue": r"p|pval|pvalue",
    "se": r"se|stderr|stderror|standarderror",
    "estimate": r"est|estimate",
}
_INTERVALS = "ci", "ci95", "interval", "confint", "confidenceinterval"
_TAKEN = {*Estimates._fields, "replicate"} - set(FIELDS)


class BadReturnError(ConfigError):
    """A fault of the method, and not of one replicate."""


def numbers_of(result: Any, method: str, count: int) -> Columns:
    """By name, with a value for each of `count` replicates, and which of these `failed`."""
    given = {_SYNONYMS.get(name, name): value for name, value in _named(result).items()}
    names = given if isinstance(result, Mapping) else (k for k in dir(result) if k[0] != "_")
    for name in set(names) - {*FIELDS, *_SYNONYMS}:
        word = re.sub(r"[\W_]", "", name.lower())
        if "low" not in given and word in _INTERVALS:
            raise BadReturnError(f"{method} returns {name!r}. Give its ends as low and high.")
        for field, pattern in _MISSPELT.items():
            if field not in given and re.fullmatch(pattern, word):
                raise BadReturnError(f"{method} returns {name!r}. Call it {field!r}.")
    if isinstance(given.get("horizon"), str) and given["horizon"] == AUTO:
        del given["horizon"]
    elif "horizon" in given and given["horizon"] is None:
        given["horizon"] = np.inf
    numbers = {}
    given |= {name: np.nan for name in ("estimate", "pvalue") if given.get(name, 0) is None}
    for name, value in given.items():
        if (values := _as_numbers(value, count)) is not None:
            numbers[f"returned_{name}" if name in _TAKEN else name] = values
        elif name in FIELDS and value is not None:
            raise BadReturnError(f"{method} must return one number a replicate as {name}.")
    if numbers.keys().isdisjoint({"estimate", "pvalue", "delta", "c_x"}):
        # None may be how a method gives up on one replicate.
        fault = BadReturnError if isinstance(result, float | tuple) else ValueError
        raise fault(f"{method} must return a mapping or an object with an estimate or a pvalue.")
    if ("low" in given) != ("high" in given):
        raise BadReturnError(f"{method} returns one end of an interval. Give low and high.")
    return numbers | {"failed": _failed(numbers)}


def _named(result: Any) -> dict[str, Any]:
    if isinstance(result, Mapping):
        return {str(name): value for name, value in result.items()}
    given = {name: getattr(result, name) for name in (*FIELDS, *_SYNONYMS) if hasattr(result, name)}
    if given.keys().isdisjoint({"low", "lower"}) and hasattr(result, "confidence_interval"):
        given["low"], given["high"] = result.confidence_interval()
    return given


def _as_numbers(value: Any, count: int) -> Any:
    """None for anything else, such as a text or a fitted model."""
    with suppress(TypeError, ValueError):
        if value is not None and not isinstance(value, str):
            return np.broadcast_to(np.asarray(value, np.float64), count)
    return None


def _failed(numbers: Columns) -> Any:
    """A test fails if it has no p-value, and an estimator if any part of its result is missing."""
    if "pvalue" in numbers:
        return ~((numbers["pvalue"] >= 0) & (numbers["pvalue"] <= 1))
    names = "estimate", "delta", "c_x", "c_y", "se", "low", "high"
    return np.isnan([numbers[name] for name in names if name in numbers]).any(axis=0)
