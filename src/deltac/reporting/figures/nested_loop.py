"""Every cell of a large grid along one axis, over a ladder that shows its settings."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from deltac.reporting import words
from deltac.reporting.figures import page, quantities
from deltac.reporting.results import Results, failure_note

_TITLE = "nested-loop plot of all cells"
_RUNG = {"color": "0.3", "linewidth": 0.7}
_NULL = {"color": "black", "linestyle": "", "marker": "|"}


def nested_loop(figure: Figure, results: Results) -> None:
    rows, shown = results.rows, quantities.available(results)
    if not shown:
        return page.annotate_scenario(figure, results, _TITLE, {}, ["Every replicate failed."])
    texts = results.asked[results.factors].map(words.setting, "ignore").fillna("n/a")
    loops = sorted(texts, key=lambda name: texts[name].nunique())  # the slowest first
    rungs = pd.DataFrame({name: texts[name].factorize()[0] for name in loops}, rows.index)
    step = rungs.groupby(loops).ngroup() if loops else pd.Series(0, rows.index)
    steps = np.arange(step.max() + 1)

    heights = [1.4] * len(shown) + [0.22] * len(loops)
    axes = page.grid(figure, len(heights), 1, 1, sharex=True, height_ratios=heights)[:, 0]
    figure.set_figheight(0.5 + sum(heights) + 0.25 * len(loops))
    styles, key, notes = page.method_styles(results), {}, []
    for panel, quantity in zip(axes, shown, strict=False):
        notes += [*quantity.notes, quantity.prepare(panel, rows)]
        for number, (method, own) in enumerate(rows.groupby("method", sort=False), 1):
            width = 0.7 + 0.25 * (len(styles) - number)  # thinner than those that it may hide
            style = {"color": styles[method]["color"], "linewidth": width}
            y = own[quantity.column].set_axis(step[own.index]).reindex(steps)
            panel.plot(np.c_[steps - 0.5, steps + 0.5].ravel(), np.repeat(y, 2), **style)
            key[results.method_labels[method] + failure_note(own)] = style
            key |= page.mark_doubts(panel, step[own.index], own[quantity.column], own)
        panel.set_ylabel(page.wrapped(quantity.label, 5), size=7)
    if rows["power_pct"].notna().any() and rows["null_holds"].any():
        nulls = step[rows["null_holds"]].unique()
        axes[0].plot(
            nulls, np.full(len(nulls), 0.03), transform=axes[0].get_xaxis_transform(), **_NULL
        )
        key["a null holds, so its rate is a type I error"] = _NULL
    for panel, name in zip(axes[len(shown) :], loops, strict=True):
        panel.stairs(
            rungs[name].groupby(step).first(),
            np.r_[steps, len(steps)] - 0.5,
            baseline=None,
            **_RUNG,
        )
        page.set_title(panel, f"{results.headings[name]}: {'; '.join(texts[name].unique())}", 1)
        panel.set_axis_off()
    axes[-1].set_xticks([])
    notes.append(
        "Each step is a cell. The grey ladders give its settings, rising in the order listed."
    )
    page.annotate_scenario(figure, results, _TITLE, key, notes)
