"""The numbers follow what a user's model, law or method does, whatever it reads."""

import re
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from pytest import approx

import deltac
from deltac.errors import ConfigError, DeltacError
from deltac.simulation.kinds import NUMBERS
from deltac.study.blocks import Block
from deltac.study.replicates import write_block
from deltac.study.truths import write_truths
from tests.conftest import ROOT, load_yaml
from tests.study.running import planned, run, save, table_of

NOISY = "def mine(u, x, y):\n    return u, NOISE * x - u, y - u"
QUICK = {"censoring": {}, "methods": "harrell_kang"}


@pytest.mark.parametrize(
    "body, message",
    [
        ("return u, x", "must return (time, x, y)"),
        ("return {'time': u, 'x': x}", "returns no score 'y'"),
        ("return -u, x, y", "time of zero or more"),
        ("return u, x, y[:3]", "one y for each subject"),
        ("return dict(time=u, x=x, y=y, weights=-x)", "weight of zero or more"),
        ("return u, x, z", "NameError at m.py, line 3"),
        ("return u, (", "SyntaxError"),
        ("return u, x, np.random.rand(len(u))", "no other random numbers"),
        ("return u, x, np.random.default_rng(1).random(len(u))", "no other random numbers"),
        (
            "return dict(time=u, x=x, y=np.random.default_rng(1).random(len(u)), cluster=u // 0.1)",
            "no other random numbers",
        ),
    ],
)
def test_a_model_is_tried_first(body, message):
    save("m.py", f"def mine(u, x, y):\n    {body}")
    with pytest.raises(ConfigError, match=re.escape(message)):
        planned(model="m.py:mine")


@pytest.mark.parametrize(
    "text, message",
    [
        ("def f(time, event):\n    pass", "must take (time, event, x)"),
        ("def f(time, event, x):\n    pass", "takes one score, but no target is one"),
        ("def f(time, event, x, y, age):\n    pass", "needs age"),
    ],
)
def test_a_methods_arguments_are_checked_first(text, message):
    save("m.py", text)
    with pytest.raises(ConfigError, match=re.escape(message)):
        planned(methods="m.py:f")


def test_equal_files_that_read_different_data_or_helpers():
    for folder, noise in ("one", "0.1"), ("two", "3"):
        save(f"{folder}/helper.py", f"NOISE = {noise}")
        save(f"{folder}/m.py", f"from helper import NOISE\n{NOISY}")
    one, two = (run(name, model=f"{name}/m.py:mine", **QUICK).summary for name in ("one", "two"))
    assert one.cell[0] != two.cell[0]
    assert one.c_x[0] > 0.9 > 0.7 > two.c_x[0] and one.true_c_x[0] > 0.9 > 0.7 > two.true_c_x[0]


def test_a_model_saved_during_a_run_stores_nothing():
    save("m.py", f"NOISE = 1\n{NOISY}")
    scenario = planned(model="m.py:mine", **QUICK)
    write_truths(scenario, "truths.json")
    block = Path(f"{Block(range(9), tuple(scenario.by_key)).name}.parquet")
    save("m.py", f"NOISE = 5\n{NOISY}")
    for planned_as in scenario, planned(model="m.py:mine", **QUICK):  # here, or on a cluster's node
        with pytest.raises(DeltacError, match="changed during the run"):
            write_block(planned_as, "truths.json", block)
    assert not block.exists()


def test_a_model_saved_during_a_job_stores_nothing():
    edit = "if len(u) == 31: open(__file__, 'a').write('#')"
    save("m.py", f"def mine(u, x, y):\n    {edit}\n    return u, x, y")
    with pytest.raises(DeltacError, match="changed during the run"):
        write_truths(planned(model="m.py:mine", n=31, **QUICK), "truths.json")
    assert not Path("truths.json").exists()


