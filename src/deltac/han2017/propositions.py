"""The paper's Propositions 1 and 2 at work: where Harrell's statistics go under censoring."""

import json
from collections.abc import Iterable

import numpy as np
import pandas as pd

from deltac.output.markup import Table
from deltac.reporting.design import HORIZON, LAW, LEVEL, MODEL
from deltac.reporting.results import Results
from deltac.reporting.tables import fixed, tabulate
from deltac.simulation.cells import Cell, Truth, short_name

_VALUES = {
    "true_c_x": "Cₓ",
    "true_c_y": "Cᵧ",
    "limit_c_x": "Bₓ",
    "limit_c_y": "Bᵧ",
    "seen_x": "Left side",
    "seen_y": "Right side",
}
_CAPTION = (
    "Propositions 1 and 2 of Han, Zhang and Shao (2017), in the cells whose true C indices are "
    "equal. The C indices are over all time, or up to any horizon shown. With exact times, "
    "Harrell's statistics tend to Bₓ and Bᵧ, and these are equal only if the two sides of equation "
    "(8) are. Each side is the share of a score's concordant pairs that censoring leaves "
    "comparable."
)


def has_limits(rows: pd.DataFrame) -> pd.Series:
    """Under an automatic horizon, the true values are means over horizons and the limits not."""
    return (
        rows["limit_c_y"].notna() & (rows["horizon_rule"] != "auto") & (rows["target"] == "x - y")
    )


def tends_to_limits(rows: pd.DataFrame) -> pd.Series:
    """Whether B is the limit of a row's estimates: not if times are cut, or a score turned."""
    turned = (rows["orientation"] == "sample") & (
        rows[["limit_c_x", "limit_c_y"]].min(axis=1) < 0.5
    )
    changed = rows["time_resolution"].notna() | rows["method_options"].str.contains("ignore")
    return rows["is_harrell"] & has_limits(rows) & ~turned & ~changed


def propositions_table(study: Iterable[Results]) -> Table:
    rows = pd.concat(
        [_labelled(each) for each in study if not each.is_clustered], ignore_index=True
    )
    is_tried = rows["null_holds"] & (rows["tests"] != "periods") & (rows["hypothesis"] == "")
    rows = rows[has_limits(rows) & is_tried].drop_duplicates([MODEL, *_VALUES])
    if rows.empty:
        return Table("No cell of this study has equal true C indices.", ["Model"], [])
    rows = rows.sort_values([MODEL, "Censoring", LEVEL], kind="stable")
    is_varied = rows.groupby(MODEL)["Parameters"].transform("nunique") > 1
    labels = rows[["Model", "Parameters", "Horizon", "Censoring", "% censored"]]
    labels = labels.assign(Parameters=rows["Parameters"].where(is_varied))
    gap, error = (
        (rows["seen_x"] - rows["seen_y"]).abs(),
        rows["seen_x_error"] + rows["seen_y_error"],
    )
    values = pd.DataFrame({heading: fixed(rows[name], 4) for name, heading in _VALUES.items()})
    values["Sides are"] = np.where(gap <= 4 * error, "equal", "unequal")
    largest = rows[[f"{name}_error" for name in _VALUES]].max(axis=None)
    note = (
        f"Numerical standard errors are at most {largest:.1e}; sides within four times the sum of "
        "theirs count as equal."
    )
    return tabulate(labels, values, _CAPTION, [note], "propositions")


def _labelled(results: Results) -> pd.DataFrame:
    def stated(prefix: str) -> list[str]:
        own = results.stated.filter(regex=f"^{prefix}").to_numpy()
        return [", ".join(each for each in row if isinstance(each, str)) for row in own]

    rows, texts = results.rows, results.texts
    labels = {
        "Model": texts[MODEL],
        "Parameters": stated("param_"),
        "Horizon": texts[HORIZON].where(rows["horizon_rule"] == "fixed"),
        "Censoring": (texts[LAW] + ", " + stated("option_")).str.removesuffix(", "),
        "% censored": texts[LEVEL],
    }
    return rows.assign(**labels)


def profiles_of(cells: Iterable[tuple[Cell, Truth]]) -> pd.DataFrame:
    """A row for each model, censoring and quantile of time."""
    columns = [MODEL, "parameters", HORIZON, LAW, LEVEL, "quantile", "c_x", "c_y", "share"]
    curves = [
        pd.DataFrame(truth.profile).assign(
            model=short_name(cell.model),
            parameters=json.dumps(truth.parameters),
            horizon=cell.fixed_horizon if cell.fixed_horizon < np.inf else np.nan,
            censoring=short_name(cell.censoring),
            censoring_pct=truth.censoring_pct,
        )[columns]
        for cell, truth in cells
        if truth.profile and {"c_x", "c_y"} <= truth.profile.keys()
    ]
    if not curves:
        return pd.DataFrame(columns=columns)
    return pd.concat(curves).drop_duplicates(ignore_index=True)
