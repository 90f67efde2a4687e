"""Kills, damage, full disks and clusters change no number."""

import os
import resource
import signal
import subprocess
import sys
import time

from pandas.testing import assert_frame_equal

from tests.workflow.conftest import SMALL, SUMMARY

LONG = {"a": SMALL | {"n": 200, "replicates": 60_000}}


def test_a_killed_run_resumes_and_a_second_run_is_refused(new_study):
    unbroken = new_study("unbroken").configure(LONG).run(SUMMARY, "--cores=1")
    study = new_study().configure(LONG)
    process = study.start(SUMMARY, start_new_session=True)
    while not list(study.folder.glob("results/cache/parts/[!.]*")):
        assert process.poll() is None
        time.sleep(0.01)
    os.killpg(process.pid, signal.SIGSTOP)
    try:
        assert "Another run is using this folder" in study.run(succeeds=False).log
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
    assert (study.folder / "results/UNFINISHED.txt").exists()
    assert not (study.folder / SUMMARY).exists()

    assert 0 < study.run(SUMMARY).computed < unbroken.computed
    assert not (study.folder / "results/UNFINISHED.txt").exists()
    assert_frame_equal(
        study.read("results/replicates"), unbroken.read("results/replicates"), check_exact=True
    )
    assert_frame_equal(study.read(), unbroken.read(), check_exact=True)


def test_damaged_files_and_a_full_disk(new_study):
    def no_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    study = new_study().configure({"a": SMALL}).run()
    before = study.read()
    for pattern, parts in (
        ("cache/parts/*", 1),
        ("cache/truths/*", 0),
        ("replicates/*", 0),
        ("summary*", 0),
    ):
        file = next(study.folder.glob(f"results/{pattern}"))
        whole = file.read_bytes()
        file.write_bytes(whole[:50])
        assert study.run().computed == parts
        assert file.read_bytes() == whole

    study.run(SUMMARY, "--config", "replicates=5000", succeeds=False, preexec_fn=no_room)
    assert "deltac: " in study.log and "too large" in study.log
    assert_frame_equal(study.read(), before)
    assert study.run(SUMMARY).computed == 0


def test_a_cluster_gives_the_same_numbers(new_study):
    scenarios = {"a": SMALL | {"model": "my_models.py:fading_marker"}}
    local, cluster = (new_study(name).configure(scenarios) for name in ("local", "cluster"))
    submit = cluster.folder / "submit.sh"
    submit.write_text('#!/bin/sh\nsh "$1" >>jobs.log 2>&1 &\necho $!\n')
    submit.chmod(0o755)
    executor = "--executor=cluster-generic", "--cluster-generic-submit-cmd=./submit.sh"
    cluster.run(SUMMARY, *executor, "--jobs=2", "--seconds-between-status-checks=1")
    assert "computed 4 parts" in (cluster.folder / "jobs.log").read_text()
    assert_frame_equal(cluster.read(), local.run(SUMMARY).read(), check_exact=True)


def test_errors_are_short(new_study):
    study = new_study().configure({"a": SMALL | {"metods": []}}).run(succeeds=False)
    assert "Did you mean 'methods'?" in study.log and not (study.folder / "results").exists()
    no_root = SMALL | {"model": "bivariate_normal", "parameters": {"rho": "solve"}}
    assert "no root" in study.configure({"a": no_root}).run(succeeds=False).log
    assert study.computed == 0


def test_odd_names_and_cells_that_always_fail_still_give_a_report(new_study):
    name = "a_b % & | < = é"
    hopeless = SMALL | {"n": 4, "censoring": {"uniform": 99}, "replicates": 1}
    dependent = SMALL | {
        "censoring": {"score_dependent": 30},
        "alphas": 0.01,
        "methods": "ipcw_analytic",
    }
    study = new_study().configure({name: dependent, "hopeless": hopeless}).run()
    report = (study.folder / "results/report.md").read_text()
    assert r"### a_b % \& \| \< = é" in report and "a_b%20%25%20%26%20%7C%20%3C" in report
    assert "2 of the 62 fits" in report and "Reproduction" not in report and "AUC" not in report
    assert "Type I error at 1%" in report
    assert (study.folder / f"results/figures/scenarios/{name}.pdf").exists()
    study.run("--report", "report.html")
    assert "Mean simulated" in (study.folder / "report.html").read_text()


def test_a_study_of_aucs_alone(new_study):
    clusters = {"model": "two_phase_clusters", "clusters": [4, 30], "methods": "cluster_jackknife"}
    study = new_study().configure({"a": clusters}).run()
    assert study.read().empty
    assert study.read("results/auc_summary.parquet").failed.iloc[0] > 0
    assert "Harrell" not in (study.folder / "results/report.md").read_text()


def test_the_library_runs_with_no_writable_cache(tmp_path):
    (tmp_path / "file").touch()
    script = "import deltac; print(deltac.concordance([1, 2, 3, 4], [1] * 4, [4, 3, 1, 2]).c)"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "file")}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment)
    assert abs(float(printed) - 5 / 6) < 1e-12
