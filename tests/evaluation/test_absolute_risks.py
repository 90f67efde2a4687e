"""Models are judged by their risks by the horizon, whatever kind they are."""

import json

import numpy as np
import pandas as pd
import pytest
from formulaic import model_matrix
from lifelines import CoxPHFitter, WeibullAFTFitter
from pandas.testing import assert_frame_equal
from pytest import approx
from sklearn.base import BaseEstimator
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sksurv.ensemble import RandomSurvivalForest
from sksurv.linear_model import CoxPHSurvivalAnalysis, IPCRidge

import deltac
from tests import brute_force as brute
from tests.conftest import DATA

pytestmark = pytest.mark.filterwarnings("ignore::deltac.DirectionWarning")
D = pd.read_csv(DATA / "designs.csv").assign(fold=lambda d: d.index % 3)
R = json.loads((DATA / "absolute_risks.json").read_text())
TERMS = ["x", "age", "male"]
COMPETING = {"event": "status", "competing": 2}


def compare(models, data=D, **options):
    return deltac.compare_models(data, "time", **{"models": models, "horizon": 5} | options)


@pytest.mark.parametrize(
    "name, design, tolerance",
    [
        ("cox", {}, 1e-6),
        ("cox_strata", {"strata": "centre"}, 1e-6),
        ("competing", COMPETING, 0.005),
    ],
)
def test_risks_equal_rs(name, design, tolerance):
    risks = compare({"m": TERMS}, validate=D, **design).predictions.m[:8]
    assert risks.tolist() == approx(R[name], abs=tolerance)


@pytest.mark.parametrize("design", [{}, {"strata": "centre", "weights": "weight"}])
@pytest.mark.parametrize(
    "model", [TERMS, "age + cr(x, df=4) + C(male)", "bs(x, df=4) + scale(age)"]
)
def test_out_of_fold_risks_are_those_of_a_fit_to_the_other_folds(model, design):
    ev = compare({"m": model}, folds="fold", measure="brier", **design)
    for k in range(3):
        alone = compare({"m": model}, D[D.fold != k], validate=D[D.fold == k], **design)
        assert ev.predictions.m[D.fold == k].tolist() == approx(alone.predictions.m.tolist())
    fixed = deltac.evaluate(
        ev.predictions.join(D.drop(columns="fold")),
        "time",
        scores="m",
        measure="brier",
        horizon=5,
        **design,
    )
    assert_frame_equal(ev.estimates, fixed.estimates)


def test_a_covariate_of_the_competing_cause_improves_the_incidence():
    """The old have the higher hazard of the event, but die before they can have it."""
    rng, n = np.random.default_rng(0), 1500
    age, marker = rng.normal(size=(2, n))
    times = rng.exponential(size=(3, n)) / [
        np.full(n, 0.05),
        0.1 * np.exp(0.4 * age + 0.4 * marker),
        0.3 * np.exp(2 * age),
    ]
    data = {"time": times.min(0), "status": times.argmin(0), "age": age, "marker": marker}
    forest = CoxPHSurvivalAnalysis(), ["marker", "age"]
    ev = compare(
        {"base": ["marker"], "plus": ["marker", "age"], "theirs": forest},
        data,
        measure="auc",
        horizon=10,
        repeats=1,
        **COMPETING,
    )
    assert (ev.contrasts(reference="base").low > 0).all()
    assert ev.predictions.theirs.tolist() == approx(ev.predictions.plus.tolist(), abs=1e-4)


def test_a_forest_with_crossing_curves_is_judged_at_the_horizon():
    rng, n = np.random.default_rng(0), 400
    early = rng.random(n) < 0.5
    time = np.where(early, np.where(rng.random(n) < 0.4, rng.random(n), 20), rng.uniform(0.9, 4, n))
    data = {"time": np.minimum(time, 10), "event": time < 10, "early": early * 1.0}
    forest = RandomSurvivalForest(10, min_samples_leaf=30), ["early"]
    first, second = compare(
        {"forest": forest}, data, measure="auc", horizon=[1, 5], repeats=1
    ).estimates.low
    assert first > 0.6 and second > 0.6


def test_a_learner_that_predicts_times_is_turned_once():
    models = {
        "plain": (IPCRidge(), TERMS),
        "piped": (make_pipeline(StandardScaler(), IPCRidge()), TERMS),
    }
    ev = compare(models, repeats=1, measure=["c", "brier"])
    assert (ev.estimates.low[:2] > 0.55).all() and ev.estimates.estimate[2:].isna().all()
    assert "plain predicts ranks, and no risks" in " ".join(ev.notes)
    assert_frame_equal(compare(models, repeats=1, higher="survival").estimates, ev.estimates[:2])


