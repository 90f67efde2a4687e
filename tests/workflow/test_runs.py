"""The real workflow: what it makes, what it makes again, and what it never touches."""

import os
import re
import resource
import shutil
import signal
import time

import polars as pl
import pytest
from pandas.testing import assert_frame_equal

from tests.conftest import ROOT
from tests.study.running import SMALL, run
from tests.workflow.conftest import ODD, OWN, SCENARIOS, SUMMARY

TABLE = {"truths": 1, "replicates": 1, "summary": 1}


def test_a_users_method_and_law_stand_beside_the_built_in_ones(finished):
    table = (finished.folder / f"results/tables/{ODD}.md").read_text()
    assert "gonen_heller" in table and "IPCW, jackknife" in table and "dropout_at_visits" in table
    assert f"{ODD}: draw and test" in finished.log and not re.search("[0-9a-f]{16}", finished.log)
    assert f"The report is {finished.folder / 'results' / 'report.md'}" in finished.log
    assert (finished.folder / "results/logs/truths/paper.log").read_text()

    replicates, summary = finished.read("results/replicates"), finished.read()
    keys = ["scenario", "cell", "method"]
    errors = (replicates.delta - replicates.true_delta)[~replicates.failed]
    bias = errors.groupby([replicates[key] for key in keys]).mean()
    assert bias.to_dict() == pytest.approx(summary.set_index(keys).bias.to_dict())
    assert replicates.groupby("scenario")[["param_tau", "param_fade"]].count().to_dict("list") == {
        "param_tau": [0, 240],
        "param_fade": [120, 0],
    }


def test_polars_reads_the_replicates_after_the_study_has_gained_columns(study):
    (study.folder / "more.py").write_text(
        "def f(time, event, x):\n    return dict(estimate=1, k=7)"
    )
    more = SMALL | {"model": "change_point", "targets": "x", "methods": "more.py:f"}
    study.configure(SCENARIOS | {"more": more}).run(SUMMARY)
    ours, theirs = (
        study.read("results/replicates"),
        pl.read_parquet(study.folder / "results/replicates"),
    )
    assert ours.count().to_dict() == theirs.count().row(0, named=True)
    assert (theirs["k"].count(), theirs["param_beta1"].count(), len(theirs)) == (120, 120, 480)
    assert study.run("--dry-run").jobs == {"figure": 1}


def test_the_html_report_the_rule_graph_and_a_figure_on_request(study):
    study.run("--report", "report.html")
    assert "Mean simulated" in (study.folder / "report.html").read_text()
    graph = study.run("--rulegraph", "mermaid-js").log
    assert all(f"[{rule}]" in graph for rule in (*TABLE, "figure", "study_report"))
    assert study.run(f"results/figures/zip/{ODD}.png").jobs == {"figure": 1}


def test_the_only_lint_is_the_one_that_the_manual_explains(study):
    lints = set(re.findall(r"^    \* (.*):$", study.run("--lint", succeeds=False).log, re.M))
    assert lints == {"Specify a conda environment or container for each rule."}


def test_a_damaged_file_is_named_and_made_again_once_it_is_deleted(study):
    (block,) = study.folder.glob("results/replicates/paper/*")
    whole = study.read(block)
    os.truncate(block, 50)
    assert f"{block.name} is damaged" in study.run("tables", succeeds=False).log
    block.unlink()
    assert study.run("tables").jobs == {"replicates": 1, "summary": 1}
    assert_frame_equal(study.read(block), whole)


@pytest.mark.parametrize("has_records", [True, False])
def test_an_edit_recomputes_only_what_it_touches(study, has_records):
    def jobs(*targets, **paper):
        study.configure(SCENARIOS | {"paper": SCENARIOS["paper"] | paper})
        return study.run(*targets, "--dry-run").jobs

    if not has_records:
        shutil.rmtree(study.folder / ".snakemake")
    table = "results/tables/paper.md"
    assert jobs() == {}
    assert jobs(table, n=31) == TABLE
    assert jobs(table, alphas=[0.01]) == {"summary": 1}
    assert jobs(table, methods=[*SMALL["methods"], "ipcw_analytic"]) == {
        "replicates": 1,
        "summary": 1,
    }
    assert study.configure({ODD: OWN}).run(SUMMARY, "--dry-run").jobs == {"study_report": 1}
    study.configure(SCENARIOS)
    model = study.folder / "config" / "my_models.py"
    model.write_text(model.read_text().replace("0.2 +", "0.3 +"))
    assert jobs(table) == {} and jobs(f"results/tables/{ODD}.md")["truths"] == 1


