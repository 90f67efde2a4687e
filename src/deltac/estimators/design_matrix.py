"""Covariates as the terms of a regression."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deltac.errors import InputError
from deltac.estimators import inputs
from deltac.estimators.arguments import Covariate, levels_of
from deltac.estimators.arrays import Floats

MAX_COVARIATES = 100
_BEFORE_LEVEL = re.compile(r"(?<![<>=!])=(?![^(]*\))")  # not that of age>=65 or cr(age, df=3)


def column_of(term: str) -> str:
    return _BEFORE_LEVEL.split(term)[0]


def design_matrix(covariates: Mapping[str, Covariate]) -> tuple[list[str], Floats]:
    """Terms × subjects, and their names. A category has a term for each level but its first."""
    terms: list[tuple[str, NDArray[Any]]] = []
    for name, (values, labels) in covariates.items():
        values = values.ravel()
        if labels is None:
            terms.append((name, values))
            continue
        levels = levels_of(values)
        if len(terms) + len(levels) - 1 > MAX_COVARIATES:
            raise InputError(
                f"{name} has {len(levels):,} categories, and a model may have at most "
                f"{MAX_COVARIATES} terms. Merge some, or make it a number."
            )
        terms += [
            (f"{name}={inputs.shown_value(labels[code])}", values == code)
            for code in levels[1:] or levels
        ]
    if len(terms) > MAX_COVARIATES:
        raise InputError(f"The model has {len(terms):,} terms; the limit is {MAX_COVARIATES}.")
    return [name for name, _ in terms], np.array([values for _, values in terms], np.float64)
