"""Cells as categories: event codes, strata, and the identifiers of clusters."""

import pandas as pd

from deltac.estimators.inputs import as_labels, level_order
from deltac.estimators.spelling import meaning
from deltac.files.cells import TEXT


def as_categories(cells: pd.Series, identifiers: bool = False) -> pd.Categorical:
    """Categories of text, whatever type the file gave them."""
    codes, labels = as_labels(str(cells.name), cells, identifiers)
    words = labels if labels.dtype == object else [meaning(label) for label in labels]
    text = pd.array(words, TEXT)
    levels = None if identifiers else text[level_order(cells, labels)].unique()
    return pd.Categorical(text, levels).take(codes, allow_fill=True)
