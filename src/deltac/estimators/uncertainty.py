"""From each unit's contribution to k estimates, the variance of any one or of any difference."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np

from deltac.estimators.arrays import Floats
from deltac.estimators.jit import kernel, summing_kernel
from deltac.estimators.sums import row_dot

# (a,) is score a's estimate, (a, b) is that less score b's, and (a, b, c, d) is (a, b) less (c, d).
Contrast: TypeAlias = tuple[int, ...]

# Below this a variance is rounding error: the estimates lie in [−1, 1] and carry about 16 digits.
_ZERO_VARIANCE = 1e-28


class Uncertainty(NamedTuple):
    """For each replicate: a variance, and its t law's degrees of freedom (infinite if normal)."""

    variance: Floats
    df: Floats

    @classmethod
    def normal(cls, variance: Floats) -> "Uncertainty":
        return cls(variance, np.full(len(variance), np.inf))

    @property
    def se(self) -> Floats:
        """Zero for a variance within rounding of zero, NaN for a negative one."""
        return _standard_errors(self.variance)


@kernel
def _standard_errors(variance: Floats) -> Floats:
    se = np.empty(len(variance))
    for row in range(len(variance)):
        se[row] = 0.0 if abs(variance[row]) <= _ZERO_VARIANCE else np.sqrt(variance[row])
    return se


def limited(uncertainty: Uncertainty, most_df: Floats) -> Uncertainty:
    """With at most so many degrees of freedom for a t law, and no variance where that is NaN."""
    return Uncertainty(*_limited(*uncertainty, most_df))


@kernel
def _limited(variance: Floats, df: Floats, most_df: Floats) -> tuple[Floats, Floats]:
    kept, fewer = np.empty(len(df)), np.empty(len(df))
    for row in range(len(df)):
        kept[row] = np.nan if np.isnan(most_df[row]) else variance[row]
        fewer[row] = df[row] if df[row] == np.inf else np.minimum(df[row], most_df[row])
    return kept, fewer


def at_least(uncertainty: Uncertainty, grain: Floats) -> Uncertainty:
    """Two scores may classify a small sample alike by chance. So their difference has at least the
    variance, and then the two degrees of freedom, that one subject between them would give it."""
    variance, df = uncertainty
    return Uncertainty(np.maximum(variance, grain**2), np.where(variance < grain**2, 2.0, df))


class Errors(Protocol):
    """What a variance method gives. It is asked for many contrasts at once, to share their work."""

    def __call__(self, contrasts: Sequence[Contrast], /) -> list[Uncertainty]: ...


def contrasted(per_score: Sequence[Floats] | Floats, contrast: Contrast) -> Floats:
    if len(contrast) == 4:
        return contrasted(per_score, contrast[:2]) - contrasted(per_score, contrast[2:])
    first = per_score[contrast[0]]
    return first if len(contrast) == 1 else first - per_score[contrast[1]]


def singles(scores: int) -> list[Contrast]:
    return [(k,) for k in range(scores)]


def covariances(errors: Errors, contrasts: Sequence[Contrast]) -> Floats:
    """Replicates × q × q. Cov(a, b) = (Var a + Var b − Var(a − b))/2 serves every method."""
    count, pairs = len(contrasts), list(combinations(range(len(contrasts)), 2))
    found = errors([*contrasts, *(contrasts[a] + contrasts[b] for a, b in pairs)])
    variances = np.array([each.variance for each in found])
    matrix = np.zeros((variances.shape[1], count, count))
    matrix[:, range(count), range(count)] = variances[:count].T
    for (a, b), variance in zip(pairs, variances[count:], strict=True):
        matrix[:, a, b] = matrix[:, b, a] = (variances[a] + variances[b] - variance) / 2
    return matrix


def no_errors(contrasts: Sequence[Contrast]) -> list[Uncertainty]:
    return [Uncertainty.normal(np.zeros(1))] * len(contrasts)


class Jackknife(NamedTuple):
    """Scores × replicates × units: how the estimate changes without that unit."""

    contributions: Floats

    def __call__(self, contrasts: Sequence[Contrast]) -> list[Uncertainty]:
        return [jackknife(contrasted(self.contributions, contrast)) for contrast in contrasts]


class Derivatives(NamedTuple):
    """Scores × replicates × units: the estimate's derivative in that unit's case weight."""

    contributions: Floats

    def __call__(self, contrasts: Sequence[Contrast]) -> list[Uncertainty]:
        slopes = (contrasted(self.contributions, contrast) for contrast in contrasts)
        return [Uncertainty.normal(row_dot(each, each)) for each in slopes]


class Remembered:
    """Some methods take as long over a variance as over the fit, so none is found twice."""

    def __init__(self, errors: Errors | None, known: Mapping[Contrast, Uncertainty]) -> None:
        self._errors = errors  # None if no other contrast will be asked for
        self._known = {_either_way(contrast): each for contrast, each in known.items()}

    def __call__(self, contrasts: Sequence[Contrast]) -> list[Uncertainty]:
        keys = list(map(_either_way, contrasts))
        if self._errors and (new := [key for key in dict.fromkeys(keys) if key not in self._known]):
            self._known.update(zip(new, self._errors(new), strict=True))
        return [self._known[key] for key in keys]


def _either_way(contrast: Contrast) -> Contrast:
    return min(contrast, contrast[::-1])


def jackknife(left_out: Floats) -> Uncertainty:
    """The variance, and Satterthwaite's degrees of freedom, from n leave-one-out estimates."""
    return Uncertainty(*_jackknife(left_out))


@summing_kernel
def _jackknife(left_out: Floats) -> tuple[Floats, Floats]:
    rows, n = left_out.shape
    variance, df = np.empty(rows), np.empty(rows)
    for row in range(rows):
        total = squares = fourth_powers = 0.0
        for k in range(n):
            total += left_out[row, k]
        mean = total / n
        for k in range(n):
            square = (left_out[row, k] - mean) ** 2
            squares += square
            fourth_powers += square * square
        variance[row] = (n - 1) / n * squares
        excess = fourth_powers / squares**2 - 1 / n
        df[row] = 2 / excess if excess > 2 / (n - 1) else n - 1
    return variance, df
