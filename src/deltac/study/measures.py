"""A method's performance in a cell, each measure beside its Monte Carlo error.

Measures are over the replicates that did not fail. They are gathered part by part, so memory does
not grow with the number of replicates.
"""

import math
from collections import defaultdict

import numpy as np

from deltac.simulation.cells import Columns, Kind, Truth

NULL_TOLERANCE = 0.001  # the paper's τ = 8.59 leaves a true difference of 0.0006


def reject_column(alpha: float) -> str:
    return f"reject_{100 * alpha:g}_pct"


class Tally:
    def __init__(self, kind: Kind, truth: Truth, alphas: list[float]) -> None:
        self.kind, self.alphas = kind, sorted({0.05, 0.10, *alphas})
        self.true_delta = truth["true_c_x"] - truth["true_c_y"]
        self.target = {"delta": self.true_delta, "c_x": truth["true_c_x"]}[kind.estimate]
        self.replicates = self.used = 0
        self.sums: dict[str, float] = defaultdict(float)
        self.squares: dict[str, float] = defaultdict(float)

    def add(self, replicates: Columns) -> None:
        used = {name: column[~replicates["failed"]] for name, column in replicates.items()}
        self.replicates += len(replicates["failed"])
        self.used += len(used["failed"])
        averaged = {
            **{name: used[name] for name in ("c_x", "c_y", "delta")},
            **{reject_column(alpha): 100.0 * (used["pvalue"] < alpha) for alpha in self.alphas},
            "bias": used[self.kind.estimate] - self.target,
            "mean_se": used[self.kind.se],
            "coverage_pct": 100.0 * ((used["low"] <= self.target) & (self.target <= used["high"])),
        }
        for name, values in averaged.items():
            self.sums[name] += values.sum()
            self.squares[name] += np.square(values).sum()

    def measures(self) -> dict[str, float | bool]:
        n = self.used or math.nan
        df = n - 1 or math.nan
        found = {}
        for name, total in self.sums.items():
            found[name] = total / n
            found[f"{name}_mcse"] = np.sqrt(
                np.maximum(self.squares[name] - total**2 / n, 0) / df / n
            )
        empirical_se = found["bias_mcse"] * math.sqrt(n) or math.nan
        ratio = found["mean_se"] / empirical_se
        return {
            "replicates": self.replicates,
            "failed": self.replicates - self.used,
            **found,
            "empirical_se": empirical_se,
            "empirical_se_mcse": empirical_se / math.sqrt(2 * df),
            "se_ratio": ratio,
            "se_ratio_mcse": math.hypot(
                found["mean_se_mcse"] / empirical_se, ratio / math.sqrt(2 * df)
            ),
            "true_delta": self.true_delta,
            "null_holds": abs(self.true_delta) <= NULL_TOLERANCE,
        }
