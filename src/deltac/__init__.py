"""Validate and compare risk scores and models, under censoring and real study designs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from deltac.errors import (
    BadValueError,
    DeltacError,
    DirectionWarning,
    FitError,
    InputError,
    NoComparablePairsError,
    NoVarianceError,
)

if TYPE_CHECKING:
    from deltac.estimators.auc.api import auc, compare_auc
    from deltac.estimators.curves import Curves
    from deltac.estimators.survival.api import compare, concordance
    from deltac.evaluation.diagnosis import evaluate_auc
    from deltac.evaluation.evaluation import Evaluation
    from deltac.evaluation.models import compare_models
    from deltac.evaluation.survival import evaluate
    from deltac.files.read import read_file
    from deltac.study.datasets import draw_dataset

__version__ = "0.3.0"
__all__ = [
    "BadValueError",
    "Curves",
    "DeltacError",
    "DirectionWarning",
    "Evaluation",
    "FitError",
    "InputError",
    "NoComparablePairsError",
    "NoVarianceError",
    "auc",
    "compare",
    "compare_auc",
    "compare_models",
    "concordance",
    "draw_dataset",
    "evaluate",
    "evaluate_auc",
    "read_file",
]

# Imported on first use, so that `deltac --help` does not wait for numba.
_HOMES = {
    "evaluate": "evaluation.survival",
    "compare_models": "evaluation.models",
    "evaluate_auc": "evaluation.diagnosis",
    "Evaluation": "evaluation.evaluation",
    "Curves": "estimators.curves",
    "compare": "estimators.survival.api",
    "concordance": "estimators.survival.api",
    "auc": "estimators.auc.api",
    "compare_auc": "estimators.auc.api",
    "read_file": "files.read",
    "draw_dataset": "study.datasets",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'deltac' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"deltac.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