@pytest.mark.filterwarnings("ignore::lifelines.exceptions.StatisticalWarning")
def test_lifelines_and_pipelines_take_weights():
    seen = []

    class Last(BaseEstimator):
        def fit(self, x, y, sample_weight):
            seen.append(sample_weight.sum())
            self.fitted_ = True

        def predict(self, x):
            return x[:, 0]

    learners = {
        "theirs": CoxPHFitter(),
        "aft": WeibullAFTFitter(),
        "piped": make_pipeline(StandardScaler(), Last()),
    }
    ev = compare({"ours": TERMS, **learners}, covariates=TERMS, weights="weight", validate=D)
    assert ev.predictions.theirs.tolist() == approx(ev.predictions.ours.tolist(), abs=0.01)
    assert ev.predictions.aft.corr(ev.predictions.ours) > 0.99 and seen == [approx(D.weight.sum())]


def test_a_learners_own_incidence_is_used():
    class Incidence:
        def fit(self, x, y):
            assert sorted(y.event.unique()) == [0, 1, 2] and y.duration.max() == D.time.max()

        def predict_cumulative_incidence(self, x, times):
            risk = np.outer(x.age / 100, times / 10)
            return np.stack([1 - risk, risk, 0 * risk], axis=1)

    ev = compare({"m": (Incidence(), ["age"])}, validate=D, **COMPETING)
    assert ev.predictions.m.tolist() == approx((D.age / 200).tolist())


def test_a_learner_gets_copies_and_the_seed():
    class Vandal(CoxPHSurvivalAnalysis):
        def fit(self, x, y):
            super().fit(x, y)
            y["time"], x.iloc[:] = 1, 0
            return self

    tidy, vandal = (
        compare({"m": (kind(), TERMS)}, repeats=2) for kind in (CoxPHSurvivalAnalysis, Vandal)
    )
    assert_frame_equal(tidy.estimates, vandal.estimates)
    forest = {"m": (RandomSurvivalForest(3), TERMS)}
    a, b, c = (compare(forest, folds="fold", seed=seed).estimates.estimate[0] for seed in (1, 1, 2))
    assert a == b != c and forest["m"][0].random_state is None


def test_no_cohort_is_refused_for_a_folds_sake():
    rng, limits = np.random.default_rng(0), 0
    for _ in range(30):
        x, rare = rng.normal(size=80), np.arange(80) < 10
        time, end = rng.exponential(np.exp(rare - x)), rng.exponential(1, 80)
        data = {
            "time": np.minimum(time, end),
            "event": time < end,
            "x": x,
            "group": np.where(rare, "b", "a"),
        }
        ev = compare({"m": ["x", "group"]}, data, horizon=0.5, measure=["c", "brier"], repeats=5)
        assert ev.estimates.se.between(0, 0.2).all()
        limits += "group had no finite coefficient" in " ".join(ev.notes)
    assert limits > 5


def test_a_level_with_no_event_has_the_limits_of_rank_and_risk():
    censored = (D.event == 0) & (D.time > 1) & (D.index % 9 == 0)
    ev = compare({"m": ["x", "spared"]}, data := D.assign(spared=censored), validate=data)
    others = compare({"m": ["x"]}, D[~censored], validate=D[~censored])
    assert (ev.predictions.m[censored] == 0).all()
    assert ev.predictions.m[~censored].tolist() == approx(others.predictions.m.tolist())


def test_a_level_that_only_the_fold_has_tells_the_fit_nothing():
    alone = D.index == D.query("event == 1 and time > 1").index[0]
    ev = compare({"with": ["x", "alone"], "without": ["x"]}, D.assign(alone=alone), folds="fold")
    assert ev.predictions["with"][alone].item() == approx(ev.predictions.without[alone].item())


def test_a_formula_is_its_terms():
    formula = "log(age) * centre + cr(x, df=3)"
    terms = model_matrix(formula, D).drop(columns=["Intercept", "cr(x, df=3)[3]"])
    data = D.join(terms)
    ev = compare({"formula": formula, "columns": list(terms), "line": "x"}, data, validate=data)
    assert ev.predictions.formula.tolist() == approx(ev.predictions["columns"].tolist())
    assert ev.likelihood_ratio[["score", "reference", "df"]].iloc[0].tolist() == [
        "formula",
        "line",
        terms.shape[1] - 1,
    ]


