"""Lay out a scenario's summary rows as a table."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from deltac.atomic import write_text
from deltac.reporting import labels
from deltac.reporting.labels import fixed, setting
from deltac.reporting.markup import Table, without_repeats
from deltac.study.measures import NULL_TOLERANCE, reject_column

PAPER_KEYS = ["table", "model", "censoring", "n", "censoring_pct", "method"]
PAPER_QUANTITIES = ["c_x", "c_y", "delta", "reject_5_pct", "reject_10_pct"]
_PAPER_METHODS = {
    "harrell_kang": "One-shot nonparametric method",
    "ipcw_perturbation": "IPCW method",
}
Column = tuple[str, Callable[[Any], str]]  # a heading, and the text for a row


def is_published(rows: pd.DataFrame) -> bool:
    return "published_table" in rows and bool(rows["published_table"].iloc[0])


def write_csv(rows: pd.DataFrame, path: str) -> None:
    """Unrounded. The paper's tables have its columns; other scenarios have every measure."""
    if is_published(rows):
        rows = rows.rename(columns={"published_table": "table"})[PAPER_KEYS + PAPER_QUANTITIES]
        rows = rows.assign(censoring_pct=rows["censoring_pct"].map(setting))
    else:
        rows = rows.drop(columns=["settings", "alphas", "cause", "hypothesis"], errors="ignore")
    write_text(path, rows.to_csv(index=False, lineterminator="\n"))


def scenario_table(rows: pd.DataFrame) -> Table:
    return _paper_table(rows) if is_published(rows) else _performance_table(rows)


def _number(heading: str, name: str, decimals: int) -> Column:
    return heading, lambda row: fixed(row[name], decimals)


def _with_error(heading: str, name: str, decimals: int) -> Column:
    return (
        heading,
        lambda row: f"{fixed(row[name], decimals)} ({fixed(row[name + '_mcse'], decimals)})",
    )


def _label(name: str) -> Column:
    return labels.heading(name), lambda row: setting(row[name])


_ESTIMATES = [_number("Ĉₓ", "c_x", 3), _number("Ĉᵧ", "c_y", 3), _number("Ĉₓ − Ĉᵧ", "delta", 3)]
_FAILED: Column = "Failed", lambda row: f"{row['failed']:,}"
_FAILURES = (
    "A replicate fails if it has no comparable pairs or no positive variance; "
    "the other columns are over the rest."
)


def _paper_table(rows: pd.DataFrame) -> Table:
    """A line for each cell, with the methods side by side."""
    keys = [_label(name) for name in [*labels.varying(rows), "censoring_pct"]]
    rates = [(alpha, reject_column(alpha)) for alpha in labels.alphas(rows)]
    measures = [*_ESTIMATES, *(_number(f"α = {100 * a:g}%", name, 1) for a, name in rates), _FAILED]
    methods = [
        _PAPER_METHODS.get(name, labels.METHOD_LABELS[name]) for name in rows["method"].unique()
    ]
    lines = []
    for _, cell in rows.groupby(["censoring", "cell"], sort=False):
        records = cell.to_dict("records")
        lines.append([text(records[0]) for _, text in keys])
        lines[-1] += [text(record) for record in records for _, text in measures]
    errors = [rows[f"{name}_mcse"].max() for name in PAPER_QUANTITIES]
    notes = [
        f"{labels.rate_name(rows)}: the α columns give the percent that reject equality.",
        f"Monte Carlo errors are at most {fixed(max(errors[:3]), 4)} for the C columns and "
        f"{fixed(max(errors[3:]), 1)} points for the rates.",
        _FAILURES,
    ]
    header = [heading for heading, _ in keys + measures * len(methods)]
    spanners = [""] * len(keys) + [method for method in methods for _ in measures]
    lines = without_repeats(lines, len(keys) - 1)
    return Table(_caption(rows), header, lines, len(keys), notes, spanners * (len(methods) > 1))


