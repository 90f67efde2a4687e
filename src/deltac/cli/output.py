"""Print estimates and their differences, as a table or as JSON."""

import json
import math
import sys
from collections.abc import Sequence
from typing import Any

from deltac.estimators.inference import Difference, holm

Record = dict[str, Any]
_RULE_UNDER_HEAD = "    \n" * 2 + " -- \n" + "    \n" * 5  # plain ASCII, which any terminal shows


def estimate_record(score: str, name: str, result: Any) -> Record:
    low, high = result.confidence_interval()
    values = {key: getattr(result, key) for key in (name, "se", "df")}
    return {"score": score, **values, "confidence_interval": [low, high]}


def comparison_records(
    scores: Sequence[str], name: str, results: Sequence[Difference]
) -> list[Record]:
    """The first score minus each of the others."""
    keys = f"{name}_x", f"{name}_y", "delta", "se", "statistic", "df", "pvalue"
    adjusted = holm([result.pvalue for result in results])
    return [
        {"x": scores[0], "y": score}
        | {key: getattr(result, key) for key in keys}
        | {"pvalue_holm": pvalue, "confidence_interval": list(result.confidence_interval())}
        for score, result, pvalue in zip(scores[1:], results, adjusted, strict=True)
    ]


def print_json(about: Record, estimates: list[Record], comparisons: list[Record]) -> None:
    """With one or two scores, the single result's keys stand at the top level too."""
    single = (comparisons or estimates)[0] if len(estimates) <= 2 else {}
    everything = {**single, **about, "scores": estimates, "comparisons": comparisons}
    print(json.dumps(_finite(everything), indent=2))


def _finite(value: Any) -> Any:
    """JSON has no infinity: the normal law's degrees of freedom are null."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_table(
    heading: str, name: str, estimates: list[Record], comparisons: list[Record], notes: list[str]
) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    def interval(record: Record) -> str:
        return "{:z.4f} to {:z.4f}".format(*record["confidence_interval"])

    p_columns = {"p": "pvalue", "Holm p": "pvalue_holm"}
    p_columns = dict(list(p_columns.items())[: len(comparisons)])
    numbers = (
        Column(title, justify="right", no_wrap=True)
        for title in ("Estimate", "SE", "95% interval", *p_columns)
    )
    table = Table(
        Column(overflow="fold"), *numbers, box=box.Box(_RULE_UNDER_HEAD, ascii=True), pad_edge=False
    )
    for each in estimates:
        table.add_row(
            _printable(each["score"]), f"{each[name]:.4f}", f"{each['se']:.4f}", interval(each)
        )
    for each in comparisons:
        pvalues = (
            "<0.0001" if each[key] < 1e-4 else f"{each[key]:.4f}" for key in p_columns.values()
        )
        label = _printable(f"{each['x']} - {each['y']}")
        table.add_row(label, f"{each['delta']:z.4f}", f"{each['se']:.4f}", interval(each), *pvalues)
    # Users' names are text: rich must not read them as markup or emoji codes.
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(heading, table, *map(_printable, notes), sep="\n")


def _printable(text: str) -> str:
    """No control codes reach the terminal, and no character that it cannot encode."""
    encoding = sys.stdout.encoding or "utf-8"
    shown = "".join(sign if sign.isprintable() else " " for sign in text)
    return shown.encode(encoding, "replace").decode(encoding)
