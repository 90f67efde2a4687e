"""Labels, identifiers, covariates and dates."""

from datetime import date
from uuid import UUID

import numpy as np
import pandas as pd
import pytest

from deltac import InputError
from deltac.files.read import read_file
from tests.files.cohort import write_workbook


@pytest.fixture
def column(saved):
    def read(kind, cells, **options):
        path = saved("n;v\n" + "".join(f"{k};{cell}\n" for k, cell in enumerate(cells)))
        values = read_file(path, **{kind: ["v"]}, **options).v
        return [None if pd.isna(value) else value for value in values]

    return read


def test_labels_have_one_spelling_for_each_meaning(column):
    assert column("labels", ["Low  risk", " low risk", "NA"]) == ["Low  risk", "Low  risk", None]
    assert column("labels", ["1", "1.0", "1,000", "01", "1.0E+00", "True", "0,0"]) == [*"1111110"]
    assert column("labels", ["north", "North.", "north\0", "0E-01"]) == [*["north"] * 3, "0"]
    assert column("labels", ["", ""]) == [None, None]


@pytest.mark.parametrize(
    "ids",
    [
        [str(UUID(int=1)), str(UUID(int=2**127))],
        ["123456789012345678", "123456789012345679"],
        ["001", "002"],
        ["1.1", "1.10"],
    ],
)
def test_identifiers_beside_a_missing_one(column, ids):
    assert column("identifiers", [*ids, ""]) == [*ids, None]


@pytest.mark.parametrize("ids", [("p1", "P1"), ("1", "001"), ("1", "1.000")])
def test_identifiers_that_may_be_one_or_two(column, ids):
    with pytest.raises(InputError, match="row 3.* both '{}' and '{}'".format(*ids)):
        column("identifiers", ids)


def test_identifiers_that_a_program_has_rounded(column, tmp_path):
    pd.DataFrame({"v": np.float32([20_000_001])}).to_stata(tmp_path / "a.dta")
    for path in tmp_path / "a.dta", write_workbook(tmp_path / "a.xlsx", [["v"], [1.2e17]]):
        with pytest.raises(InputError, match="lost its last digits"):
            read_file(path, identifiers=["v"])
    with pytest.raises(InputError, match="lost its last digits"):
        column("identifiers", ["1.23457E+17"])


def test_a_covariate_is_numbers_or_words(column):
    assert column("either", ["1,5", "2", ""]) == [1.5, 2, None]
    assert column("either", ["I", "II", "3"]) == ["I", "II", "3"]
    with pytest.raises(InputError, match="row 4, column 'v': 'old'"):
        column("either", ["61", "72", "old"])


def test_a_name_in_several_lists(saved):
    frame = read_file(saved("a,b\n1,2\n"), numbers=["a"], either=["b"], labels=["a", "b"])
    assert frame.to_dict("list") == {"a": [1], "b": [2]}


@pytest.mark.parametrize(
    "text",
    [
        *("2020-01-31", "2020/1/31", "20200131", "2020-01-31T01:00:00+01:00", "31.01.2020"),
        *("1/31/2020", "1/31/2020 0:00", "31jan2020", "31-Jan-2020", "January 31, 2020"),
    ],
)
def test_dates(column, text):
    assert column("dates", [text, "NA"]) == [pd.Timestamp("2020-01-31"), None]


@pytest.mark.parametrize("text", ["2020-13-01", "2020", "43861", "Jan 2020", "1/2/20", "31/1/2020"])
def test_what_is_not_a_date_like_the_rest(column, text):
    with pytest.raises(InputError, match=f"row 4, column 'v': '{text}' is not a date"):
        column("dates", ["1/30/2020", "1/31/2020", text])


def test_the_order_of_day_and_month_is_not_guessed(column, saved):
    with pytest.raises(InputError, match='date_order="dmy" or date_order="mdy"'):
        column("dates", ["01/02/2020"])
    assert column("dates", ["01/02/2020"], date_order="mdy") == [pd.Timestamp("2020-01-02")]
    both = read_file(saved("start,end\n01/02/2020,13/02/2020\n"), dates=["start", "end"])
    assert list((both.end - both.start).dt.days) == [12]


def test_dates_in_a_workbook(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", [["v"], [date(2020, 1, 30)], ["31/01/2020"]])
    assert list(read_file(path, dates=["v"]).v.dt.day) == [30, 31]
    write_workbook(path, [["v"], [date(2020, 1, 2)], ["31/01/2020"]])
    with pytest.raises(InputError, match="may have been swapped"):
        read_file(path, dates=["v"])
