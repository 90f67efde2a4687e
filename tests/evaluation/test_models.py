import json
import time
from itertools import islice

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from pytest import approx

import deltac
from deltac.estimators.models.folds import random_folds
from deltac.estimators.survival.fitting import used_rows
from deltac.estimators.survival.reading import Roles, read_cohort
from tests.conftest import DATA

pytestmark = pytest.mark.filterwarnings("ignore::deltac.DirectionWarning")
D = pd.read_csv(DATA / "designs.csv")
R = json.loads((DATA / "cox_expected.json").read_text())
MODELS = {"base": ["age", "male"], "plus": ["age", "male", "x"]}


def compare(data=D, models=MODELS, **options):
    return deltac.compare_models(data, "time", "event", models, **options)


def folds(count, **design):
    cohort = used_rows(read_cohort(Roles(D.time, D.event, **design), {}))
    return list(islice(random_folds(cohort, 5, 0), count))


@pytest.mark.parametrize("name", R)
@pytest.mark.parametrize(
    "key, column",
    [("plain", None), ("weights", "weight"), ("strata", "centre"), ("entry", "entry")],
)
def test_cox_equals_r(name, key, column):
    plus = MODELS["plus"] + ["centre"] * (key != "strata")
    data, design = pd.read_csv(DATA / f"{name}.csv"), {key: column} if column else {}
    ev = compare(data, MODELS | {"plus": plus}, validate=data, **design)
    ours = ev.coefficients.query("model == 'plus'").coefficient.tolist()
    assert ours == approx(R[name][key]["coefficients"], abs=1e-10, rel=0)
    expected = [] if key == "weights" else [R[name][key]["likelihood_ratio"]]
    assert ev.likelihood_ratio.statistic.tolist() == approx(expected, abs=1e-9, rel=0)


def test_cross_validation_is_out_of_fold_scores_within_folds():
    data = pd.read_csv(DATA / "designs_tied.csv").assign(event=D.event)
    ev, each = compare(data, repeats=2), []
    for fold in folds(2):
        scores = {name: np.empty(len(data)) for name in MODELS}
        for k in range(5):
            fit = compare(data[fold != k], validate=data).coefficients
            for name, own in fit.groupby("model"):
                scores[name][fold == k] = data[own.term][fold == k].to_numpy() @ own.coefficient
        table = data.assign(fold=fold, **scores)
        each.append(
            deltac.evaluate(table, "time", "event", list(MODELS), strata="fold", horizon=ev.horizon)
        )
    by_hand = pd.concat(one.contrasts() for one in each)
    assert ev.horizon == deltac.evaluate(data, "time", "event", "x").horizon
    assert ev.contrasts().delta[0] == approx(by_hand.delta.mean())
    assert compare(data, repeats=1).contrasts().se[0] == approx(by_hand.se.iloc[0])
    assert ev.optimism().split_sd.iloc[-1] == approx(by_hand.delta.std())
    assert ev.optimism().in_sample.tolist() == approx(
        compare(data, validate=data).optimism().estimate.tolist()
    )


def test_folds_balance_events_and_keep_clusters_whole():
    for fold in folds(3):
        assert np.ptp(np.bincount(fold, D.event)) <= 1 and np.ptp(np.bincount(fold)) <= 1
    for fold in folds(3, cluster=D.family):
        assert pd.Series(fold).groupby(D.family).nunique().max() == 1
        assert np.ptp(np.bincount(fold, D.event)) <= 3


def test_another_seed_moves_the_difference_by_little():
    found = pd.concat(compare(seed=seed).contrasts() for seed in range(6))
    assert 0 < found.delta.std() < 0.2 * found.se.mean()


class Memory:
    """Perfect on the subjects that it was fitted to, and ignorant of all others."""

    def fit(self, x, y):
        assert y.dtype.names == ("event", "time") and not hasattr(self, "known")
        self.known = pd.Series(-y["time"], x.index)

    def predict(self, x):
        return self.known.reindex(x.index).fillna(x.age % 1)


def test_any_object_with_fit_and_predict_is_judged_out_of_fold():
    ev = compare(
        models={"paired": (Memory(), ["age"]), "alone": Memory()}, covariates="age", repeats=1
    )
    assert ev.optimism().in_sample[:2].tolist() == approx([1, 1])
    assert (ev.estimates.low < 0.5).all() and (ev.estimates.high > 0.5).all()


def test_a_second_cohort_is_scored_with_the_first_ones_coefficients_and_levels():
    first, second = D[::2], D[1::2].query("centre != 'A'")[::-1]
    ev = compare(first, {"m": ["x", "centre"]}, validate=second)
    beta = ev.coefficients.set_index("term").coefficient
    score = beta["x"] * second.x + beta["centre=" + second.centre].to_numpy()
    assert_frame_equal(
        ev.estimates, deltac.evaluate(second.assign(m=score), "time", "event", "m").estimates
    )
    with pytest.raises(deltac.FitError, match="centre=A is not in"):
        compare(second, {"m": ["centre"]}, validate=first)


def test_every_model_sees_the_same_rows():
    data = D.assign(x=D.x.mask(D.index < 20))
    omitted = compare(data, nan_policy="omit", repeats=1)
    assert_frame_equal(omitted.estimates, compare(D[20:], repeats=1).estimates)
    assert omitted.left_out == {"x": 20}


@pytest.mark.parametrize(
    "options, message",
    [
        ({"models": {"m": ["age", "time"]}}, "has the outcome"),
        ({"models": {"m": []}}, "list of covariates"),
        ({"models": {"m": (Memory(), ["age"])}, "weights": "weight"}, "sample_weight"),
        ({"method": "harrell_kang"}, "not valid with folds"),
        ({"models": {"m": [Memory, ["age"]]}}, r"Give an instance: Memory\(\)"),
        ({"sex": "male"}, "takes no sex="),
        ({"models": {"m": Memory()}}, "Name the covariates of model m"),
        ({"validate": "b.csv"}, "validate must be a DataFrame"),
        ({"folds": 1}, "folds must be"),
        ({"folds": 100}, "needs 200 events"),
        ({"higher": "survival"}, "a Cox model predicts risk"),
    ],
)
def test_errors(options, message):
    with pytest.raises(deltac.DeltacError, match=message):
        compare(**options)


def test_long_runs_show_progress(capsys):
    class Slow(Memory):
        def fit(self, x, y):
            time.sleep(0.3)
            super().fit(x, y)

    compare(models={"m": (Slow(), ["age"])}, repeats=2)
    assert "split 2 of 2" in capsys.readouterr().err
