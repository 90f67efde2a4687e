"""What a reader is told of how a table was read."""

from collections.abc import Mapping

from deltac.errors import listing
from deltac.estimators.survival.cohort import Reading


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
