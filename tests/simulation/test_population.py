import numpy as np
import pytest
from pytest import approx
from scipy.stats import norm

import deltac
from deltac.errors import ConfigError
from deltac.simulation import engine
from deltac.simulation.cells import Cell
from deltac.simulation.kinds import Analysis, Estimates
from deltac.simulation.survival.censoring import LAWS, find_law
from deltac.simulation.survival.curve import at_own_horizon
from deltac.simulation.survival.samples import fresh_subjects
from deltac.simulation.targets import X_LESS_Y
from tests.conftest import ROOT


def cell_of(model, law="none", percent=0.0, n=50, horizon=None, **parameters):
    options = find_law(law).defaults if percent else None
    parameters = engine.find_model(model).defaults | parameters
    kind = engine.kind_of(model)
    estimand = {"measure": kind.measure, "targets": kind.targets}
    return Cell(1, model, parameters, n, law, options, percent, horizon, **estimand)


def truth_of(cell):
    return next(engine.kind_of(cell.model).truths([cell]))


# The reference values come from adaptive quadrature of the models' densities.
@pytest.mark.parametrize(
    "cell, name, x, y, scale",
    [
        (cell_of("change_point"), "true_c", 0.656006, 0.656649, None),
        (cell_of("change_point", tau=8.62282), "true_c", 0.656191, 0.656191, None),
        (cell_of("change_point", "exponential", 50), "limit_c", 0.694295, 0.569220, 1 / 0.102626),
        (cell_of("threshold"), "true_c", 0.802240, 0.802251, None),
        (cell_of("threshold", tau=0.718044), "true_c", 0.802245, 0.802245, None),
        (cell_of("threshold", "exponential", 50), "limit_c", 0.883991, 0.816927, 1),
        (cell_of("threshold", "exponential", 80), "limit_c", 0.955659, 0.865691, 1 / 4),
        (cell_of("threshold", "uniform", 50), "limit_c", 0.879291, 0.811422, 1.593624),
        (cell_of("threshold", horizon=1), "true_c", 0.836060, 0.798765, None),
        (cell_of("bivariate_normal"), "true_c", 0.774787, 0.774787, None),
    ],
)
def test_population_values(cell, name, x, y, scale):
    truth = truth_of(cell)
    found = {k: truth.details[k].get(name, truth.values[k]) for k in "xy"}
    assert found == approx({"x": x, "y": y}, abs=1e-4)
    assert 0 < truth.details["x"][f"{name}_error"] < 1e-4
    assert truth.censoring_scale == (scale and approx(scale, rel=1e-3))


@pytest.mark.parametrize("model, tau", [("change_point", 8.623), ("threshold", 0.718)])
def test_solve(model, tau):
    assert round(truth_of(cell_of(model, tau="solve")).parameters["tau"], 3) == tau


def test_solve_finds_no_root_in_noise():
    with pytest.raises(ConfigError, match="no root"):
        truth_of(cell_of("bivariate_normal", rho="solve"))


@pytest.mark.parametrize("law", LAWS)
def test_a_large_sample_meets_its_percentage_and_harrells_limit(law):
    cell = cell_of("threshold", law, 40, n=200_000)
    truth = truth_of(cell)
    data = engine.dataset(cell, truth, 0)
    assert 1 - data["event"].mean() == approx(0.4, abs=4 * np.sqrt(0.24 / cell.n))
    for score in "xy":
        fit = deltac.concordance(data["time"], data["event"], data[score], "harrell_jackknife")
        assert fit.c == approx(truth.details[score]["limit_c"], abs=4 * fit.se)


def test_equation_8_holds_in_the_control_alone():
    gaps = {}
    for model in "bivariate_normal", "change_point", "threshold":
        truth = truth_of(cell_of(model, "exponential", 50))
        gaps[model] = abs(truth.details["x"]["seen"] - truth.details["y"]["seen"])
    assert gaps.pop("bivariate_normal") < 1e-4 < 0.01 < min(gaps.values())


def test_an_end_of_study_between_tied_times(tmp_path):
    (tmp_path / "visits.py").write_text("def visits(u, x, y):\n    return 1 + u // 0.25, x, y\n")
    for percent in 49.99, 50.01:
        truth = truth_of(cell_of(f"{tmp_path}/visits.py:visits", "end_of_study", percent))
        assert truth.censoring_scale == 2


def test_censoring_that_cannot_be_reached(tmp_path):
    (tmp_path / "cure.py").write_text(
        "import numpy as np\ndef half_cured(u, x, y):\n"
        "    return np.where(u < 0.5, u, np.inf), x, y\n"
    )
    model = f"{tmp_path}/cure.py:half_cured"
    assert truth_of(cell_of(model, "exponential", 60)).values["x"] == approx(0.5, abs=1e-3)
    with pytest.raises(ConfigError, match=r"cannot reach 30%.*nearest level: 50%\.$"):
        truth_of(cell_of(model, "exponential", 30))
    assert truth_of(cell_of(model, "exponential", 50)).censoring_scale > 0
    with pytest.raises(ConfigError, match="some subjects have no event"):
        truth_of(cell_of(model))


@pytest.mark.parametrize("model, horizon", [("threshold", 0.1), ("change_point", 8.6), ("tied", 2)])
def test_the_truth_at_a_replicates_horizon_is_that_at_the_same_fixed_one(model, horizon, tmp_path):
    (tmp_path / "m.py").write_text("def tied(u, x, y):\n    return 1 + u // 0.25, x - u, y\n")
    model = f"{tmp_path}/m.py:tied" if model == "tied" else model
    automatic, fixed = (cell_of(model, horizon=each) for each in ("auto", horizon))
    times = np.array([horizon])
    used = Estimates(False, horizon=times, last_event_time=times)
    own, truth = at_own_horizon(automatic, truth_of(automatic), X_LESS_Y, used), truth_of(fixed)
    assert own.unseen == 0
    assert [*own.true_c_x, *own.true_c_y] == approx([truth.values[k] for k in "xy"], abs=1e-4)


