"""The completed copies in a stack of imputations."""

from collections.abc import Sequence

import numpy as np

from deltac.errors import InputError, listing
from deltac.estimators import inputs
from deltac.estimators.spelling import natural_order
from deltac.evaluation.data import Data

MAX_IMPUTATIONS = 200


def completed_copies(
    table: Data, imputation: str | None, needed: Sequence[str]
) -> tuple[list[Data], list[str]]:
    """With the labels of those that have more gaps, as the original data do."""
    if imputation is None:
        return [table], []
    codes, labels = inputs.as_labels(imputation, table.column(imputation))
    if (codes < 0).any():
        raise InputError(f"{imputation} must say, in every row, which copy the row belongs to.")
    if len(labels) > MAX_IMPUTATIONS:
        raise InputError(
            f"{imputation} has {len(labels):,} values; the limit is {MAX_IMPUTATIONS}."
        )
    gaps = np.zeros(len(labels))
    for name in needed:
        values = table.column(name)
        lacking = (
            values.isna() if values.dtype.kind == "f" else inputs.as_labels(name, values)[0] < 0
        )
        gaps += np.bincount(codes, lacking, len(labels)) / np.bincount(codes)
    copies, left_out = [], []
    for code in sorted(range(len(labels)), key=lambda code: natural_order(labels[code])):
        if gaps[code] > gaps.min():
            left_out.append(inputs.shown_value(labels[code]))
            continue
        copies.append(table.part(np.flatnonzero(codes == code)))
    if len(copies) < 2 or len({len(each.index) for each in copies}) > 1:
        sizes = listing(f"{len(each.index):,}" for each in copies)
        raise InputError(
            f"{imputation} must number two or more completed copies of one table, but the "
            f"complete ones have {sizes} rows."
        )
    return copies, left_out
