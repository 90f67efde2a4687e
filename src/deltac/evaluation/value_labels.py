"""What the labels that Stata, SPSS and R give to codes say about a column."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from deltac.errors import BadValueError, option
from deltac.estimators import inputs
from deltac.estimators.spelling import FEW_LEVELS, meaning
from deltac.estimators.vocabulary import says_unknown

Labels = Mapping[str, str]  # by the `meaning` of the code


def code_of(column: str, labels: Labels, value: Any, argument: str) -> Any:
    """The code that a value names: itself, or the one of which it is the label."""
    if isinstance(value, list | tuple):
        return [code_of(column, labels, each, argument) for each in value]
    if value is None or not labels:
        return value
    text = str(value)
    if text.startswith("code:"):
        return text.removeprefix("code:")
    word = meaning(text.removeprefix("label:"))
    codes = [code for code, label in labels.items() if meaning(label) == word]
    if len(codes) > 1:
        raise BadValueError(column, f"has the label {text!r} for {', '.join(codes)}. Give a code.")
    if codes and word in labels and codes != [word] and not text.startswith("label:"):
        raise BadValueError(
            column,
            f"has both a code {word}, labelled {labels[word]!r}, and a label {word!r}, of code "
            f"{codes[0]}. Say which, with {option(argument, f'code:{word}')} or "
            f"{option(argument, f'label:{word}')}.",
        )
    return codes[0] if codes else value


def refuse_labelled_gaps(column: str, labels: Labels, values: pd.Series) -> None:
    """A number is no measurement if its label says so, or if it is labelled and lies far out."""
    if not labels or values.dtype.kind not in "iuf":
        return
    numbers = inputs.as_decimals(column, values)
    labelled = _labelled_numbers(labels, numbers)
    others = numbers[np.isfinite(numbers) & ~np.isin(numbers, list(labelled))]
    for code, label in labelled.items():
        far_out = len(others) and np.abs(others - code).min() > max(1, np.ptp(others) / 2)
        if far_out or says_unknown(label):
            why = (
                f"labelled {label!r}, so it may be no measurement. If it is missing, pass "
                f"{option('missing', int(code) if code.is_integer() else code)}; if it is a real "
                "value, remove its label."
            )
            inputs.refuse_any(column, numbers == code, numbers, why)


def as_labelled(column: str, labels: Labels, values: pd.Series) -> pd.Series:
    """Labelled codes are categories, unless they only mark the ends of a long scale."""
    if not labels:
        return values
    codes, found = inputs.as_labels(column, values)
    if values.dtype.kind in "iuf":
        labelled = _labelled_numbers(labels, inputs.as_decimals(column, found))
        if len(labelled) < len(found):
            refuse_labelled_gaps(column, labels, values)
            inner = np.sort(found)[1:-1]
            is_scale = len(found) > FEW_LEVELS and not np.isin(inner, list(labelled)).any()
            if is_scale or not labelled:
                return values
    words = [labels.get(meaning(code), inputs.shown_value(code)) for code in found]
    levels = dict.fromkeys(words[k] for k in inputs.level_order(None, found))  # as their codes
    return pd.Series(pd.Categorical(words, list(levels)).take(codes, allow_fill=True), values.index)


def _labelled_numbers(labels: Labels, numbers: np.ndarray) -> dict[float, str]:
    """The labels that are in use."""
    codes = pd.to_numeric(list(labels), errors="coerce").astype(float)
    in_use = zip(codes.tolist(), labels.values(), np.isin(codes, numbers), strict=True)
    return {code: label for code, label, used in in_use if used}
