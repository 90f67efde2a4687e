"""Weighted logistic regression on a few terms."""

import numpy as np
from scipy.special import expit

from deltac.estimators.arrays import Flags, Floats, Number


def fit_logistic(design: Floats, outcome: Flags, weight: Number = 1.0) -> Floats:
    """The coefficients of rows × terms, by Newton's method with step halving.

    If a term separates the outcomes, it stops once the probabilities no longer move.
    """
    sign, beta = np.where(outcome, -1.0, 1.0), np.zeros(design.shape[1])

    def deviance(beta: Floats) -> float:
        against = sign * (design @ beta)
        return np.sum(weight * (np.maximum(against, 0) + np.log1p(np.exp(-np.abs(against)))))

    least, chance = deviance(beta), np.full(len(outcome), 0.5)
    for _ in range(100):
        slope = (weight * (outcome - chance)) @ design
        step = solve_information(design, weight * chance * (1 - chance), slope)
        while (found := deviance(beta + step)) > least * (1 + 1e-12):
            step /= 2
        beta, least, before = beta + step, found, chance
        chance = expit(design @ beta)
        if np.abs(chance - before).max() < 1e-12:
            break
    return beta


def solve_information(design: Floats, variance: Floats, right: Floats) -> Floats:
    """Least squares, because a separated group or a repeated term makes the matrix singular."""
    information = design.T @ (design * variance[:, None])
    return np.asarray(np.linalg.lstsq(information, right, rcond=1e-14)[0], np.float64)
