import subprocess
import sys
from importlib.metadata import version

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import deltac
from deltac.estimators.names import DIAGNOSTIC_LABELS
from deltac.estimators.names import SURVIVAL_LABELS as METHODS
from tests.conftest import DATA, ROOT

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
        assert printed[name] == approx(getattr(result, name), abs=1e-14)
    assert (printed["df"] or np.inf) == result.df
    assert printed["confidence_interval"] == list(result.confidence_interval())


def test_three_scores_get_holms_adjustment(deltac_says):
    tests = deltac_says(*COMPARE, "weak_marker", "--json")["comparisons"]
    assert [test["y"] for test in tests] == ["late_marker", "weak_marker"]
    smaller, larger = sorted(test["pvalue"] for test in tests)
    assert sorted(test["pvalue_holm"] for test in tests) == [2 * smaller, max(2 * smaller, larger)]
    assert "Holm" in deltac_says(*COMPARE, "weak_marker")


def test_the_table_says_what_it_estimates(deltac_says):
    printed = " ".join(deltac_says(*COMPARE, "--method", "harrell_kang").split())
    assert "last usable event" in printed and "depends on the censoring" in printed
    assert "changes with time" in printed and "--method ipcw_jackknife" in printed


def test_direction_and_event_words(deltac_says, tmp_path):
    file = saved(C.assign(died=np.where(C.died, "Dead", "alive"), good=-C.early_marker), tmp_path)
    command = "compare", file, *TIMES, "--event-value", "dead", "--scores", "good", "--json"
    wrong, right = deltac_says(*command), deltac_says(*command, "--higher", "survival")
    assert wrong["c"] == approx(1 - right["c"])
    assert "pass --higher survival" in wrong["notes"][1]
    assert right["notes"][0] == "In died, the event is dead; censored: alive."
    both = *command, "--scores", "late_marker"
    assert "--higher good=survival" in deltac_says(*both)["notes"][1]
    for higher in ["good=survival"], ["survival", "risk"]:
        assert deltac_says(*both, "--higher", *higher)["c_x"] == right["c"]


def test_names_stay_text_in_the_terminal_and_the_figure(deltac_says, tmp_path):
    names = ["_[red]a%&|<=$\\x$", ":smile:\x1b[2J"]
    file = saved(C.rename(columns={"early_marker": names[0], "late_marker": names[1]}), tmp_path)
    printed = deltac_says("compare", file, *TIMES, "--scores", *names, "--plot", tmp_path / "a.svg")
    assert names[0] in printed and ":smile:" in printed and "\x1b" not in printed
    assert "_[red]a%&amp;|&lt;=$\\x$" in (tmp_path / "a.svg").read_text()


@pytest.mark.parametrize("method", DIAGNOSTIC_LABELS)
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
    for command, methods in ("compare", METHODS), ("auc", DIAGNOSTIC_LABELS):
        with pytest.raises(SystemExit):
            deltac_says(command, "--help")
        printed = capsys.readouterr().out
        assert all(method in printed for method in methods)
    script = "import sys, deltac.cli.main; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


DESIGNS = DATA / "designs.csv"
INPUTS = DATA / "inputs"


@pytest.mark.parametrize(
    "words, options",
    [
        ("--horizon none", {"horizon": None}),
        ("--measure auc --horizon 2 5 auto", {"measure": "auc", "horizon": [2, 5, "auto"]}),
        ("--weights weight --cluster family", {"weights": "weight", "cluster": "family"}),
        ("--strata centre male --level 0.9", {"strata": ["centre", "male"], "level": 0.9}),
        ("--entry entry --by male", {"entry": "entry", "by": "male"}),
        ("--censoring-covariates age centre", {"censoring_covariates": ["age", "centre"]}),
    ],
)
def test_the_command_prints_the_librarys_report(deltac_says, words, options):
    command = "compare", DESIGNS, "--time", "time", "--event", "status", "--competing", 2
    printed = deltac_says(*command, "--scores", *"xyz", "--reference", "y", *words.split())
    ev = deltac.evaluate(pd.read_csv(DESIGNS), "time", "status", [*"xyz"], competing=2, **options)
    assert printed.strip() == str(ev.report(reference="y"))


def test_pairs_periods_and_planning(deltac_says):
    printed = deltac_says(
        *COMPARE, "weak_marker", "--pairs=all", "--periods", "--sample-size=.03", "--json"
    )
    assert (len(printed["comparisons"]), len(printed["periods"])) == (3, 9)
    ev = deltac.evaluate(C, "years", "died", ["early_marker", "late_marker", "weak_marker"])
    assert printed["sample_size"] == ev.sample_size(0.03)
    assert printed["period_tests"][0]["pvalue_change"] == ev.periods(*ev.scores[:2]).pvalue_change


def test_models_and_their_outputs(deltac_says, tmp_path):
    models = {"base": ["weak_marker"], "plus": ["weak_marker", "late_marker"]}
    words = [f"--model={name}={','.join(own)}" for name, own in models.items()]
    files = [
        f"--{key}={tmp_path / name}"
        for key, name in (("plot", "a.png"), ("plot-data", "a.csv"), ("output", "a.md"))
    ]
    printed = deltac_says("compare", COHORT, *TIMES, *words, *files, "--digits=2", "--json")
    gain = deltac.compare_models(C, "years", "died", models).contrasts("base").iloc[0]
    assert (printed["x"], printed["delta"]) == ("plus", approx(gain.delta))
    assert pd.read_csv(tmp_path / "a.csv").low.iloc[-1] == approx(gain.low)
    assert f"{gain.low:.2f} to {gain.high:.2f}" in (tmp_path / "a.md").read_text()
    external = deltac_says(
        "compare", saved(C[:200], tmp_path), *TIMES, *words, "--validate", COHORT
    )
    assert "On the validation cohort (fitted to 200 others)" in external


