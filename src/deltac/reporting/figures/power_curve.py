"""Power against sample size, for each cell whose size was solved."""

import json
import math

import numpy as np
from matplotlib.figure import Figure

from deltac.output import plotting
from deltac.reporting.design import SIZE, TARGET
from deltac.reporting.figures import page
from deltac.reporting.results import Results, failure_note, having

_TITLE = "power against sample size"
_CURVE = {"color": "0.25", "marker": ".", "linewidth": 0.9}


def power_curve(figure: Figure, results: Results) -> None:
    solved = [rows for _, rows in having(results.rows, "target_power").groupby("cell", sort=False)]
    if not solved:
        return page.annotate_scenario(figure, results, _TITLE, {}, ["No sample size was solved."])
    shown, styles = solved[: page.MOST_PANELS], page.method_styles(results)
    columns = 2 if len(shown) == 4 else min(len(shown), 3)
    axes = page.grid(figure, math.ceil(len(shown) / columns), columns, 2.3, sharey=True)
    key: dict[str, page.Style] = {f"search with {results.first['method_label']}": _CURVE}
    places = results.where(results.factors_but(SIZE, TARGET))
    for panel, rows in zip(axes.flat, shown, strict=False):
        first, number = rows.iloc[0], rows.index[0]
        curve, n, arm = json.loads(first["power_curve"]), first["n"], 2 * first["n_mcse"]
        panel.axhline(100 * first["target_power"], **plotting.GUIDE)
        panel.axvspan(n - arm, n + arm, **plotting.BAND)
        panel.errorbar(curve["n"], curve["power"], 2 * np.array(curve["mcse"]), **_CURVE)
        for method, own in rows.groupby("method", sort=False):
            style = {**styles[method], "linestyle": "", "markersize": 4.5, "zorder": 3}
            panel.errorbar(own["n"], own["power_pct"], 2 * own["power_pct_mcse"], **style)
            failed = failure_note(results.rows[results.rows["method"] == method])
            key[f"{results.method_labels[method]}, on fresh replicates{failed}"] = style
        key |= page.mark_doubts(panel, rows["n"], rows["power_pct"], rows)
        title = ": ".join(filter(None, [places[number], f"n = {results.texts[SIZE][number]}"]))
        page.set_title(panel, title, columns)
        panel.set(xlabel="Sample size", ylim=(0, 102))
    for panel in axes.flat[len(shown) :]:
        panel.remove()
    axes[0, 0].set_ylabel("Power at 5%, %")
    notes = [
        "The search uses replicates of its own, and counts a failed one as no rejection.",
        "The grey line is the wanted power. The grey band spans two Monte Carlo standard errors on "
        "each side of the solved size; one error is in parentheses.",
        page.BARS,
        page.left_out_note(len(shown), len(solved)),
    ]
    page.annotate_scenario(figure, results, _TITLE, key, notes)
