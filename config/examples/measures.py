"""Two models' predicted risks of an event by time 1."""

import numpy as np
from scipy.special import ndtri


def two_models(u_time, u_age, u_marker):
    """`new` is the true risk. `old` lacks the marker, and overstates the effect of age."""
    age, marker = ndtri(u_age), ndtri(u_marker)
    hazard = 0.25 * np.exp(0.7 * age + 0.5 * marker)
    return {
        "time": -np.log(u_time) / hazard,
        "new": -np.expm1(-hazard),
        "old": -np.expm1(-0.25 * np.exp(0.9 * age)),
    }
