"""The committed results are what today's code gives, and they meet their targets."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from deltac.han2017.reproduction import published_numbers, reproduction
from deltac.han2017.tables import KEYS
from deltac.rendering import write_report, write_tables
from deltac.reporting import outputs
from deltac.simulation import engine
from deltac.study.config import read_config
from deltac.study.scenarios import expand
from deltac.study.store import read_settings
from tests.conftest import ROOT, load_yaml

RESULTS, CONFIG = ROOT / "results", ROOT / "config" / "config.yaml"
SUMMARY, AUC = (pd.read_parquet(RESULTS / f"{name}summary.parquet") for name in ("", "auc_"))


@pytest.fixture(scope="module")
def scenarios():
    return {each.name: each for each in expand(read_config(load_yaml(CONFIG)), [CONFIG])}


@pytest.fixture(scope="module")
def numbers():
    return reproduction(SUMMARY)


@pytest.mark.parametrize(
    "name, number", [("table1", 4), ("table3", 11), ("methods", 5), ("validity", 6), ("auc", 4)]
)
def test_a_cell_computed_again_gives_the_committed_numbers(scenarios, name, number):
    scenario = scenarios[name]
    cell, kind = scenario.cells[number], scenario.kind
    (truth,) = kind.truths([cell])
    computed = engine.run(cell, truth, range(scenario.replicates), scenario.analyses)
    summary = AUC if name == "auc" else SUMMARY
    rows = summary[(summary.scenario == name) & (summary.cell == cell.name)]
    assert json.loads(rows.settings.iloc[0])["constants"]["parameters"] == truth.parameters
    for row, columns in zip(rows.itertuples(), computed, strict=True):
        own = pd.DataFrame(columns).query("not failed")
        means = own.estimate.mean(), own.delta.mean(), own.se.mean(), own.truth.mean()
        assert (row.estimate, row.delta, row.mean_se, row.truth) == approx(means, abs=1e-7)
        rates = (own.pvalue < 0.05).mean(), own.truth.between(own.low, own.high).mean()
        # Another processor's last digits may move one replicate across a boundary.
        assert (row.reject_5_pct, row.coverage_pct) == approx(
            100 * np.array(rates), abs=101 / len(own)
        )


def test_the_report_and_the_tables_are_current(scenarios, tmp_path):
    files = {
        name: tmp_path / file for name, file in outputs.study_files(scenarios.values()).items()
    }
    summaries = [
        (AUC if each.kind.name == "auc" else SUMMARY).query("scenario == @each.name")
        for each in scenarios.values()
    ]
    profiles = pd.read_parquet(ROOT / outputs.PAPER_FILES["profiles"])
    write_report(summaries, profiles, files, read_settings(RESULTS / "summary.parquet")["versions"])
    for name, summary in zip(scenarios, summaries, strict=True):
        write_tables(summary, [tmp_path / file for file in outputs.table_files(name)])
    written = [*tmp_path.rglob("*.md"), *tmp_path.rglob("*.tex")]
    assert len(written) > 2 * len(scenarios)
    for path in written:
        assert path.read_text() == (ROOT / path.relative_to(tmp_path)).read_text()
    assert len(files["findings"].read_text().splitlines()) < 250


def test_the_readmes_figures_are_those_of_the_results(numbers):
    readme = " ".join((ROOT / "README.md").read_text().split())
    headline = SUMMARY.query("scenario == 'headline' and censoring_pct == 80")
    default = headline[headline.horizon_rule == "auto"]
    validity = SUMMARY.coverage_pct[SUMMARY.scenario == "validity"]
    clustered = AUC.coverage_pct[AUC.method == "cluster_jackknife"]
    for figure in (
        f"rejects {default.reject_5_pct.min():.0f}–{default.reject_5_pct.max():.0f}%",
        f"93–97% of the time in {validity.between(93, 97).sum()} of {len(validity)} cells",
        f"{(numbers.verdict == 'agrees').sum()} agree",
        f"{clustered.min():.1f}–{clustered.max():.1f}%",
    ):
        assert figure in readme


def test_every_published_number_has_a_verdict_by_the_rule(numbers):
    columns = [*KEYS, "quantity", "published"]
    assert numbers[columns].values.tolist() == published_numbers().values.tolist()
    assert len(numbers) == 690
    assert ((numbers.z.abs() <= 3) == (numbers.verdict == "agrees")).all()
    assert ((numbers.evidence != "") == (numbers.verdict == "paper_inconsistent")).all()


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
def test_mean_distance_from_the_paper(numbers, rows, c, rate):
    own = numbers.query(rows)
    distance = (own.published - own.reproduced).abs().groupby(own.quantity).mean()
    assert distance.filter(regex="^(c_|delta)").mean() <= c
    assert distance.filter(like="reject").mean() <= rate


def test_the_default_methods_hold_their_level_and_coverage():
    jackknife = SUMMARY[SUMMARY.method == "ipcw_jackknife"].set_index("scenario")
    assert jackknife.reject_5_pct["methods"].between(3.5, 6.5).sum() >= 39
    assert jackknife.coverage_pct["horizon"].min() >= 92.5
    validity = jackknife.coverage_pct["validity"]
    assert validity.between(93, 97).sum() >= 84 and validity.min() >= 91
    coverage = AUC.coverage_pct[AUC.method == "cluster_jackknife"]
    assert coverage.between(93, 97).mean() >= 0.9 and coverage.min() >= 92


def test_the_errata_config_starts_from_the_default_tables(scenarios):
    path = CONFIG.with_name("errata.yaml")
    tables = [each for each in expand(read_config(load_yaml(path)), [path]) if each.published_table]
    assert tables == [each for each in scenarios.values() if each.published_table]
