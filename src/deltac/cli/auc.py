"""`deltac auc`."""

from argparse import Namespace
from typing import Any

from deltac.cli.options import check_outputs, deliver, directions, flattened, missing_codes, picked
from deltac.estimators.auc.reading import TwoPhase
from deltac.evaluation.diagnosis import evaluate_auc
from deltac.files.read import read_file


def run(given: Namespace) -> None:
    check_outputs(given, given.file)
    kinds: dict[str, Any] = {
        "numbers": flattened(given.scores, given.probability),
        "either": [
            name for name in flattened(given.covariates) if name not in flattened(given.categories)
        ],
        "labels": flattened(
            given.truth, given.strata, given.categories, given.by, given.imputation
        ),
        "identifiers": flattened(given.cluster),
    }
    missing = missing_codes(given.missing, flattened(*kinds.values()))
    data = read_file(given.file, **kinds, missing=missing, **picked(given, "sheet", "decimal"))
    options = picked(given, *TwoPhase._fields, "truth", "scores", "truth_value", "method", "level")
    options |= picked(given, "measure", "threshold", "by", "imputation") | directions(given.higher)
    deliver(evaluate_auc(data, **options, nan_policy="omit"), given)