def test_after_an_edit_and_the_tables_the_old_report_does_not_look_finished(study):
    report = study.folder / "results/report.md"
    study.run("tables", "--forceall")
    assert report.read_text().startswith("# Simulation report")
    study.configure(SCENARIOS | {"paper": SCENARIOS["paper"] | {"n": 31}}).run("tables")
    assert "results/UNFINISHED.txt" in study.files() and "Out of date" in report.read_text()
    assert set(study.read("results/replicates/paper").n) == {31}
    study.run(SUMMARY)
    assert "results/UNFINISHED.txt" not in study.files() and "Out of date" not in report.read_text()


def test_only_a_run_that_succeeds_removes_old_results_and_only_its_own(study):
    (block,) = study.folder.glob("results/replicates/paper/*")
    mine = {"results/replicates/paper/KEEP_0.parquet", "results/tables/mine.md"}
    for name in mine:
        shutil.copy(block, study.folder / name)
    before = study.files()
    no_root = SMALL | {"model": "bivariate_normal", "parameters": {"rho": "solve"}}
    assert "no root" in study.configure({"b": no_root}).run(succeeds=False).log
    assert before < study.files()

    study.configure({ODD: OWN}).run(SUMMARY)
    assert study.jobs == {"study_report": 1} and set(study.read().scenario) == {ODD}
    assert {
        name for name in study.files() if re.search("paper|mine|UNFIN|propos|limits", name)
    } == mine


def test_errors_are_short_and_write_nothing(new_study):
    new_study.configure({"a": SMALL | {"metods": []}}).run(succeeds=False)
    assert "Did you mean 'methods'?" in new_study.log
    (new_study.folder / "config" / "config.yaml").write_text("seed: 1\nscenarios: [}\n")
    assert "line 2" in new_study.run(succeeds=False).log and not new_study.files()


SLOW = """
import os, time as clock
def slow(time, event, x, y, rng):
    with open("calls.txt", "a") as calls:
        calls.write(".")
    clock.sleep(float(os.environ["NAP"]))
    return {"pvalue": rng.random(), "delta": x[0]}
"""


def test_a_slow_method_survives_a_kill_and_a_new_method_and_changes_no_number(
    new_study, tmp_path, monkeypatch
):
    def calls():
        return (study.folder / "calls.txt").stat().st_size

    slow = SMALL | {"methods": ["slow.py:slow"], "replicates": 50}
    study = new_study.configure({"a": slow})
    (study.folder / "slow.py").write_text(SLOW)
    study.environment["NAP"] = "0.1"
    process = study.start(SUMMARY, "--cores=1", start_new_session=True)
    while len(list(study.folder.glob("results/logs/replicates/a/*"))) < 2:
        assert process.poll() is None
        time.sleep(0.01)
    os.killpg(process.pid, signal.SIGSTOP)
    try:
        assert "Another run is using this folder" in study.run(succeeds=False).log
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
    assert "results/UNFINISHED.txt" in study.files() and SUMMARY not in study.files()

    kept, before = len(study.read("results/replicates")), calls()
    study.environment["NAP"] = "0"
    (study.folder / "slow.py").write_text(SLOW + "def new(time, event, x, y): return {'pvalue': 1}")
    added = slow | {"methods": ["harrell_kang", "slow.py:slow", "slow.py:new"]}
    study.configure({"a": added}).run(SUMMARY)
    assert 0 < kept < 100 and calls() - before == 100 - kept
    assert "results/UNFINISHED.txt" not in study.files()

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NAP", "0")
    shutil.copy(study.folder / "slow.py", ".")
    assert_frame_equal(study.read(), run(**added).summary, rtol=1e-12)


def test_a_full_disk_is_a_short_error(new_study):
    def no_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    study = new_study.configure({"a": SMALL | {"replicates": 5000}})
    study.run(SUMMARY, succeeds=False, preexec_fn=no_room)
    assert "deltac: " in study.log and "too large" in study.log
    assert not any(name.endswith(".parquet") for name in study.files())


