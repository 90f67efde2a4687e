"""The measures of predicted risks, straight from their definitions."""

import numpy as np
from scipy.optimize import root
from scipy.special import expit, logit

from tests import brute_force as brute


def statuses(time, status, at, size):
    """Who is a case by `at`, and each subject's weight: 0 if their status then is unknown."""
    ends = np.unique(time[(status == 0) & (time < at)])[:, None]
    censored = ((time == ends) & (status == 0)) @ size
    staying = 1 - censored / (brute.at_risk_of_censoring(time, status > 0, ends) @ size)
    uncensored = np.where(ends < time, staying[:, None], 1).prod(axis=0)
    known = (status > 0) | (time >= at)
    weight = np.divide(size, uncensored, out=np.zeros(len(time)), where=known)
    return (status == 1) & (time <= at), weight


def logistic(x, case, weight):
    design = np.column_stack([np.ones(len(case)), x])
    found = root(
        lambda beta: design.T @ (weight * (case - expit(design @ beta))), design[0] * 0, tol=1e-13
    )
    return found.x


def measures(case, weight, size, risk, threshold):
    def mean(values):
        return weight @ values / size.sum()

    observed, treated = mean(case), risk >= threshold
    return {
        "brier": mean((case - risk) ** 2),
        "scaled_brier": 1 - mean((case - risk) ** 2) / mean((case - observed) ** 2),
        "observed_expected": observed / np.average(risk, weights=size),
        "calibration_slope": logistic(logit(risk), case, weight)[1],
        "net_benefit": mean(treated & case) - mean(treated & ~case) * threshold / (1 - threshold),
    }


def antolini(pair_weights, time, grid, risks):
    """`risks` is subjects × grid times."""
    step = np.maximum(np.searchsorted(grid, time, "right") - 1, 0)
    own, others = risks[np.arange(len(time)), step][:, None], risks[:, step].T
    return (pair_weights * ((own > others) + (own == others) / 2)).sum() / pair_weights.sum()
