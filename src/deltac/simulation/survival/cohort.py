"""A user's cohort as a model: each subject is one of its rows, drawn with replacement."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from deltac.errors import ConfigError, InputError
from deltac.estimators.arrays import Floats
from deltac.simulation.cells import Columns
from deltac.simulation.models import require


def cohort(
    u_row: Floats,
    file: str = "",
    time: str = "time",
    event: str = "event",
    x: str = "x",
    y: str = "y",
    event_value: str = "",
    higher: str = "risk",
) -> Columns:
    """`time`, `event`, `x` and `y` name the file's columns."""
    rows = cohort_rows(file, time, event, x, y, event_value, higher)
    drawn = (u_row * len(rows["time"])).astype(np.intp)
    return {name: column[drawn] for name, column in rows.items()}


def cohort_rows(
    file: str, time: str, event: str, x: str, y: str, event_value: str, higher: str
) -> Columns:
    require(Path(file).is_file(), "name the cohort's file and columns: {file: a.csv, time: years}.")
    require(higher in ("risk", "survival"), "higher must be risk or survival.")
    state = Path(file).resolve(), Path(file).stat().st_mtime_ns  # a notebook sees an edit
    try:
        rows = _read(file, state, time, event, x, y, event_value)
    except InputError as error:
        raise ConfigError(str(error)) from None
    return rows if higher == "risk" else rows | {score: -rows[score] for score in "xy"}


@lru_cache(maxsize=4)
def _read(
    file: str, state: object, time: str, event: str, x: str, y: str, event_value: str
) -> Columns:
    from deltac.estimators.inputs import as_indicator, as_scores
    from deltac.evaluation.data import Data  # these load numba and pandas
    from deltac.files.read import read_file

    table = read_file(file, numbers=[time, x, y], labels=[event])
    data = Data(table)
    with data.naming_rows():
        status, code = data.indicator("event", event, None if event_value == "" else event_value)
        rows = {
            "time": data.numbers(time).to_numpy(np.float64),
            "event": as_indicator("event", status, code, event),
            "x": as_scores(x, data.numbers(x)),
            "y": as_scores(y, data.numbers(y)),
        }
    for name, column in zip((time, event, x, y), rows.values(), strict=True):
        if (gaps := np.isnan(column)).any():
            raise InputError(
                f"{file}, row {table.index[gaps][0]}: {name} is missing. Keep complete rows only."
            )
    return rows
