"""What a reader is told of how a table was read."""

from collections.abc import Mapping

import numpy as np

from deltac.errors import InputError, listing
from deltac.estimators.arguments import Covariate
from deltac.estimators.inputs import shown_value
from deltac.estimators.spelling import natural_order
from deltac.estimators.survival.cohort import Reading

MAX_GROUPS = 200


def left_out_notes(missing: Mapping[str, int], rows: int, used: int) -> list[str]:
    """Every row of the table is either used or counted here."""
    if used == rows:
        return []
    counts = ", ".join(f"{name} in {count:,}" for name, count in missing.items())
    cause = f", for missing {counts}" if counts else ""
    return [f"Left out {rows - used:,} of {rows:,} rows{cause}."]


def unused_rows(reading: Reading) -> list[str]:
    if reading.used is None:
        return []
    notes = left_out_notes(reading.missing, reading.used.size, int(reading.used.sum()))
    if reading.weightless:
        notes.append(f"Of those left out, {reading.weightless:,} have a weight of zero.")
    return notes


def category_notes(categories: Mapping[str, list[str]]) -> list[str]:
    columns = "; ".join(f"{name} ({listing(levels)})" for name, levels in categories.items())
    return [f"Taken as categories: {columns}."] if categories else []


def group_codes(by: str | None, subgroup: Covariate | None) -> dict[str, int]:
    """By label, in order."""
    if subgroup is None or subgroup.labels is None:
        return {}
    labels = subgroup.labels
    if len(labels) > MAX_GROUPS:
        raise InputError(f"{by} has {len(labels):,} values; the limit is {MAX_GROUPS}.")
    codes = sorted(np.arange(len(labels)).tolist(), key=lambda code: natural_order(labels[code]))
    return {shown_value(labels[code]): code for code in codes}
