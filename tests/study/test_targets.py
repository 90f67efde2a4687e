"""Any score or difference, by any measure and method, is judged against its own truth."""

import shutil

import numpy as np
import pytest
from pytest import approx
from scipy.integrate import quad
from scipy.stats import norm

import deltac
from deltac.errors import ConfigError
from tests.conftest import ROOT
from tests.study.running import run, save, table_of

# The times are in the order of u, so a normal score's C index is 1/2 + arcsin(ρ)/π.
SCORES = """
from scipy.special import ndtri
def three(u, a, b, c):
    signal = -ndtri(u)
    return dict(time=u, x=signal + ndtri(a), y=signal + 2 * ndtri(b), z=signal + 3 * ndtri(c))
"""
TRUE_C = {
    k: 0.5 + np.arcsin((1 + sd**2) ** -0.5) / np.pi for k, sd in zip("xyz", (1, 2, 3), strict=True)
}
THREE = {"model": "m.py:three", "targets": ["x", "z", "x - z"], "censoring": {"exponential": 30}}


def run_method(body, arguments="time, event, x, y", **changes):
    save("m.py", f"import deltac\ndef mine({arguments}):\n    {body}")
    return run(**{"methods": "m.py:mine", "censoring": {}} | changes)


def test_each_target_has_its_truth_and_the_librarys_numbers():
    save("m.py", SCORES)
    summary, replicates, contrasts = run(**THREE, n=80)
    expected = [TRUE_C["x"], TRUE_C["z"], TRUE_C["x"] - TRUE_C["z"]]
    assert summary.truth.tolist() == approx(expected * 2, abs=1e-4)
    assert summary.reject_5_pct.notna().tolist() == [False, False, True] * 2
    assert contrasts.target.tolist() == ["x", "z", "x - z"] and not summary.failed.any()

    data = deltac.draw_dataset(summary.cell[0], 5)
    stored = replicates.query("replicate == 5 and method == 'ipcw_jackknife'").set_index("target")
    lone = deltac.concordance(data.time, data.event, data.z, horizon=None)
    pair = deltac.compare(data.time, data.event, data.x, data.z, horizon=None)
    numbers = stored[["estimate", "se", "low", "high"]]
    assert numbers.loc["z"].tolist() == approx([lone.c, lone.se, *lone.confidence_interval()])
    assert numbers.loc["x - z"].tolist() == approx([pair.delta, pair.se, pair.low, pair.high])


def test_a_users_method_gets_the_scores_of_each_target_that_it_can_take():
    methods = """
import deltac
def pair(time, event, x, y): return deltac.compare(time, event, x, y, horizon=None)
def lone(time, event, score, y_too=0): return deltac.concordance(time, event, score, horizon=None)
def both(time, event, x, y=None): return (lone if y is None else pair)(time, event, x, y)
"""
    save("m.py", SCORES + methods)
    summary = run(
        **THREE, methods=["ipcw_jackknife", "m.py:pair", "m.py:lone", "m.py:both"]
    ).summary
    assert summary.groupby("method").size().to_dict() == {
        **{"ipcw_jackknife": 3, "pair": 1, "lone": 2, "both": 3}
    }
    for name in "bias", "coverage_pct", "model_se":
        assert (summary.groupby("target")[name].agg(np.ptp) < 1e-12).all()


def test_a_parameter_is_solved_for_the_first_target():
    design = {"model": "bivariate_normal", "parameters": {"mu0": {"solve": 0.7}}, "targets": "y"}
    assert run(**design).summary.truth.tolist() == approx([0.7] * 4, abs=1e-4)


def test_the_clustered_aucs_have_targets_too():
    design = {"model": "two_phase_clusters", "clusters": 80, "parameters": {"auc_y": 0.7}}
    design |= {"methods": "cluster_jackknife", "n": None, "censoring": None}
    summary = run(**design, targets=["y", "x - y"]).summary
    (usual,) = run(**design).summary.itertuples()
    assert summary.truth.tolist() == approx([0.7, 0.1])
    assert summary.reject_5_pct[1] == usual.reject_5_pct and usual.truth == approx(0.8)
    assert (summary.bias.abs() < 4 * summary.bias_mcse).all()


