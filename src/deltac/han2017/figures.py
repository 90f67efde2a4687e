"""The figures that look across scenarios: Harrell's limits, why they move, and the reproduction."""

import json
from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from deltac.han2017.propositions import tends_to_limits
from deltac.han2017.reproduction import LIMIT, VERDICTS
from deltac.output import plotting
from deltac.reporting import words
from deltac.reporting.design import HORIZON, LAW, LEVEL, MODEL, SIZE
from deltac.reporting.figures import page
from deltac.reporting.results import Results, failure_note, having

_MOST_MODELS, _MOST_CURVES = 3, 4
_QUANTITIES = {"C index": "c_", "Difference of C indices": "delta", "Rejection rate, %": "reject"}


def rows_for_limits(study: Iterable[Results]) -> list[tuple[Results, pd.DataFrame]]:
    """For each of the first models, its Harrell rows with the most censoring levels and largest n.

    Turning the scores biases C upward, so rows with a fixed direction are preferred.
    """

    def merit(rows: pd.DataFrame) -> tuple[int, bool, int]:
        return len(rows), rows["orientation"].iloc[0] == "fixed", rows[SIZE].iloc[0]

    best: dict[str, tuple[Results, pd.DataFrame]] = {}
    for results in study:
        usable = having(results.rows[tends_to_limits(results.rows)], "c_x")
        others = results.where(results.factors_but(LEVEL))[usable.index]
        for (model, *_), rows in usable.groupby([MODEL, "method", others], sort=False):
            if len(rows) > 1 and (model not in best or merit(rows) > merit(best[model][1])):
                best[model] = results, rows.sort_values(LEVEL)
    return list(best.values())[:_MOST_MODELS]


def limits(figure: Figure, study: Iterable[Results]) -> None:
    title, chosen = "What Harrell's C estimates as censoring grows", rows_for_limits(study)
    if not chosen:
        note = "This study follows no Harrell method over several levels of censoring."
        return page.annotate(figure, title, {}, [note])
    (axes,), key, notes = page.grid(figure, 1, len(chosen), 2.3), {}, []
    for panel, (results, rows) in zip(axes, chosen, strict=True):
        for number, score in enumerate("xy"):
            colour = {"color": plotting.COLOURS[number]}
            points = {**plotting.series(number), "linestyle": "", "markersize": 5 - 2 * number}
            for label, name, style in (
                ("mean simulated", "c", points),
                ("limit", "limit_c", colour),
                ("true C", "true_c", colour | {"linestyle": (4 * number, (3, 5))}),
            ):
                panel.plot(rows[LEVEL], rows[f"{name}_{score}"], **style)
                key[f"{score.upper()}: {label}"] = style
        marks = [page.mark_doubts(panel, rows[LEVEL], rows[f"c_{score}"], rows) for score in "xy"]
        key |= marks[0]
        first = rows.index[0]
        page.set_title(panel, results.where([MODEL, LAW, SIZE])[first], len(chosen))
        panel.set_xlabel("Subjects censored, %", size=7)
        varied = results.where(k for k in results.factors if k.startswith("param_"))[first]
        source = ", ".join(filter(None, [f"scenario {results.name}", varied])) + failure_note(rows)
        model = words.capital(results.phrases[MODEL][first])
        notes.append(f"{model}: {source}; the estimand is the C index {rows['span'][first]}.")
    axes[0].set_ylabel("C index", size=7)
    page.annotate(figure, title, key, notes)