def test_a_median_split_is_drawn_again_as_it_was_analysed():
    save("m.py", "def mine(u, x, y):\n    x -= u\n    return u, x > np.median(x), y - u")
    stored = run(model="m.py:mine").replicates.query("method == 'harrell_kang'").iloc[75]
    drawn = deltac.draw_dataset(stored.cell, stored.replicate)
    assert drawn.x.sum() == 15
    assert deltac.compare(**drawn, method="harrell_kang").se == stored.se

    kept = pd.read_parquet("results/datasets/a.parquet").set_index(["cell", "replicate"])
    kept = kept.sort_index().loc[stored.cell, 2].reset_index(drop=True)
    assert_frame_equal(kept, deltac.draw_dataset(stored.cell, 2))

    save("m.py", "def mine(u, x, y):\n    return u, x, y")
    with pytest.raises(deltac.InputError, match="changed since the run"):
        deltac.draw_dataset(stored.cell, 0)


def test_a_model_that_changes_its_arguments_still_solves():
    body = "x *= noise\n    x -= u\n    return u, x, y - u"
    save("m.py", f"def mine(u, x, y, noise=2.0, label='a'):\n    {body}")
    parameters = {"noise": "solve", "label": "other"}
    summary, replicates, _ = run(model="m.py:mine", parameters=parameters, **QUICK)
    assert summary.param_noise[0] == approx(1, abs=1e-3)
    assert set(replicates.param_label) == {"other"}


@pytest.mark.parametrize("method", ["ipcw_jackknife", "harrell_kang", "ipcw_perturbation"])
def test_a_wrapper_of_compare_gives_the_built_in_numbers(method):
    call = f"deltac.compare(time, event, x, y, '{method}', horizon, seed=seed)"
    save("m.py", f"import deltac\ndef mine(time, event, x, y, horizon, seed):\n    return {call}")
    settings = {"censoring": {"exponential": 60}, "horizon": ["none", "auto"], "n": 60}
    summary, replicates, _ = run(methods=[method, "m.py:mine"], **settings)
    for table, columns in (replicates, NUMBERS), (summary, summary.loc[:, "failed":"true_delta"]):
        built_in, mine = (
            table.loc[table.method == name, list(columns)].reset_index(drop=True)
            for name in (method, "mine")
        )
        assert_frame_equal(mine, built_in, check_exact=True)


def test_an_exception_is_a_failed_replicate_and_options_reach_their_method(capsys):
    body = "if event[0]: raise KeyError('no luck')\n    time[:] = 0\n    return {'pvalue': p}"
    save("m.py", f"def mine(time, event, x, y, p=0.5):\n    {body}")
    methods = ["m.py:mine", {"m.py:mine": {"p": 0.01}}, "harrell_kang"]
    summary, replicates, _ = run(methods=methods, censoring={"uniform": 50})
    assert summary.method.tolist() == ["mine", "mine(p=0.01)", "harrell_kang"]
    assert summary.reject_5_pct.tolist()[:2] == [0, 100]
    raised = sum(deltac.draw_dataset(summary.cell[0], k).event[0] for k in range(60))
    assert summary.failed.tolist() == [raised, raised, 0] and 0 < raised < 60
    assert summary.first_error[0] == "KeyError at m.py, line 3: 'no luck'"
    assert f"mine failed in {raised} of 60 replicates. First: KeyError" in capsys.readouterr().err
    assert replicates.error.notna().equals(replicates.failed)


def test_a_law_and_a_method_get_the_columns_that_they_name():
    save(
        "m.py",
        "def model(u, x, y, v):\n"
        "    return dict(time=u, x=x, y=y, site=np.where(v < .5, 'a', 'b'))\n"
        "def law(u, site, v, late=2.0):\n    return np.where(site == 'a', u * v, late)\n"
        "def test(time, event, x, y, site):\n    return {'pvalue': event[site == 'b'].mean()}",
    )
    censoring = {"m.py:law": {"scale": 1}}
    summary, replicates, _ = run(
        model="m.py:model", censoring=censoring, methods="m.py:test", n=400
    )
    assert (replicates.pvalue == 1).all()
    assert summary.censoring_pct[0] == approx(100 * 0.5 * 0.75, abs=0.2)  # P(uv < t) is ¾
    drawn = pd.concat(deltac.draw_dataset(summary.cell[0], k) for k in range(10))
    assert 1 - drawn.event.mean() == approx(0.375, abs=4 * 0.5 / np.sqrt(4000))


