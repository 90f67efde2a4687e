"""From a DataFrame of results to a table of text."""

import math
from typing import Any

import pandas as pd

from deltac.output import markup

_TITLES = {
    "score": "",
    "se": "SE",
    "df": "df",
    "n": "n",
    "pvalue": "p",
    "pvalue_holm": "Holm p",
    "pvalue_any": "p, differ at any time",
    "pvalue_change": "p, advantage changes",
    "split_sd": "SD over splits",
    "cutoff": "Cut-off",
    "tau2": "τ²",
    "i2": "I²",
    "tp": "True +",
    "fp": "False +",
    "fn": "False -",
    "tn": "True -",
}
_AS_GIVEN = {"n", "events", "start", "end", "cutoff", "splits", "groups", "tp", "fp", "fn", "tn"}


def rounded(heading: str, frame: pd.DataFrame, level: float, digits: int) -> markup.Table:
    frame = frame.drop(columns="horizon", errors="ignore")
    if "measure" in frame and frame["measure"].nunique() == 1:  # the heading names it
        frame = frame.drop(columns="measure")
    if "reference" in frame:
        labels = zip(frame["score"], frame.pop("reference"), strict=True)
        frame["score"] = [a if pd.isna(b) else f"{a} - {b}" for a, b in labels]
    if "pvalue_holm" in frame and frame["pvalue"].equals(frame["pvalue_holm"]):
        frame = frame.drop(columns="pvalue_holm")
    frame, columns = frame.dropna(axis="columns", how="all"), dict[str, list[str]]()
    for name, values in frame.items():
        texts = [_shown(name, value, digits) for value in values]
        if name.endswith("high"):
            lows = columns.popitem()[1]
            texts = [low and f"{low} to {high}" for low, high in zip(lows, texts, strict=True)]
            name = f"{100 * level:g}% interval" if name == "high" else "In a new group"
        columns[_TITLES.get(name, name.replace("_", " ").capitalize())] = texts
    numeric = [pd.api.types.is_numeric_dtype(kind) for kind in frame.dtypes]
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return markup.Table(heading, list(columns), rows, [*numeric, True].index(True))


def rounded_wide(heading: str, frame: pd.DataFrame, level: float, digits: int) -> markup.Table:
    """From columns of (score or difference, number): each estimate with its interval."""
    names = [name for name, number in frame.columns if number == "estimate"]
    tested = [name for name, number in frame.columns if number == "pvalue"]
    pvalue = "pvalue_holm" if len(tested) > 1 else "pvalue"
    header, rows = ["", "Better"], []
    for name in names:
        header += [name, _TITLES[pvalue]] if name in tested else [name]
    for row in frame.to_dict("records"):
        rows.append([row["", "label"], row["", "better"]])
        for name in names:
            value, low, high = (
                _shown(k, row[name, k], digits) for k in ("estimate", "low", "high")
            )
            rows[-1].append(f"{value} ({low}, {high})" if low else value)
            if name in tested:
                rows[-1].append(_shown(pvalue, row[name, pvalue], digits))
    return markup.Table(f"{heading}; {100 * level:g}% intervals", header, rows, 2)


def _shown(name: str, value: Any, digits: int) -> str:
    if isinstance(value, str):
        return value
    if pd.isna(value):
        return "n/a" if name == "estimate" else ""
    if name == "df":
        decimals = 1 if value < 100 and not isinstance(value, int) else 0
        return "normal" if math.isinf(value) else f"{value:,.{decimals}f}"
    if name in _AS_GIVEN:
        return f"{value:,.0f}" if value % 1 == 0 else f"{value:.6g}"
    if name.startswith("pvalue") and value < 10.0**-digits:
        return f"<{10.0**-digits:.{digits}f}"
    return f"{value:z.{digits}f}"
