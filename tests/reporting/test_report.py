"""The findings follow from the numbers, and the report holds only what the study has."""

import pandas as pd

from deltac.han2017.figures import rows_for_limits
from deltac.han2017.propositions import propositions_table
from deltac.han2017.report import paper_findings
from deltac.reporting.findings import cautions, findings
from deltac.reporting.report import report
from tests.conftest import ROOT
from tests.reporting.made_up import CLUSTERED, FAILED, LONE, NULL, ONLY_PVALUE, results

LIMITS = {"limit_c_x": 0.9, "limit_c_y": 0.8, "seen_x": 0.5, "seen_y": 0.4}
ERRORS = {f"{name}_error": 1e-5 for name in (*LIMITS, "true_c_x", "true_c_y")}
HARRELL = NULL | LIMITS | ERRORS | {"method": "harrell_kang", "reject_5_pct": 60.0}


def found(*changes):
    study = [results(*changes)]
    topics = paper_findings(study, pd.DataFrame()) | findings(study) | cautions(study)
    return {topic: text for topic, text in topics.items() if text}


def test_the_level_is_counted_for_each_method():
    bad = NULL | {"method": "mine", "reject_5_pct": 99.0}
    text = found(NULL, bad, bad | {"n": 400, "reject_5_pct": 6.0})["Level"]
    assert (
        "“ipcw_jackknife” does (5.2%). “mine” does so in 1 of 2 conditions (6.0 to 99.0%)" in text
    )
    assert "reach 4.0 points" in found(NULL | {"reject_5_pct_mcse": 4.0})["Monte Carlo errors"]


def test_each_caveat_is_said_once():
    short = {"unseen_pct": 40.0}
    text = report([results(short, short | NULL | {"n": 400})], {}, {}, {})
    assert text.count("beyond follow-up") == 1 and "In 2 cells of mine" in text


def test_rejections_in_the_wrong_direction_are_no_power():
    wrong = {"method": "mine", "reject_5_pct": 37.1, "power_pct": 0.1, "wrong_direction_pct": 37.0}
    topics = found({"power_pct": 9.0}, wrong)
    assert "“ipcw_jackknife” has 9% and “mine” has 0%" in topics["Power"]
    assert "“mine” rejects on the wrong side of the null in 37.0%" in topics["Wrong direction"]
    assert "Wrong direction" not in found({})


def test_a_method_that_mostly_fails_is_not_the_best_and_its_failures_go_with_its_numbers():
    lucky = {"method": "lucky", "failed": 920, "power_pct": 100.0}
    topics = found({}, {"method": "weak", "power_pct": 9.0}, lucky)
    assert "lucky" not in topics["Power"] and "100" not in topics["Power"]
    assert "leaves out the cells in which many replicates failed" in topics["Power"]
    assert all("“lucky” (92% failed)" in topics[name] for name in ("Coverage", "Failures"))


def test_the_reader_is_told_when_the_automatic_horizon_parts_equal_scores():
    automatic = {"horizon_rule": "auto", "cell_truth": 0.0, "reject_5_pct": 37.2}
    assert "rejects 37% of the time" in found(automatic)["The automatic horizon"]
    assert "The automatic horizon" not in found(automatic | {"cell_truth": 0.05})


def test_a_topic_appears_only_if_the_study_speaks_of_it():
    assert set(found({})) == {"Coverage", "Power", "Failures"}
    assert set(found(LONE)) == {"Bias", "Coverage", "Failures"}
    assert set(found(ONLY_PVALUE | NULL | {"tests": "periods"})) == {"Periods", "Failures"}
    assert set(found(NULL | {"hypothesis": "A guess"})) == {"Failures"}
    assert set(found(FAILED)) == {"Failures"}
    assert "1,000 of the 2,000 fits failed" in found({}, FAILED | {"n": 4})["Failures"]
    assert "below 0.5 in mine" in found({"true_c_y": 0.3})["Direction"]
    assert "Direction" not in found({"true_c_y": 0.1, "measure": "brier"})
    solved = {"target_power": 0.8, "n_mcse": 7}
    assert "n = 200 (Monte Carlo error 7)" in found(solved)["Sample size"]


def test_short_follow_up_is_not_blamed_on_harrells_test():
    short = HARRELL | {"censoring_pct": 80.0, "reject_5_pct": 99.0, "unseen_pct": 30.0}
    text = found(HARRELL, short)["Harrell's test"]
    assert "reaches them, it rejects 60.0% of the time with censoring" in text and "99" not in text


def test_limits_are_claimed_only_where_they_hold():
    cells = [HARRELL, HARRELL | {"censoring_pct": 50.0}]
    assert "tend to 0.900 and 0.800" in found(*cells)["Harrell's test"]
    assert rows_for_limits([results(*cells)])
    for change in (
        {"time_resolution": 1.0},
        {"orientation": "sample", "limit_c_y": 0.2},
        {"horizon_rule": "auto"},
    ):
        changed = [cell | change for cell in cells]
        assert "tend to" not in found(*changed)["Harrell's test"]
        assert not rows_for_limits([results(*changed)])


def test_the_propositions_tell_censoring_options_apart():
    study = [
        results(HARRELL | {"asked": {"censoring_options": {"shape": shape}}, "seen_y": side})
        for shape, side in ((0.5, 0.5), (4.0, 0.4))
    ]
    assert [(line[1], line[-1]) for line in propositions_table(study).rows] == [
        ("uniform, shape = 0.5", "equal"),
        ("uniform, shape = 4", "unequal"),
    ]


def test_a_report_of_aucs_alone_says_nothing_of_survival():
    text = report([results(CLUSTERED | NULL | {"method": "cluster"})], {}, {}, {})
    assert "the AUC of test X" in text and "figures/" not in text  # one line is no figure
    assert not any(word in text.lower() for word in ("censor", "harrell", "c index", "follow-up"))


def test_a_report_of_failures_links_to_no_empty_figure():
    text = report(
        [results(*(FAILED | {"scenario": "a_b % & | < λ", "n": n} for n in (4, 5)))], {}, {}, {}
    )
    assert (
        r"### a_b % \& \| \< λ" in text
        and "(tables/a_b%20%25%20%26%20%7C%20%3C%20%CE%BB.md)" in text
    )
    assert "figures/" not in text and "nan" not in text


def test_only_the_jobs_know_of_the_paper():
    files = (ROOT / "src" / "deltac").rglob("*.py")
    callers = {
        f.name for f in files if f.parent.name != "han2017" and "deltac.han2017" in f.read_text()
    }
    assert callers == {"rendering.py"}
