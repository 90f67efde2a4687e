"""Compare two C indices under censoring, or two AUCs under two-phase cluster sampling."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from deltac.errors import (
    DeltacError,
    DirectionWarning,
    InputError,
    NoComparablePairsError,
    NoVarianceError,
)

if TYPE_CHECKING:
    from deltac.estimators.auc.api import auc, compare_auc
    from deltac.estimators.survival.api import compare, concordance
    from deltac.study.datasets import draw_dataset

__all__ = [
    "DeltacError",
    "DirectionWarning",
    "InputError",
    "NoComparablePairsError",
    "NoVarianceError",
    "auc",
    "compare",
    "compare_auc",
    "concordance",
    "draw_dataset",
]

# Imported on first use, so that `deltac --help` does not wait for numba.
_HOMES = {
    "auc": "deltac.estimators.auc.api",
    "compare_auc": "deltac.estimators.auc.api",
    "compare": "deltac.estimators.survival.api",
    "concordance": "deltac.estimators.survival.api",
    "draw_dataset": "deltac.study.datasets",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'deltac' has no attribute {name!r}")
    globals()[name] = getattr(import_module(_HOMES[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
