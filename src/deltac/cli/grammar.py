"""The command line's grammar. An option that is not given gets the library's default."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from deltac import __version__
from deltac.estimators.names import DIAGNOSTIC_LABELS, PANELS, SURVIVAL_LABELS, SWITCHES

COLUMN: dict[str, Any] = {"metavar": "COLUMN"}
COLUMNS: dict[str, Any] = COLUMN | {"nargs": "+", "action": "extend"}
FILE: dict[str, Any] = {"type": Path, "metavar": "FILE"}
COUNT: dict[str, Any] = {"type": int, "metavar": "N"}
FLAG: dict[str, Any] = {"action": "store_const", "const": True}


def parser() -> ArgumentParser:
    top = ArgumentParser("deltac", description="Validate and compare risk scores and models.")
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

    add = command.add_argument_group("what to compare").add_argument
    add("--scores", **COLUMNS, help="fixed scores, or predicted risks by the horizon")
    add(
        "--curves",
        **NAMED,
        metavar="NAME=A,B",
        help="a model's risks by each of --times; repeat it",
    )
    add("--times", type=float, nargs="+", metavar="T", help="of those columns")
    add("--model", **NAMED, metavar="NAME=A,B",
        help="a Cox model of these, or of 'age + cr(bmi, df=3)'; repeat it")  # fmt: skip
    _higher(add, "risk (default) or survival")

    add = command.add_argument_group("analysis").add_argument
    _measure(add, "c (default), auc")
    add("--horizon", type=_horizon, nargs="+", action="extend", metavar="H",
        help="times, auto (the default for IPCW) or none")  # fmt: skip
    _method(add, SURVIVAL_LABELS)
    add("--periods", **FLAG, help="the difference early, midway and late, and whether it changes")
    add("--integrated", **FLAG, help="the mean Brier score over the horizons")
    add("--workers", **COUNT, default=-1, help="threads (default: every core, on large inputs)")

    add = command.add_argument_group("fitted models").add_argument
    add(
        "--folds",
        type=_folds,
        metavar="N",
        help="their number (default: 5), or a column of your own",
    )
    add("--repeats", **COUNT, help="of the split (default: until the result is steady)")
    add("--validate", **FILE, help="compare the models on this cohort instead")
    add("--fit-until", type=float, metavar="T", help="censor the follow-up here for the fitting")
    add("--predictions", **FILE, help="write each row's out-of-fold risks (.csv)")
    add("--seed", **COUNT, help="of the splits, or of a method's draws (default: 0)")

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

    _output(command)

    add = command.add_argument_group("options of single methods").add_argument
    add("--draws", **COUNT, help="perturbations or bootstrap resamples (default: 1000)")
    for method, switches in SWITCHES.items():
        for name, purpose in switches.items():
            add(f"--{name.replace('_', '-')}", **FLAG, help=f"{method}: {purpose}")


def _auc(command: ArgumentParser) -> None:
    _file(command)
    add = command.add_argument_group("analysis").add_argument
    add("--truth", required=True, **COLUMN, help="1 if diseased, 0 if not, empty if unverified")
    add("--truth-value", metavar="V", help="the value or label that marks disease")
    add("--scores", required=True, **COLUMNS, help="the tests' results")
    _higher(add, "disease (default) or health")
    add("--cluster", **COLUMN, help="the subject to whom each row belongs")
    _method(add, DIAGNOSTIC_LABELS)
    _measure(add, "auc (default)")
    add = command.add_argument_group("verification").add_mutually_exclusive_group().add_argument
    add("--probability", **COLUMN, help="known probability of being verified")
    add("--strata", **COLUMNS, help="estimate that probability within these strata")
    add("--covariates", **COLUMNS, help="or by logistic regression on these")
    add("--complete-case", **FLAG, help="use verified rows alone, which may be biased")
    _output(command)


def _file(command: ArgumentParser) -> Callable[..., Any]:
    add = command.add_argument_group("file").add_argument
    add("file", **FILE, help="CSV or other text, Excel, Parquet, Stata, SPSS, SAS or R's .rds")
    add("--sheet", help="the sheet of a workbook, if several hold the columns")
    add("--decimal", choices=[".", ","], metavar="MARK", help=". or , if the file leaves it open")
    add("--missing", nargs="+", action="extend", metavar="[COLUMN=]CODE",
        help="codes that stand for a missing value, such as -99")  # fmt: skip
    add("--categories", **COLUMNS, help="covariates whose numbers are codes of categories")
    return add


def _output(command: ArgumentParser) -> None:
    group = command.add_argument_group("output")
    add = group.add_mutually_exclusive_group().add_argument
    add("--reference", metavar="NAME", help="give each other score or model less this one")
    add("--pairs", choices=["first", "all"], default="first",
        help="compare the first with each other (default), or every pair")  # fmt: skip
    add = group.add_argument
    add("--margin", type=float, metavar="M", help="test for non-inferiority within this, one-sided")
    add("--level", type=float, metavar="L", help="of the confidence intervals (default: 0.95)")
    add("--digits", **COUNT, help="decimals shown")
    add("--json", action="store_true", help="print one JSON object instead of tables")
    add("--output", **FILE, action="append", help="write the tables (.csv, .md, .tex or .xlsx)")
    add("--paragraph", **FLAG, help="add a methods paragraph with references")
    add("--plot", **FILE, help="draw what was asked for (.png, .pdf or .svg)")
    add("--show", choices=PANELS, nargs="+", action="extend", metavar="PANEL",
        help=f"or these: {', '.join(PANELS)}")  # fmt: skip
    add("--plot-data", **FILE, help="write the plotted values (.csv)")
    add("--xlabel", metavar="TEXT", help="for the figure")
    add("--ylabel", metavar="TEXT", help="for the figure")
    add("--sample-size", type=float, metavar="DELTA", help="plan a study to detect this difference")
    add("--power", type=float, metavar="P", help="with this power (default: 0.8)")


def _measure(add: Callable[..., Any], of_ranks: str) -> None:
    of_risks = "brier, scaled_brier, observed_expected, calibration_slope, net_benefit"
    add(
        "--measure", nargs="+", action="extend", metavar="M", help=f"{of_ranks}, {of_risks}; or all"
    )
    add(
        "--threshold",
        type=float,
        metavar="P",
        help="for the net benefit, the risk from which to treat",
    )
    add("--cutoffs", type=_cutoff, nargs="+", action="extend", metavar="[SCORE=]X",
        help="give sensitivity, specificity and predictive values at these")  # fmt: skip
    add("--by", **COLUMN, help="results in each subgroup, and tests between them")
    add("--imputation", **COLUMN, help="numbers the copies in a stack of imputations, to pool them")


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


def _named(text: str) -> tuple[str, str]:
    name, _, columns = text.partition("=")
    if not (name.isprintable() and name and columns.strip()) or "(" in name:
        raise ArgumentTypeError(f"write a name and its columns, as base=age,sex, not {text!r}")
    return name, columns.strip()


NAMED: dict[str, Any] = {"type": _named, "action": "append"}


def _folds(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def _cutoff(text: str) -> tuple[str, float | str]:
    name, _, value = text.rpartition("=")
    try:
        return name, float(value)
    except ValueError:
        return name, value  # a level of an ordered category
