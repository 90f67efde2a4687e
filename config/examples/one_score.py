"""One normal marker in a Cox model with a constant baseline hazard."""

import numpy as np
from scipy.special import ndtri


def one_marker(u_time, u_marker, hazard_ratio=2.0, baseline=0.1):
    marker = ndtri(u_marker)
    return {"time": -np.log(u_time) / (baseline * hazard_ratio**marker), "marker": marker}
