"""Numbers and code names as a reader sees them."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

_NAMES = {
    "change_point": "change-point",
    "bivariate_normal": "bivariate normal",
    "two_phase_clusters": "two-phase cluster",
    "end_of_study": "end-of-study",
    "score_dependent": "score-dependent",
    "trial": "trial-like",
    "weibull": "Weibull",
    "tau": "τ",
    "lambda0": "λ₀",
    "beta1": "β₁",
    "beta20": "β₂₀",
    "beta21": "β₂₁",
    "mu0": "μ₀",
    "sigma1_sq": "σ₁²",
    "sigma2_sq": "σ₂²",
    "rho": "ρ",
    "rho_disease": "disease correlation",
    "rho_test": "result correlation",
    "rho_xy": "correlation between tests",
    "auc_x": "AUC of X",
    "auc_y": "AUC of Y",
    "effect_x": "effect of X",
    "effect_y": "effect of Y",
}


def name(code: str, owner: str = "") -> str:
    """Of a model, a law or a parameter. Those of a user's file.py:function keep the user's name."""
    return code if ":" in owner else _NAMES.get(code, code)


def known(value: Any) -> bool:
    return not pd.isna(value)


def fixed(value: float, decimals: int) -> str:
    """Empty if there is no value."""
    return f"{value:z.{decimals}f}".replace("-", "−") if known(value) else ""


def setting(value: Any) -> str:
    """A setting, which may be a number or a text."""
    if isinstance(value, float):
        return f"{value:.7g}".replace("-", "−")
    return f"{value:,}" if isinstance(value, int) else str(value)


def span(values: Iterable[float], decimals: int = 1, unit: str = "") -> str:
    """From the least to the greatest, or empty if none is known."""
    ordered = sorted(filter(known, values))
    ends = dict.fromkeys(fixed(value, decimals) for value in ordered[:1] + ordered[-1:])
    return " to ".join(ends) + unit if ends else ""


def share(percent: float) -> str:
    """Never 0% or 100% by rounding."""
    if 0 < percent < 1:
        return "under 1%"
    return "over 99%" if 99 < percent < 100 else f"{percent:.0f}%"


def band(limits: tuple[float, float]) -> str:
    return f"{limits[0]:g}–{limits[1]:g}%"


def listed(items: Iterable[str], joint: str = "and") -> str:
    """Each once. Semicolons part them if they hold commas."""
    *most, last = list(dict.fromkeys(items)) or [""]
    if any(", " in item for item in (*most, last)):
        return "; ".join([*most, last])
    return f"{', '.join(most)} {joint} {last}" if most else last


def quoted(items: Iterable[str]) -> str:
    return listed(f"“{item}”" for item in items)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
