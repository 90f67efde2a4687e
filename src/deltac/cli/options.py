"""What the analysing commands share: values given by name, and where the results go."""

import json
import sys
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from deltac.errors import InputError, suggestion
from deltac.evaluation.evaluation import Evaluation
from deltac.output.paths import FIGURE_FORMATS, TABLE_FORMATS, check_output
from deltac.output.sheets import write_csv


def picked(arguments: Namespace, *names: str) -> dict[str, Any]:
    """The options that were given, so that the library's defaults serve for the rest."""
    return {name: value for name in names if (value := getattr(arguments, name, None)) is not None}


def flattened(*names: str | Sequence[str] | None) -> list[str]:
    return [one for each in names if each for one in ([each] if isinstance(each, str) else each)]


def directions(words: Sequence[str] | None) -> dict[str, Any]:
    """From `survival`, `risk survival` or `b=survival`."""
    if not words:
        return {}
    if all("=" in word for word in words):
        return {"higher": dict(word.rsplit("=", 1) for word in words)}
    return {"higher": words[0] if len(words) == 1 else list(words)}


def missing_codes(words: Sequence[str] | None, columns: Sequence[str]) -> dict[str, list[str]]:
    """By column, from `-99` for all of them and `b=99` for one."""
    codes: dict[str, list[str]] = {}
    for word in words or []:
        column, _, code = word.rpartition("=")
        if column and column not in columns:
            raise InputError(
                f"--missing {word} names no column in use. {suggestion(column, columns)}"
            )
        for name in [column] if column else columns:
            codes.setdefault(name, []).append(code)
    return codes


def check_outputs(arguments: Namespace, *inputs: Any) -> None:
    """Before any work is done."""
    if arguments.power is not None and arguments.sample_size is None:
        raise InputError("--power goes with --sample-size.")
    if arguments.show and not (arguments.plot or arguments.plot_data):
        raise InputError("--show goes with --plot or --plot-data.")
    outputs = [
        *((path, TABLE_FORMATS) for path in arguments.output or []),
        (arguments.plot, FIGURE_FORMATS),
        (arguments.plot_data, [".csv"]),
        (getattr(arguments, "predictions", None), [".csv"]),
    ]
    for path, formats in outputs:
        if path:
            check_output(path, formats, list(filter(None, inputs)))
    paths = [path.resolve() for path, _ in outputs if path]
    if len(set(paths)) < len(paths):
        raise InputError("Two outputs have the same name. Rename one.")


def cutoffs(arguments: Namespace, scores: Sequence[str]) -> dict[str, list[float | str]] | None:
    """By score, from `1` for all of them and `b=0.5` for one."""
    found: dict[str, list[float | str]] = {}
    for name, value in arguments.cutoffs or []:
        for score in [name] if name else scores:
            found.setdefault(score, []).append(value)
    return found or None


def deliver(evaluation: Evaluation, arguments: Namespace) -> None:
    which = picked(arguments, "reference", "pairs")
    shown = picked(
        arguments, "digits", "sample_size", "power", "paragraph", "margin", "periods", "integrated"
    )
    report = evaluation.report(**which, **shown, cutoffs=cutoffs(arguments, evaluation.scores))
    text = json.dumps(report.to_dict(), indent=2) if arguments.json else str(report)
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding), flush=True)
    for path in arguments.output or []:
        report.save(path)
    which["show"] = arguments.show or evaluation.panels + ["periods"] * bool(shown.get("periods"))
    if arguments.plot:
        evaluation.plot(arguments.plot, **which, **picked(arguments, "xlabel", "ylabel"))
    if arguments.plot_data:
        write_csv(arguments.plot_data, evaluation.plot_data(**which))
