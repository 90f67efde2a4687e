"""`deltac auc`."""

from argparse import Namespace
from typing import Any

from deltac.cli.options import check_outputs, deliver, directions, missing_codes, named, picked
from deltac.cohort.diagnosis import evaluate_auc
from deltac.estimators.auc.sample import TwoPhase
from deltac.files.read import read_file


def run(given: Namespace) -> None:
    check_outputs(given, given.file)
    kinds: dict[str, Any] = {
        "numbers": named(given.scores, given.probability),
        "either": [name for name in named(given.covariates) if name not in named(given.categories)],
        "labels": named(given.truth, given.strata, given.categories),
        "identifiers": named(given.cluster),
    }
    missing = missing_codes(given.missing, named(*kinds.values()))
    data = read_file(given.file, **kinds, missing=missing, **picked(given, "sheet", "decimal"))
    options = picked(given, *TwoPhase._fields, "truth", "scores", "truth_value", "method", "level")
    evaluation = evaluate_auc(data, **options, **directions(given.higher), nan_policy="omit")
    cutoffs: dict[str, list[float | str]] = {}
    for name, value in given.cutoffs or []:
        for score in [name] if name else given.scores:
            cutoffs.setdefault(score, []).append(value)
    deliver(evaluation, given, cutoffs=cutoffs or None)
