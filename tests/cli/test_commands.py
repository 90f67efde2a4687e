import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import deltac
from deltac.estimators.auc.methods import METHODS as AUC_METHODS
from deltac.estimators.inference import holm
from deltac.estimators.survival.methods import METHODS
from tests.conftest import ROOT

COHORT, SCREENING = (
    ROOT / "examples" / f"simulated_{name}.csv" for name in ("cohort", "screening")
)
C, S = pd.read_csv(COHORT), pd.read_csv(SCREENING)
TIMES = "--time", "years", "--event", "died"
COMPARE = "compare", COHORT, *TIMES, "--scores", "early_marker", "late_marker"
TESTS = "--truth", "disease", "--scores", "test_a", "test_b", "--cluster", "patient"


def saved(frame, folder):
    frame.to_csv(folder / "data.csv", index=False)
    return folder / "data.csv"


@pytest.mark.parametrize("method", METHODS)
def test_json_holds_the_librarys_attributes(deltac_says, method):
    printed = deltac_says(*COMPARE, "--method", method, "--horizon", 5, "--json")
    result = deltac.compare(C.years, C.died, C.early_marker, C.late_marker, method, 5)
    for name in "c_x", "c_y", "delta", "se", "statistic", "pvalue", "unseen_share":
        assert printed[name] == getattr(result, name)
    assert (printed["df"] or np.inf) == result.df
    assert printed["confidence_interval"] == list(result.confidence_interval())


def test_three_scores_get_holms_adjustment(deltac_says):
    tests = deltac_says(*COMPARE, "weak_marker", "--json")["comparisons"]
    assert [test["y"] for test in tests] == ["late_marker", "weak_marker"]
    assert [test["pvalue_holm"] for test in tests] == holm([test["pvalue"] for test in tests])
    assert "Holm" in deltac_says(*COMPARE, "weak_marker")


def test_the_table_says_what_it_estimates(deltac_says):
    printed = " ".join(deltac_says(*COMPARE, "--method", "harrell_kang").split())
    assert "last usable event" in printed and "depends on the censoring" in printed


def test_direction_and_event_words(deltac_says, tmp_path):
    file = saved(C.assign(died=np.where(C.died, "Dead", "alive"), good=-C.early_marker), tmp_path)
    command = "compare", file, *TIMES, "--event-value", "dead", "--scores", "good", "--json"
    wrong, right = deltac_says(*command), deltac_says(*command, "--higher", "survival")
    assert wrong["c"] == approx(1 - right["c"])
    assert "pass --higher survival" in wrong["notes"][-1]
    assert right["notes"] == ["In died, dead counts as 1, and alive as 0."]


def test_names_stay_text_in_the_terminal_and_the_figure(deltac_says, tmp_path):
    names = ["_[red]a%&|<=$\\x$", ":smile:\x1b[2J"]
    file = saved(C.rename(columns={"early_marker": names[0], "late_marker": names[1]}), tmp_path)
    printed = deltac_says("compare", file, *TIMES, "--scores", *names, "--plot", tmp_path / "a.svg")
    assert names[0] in printed and ":smile:" in printed and "\x1b" not in printed
    assert "_[red]a%&amp;|&lt;=$\\x$" in (tmp_path / "a.svg").read_text()


@pytest.mark.parametrize("method", AUC_METHODS)
@pytest.mark.parametrize(
    "option, column", [("probability",) * 2, ("strata", "stratum"), ("covariates", "probability")]
)
def test_auc_equals_the_library(deltac_says, method, option, column):
    printed = deltac_says(
        "auc", SCREENING, *TESTS, f"--{option}", column, "--method", method, "--json"
    )
    result = deltac.compare_auc(
        S.disease, S.test_a, S.test_b, S.patient, method=method, **{option: S[column]}
    )
    for name in "auc_x", "auc_y", "delta", "se", "pvalue":
        assert printed[name] == approx(getattr(result, name), abs=1e-14)


def test_complete_cases_must_be_asked_for(deltac_says, tmp_path):
    """Even if a test was run on the verified alone, so that the other rows are incomplete."""
    file = saved(S.assign(test_b=S.test_b.where(S.disease.notna())), tmp_path)
    with pytest.raises(SystemExit, match=r"verification bias.*--complete-case"):
        deltac_says("auc", file, *TESTS)
    strata = *TESTS, "--strata", "stratum", "--json"
    assert deltac_says("auc", file, *strata) == deltac_says("auc", SCREENING, *strata)
    assert "Only verified rows" in deltac_says(
        "auc", file, *TESTS, "--complete-case", "--plot", tmp_path / "roc.png"
    )
    assert (tmp_path / "roc.png").read_bytes().startswith(b"\x89PNG")


def test_letter_case_in_labels(deltac_says, tmp_path):
    strata, odd = (*TESTS, "--strata", "stratum", "--json"), S.index % 2 == 1
    file = saved(S.assign(stratum=S.stratum.mask(odd, S.stratum.str.upper())), tmp_path)
    assert deltac_says("auc", file, *strata) == deltac_says("auc", SCREENING, *strata)
    file = saved(S.assign(patient=np.where(odd, "p", "P") + S.patient.astype(str)), tmp_path)
    with pytest.raises(SystemExit, match="both 'P0' and 'p0'"):
        deltac_says("auc", file, *strata)


def test_a_word_for_unverified_is_not_taken_as_healthy(deltac_says, tmp_path):
    file = saved(S.assign(disease=S.disease.map({1: "yes", 0: "no"}).fillna("not done")), tmp_path)
    with pytest.raises(SystemExit, match="no, not done, yes"):
        deltac_says("auc", file, *TESTS, "--truth-value", "yes")


def test_init_overwrites_nothing(deltac_says, tmp_path):
    (tmp_path / "Snakefile").write_text("mine")
    with pytest.raises(SystemExit, match="already has Snakefile"):
        deltac_says("init", tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_help_names_every_method_and_loads_nothing_heavy(deltac_says, capsys):
    for command, methods in ("compare", METHODS), ("auc", AUC_METHODS):
        with pytest.raises(SystemExit):
            deltac_says(command, "--help")
        printed = capsys.readouterr().out
        assert all(method in printed for method in methods)
    script = "import sys, deltac.cli.main; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
