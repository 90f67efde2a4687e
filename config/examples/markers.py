"""A cohort with covariates, for studies of fitted models."""

import numpy as np
from scipy.special import ndtri


def markers(
    u_time, u_a, u_b, u_c, u1, u2, u3, u4, u5, u6, u7, u8, u9, u10, u11, u12, u13, u14, u15,
    beta=0.0,
):  # fmt: skip
    """a, b and c matter. Marker m1 has the log hazard ratio beta, and m2 to m15 are noise."""
    columns = {"a": ndtri(u_a), "b": ndtri(u_b), "c": ndtri(u_c)}
    uniforms = u1, u2, u3, u4, u5, u6, u7, u8, u9, u10, u11, u12, u13, u14, u15
    columns |= {f"m{k}": ndtri(u) for k, u in enumerate(uniforms, 1)}
    usual = 0.5 * (columns["a"] + columns["b"] + columns["c"])
    whole = usual + beta * columns["m1"]
    x, y = -np.expm1(-0.5 * np.exp([whole, usual]))  # risks by time 0.5
    return {"time": -np.log(u_time) * np.exp(-whole), "x": x, "y": y, **columns}
