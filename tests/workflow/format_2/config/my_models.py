"""Models of your own. Name one in the config as `model: my_models.py:fading_marker`."""

import numpy as np
from scipy.special import ndtri


def fading_marker(u_time, u_x, u_y, fade=2.0, noise_y=1.5):
    """x is sharp for early events and blurs for late ones; y is equally noisy at all times.

    Each argument without a default is an array of uniforms, one per subject. Each with a default is
    a parameter. Return the event time and two scores, for which higher means an earlier event.
    """
    time = -np.log(u_time)
    x = -np.log(time) + (0.2 + fade * time) * ndtri(u_x)
    y = -np.log(time) + noise_y * ndtri(u_y)
    return time, x, y
