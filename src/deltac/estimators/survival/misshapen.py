"""Tables whose every value is fine, but whose rows are not one cohort with one time each."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deltac.errors import BadValueError, InputError, option
from deltac.estimators.arrays import Codes, Flags, Floats
from deltac.estimators.curves import Curves
from deltac.estimators.jit import inner_kernel, kernel
from deltac.estimators.survival.cohort import CENSORED

_BEYOND_CHANCE = math.log(1e6)
_UNLIKELY = math.log(100)
_LEAST_SHARE = 0.4  # not all repeat alike if some were imputed, or some rows were dropped


def refuse_one_sided_gaps(name: str, lacks_time: Flags, censored: Flags) -> None:
    """Leaving out the censored, or the events, is no analysis of complete rows."""
    if censored.all() or not censored.any():
        return
    for who, rows in ("censored rows", censored), ("events", ~censored):
        if lacks_time[rows].mean() - lacks_time[~rows].mean() > 0.5:
            raise BadValueError(
                name,
                f"is missing for {lacks_time[rows].sum():,} of the {rows.sum():,} {who}, and "
                "leaving them out would bias the result. Put the time of the event and the time "
                "of last contact in one column.",
            )


def refuse_curves_as_replicates(time: Floats, scores: Mapping[str, Any]) -> None:
    for name, score in scores.items():
        if isinstance(score, Curves):
            raise InputError("Curves serve one cohort, not a batch of replicates.")
        if time.ndim < score.ndim and _may_be_curves(score):
            raise BadValueError(
                name,
                f"has shape {score.shape}, which may be survival curves. If so, pass them as "
                "deltac.Curves. For replicates × subjects, give time that shape too.",
            )


def _may_be_curves(score: Floats) -> bool:
    """Subjects × times if it is square; times × subjects if every subject's values only fall."""
    if len(score) == score.shape[1] > 1:
        return True
    steps = np.diff(np.clip(score[:, :50], -1, 2), axis=0) if len(score) > 2 else np.zeros(1)
    one_way = steps.any() and ((steps <= 0).all() or (steps >= 0).all())
    return bool(one_way and score.min() >= 0 and score.max() <= 1)


def refuse_copies(time: Floats, status: Codes, weight: Floats | None) -> None:
    """Copies of a subject would count as independent, and shrink every standard error."""
    if _some_are_single(time):
        return  # the usual case, found without sorting
    censored = status == CENSORED
    copies = _copies(time, censored)
    # A table of frequencies repeats each outcome too, but with other weights.
    if copies > 1 and (weight is None or _copies(time + 1j * weight, censored) > 1):
        raise InputError(
            f"The outcomes repeat {copies} times, far beyond chance, so the rows are not "
            "independent subjects. If they are stacked imputations, name the column that numbers "
            f"them with {option('imputation')}; if a subject has several rows, name the subject's "
            f"column with {option('cluster')}; or else remove the copies."
        )


@kernel
def _some_are_single(time: Floats) -> bool:
    """Whether four times from across the table each occur once."""
    for probe in range(0, len(time), len(time) // 4 + 1):
        count = 0
        for k in range(len(time)):
            count += time[k] == time[probe]
        if count != 1:
            return False
    return True


def _copies(outcome: NDArray[np.inexact], censored: Flags) -> int:
    """The number that divides the outcomes' counts too often for chance, or 1."""
    return _common_count(np.sort(outcome[~censored]), np.sort(outcome[censored]))


@kernel
def _common_count(of_events: NDArray[np.inexact], of_censored: NDArray[np.inexact]) -> int:
    counts = np.empty(len(of_events) + len(of_censored), np.int64)
    events = _count_runs(of_events, counts)
    outcomes = events + _count_runs(of_censored, counts[events:])
    if not events:
        return 1
    divisor = usual = 0
    tally = np.zeros(len(counts) + 1, np.int64)
    for k in range(outcomes):
        divisor = math.gcd(divisor, counts[k])
        tally[counts[k]] += 1
    for count in range(len(tally)):
        usual = count if tally[count] > tally[usual] else usual
    for copies in divisor, usual:
        # Matched subjects may share the day of censoring, so the events must repeat as well.
        overall, in_events = (
            _surprise(counts[:outcomes], copies),
            _surprise(counts[:events], copies),
        )
        if overall > _BEYOND_CHANCE and in_events > _UNLIKELY:
            return copies
    return 1


@inner_kernel
def _count_runs(ordered: NDArray[np.inexact], counts: NDArray[np.int64]) -> int:
    """Write the length of each run of equal values, and tell how many there are."""
    runs = length = 0
    for k in range(len(ordered)):
        length += ordered[k] == ordered[k]  # NaN is no outcome
        if length and (k + 1 == len(ordered) or ordered[k + 1] != ordered[k]):
            counts[runs], runs, length = length, runs + 1, 0
    return runs


@inner_kernel
def _surprise(counts: NDArray[np.int64], copies: int) -> float:
    """Minus the log of Chernoff's bound on the chance of so many multiples of `copies`."""
    # A Poisson count is a multiple most often if its mean is large, or is `copies` itself.
    chance, multiples = max(1 / copies, 1 / math.sqrt(2 * math.pi * copies)), 0
    for k in range(len(counts)):
        multiples += counts[k] % copies == 0
    share = multiples / len(counts)
    if share <= max(chance, _LEAST_SHARE):
        return 0.0
    rest = 0.0 if share == 1 else (1 - share) * math.log((1 - share) / (1 - chance))
    return len(counts) * (share * math.log(share / chance) + rest)
