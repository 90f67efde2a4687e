"""The size of a study, from a pilot."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri

from deltac.errors import InputError
from deltac.estimators.uncertainty import Contrast
from deltac.evaluation.analysis import Analysis
from deltac.evaluation.tables import check_margin


def sample_size(
    analysis: Analysis,
    pairs: Sequence[Contrast],
    delta: float,
    power: float,
    alpha: float | None,
    margin: float | None,
) -> int:
    check_margin(margin, analysis.results)
    tail = 0.025 if alpha is None else alpha / 2 if margin is None else alpha
    distance = abs(delta) if margin is None else delta + margin
    if not (distance > 0 and abs(delta) < 1 and 0 < 2 * tail < power < 1):
        raise InputError(
            "A sample size needs a difference such as 0.03, beyond any margin, and a power such as "
            f"0.8, not {delta:g} and {power:g}."
        )
    if not pairs or len(pairs[0]) != 2:
        raise InputError("A sample size is for a difference, so it needs two scores.")
    if len(analysis.request.measures) > 1:
        raise InputError("A sample size is for a difference in one measure, so ask for only one.")
    per_unit = np.max(
        [
            fit.estimand.independent_units * fit.se_and_df(pairs)[0] ** 2
            for _, fit in analysis.results
        ]
    )
    if not per_unit > 0:
        raise InputError("The pilot gives the difference no variance to plan with.")
    return math.ceil(per_unit * ((ndtri(1 - tail) + ndtri(power)) / distance) ** 2)


def in_words(
    analysis: Analysis, delta: float, power: float, margin: float | None, size: int
) -> str:
    aim = f"detect a difference of {delta:g}"
    if margin is not None:
        aim = f"show non-inferiority within {margin:g}, if the true advantage is {delta:g},"
    pilot = analysis.results[0].fit.estimand.independent_units
    return (
        f"To {aim} with {power:.0%} power, a study like this one needs {size:,} "
        f"{analysis.observed.units} in place of its {pilot:,}."
    )
