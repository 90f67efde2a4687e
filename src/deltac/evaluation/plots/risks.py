"""The ROC curve, the calibration plot and the decision curve."""

from typing import Any

import numpy as np
import pandas as pd

from deltac.evaluation.decisions import TREAT_ALL, TREAT_NONE
from deltac.evaluation.panels import Panels
from deltac.evaluation.plots.parts import MARK, Size, band, bars, by_horizon, footnote, when
from deltac.output import plotting

_SPREAD = 0.12  # the share of the calibration plot's height that its histograms take


def _style(panels: Panels, name: str) -> dict[str, Any]:
    return plotting.series(panels.analysis.place(name))


def roc(drawing: Any, values: pd.DataFrame, panels: Panels) -> Size:
    analysis = panels.analysis
    size, squares = by_horizon(drawing, values)
    aucs = [result for result in analysis.results if result.fit.measure.name == "auc"]
    for k, (axes, horizon, own) in enumerate(squares):
        lines = {}
        for name, curve in own.groupby("score", sort=False):
            label, place = name, analysis.place(name)
            if len(aucs) == len(squares):
                low, high = aucs[k].fit.intervals(analysis.level)[2]
                auc = aucs[k].fit.value((place,))
                label += f": AUC {auc:.3f} ({low[place]:.3f} to {high[place]:.3f})"
            false_positive, style = 1 - curve["specificity"], _style(panels, name)
            (lines[label],) = axes.plot(
                false_positive, curve["sensitivity"], markevery=0.1, **style
            )
        axes.axline((0, 0), slope=1, **plotting.GUIDE)
        axes.set(xlabel="1 − specificity", ylabel=f"Sensitivity{when(analysis, horizon, 'at')}")
        plotting.legend(axes, lines, loc="lower right", fontsize=7)
    return size


def calibration(drawing: Any, values: pd.DataFrame, panels: Panels) -> Size:
    size, squares = by_horizon(drawing, values)
    for axes, horizon, own in squares:
        lines, models = {}, list(own.groupby("score", sort=False))
        shown = own[own["part"] != "spread"]
        top = min(1.0, 1.15 * np.nanmax(shown[["predicted", "observed"]]))
        strip = _SPREAD * top / len(models)
        for k, (name, rows) in enumerate(models, 1):
            curve, groups, spread = (
                rows[rows["part"] == part] for part in ("curve", "group", "spread")
            )
            style = _style(panels, name)
            band(axes, curve["predicted"], curve, style["color"])
            axes.plot(curve["predicted"], curve["observed"], color=style["color"])
            lines[f"{name}: ICI {rows['ici'].iloc[0]:.3f}"] = axes.errorbar(
                groups["predicted"],
                groups["observed"],
                bars(groups, "observed"),
                ls="",
                lw=0.7,
                **style,
            )
            height = 0.85 * strip * spread["share"] / spread["share"].max()
            axes.fill_between(
                spread["predicted"],
                -k * strip,
                height - k * strip,
                step="mid",
                color=style["color"],
                lw=0,
            )
        axes.plot([0, top], [0, top], **plotting.GUIDE)
        by = when(panels.analysis, horizon)
        axes.set(xlim=(0, top), ylim=(-_SPREAD * top, top), xlabel=f"Predicted risk{by}")
        axes.set(
            ylabel=f"Observed risk{by}", yticks=[y for y in axes.get_yticks() if 0 <= y <= top]
        )
        plotting.legend(axes, lines, loc="upper left")
    footnote(drawing, panels.analysis, "Bands and bars")
    return size


def decision(drawing: Any, values: pd.DataFrame, panels: Panels) -> Size:
    size, squares = by_horizon(drawing, values)
    guides = {TREAT_ALL: {"color": "0.45"}, TREAT_NONE: {"color": "black", "linestyle": ":"}}
    for axes, horizon, own in squares:
        lines, top = {}, own["high"].max()
        for name, curve in own.groupby("score", sort=False):
            style = guides.get(name) or _style(panels, name) | {"markevery": 10}
            if name not in guides:
                band(axes, curve["threshold"], curve, style["color"])
            (lines[name],) = axes.plot(curve["threshold"], curve["estimate"], **style)
        threshold = panels.analysis.request.threshold
        if threshold:
            axes.axvline(threshold, **MARK)
        # Past the last threshold at which any model is of some use, there is nothing to see.
        useful = (
            own.loc[own["estimate"] > top / 50, "threshold"].to_numpy().max(initial=threshold or 0)
        )
        axes.set(xlim=(0, min(1.0, 1.15 * useful + 0.01)), ylim=(-top / 5, 1.05 * top))
        axes.set(xlabel=f"Threshold: risk{when(panels.analysis, horizon)}", ylabel="Net benefit")
        plotting.legend(axes, lines, loc="upper right")
    footnote(drawing, panels.analysis, "Bands")
    return size
