"""Quantities along one setting, with a line for each method and a panel for each other setting."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import offset_copy

from deltac.output import plotting
from deltac.reporting import words
from deltac.reporting.design import HORIZON, LEVEL, MEASURE, SIZE, TARGET
from deltac.reporting.figures import page, quantities
from deltac.reporting.figures.page import Style
from deltac.reporting.figures.quantities import Quantity
from deltac.reporting.results import Results, failure_note, having
from deltac.reporting.tables import without_direction

_DODGE = 1.6  # points between the series at one value
_MOST_COLUMNS, _MOST_CASES, _MOST_NAMED_CASES = 4, 12, 6
_NOTABLE_WRONG_PCT = 1.0
_AXES = {"% censored": "Subjects censored, %", "n": "Sample size", "clusters": "Number of clusters"}
_WRONG: Style = {"linestyle": ":", "marker": "1"}
_EMPTY: Style = {"ha": "center", "va": "center", "size": 7, "color": "0.45"}
_HOLLOW: Style = {"linestyle": "", "markerfacecolor": "white", "markeredgewidth": 0.7, "zorder": 3}


class Layout(NamedTuple):
    """Where each row of the results goes."""

    x: pd.Series
    ticks: dict[Any, str] | None  # None leaves them to matplotlib
    x_label: str
    series: pd.Series
    styles: dict[str, Style]
    panel: pd.Series  # its title, as ordered categories
    columns: int
    joined: bool  # whether lines join the points
    note: str = ""


def main_figure(figure: Figure, results: Results) -> None:
    """A row of panels for each quantity that shows something, or a large grid's chief quantity."""
    shown = quantities.telling(results)
    is_one_row = len(_layout(results).panel.cat.categories) <= _MOST_COLUMNS
    trellis(figure, results, shown if is_one_row else shown[:1])


def trellis(figure: Figure, results: Results, shown: Sequence[Quantity]) -> None:
    rows = results.rows
    notes = [each.missing_note(rows) for each in shown] or ["Every replicate failed."]
    title = words.listed(each.title for each in shown) or "no result"
    if not (shown := [each for each in shown if rows[each.column].notna().any()]):
        return page.annotate_scenario(figure, results, title, {}, notes)

    layout = _layout(results)
    titles = list(layout.panel.cat.categories)[: page.MOST_PANELS]
    columns = len(titles) if len(titles) <= _MOST_COLUMNS else layout.columns
    each_has = math.ceil(len(titles) / columns)  # rows of panels
    height = {1: 2.3, 2: 1.8}.get(each_has * len(shown), 1.45)
    axes = page.grid(figure, each_has * len(shown), columns, height, sharex=True)
    key = {
        label + failure_note(rows[layout.series == label]): style
        | ({} if layout.joined else {"linestyle": ""})
        for label, style in layout.styles.items()
    }
    for quantity, block in zip(shown, np.split(axes, len(shown)), strict=True):
        # Measures have scales of their own.
        shares_y = quantity.column != "bias" or MEASURE not in results.factors
        for number, (panel, name) in enumerate(zip(block.flat, titles, strict=False)):
            if number and shares_y:
                panel.sharey(block[0, 0])
                panel.tick_params(labelleft=number % columns == 0)
            stretched = quantity.prepare(panel, rows)
            own = rows[layout.panel == name]
            key |= _draw(panel, own, quantity, layout, rows)
            if having(own, quantity.column).empty:
                panel.text(0.5, 0.5, "no result", transform=panel.transAxes, **_EMPTY)
            if each_has > 1 or quantity is shown[0]:
                page.set_title(panel, name, columns)
        if quantity.column != "bias" and not stretched:
            _keep_to_percentages(block[0, 0])
        if each_has == 1:
            block[0, 0].set_ylabel(page.wrapped(quantity.label, 8 / height), size=7)
        else:
            figure.supylabel(quantity.label, size=8)
        for panel in block.flat[len(titles) :]:
            panel.remove()
        notes += [*quantity.notes, stretched]
    _label_x(axes, len(titles) % columns, layout)
    notes += [
        f"Method: {results.first['method_label']}." if len(results.method_labels) == 1 else ""
    ]
    notes += [without_direction(rows) if shown[0].column == "rate" else "", layout.note, page.BARS]
    notes.append(page.left_out_note(len(titles), len(layout.panel.cat.categories)))
    page.annotate_scenario(figure, results, title, key, notes)


def _keep_to_percentages(panel: Axes) -> None:
    """With just room for a marker at 0 or 100."""
    low, high = panel.get_ylim()
    room = 0.05 * (min(high, 100) - max(low, 0))
    panel.set_ylim(max(low, -room), min(high, 100 + room))


def _label_x(axes: np.ndarray, in_last_row: int, layout: Layout) -> None:
    """Under the lowest panel of each column."""
    for column, panels in enumerate(axes.T):
        lowest = panels[-2] if 0 < in_last_row <= column else panels[-1]
        lowest.tick_params(labelbottom=True)
        lowest.set_xlabel(layout.x_label, size=7)
    if layout.ticks is not None:
        axes[0, 0].set_xticks(list(layout.ticks), layout.ticks.values())
    if not layout.joined:
        axes[0, 0].set_xlim(-0.5, layout.x.max() + 0.5)


