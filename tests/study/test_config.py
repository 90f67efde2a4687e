import json
import re

import pytest
from jsonschema import Draft202012Validator

from deltac.errors import ConfigError
from deltac.study.config import json_schema, read_config
from deltac.study.plan import Plan
from deltac.study.scenarios import expand
from tests.conftest import ROOT, load_yaml

GOOD = {
    "model": "threshold",
    "censoring": {"exponential": [0, 40]},
    "n": [50],
    "methods": ["harrell_kang"],
}


def plan_of(values, files=()):
    config = read_config(values, files)
    return Plan(expand(config, files), config.keep_datasets)


def with_scenario(name="a", **changes):
    return plan_of({"scenarios": {name: GOOD | changes}})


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
        ({"censoring": {"weibull": {"percent": 5, "shape": 0}}}, "shape must lie"),
        ({"parameters": {"tau:1.5": None}}, "a space after each colon"),
        ({"censoring": {"exponential": 20, 50: None}}, "brackets around a list"),
        ({"n": [3]}, "scenarios.a.n: 3: it must be greater than or equal to 4"),
        ({"n": [10**7]}, "less than or equal to 1000000"),
        ({"n": [50, 50]}, "list each value once"),
        ({"n": None}, "scenarios.a.n: this key is required"),
        ({"clusters": [50]}, "takes no such key"),
        ({"replicates": True}, "give a number"),
        ({"alphas": [5]}, "scenarios.a.alphas: 5: it must be less than 1"),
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
        with_scenario(**change)


@pytest.mark.parametrize(
    "name", ["../up", "a/b", "a\\b", ".hidden", "=cmd", "a{b}", "", "x" * 99, "a\n"]
)
def test_a_name_must_be_a_safe_file_name(name):
    with pytest.raises(ConfigError, match="also a file name"):
        with_scenario(name)


def test_names_must_differ_by_more_than_case():
    with pytest.raises(ConfigError, match="only in case"):
        plan_of({"scenarios": {"a": GOOD, "A": GOOD}})


def test_two_models_of_one_name_cannot_share_a_scenario(tmp_path):
    (tmp_path / "mine.py").write_text("def threshold(u, x, y):\n    return u, x, y\n")
    with pytest.raises(ConfigError, match="the same name"):
        with_scenario(model=["threshold", f"{tmp_path / 'mine.py'}:threshold"])


def test_a_repeated_key(tmp_path):
    (tmp_path / "c.yaml").write_text("scenarios:\n  a: {n: 5}\n  a: {n: 6}\n")
    with pytest.raises(ConfigError, match="line 3: a is repeated"):
        read_config({}, [tmp_path / "c.yaml"])


@pytest.mark.parametrize(
    "body, message",
    [
        ("return u, x", "must return (time, x, y)"),
        ("return -u, x, y", "time of zero or more"),
        ("return u, x - x.mean(), y", "uniforms alone"),
        ("return u, x, z", "line 2: NameError"),
        ("return u, (", "SyntaxError"),
    ],
)
def test_a_users_model_is_tried_first(tmp_path, body, message):
    (tmp_path / "m.py").write_text(f"def mine(u, x, y):\n    {body}\n")
    with pytest.raises(ConfigError, match=re.escape(message)):
        with_scenario(model=f"{tmp_path}/m.py:mine")


def keys(plan):
    return sorted(part.key for batch in plan.batches.values() for part in batch)


def test_keys_ignore_names_order_and_spelling():
    respelt = {
        "parameters": {"mu0": 2},
        "censoring": {"exponential": [40.0], "uniform": [0]},
        "n": 50,
    }
    assert keys(with_scenario("other", **respelt)) == keys(with_scenario())
    assert set(keys(with_scenario(replicates=5000))) < set(keys(with_scenario(replicates=12_000)))
    assert not set(keys(with_scenario(parameters={"tau": 1}))) & set(keys(with_scenario()))


def test_a_huge_cell_spreads_over_many_jobs():
    assert len(with_scenario(censoring={}, n=500, replicates=10**7).batches) > 32


def test_the_paper_has_76_cells_each_computed_once():
    plan = plan_of(load_yaml(ROOT / "config" / "config.yaml"))
    parts = [part for batch in plan.published_batches for part in plan.batches[batch]]
    assert len({part.cell.stream() for part in parts}) == 76
    assert sum(len(part.replicates) for part in parts) == 380_000 + 210_000


@pytest.mark.parametrize("file", sorted((ROOT / "config" / "examples").glob("*.yaml")))
def test_the_examples_are_valid(file):
    assert plan_of(load_yaml(file), [file]).batches


def test_the_schema_for_editors_is_current():
    stored = json.loads((ROOT / "workflow" / "schemas" / "config.schema.json").read_text())
    assert stored == json_schema()


@pytest.mark.parametrize("file", sorted((ROOT / "config").rglob("*.yaml")))
def test_the_schema_admits_the_configs_and_no_misspelt_key(file):
    validator, config = Draft202012Validator(json_schema()), load_yaml(file)
    validator.validate(config)
    assert not validator.is_valid(config | {"replicate": 5})
