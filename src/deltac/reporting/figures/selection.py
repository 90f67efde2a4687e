"""Which rows the study-wide figures show. Kept apart so that choosing needs no matplotlib."""

import pandas as pd

from deltac.reporting import labels

_MOST_MODELS = 3
_MOST_CURVES = 4


def for_limits(summary: pd.DataFrame) -> pd.DataFrame:
    """For each of the first models, its Harrell rows with the most censoring levels and largest n.

    Turning the scores biases C upward, so rows with a fixed direction are preferred.
    """
    harrell = summary[summary["method"].str.startswith("harrell") & labels.tends_to_limits(summary)]
    series = ["scenario", "censoring", "method", "n", *labels.parameter_columns(summary)]
    chosen = []
    for model in harrell["model"].unique()[:_MOST_MODELS]:
        groups = harrell[harrell["model"] == model].groupby(series, sort=False, dropna=False)
        best = max(
            (rows for _, rows in groups),
            key=lambda rows: (len(rows), rows["orientation"].iloc[0] == "fixed", rows["n"].iloc[0]),
        )
        first = best.iloc[0]
        settings = ["censoring", *labels.censoring_options(best), "n", "horizon"]
        title = f"{model}: {labels.phrases(first, settings + labels.parameter_columns(best))}"
        shown = [f"{name}_{score}" for name in ("c", "limit_c", "true_c") for score in "xy"]
        chosen.append(best[["censoring_pct", *shown]].assign(panel=title))
    return pd.concat(chosen, ignore_index=True) if chosen else pd.DataFrame()


def for_mechanism(profiles: pd.DataFrame) -> pd.DataFrame:
    """The first parameter set of the first models, under the censoring that most of them share."""
    if profiles.empty:
        return profiles
    first = profiles.drop_duplicates("model").head(_MOST_MODELS)
    rows = profiles.merge(first[["model", "parameters", "horizon"]])
    rows = rows.drop_duplicates(["model", "censoring", "censoring_pct", "quantile"])
    curves = rows.groupby(["censoring", "censoring_pct"], sort=False).size()
    common = curves.sort_values(ascending=False, kind="stable").head(_MOST_CURVES)
    return rows.merge(common.index.to_frame(index=False))
