"""Each line's performance, as Morris, White and Crowther (Stat Med 2019;38:2074) define it.

Measures are over the replicates that did not fail. They are gathered a window of replicates at a
time, so memory does not grow with their number.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from deltac.estimators.arrays import Floats
from deltac.simulation.kinds import NUMBERS
from deltac.study.columns import reject_column

CONTRASTED = ("reject_5_pct", "coverage_pct", "bias", "mse")
_WITHOUT_MCSE = ("truth", "true_c_x", "true_c_y", "true_delta", "mean_horizon", "unseen_pct")


class Moments(NamedTuple):
    """Of each column in each group of rows, passing over NaN."""

    n: pd.DataFrame
    mean: pd.DataFrame
    variance: pd.DataFrame

    @classmethod
    def of(cls, values: pd.DataFrame, groups: np.ndarray) -> "Moments":
        grouped = values.groupby(groups)
        return cls(grouped.count(), grouped.mean(), grouped.var())

    @classmethod
    def pooled(cls, windows: Sequence["Moments"]) -> "Moments":
        def total(values: pd.DataFrame) -> pd.DataFrame:
            return values.groupby(level=0).sum()

        counts, means, variances = map(pd.concat, zip(*windows, strict=True))
        # Summing from the first mean keeps a constant exact.
        n, origin = total(counts), means.groupby(level=0).first()
        mean = origin + total(counts * (means - origin.loc[means.index])) / n
        between = counts * (means - mean.loc[means.index]) ** 2
        squares = total((counts - 1) * variances) + total(between)
        return cls(n, mean, squares / (n - 1).where(n > 1))

    def with_errors(self) -> pd.DataFrame:
        return self.mean.join(np.sqrt(self.variance / self.n).add_suffix("_mcse"))


def per_replicate(rows: pd.DataFrame, nulls: Floats, alphas: Sequence[float]) -> pd.DataFrame:
    """The quantities whose means are the measures. NaN where a replicate does not have one.

    `nulls` has, for each row of a lone score, the value that its p-value tests.
    """

    def percent(flags: pd.Series, *needs: pd.Series) -> pd.Series:
        return (100.0 * flags).where(np.all([each.notna() for each in needs], axis=0))

    pvalue, truth, error = rows["pvalue"], rows["truth"], rows["estimate"] - rows["truth"]
    of_one = (rows["estimate"] - nulls) * (truth - nulls)
    agreement = (rows["delta"] * rows["true_delta"]).fillna(of_one)  # NaN with no direction
    wrong = (pvalue < 0.05) & (agreement < 0)
    covered = truth.between(rows["low"], rows["high"])
    quantities = {
        **{name: rows[name] for name in ("estimate", "c_x", "c_y", "delta")},
        **{reject_column(a): percent(pvalue < a, pvalue) for a in sorted({0.05, 0.10, *alphas})},
        "power_pct": percent((pvalue < 0.05) & ~wrong, pvalue),
        "wrong_direction_pct": percent(wrong, pvalue, agreement),
        "bias": error,
        "mse": error**2,
        "mean_se": rows["se"],
        "se_squared": rows["se"] ** 2,
        "coverage_pct": percent(covered, rows["low"], rows["high"], truth),
        **{name: rows[name] for name in ("truth", "true_c_x", "true_c_y", "true_delta")},
        "mean_horizon": rows["horizon"],
        "unseen_pct": 100 * rows["unseen"],
        **{name: rows[name] for name in further_in(rows)},
    }
    return pd.DataFrame(quantities).mask(rows["failed"], axis=0)


def further_in(rows: pd.DataFrame) -> list[str]:
    return [name for name in rows if name not in (*NUMBERS, "line", "replicate", "failed", "error")]


def paired(quantities: pd.DataFrame, rows: pd.DataFrame, pairs: np.ndarray) -> Moments:
    """Of the first line's quantities less the second's, replicate by replicate, for each pair."""
    replicate = (rows["replicate"] - rows["replicate"].min()).to_numpy()
    by_line = np.full((rows["line"].max() + 1, replicate.max() + 1, len(CONTRASTED) + 1), np.nan)
    by_line[rows["line"], replicate, :-1] = quantities[list(CONTRASTED)]
    by_line[rows["line"], replicate, -1] = np.where(rows["failed"], np.nan, 0)
    differences = (by_line[pairs[:, 0]] - by_line[pairs[:, 1]]).reshape(-1, by_line.shape[2])
    values = pd.DataFrame(differences, columns=[*CONTRASTED, "succeeded"])
    return Moments.of(values, np.repeat(np.arange(len(pairs)), by_line.shape[1]))


def performance(moments: Moments) -> pd.DataFrame:
    found, spread = moments.with_errors(), np.sqrt(moments.variance)
    # Where each replicate has a truth of its own, a standard error is about the errors' spread.
    empirical_se = spread["bias"].where(spread["bias"] > 0)
    model_se = np.sqrt(found["se_squared"])
    model_error = found["se_squared_mcse"] / (2 * found["se_squared"])  # both are relative
    empirical_error = 1 / np.sqrt(2 * (moments.n["bias"] - 1).where(moments.n["bias"] > 1))
    found = found.assign(
        estimate_sd=spread["estimate"],
        horizon_sd=spread["mean_horizon"],
        empirical_se=empirical_se,
        empirical_se_mcse=empirical_se * empirical_error,
        model_se=model_se,
        model_se_mcse=model_se * model_error,
        se_ratio=model_se / empirical_se,
        se_ratio_mcse=model_se / empirical_se * np.hypot(model_error, empirical_error),
    )
    unused = ["se_squared", "se_squared_mcse", *(f"{name}_mcse" for name in _WITHOUT_MCSE)]
    return found.drop(columns=unused)