def test_fresh_subjects_are_uncensored_draws_of_the_population():
    cell = cell_of("threshold", "exponential", 50)
    truth = truth_of(cell)
    fresh = fresh_subjects(cell, truth, cell.generator(0), 50_000)
    fit = deltac.concordance(fresh["time"], fresh["event"], fresh["x"])
    assert fresh["event"].all() and fit.c == approx(truth.values["x"], abs=4 * fit.se)


@pytest.mark.parametrize(
    "cell", [cell_of("change_point", "uniform", 60, n=700), cell_of("two_phase_clusters", n=700)]
)
def test_a_replicate_does_not_depend_on_its_company(cell):
    truth, kind = truth_of(cell), engine.kind_of(cell.model)
    quick = kind.methods.keys() - {"harrell_bootstrap", "cross_validated", "in_sample"}
    analyses = [Analysis(m, m, targets=cell.targets, orientation="sample") for m in sorted(quick)]
    whole = engine.run(cell, truth, range(200), analyses)
    some = engine.run(cell, truth, range(41, 60), analyses[::-1])[::-1]
    for all_rows, rows in zip(whole, some, strict=True):
        for name, column in rows.items():
            np.testing.assert_array_equal(all_rows[name][41:60], column)


@pytest.mark.parametrize("method", engine.AUC.methods)
def test_the_auc_study_runs_the_librarys_estimator(method):
    cell = cell_of("two_phase_clusters")
    (stored,) = engine.run(
        cell, truth_of(cell), range(10), [Analysis(method, method, targets=cell.targets)]
    )
    data = engine.dataset(cell, truth_of(cell), 7)
    options = {"method": method}
    if method == "complete_case":
        options = {"probability": None, "complete_case": True, "method": "cluster"}
    fit = deltac.compare_auc(**data | options)
    ours = [stored[name][7] for name in ("estimate", "se", "low", "high", "pvalue")]
    assert ours == approx([fit.auc_x, fit.x.se, *fit.x.confidence_interval(), fit.pvalue])


def test_the_auc_design():
    cell = cell_of("two_phase_clusters", n=50_000, auc_y=0.7, rho_test=0.8)
    units = engine.AUC.draw(cell, truth_of(cell), range(1))
    fit = deltac.compare_auc(units["diseased"], units["x"], units["y"], units["cluster"])
    assert (fit.auc_x, fit.auc_y) == approx((0.8, 0.7), abs=4 * fit.y.se)
    assert units["diseased"].mean() == approx(0.3, abs=4 * np.sqrt(0.21 / cell.n))
    assert set(np.bincount(units["cluster"])) == {2, 3, 4, 5, 6}


def test_sample_orientation_turns_a_score_below_half():
    cell = cell_of("change_point", "exponential", 80)
    analyses = [Analysis("harrell_kang", "", orientation=each) for each in ("fixed", "sample")]
    fixed, turned = engine.run(cell, truth_of(cell), range(200), analyses)
    assert (fixed["c_y"] < 0.5).any()
    assert turned["c_y"] == approx(np.maximum(fixed["c_y"], 1 - fixed["c_y"]))


def test_time_resolution_cuts_the_same_data():
    cell = cell_of("threshold")
    exact, cut = (
        engine.dataset(cell._replace(time_resolution=r), truth_of(cell), 3) for r in (None, 0.1)
    )
    assert cut["time"] == approx(np.floor(exact["time"] * 10) / 10)


def test_the_study_of_fitted_models_runs_compare_models_and_finds_their_truth():
    model = f"{ROOT}/config/examples/markers.py:markers"
    cell = Cell(1, model, {"beta": 0.5}, 2000)
    truth, options = truth_of(cell), {"base": ["a", "b", "c"], "added": ["m1"]}
    (stored,) = engine.run(cell, truth, range(1, 2), [Analysis("cross_validated", "", "", options)])
    models = {"x": ["a", "b", "c", "m1"], "y": ["a", "b", "c"]}
    data = engine.dataset(cell, truth, 1)
    ours = deltac.compare_models(data, "time", "event", models, seed=1, horizon=None).contrasts()
    assert (stored["delta"][0], stored["se"][0]) == approx((ours.delta[0], ours.se[0]))
    # With so many subjects the fitted models are nearly the true ones, which are x and y.
    assert stored["true_delta"][0] == approx(truth.values["x"] - truth.values["y"], abs=0.006)


def test_the_auc_study_judges_the_librarys_intervals_at_the_true_accuracy():
    cell, cutoff = cell_of("two_phase_clusters", n=200), norm.ppf(0.8) / 2**0.5
    (stored,) = engine.run(
        cell, truth_of(cell), range(150), [Analysis("cluster_jackknife", "", targets=cell.targets)]
    )
    covered = stored["sensitivity_covered"]
    for value in 0, 1:
        data = engine.dataset(cell, truth_of(cell), np.flatnonzero(covered == value)[0])
        ev = deltac.evaluate_auc(data, "truth", "x", cluster="cluster", probability="probability")
        row = ev.accuracy(cutoff).iloc[0]
        assert (row.low <= norm.cdf(cutoff) <= row.high) == value