def test_the_shipped_methods_error_is_close_to_its_literal_jackknife():
    method = runpy.run_path(ROOT / "config" / "examples" / "my_methods.py")["gonen_heller"]
    rng, n = np.random.default_rng(0), 200
    x, y = rng.normal(size=(2, n))
    data = rng.exponential(np.exp(-x - y / 2)), rng.random(n) < 0.7, x, y
    left_out = [method(*(np.delete(column, k) for column in data)) for k in range(n)]
    jackknife = np.std([each["c_x"] - each["c_y"] for each in left_out]) * np.sqrt(n - 1)
    assert method(*data)["se"] == approx(jackknife, rel=0.1)


@pytest.mark.parametrize("measure", ["c", "auc"])
def test_a_cohort_has_its_own_estimate_as_the_truth(measure):
    cohort = pd.read_csv(ROOT / "examples" / "simulated_cohort.csv")
    cohort.assign(died=cohort.died.map({0: "alive", 1: "dead"})).to_csv("c.csv", index=False)
    columns = {"time": "years", "event": "died", "x": "early_marker", "y": "weak_marker"}
    settings = {"model": "cohort", "censoring": {}, "methods": "ipcw_jackknife", "horizon": 3}
    settings |= {"parameters": {"file": "c.csv", "event_value": "dead", **columns}}
    (row,) = run(**settings, n=400, measure=measure).summary.itertuples()
    own = deltac.compare(*(cohort[name] for name in columns.values()), horizon=3, measure=measure)
    assert [row.true_c_x, row.true_c_y] == approx([own.c_x, own.c_y], abs=1e-9)
    assert abs(row.bias) < 4 * row.bias_mcse
    assert deltac.draw_dataset(row.cell, 3).time.isin(cohort.years).all()

    before = planned(**settings).data_key
    Path("c.csv").write_text(Path("c.csv").read_text().replace("dead", "alive", 1))
    assert planned(**settings).data_key != before


def test_the_manuals_own_method_law_and_cohort():
    def blocks(page, language):
        text = (ROOT / "docs" / page).read_text()
        return re.findall(rf"^```{language}\n(.*?)^```", text, re.S | re.M)

    Path("my.py").write_text("\n".join(blocks("own-methods.md", "python")))
    cohort = pd.read_csv(ROOT / "examples" / "simulated_cohort.csv")
    cohort.rename(columns={"early_marker": "marker", "weak_marker": "age"}).to_csv("pilot.csv")
    scenarios = load_yaml("".join(blocks("own-methods.md", "yaml") + blocks("planning.md", "yaml")))
    summary = run(**scenarios.pop("mine")).summary
    assert summary.mean_horizon.tolist()[:3] == approx([np.nan, 1, 2], nan_ok=True)
    summary = run(**scenarios.pop("estimators")).summary
    assert (
        summary.failed.sum() == 0 and summary.groupby(["cell", "target"]).truth.nunique().max() == 1
    )
    assert [planned(**each).cells[-1].target_power for each in scenarios.values()] == [0.8, 0.8]


def test_a_model_that_censors_is_not_captioned_as_uncensored():
    save("m.py", "def mine(u, x, y, v):\n    return dict(time=u, x=x, y=y, event=v < 0.7)")
    summary = run(model="m.py:mine", **QUICK).summary
    assert summary.own_censoring_pct[0] == approx(30, abs=0.1)
    assert "the model's own censoring; 30% censored" in table_of() and "no cens" not in table_of()


