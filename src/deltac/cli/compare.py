"""`deltac compare`."""

import re
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from deltac.cli.options import check_outputs, deliver, directions, flattened, missing_codes, picked
from deltac.errors import InputError, WrongWayError, option
from deltac.estimators.curves import Curves
from deltac.estimators.names import SWITCHES
from deltac.estimators.spelling import folded
from deltac.estimators.survival.reading import Roles
from deltac.evaluation.survival import evaluate
from deltac.files.cells import NoColumnError
from deltac.files.read import read_file
from deltac.output.sheets import write_csv

_OF_METHODS = ("draws", *(name for switches in SWITCHES.values() for name in switches))
_OF_MODELS = ("folds", "repeats", "validate", "fit_until", "predictions")
_SHARED = "method measure threshold horizon level seed workers censoring_curve"


def run(given: Namespace) -> None:
    _check(given)
    check_outputs(given, given.file, given.validate)
    try:
        columns = _Columns(given, titles=None)
        data = columns.read(given.file)
    except NoColumnError as error:  # a formula, or a name with a comma in it, may explain that
        columns = _Columns(given, error.titles)
        data = columns.read(given.file)
    second = given.validate and columns.read(given.validate)

    options = picked(given, *Roles._fields, *_SHARED.split()) | directions(given.higher)
    options |= {"nan_policy": "omit", "since": given.since}
    scores: dict[str, Any] = {name: name for name in given.scores or []}
    if columns.curves and isinstance(word := options.get("higher"), str):
        options["higher"] = dict.fromkeys([*scores, *columns.curves], word)
    for name, own in columns.curves.items():
        table = data if second is None else second
        scores[name] = _curves(name, table[own], given.times, options)
    if not columns.models:
        deliver(evaluate(data, scores=scores, **options, **picked(given, *_OF_METHODS)), given)
        return
    from deltac.evaluation.models import compare_models

    options |= picked(given, "repeats", "fit_until") | {"validate": second}
    evaluation = compare_models(data, models=columns.models, scores=scores, **options)
    deliver(evaluation, given)
    if given.predictions:
        write_csv(given.predictions, evaluation.predictions.reset_index())


def _check(given: Namespace) -> None:
    if not (given.scores or given.curves or given.model):
        raise InputError("Say what to compare, with --scores, --curves or --model.")
    if misplaced := picked(given, *(_OF_METHODS if given.model else _OF_MODELS)):
        raise InputError(
            f"{option(min(misplaced))} goes with {'--scores' if given.model else '--model'}."
        )
    if bool(given.curves) != bool(given.times):
        raise InputError("--curves and --times go together.")
    names = [name for name, _ in (given.model or []) + (given.curves or [])] + (given.scores or [])
    if twice := [name for name in names if names.count(name) > 1]:
        kind = (
            "--model names a model"
            if twice[0] in dict(given.model or [])
            else f"{twice[0]} is named"
        )
        raise InputError(f"{kind} twice.")


class _Columns:
    """Those that the options name. With the file's `titles`, a name may hold commas."""

    def __init__(self, given: Namespace, titles: Sequence[str] | None) -> None:
        self._given, self._titles = given, titles and set(map(folded, titles))
        self.curves = {name: self._listed(text) for name, text in given.curves or []}
        self.models: dict[str, Any] = {}
        self._covariates = flattened(given.censoring_covariates)
        for name, text in given.model or []:
            self.models[name] = columns = self._listed(text)
            if (
                self._titles
                and not self._titles >= set(map(folded, columns))
                and re.search(r"[+*:(~^]", text)
            ):
                from deltac.evaluation.modelling.formulas import ModelFormula

                self.models[name], columns = text, ModelFormula(text).columns
            self._covariates += columns

    def _listed(self, text: str) -> list[str]:
        """Each name is the longest run of pieces that is a title, or else one piece."""
        pieces, names = re.findall(r"\s*`[^`]*`\s*(?=,|$)|[^,]+", text), []
        while pieces:
            runs = (
                k
                for k in range(len(pieces), 0, -1)
                if folded(",".join(pieces[:k])) in (self._titles or ())
            )
            count = next(runs, 1)
            names.append(",".join(pieces[:count]).strip().removeprefix("`").removesuffix("`"))
            pieces = pieces[count:]
        return names

    def read(self, path: Path) -> pd.DataFrame:
        """One of two cohorts may lack the columns that only the other needs."""
        given, absent = self._given, list[str]()
        ends = flattened(given.start, given.end, given.start and given.entry)
        scores = flattened(given.scores, *self.curves.values())
        folds = given.folds if isinstance(given.folds, str) else None
        kinds = {
            "numbers": flattened(given.time, scores, given.weights, None if ends else given.entry),
            "either": [
                name for name in self._covariates if name not in flattened(given.categories)
            ],
            "labels": flattened(
                given.event, given.strata, given.by, given.categories, given.imputation, folds
            ),
            "identifiers": flattened(given.cluster),
            "moments": ends,
        }
        optional = (
            flattened(given.weights, given.cluster, given.imputation) if given.validate else []
        )
        optional += flattened(scores, given.by) if given.validate and path is given.file else []
        missing = missing_codes(given.missing, flattened(*kinds.values()))
        while True:
            wanted: Any = {
                kind: [n for n in names if n not in absent] for kind, names in kinds.items()
            }
            codes = {name: each for name, each in missing.items() if name not in absent}
            try:
                return read_file(
                    path, **wanted, missing=codes, **picked(given, "sheet", "decimal", "date_order")
                )
            except NoColumnError as error:
                if error.column not in optional:
                    raise
                absent.append(error.column)


def _curves(name: str, table: pd.DataFrame, times: list[float], options: dict[str, Any]) -> Curves:
    """`--higher NAME=survival` says that the columns are survival, which `Curves` then knows."""
    if len(table.columns) != len(times):
        raise InputError(
            f"--curves {name} has {len(table.columns)} columns for {len(times)} --times."
        )
    if not isinstance(higher := options.get("higher", {}), dict):
        raise InputError(f"Beside --curves, name what --higher is for, as {name}=survival.")
    survival = higher.pop(name, "risk") == "survival"
    try:
        return Curves(times, **{"survival" if survival else "risk": table.to_numpy()})
    except InputError as error:
        way = f" Say which with --higher {name}={'risk' if survival else 'survival'}."
        raise InputError(
            f"--curves {name}: {error}{way if isinstance(error, WrongWayError) else ''}"
        ) from None
