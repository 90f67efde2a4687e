"""`deltac auc`."""

from argparse import Namespace
from typing import Any

from deltac.cli.options import check_outputs, deliver, directions, missing_codes, named, picked
from deltac.estimators.auc.sample import TwoPhase
from deltac.evaluation.diagnosis import evaluate_auc
from deltac.files.read import read_file


def run(given: Namespace) -> None:
    check_outputs(given, given.file)
    kinds: dict[str, Any] = {
        "numbers": named(given.scores, given.probability),
        "either": [name for name in named(given.covariates) if name not in named(given.categories)],
        "labels": named(given.truth, given.strata, given.categories, given.by, given.imputation),
        "identifiers": named(given.cluster),
    }
    missing = missing_codes(given.missing, named(*kinds.values()))
    data = read_file(given.file, **kinds, missing=missing, **picked(given, "sheet", "decimal"))
    options = picked(given, *TwoPhase._fields, "truth", "scores", "truth_value", "method", "level")
    options |= picked(given, "measure", "threshold", "by", "imputation") | directions(given.higher)
    deliver(evaluate_auc(data, **options, nan_policy="omit"), given)
