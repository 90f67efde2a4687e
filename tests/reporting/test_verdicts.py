"""The rule for verdicts, on summaries made from the paper's own rows."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from deltac.han2017.report import paper_findings
from deltac.han2017.reproduction import published_numbers, reproduction
from deltac.han2017.tables import KEYS, QUANTITIES

PAPER = published_numbers().pivot(index=KEYS, columns="quantity", values="published").reset_index()
ECHO = PAPER.rename(columns={"table": "published_table"}).assign(
    scenario="main",
    cell=[f"cell{k}" for k in PAPER.index],
    **{"replicates": 5000, "failed": 0, "cause": "", "measure": "c", "horizon_rule": "none"},
    **{"target": "x - y", "default_parameters": True, "time_resolution": np.nan},
    **{f"{name}_mcse": 0.0005 for name in QUANTITIES},
)
ONE = ECHO.query("published_table == 2 and censoring == 'uniform'").head(1)  # printed only once


def verdicts(*rows):
    return reproduction(pd.concat(rows)).set_index("quantity").verdict.to_dict()


def test_z_by_hand():
    z = reproduction(ONE.assign(c_x=0.817, reject_5_pct=8.0)).z
    assert z[0] == approx((0.817 - 0.815) / np.sqrt(2 * 0.0005**2 + 0.001**2 / 12))
    assert z[3] == approx((8.0 - 7.0) / np.sqrt(7.5 * 92.5 / 2500 + 0.1**2 / 12))


def test_the_headline_stands_beside_chance():
    numbers = reproduction(ECHO.assign(c_y=ECHO.c_y + 0.1 * (ECHO.index == ONE.index[0])))
    text = paper_findings([], numbers)["Reproduction"]
    assert text.startswith("689 of 690 published numbers agree")
    assert text.endswith("chance alone would leave 1.9: 1 with no known cause.")


@pytest.mark.parametrize(
    "probe, verdict",
    [
        ({}, "explained"),
        ({"c_y": 0.9}, "differs"),  # it mends one number and breaks another
        ({"c_y": np.nan}, "differs"),
        ({"c_x": 0.8172}, "differs"),  # it agrees, but is hardly nearer
        ({"cause": ""}, "differs"),
    ],
)
def test_a_cause_must_fit_the_whole_row(probe, verdict):
    cause = ONE.assign(scenario="probe", published_table=0, cause="Rounding").assign(**probe)
    found = verdicts(ONE.assign(c_x=0.8175), cause)
    assert found == dict.fromkeys(QUANTITIES, "agrees") | {"c_x": verdict}


def test_a_number_that_the_paper_prints_twice():
    twice = ECHO.query("model == 'change_point' and n == 100 and censoring_pct == 0")
    numbers = reproduction(twice.query("method == 'harrell_kang'").assign(c_y=0.660))
    (row,) = numbers[numbers.verdict != "agrees"].itertuples()
    assert (row.table, row.verdict, row.evidence) == (
        1,
        "paper_inconsistent",
        "Table 3 prints 0.66",
    )


def test_rates_that_fall_as_n_grows():
    block = ECHO.query("model == 'change_point' and n == 400 and method == 'harrell_kang'")
    numbers = reproduction(block.assign(reject_5_pct=99.0))
    inconsistent = numbers[numbers.verdict == "paper_inconsistent"]
    assert inconsistent.censoring_pct.tolist() == [50, 65, 80]


def test_a_number_with_no_z_gets_no_verdict():
    assert set(verdicts(ONE.assign(c_x_mcse=np.nan))) == set(QUANTITIES) - {"c_x"}


@pytest.mark.parametrize(
    "change", [{"default_parameters": False}, {"horizon_rule": "auto"}, {"time_resolution": 0.1}]
)
def test_other_settings_are_no_reproduction(change):
    assert reproduction(ONE.assign(**change)).empty
