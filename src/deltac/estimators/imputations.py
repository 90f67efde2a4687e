"""One fit from those of several completed copies of a cohort, by Rubin's rules."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from deltac.estimators.arrays import Floats
from deltac.estimators.fit import Fit
from deltac.estimators.uncertainty import Contrast, Uncertainty, contrasted


def rubin(values: Floats, variances: Floats, df: Floats) -> Uncertainty:
    """Over the first axis, with the degrees of freedom of Barnard and Rubin (Biometrika 1999)."""
    copies, complete = len(values), df.mean(axis=0)
    between = (1 + 1 / copies) * values.var(axis=0, ddof=1)
    total = variances.mean(axis=0) + between
    with np.errstate(divide="ignore", invalid="ignore"):
        missing = np.where(total > 0, between / total, 0)
        observed = (1 - 2 / (complete + 3)) * complete * (1 - missing)
        return Uncertainty(total, 1 / (missing**2 / (copies - 1) + 1 / observed))


class PooledErrors(NamedTuple):
    copies: Sequence[Fit]

    @property
    def contributions(self) -> Floats | None:
        """The first copy's, which serve for correlations."""
        return self.copies[0].contributions

    def __call__(self, contrasts: Sequence[Contrast]) -> list[Uncertainty]:
        errors = np.array([fit.errors(contrasts) for fit in self.copies])
        estimates = np.stack([fit.estimates for fit in self.copies], axis=1)
        return [
            rubin(contrasted(estimates, contrast), errors[:, k, 0], errors[:, k, 1])
            for k, contrast in enumerate(contrasts)
        ]


def pooled(copies: Sequence[Fit]) -> Fit:
    return copies[0]._replace(
        estimates=np.mean([fit.estimates for fit in copies], axis=0),
        variances=PooledErrors(copies),
        most_df=np.where(np.isnan(copies[0].most_df), np.nan, np.inf),
        notes=next((fit.notes for fit in copies if fit.notes), ()),
    )
