"""Replicates' intervals, ranked by how nearly they miss the true value."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from deltac.estimators.arrays import Floats
from deltac.output import plotting
from deltac.reporting.figures import page, quantities
from deltac.reporting.results import UNREACHED, Results, failure_note, having

_TITLE = "zip plot of the 95% intervals"
_INTERVALS = 100  # in a panel
_MOST_COLUMNS = 5
_STYLES: dict[str, dict[str, Any]] = {
    "covers the true value": {"color": plotting.COLOURS[5], "linewidth": 0.6},
    "misses it": {"color": plotting.COLOURS[1], "linewidth": 0.6},
}


def zip_plot(figure: Figure, results: Results, replicates: pd.DataFrame) -> None:
    """The `line` of a replicate is its row of the results."""
    notes = [quantities.coverage(results).missing_note(results.rows)]
    if (rows := having(results.rows, "coverage_pct")).empty:
        return page.annotate_scenario(figure, results, _TITLE, {}, notes)
    places, methods = results.where()[rows.index], rows["method"].nunique()
    worst = rows["coverage_pct"].groupby(places, sort=False).min()
    if len(worst) > (most := {1: 6, 2: 4}.get(methods, 3)):
        notes.append(
            f"These {most} of the {len(worst)} cells run evenly from the one whose lowest "
            "coverage is highest to the one where it is lowest."
        )
        worst = worst.sort_values(ascending=False, kind="stable")
        worst = worst.iloc[np.linspace(0, len(worst) - 1, most).round().astype(int)]
    lines = [line for place in worst.index for line in rows.index[places == place]]
    columns = min({1: 3, 2: 4}.get(methods, min(methods, _MOST_COLUMNS)), len(lines))
    axes = page.grid(
        figure, math.ceil(len(lines) / columns), columns, 1.7, sharex=True, sharey=True
    )

    succeeded, widest = replicates[~replicates["failed"]], 0.0
    for panel, line in zip(axes.flat, lines, strict=False):
        own = succeeded[succeeded["line"] == line]
        centile, ends = ranked(*(own[k].to_numpy() for k in ("estimate", "truth", "low", "high")))
        widest = max(widest, np.quantile(np.r_[np.abs(ends[np.isfinite(ends)]), 0], 0.995))
        covers = (ends[:, 0] <= 0) & (ends[:, 1] >= 0)
        for chosen, style in zip((covers, ~covers), _STYLES.values(), strict=True):
            panel.hlines(centile[chosen], *ends[chosen].clip(-1e3, 1e3).T, **style)
        panel.axhline(95, **plotting.GUIDE)
        panel.axvline(0, color="black", linewidth=0.6)
        label = rows["method_label"][line] + failure_note(rows.loc[[line]])
        title = ": ".join(filter(None, [label, places[line]]))
        page.set_title(panel, title + ("†" if rows["unreached"][line] else ""), columns)
    for panel in axes.flat[len(lines) :]:
        panel.remove()
    axes[0, 0].set(xlim=(-1.05 * widest - 1e-9, 1.05 * widest + 1e-9), yticks=[0, 50, 95])
    axes[-1, 0].set_xlabel("Interval less the true value", size=7)
    figure.supylabel("Centile of nearness to a miss", size=8)
    notes.append(
        f"The intervals of the first block of replicates are ranked by "
        f"the estimate's error over the interval's arm, and up to {_INTERVALS} are drawn at even "
        "ranks. If 95% cover, the colour changes at the grey line. The longest may be cut off."
    )
    notes.append(f"† {UNREACHED}" if rows["unreached"][lines].any() else "")
    key = {label: style | {"linewidth": 2} for label, style in _STYLES.items()}
    page.annotate_scenario(figure, results, _TITLE, key, notes)


def ranked(estimate: Floats, truth: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """Centiles, and at each an interval's two ends less the truth. Those that miss come last."""
    ends = np.c_[low - truth, high - truth]
    kept = ~np.isnan(ends).any(axis=1)
    ends, error = ends[kept], (estimate - truth)[kept]
    with np.errstate(divide="ignore", invalid="ignore"):
        error = np.where(np.isnan(error), ends.mean(axis=1), error)
        nearness = error / (error - np.where(error > 0, ends[:, 0], ends[:, 1]))
    order = np.lexsort([np.nan_to_num(nearness), (ends[:, 0] > 0) | (ends[:, 1] < 0)])
    drawn = min(len(order), _INTERVALS)
    shares = (np.arange(drawn) + 0.5) / max(drawn, 1)
    return 100 * shares, ends[order[(shares * len(order)).astype(np.intp)]]
