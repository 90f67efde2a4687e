"""The report's findings. Each names its scenario, and gives counts and ranges, never an average."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pandas as pd

from deltac.reporting import words
from deltac.reporting.design import HORIZON, LEVEL, MEASURE, SIZE, TARGET
from deltac.reporting.results import (
    COVERAGE_BAND,
    LEVEL_BAND,
    MOST_FAILED_PCT,
    MOST_UNSEEN_PCT,
    Results,
    count_cells,
    failure_note,
    having,
)
from deltac.reporting.tables import within
from deltac.reporting.words import counted, listed, span
from deltac.simulation.nulls import NULL_TOLERANCE

_CLEARLY_BACKWARDS = 0.49  # a true C index or AUC
_WRONG_BY_CHANCE_PCT = 2.5  # the most that a valid two-sided test at 5% gives
_ROUGH_POINTS = 1.2  # a Monte Carlo error past which a rate cannot be read to a point
_MOST_NAMED = 6  # methods in one finding


def findings(study: Sequence[Results]) -> dict[str, str]:
    """By topic. A topic that the study cannot speak of has no text."""
    main = [each for each in study if not each.is_probe]
    survival = [each for each in main if not each.is_clustered]
    return {
        "Direction": _backwards(survival),
        "Level": _level(main),
        "The automatic horizon": _automatic_horizon(survival),
        "Bias": _bias(survival),
        "Coverage": _coverage(survival),
        "Coverage for diagnostic tests": _coverage(each for each in main if each.is_clustered),
        "Power": _power(main),
        "Wrong direction": _wrong_direction(main),
        "Periods": _periods(main),
        "Sample size": _sample_size(main),
    }


def cautions(study: Sequence[Results]) -> dict[str, str]:
    """What holds for any of the findings, said once."""
    rows = pd.concat([each.rows for each in study])
    return {
        "Follow-up": _follow_up(rows),
        "Failures": _failures(rows),
        "Monte Carlo errors": _noise(rows),
    }


def _richest(
    study: Iterable[Results], column: str, merit: Callable[[pd.DataFrame], Any] = len
) -> tuple[Results, pd.DataFrame] | None:
    """The scenario with the most to say of a measure, and its rows that have it, but no periods."""
    found = [(each, having(each.rows, column).query("tests != 'periods'")) for each in study]
    return max((p for p in found if len(p[1])), key=lambda p: merit(p[1]), default=None)


def _place(results: Results, row: int, names: Iterable[str] | None = None) -> str:
    where = results.where(names)[row]
    return f"scenario {results.name}" + (where and f" ({where})")


def _named(results: Results, rows: pd.DataFrame) -> str:
    """The one analysis of these rows."""
    return f"“{results.analysis[rows.index[0]]}”{failure_note(rows)}"


def _each(results: Results, rows: pd.DataFrame, say: Callable[[pd.DataFrame], str]) -> str:
    """A sentence for each analysis, or for each method if those are too many."""
    if results.analysis[rows.index].nunique() <= _MOST_NAMED:
        parts = {_named(results, own): own for _, own in rows.groupby(results.analysis, sort=False)}
    else:
        by_method = rows.groupby("method_label", sort=False)
        parts = {f"“{label}”{failure_note(own)}": own for label, own in by_method}
    return " ".join(f"{name} {say(own)}." for name, own in parts.items())


def _in_band(results: Results, rows: pd.DataFrame, column: str, band: tuple[float, float]) -> str:
    def say(own: pd.DataFrame) -> str:
        values = own[column]
        rates = span(values, unit="%")
        if len(own) > 1:
            return f"does so in {within(values, band)} conditions ({rates})"
        return f"does ({rates})" if values.between(*band).all() else f"does not ({rates})"

    return _each(results, rows, say)


def _backwards(study: Sequence[Results]) -> str:
    def has_backwards(rows: pd.DataFrame) -> bool:
        values = rows.loc[rows[MEASURE].isin(["c", "auc"]), ["true_c_x", "true_c_y"]]
        return bool((values < _CLEARLY_BACKWARDS).any(axis=None))

    names = listed(each.name for each in study if has_backwards(each.rows))
    return names and f"A true index is below 0.5 in {names}. A higher score should mean more risk."


def _level(study: Sequence[Results]) -> str:
    if not (found := _richest(study, "type_i_pct")):
        return ""
    return (
        f"Where its null holds, a test at the 5% level should reject {words.band(LEVEL_BAND)} of "
        f"the time. In scenario {found[0].name}, {_in_band(*found, 'type_i_pct', LEVEL_BAND)}"
    )


def _automatic_horizon(study: Sequence[Results]) -> str:
    """Scores that are equal over all time need not be equal up to a horizon."""

    def parted(rows: pd.DataFrame) -> pd.DataFrame:
        equal = rows["is_pair"] & (rows["cell_truth"].abs() <= NULL_TOLERANCE)
        chosen = (rows["horizon_rule"] == "auto") & ~rows["is_harrell"] & ~rows["null_holds"]
        return having(rows[equal & chosen], "coverage_pct")

    for results in study:
        if len(rows := parted(having(results.rows, "rate"))):
            rows = rows[rows[LEVEL] == rows[LEVEL].max()]
            rows = rows[rows["method"] == rows["method"].iloc[0]]
            return (
                "Two scores with one C index over all time can differ up to a horizon, and a test "
                f"that stops there then rightly rejects. In scenario {results.name}, at "
                f"{rows[LEVEL].max():g}% censoring, {_named(results, rows)} rejects "
                f"{span(rows['reject_5_pct'], 0, '%')} of the time. The true difference up to its "
                f"horizon is {span(rows['truth'], 3)} there, and its interval covers that "
                f"{span(rows['coverage_pct'], unit='%')} of the time. So a rejection says nothing "
                "of later times."
            )
    return ""


def _bias(study: Sequence[Results]) -> str:
    """Of lone scores. That of a difference shows in the rates of rejection."""
    sentences = []
    for results in study:
        rows = having(results.rows[~results.rows["is_pair"]], "bias")
        if len(rows) and MEASURE not in results.factors:  # those have different scales
            say = _bias_in_words(results)
            sentences.append(f"In scenario {results.name}, {_each(results, rows, say)}")
    return " ".join(sentences[:3])


def _bias_in_words(results: Results) -> Callable[[pd.DataFrame], str]:
    def say(rows: pd.DataFrame) -> str:
        text = f"has a bias of {span(rows['bias'], 3)}"
        where = results.where(results.factors_but(TARGET, HORIZON))[rows["bias"].abs().idxmax()]
        is_clear = (rows["bias"].abs() > 3 * rows["bias_mcse"]).any()
        if not is_clear:
            return f"{text}, which is within three Monte Carlo errors of none"
        return f"{text}, largest at {where}" if where else text

    return say


def _coverage(study: Iterable[Results]) -> str:
    """Where the most cells let an interval see its estimand."""
    if not (found := _richest(study, "coverage_pct", lambda r: count_cells(r[~r["unreached"]]))):
        return ""
    results, rows = found
    return (
        f"A 95% interval should cover the true value {words.band(COVERAGE_BAND)} of the time. "
        f"Scenario {results.name} tries this for {results.estimand_of(rows)}. "
        f"{_in_band(results, rows, 'coverage_pct', COVERAGE_BAND)}"
    )


def _power(study: Sequence[Results]) -> str:
    if not (found := _richest(study, "power_pct", lambda r: (r["method"].nunique() > 1, len(r)))):
        return ""
    results, rows = found
    is_fair = rows["failed_pct"] <= MOST_FAILED_PCT
    left_out = (
        "" if is_fair.all() else " This leaves out the cells in which many replicates failed."
    )
    if not is_fair.any():
        return f"In scenario {results.name}, too many replicates failed to judge any power."
    rows, others = rows[is_fair], results.factors_but(HORIZON)
    text = f"In scenario {results.name}, power is {span(rows['power_pct'], 0, '%')}."
    by_cell = rows["power_pct"].groupby(results.where(others), sort=False)
    widest = (by_cell.max() - by_cell.min()).idxmax()
    best, worst = (rows.loc[[ends[widest]]] for ends in (by_cell.idxmax(), by_cell.idxmin()))
    most, least = (span(each["power_pct"], 0, "%") for each in (best, worst))
    if most != least:
        text += (
            f" The methods are furthest apart{widest and f' at {widest}'}, where "
            f"{_named(results, best)} has {most} and {_named(results, worst)} has {least}. A test "
            "that rejects too often under its null gains some of its power unfairly."
        )
    return text + left_out


def _wrong_direction(study: Sequence[Results]) -> str:
    name = "wrong_direction_pct"
    if not (found := _richest(study, name, lambda rows: rows[name].max())):
        return ""
    results, rows = found
    row = rows.loc[worst := rows[name].idxmax()]
    if not row[name] - 3 * row[f"{name}_mcse"] > _WRONG_BY_CHANCE_PCT:
        return ""
    return (
        f"In {_place(results, worst, results.factors_but(MEASURE, TARGET, HORIZON))}, "
        f"{_named(results, rows.loc[[worst]])} rejects on the wrong side of the null in "
        f"{row[name]:.1f}% of replicates, and on the right side in {row['power_pct']:.1f}%."
    )


def _periods(study: Sequence[Results]) -> str:
    def say(rows: pd.DataFrame) -> str:
        by_null = rows.groupby(rows["null_holds"].map({True: "holds", False: "fails"}), sort=False)
        rates = [
            f"{span(own['rate'], unit='%')} of the time where its null {verb}"
            for verb, own in by_null
        ]
        return f"rejects {', and '.join(rates)}"

    for results in study:
        if len(rows := having(results.rows, "rate").query("tests == 'periods'")):
            return f"In scenario {results.name}, {_each(results, rows, say)}"
    return ""


def _sample_size(study: Sequence[Results]) -> str:
    sentences = [
        f"In {_place(results, number, results.factors_but(SIZE))}, “{row['method_label']}”"
        f"{failure_note(results.rows.loc[[number]])} needs n = {row['n']:,} (Monte Carlo error "
        f"{row['n_mcse']:.0f}) for {100 * row['target_power']:g}% power."
        for results in study
        for number, row in having(results.rows, "n_mcse").drop_duplicates("cell").iterrows()
    ]
    more = [f"The tables have {len(sentences) - 3} more."] if len(sentences) > 3 else []
    return " ".join(sentences[:3] + more)


def _follow_up(rows: pd.DataFrame) -> str:
    if (short := rows[rows["unreached"]]).empty:
        return ""
    return (
        f"In {counted(count_cells(short), 'cell')} of {listed(short['scenario'])}, over "
        f"{MOST_UNSEEN_PCT:g}% of the estimand's pairs lie beyond follow-up. Bias and false "
        "rejections there may be due to what no method can see. Tables mark these cells with †, "
        "and figures with a ring."
    )


def _failures(rows: pd.DataFrame) -> str:
    failed, fits = rows["failed"].sum(), rows["replicates"].sum()
    if not failed:
        return f"None of the {fits:,} fits failed."
    methods = [
        f"“{label}”{failure_note(own)} in {name}"
        for (name, label), own in rows.groupby(["scenario", "method_label"], sort=False)
        if own["failed"].any()
    ]
    return (
        f"{failed:,} of the {fits:,} fits failed: {listed(methods)}. None was drawn again, and "
        "the measures are over the rest, which may be the easier datasets."
    )


def _noise(rows: pd.DataFrame) -> str:
    error = rows[["rate_mcse", "coverage_pct_mcse"]].max(axis=None)
    text = f"Those of the percentages reach {error:.1f} points. More replicates would lower them."
    return text if error > _ROUGH_POINTS else ""
