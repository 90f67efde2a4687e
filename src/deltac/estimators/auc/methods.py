"""The variances of an AUC or of a difference."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from deltac.estimators.arrays import Floats
from deltac.estimators.auc.placements import ClassWeights, Placements, Units, class_weights, place
from deltac.estimators.auc.sampling import Verification
from deltac.estimators.jit import kernel
from deltac.estimators.request import Method
from deltac.estimators.uncertainty import Contrast, Uncertainty, contrasted, jackknife, no_errors

KNOWN = Verification(np.empty(0), np.empty(0, np.bool_))


class Counts(NamedTuple):
    """Verified clusters in each replicate: with a diseased unit, with a healthy one, and all."""

    diseased: Floats
    healthy: Floats
    verified: Floats

    @property
    def disjoint_pairs(self) -> Floats:
        """Diseased–healthy pairs that share no cluster."""
        return np.minimum(np.minimum(self.diseased, self.healthy), self.verified // 2)


def wu(terms: Placements, _: ClassWeights, counts: Counts, sampling: Verification) -> Uncertainty:
    """f₁Σa² + f₀Σb² + 2fΣab: Obuchowski's variance if π = 1, DeLong's if also unclustered."""
    f1, f0, f = (k / np.where(k > 1, k - 1, np.nan) for k in counts)
    aa, bb, ab = _products(sampling.adjust(terms.a), sampling.adjust(terms.b))
    return Uncertainty.normal(f1 * aa + f0 * bb + 2 * f * ab)


def cluster_jackknife(
    terms: Placements, classes: ClassWeights, counts: Counts, sampling: Verification
) -> Uncertainty:
    """Each first-phase cluster is deleted in turn, whether verified or not."""
    changes = _deletions(terms.a, terms.b, terms.own, *classes)
    variance, df = jackknife(sampling.adjust_deletions(changes))
    variance[np.minimum(counts.diseased, counts.healthy) < 2] = np.nan
    return Uncertainty(variance, np.minimum(df, counts.verified - 1))


@kernel
def _products(a: Floats, b: Floats) -> tuple[Floats, Floats, Floats]:
    """Added strictly in order, so that a row's padding cannot change the rounding."""
    rows, clusters = a.shape
    aa, bb, ab = np.empty(rows), np.empty(rows), np.empty(rows)
    for row in range(rows):
        a_a = b_b = a_b = 0.0
        for i in range(clusters):
            a_a += a[row, i] ** 2
            b_b += b[row, i] ** 2
            a_b += a[row, i] * b[row, i]
        aa[row], bb[row], ab[row] = a_a, b_b, a_b
    return aa, bb, ab


@kernel
def _deletions(a: Floats, b: Floats, own: Floats, w1: Floats, w0: Floats) -> Floats:
    """Â₍₋ᵢ₎ − Â = (K_i − Â w₁ᵢw₀ᵢ − W₁W₀u_i) / ((W₁ − w₁ᵢ)(W₀ − w₀ᵢ))."""
    changes = np.empty(a.shape)
    for row in range(len(a)):
        all_ill, all_well = w1[row].sum(), w0[row].sum()
        for i in range(a.shape[1]):
            pairs_left = (all_ill - w1[row, i]) * (all_well - w0[row, i])
            u = a[row, i] + b[row, i]
            changes[row, i] = (own[row, i] - all_ill * all_well * u) / (pairs_left or np.nan)
    return changes


DIAGNOSTIC_METHODS = {
    "cluster_jackknife": Method("cluster_jackknife", cluster_jackknife, jackknife=True),
    "cluster": Method("cluster", wu),
    "independent": Method("independent", wu, serves_designs=False),  # it ignores the clusters
}


class AucErrors(NamedTuple):
    """Each score's AUC and each cluster's part in it, from which a method finds any variance."""

    terms: list[Placements]
    classes: ClassWeights
    counts: Counts
    method: Method
    sampling: Verification

    @classmethod
    def of(
        cls, units: Units, scores: Iterable[Any], method: Method, sampling: Verification = KNOWN
    ) -> "AucErrors":
        classes = class_weights(units)
        ill, well = classes.diseased > 0, classes.healthy > 0
        counts = Counts(*(np.count_nonzero(has, axis=1) for has in (ill, well, ill | well)))
        return cls([place(units, classes, s) for s in scores], classes, counts, method, sampling)

    @property
    def estimates(self) -> Floats:
        return np.array([each.auc for each in self.terms])

    @property
    def contributions(self) -> Floats:
        return np.array([self.sampling.adjust(each.a + each.b) for each in self.terms])

    def __call__(self, contrasts: Sequence[Contrast]) -> list[Uncertainty]:
        if (variance := self.method.variance) is None:
            return no_errors(contrasts)
        fields = list(zip(*self.terms, strict=True))
        terms = (Placements(*(contrasted(each, c) for each in fields)) for c in contrasts)
        return [variance(each, self.classes, self.counts, self.sampling) for each in terms]
