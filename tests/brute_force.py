"""The definitions, written over all n² pairs with no thought for speed."""

import numpy as np
from scipy.optimize import minimize_scalar, root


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


def effective_events(weights):
    return weights.sum() ** 2 / (weights.sum(1) ** 2).sum()


def curve_of(d):
    """The group within which each subject's censoring is estimated."""
    return d.get("curve", d["stratum"])


def cox_censoring(d, case):
    """Each subject's relative risk, and Breslow's hazard of their group before any time."""
    z, censored, group = d["z"] - d["z"].mean(0), d["status"] == 0, curve_of(d)
    at_risk = (d["time"] > d["time"][:, None]) | (d["time"] == d["time"][:, None]) & censored
    at_risk = (at_risk & (group == group[:, None]))[censored] * case

    def slope(beta):
        risks = at_risk * np.exp(z @ beta)
        return case[censored] @ (z[censored] - risks @ z / risks.sum(1)[:, None])

    risk = np.exp(z @ root(slope, np.zeros(z.shape[1]), tol=1e-14).x)
    steps, times = case[censored] / (at_risk @ risk), d["time"][censored]
    return risk, lambda t, h: steps[(times < t) & (group[censored] == h)].sum()


def event_free(d, case, t, own):
    """Ŝ(t−) among these rows, of any cause, and the weight at risk at t."""
    time, failed, case = d["time"][own], d["status"][own] > 0, case[own]
    entry = d["entry"][own] if "entry" in d else -1.0

    def at_risk(s):
        return case[(entry < s) & (time >= s)].sum()

    steps = [case[(time == s) & failed].sum() / at_risk(s) for s in np.unique(time[time < t])]
    return np.prod(1 - np.array(steps)), at_risk(t)


def inverse_probability(d, case, t, group):
    """Of being under observation just before t: 1/Ĝ(t−), or n Ŝ(t−)/Y(t) under delayed entry."""
    own = curve_of(d) == group
    if "entry" in d:
        surviving, at_risk = event_free(d, case, t, own)
        return (case * d.get("first_row", 1))[own].sum() * surviving / (at_risk or np.inf)
    time, failed, case, product = d["time"][own], d["status"][own] > 0, case[own], 1.0
    for s in np.unique(time[~failed & (time < t)]):
        left = case[time > s].sum()
        product *= (left + case[(time == s) & ~failed].sum()) / (left or np.inf)
    return product


def controls(d, t):
    """Under observation at t and event-free, which those censored at t itself are."""
    outlasts = (d["time"] > t) | (d["time"] == t) & (d["status"] == 0)
    return outlasts & (d.get("entry", -1.0) < t)


def design_weights(d, horizon, ipcw=True, auc=False, case=1.0):
    """w_ij for a dict of time, status (1 the event, 2 competing), weight, stratum, entry and z."""
    time, status, stratum, case = d["time"], d["status"], d["stratum"], d["weight"] * case
    n, entry, group = len(time), d.get("entry", np.full(len(time), -1.0)), curve_of(d)
    if "z" in d:
        risk, hazard = cox_censoring(d, case)

    def inverse(t, h):
        if "z" in d:
            return np.exp(hazard(t, h) * risk)
        return np.full(n, inverse_probability(d, case, t, h) if ipcw else 1.0)

    at_own_time = np.array([inverse(time[k], group[k])[k] for k in range(n)])
    weights = np.zeros((n, n))
    for i in np.flatnonzero((status == 1) & (time <= horizon) & ~d.get("left_out", np.False_)):
        if auc:
            survives, clock, own = controls(d, horizon), horizon, group == group[i]
            if not survives[own].any() and event_free(d, case, horizon + 1e-9, own)[0] > 1e-9:
                continue  # nobody stands for the event-free
        else:
            survives, clock = (time > time[i]) | (time == time[i]) & (status != 1), time[i]
        partner = np.where(survives, inverse(clock, group[i]) * (entry < clock), 0)
        partner += at_own_time * (status == 2) * ~survives * (time <= clock)
        weights[i] = case[i] * at_own_time[i] * (stratum == stratum[i]) * case * partner
    return weights


def design_index(d, score, *arguments, **options):
    weights = design_weights(d, *arguments, **options)
    return (weights * agreement(score)).sum() / weights.sum() if weights.any() else np.nan


def automatic_horizon(time, weights, latest=np.inf):
    times = np.unique(time[weights.any(1) & (time <= latest)])
    effective = np.array([effective_events(weights[time <= t]) for t in times])
    return times[effective >= effective.max() * (1 - 1e-12)][-1]


def rows_of(d, kept):
    return {name: column[kept] for name, column in d.items()}


def shared_curves(d, horizon, since=None):
    """−1 for the strata that expect fewer than five at risk, and the next if those are too few."""
    time, pooled = d["time"], d | {"stratum": 0 * d["stratum"]}
    pooled.pop("z", None)
    if not horizon <= time.max():
        horizon = automatic_horizon(time, design_weights(pooled, np.inf))
    # One at a time, as a tenth may be left part-way through a block of tied subjects.
    order = np.lexsort([(d["status"] - 1) % 3, time])
    entry, weight, surviving = (
        d.get("entry", np.full(len(time), -1.0))[order],
        d["weight"][order],
        1.0,
    )
    at_risk = [weight[k:][entry[k:] < t].sum() for k, t in enumerate(time[order])]
    for k, subject in enumerate(order):
        if time[subject] >= horizon or surviving <= 0.1 + 1e-12:
            break
        surviving *= 1 - (d["status"][subject] > 0) * weight[k] / at_risk[k]
    thinnest = at_risk[k] if since is None else min(at_risk[k], at_risk[0])
    share = max(thinnest / weight.sum(), 0.01)
    size = (d["stratum"] == d["stratum"][:, None]).sum(1)
    small = size * share < 5 - 1e-9
    if 0 < small.sum() * share < 5 - 1e-9 and not small.all():
        small = size <= size[~small].min()
    return np.where(small, -1, d["stratum"])


def follow_up_end(d, own):
    """The last time of these rows; infinite if the pairs that lie beyond it do not matter."""
    last = d["time"][own].max()
    at_last = own & (d["time"] == last)
    left = event_free(d, d["weight"], last + 1e-9, own)[0]
    if not (d["status"][at_last] == 0).any():  # the last to fail stood for others too
        one, surviving = d["weight"][at_last][-1], event_free(d, d["weight"], last, own)[0]
        left = max(surviving * one / d["weight"][at_last].sum() - one / d["weight"][own].sum(), 0)
    return np.inf if left**2 <= 0.1 / np.sqrt(own.sum()) else last


def falls_short(d, horizon, since=None):
    """Whose censoring curve misses over 1% of the window, unless every curve does."""
    horizon, short = min(horizon, d["time"].max()), np.zeros(len(d["time"]), bool)
    slack = 0.01 * (horizon - (since or 0))
    for own in curve_of(d) == np.unique(curve_of(d))[:, None]:
        late = since is not None and "entry" in d and d["entry"][own].min() > since + slack
        short[own] = late or follow_up_end(d, own) < horizon - slack
    return short & ~short.all()


def best_window(d):
    """The largest effective number of events between any two event times, Ŝ starting afresh."""
    best = 0.0
    for since in np.unique(d["time"][d["status"] == 1]):
        seen = rows_of(d, d["time"] >= since)
        weights = design_weights(seen, np.inf)
        for horizon in np.unique(seen["time"][weights.any(1)]):
            best = max(best, effective_events(weights[seen["time"] <= horizon]))
    return best
