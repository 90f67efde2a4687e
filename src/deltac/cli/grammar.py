"""The command line's grammar. An option that is not given gets the library's default."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from deltac import __version__
from deltac.estimators.names import AUC_METHODS, SURVIVAL_METHODS

COLUMN: dict[str, Any] = {"metavar": "COLUMN"}
COLUMNS: dict[str, Any] = COLUMN | {"nargs": "+", "action": "extend"}
FILE: dict[str, Any] = {"type": Path, "metavar": "FILE"}
COUNT: dict[str, Any] = {"type": int, "metavar": "N"}
FLAG: dict[str, Any] = {"action": "store_const", "const": True}


def parser() -> ArgumentParser:
    top = ArgumentParser("deltac", description="Compare C indices or AUCs of risk scores.")
    top.add_argument("--version", action="version", version=f"deltac {__version__}")
    commands = top.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str, usage: str | None = None) -> ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose, usage=usage)

    usage = "deltac compare FILE --time T --event E (--scores A B | --model NAME=A,B) [options]"
    _compare(command("compare", "compare scores or models for a censored time", usage))
    usage = "deltac auc FILE --truth D --scores A B ... [options]"
    _auc(command("auc", "compare diagnostic tests, with clusters and partial verification", usage))

    add = command("init", "make a study folder in which `snakemake --cores N` runs").add_argument
    add("folder", type=Path)
    add("--paper", action="store_true", help="start from the full study, with the paper's tables")

    add = command("draw", "print one simulated dataset of a finished study as CSV").add_argument
    add("cell", help="a value of the `cell` column in the summary")
    add("replicate", type=int, help="its number, from 0")
    add("--study", type=Path, default=Path(), metavar="FOLDER", help="default: this folder")
    return top


def _compare(command: ArgumentParser) -> None:
    add = _file(command)
    add("--date-order", choices=["dmy", "mdy"], help="if the dates leave it open")

    add = command.add_argument_group("outcome").add_argument
    add("--time", **COLUMN, help="follow-up time")
    add("--start", **COLUMN, help="or the date or age at which follow-up starts")
    add("--end", **COLUMN, help="and that at which it ends")
    add("--unit", help="of time; for dates: hours, days (default), weeks, months or years")
    add("--event", required=True, **COLUMN, help="1 or TRUE for an event, 0 or FALSE if censored")
    add("--event-value", metavar="V", help="the value or label that marks an event")
    add("--competing", nargs="+", metavar="V", help="those that mark a competing event")

    group = command.add_argument_group("what to compare")
    add = group.add_mutually_exclusive_group(required=True).add_argument
    add("--scores", **COLUMNS, help="fixed scores")
    add("--model", type=_model, action="append", metavar="NAME=A,B", help="a Cox model; repeat it")
    add = group.add_argument
    _higher(add, "risk (default) or survival")
    add("--folds", **COUNT, help="of the models' cross-validation (default: 5)")
    add("--repeats", **COUNT, help="of the split (default: until the result is steady)")
    add("--validate", **FILE, help="compare the models on this cohort instead")

    add = command.add_argument_group("design").add_argument
    add("--weights", **COLUMN, help="sampling weights")
    add("--strata", **COLUMNS, help="compare subjects only within these")
    add("--cluster", **COLUMN, help="the unit of the variance")
    add("--entry", **COLUMN, help="time of delayed entry")
    add("--since", type=_horizon, default="auto", metavar="T",
        help="start of the window: a time, none, or auto (default) for --entry")  # fmt: skip
    add("--censoring-curve", choices=["auto", "separate", "shared"],
        help="for the strata; by default the small ones share one")  # fmt: skip
    add("--censoring-covariates", **COLUMNS, help="for a Cox model of censoring")

    add = command.add_argument_group("analysis").add_argument
    add("--measure", choices=["c", "auc"], help="C index up to the horizon (default), or AUC at it")
    add("--horizon", type=_horizon, nargs="+", action="extend", metavar="H",
        help="times, auto (the default for IPCW) or none")  # fmt: skip
    _method(add, SURVIVAL_METHODS)
    add("--periods", **FLAG, help="the difference early, midway and late, and whether it changes")
    add("--by", **COLUMN, help="results in each subgroup, and tests between them")
    add("--draws", **COUNT, help="perturbations or bootstrap resamples (default: 1000)")
    add("--seed", **COUNT, help="of the draws or the splits (default: 0)")
    add("--refit-cox", **FLAG, help="in the perturbation, also perturb a Cox model of each score")
    add("--lagged-hazard", **FLAG, help="in the perturbation, follow R's survC1")
    add("--workers", **COUNT, default=-1, help="threads (default: every core, on large inputs)")
    _output(command, "estimates and differences against the horizon")


def _auc(command: ArgumentParser) -> None:
    _file(command)
    add = command.add_argument_group("analysis").add_argument
    add("--truth", required=True, **COLUMN, help="1 if diseased, 0 if not, empty if unverified")
    add("--truth-value", metavar="V", help="the value or label that marks disease")
    add("--scores", required=True, **COLUMNS, help="the tests' results")
    _higher(add, "disease (default) or health")
    add("--cluster", **COLUMN, help="the subject to whom each row belongs")
    _method(add, AUC_METHODS)
    add("--cutoffs", type=_cutoff, nargs="+", action="extend", metavar="[SCORE=]X",
        help="give sensitivity, specificity and predictive values at these")  # fmt: skip
    add = command.add_argument_group("verification").add_mutually_exclusive_group().add_argument
    add("--probability", **COLUMN, help="known probability of being verified")
    add("--strata", **COLUMNS, help="estimate that probability within these strata")
    add("--covariates", **COLUMNS, help="or by logistic regression on these")
    add("--complete-case", **FLAG, help="use verified rows alone, which may be biased")
    _output(command, "the ROC curves")


def _file(command: ArgumentParser) -> Callable[..., Any]:
    add = command.add_argument_group("file").add_argument
    add("file", **FILE, help="CSV or other text, Excel, Parquet, Stata, SPSS, SAS or R's .rds")
    add("--sheet", help="the sheet of a workbook, if several hold the columns")
    add("--decimal", choices=[".", ","], metavar="MARK", help=". or , if the file leaves it open")
    add("--missing", nargs="+", action="extend", metavar="[COLUMN=]CODE",
        help="codes that stand for a missing value, such as -99")  # fmt: skip
    add("--categories", **COLUMNS, help="covariates whose numbers are codes of categories")
    return add


def _output(command: ArgumentParser, plotted: str) -> None:
    group = command.add_argument_group("output")
    add = group.add_mutually_exclusive_group().add_argument
    add("--reference", metavar="NAME", help="give each other score or model less this one")
    add("--pairs", choices=["first", "all"], default="first",
        help="compare the first with each other (default), or every pair")  # fmt: skip
    add = group.add_argument
    add("--level", type=float, metavar="L", help="of the confidence intervals (default: 0.95)")
    add("--digits", **COUNT, help="decimals shown (default: 4)")
    add("--json", action="store_true", help="print one JSON object instead of tables")
    add("--output", **FILE, action="append", help="write the tables (.csv, .md, .tex or .xlsx)")
    add("--paragraph", **FLAG, help="add a methods paragraph with references")
    add("--plot", **FILE, help=f"draw {plotted} (.png, .pdf or .svg)")
    add("--plot-data", **FILE, help="write the plotted values (.csv)")
    add("--xlabel", metavar="TEXT", help="for the figure")
    add("--ylabel", metavar="TEXT", help="for the figure")
    add("--sample-size", type=float, metavar="DELTA", help="plan a study to detect this difference")
    add("--power", type=float, metavar="P", help="with this power (default: 0.8)")


def _method(add: Callable[..., Any], methods: Iterable[str]) -> None:
    default, *others = methods
    add("--method", metavar="M", help=f"{default} (default), {', '.join(others)}")


def _higher(add: Callable[..., Any], words: str) -> None:
    meaning = f"what a higher score means: {words}"
    add("--higher", nargs="+", action="extend", metavar="[SCORE=]WORD", help=meaning)


def _horizon(text: str) -> float | str | None:
    words = {"auto": "auto", "none": None}
    try:
        return words[text.lower()] if text.lower() in words else float(text)
    except ValueError:
        raise ArgumentTypeError(f"give a time such as 2.5, auto or none, not {text!r}") from None


def _model(text: str) -> tuple[str, list[str]]:
    name, _, covariates = text.partition("=")
    names = [each.strip() for each in covariates.split(",")]
    if not (name and all(names)):
        raise ArgumentTypeError(f"write a name and its covariates, as base=age,sex, not {text!r}")
    return name, names


def _cutoff(text: str) -> tuple[str, float | str]:
    name, _, value = text.rpartition("=")
    try:
        return name, float(value)
    except ValueError:
        return name, value  # a level of an ordered category
