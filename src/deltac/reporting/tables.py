"""Lay out a scenario's results as a table."""

import json
from collections.abc import Mapping, Sequence

import pandas as pd

from deltac.output.markup import Table, without_repeats
from deltac.reporting import words
from deltac.reporting.design import HORIZON, MEASURE, SIZE, TARGET
from deltac.reporting.results import COVERAGE_BAND, LEVEL_BAND, UNREACHED, Results, having
from deltac.reporting.words import span
from deltac.simulation.nulls import NULL_TOLERANCE
from deltac.study.columns import reject_column

Texts = Mapping[str, pd.Series]  # columns by their headings
NOT_IN_CSV = ["settings", "alphas", "cause", "hypothesis", "further"]


def tabulate(
    labels: pd.DataFrame,
    values: pd.DataFrame,
    caption: str = "",
    notes: Sequence[str] = (),
    name: str = "",
) -> Table:
    """From texts. A column that has none is left out."""
    labels, values = (
        each.fillna("").loc[:, each.fillna("").ne("").any()] for each in (labels, values)
    )
    texts = pd.concat([labels, values], axis=1).replace("", "n/a")
    rows = without_repeats(texts.to_numpy().tolist(), labels.shape[1] - 1)
    return Table(caption, list(texts), rows, labels.shape[1], list(filter(None, notes)), name=name)


def fixed(values: pd.Series, decimals: int) -> pd.Series:
    return values.map(lambda value: words.fixed(value, decimals)).astype("str")


def with_error(rows: pd.DataFrame, name: str, decimals: int) -> pd.Series:
    value, error = fixed(rows[name], decimals), fixed(rows[f"{name}_mcse"], decimals)
    return value.mask((value != "") & (error != ""), value + " (" + error + ")")


def caption(results: Results) -> str:
    (label, *others), first = results.method_labels.values(), results.first
    method = "" if others else f" Method: {label}."
    design = f"{results.shared()}; seed {first['seed']}"
    return f"Scenario {results.name}: {design}.{method} {results.estimand}"


def row_labels(results: Results) -> pd.DataFrame:
    """The settings that tell a row from the others, or else its size."""
    return results.texts[results.varying(results.texts) or [SIZE]].rename(columns=results.headings)


def marked(labels: pd.DataFrame, unreached: pd.Series) -> pd.DataFrame:
    """With a dagger on the last, where follow-up did not reach the estimand."""
    labels = labels.fillna("")
    labels.iloc[:, -1] += unreached.map({True: "†", False: ""})
    return labels


def closing_notes(results: Results) -> list[str]:
    """On follow-up and on failures."""
    rows = results.rows
    notes = [f"† {UNREACHED}"] if rows["unreached"].any() else []
    if not rows["failed"].any():
        return [*notes, "No replicate failed."]
    notes.append(
        "A replicate fails if a method gives no result, as with no comparable pairs or no "
        "positive variance; the other columns are over the rest."
    )
    errors = rows[rows["first_error"] != ""].drop_duplicates("method")
    for label, error in zip(errors["method_label"], errors["first_error"], strict=True):
        notes.append(f"The first error of {label}: {error.rstrip('.')}.")
    return notes


def is_x_less_y(results: Results) -> bool:
    """Whether the table can have the paper's headings."""
    rows = results.rows
    one_index = rows[MEASURE].nunique() == 1 and results.first[MEASURE] in ("c", "auc")
    return one_index and not results.is_clustered and bool((rows[TARGET] == "x - y").all())


def estimates(results: Results) -> Texts:
    rows = results.rows
    if not is_x_less_y(results):
        paired = rows["delta"].mask(rows["is_pair"])
        return {"Estimate": fixed(rows["estimate"], 3), "X − Y": fixed(paired, 3)}
    symbol = "AUC" if results.first[MEASURE] == "auc" else "Ĉ"
    names = {f"{symbol}ₓ": "c_x", f"{symbol}ᵧ": "c_y", f"{symbol}ₓ − {symbol}ᵧ": "delta"}
    return {heading: fixed(rows[name], 3) for heading, name in names.items()}


def failures(results: Results) -> Texts:
    failed = results.rows["failed"]
    return {"Failed": failed.map("{:,}".format)} if failed.any() else {}


def alphas(results: Results) -> list[float]:
    return [float(alpha) for alpha in results.first["alphas"].split()]


def performance_table(results: Results) -> Table:
    """A line for each cell, method and target."""
    rows, labels = results.rows, row_labels(results)
    if len(results.method_labels) > 1:
        labels["Method"] = rows["method_label"]
    if TARGET in results.factors:  # it changes fastest
        labels["Target"] = labels.pop("Target")
    parts = estimates, _estimation, _further, _rejections, failures
    values = pd.DataFrame(
        {heading: texts for part in parts for heading, texts in part(results).items()}
    )
    notes = [
        *_definitions(results),
        "Monte Carlo errors are in parentheses.",
        *closing_notes(results),
    ]
    return tabulate(
        marked(labels, rows["unreached"]), values, caption(results), notes, results.name
    )


def _truth_varies(rows: pd.DataFrame) -> bool:
    return bool(((rows["estimate_sd"] / rows["empirical_se"] - 1).abs() > 1e-6).any())


