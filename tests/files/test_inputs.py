"""Ordinary files that are easy to misread. tests/data/inputs/README.md describes them."""

import pandas as pd
import pytest

import deltac
from deltac.files.read import read_file
from tests.files.cohort import INPUTS


def cohort(name):
    return read_file(INPUTS / name, numbers=["years", "a", "b"], labels=["died"])


def screening(name):
    return read_file(
        INPUTS / name,
        numbers=["test_a", "test_b"],
        labels=["disease", "stratum"],
        identifiers=["patient"],
    )


def compare(frame, horizon=None):
    return deltac.compare(frame.years, frame.died == "1", frame.a, frame.b, horizon=horizon)


@pytest.mark.parametrize(
    "name",
    [
        "clean.csv",
        "clean.csv.gz",
        "clean.sav",
        "typed.rds",
        "wrapped_header.csv",
        "wrapped_header.xlsx",
        "wrapped_last_header.xlsx",
    ],
)
def test_reads_as_the_clean_file(name):
    frame = cohort(name)
    assert frame.to_numpy().tolist() == cohort("clean.csv").to_numpy().tolist()
    assert (len(frame), sum(frame.died == "1")) == (60, 36)
    assert compare(frame).c_x == pytest.approx(0.7058, abs=5e-5)
    assert (frame.index.name, frame.attrs["file"]) == ("row", str(INPUTS / name))


@pytest.mark.parametrize(
    "read, name, message",
    [
        (cohort, "comment_past_last_column.csv", "row 8 has one field more"),
        (cohort, "row_names.tsv", "row 2 has one field more"),
        (cohort, "open_quote.csv", "row 31 opens a quote"),
        (cohort, "total_row.xlsx", "row 62 is labelled 'Total'"),
        (cohort, "error_cell.xlsx", "row 5, column 'a': '#DIV/0!'"),
        (screening, "screening_padded_ids.csv", "both '1' and '001'"),
        (screening, "screening_error_cells.xlsx", "row 2, column 'disease': '#REF!'"),
    ],
)
def test_stops_and_names_the_cause(read, name, message):
    with pytest.raises(deltac.InputError, match=f"{name}.*{message}"):
        read(name)


def test_numbers_and_text_are_one_identifier():
    frame = screening("screening_mixed_ids.xlsx")
    pd.testing.assert_frame_equal(frame, screening("screening.csv"))
    assert frame.patient.nunique() == 150


def test_statas_float_keeps_its_width():
    years = cohort("rounded_float.dta").years
    assert years.dtype == "float32"
    assert [float(str(time)) for time in years.to_numpy()] == list(cohort("rounded.csv").years)


def test_near_ties_arrive_unrounded():
    exact = pd.read_csv(INPUTS / "near_ties.csv", converters={"years": float})
    assert list(cohort("near_ties.csv").years) == list(exact.years)