def mechanism(figure: Figure, profiles: pd.DataFrame) -> None:
    """The first parameter set of the first models, under the censoring that most of them share."""
    title = "Each score's concordance over time, and the weight that censoring gives each time"
    if profiles.empty:
        note = "This study has no model with one law of censoring for all subjects."
        return page.annotate(figure, title, {}, [note])
    curve = [LEVEL, LAW]
    first = profiles.drop_duplicates(MODEL).head(_MOST_MODELS)
    rows = profiles.merge(first[[MODEL, "parameters", HORIZON]])
    rows = rows.drop_duplicates([MODEL, *curve, "quantile"])
    sizes = rows.groupby(curve, sort=False).size().sort_values(ascending=False, kind="stable")
    common = sorted(sizes.index[:_MOST_CURVES])
    rows = rows.merge(pd.DataFrame(common, columns=curve))
    rows = rows.assign(at=100 * rows["quantile"], weight=rows["share"] * rows["quantile"].nunique())

    axes, key, notes = (
        page.grid(figure, 2, rows[MODEL].nunique(), 1.7, sharex=True, sharey="row"),
        {},
        [],
    )
    for (top, bottom), (model, own) in zip(axes.T, rows.groupby(MODEL, sort=False), strict=True):
        page.set_title(top, f"{words.name(model)} model", axes.shape[1])
        top.axhline(0.5, **plotting.GUIDE)
        by_time = own.drop_duplicates("quantile")
        for number, score in enumerate("xy"):
            key[f"score {score.upper()}"] = style = plotting.series(number) | {"markersize": 2}
            top.plot(by_time["at"], by_time[f"c_{score}"], **style)
        for (percent, law), points in own.groupby(curve):
            label = f"{percent:.3g}% {words.name(law)} censoring" if percent else "no censoring"
            key[label] = style = plotting.series(2 + common.index((percent, law))) | {
                "markersize": 2
            }
            bottom.plot(points["at"], points["weight"], **style)
        bottom.set_xlabel("Percentile of the earlier event's time", size=7)
        parameters, horizon = json.loads(own["parameters"].iloc[0]), own[HORIZON].iloc[0]
        settings = [f"{words.name(name)} = {words.setting(v)}" for name, v in parameters.items()]
        settings.append(f"horizon {horizon:g}" if words.known(horizon) else "no horizon")
        notes.append(f"{words.capital(words.name(model))} model: {', '.join(settings)}.")
    axes[0, 0].set_ylabel("Concordance of the pairs", size=7)
    axes[1, 0].set_ylabel("Weight in Harrell's C (mean 1)", size=7)
    notes.append(
        "These are population values. The true C index averages the upper curves with the weights "
        "of no censoring; the grey line is a useless score."
    )
    page.annotate(figure, title, key, notes)


def reproduction(figure: Figure, numbers: pd.DataFrame) -> None:
    """Published against reproduced, and their difference in standard errors."""
    title, edge = "The numbers of Han, Zhang and Shao (2017), Tables 1–4, and ours", 4 * LIMIT
    if numbers.empty:
        note = "No cell of this study has the paper's settings and a result."
        return page.annotate(figure, title, {}, [note])
    axes, key = page.grid(figure, 2, len(_QUANTITIES), 1.9, sharex="col"), {}
    for (top, bottom), (heading, start) in zip(axes.T, _QUANTITIES.items(), strict=True):
        own = numbers[numbers["quantity"].str.startswith(start)]
        page.set_title(top, heading, len(_QUANTITIES))
        top.plot(*[np.sort(own["published"])] * 2, **plotting.GUIDE)
        bottom.axhspan(-LIMIT, LIMIT, **plotting.BAND)
        bottom.set(
            xlabel="Published",
            ylim=(-1.1 * edge, 1.1 * edge),
            yticks=[-edge, -LIMIT, 0, LIMIT, edge],
        )
        for number, (verdict, label) in zip((0, 4, 2, 1), VERDICTS.items(), strict=True):
            if count := (numbers["verdict"] == verdict).sum():
                style = plotting.series(number) | {"linestyle": "", "markeredgewidth": 0}
                points = own[own["verdict"] == verdict]
                top.plot(points["published"], points["reproduced"], **style)
                bottom.plot(points["published"], points["z"].clip(-edge, edge), **style)
                key[f"{label} ({count})"] = style
    axes[0, 0].set_ylabel("Reproduced")
    axes[1, 0].set_ylabel(f"z, cut off at ±{edge:g}")
    note = (
        "Each point is a mean estimate of the C index over all time, or a rate of rejecting equal "
        "indices. z is the reproduced value less the published one, over a standard error that "
        f"holds both studies' Monte Carlo error and the rounding. The grey band, |z| ≤ {LIMIT:g}, "
        "is agreement."
    )
    page.annotate(figure, title, key, [note])
