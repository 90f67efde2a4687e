"""The definitions, written over all n² pairs with no thought for speed."""

import numpy as np
from scipy.optimize import minimize_scalar


def comparable(time, event):
    tied_with_censoring = (time[:, None] == time) & ~event
    return event[:, None] & ((time[:, None] < time) | tied_with_censoring)


def agreement(score):
    return (score[:, None] > score) + (score[:, None] == score) / 2


def at_risk_of_censoring(time, event, s):
    return (time > s) | ((time == s) & ~event)


def censoring_curve(time, event, case):
    """Ĝ(t_i−) for every subject."""
    curve = np.ones(len(time))
    for s in np.unique(time[~event]):
        censored = case[(time == s) & ~event].sum()
        curve[time > s] *= 1 - censored / case[at_risk_of_censoring(time, event, s)].sum()
    return curve


def pair_weights(time, event, ipcw, horizon=None, case=None):
    case = np.ones(len(time)) if case is None else case
    weight = censoring_curve(time, event, case) ** -2 if ipcw else np.ones(len(time))
    weight = weight * (time <= (np.inf if horizon is None else horizon))
    return comparable(time, event) * (weight * case)[:, None] * case


def c_index(time, event, score, ipcw, horizon=None, case=None):
    weights = pair_weights(time, event, ipcw, horizon, case)
    return (weights * agreement(score)).sum() / weights.sum() if weights.any() else np.nan


def delta(time, event, x, y, ipcw, horizon=None, case=None):
    c_x, c_y = (c_index(time, event, score, ipcw, horizon, case) for score in (x, y))
    return c_x - c_y


def h_matrix(time, event, x, y, ipcw, horizon=None):
    weights = pair_weights(time, event, ipcw, horizon)
    difference = agreement(x) - agreement(y) - delta(time, event, x, y, ipcw, horizon)
    return weights * difference, weights


def kang_variance(time, event, x, y, horizon=None):
    h, weights = h_matrix(time, event, x, y, False, horizon)
    n, u = len(time), h.sum(0) + h.sum(1)
    return n * (n - 1) / ((n - 2) * (n - 3)) * ((u**2).sum() - (h**2).sum()) / weights.sum() ** 2


def jackknife(left_out):
    n, d = len(left_out), left_out - np.mean(left_out)
    excess = (d**4).sum() / max((d**2).sum() ** 2, 1e-300) - 1 / n
    return (n - 1) / n * (d**2).sum(), min(n - 1, 2 / max(excess, 1e-300))


def jackknife_of_delta(time, event, x, y, ipcw, horizon=None):
    kept = ~np.eye(len(time), dtype=bool)
    return jackknife(np.array([delta(time[k], event[k], x[k], y[k], ipcw, horizon) for k in kept]))


def derivatives(statistic, n, step=1e-5):
    """Of statistic(case weights), at weights of one."""
    return np.array([statistic(1 + e) - statistic(1 - e) for e in step * np.eye(n)]) / (2 * step)


def perturbation_terms(time, event, x, y, xi, lagged_hazard=False):
    """Uno's terms (a) and (b) for each row of multipliers.

    A lagged hazard is charged to those who are still there at the next time.
    """
    h, weights = h_matrix(time, event, x, y, True)
    psi = np.zeros_like(xi)
    for s in np.unique(time[~event]):
        at_risk, censored = at_risk_of_censoring(time, event, s), (time == s) & ~event
        charged = time > s if lagged_hazard else at_risk
        increments = censored - charged * censored.sum() / max(charged.sum(), 1)
        psi[:, time > s] += (xi @ increments / at_risk.sum())[:, None]
    starred = (1 - psi) ** -2
    return ((xi @ h) * xi).sum(1) / weights.sum(), starred @ h.sum(1) / (starred @ weights.sum(1))


def cox(time, event, score):
    """The coefficient over the standard deviation of its perturbation, and the residuals."""

    def minus_log_likelihood(beta):
        risk_sets = (time >= time[:, None]) @ np.exp(beta * score)
        return -(beta * score - np.log(risk_sets))[event].sum()

    beta, step = minimize_scalar(minus_log_likelihood, tol=1e-12).x, 1e-3
    low, middle, high = (minus_log_likelihood(beta + k * step) for k in (-1, 0, 1))
    risks = (time >= time[:, None]) * np.exp(beta * score)
    residuals = event * (score - risks @ score / risks.sum(1))
    return beta * (low - 2 * middle + high) / step**2 / np.linalg.norm(residuals), residuals


def auc(truth, score, weight):
    pairs = np.outer(np.where(truth == 1, weight, 0), np.where(truth == 0, weight, 0))
    return (pairs * agreement(score)).sum() / pairs.sum()
