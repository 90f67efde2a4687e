"""The settings and the estimand of a summary's row, in words."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from deltac.reporting import words
from deltac.reporting.words import known
from deltac.simulation import engine
from deltac.simulation.cells import Cell, wanted_value
from deltac.simulation.targets import Target, scores_of

Row = Mapping[Any, Any]
MODEL, LAW, LEVEL, SIZE, HORIZON = "model", "censoring", "censoring_pct", "n", "horizon"
MEASURE, TARGET, RESOLUTION, PLANNED = "measure", "target", "time_resolution", "planned_delta"
COHORT = "cohort"  # the model whose subjects come censored


class Setting(NamedTuple):
    """One of a row's settings. What the config asks for may have been solved for a value."""

    heading: str
    asked: float | str
    phrase: str  # what was asked, to stand alone
    text: str  # the value, to stand under the heading

    @property
    def stated(self) -> str:
        """The value, to stand alone."""
        is_as_asked = self.text == words.setting(self.asked)
        return self.phrase if is_as_asked else f"{self.heading} = {self.text}"


def is_clustered(row: Row) -> bool:
    """Whether it is about diagnostic tests, and not survival."""
    return json.loads(row["settings"])["cell"]["model"] in engine.AUC.models


def design_of(row: Row) -> dict[str, Setting]:
    """In the order of the paper's tables."""
    cell = Cell.from_json(json.loads(row["settings"])["cell"])
    design = {
        SIZE: _size(row),
        MODEL: _given("Model", words.name(row[MODEL], cell.model), "{} model"),
    }
    for name, asked in cell.parameters.items():
        design[f"param_{name}"] = _parameter(
            words.name(name, cell.model), asked, row[f"param_{name}"]
        )
    if not is_clustered(row):
        design = {LAW: _law(row), **design}
        for name, value in (cell.censoring_options or {}).items():
            design[f"option_{name}"] = _given(words.name(name, cell.censoring), value)
        design |= {LEVEL: _level(row, cell), **_how_read(row, cell)}
    return design | {TARGET: _given("Target", " − ".join(_score_names(row)), "target {}")}


def _given(heading: str, value: float | str, phrase: str = "") -> Setting:
    text = words.setting(value)
    return Setting(heading, value, phrase.format(text) or f"{heading} = {text}", text)


def _size(row: Row) -> Setting:
    heading = "clusters" if is_clustered(row) else "n"
    if not known(power := row["target_power"]):
        return _given(heading, int(row["n"]))
    goal, error = f"{100 * power:g}% power", words.fixed(row["n_mcse"], 0)
    return Setting(heading, goal, f"{heading} for {goal}", f"{row['n']:,} ({error}) for {goal}")


def _parameter(heading: str, asked: Any, value: float | str) -> Setting:
    heading += " (parameter)" if heading in ("n", "Model", "Method", "Target", "Measure") else ""
    if (wanted := wanted_value(asked)) is None:
        return _given(heading, asked)
    goal = f"solved for a true value of {words.setting(wanted)}"
    return Setting(heading, goal, f"{heading} {goal}", words.setting(value))


def _law(row: Row) -> Setting:
    law = words.name(row[LAW])
    if not row["own_censoring_pct"]:
        return _given("Censoring", law, "no censoring" if law == "none" else "{} censoring")
    own = f"the {'cohort' if row[MODEL] == COHORT else 'model'}'s own"
    return _given("Censoring", own if law == "none" else f"{own} and {law}", "{} censoring")


def _level(row: Row, cell: Cell) -> Setting:
    heading, percent = "% censored", row[LEVEL]
    if row["own_censoring_pct"] and cell.censoring == "none":
        return _given(heading, round(row["own_censoring_pct"], 1), "{}% censored")
    if cell.censoring_scale:
        goal = f"scale {words.setting(cell.censoring_scale)}"
        return Setting(heading, goal, f"censoring {goal}", f"{percent:.1f} ({goal})")
    phrase = "{}% cut short by the law" if row["own_censoring_pct"] else "{}% censored"
    return _given(heading, float(percent), phrase)


def _how_read(row: Row, cell: Cell) -> dict[str, Setting]:
    horizons = {None: ("none", "no horizon"), "auto": ("automatic", "automatic horizon")}
    horizon = horizons.get(cell.horizon, (cell.horizon, "horizon {}"))  # type: ignore[arg-type]
    step, delta = cell.time_resolution, cell.planned_delta
    cut = (step, "times cut to multiples of {}") if step else ("exact", "exact times")
    return {
        RESOLUTION: _given("Times cut to", *cut),
        MEASURE: _given("Measure", _measure(row), "{}"),
        PLANNED: _given("Planned Δ", "as observed" if delta is None else delta),
        HORIZON: _given("Horizon", *horizon),
    }


def _measure(row: Row) -> str:
    threshold = f" from a risk of {row['threshold']:g}" if known(row["threshold"]) else ""
    return row["measure_label"] + threshold


def _score_names(row: Row) -> list[str]:
    """The paper's X and Y, unless the scenario studies other scores too."""
    studied = scores_of(Cell.from_json(json.loads(row["settings"])["cell"]).targets)
    scores = Target.parse(row[TARGET]).scores
    return [score.upper() if {*studied, *scores} <= {"x", "y"} else score for score in scores]


def span_of(row: Row) -> str:
    """The time over which the row's measure is taken."""
    if is_clustered(row):
        return ""
    rule = row["horizon_rule"]
    if row["own_horizon"]:
        rule = "own" if known(row["mean_horizon"]) else "none"
    until = "up to" if row[MEASURE] == "c" else "at"
    return {
        "none": "over all time",
        "fixed": f"{until} time {words.setting(row[HORIZON])}",
        "auto": f"{until} each replicate's automatic horizon",
        "own": f"{until} the horizon that the method chose",
    }[rule]


def subject_of(row: Row) -> str:
    """Whose measure the row is about."""
    noun = "test" if is_clustered(row) else "score"
    first, *second = (f"{noun} {name}" for name in _score_names(row))
    return f"{first} less {second[0]}" if second else first