def test_a_formula_takes_any_name():
    data = D.assign(**{"lambda": D.age, "x.1": D.x, "x 1": D.y, "stage": D.index % 2})
    ev = compare({"m": "log(lambda) + I(x.1 - `x 1`) + C(stage)"}, data, repeats=1)
    plain = data.assign(a=np.log(D.age), b=D.x - D.y)
    expected = compare({"m": ["a", "b", "stage"]}, plain, repeats=1).coefficients
    assert ev.coefficients.term.tolist() == ["log(lambda)", "I(x.1 - x 1)", "C(stage)=1"]
    assert ev.coefficients.coefficient.tolist() == approx(expected.coefficient.tolist())


def test_a_columns_name_is_never_run(tmp_path):
    name = f"open({str(tmp_path / 'made')!r}, 'w'), + 1"
    data = D.assign(**{name: D.x})
    ev = compare({"a": name, "b": [name], "c": f"I(2 * `{name}`)", "d": "x"}, data, repeats=1)
    assert np.ptp(ev.estimates.estimate) == 0 and not (tmp_path / "made").exists()
    with pytest.raises(deltac.InputError, match="cannot call open"):
        compare({"m": f"x + {name.partition(', +')[0]}"})
    assert not (tmp_path / "made").exists()


def test_fit_until_censors_the_fit_but_not_the_judging():
    ev = compare({"m": TERMS, "theirs": (CoxPHSurvivalAnalysis(), TERMS)}, validate=D, fit_until=5)
    cut = compare(
        {"m": TERMS}, D.assign(time=D.time.clip(upper=5), event=D.event * (D.time <= 5)), validate=D
    )
    assert_frame_equal(ev.coefficients, cut.coefficients)
    assert ev.predictions.theirs.tolist() == approx(cut.predictions.m.tolist(), abs=1e-6)
    assert "fitted to follow-up censored at 5" in " ".join(ev.notes)
    assert compare({"m": TERMS}, fit_until=3, horizon="auto", repeats=1).horizon <= 3


def test_the_coefficients_errors_are_the_models_or_the_sandwich():
    data = pd.read_csv(DATA / "designs_tied.csv")
    theirs = CoxPHFitter().fit(data[["time", "event", *TERMS]], "time", "event").standard_errors_
    assert compare({"m": TERMS}, data, repeats=1).coefficients.se.tolist() == approx(
        theirs.tolist(), rel=1e-4
    )

    def coefficient(case):
        weighted = data[:90].assign(weight=data.weight[:90] * case)
        return compare(
            {"m": ["x"]}, weighted, weights="weight", cluster="family", validate=data
        ).coefficients

    slopes = brute.derivatives(lambda case: coefficient(case).coefficient[0], 90, step=1e-4)
    assert coefficient(1).se[0] == approx(
        np.linalg.norm(np.bincount(data.family[:90], slopes)), rel=1e-4
    )


def test_the_variance_of_repeated_splits():
    models = {"base": ["age"], "plus": ["age", "x", "y", "z"]}
    ev = compare(models, repeats=4, measure="brier")
    by_split = ev.splits.pivot(index="split", columns="score", values="estimate") @ [1, -1]
    single = compare(models, repeats=1, measure="brier").contrasts().se[0]
    assert ev.contrasts().delta[0] == approx(by_split.mean())
    between = by_split.var() * (1 / 4 + (5 - 1) / 2)
    assert ev.contrasts().se[0] ** 2 - between == approx(single**2, rel=0.1)


def test_scores_and_subgroups_beside_models():
    ev = compare({"m": TERMS}, scores=["y"], by="male", folds="fold", measure="auc")
    data = D.assign(m=ev.predictions.m)
    within = {"strata": "fold", "censoring_curve": "shared", "measure": "auc", "horizon": 5}
    fixed = deltac.evaluate(data, "time", scores=["m", "y"], by="male", **within)
    assert_frame_equal(ev.contrasts(), fixed.contrasts())
    assert_frame_equal(ev.subgroups.estimates, fixed.subgroups.estimates)
    assert ev.sample_size(0.05) == fixed.sample_size(0.05)


