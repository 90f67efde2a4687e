"""Results as the records of a JSON object."""

from collections.abc import Sequence
from typing import Any

from deltac.estimators.estimand import Estimand
from deltac.estimators.uncertainty import Contrast
from deltac.evaluation import tables
from deltac.evaluation.analysis import Analysis, Result


def records(analysis: Analysis, pairs: Sequence[Contrast], margin: float | None) -> dict[str, Any]:
    """With one result and one or two scores, its keys stand at the top level too."""
    scores = [row for result in analysis.results for row in _scores(analysis, result)]
    comparisons = [
        r for each in analysis.results for r in _comparisons(analysis, each, pairs, margin)
    ]
    estimands = [fit.estimand._asdict() for _, fit in analysis.results]
    lists = {"scores": scores, "comparisons": comparisons}
    rest = {"left_out": dict(analysis.observed.left_out), "level": analysis.level}
    if len(estimands) > 1:
        return lists | {"horizons": estimands} | rest
    single = (comparisons or scores)[0] if len(scores) <= 2 else {}
    return single | estimands[0] | lists | rest


def _rows(columns: tables.Columns) -> list[dict[str, Any]]:
    rows = tables.stacked([columns]).to_dict("records")
    for row in rows:
        row["confidence_interval"] = [row.pop("low"), row.pop("high")]
    return rows


def _scores(analysis: Analysis, result: Result) -> list[dict[str, Any]]:
    rows = _rows(tables.estimates(result, analysis.names, analysis.level))
    return [row | {result.fit.measure.name: row["estimate"]} for row in rows]


def _comparisons(
    analysis: Analysis, result: Result, pairs: Sequence[Contrast], margin: float | None
) -> list[dict[str, Any]]:
    fit, found = result.fit, []
    rows = _rows(tables.contrasts(result, analysis.names, pairs, analysis.level, margin))
    for (a, b), row in zip(pairs, rows, strict=True):
        key, names = fit.measure.name, {"x": row.pop("score"), "y": row.pop("reference")}
        values = {f"{key}_x": fit.value((a,)), f"{key}_y": fit.value((b,))}
        row["statistic"] = row["delta"] / row["se"] if row["se"] else 0.0
        if isinstance(fit.estimand, Estimand):
            bounds = fit.estimand.bounds(row["delta"])
            row["untruncated_bounds"] = bounds and [float(end) for end in bounds]
        found.append(names | values | row)
    return found