def test_cutoffs(deltac_says):
    command = "auc", SCREENING, *TESTS, "--strata", "stratum", "--json"
    rows = deltac_says(*command, "--cutoffs", 1, "test_b=0.5")["accuracy"]
    ev = deltac.evaluate_auc(
        S, "disease", ["test_a", "test_b"], cluster="patient", strata="stratum"
    )
    assert [row["low"] for row in rows] == approx(
        ev.accuracy({"test_a": 1, "test_b": [1, 0.5]}).low.tolist()
    )


@pytest.mark.parametrize("option", ["--output", "--plot-data"])
def test_an_output_never_replaces_the_input(deltac_says, tmp_path, option):
    file = saved(C, tmp_path)
    with pytest.raises(SystemExit, match="is the input"):
        deltac_says(
            "compare", file, *COMPARE[2:], option, tmp_path / ".." / tmp_path.name / "data.csv"
        )
    assert pd.read_csv(file).equals(C)


@pytest.mark.parametrize(
    "change, message",
    [
        ({"years": C.years.mask(C.index == 4, -1)}, "row 6, column 'years' is -1"),
        ({"years": C.years.mask(C.index == 4, np.inf)}, "row 6, column 'years' is inf"),
        ({"died": C.died + 1}, "column 'died' holds 1, 2, .* with --event-value"),
        ({"died": C.died.replace(0, np.nan)}, "only events and empty"),
        ({"late_marker": np.nan}, "Left out 400 of 400 rows"),
    ],
)
def test_errors_name_the_place_in_the_file(deltac_says, tmp_path, change, message):
    with pytest.raises(SystemExit, match=message):
        deltac_says("compare", saved(C.assign(**change), tmp_path), *COMPARE[2:])


def test_rounding_in_a_file_changes_no_tie(deltac_says):
    def result(name, time, *words):
        command = "compare", INPUTS / name, "--time", time, "--event", "died", "--scores", "a", "b"
        printed = deltac_says(*command, *words, "--json")
        return [printed[key] for key in ("events", "c_x", "se", "pvalue")]

    single = result("rounded_float.dta", "years", "--horizon", 1.1)
    assert single == result("rounded.csv", "years", "--horizon", 1.1)
    assert (single[0], round(single[3], 2)) == (9, 0.81)
    near = result("near_ties.csv", "years", "--horizon", "none")
    assert near == approx(result("near_ties.csv", "whole_years", "--horizon", "none"), rel=1e-12)
    assert round(near[1], 4) == 0.7875


def test_dates_and_a_labelled_event(deltac_says, tmp_path):
    days, start = (
        (C.years * 365).round(),
        pd.Timestamp("2010-01-20") + pd.to_timedelta(C.index, "D"),
    )
    dated = C.assign(start=start, last=start + pd.to_timedelta(days, "D"), died=C.died + 1)
    labels = {"died": {1: "Alive", 2: "Dead"}}
    dated.to_stata(tmp_path / "a.dta", value_labels=labels)
    dated.to_csv(tmp_path / "a.csv", date_format="%d/%m/%Y")
    expected = deltac.concordance(days / 365.25, C.died, C.late_marker, horizon=5).c
    for name, value in ("a.dta", "dead"), ("a.csv", 2):
        words = (
            f"--start start --end last --unit years --horizon 5 --event died --event-value {value}"
        )
        printed = deltac_says(
            "compare", tmp_path / name, *words.split(), "--scores", "late_marker", "--json"
        )
        assert printed["c"] == approx(expected)


def test_the_version(deltac_says, capsys):
    with pytest.raises(SystemExit):
        deltac_says("--version")
    assert capsys.readouterr().out.split() == ["deltac", version("deltac")]
    assert f"version: {deltac.__version__}" in (ROOT / "CITATION.cff").read_text()


def test_labelled_and_declared_codes_are_categories(deltac_says, tmp_path):
    d = pd.read_csv(DESIGNS)
    d.astype({"centre": "category"}).to_stata(tmp_path / "a.dta")
    coded = saved(d.assign(centre=d.centre.map(ord)), tmp_path)
    command = "--time time --event event --model a=x --model b=x,centre --repeats 1 --json"
    words = command.split()
    (expected,) = deltac_says("compare", DESIGNS, *words)["likelihood_ratio"]
    for file, *more in [tmp_path / "a.dta"], [coded, "--categories", "centre"]:
        (test,) = deltac_says("compare", file, *words, *more)["likelihood_ratio"]
        assert (test["df"], test["statistic"]) == (3, approx(expected["statistic"]))


def test_an_untitled_last_column_is_not_taken_for_row_names(deltac_says, tmp_path):
    text = C.assign(extra=1).rename_axis("id").to_csv().replace(",extra", "")
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(SystemExit, match="one field more than the header"):
        deltac_says("compare", tmp_path / "a.csv", *COMPARE[2:])
