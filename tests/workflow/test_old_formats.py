"""Folders that earlier releases made open whole, draw the same data and run again.

format_1 is from version 0.1, with a shortened manifest. format_2 is from 0.2, without most of its
tables, figures and logs.
"""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import deltac
from tests.workflow.conftest import Study

LABELS = ["scenario", "method", "n", "censoring_pct"]


@pytest.fixture(params=["format_1", "format_2"])
def old(request, tmp_path, monkeypatch):
    folder = shutil.copytree(Path(__file__).parent / request.param, tmp_path / "old")
    monkeypatch.chdir(folder)
    return Study(folder)


def stored_datasets():
    for file in Path("results/datasets").iterdir():
        data = pd.read_parquet(file)
        cells = data.pop("cell") if "cell" in data else [file.name.split(".")[0]] * len(data)
        for cell, own in data.groupby(pd.Series(cells)):
            yield cell, own.drop(columns="replicate").reset_index(drop=True)


def test_it_draws_the_same_data_until_its_model_is_edited(old):
    datasets = dict(stored_datasets())
    assert set(old.read().cell) <= set(datasets)
    for cell, stored in datasets.items():
        assert_frame_equal(deltac.draw_dataset(cell, 0), stored)
    model = Path("config/my_models.py")
    model.write_text(model.read_text().replace("0.2 +", "0.3 +"))
    with pytest.raises(deltac.InputError, match="changed since the run"):
        deltac.draw_dataset(old.read().query("scenario == 'own'").cell.iloc[0], 0)


def test_it_runs_again_to_the_same_numbers_and_keeps_only_the_users_files(old):
    summary = old.read()
    files = sorted(Path("results/replicates").rglob("[!+]*.parquet"))
    replicates = pd.concat(map(pd.read_parquet, files)).query("scenario != 'clusters'")
    mine = shutil.copy(files[0], Path("results") / "datasets" / f"KEEP_{files[0].name}")
    before = {name for name in old.files() if "replicates/" in name or "figures/" in name}

    assert "Nothing to be done" in old.run().run("--dry-run").log
    assert (
        mine.exists() and before.isdisjoint(old.files()) and not Path("results/.records").exists()
    )
    estimates = ["c_x", "c_y", "delta", "true_c_x", "true_c_y"]
    same = [*LABELS, *estimates, "limit_c_x", "censoring_scale"]
    assert_frame_equal(old.read()[same], summary[same], rtol=1e-9)
    assert (
        old.read()
        .query("scenario == 'built_in'")
        .cell.equals(summary.query("scenario == 'built_in'").cell)
    )

    def in_order(rows):
        same = [*LABELS, "replicate", "c_x", "c_y", "delta", "se"]
        return rows.sort_values(["scenario", "method", "replicate"], kind="stable")[
            same
        ].reset_index(drop=True)

    again = old.read("results/replicates").query("scenario != 'clusters'")
    assert_frame_equal(in_order(again), in_order(replicates), rtol=1e-9)


def test_a_study_of_aucs_alone_replaces_it(old):
    clusters = {"model": "two_phase_clusters", "clusters": [4, 30], "methods": "cluster_jackknife"}
    old.configure({"a": clusters}, replicates=60).run()
    assert not [name for name in old.files() if "own" in name or "built_in" in name]
    assert old.read().empty and old.read("results/auc_summary.parquet").failed[0] > 0
    assert "Harrell" not in Path("results/report.md").read_text()
