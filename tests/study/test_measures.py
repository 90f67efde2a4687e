"""The summary's columns equal their definitions over the stored replicates."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import deltac
from deltac.errors import ConfigError
from tests.study.running import run, save, table_of


def mean_and_error(values):
    return approx([values.mean(), values.astype(float).sem()], nan_ok=True)


@pytest.mark.parametrize("horizon", [None, "auto"])
def test_measures_and_contrasts_over_several_blocks(horizon):
    design = {"parameters": {"tau": 0.4}, "censoring": {"exponential": 80}, "n": 20}
    summary, replicates, contrasts = run(
        **design, horizon=horizon, replicates=5300, alphas=0.01, seconds_a_dataset=0.01
    )
    each = {}
    for row in summary.itertuples():
        own = replicates[replicates.method == row.method].set_index("replicate")
        assert own.failed.equals(own.pvalue.isna())
        assert (row.replicates, row.failed) == (5300, own.failed.sum()) and row.failed > 0
        own = own[~own.failed]
        error, rejected = own.delta - own.true_delta, own.pvalue < 0.05
        each[row.method] = definitions = {
            **{name: own[name] for name in ("c_x", "c_y", "delta")},
            "bias": error,
            "mse": error**2,
            "mean_se": own.se,
            "reject_1_pct": 100 * (own.pvalue < 0.01),
            "reject_5_pct": 100 * rejected,
            "power_pct": 100 * (rejected & (own.delta * own.true_delta > 0)),
            "wrong_direction_pct": 100 * (rejected & (own.delta * own.true_delta < 0)),
            "coverage_pct": 100 * own.true_delta.between(own.low, own.high),
        }
        for name, values in definitions.items():
            assert [getattr(row, name), getattr(row, f"{name}_mcse")] == mean_and_error(values)
        # Morris, White and Crowther's Table 6.
        count, model_se, variance = len(own), np.sqrt((own.se**2).mean()), (own.se**2).var()
        ratio = model_se / error.std()
        ratio_error = ratio * np.sqrt(variance / (4 * count * model_se**4) + 1 / (2 * (count - 1)))
        assert [row.empirical_se, row.estimate_sd] == approx([error.std(), own.estimate.std()])
        assert [row.model_se, row.se_ratio, row.se_ratio_mcse] == approx(
            [model_se, ratio, ratio_error]
        )
        spread = [own.horizon.std(), *own.horizon.quantile([0.1, 0.9])]
        assert [row.horizon_sd, row.horizon_p10, row.horizon_p90] == approx(spread, nan_ok=True)
        assert own.estimate.equals(own.delta) and own.truth.equals(own.true_delta)
        means = own[["true_c_x", "true_delta", "horizon", "unseen"]].mean().tolist()
        found = [row.true_c_x, row.true_delta, row.mean_horizon, row.unseen_pct / 100]
        assert found == approx(means, nan_ok=True)
        assert row.horizon_rule == (horizon or "none") and np.isnan(row.horizon)

    (pair,) = contrasts.to_dict("records")
    for name in "reject_5_pct", "coverage_pct", "bias", "mse":
        paired = (each[pair["method"]][name] - each[pair["reference"]][name]).dropna()
        assert [pair[name], pair[f"{name}_mcse"]] == mean_and_error(paired)
        assert pair["replicates"] == len(paired)


def test_a_true_null_has_no_power_and_a_closing_date_leaves_pairs_unseen():
    summary = run(censoring={"end_of_study": 50}, n=2000, horizon=["none", 0.3]).summary
    whole, early = (summary[summary.horizon_rule == rule] for rule in ("none", "fixed"))
    assert whole.null_holds.all() and whole.power_pct.isna().all()
    assert whole.unseen_pct.tolist() == approx([25, 25], abs=0.2)  # both of a pair outlast it
    assert (early.unseen_pct < 0.5).all() and (early.power_pct > 99).all()


def test_the_period_tests_have_nulls_of_their_own():
    settings = {"methods": ["periods_any", "periods_change"], "n": 300, "horizon": "auto"}
    settings |= {"censoring": {"exponential": 50}}
    alike = run(**settings, model="bivariate_normal", parameters={"sigma2_sq": [1, 2]}).summary
    assert alike.null_holds.tolist()[:3] == [True, True, False] and set(alike.tests) == {"periods"}
    changing = run(**settings).summary
    assert not changing.null_holds.any() and (changing.power_pct > 90).all()


def test_a_solved_difference_and_sample_size():
    design = {"model": "bivariate_normal", "censoring": {"trial": 30}, "methods": "ipcw_jackknife"}
    design |= {"parameters": {"sigma2_sq": {"solve": 0.08}}, "horizon": 0.5}
    (row,) = run(**design, n={"power": 0.8}, replicates=4000).summary.itertuples()
    assert row.true_delta == approx(0.08, abs=2e-4)
    assert row.power_pct == approx(80, abs=3) and row.target_power == 0.8
    curve = pd.DataFrame(json.loads(row.power_curve))
    assert curve.power.is_monotonic_increasing and 0 < row.n_mcse < 0.03 * row.n
    assert np.interp(row.n, curve.n, curve.power) == approx(80, abs=3)
    assert len(deltac.draw_dataset(row.cell, 0)) == row.n


def test_no_size_is_solved_for_equal_scores():
    with pytest.raises(ConfigError, match="no true difference"):
        run(n={"power": 0.8})


def test_a_method_with_only_a_pvalue():
    save("m.py", "def coin(time, event, x, y, rng):\n    return {'pvalue': rng.random()}")
    summary, replicates, contrasts = run(methods="m.py:coin", censoring={}, parameters={"tau": 2})
    (row,) = summary.itertuples()
    assert contrasts.empty and "mse_mcse" in contrasts
    assert row.failed == 0 and replicates.pvalue.nunique() == 60
    assert row.power_pct == row.reject_5_pct == approx(100 * (replicates.pvalue < 0.05).mean())
    assert np.isnan([row.coverage_pct, row.bias, row.wrong_direction_pct]).all()


def test_many_lines_are_summarised_a_window_at_a_time_whatever_their_blocks():
    save(
        "m.py",
        "def mine(time, event, x, y):\n    return {'pvalue': time[:, 0] % 1, 'delta': x[:, 0]}",
    )
    methods = ["harrell_jackknife", {"m.py:mine": {"batch": True, "name": "mine"}}]
    settings = {"censoring": {}, "n": list(range(10, 17)), "replicates": 37_000, "methods": methods}
    summary, replicates, contrasts = run(**settings)
    fine = replicates[~replicates.failed].assign(error=lambda rows: rows.estimate - rows.truth)
    errors = fine.groupby(["n", "method"]).error
    assert summary.bias.tolist() == approx(errors.mean().tolist())
    assert summary.bias_mcse.tolist() == approx(errors.sem().tolist())
    wide = fine.pivot(index=["n", "replicate"], columns="method", values="error")
    assert contrasts.bias.tolist() == approx(
        (wide.harrell_jackknife - wide.mine).groupby("n").mean().tolist()
    )


def test_the_table_tells_the_spread_of_the_errors_from_that_of_the_estimates():
    run(horizon="auto", censoring={"exponential": 80})
    assert (
        "SD of errors" in table_of() and "Horizon used" in table_of() and "Emp." not in table_of()
    )
    run(horizon=0.5)
    assert "Emp. SE" in table_of() and "Horizon used" not in table_of()


def test_a_method_may_have_a_horizon_of_its_own():
    methods = ["ipcw_jackknife", {"ipcw_jackknife": {"horizon": "auto"}}]
    mixed, automatic = run(methods=methods).summary, run(methods=methods[0], horizon="auto").summary
    assert mixed.horizon_rule.tolist() == ["none", "auto"] * 2
    for name in "truth", "bias", "coverage_pct":
        assert mixed[name][1::2].tolist() == automatic[name].tolist()
