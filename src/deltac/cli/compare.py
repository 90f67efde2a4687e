"""`deltac compare`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import pandas as pd

from deltac.cli.options import check_outputs, deliver, directions, missing_codes, named, picked
from deltac.cohort.data import Roles
from deltac.cohort.survival import evaluate
from deltac.errors import InputError, option
from deltac.files.read import read_file

_FOR_SCORES = ("by", "periods", "sample_size", "draws", "refit_cox", "lagged_hazard")
_FOR_MODELS = ("folds", "repeats", "validate")


def run(given: Namespace) -> None:
    for name in picked(given, *(_FOR_SCORES if given.model else _FOR_MODELS)):
        raise InputError(f"{option(name)} goes with {'--scores' if given.model else '--model'}.")
    models = dict(given.model or [])
    if len(models) < len(given.model or []):
        raise InputError("--model names a model twice.")
    check_outputs(given, given.file, given.validate)

    ends = named(given.start, given.end, given.start and given.entry)
    covariates = named(given.censoring_covariates, *models.values())
    kinds: dict[str, Any] = {
        "numbers": named(given.time, given.scores, given.weights, None if ends else given.entry),
        "either": [name for name in covariates if name not in named(given.categories)],
        "labels": named(given.event, given.strata, given.by, given.categories),
        "identifiers": named(given.cluster),
        "moments": ends,
    }
    missing = missing_codes(given.missing, named(*kinds.values()))

    def read(path: Path) -> pd.DataFrame:
        layout = picked(given, "sheet", "decimal", "date_order")
        return read_file(path, **kinds, missing=missing, **layout)

    options = picked(
        given,
        *Roles._fields,
        "method",
        "measure",
        "horizon",
        "level",
        "seed",
        "workers",
        "censoring_curve",
    )
    options |= directions(given.higher) | {"nan_policy": "omit", "since": given.since}
    if not models:
        own = picked(given, "scores", "by", "draws", "refit_cox", "lagged_hazard")
        deliver(evaluate(read(given.file), **options, **own), given, **picked(given, "periods"))
        return
    from deltac.cohort.models import compare_models

    own = picked(given, "folds", "repeats") | {"validate": given.validate and read(given.validate)}
    deliver(compare_models(read(given.file), models=models, **options, **own), given)
