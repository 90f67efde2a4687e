"""Two covariates act on the event and on censoring, and the score knows only the first."""

import numpy as np
from scipy.special import ndtri


def two_covariates(u_time, u_age, u_treated):
    age, treated = ndtri(u_age), 1.0 * (u_treated < 0.5)
    time = -np.log(u_time) * np.exp(-age + 0.5 * treated)
    return {"time": time, "prediction": age, "age": age, "treated": treated}


def dropout(u, age, treated, strength=0.0):
    """A censoring law. With a strength of 0 it is independent of the covariates."""
    return -np.log(u) * np.exp(-strength * (age - 0.5 * treated))
