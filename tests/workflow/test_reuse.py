"""Only what changed is recomputed, and nothing stale is left to read."""

import shutil

import pandas as pd
from pandas.testing import assert_frame_equal

import deltac
from tests.conftest import ROOT
from tests.workflow.conftest import SMALL, SUMMARY, Study


def test_config_edits(new_study):
    study = new_study().configure({"a": SMALL}).run()
    first, replicates = study.read(), study.read("results/replicates")
    assert study.computed == 4 and len(replicates) == 240
    assert "Nothing to be done" in study.run().log

    study.configure({"a": SMALL | {"n": [20, 30]}}).run(SUMMARY)
    assert study.computed == 4
    assert_frame_equal(study.read().query("n == 30").reset_index(drop=True), first)

    (study.folder / "results/tables/mine.md").write_text("mine")
    study.configure({"b": SMALL, "c": SMALL | {"parameters": {"tau": 1.5}}}).run()
    assert study.computed == 4
    assert (
        set(study.read().scenario) == set(study.read("results/replicates").scenario) == {"b", "c"}
    )
    assert {path.stem for path in study.folder.glob("results/tables/*")} == {"b", "c", "mine"}
    assert "Type I error" in (study.folder / "results/tables/b.md").read_text()
    assert "Type I error" not in (study.folder / "results/tables/c.md").read_text()

    study.configure({"a": SMALL}).run(SUMMARY)
    assert study.computed == 0
    assert_frame_equal(study.read(), first)
    assert study.run(SUMMARY, "--forceall").computed == 4

    study.run()
    for scenarios in {"b": SMALL}, {"a": SMALL}:
        shutil.rmtree(study.folder / ".snakemake")
        study.configure(scenarios).run()
        assert f"### {next(iter(scenarios))}\n" in (study.folder / "results/report.md").read_text()

    study.run(SUMMARY, "--config", "replicates=90")
    more = study.read("results/replicates")
    assert len(more) == 360
    assert_frame_equal(more.query("replicate < 60").reset_index(drop=True), replicates)


def test_a_users_model_and_its_datasets(new_study):
    mine = SMALL | {"model": "my_models.py:fading_marker"}
    study = new_study().configure({"mine": mine, "a": SMALL}, keep_datasets="all").run()
    own = "scenario == 'mine' and method == 'ipcw_jackknife'"
    stored = study.read("results/replicates").query(own).iloc[75]
    drawn = deltac.draw_dataset(stored.cell, stored.replicate, study.folder)
    assert deltac.compare(**drawn).se == stored.se
    (file,) = study.folder.glob(f"results/datasets/{stored.cell}.*")
    kept = pd.read_parquet(file).query(f"replicate == {stored.replicate}")
    assert_frame_equal(kept.drop(columns="replicate").reset_index(drop=True), drawn)

    source = (study.folder / "config" / "my_models.py").rename(study.folder / "my_models.py")
    assert study.run(SUMMARY).computed == 0
    assert_frame_equal(deltac.draw_dataset(stored.cell, stored.replicate, study.folder), drawn)

    before = study.read()
    source.write_text(source.read_text().replace("0.2 + fade", "0.9 + fade"))
    assert study.run(SUMMARY).computed == 4
    assert (study.read().c_x != before.c_x).tolist() == [True] * 4 + [False] * 4
    edited = study.read("results/replicates").query(own).iloc[0]
    drawn = deltac.draw_dataset(edited.cell, edited.replicate, study.folder)
    assert deltac.compare(**drawn).se == edited.se


def test_a_fresh_clone_and_source_edits(tmp_path):
    """The copy has the committed results, and none of what git ignores."""
    ignored = shutil.ignore_patterns("cache", "replicates", "datasets", "__pycache__")
    for name in "src", "workflow", "config", "profiles", "results":
        shutil.copytree(ROOT / name, tmp_path / name, ignore=ignored)
    shutil.copy(ROOT / "Snakefile", tmp_path)
    study = Study(tmp_path)
    study.environment |= {
        "PYTHONPATH": str(tmp_path / "src"),
        "NUMBA_CACHE_DIR": str(tmp_path / "numba"),
    }
    assert (
        "simulate" in study.run("--dry-run").log
        and "simulate" in study.run("tables", "--dry-run").log
    )

    def edit(path, old, new):
        text = (tmp_path / path).read_text()
        assert old in text
        (tmp_path / path).write_text(text.replace(old, new))

    clusters = {"model": "two_phase_clusters", "clusters": 20, "methods": "cluster"}
    study.configure({"table2": SMALL | {"published_table": 2, "n": 100}, "auc": clusters}).run()
    before = study.read()
    assert len(before) == len(pd.read_csv(tmp_path / "results/tables/table2.csv")) == 4
    assert not (tmp_path / "results/tables/table1.csv").exists()

    edit("src/deltac/reporting/report.py", "# Simulation report", "# Another title")
    (tmp_path / "README.md").write_text("A doc")
    assert "Draw and test" not in study.run().log
    assert (tmp_path / "results/report.md").read_text().startswith("# Another title")

    # This kernel is only ever called from other files, which numba's own cache would not notice.
    edit("src/deltac/estimators/survival/sign_tree.py", "return total", "return total / 2")
    assert study.run(SUMMARY).computed == 4
    assert (study.read().c_x < before.c_x - 0.1).all()