def _performance_table(rows: pd.DataFrame) -> Table:
    """A line for each cell and method."""
    is_auc, rate = "clusters" in rows, labels.rate_name(rows)
    keys = [_label(name) for name in labels.varying(rows) + ["censoring_pct"] * (not is_auc)]
    keys.append(("Method", lambda row: labels.METHOD_LABELS[row["method"]]))
    measures = [
        *(
            [_number("AUC", "auc_x", 3)]
            if is_auc
            else [*_ESTIMATES, _number("True Δ", "true_delta", 3)]
        ),
        _with_error("Bias", "bias", 4),
        _number("Emp. SE", "empirical_se", 4),
        _number("Mean SE", "mean_se", 4),
        *[_with_error("SE ratio", "se_ratio", 2)] * is_auc,
        _with_error("Coverage, %", "coverage_pct", 1),
        *(_with_error(f"{rate} at {100 * a:g}%", reject_column(a), 1) for a in labels.alphas(rows)),
    ]
    if rate == "Rejected":
        measures.append(("Rate is", lambda row: "type I error" if row["null_holds"] else "power"))
    columns = [*keys, *measures, _FAILED]
    lines = [[text(row) for _, text in columns] for row in rows.to_dict("records")]
    target = "the first test's AUC" if is_auc else "Δ = Cₓ − Cᵧ"
    notes = [
        f"Bias, standard errors (SE) and the coverage of 95% intervals are for {target}.",
        "Rates are the percent of replicates that reject equality, which counts as true when the "
        f"true values differ by at most {NULL_TOLERANCE:g}.",
        "Monte Carlo errors are in parentheses.",
        _FAILURES,
    ]
    header = [heading for heading, _ in columns]
    return Table(_caption(rows), header, without_repeats(lines, len(keys) - 1), len(keys), notes)


def _caption(rows: pd.DataFrame) -> str:
    """Every setting that has no column."""
    first, varying = rows.iloc[0], labels.varying(rows)
    models = []
    for model, own in rows.groupby("model", sort=False):
        names = [name for name in labels.parameter_columns(own) if name not in varying]
        values = ", ".join(labels.phrase(name, own[name].iloc[0]) for name in names)
        models.append(f"{model} ({values})" if values else model)
    options = [
        name
        for name in rows
        if name.startswith("censoring_") and name not in ("censoring_pct", "censoring_scale")
    ]
    settings = [
        labels.phrase(name, rows[name].dropna().iloc[0])
        for name in ["censoring", *options, labels.size_column(rows), "horizon", "time_resolution"]
        if name in rows and name not in varying and rows[name].notna().any()
    ]
    settings += ["each score turned so that its C is at least 0.5"] * (
        first.get("orientation") == "sample"
    )
    settings += ["Cox models refitted in the perturbation"] * bool(
        rows.get("refit_cox", pd.Series()).any()
    )
    settings += [f"{first['replicates']:,} replicates", f"seed {first['seed']}"]
    return f"Scenario {first['scenario']}: {'; '.join(models + settings)}.".replace(
        "none censoring", "no censoring"
    )


def propositions_table(summary: pd.DataFrame) -> Table:
    """Population values of each model and censoring, in the cells whose true C's are equal."""
    null = summary[summary["null_holds"] & (summary["hypothesis"] == "")]
    scores = [f"{name}_{score}" for name in ("true_c", "limit_c", "seen") for score in "xy"]
    null = null.drop_duplicates(["model", *scores])
    keys = [
        _label("model"),
        *map(_label, _set_parameters(null)),
        _label("censoring"),
        _label("censoring_pct"),
    ]
    headings = "Cₓ", "Cᵧ", "Bₓ", "Bᵧ", "Left side", "Right side"

    def sides(row: Any) -> str:
        gap, error = abs(row["seen_x"] - row["seen_y"]), row["seen_x_error"] + row["seen_y_error"]
        return "equal" if gap <= 4 * error else "unequal"

    columns = [*keys, *map(_number, headings, scores, [4] * 6), ("Sides are", sides)]
    records = sorted(null.to_dict("records"), key=lambda row: [text(row) for _, text in keys[:-1]])
    lines = [[text(row) for _, text in columns] for row in records]
    error = null[[f"{name}_error" for name in scores]].max().max()
    caption = (
        "Propositions 1 and 2 of Han, Zhang and Shao (2017), in the cells whose true C indices are "
        "equal. Harrell's statistics tend to Bₓ and Bᵧ, and these are equal only if the two sides "
        "of equation (8) are. Each side is the share of a score's concordant pairs that censoring "
        "leaves comparable."
    )
    notes = [
        f"Numerical standard errors are at most {fixed(error, 5)}; sides within four times the sum "
        "of theirs count as equal."
    ]
    header = [heading for heading, _ in columns]
    return Table(caption, header, without_repeats(lines, len(keys) - 1), len(keys), notes)


def _set_parameters(rows: pd.DataFrame) -> list[str]:
    """The settings that differ between cells of one model."""
    names = (
        [name for name in labels.varying(rows) if name.startswith("param_")] if len(rows) else []
    )
    return names + ["horizon"] * bool(rows["horizon"].notna().any())
