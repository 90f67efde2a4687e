"""One cohort and its known results, and each way by which a file reaches an analysis."""

import io
import json
from contextlib import redirect_stdout
from pathlib import Path

import pandas as pd
import polars as pl
from pytest import approx

import deltac
from deltac.cli.main import main
from tests.conftest import DATA

TRIAL = DATA / "inputs" / "trial"
D = pd.read_csv(TRIAL / "clean.csv")
GAP = pd.read_csv(TRIAL / "gaps.csv").b.isna()
CLEAN, GAPS = approx([0.6541, 0.5759], abs=5e-5), approx([0.6503, 0.5838], abs=5e-5)
USUAL = {"time": "days", "event": "died", "scores": ["a", "b"], "horizon": 1000}
DATED = {"time": None, "start": "start", "end": "end", "unit": "days"}


def printed(command, path, **options):
    """The command's JSON. Its refusals are raised as the library's are."""
    words = [command, str(TRIAL / path), "--json"]
    for name, value in options.items():
        for each in [] if value is None else value if isinstance(value, list) else [value]:
            words.append(f"--{name.replace('_', '-')}={each}")
    try:
        with redirect_stdout(io.StringIO()) as output:
            main(words)
    except SystemExit as stop:
        raise deltac.InputError(stop.code) from None
    return json.loads(output.getvalue())


def by_command(path, **options):
    return [row["c"] for row in printed("compare", path, **USUAL | options)["scores"]]


def of_table(table, **options):
    return list(deltac.evaluate(table, **USUAL | options, nan_policy="omit").estimates.estimate)


def by_read_file(path, **options):
    given = USUAL | options

    def columns(*roles):
        return [given[role] for role in roles if given.get(role)]

    table = deltac.read_file(
        TRIAL / path,
        numbers=columns("time") + given["scores"],
        labels=columns("event", "strata"),
        identifiers=columns("cluster"),
        moments=columns("start", "end"),
        missing=given.get("missing", ()),
    )
    return of_table(table, **options)


def by_pandas(path, **options):
    readers = {".dta": pd.read_stata, ".parquet": pd.read_parquet, ".xlsx": pd.read_excel}
    return of_table(readers.get(Path(path).suffix, pd.read_csv)(TRIAL / path), **options)


def by_polars(path, **options):
    return of_table(pl.read_csv(TRIAL / path, infer_schema_length=None), **options)


OWN_READERS = [by_command, by_read_file]
EVERY_WAY = [*OWN_READERS, by_pandas, by_polars]
