"""The verdicts and findings follow from a summary, and the committed results meet their targets."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from deltac.reporting.figures.selection import for_limits
from deltac.reporting.findings import headlines
from deltac.reporting.propositions import propositions_table
from deltac.reporting.reproduction import published_numbers, reproduction
from deltac.reporting.tables import PAPER_KEYS
from tests.conftest import ROOT

SUMMARY, AUC = (
    pd.read_parquet(ROOT / "results" / f"{name}summary.parquet") for name in ("", "auc_")
)
NUMBERS = reproduction(SUMMARY)


def test_every_published_number_has_a_verdict_by_the_rule():
    assert (
        NUMBERS[[*PAPER_KEYS, "quantity", "published"]].values.tolist()
        == published_numbers().values.tolist()
    )
    assert len(NUMBERS) == 690
    assert ((NUMBERS.z.abs() <= 3) == (NUMBERS.verdict == "agrees")).all()
    assert ((NUMBERS.evidence != "") == (NUMBERS.verdict == "explained")).all()


def test_z_by_hand():
    row, (c_x, rate) = SUMMARY.iloc[0], NUMBERS.z[[0, 3]]
    assert c_x == approx((row.c_x - 0.655) / np.sqrt(2 * row.c_x_mcse**2 + 0.001**2 / 12))
    pooled = (row.reject_5_pct + 5.6) / 2
    assert rate == approx(
        (row.reject_5_pct - 5.6) / np.sqrt(pooled * (100 - pooled) / 2500 + 0.01 / 12)
    )


def test_only_a_cause_explains():
    as_hypothesis = SUMMARY.assign(hypothesis=SUMMARY.hypothesis + SUMMARY.cause, cause="")
    assert NUMBERS.cause.str.contains("survC1").any()
    assert not reproduction(as_hypothesis).cause.str.contains("survC1").any()


def test_the_papers_own_table_shows_its_impossible_rates():
    impossible = NUMBERS[NUMBERS.cause.str.contains("smaller n")]
    assert impossible[["table", "model", "n"]].drop_duplicates().values.tolist() == [
        [4, "change_point", 400]
    ]
    assert impossible.censoring_pct.tolist() == [50, 50, 65, 65, 80, 80]


def test_a_number_with_no_z_gets_no_verdict():
    assert set(reproduction(SUMMARY.assign(c_x_mcse=np.nan)).quantity) == set(NUMBERS.quantity) - {
        "c_x"
    }


def test_other_parameters_are_no_reproduction():
    assert reproduction(SUMMARY.assign(default_parameters=False)).empty


@pytest.mark.parametrize(
    "rows, c, rate",
    [
        ("table <= 2", 0.0012, 1.0),
        (
            "table > 2 and method == 'harrell_kang' "
            "and not (n == 400 and model == 'change_point' and censoring_pct >= 33)",
            0.002,
            1.4,
        ),
        ("method == 'ipcw_perturbation'", 0.003, 1.2),
    ],
)
def test_mean_distance_from_the_paper(rows, c, rate):
    numbers = NUMBERS.query(rows)
    distance = (numbers.published - numbers.reproduced).abs().groupby(numbers.quantity).mean()
    assert distance.filter(regex="^(c_|delta)").mean() <= c
    assert distance.filter(like="reject").mean() <= rate


def test_the_default_methods_hold_their_level_and_coverage():
    jackknife = SUMMARY[SUMMARY.method == "ipcw_jackknife"].set_index("scenario")
    assert jackknife.reject_5_pct["methods"].between(3.5, 6.5).sum() >= 39
    assert jackknife.coverage_pct["horizon"].min() >= 92.5
    coverage = AUC.coverage_pct[AUC.method == "cluster_jackknife"]
    assert coverage.between(93, 97).mean() >= 0.9 and coverage.min() >= 92


def findings(summary):
    return dict(headlines(summary, AUC.head(0), NUMBERS.head(0)))


def test_limits_are_claimed_only_where_they_hold():
    methods = SUMMARY[SUMMARY.scenario == "methods"]
    assert "tend to" in findings(methods)["Harrell's test"]
    for change in {"time_resolution": 1.0}, {"orientation": "sample", "limit_c_y": 0.2}:
        assert "tend to" not in findings(methods.assign(**change))["Harrell's test"]
        assert for_limits(methods.assign(**change)).empty
    assert "below 0.5 in methods" in findings(methods.assign(true_c_x=0.3))["Direction"]


def test_the_propositions_tell_censoring_options_apart():
    one = SUMMARY.head(1).assign(censoring="weibull", censoring_shape=0.5)
    table = propositions_table(pd.concat([one, one.assign(censoring_shape=4, limit_c_x=0.9)]))
    assert [row[table.header.index("censoring_shape")] for row in table.rows] == ["0.5", "4"]


def test_findings_follow_the_numbers():
    methods = SUMMARY[SUMMARY.scenario == "methods"]
    assert "ipcw_jackknife holds its level best" in findings(methods)["Level"]
    swapped = methods.replace(
        {"method": {"ipcw_jackknife": "harrell_kang", "harrell_kang": "ipcw_jackknife"}}
    )
    assert "harrell_kang holds its level best" in findings(swapped)["Level"]
    assert "best" not in findings(methods.assign(replicates=200))["Level"]
    assert set(findings(SUMMARY[SUMMARY.scenario == "power"])) == {"Power", "Failures"}