def test_a_second_cohort_needs_no_weights_and_no_competing_event():
    second = D.query("status < 2").drop(columns="weight")
    ev = compare({"m": TERMS}, validate=second, weights="weight", measure="brier", **COMPETING)
    fixed = deltac.evaluate(
        second.join(ev.predictions), "time", "status", "m", measure="brier", horizon=5
    )
    assert_frame_equal(ev.estimates, fixed.estimates)
    assert "drop" in ev.optimism() and "ptimism" not in repr(ev) and "weighted by" not in ev.design


@pytest.mark.parametrize(
    "models, options, message",
    [
        ({"m": "age + ages"}, {}, "no column 'ages'"),
        ({"m": "time ~ age"}, {}, "only the covariates' side"),
        ({"m": "log(x)"}, {}, r"log\(x\) is not a finite number"),
        ({"m": "age + (x"}, {}, "cannot be used"),
        ({"m": "I(x.__class__)"}, {}, "has no column"),
        ({"m": "I((x).__class__)"}, {}, "cannot hold"),
        ({"m": "age + log(time)"}, {}, "has the outcome"),
        ({"m": TERMS}, {"folds": "fold", "cluster": "family"}, "splits a cluster"),
        ({"m": TERMS}, {"folds": "fold", "repeats": 3}, "one split"),
        ({"m": TERMS}, {"fit_until": 3, "measure": "brier"}, "no risks by 5"),
        ({"x": TERMS}, {"scores": ["x"]}, "same name"),
        ({"m": (IPCRidge(), TERMS)}, {"measure": "brier"}, "predicts ranks"),
    ],
)
def test_errors(models, options, message):
    with pytest.raises(deltac.DeltacError, match=message):
        compare(models, **options)


def test_a_large_stratum_with_few_events_keeps_its_low_risk():
    rng, low = np.random.default_rng(0), np.arange(1200) < 600
    x = rng.normal(size=1200)
    failure = rng.exponential(np.where(low, 700, 7) / np.exp(0.5 * x))
    data = pd.DataFrame({"time": failure.clip(max=6), "event": failure < 6, "x": x, "low": low})
    risks = compare({"m": ["x"]}, data, strata="low", repeats=1, measure="brier").predictions.m
    assert data.event[low].sum() < 10
    assert risks[low].mean() == approx(np.mean(failure[low] <= 5), abs=0.005)


def test_no_model_has_risks_past_its_follow_up():
    short = D.assign(time=D.time.clip(upper=2), event=D.event * (D.time <= 2))
    for ev in compare({"m": TERMS}, short, validate=D), compare({"m": TERMS}, fit_until=2):
        assert ev.predictions.m.min() < 0  # a linear predictor
        with pytest.raises(deltac.InputError, match="ends at 2, so it has no risks by 5"):
            ev.calibration()


def test_a_learners_offset_is_no_noise_of_fitting():
    here, there = (
        compare({"m": (IPCRidge(), ["x", "age"])}, D.assign(age=D.age + shift), repeats=3)
        for shift in (0, 2000)
    )
    assert_frame_equal(here.estimates, there.estimates, rtol=1e-6)


def test_a_power_is_a_power_or_is_refused():
    ours, rs = (compare({"m": f"I(x {sign} 2 + 1)"}, repeats=1) for sign in ("**", "^"))
    assert_frame_equal(ours.coefficients, rs.coefficients)
    with pytest.raises(deltac.InputError, match=r"Write I\(age"):
        compare({"m": "x + x^2"})


def test_levels_and_folds_are_the_users_own():
    words = np.array(["young", "middle", "old"])
    data = D.assign(group=pd.Categorical(words[D.index // 100], words), year=2000 - D.fold)
    data["count"] = (D.index % 2 * 8 + 2).astype(str) + np.where(D.index < 50, "b", "")
    ev = compare({"m": ["group", "count"]}, data, folds="year", by="group")
    assert ev.coefficients.term.tolist()[:3] == ["group=middle", "group=old", "count=10"]
    assert ev.subgroups.estimates.group.tolist() == list(words)
    assert ev.predictions.fold.tolist() == data.year.tolist()


def test_a_learner_that_takes_gaps_is_not_pooled_with_the_original_data():
    stack = pd.concat([D.assign(copy=k, x=D.x.mask((D.index < 9) & (k == 0))) for k in range(3)])
    options = {"covariates": TERMS, "imputation": "copy", "repeats": 1}
    assert "over 2 imputations" in compare({"m": IPCRidge()}, stack, **options).design