def test_an_outside_program_runs_about_once_a_replicate_and_again_when_it_is_edited(new_study):
    method = """
import subprocess
def outside(time, event, x, y):
    return {"pvalue": float(subprocess.check_output(["sh", "config/test.sh"]))}
"""
    (new_study.folder / "config" / "r.py").write_text(method)
    new_study.configure(
        {"a": SMALL | {"methods": "r.py:outside", "censoring": {}, "replicates": 6}}
    )
    for pvalue, rate in (0.01, 100), (0.9, 0):
        (new_study.folder / "config" / "test.sh").write_text(f"echo >> starts.txt\necho {pvalue}\n")
        assert new_study.run().read().reject_5_pct.tolist() == [rate]
    assert "Nothing to be done" in new_study.run().log
    assert len((new_study.folder / "starts.txt").read_text()) == 2 * (6 + 2)
    assert not any(re.search("figures|propos|reprod|over_time", name) for name in new_study.files())


def test_as_a_module_with_a_prefix_and_a_renamed_scenario(new_study):
    def run_module(name):
        config = {"scenarios": {name: OWN | {"model": "threshold", "censoring": {}}}}
        config = str(config).replace("my_methods", "config/my_methods")
        (new_study.folder / "Snakefile").write_text(
            "from deltac.bundle import ROOT\n"
            f"module sim:\n    snakefile: str(ROOT / 'Snakefile')\n    config: {config}\n"
            "    prefix: 'inner'\n"
            "use rule * from sim as sim_*\n"
        )
        new_study.run("inner/results/summary.parquet")
        return [
            set(new_study.read(f"inner/results/{k}").scenario)
            for k in ("summary.parquet", "replicates")
        ]

    assert run_module("old") == [{"old"}] * 2 and run_module("new") == [{"new"}] * 2
    assert not any((new_study.folder / "inner").rglob("old*")) and not new_study.files() - {
        "results/.lock"
    }


def test_a_cluster_gives_the_same_numbers(study, finished):
    submit = study.folder / "submit.sh"
    submit.write_text('#!/bin/sh\nsh "$1" >>jobs.log 2>&1 &\necho $!\n')
    submit.chmod(0o755)
    shutil.rmtree(study.folder / "results/replicates/a_b % & | < n~é")
    shutil.rmtree(study.folder / "results/timings")
    (study.folder / (summary := f"results/summaries/{ODD}.parquet")).unlink()
    executor = "--executor=cluster-generic", "--cluster-generic-submit-cmd=./submit.sh"
    study.run(summary, *executor, "--jobs=2", "--seconds-between-status-checks=1")
    assert "draw and test" in (study.folder / "jobs.log").read_text()
    assert_frame_equal(study.read(summary), finished.read(summary), check_exact=True)


def test_a_fresh_clone_computes_what_git_ignores(study):
    shutil.rmtree(study.folder / ".snakemake")
    for name in "truths", "replicates", "summaries":
        shutil.rmtree(study.folder / "results" / name)
    assert study.run("tables", "--dry-run").jobs == TABLE


def test_source_edits_recompute_what_depends_on_them(study, tmp_path):
    shutil.copytree(ROOT / "src", tmp_path / "src")
    for name in "Snakefile", "workflow":
        (tmp_path / name).symlink_to(ROOT / name)
    study.environment["PYTHONPATH"] = str(tmp_path / "src")
    study.configure({"paper": SCENARIOS["paper"]})
    edits = {"study/replicates.py": {"summary": 1}, "estimators/survival/variance/kang.py": TABLE}
    for file, jobs in edits.items():
        with (tmp_path / "src" / "deltac" / file).open("a") as source:
            source.write("# an edit\n")
        assert study.run("tables", "--dry-run").jobs == jobs


def test_one_table_of_a_new_config_removes_nothing(study):
    before = study.files()
    study.configure({"paper": SCENARIOS["paper"], "other": SMALL})
    (study.folder / "results/tables/paper.md").unlink()
    assert study.run("results/tables/paper.md").files() == before | {"results/UNFINISHED.txt"}


@pytest.mark.parametrize("name", ["one_score", "informative_censoring"])
def test_an_example_of_one_score_runs_in_a_new_folder(new_study, name):
    config = new_study.folder / "config" / "examples" / f"{name}.yaml"
    config.write_text(config.read_text().replace("replicates: 2000", "replicates: 30"))
    new_study.run("--configfile", config)
    assert len(config.with_suffix(".py").read_text().splitlines()) <= 40
    table = (new_study.folder / f"results/tables/{name}.md").read_text()
    assert all(heading in table for heading in ("| True value |", "| Bias |", "| Coverage, % |"))
    for file in new_study.files():
        if file.endswith((".md", ".tex", ".csv")):
            assert "difference" not in (new_study.folder / file).read_text().lower()
