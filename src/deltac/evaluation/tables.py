"""Results as long DataFrames: a row for each score, or for each difference."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr

from deltac.errors import InputError, option
from deltac.estimators.fit import Fit
from deltac.estimators.inference import holm
from deltac.estimators.uncertainty import Contrast, covariances, singles
from deltac.evaluation.analysis import Result

Columns = dict[str, Any]


def stacked(parts: Iterable[Columns]) -> pd.DataFrame:
    """One after another. A single value stands for its whole part."""
    parts = list(parts)
    sizes = [len(part["score"]) for part in parts]
    return pd.DataFrame(
        {
            name: np.concatenate(
                [
                    np.broadcast_to(part.get(name, np.nan), size)
                    for part, size in zip(parts, sizes, strict=True)
                ]
            )
            for name in dict.fromkeys(name for part in parts for name in part)
        },
        copy=False,
    ).infer_objects()


def _text(values: Any) -> np.ndarray:
    return np.array(values, object)


def estimates(result: Result, names: Sequence[str], level: float) -> Columns:
    se, df, interval = result.fit.intervals(level)
    numbers = {"estimate": result.fit.estimates[:, 0], "se": se, "df": df, **interval._asdict()}
    measure = _text(result.fit.measure.name)
    return {"score": _text(names), "horizon": result.horizon, **numbers, "measure": measure}


def differences(fit: Fit, pairs: Sequence[Contrast], level: float) -> Columns:
    test = fit.differences(pairs)
    interval = test.confidence_interval(level)._asdict()
    return {"delta": test.delta, "se": test.se, "df": test.df, **interval, "pvalue": test.pvalue}


def contrasts(
    result: Result,
    names: Sequence[str],
    pairs: Sequence[Contrast],
    level: float,
    margin: float | None = None,
) -> Columns:
    numbers = differences(result.fit, pairs, level)
    if margin is not None:
        numbers |= {"pvalue": _not_inferior(result.fit, numbers, margin), "margin": margin}
    adjusted = np.array(holm(numbers["pvalue"]), np.float64)
    rest = {"pvalue_holm": adjusted, "measure": _text(result.fit.measure.name)}
    return labels(names, pairs) | {"horizon": result.horizon} | numbers | rest


def labels(names: Sequence[str], chosen: Sequence[Contrast]) -> Columns:
    return {
        "score": _text([names[each[0]] for each in chosen]),
        "reference": _text([names[each[1]] if each[1:] else np.nan for each in chosen]),
    }


def both(
    result: Result,
    names: Sequence[str],
    pairs: Sequence[Contrast],
    level: float,
    margin: float | None = None,
) -> list[Columns]:
    """The scores and then the differences, with `estimate` for either."""
    tested = contrasts(result, names, pairs, level, margin)
    tested["estimate"] = tested.pop("delta")
    return [labels(names, singles(len(names))) | estimates(result, names, level), tested]


def check_margin(margin: float | None, results: Sequence[Result]) -> None:
    if margin is None:
        return
    measure, *others = {fit.measure.name: fit.measure for _, fit in results}.values()
    if not 0 < margin < 1:
        raise InputError(f"{option('margin')} is the loss that would not matter, such as 0.02.")
    if others:
        raise InputError(f"{option('margin')} is on one measure's scale, so ask for only one.")
    if measure.better == "nearer 1":
        raise InputError(
            f"The {measure.label} is best at 1, so {option('margin')} has no side to test."
        )


def _not_inferior(fit: Fit, numbers: Columns, margin: float) -> Any:
    """One-sided, against a score that is worse than its reference by the margin or more."""
    side = 1 if fit.measure.better == "higher" else -1
    with np.errstate(divide="ignore", invalid="ignore"):
        pvalue = stdtr(numbers["df"], -(side * numbers["delta"] + margin) / numbers["se"])
    return np.where(np.isnan(numbers["pvalue"]), np.nan, pvalue)


def covariance(results: Sequence[Result], names: Sequence[str]) -> pd.DataFrame:
    """One matrix below another, under whichever of the horizon and the measure vary."""
    index = pd.Index(names, name="score")
    frames = [
        pd.DataFrame(covariances(fit.errors, singles(len(names)))[0], index, list(names))
        for _, fit in results
    ]
    if len(frames) == 1:
        return frames[0]
    keys = [(result.horizon, result.fit.measure.name) for result in results]
    table = pd.concat(frames, keys=keys, names=["horizon", "measure"])
    measures = len({name for _, name in keys})
    if measures == 1:
        return table.droplevel("measure")
    return table.droplevel("horizon") if measures == len(keys) else table