def test_a_pilot_gives_the_size_for_a_named_difference():
    cohort = pd.read_csv(ROOT / "examples" / "simulated_cohort.csv")
    columns = {"time": "years", "event": "died", "x": "early_marker", "y": "weak_marker"}
    parameters = {"file": str(ROOT / "examples" / "simulated_cohort.csv"), **columns}
    settings = {"model": "cohort", "censoring": {}, "methods": "ipcw_jackknife", "horizon": 5}
    settings |= {"parameters": parameters, "difference": 0.08, "replicates": 2000}
    (row,) = run(**settings, n={"power": 0.8}).summary.itertuples()
    se = deltac.compare(*(cohort[name] for name in columns.values()), horizon=5).se
    assert row.n == approx(len(cohort) * (2.8016 * se / 0.08) ** 2, rel=0.1)
    assert (row.truth, row.true_c_x - row.true_c_y) == approx((0.08, 0.08))
    assert row.power_pct == approx(80, abs=4) and abs(row.bias) < 4 * row.bias_mcse


def test_a_methods_own_horizon_is_noticed():
    save(
        "m.py",
        "import deltac\n"
        "def own(time, event, x, y): return deltac.compare(time, event, x, y, horizon=0.5)\n"
        "def usual(time, event, x, y): return deltac.compare(time, event, x, y)\n"
        "def never(time, event, x, y): raise ValueError('no')",
    )
    summary = run(horizon="auto", methods=["m.py:own", "m.py:usual", "m.py:never"]).summary
    rows = summary.set_index("method")
    assert set(rows.index[rows.own_horizon]) == {"own"} and rows.truth["never"].isna().all()


def test_a_built_in_law_takes_only_the_columns_that_it_means():
    model = "def m(u, v, bins=4):\n    np.zeros(bins)\n    return {'time': u, 'risk': v - u, EXTRA}"
    settings = {"model": "m.py:m", "targets": "risk", "methods": "harrell_jackknife"}
    found = []
    for extra in "", "'u': v":
        save("m.py", model.replace("EXTRA", extra))
        found.append(run(**settings).summary.estimate.tolist())
    assert found[0] == found[1]
    with pytest.raises(ConfigError, match="no column x to act on"):
        planned(**settings, censoring={"score_dependent": 50})


def returning(text, **changes):
    imports = "from types import SimpleNamespace\nimport deltac"
    save("m.py", f"{imports}\ndef f(time, event, x, y):\n    return {text}")
    return run(**QUICK | {"methods": "m.py:f"} | changes)


def test_a_pvalue_of_none_is_a_failure():
    summary, replicates, _ = returning("{'estimate': 0, 'pvalue': 0.01 if x[0] > x[1] else None}")
    assert 0 < summary.failed[0] == replicates.pvalue.isna().sum()


def test_further_numbers_overwrite_nothing():
    names = ["unseen", "true_delta", "replicate", "rate"]
    summary, replicates, _ = returning(
        repr(dict.fromkeys([*names, "n_covered"], 7) | {"pvalue": 1})
    )
    assert replicates.replicate.tolist() == list(range(60)) and abs(summary.true_delta[0]) < 1
    assert (summary[[*(f"returned_{name}" for name in names), "n_covered"]] == 7).all(axis=None)


@pytest.mark.parametrize(
    "text, message",
    [
        ("{'estimate': 0, 'ci': (-1, 1)}", "ends as low and high"),
        ("SimpleNamespace(estimate=0, p_value=1)", "Call it 'pvalue'"),
        ("deltac.compare(time, event, x, y, horizon=0.5)", "estimates c, but"),
        ("{'estimate': 0, 'horizon': 0.2}", "another horizon than 0.5"),
    ],
)
def test_a_result_that_would_be_misjudged(text, message):
    with pytest.raises(ConfigError, match=message):
        returning(text, measure="auc", horizon=0.5)


def test_a_method_that_cannot_serve_a_measure_is_refused_before_the_run():
    with pytest.raises(ConfigError, match="harrell_kang serves the C index only"):
        planned(measure=["c", "auc"], horizon=0.5)


def test_the_slope_of_true_risks_that_round_to_one():
    model = "def m(u, v):\n    return {'time': -np.log(u) * v**3, 'x': -np.expm1(-(v**-3))}"
    save("m.py", model)
    settings = {"model": "m.py:m", "targets": "x", "methods": "ipcw_jackknife", "censoring": {}}
    summary = run(**settings, measure="calibration_slope", horizon=1, replicates=3).summary
    assert summary.truth[0] == approx(1, abs=0.005)
