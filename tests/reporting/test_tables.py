"""A table puts each number under its heading, names its estimand, and owns up to what it lacks."""

import csv

import pytest

from deltac.han2017.tables import paper_table
from deltac.rendering import write_tables
from deltac.reporting.tables import overview, performance_table
from deltac.simulation.targets import Target
from tests.reporting.made_up import CLUSTERED, FAILED, LONE, NULL, ONLY_PVALUE, results, summary


def lines(table):
    return [dict(zip(table.header, line, strict=True)) for line in table.rows]


def test_each_number_stands_under_its_heading():
    assert lines(performance_table(results({}))) == [
        {
            **{"n": "200", "Ĉₓ": "0.711", "Ĉᵧ": "0.622", "Ĉₓ − Ĉᵧ": "0.089", "True Δ": "0.080"},
            **{"Unseen pairs, %": "1.2", "Bias": "0.0091 (0.0001)", "Root MSE": "0.0400"},
            **{"Emp. SE": "0.0391", "Model SE": "0.0372", "SE ratio": "0.96 (0.01)"},
            **{"Coverage, %": "94.3 (0.9)", "Power at 5%": "39.5 (0.4)"},
            **{"Wrong direction at 5%": "1.5 (0.0)", "Rejected at 10%": "52.0 (0.5)"},
        }
    ]


def test_a_rate_is_a_type_i_error_only_where_the_null_holds():
    null, other = lines(performance_table(results(NULL, {"n": 400})))
    assert (null["Type I error at 5%"], null["Power at 5%"]) == ("5.2 (0.4)", "n/a")
    assert (other["Type I error at 5%"], other["Power at 5%"]) == ("n/a", "39.5 (0.4)")


@pytest.mark.parametrize(
    "changes, estimand",
    [
        ({}, "the C index over all time"),
        ({"horizon_rule": "fixed", "horizon": 2.5, "mean_horizon": 2.5}, "C index up to time 2.5"),
        ({"horizon_rule": "auto", "mean_horizon": 3.0}, "each replicate's automatic horizon."),
        ({"horizon_rule": "auto", "mean_horizon": 3.0, "method": "harrell_kang"}, "the last event"),
        ({"horizon_rule": "auto", "own_horizon": True}, "over all time"),
        ({"mean_horizon": 3.0, "own_horizon": True}, "the horizon that the method chose"),
        (
            {"horizon_rule": "fixed", "horizon": 1.0, "mean_horizon": 1.0, "measure": "auc"}
            | {"measure_label": "AUC"},
            "the AUC at time 1",
        ),
        ({"tests": "periods"}, "early, midway and late"),
    ],
)
def test_the_caption_names_the_estimand(changes, estimand):
    for layout in performance_table, paper_table:
        assert estimand in layout(results(changes)).caption


@pytest.mark.parametrize("layout", [performance_table, paper_table])
def test_short_follow_up_is_marked(layout):
    table = layout(results({"unseen_pct": 5.0}, {"unseen_pct": 5.1, "censoring_pct": 80.0}))
    assert [line[0] for line in table.rows] == ["30", "80†"]
    assert "† Follow-up did not reach the estimand" in " ".join(table.notes)
    for reached in {}, {"unseen_pct": 50.0, "tests": "periods"}:
        assert "†" not in str(layout(results(reached)))


def test_a_users_method_may_give_only_a_pvalue_or_always_fail():
    broken = FAILED | {"method": "broken", "first_error": "ValueError: no"}
    table = performance_table(results({}, ONLY_PVALUE | {"method": "bare"}, broken))
    _, bare, broken = lines(table)
    assert (bare["Method"], bare["Bias"], bare["Power at 5%"]) == ("bare", "n/a", "39.5 (0.4)")
    assert (broken["Power at 5%"], broken["Failed"]) == ("n/a", "1,000")
    notes = " ".join(table.notes)
    assert "no direction (“bare”)" in notes and "first error of broken: ValueError: no." in notes


def test_solved_settings_show_their_values_and_are_no_factors():
    asked = {"parameters": {"tau": "solve"}, "target_power": 0.8}
    solved = {"asked": asked, "target_power": 0.8, "n_mcse": 9.0}
    study = results(
        solved | {"parameters": {"tau": 0.7}, "n": 410},
        solved | {"parameters": {"tau": 0.8}, "n": 1200, "censoring_pct": 60.0},
    )
    assert study.factors == ["censoring_pct"]
    assert performance_table(study).rows[1][:3] == ["1,200 (9) for 80% power", "0.8", "60"]


def test_a_users_names_are_not_translated():
    own = {"asked": {"model": "my.py:threshold"}}
    table = performance_table(results(*(own | {"parameters": {"tau": text}} for text in "ab")))
    assert [line["tau"] for line in lines(table)] == ["a", "b"]


def test_aucs_and_the_coverage_of_accuracy():
    extra = {"sensitivity_coverage_pct": 91.0, "sensitivity_coverage_pct_mcse": 0.9}
    table = performance_table(
        results(CLUSTERED | extra | {"further": '["sensitivity_coverage_pct"]'})
    )
    (line,) = lines(table)
    assert (line["clusters"], line["Estimate"]) == ("200", "0.711")
    assert line["Sensitivity coverage, %"] == "91.0 (0.9)" and "Specificity" not in str(table)
    assert "AUC of test X" in table.caption and "censor" not in table.caption


def test_the_overview_gives_ranges_and_counts():
    study = results(NULL, NULL | {"n": 400, "reject_5_pct": 99.0, "coverage_pct": 1.0}, {"n": 800})
    (line,) = lines(overview(study))
    assert (line["Type I error, %"], line["Cells in 3.5–6.5%"]) == ("5.2 to 99.0", "1 of 2")
    assert (line["Power, %"], line["Cells in 93–97%"]) == ("39.5", "2 of 3")


def test_a_lone_score_has_its_true_value_bias_and_coverage():
    lone = LONE | {"asked": {"targets": (Target("x"), Target("risk"))}}
    table = performance_table(results(lone, lone | {"target": "risk", "truth": 0.6}))
    first, second = lines(table)
    assert (first["Estimate"], first["Bias"], first["Coverage, %"]) == (
        "0.711",
        "0.0091 (0.0001)",
        "94.3 (0.9)",
    )
    assert (second["Target"], second["True value"]) == ("risk", "0.600")
    assert "the C index of score x or score risk over all time" in table.caption


def test_text_stays_text_in_csv(tmp_path):
    texts = {"=1+1": "'=1+1", "@x": "'@x", 'a,"b"\nλ': 'a,"b"\nλ'}
    rows = summary(*({"method": text, "bias": -1 / 3, "mse": float("nan")} for text in texts))
    write_tables(rows, [tmp_path / f"a.{suffix}" for suffix in ("csv", "md", "tex")])
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as file:
        read = list(csv.DictReader(file))
    assert [line["method"] for line in read] == list(texts.values())
    assert (float(read[0]["bias"]), read[0]["mse"]) == (-1 / 3, "")
    assert r"\label{tab:mine}" in (tmp_path / "a.tex").read_text()
