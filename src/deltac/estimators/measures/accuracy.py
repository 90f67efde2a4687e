"""Sensitivity, specificity and predictive values. A score is positive at or above the cut-off."""

import numpy as np

from deltac.estimators.arrays import Flags, Floats
from deltac.estimators.known import Estimate, Known

ACCURACIES = ("sensitivity", "specificity", "ppv", "npv")


def accuracy(known: Known, positive: Flags, name: str) -> Estimate:
    case = known.case
    right, among = {
        "sensitivity": (positive, case),
        "specificity": (~positive, ~case),
        "ppv": (case, positive),
        "npv": (~case, ~positive),
    }[name]
    return known.share(right, among)


def counts(known: Known, positive: Flags) -> dict[str, int]:
    """Of the rows whose status is known, unweighted: true and false positives and negatives."""
    tn, fn, fp, tp = np.bincount(
        (2 * positive + known.case)[known.weight > 0], minlength=4
    ).tolist()
    return {"tp": tp, "fp": fp, "fn": fn, "tn": tn}


def roc_curve(known: Known, score: Floats) -> tuple[Floats, Floats, Floats]:
    """For one sample: each distinct score from the highest, its sensitivity and specificity."""
    rows = known.weight > 0
    negated, place = np.unique(-score[rows], return_inverse=True)
    cases, controls = (
        np.bincount(place, known.weight[rows] * members[rows]).cumsum()
        for members in (known.case, ~known.case)
    )
    return -negated, cases / cases[-1], 1 - controls / controls[-1]
