"""The settings and the estimand of a summary's row, in words."""

import json
import math
from typing import Any, NamedTuple

from deltac.estimators.names import SURVIVAL_LABELS
from deltac.reporting import words
from deltac.reporting.terms import Terms
from deltac.reporting.words import known, plain

Row = dict[str, Any]
MODEL, LAW, LEVEL, SIZE, HORIZON = "model", "censoring", "censoring_pct", "n", "horizon"
COHORT = "cohort"  # the model whose subjects come censored


class CellSetting(NamedTuple):
    """One of a cell's settings. What the config asks for may have been solved for a value."""

    heading: str
    asked: float | str
    phrase: str  # what was asked, to stand alone
    text: str  # the value, to stand under the heading

    @property
    def stated(self) -> str:
        """The value, to stand alone."""
        return self.phrase if self.text == plain(self.asked) else f"{self.heading} = {self.text}"


def design_of(row: Row, terms: Terms) -> dict[str, CellSetting]:
    """In the order of the paper's tables."""
    cell = json.loads(row["settings"])["cell"]
    design = {}
    if known(row[LAW]):
        law = words.name(row[LAW])
        none = "the cohort's own censoring" if cell["model"] == COHORT else "no censoring"
        design[LAW] = _given("Censoring", law, none if law == "none" else "{} censoring")
    design[SIZE] = _given(terms.size, row["n"])
    if known(power := row["target_power"]):
        goal, error = f"{100 * power:g}% power", words.fixed(row["n_mcse"], 0)
        text = f"{row['n']:,} ({error}) for {goal}"
        design[SIZE] = CellSetting(terms.size, goal, f"{terms.size} for {goal}", text)
    design[MODEL] = _given("Model", words.name(row[MODEL], cell["model"]), "{} model")
    for code, asked in cell["parameters"].items():
        heading, value = words.name(code, cell["model"]), row[f"param_{code}"]
        heading += " (parameter)" if heading in (terms.size, "Model", "Method") else ""
        design[f"param_{code}"] = _given(heading, value)
        if asked != value:
            goal = f"solved for Δ = {plain(asked['solve'] if isinstance(asked, dict) else 0)}"
            design[f"param_{code}"] = CellSetting(heading, goal, f"{heading} {goal}", plain(value))
    if known(percent := row[LEVEL]):
        design[LEVEL] = _given("% censored", float(cell[LEVEL]), "{}% censored")
        if percent != cell[LEVEL]:  # the model censors some subjects itself
            design[LEVEL] = design[LEVEL]._replace(text=f"{percent:.1f}")
        if scale := cell.get("censoring_scale"):
            goal, text = f"scale {plain(scale)}", f"{percent:.1f} (scale {plain(scale)})"
            design[LEVEL] = CellSetting("% censored", goal, f"censoring {goal}", text)
    if rule := row["horizon_rule"]:
        horizons = {"none": ("none", "no horizon"), "auto": ("automatic", "automatic horizon")}
        design[HORIZON] = _given("Horizon", *horizons.get(rule, (row[HORIZON], "horizon {}")))
    return design


def _given(heading: str, value: float | str, phrase: str = "") -> CellSetting:
    text = plain(value)
    return CellSetting(heading, value, phrase.format(text) or f"{heading} = {text}", text)


def law_options(row: Row) -> str:
    cell = json.loads(row["settings"])["cell"]
    options = (cell["censoring_options"] or {}).items()
    return ", ".join(f"{words.name(k, cell['censoring'])} = {plain(v)}" for k, v in options)


def index_of(row: Row) -> str:
    """The index whose values the row is judged against."""
    index, until = ("the AUC", "at") if row["measure"] == "auc" else ("the C index", "up to")
    rule, used = row["horizon_rule"], row["mean_horizon"]
    if known(row["unseen_pct"]) and row["tests"] != "periods":  # a method may have its own horizon
        is_stated = rule == "auto" or math.isclose(used, row[HORIZON])
        rule = "none" if not known(used) else rule if is_stated else "own"
    return {
        "": index,
        "none": f"{index} over all time",
        "fixed": f"{index} {until} time {plain(row[HORIZON])}",
        "auto": f"{index} {until} each replicate's automatic horizon",
        "own": f"{index} {until} the horizon that the method chose",
    }[rule]


def is_harrell(row: Row) -> bool:
    method = row["method"].partition("(")[0]  # its options follow
    return method in SURVIVAL_LABELS and method.startswith("harrell")