def _estimation(results: Results) -> Texts:
    rows = results.rows
    estimated = rows["tests"] != "periods"
    low, middle, high = (rows[f"horizon_p{p}"].map("{:.3g}".format) for p in (10, 50, 90))
    horizon = middle.mask(rows["horizon_sd"] > 0, middle + " (" + low + " to " + high + ")")
    is_chosen = rows["horizon_p50"].notna() & (rows["horizon_p50"] != rows[HORIZON])
    spreads = {"Emp. SE": "empirical_se"}
    if _truth_varies(rows):
        spreads = {"SD of estimates": "estimate_sd", "SD of errors": "empirical_se"}
    return {
        "True Δ" if is_x_less_y(results) else "True value": fixed(
            rows["truth"].where(estimated), 3
        ),
        "Horizon used": horizon.where(is_chosen),
        "Unseen pairs, %": fixed(rows["unseen_pct"].where(estimated), 1),
        "Bias": with_error(rows, "bias", 4),
        "Root MSE": fixed(rows["mse"] ** 0.5, 4),
        **{heading: fixed(rows[name], 4) for heading, name in spreads.items()},
        "Model SE": fixed(rows["model_se"], 4),
        "SE ratio": with_error(rows, "se_ratio", 2),
        "Coverage, %": with_error(rows, "coverage_pct", 1),
    }


def _further(results: Results) -> Texts:
    """The means of any other numbers that the methods give."""
    found, rows = {}, results.rows
    for name in json.loads(results.first["further"]):
        if name.endswith("_coverage_pct"):
            heading = f"{words.capital(name.removesuffix('_coverage_pct'))} coverage, %"
            found[heading] = with_error(rows, name, 1)
        else:
            text = rows[name].map("{:.4g}".format) + rows[f"{name}_mcse"].map(" ({:.2g})".format)
            found[f"Mean {name}"] = text.str.removesuffix(" (nan)").where(rows[name].notna())
    return found


def _rejections(results: Results) -> Texts:
    """The direction of a rejection is known at 5% only."""
    rows, null = results.rows, results.rows["null_holds"]
    levels = sorted({0.05, *alphas(results)})
    rates = {f"{100 * a:g}%": with_error(rows, reject_column(a), 1) for a in levels}
    return {
        **{f"Type I error at {level}": rate.where(null) for level, rate in rates.items()},
        "Power at 5%": with_error(rows, "power_pct", 1),
        "Wrong direction at 5%": with_error(rows, "wrong_direction_pct", 1),
        **{f"Rejected at {k}": rate.mask(null) for k, rate in rates.items() if k != "5%"},
    }


def _definitions(results: Results) -> list[str]:
    rows, notes = results.rows, []
    if is_x_less_y(results):
        notes.append("Δ is X less Y.")
    if (rows["horizon_sd"] > 0).any():
        notes.append("The horizon used is the median, with the 10th and 90th percentiles.")
    if rows["bias"].notna().any():
        notes.append("MSE is the mean squared error, and coverage is that of 95% intervals.")
    if _truth_varies(rows):
        notes.append(
            "Each replicate has a true value of its own, so the standard deviation (SD) of the "
            "estimates is not that of their errors."
        )
    if rows["model_se"].notna().any():
        spread = "SD of the errors" if _truth_varies(rows) else "empirical (emp.) one"
        notes.append(
            "The model SE is the root mean square of the standard errors, and the SE ratio is "
            f"that over the {spread}."
        )
    if rows["rate"].notna().any():
        notes.append(
            "Rates are percentages of the replicates. A null holds if the true values are within "
            f"{NULL_TOLERANCE:g} of it."
        )
    if rows["wrong_direction_pct"].notna().any():
        notes.append(
            "Power counts the rejections on the side of the true value, and wrong direction the "
            "others; at other levels, both count as rejected."
        )
    return [*notes, without_direction(rows)]


def without_direction(rows: pd.DataFrame) -> str:
    labels = having(rows, "power_pct").query("wrong_direction_pct.isna()")["method_label"]
    text = f"Every rejection counts as power for a test with no direction ({words.quoted(labels)})."
    return text if len(labels) else ""


def within(values: pd.Series, band: tuple[float, float]) -> str:
    """How many of the known values lie in the band."""
    return f"{values.between(*band).sum()} of {values.count()}" if values.count() else ""


def overview(results: Results) -> Table:
    """A line for each method, with ranges over the cells: a mean would hide the bad ones."""
    everything, lines = results.rows, {}
    for analysis, rows in everything.groupby(results.analysis, sort=False):
        lines[analysis] = {
            "Type I error, %": span(rows["type_i_pct"]),
            f"Cells in {words.band(LEVEL_BAND)}": within(rows["type_i_pct"], LEVEL_BAND),
            "Power, %": span(rows["power_pct"]),
            "Wrong direction, %": span(rows["wrong_direction_pct"]),
            "Bias": span(rows["bias"], 3),
            "Coverage, %": span(rows["coverage_pct"]),
            f"Cells in {words.band(COVERAGE_BAND)}": within(rows["coverage_pct"], COVERAGE_BAND),
            "Cells marked †": str(rows["unreached"].sum()) if everything["unreached"].any() else "",
            "Failed, %": span(rows["failed_pct"]) if everything["failed"].any() else "",
        }
    return tabulate(pd.DataFrame({"Method": list(lines)}), pd.DataFrame(lines.values()))