def _draw(
    panel: Axes, rows: pd.DataFrame, quantity: Quantity, layout: Layout, everything: pd.DataFrame
) -> dict[str, Style]:
    """Gives the marks that it used."""
    used: dict[str, Style] = {}
    is_rate = quantity.column == "rate"
    is_mixed = is_rate and quantity.band and everything["power_pct"].notna().any()
    for number, (label, style) in enumerate(layout.styles.items()):
        own = rows.loc[layout.x[rows.index[layout.series[rows.index] == label]].sort_values().index]
        if having(own, quantity.column).empty:
            continue
        x, y, arm = layout.x[own.index], own[quantity.column], 2 * own[f"{quantity.column}_mcse"]
        shift = (number - (len(layout.styles) - 1) / 2) * _DODGE * (1 if layout.joined else 4)
        moved: Style = {
            "transform": offset_copy(
                panel.transData, panel.get_figure(root=True), shift, 0, "points"
            )
        }
        style = {**style, "linestyle": "-" if layout.joined else ""}
        # Matplotlib does not scale an axis to what is drawn with an offset.
        ends = np.c_[np.r_[x, x], np.r_[y - arm.fillna(0), y + arm.fillna(0)]]
        panel.update_datalim(ends[np.isfinite(ends[:, 1])])
        panel.vlines(x, y - arm, y + arm, style["color"], linewidth=0.6, **moved)
        panel.plot(x, y, label=label, **style, **moved)
        if is_mixed and own["type_i_pct"].notna().any():
            panel.plot(x, own["type_i_pct"], **style | _HOLLOW, **moved)
            used["hollow: the null holds (type I error)"] = {"color": "k", "marker": "o"} | _HOLLOW
        if is_rate and (own["wrong_direction_pct"] > _NOTABLE_WRONG_PCT).any():
            wrong: Style = style | _WRONG | ({} if layout.joined else {"linestyle": ""})
            panel.plot(x, own["wrong_direction_pct"], **wrong, **moved)
            panel.update_datalim([(x.min(), 0), (x.min(), own["wrong_direction_pct"].max())])
            used["wrong direction"] = {"color": "black", **_WRONG}
        used |= page.mark_doubts(panel, x, y, own, **moved)
    panel.tick_params(labelsize=7)
    panel.autoscale_view()
    return used


def _layout(results: Results) -> Layout:
    along = _along(results)
    others = results.factors_but(*along)
    one_method = len(results.method_labels) == 1
    lines = [name for name in (TARGET, HORIZON, SIZE) if name in others and one_method][:1]
    apart = sorted(set(others) - set(lines), key=lambda k: (k in (SIZE, HORIZON), others.index(k)))

    series = results.where(lines) if lines else results.rows["method_label"]
    by_label = {results.method_labels[m]: each for m, each in page.method_styles(results).items()}
    styles = {
        label: plotting.series(number) if lines else by_label[label]
        for number, label in enumerate(series.unique())
    }
    # The last setting changes fastest, and has a column for each of its levels if they fit.
    codes = pd.DataFrame(
        {name: results.where([name]).factorize()[0] for name in apart}, series.index
    )
    titles = results.where(apart)
    order = titles[codes.sort_values(apart, kind="stable").index].unique()
    levels = codes[apart[-1]].nunique() if apart else 1
    columns = levels if 1 < levels <= _MOST_COLUMNS else 3 if len(order) < 10 else _MOST_COLUMNS
    panel = titles.astype(pd.CategoricalDtype(order))

    if len(along) == 1 and _is_number(results, along[0]):
        x, ticks = _numeric_axis(results, along[0])
        heading = results.headings[along[0]]
        return Layout(x, ticks, _AXES.get(heading, heading), series, styles, panel, columns, True)
    numbers, names = results.where(along or [SIZE]).factorize()
    x = pd.Series(numbers, series.index)
    if len(names) * min(len(order), _MOST_COLUMNS) <= _MOST_NAMED_CASES:
        ticks = {k: name.replace(", ", "\n") for k, name in enumerate(names)}
        return Layout(x, ticks, "", series, styles, panel, columns, False)
    note = "Cases: " + "; ".join(f"{k} is {name}" for k, name in enumerate(names, 1)) + "."
    ticks = {k: str(k + 1) for k in range(len(names))}
    return Layout(x, ticks, "Case", series, styles, panel, columns, False, note)


def _is_number(results: Results, name: str) -> bool:
    are_numbers = results.asked[name].map(lambda each: isinstance(each, int | float), "ignore")
    return name in (LEVEL, SIZE) or bool(are_numbers.fillna(False).all())


def _along(results: Results) -> list[str]:
    """The numeric setting with the most levels. Cases that make no grid go side by side."""
    cases = results.factors_but(MEASURE, TARGET)
    numeric = [name for name in cases if _is_number(results, name)]
    numeric.sort(key=lambda name: (-results.asked[name].nunique(), name != LEVEL, name != SIZE))
    for name in numeric[:1]:
        points = results.asked[name].groupby(results.where(results.factors_but(name))).nunique()
        if points.mean() > 1 or results.where(cases).nunique() > _MOST_CASES:
            return [name]
    return cases


def _numeric_axis(results: Results, along: str) -> tuple[pd.Series, dict[Any, str] | None]:
    x = results.rows[along] if along in (SIZE, LEVEL) else results.asked[along].astype(float)
    if along == SIZE:  # sizes often grow by factors, so space them evenly
        places, sizes = x.factorize(sort=True)
        ticks = {k: f"{size:,}" for k, size in enumerate(sizes) if k % (1 + len(sizes) // 6) == 0}
        return pd.Series(places, x.index), ticks
    levels = np.unique(x)
    is_sparse = len(levels) <= 5 and np.diff(levels).min(initial=np.inf) > 0.15 * np.ptp(levels)
    return x, {level: f"{level:.3g}" for level in levels} if is_sparse else None
