"""The terms of a Cox model, from a cohort's covariates."""

from collections.abc import Sequence

import numpy as np

from deltac.errors import FitError, InputError
from deltac.estimators.arguments import Covariate
from deltac.estimators.arrays import Flags, Floats
from deltac.estimators.design_matrix import design_matrix
from deltac.estimators.inputs import shown_value
from deltac.estimators.spelling import meaning
from deltac.estimators.survival.cohort import Cohort


class Terms:
    """A straight line in each number, and a term for each level of a category but its first."""

    learnt = False  # whether the terms themselves depend on the rows that a model is fitted to

    def __init__(self, cohort: Cohort, columns: Sequence[str]) -> None:
        self.covariates = {name: cohort.covariates[name] for name in columns}
        self.names, self.x = self._build()  # terms × rows

    def _build(self) -> tuple[list[str], Floats]:
        return design_matrix(self.covariates)

    def learnt_from(self, rows: Flags) -> Floats:
        """For all the rows, if the terms are `learnt`."""
        raise NotImplementedError

    def of(self, other: Cohort) -> Floats:
        both = {
            name: own._replace(values=np.hstack([own.values, self._in_own_codes(name, other)]))
            for name, own in self.covariates.items()
        }
        return design_matrix(both)[1][:, self.x.shape[1] :]

    def _in_own_codes(self, name: str, cohort: Cohort) -> Floats:
        own: Covariate = self.covariates[name]
        other = cohort.covariates[name]
        if own.labels is None or other.labels is None:
            if own.labels is not other.labels:
                raise InputError(f"{name} holds numbers in one cohort and categories in the other.")
            return other.values
        known = {meaning(own.labels[code]): code for code in np.unique(own.values)}
        for label in other.labels[np.unique(other.values)]:
            if meaning(label) not in known:
                level = f"{name}={shown_value(label)}"
                raise FitError(
                    f"{level} is not in the cohort that the models were fitted to.", name
                )
        return np.array([known.get(meaning(label), 0) for label in other.labels])[other.values]
