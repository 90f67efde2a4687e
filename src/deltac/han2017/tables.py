"""The layout of the paper's Tables 1–4."""

import pandas as pd

from deltac.output.markup import Table
from deltac.reporting import tables
from deltac.reporting.results import Results
from deltac.study.columns import reject_column

KEYS = ["table", "model", "censoring", "n", "censoring_pct", "method"]
QUANTITIES = {
    "c_x": "Ĉₓ",
    "c_y": "Ĉᵧ",
    "delta": "Ĉₓ − Ĉᵧ",
    "reject_5_pct": "Rejected at 5%",
    "reject_10_pct": "Rejected at 10%",
}
METHOD_HEADINGS = {
    "harrell_kang": "One-shot nonparametric method",
    "ipcw_perturbation": "IPCW method",
}


def has_its_layout(results: Results) -> bool:
    return bool(results.first["published_table"]) and tables.is_x_less_y(results)


def unrounded(results: Results) -> pd.DataFrame:
    rows = results.rows.rename(columns={"published_table": "table"})[[*KEYS, *QUANTITIES]]
    return rows.assign(censoring_pct=rows["censoring_pct"].map("{:.7g}".format))


def paper_table(results: Results) -> Table:
    """A line for each cell, with the methods side by side."""
    rows, methods = results.rows, len(results.method_labels)
    rates = {
        f"α = {100 * alpha:g}%": tables.fixed(rows[reject_column(alpha)], 1)
        for alpha in tables.alphas(results)
    }
    values = pd.DataFrame({**tables.estimates(results), **rates, **tables.failures(results)})
    side_by_side = {
        METHOD_HEADINGS.get(method, label): values[rows["method"] == method].reset_index(drop=True)
        for method, label in results.method_labels.items()
    }
    unreached = rows["unreached"].groupby(rows.index // methods).any()
    labels = tables.row_labels(results)[::methods].reset_index(drop=True)
    wide = pd.concat(side_by_side, axis=1)
    notes = [_meaning(results), _errors(results), *tables.closing_notes(results)]
    table = tables.tabulate(
        tables.marked(labels, unreached), wide, tables.caption(results), notes, results.name
    )
    headings = [each if isinstance(each, tuple) else ("", each) for each in table.header]
    spanners = [method for method, _ in headings] if methods > 1 else []
    return table._replace(header=[heading for _, heading in headings], spanners=spanners)


def _meaning(results: Results) -> str:
    text = "α columns give the percent that reject equality"
    if results.rows["null_holds"].all():
        return f"Type I error: the {text}."
    return f"The {text}, in either direction."


def _errors(results: Results) -> str:
    def largest(names: list[str]) -> float:
        return results.rows[[f"{name}_mcse" for name in names]].max(axis=None)

    of_c = largest(["c_x", "c_y", "delta"])
    of_rates = largest([reject_column(alpha) for alpha in tables.alphas(results)])
    text = f"{of_c:.4f} for the C columns and {of_rates:.1f} points for the rates"
    return f"The largest Monte Carlo errors are {text}." if of_c > 0 else ""
