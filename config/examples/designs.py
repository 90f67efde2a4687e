"""Models of real study designs. Each returns a column that the built-in methods then use."""

import numpy as np
from scipy.special import ndtri

from deltac.simulation.survival.models import threshold


def cohort_of(u_time, u_x, u_y, log_hazard=0.0):
    """Two correlated markers in a Cox model, of which x matters more."""
    x = ndtri(u_x)
    y = 0.5 * x + 0.75**0.5 * ndtri(u_y)
    return {"time": -np.log(u_time) * np.exp(-0.8 * x - 0.4 * y - log_hazard), "x": x, "y": y}


def two_phase(u_time, u_x, u_y, u_sample, fraction=0.3):
    """Markers are measured in everyone who fails early, and in a fraction of the others."""
    subjects = cohort_of(u_time, u_x, u_y)
    chance = np.where(subjects["time"] < 0.2, 1, fraction)
    return subjects | {"weights": (u_sample < chance) / chance}  # 0 is not sampled


def centres(u_time, u_x, u_y, u_centre, count=4):
    """Centres differ in their hazard, and x differs between them as well."""
    centre = np.floor(count * u_centre)
    subjects = cohort_of(u_time, u_x, u_y, log_hazard=centre / 2)
    return subjects | {"x": subjects["x"] + centre / 2, "strata": centre}


def families(u_time, u_x, u_y, u_frailty, u_shared_x, u_shared_y, size=4):
    """Relatives share a frailty and a part of each marker, drawn by the first of them."""
    family = np.arange(len(u_time)) // int(size)
    frailty, shared_x, shared_y = (
        ndtri(u[family * int(size)]) for u in (u_frailty, u_shared_x, u_shared_y)
    )
    x, y = (shared_x + 0.5 * ndtri(u_x)), (shared_y + 0.5 * ndtri(u_y))
    time = -np.log(u_time) * np.exp(-0.8 * x - 0.5 * y - 0.7 * frailty)
    return {"time": time, "x": x, "y": y, "cluster": family}


def competing_death(u_time, u_x, u_y, u_other, rate=0.5):
    """Cause 2, which y predicts, may come before the cause of interest."""
    subjects = cohort_of(u_time, u_x, u_y)
    other = -np.log(u_other) * np.exp(-0.7 * subjects["y"]) / rate
    first = np.minimum(subjects["time"], other)
    return subjects | {"time": first, "cause": np.where(other < subjects["time"], 2, 1)}


def late_entry(u_time, u_x, u_y, u_entry, latest=1.0):
    """A third are followed from time zero. The rest enter later, if they are still there."""
    return cohort_of(u_time, u_x, u_y) | {"entry": latest * np.maximum(1.5 * u_entry - 0.5, 0)}


def matched_sets(u_time, u_x, u_y, size=2):
    """The paper's threshold model, compared within small sets, which are clusters too."""
    time, x, y = threshold(u_time, u_x, u_y)
    matched = np.arange(len(time)) // int(size)
    return {"time": time, "x": x, "y": y, "strata": matched, "cluster": matched}


def ages(u_time, u_x, u_y, u_entry, spread=11.0):
    """Age is the time scale. Mortality doubles every eight years, and entry is at about 65."""
    subjects = cohort_of(u_time, u_x, u_y)
    age = np.log1p(subjects["time"] * np.exp(85 * np.log(2) / 8)) * 8 / np.log(2)
    return subjects | {"time": age, "entry": np.maximum(65 + spread * ndtri(u_entry), 0)}


def years_after_entry(u, entry):
    """A censoring law: follow-up ends 5 to 20 years after entry."""
    return entry + 5 + 15 * u
