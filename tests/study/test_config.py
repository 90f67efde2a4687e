import json
import re
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from deltac.errors import ConfigError
from deltac.study.config import json_schema, read_config
from deltac.study.scenarios import expand
from tests.conftest import ROOT, load_yaml
from tests.study.running import SMALL, planned, save


def scenarios_of(values, files=()):
    return expand(read_config(values, files), files)


@pytest.mark.parametrize(
    "change, message",
    [
        ({"metods": []}, "scenarios.a.metods: unknown key. Did you mean 'methods'?"),
        (
            {"model": "treshold"},
            "scenarios.a.model: 'treshold' is unknown. Did you mean 'threshold'?",
        ),
        ({"model": "nowhere.py:f"}, "there is no file nowhere.py"),
        ({"methods": ["cluster"]}, "scenarios.a.methods: 'cluster' is unknown"),
        ({"parameters": {"taus": 1}}, "parameters.taus: unknown parameter. Did you mean 'tau'?"),
        ({"parameters": {"tau": "big"}}, "parameters.tau: 'big': give a number"),
        ({"parameters": {"rho": [0, 2]}}, "{'rho': 2.0}: The covariance is not positive definite"),
        ({"parameters": {"tau": "solve", "mu0": "solve"}}, "solve can find one parameter"),
        ({"censoring": {"exponential": [100]}}, "exponential.percent: 100: give a percentage"),
        ({"censoring": {"exponential": [0.4]}}, "write 40 for 0.4"),
        ({"censoring": {"exponentail": [10]}}, "Did you mean 'exponential'?"),
        ({"censoring": {"weibull": {"percent": 5, "shap": 1}}}, "Did you mean 'shape'?"),
        (
            {"censoring": {"weibull": {"percent": 5, "shape": 0}}},
            "censoring.weibull: shape must lie",
        ),
        ({"parameters": {"tau:1.5": None}}, "a space after each colon"),
        ({"censoring": {"exponential": 20, 50: None}}, "brackets around a list"),
        ({"n": [3]}, "scenarios.a.n: 3: give a whole number from 4"),
        ({"n": [10**7]}, "to 1,000,000"),
        ({"n": [50, 50]}, "list each value once"),
        ({"n": None}, "scenarios.a.n: this key is required"),
        ({"clusters": [50]}, "takes no such key"),
        ({"n": {"power": 80}}, "write {power: 0.8}"),
        ({"parameters": {"tau": {"solve": 3}}}, "write {solve: 0.03}"),
        ({"horizon": "last"}, "give a positive time, auto or none"),
        ({"measure": "auc", "horizon": "auto"}, "needs the time of the AUC"),
        ({"censoring": {"uniform": {"percent": 5, "scale": 1}}}, "either percent or scale"),
        ({"methods": [{"harrell_kang": {"draws": 9}}]}, "harrell_kang has no option 'draws'"),
        ({"methods": [{"harrell_bootstrap": {"draws": "many"}}]}, "give a number"),
        ({"methods": ["periods_any", {"periods_any": {}}]}, "list each value once"),
        ({"methods": [{"periods_any": {"name": "harrell_kang"}}, "harrell_kang"]}, "same name"),
        ({"name": "a <i> b"}, "drop the brackets"),
        ({"replicates": True}, "give a number"),
        ({"alphas": [5]}, "scenarios.a.alphas: 5: it must be less than 1"),
        ({"targets": ["x - z"]}, "returns no score 'z'"),
        ({"targets": ["x - x"]}, "give a score, such as x"),
        ({"targets": ["time"]}, "returns no score 'time'"),
        ({"targets": "x", "methods": "periods_any"}, "serves none of the targets"),
        ({"targets": ["x", "x - y"], "methods": "periods_any"}, "none of the methods estimates x"),
        ({"measure": "breir"}, "Did you mean 'brier'?"),
        ({"measure": "net_benefit", "horizon": 1}, "such as threshold: 0.2"),
        ({"threshold": 0.2}, "none of these takes a threshold"),
        ({"difference": 0.03}, "the model cohort"),
        ({"methods": [{"ipcw_jackknife": {"horizon": "late"}}]}, "a positive time, auto or none"),
        (
            {"cases": [{"n": 9}, {"nn": 9}]},
            "scenarios.a.cases[2].nn: unknown key. Did you mean 'n'",
        ),
        ({"cases": [{"replicates": 9}]}, "belongs to the whole scenario"),
        ({"cases": [{"n": 9}, {"parameters": {"taus": 1}}]}, "cases[2].parameters.taus: unknown"),
        ({"cases": [{"n": 30}, {}]}, "give the same cell"),
        ({"files": "absent.R"}, "files: there is no file absent.R"),
        ({"refit_cox": True}, "applies to ipcw_perturbation only"),
        ({"lagged_hazard": True}, "applies to ipcw_perturbation only"),
        ({"n": [10**6], "replicates": 10**7}, "the limits are"),
        (
            {"parameters": {name: list(range(1, 99)) for name in ("tau", "mu0", "rate")}},
            "20,000 cells",
        ),
    ],
)
def test_errors_name_the_key_the_value_and_the_fix(change, message):
    with pytest.raises(ConfigError, match=re.escape(message)):
        planned(**change)