def test_an_estimator_needs_no_pvalue_and_its_own_interval_is_used():
    body = "return dict(estimate=x.mean(), se=1e-9, lower=-9, upper=9, steps=len(x), note='ok')"
    summary, replicates, _ = run_method(body, "time, event, x", targets="x")
    (row,) = summary.itertuples()
    assert (row.failed, row.coverage_pct, row.steps) == (0, 100, 30) and np.isnan(row.reject_5_pct)
    assert (replicates.low == -9).all() and (replicates.steps == 30).all()
    assert "Mean steps" in table_of() and "difference" not in table_of().lower()


def test_an_estimate_that_lacks_its_error_has_failed():
    body = "return dict(estimate=1, se=1 if x[0] > x[1] else np.nan, n=7)"
    summary, replicates, _ = run_method(body, "time, event, x", targets="x")
    assert 0 < summary.failed[0] == replicates.se.isna().sum() < 60
    assert (summary.n[0], summary.returned_n[0]) == (30, 7)


@pytest.mark.parametrize(
    "returned, message",
    [
        ("0.5", "an estimate or a pvalue"),
        ("dict(delta=0, ci_low=-1, high=1)", "returns 'ci_low'. Call it 'low'"),
        ("{'estimate': 0, 'p.value': 1}", "Call it 'pvalue'"),
        ("dict(delta=0, low=-1)", "one end of an interval"),
        ("dict(delta=x)", "one number a replicate as delta"),
    ],
)
def test_what_would_be_misread_is_refused(returned, message):
    with pytest.raises(ConfigError, match=message):
        run_method(f"return {returned}")


def test_a_batch_gives_the_same_numbers_and_no_replicate_fails_for_its_company():
    body = "assert (time[..., 0] < 2).all()\n    return deltac.compare(time, event, x, y)"
    methods = ["m.py:mine", {"m.py:mine": {"batch": True}}]
    _, replicates, _ = run_method(body, methods=methods)
    alone, together = (own for _, own in replicates.groupby("method"))
    assert 0 < alone.failed.sum() < 20 and alone.failed.tolist() == together.failed.tolist()
    assert alone.se.tolist() == approx(together.se.tolist(), nan_ok=True)

    _, replicates, _ = run_method("return dict(pvalue=1, rows=len(time))", methods=methods[1])
    assert (replicates.rows == 60).all()


def test_every_measure_has_its_exact_truth_and_the_librarys_estimate():
    """The linear predictor is one normal, so each true value is an integral over it."""
    shutil.copy(ROOT / "config" / "examples" / "measures.py", ".")
    design = {"model": "measures.py:two_models", "targets": ["new", "new - old"], "horizon": 1}
    design |= {"censoring": {"exponential": 40}, "n": 300, "methods": "ipcw_jackknife"}
    summary, replicates, _ = run(**design, measure="all", threshold=0.2, replicates=40)

    def risk(z):
        return -np.expm1(-0.25 * np.exp(np.hypot(0.7, 0.5) * z))

    def mean(of, start=-9, end=9):
        return quad(lambda z: of(z) * norm.pdf(z), start, end)[0]

    share, brier = mean(risk), mean(lambda z: risk(z) * (1 - risk(z)))
    treated_from = np.log(-np.log(0.8) / 0.25) / np.hypot(0.7, 0.5)
    ordered = mean(lambda z: risk(z) * mean(lambda other: 1 - risk(other), end=z))
    expected = {
        "auc": ordered / share / (1 - share),
        "brier": brier,
        "scaled_brier": 1 - brier / share / (1 - share),
        "observed_expected": 1,
        "calibration_slope": 1,
        "net_benefit": mean(lambda z: risk(z) - (1 - risk(z)) / 4, treated_from),
    }
    lone = summary[summary.target == "new"].set_index("measure")
    assert lone.truth.drop("c").to_dict() == approx(expected, abs=3e-4)
    assert (summary.bias.abs() < 4 * summary.bias_mcse).all() and not summary.failed.any()

    data = deltac.draw_dataset(summary.cell[0], 3)
    for row in replicates.query("replicate == 3 and target == 'new'").itertuples():
        options = {"measure": row.measure, "threshold": 0.2 if "net" in row.measure else None}
        fit = deltac.concordance(data.time, data.event, data.new, horizon=1, **options)
        assert [row.estimate, row.low, row.high] == approx(
            [fit.c, *np.ravel(fit.confidence_interval())]
        )


def test_a_measure_of_risks_refuses_other_scores():
    with pytest.raises(ConfigError, match="risk"):
        run(measure="brier", horizon=1, methods="ipcw_jackknife")