@pytest.mark.parametrize(
    "name", ["../up", "a/b", "a\\b", ".hidden", "=cmd", "a{b}", "", "x" * 99, "a\n"]
)
def test_a_name_must_be_a_safe_file_name(name):
    with pytest.raises(ConfigError, match="also a file name"):
        planned(name)


def test_names_must_differ_by_more_than_case():
    with pytest.raises(ConfigError, match="only in case"):
        scenarios_of({"scenarios": {"a": SMALL, "A": SMALL}})


def test_two_models_of_one_name_cannot_share_a_scenario(tmp_path):
    (tmp_path / "mine.py").write_text("def threshold(u, x, y):\n    return u, x, y\n")
    with pytest.raises(ConfigError, match="the same name"):
        planned(model=["threshold", f"{tmp_path / 'mine.py'}:threshold"])


def test_a_parameter_is_text_or_a_number_throughout():
    save("m.py", "def mine(u, x, y, tau='late'):\n    return u, x, y")
    with pytest.raises(ConfigError, match="tau is a text in one place"):
        scenarios_of({"scenarios": {"a": SMALL, "b": SMALL | {"model": "m.py:mine"}}})


@pytest.mark.parametrize(
    "text, message",
    [
        ("scenarios:\n  a: {n: 5}\n  a: {n: 6}\n", "line 3: a is repeated"),
        ("scenarios:\n  a:\n    n: [050]\n", "line 3: .* Write 50 for 050"),
        ("seed: 0123\n", "line 1: .* Write 123 for 0123"),
        ("scenarios:\n  1.10: {}\n", 'line 2: .* Write "1.10"'),
        ("scenarios:\n  007: {}\n", 'line 2: .* Write "007"'),
        ("scenarios:\n  no: {}\n", 'line 2: .* Write "no"'),
        ("horizon: 1:30\n", "line 1: .* base 60"),
        ("seed: 1\nscenarios:\n  a: {n: [5}\n", "line 3: expected"),
        ("seed: 1\nscenarios:\n\ta: 1\n", "line 3: "),
        ("", "must hold keys"),
    ],
)
def test_yaml_that_would_be_misread(text, message):
    Path("c.yaml").write_text(text)
    with pytest.raises(ConfigError, match=message):
        read_config({}, ["c.yaml"])


def test_yaml_that_is_read_rightly():
    Path("c.yaml").write_text("scenarios: {'1.10': {n: [0.5, 0, '050']}, 1.5: {}, 2020: {a: no}}")
    assert read_config({"scenarios": {"a": SMALL}}, ["c.yaml"]).seed == 2017


def test_keys_ignore_spelling_and_follow_the_numbers():
    respelt = {"parameters": {"mu0": "2"}, "n": 30.0, "horizon": "none"}
    assert planned(**respelt).data_key == planned(replicates=99).data_key == planned().data_key
    assert planned(replicates=99).summary_key != planned().summary_key
    changes = [
        {},
        {"parameters": {"tau": 1}},
        {"horizon": "auto"},
        {"censoring": {"exponential": {"scale": 40}}},
        {"methods": [{"ipcw_perturbation": {"draws": 50, "name": "p"}}]},
        {"methods": [{"ipcw_perturbation": {"draws": 60, "name": "p"}}]},
        {"targets": ["x - y", "x"]},
    ]
    assert len({next(iter(planned(**change).by_key)) for change in changes}) == len(changes)


def test_cases_override_the_scenario_and_keep_the_grids_data():
    cases = [{"n": 150}, {"n": [20, 300], "censoring": {"uniform": 30}, "parameters": {"rho": 0.5}}]
    cells = planned(parameters={"tau": 2}, censoring={"exponential": 40}, cases=cases).cells
    assert [(c.n, c.censoring, c.parameters["rho"], c.parameters["tau"]) for c in cells] == [
        (150, "exponential", 0, 2),
        (20, "uniform", 0.5, 2),
        (300, "uniform", 0.5, 2),
    ]
    assert cells[0] in planned(parameters={"tau": 2}, n=[100, 150]).cells


def test_cells_that_differ_in_their_measure_share_their_data_but_not_their_name():
    settings = {"measure": "all", "threshold": [0.1, 0.2], "methods": "ipcw_jackknife"}
    cells = planned(**settings, horizon=1, censoring={}).cells
    assert len({cell.stream() for cell in cells}) == 1
    assert len({cell.name for cell in cells}) == len(cells) == 8


def test_the_paper_has_76_cells_in_both_configs():
    tables = [
        [each for each in scenarios_of(load_yaml(ROOT / "config" / name)) if each.published_table]
        for name in ("config.yaml", "errata.yaml")
    ]
    assert len({cell.stream() for each in tables[0] for cell in each.cells}) == 76
    assert tables[0] == tables[1]


@pytest.mark.parametrize("file", sorted((ROOT / "config" / "examples").glob("*.yaml")))
def test_the_examples_are_valid(file):
    assert scenarios_of(load_yaml(file), [file])


def test_the_schema_for_editors_is_current():
    stored = json.loads((ROOT / "workflow" / "schemas" / "config.schema.json").read_text())
    assert stored == json_schema()


@pytest.mark.parametrize("file", sorted((ROOT / "config").rglob("*.yaml")))
def test_the_schema_admits_the_configs_and_no_misspelt_key(file):
    validator, config = Draft202012Validator(json_schema()), load_yaml(file)
    validator.validate(config)
    assert not validator.is_valid(config | {"replicate": 5})
