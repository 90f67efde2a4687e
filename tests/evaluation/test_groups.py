"""Strata, folds and subgroups: whose censoring curve they take, and how far they reach."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from pytest import approx

import deltac
from deltac.simulation.survival.models import threshold
from tests import brute_force as brute

pytestmark = pytest.mark.filterwarnings("ignore::deltac.DirectionWarning")


def cohort(end, seed=0):
    time, x, y = threshold(*np.random.default_rng(seed).random((3, len(end))))
    return pd.DataFrame({"time": np.minimum(time, end), "event": time <= end, "x": x, "y": y})


def evaluate(data, **options):
    return deltac.evaluate(data, "time", "event", ["x", "y"], **options)


ERAS = cohort(np.repeat([0.5, 3.0], 400)).assign(era=np.repeat(["new", "old"], 400))


@pytest.mark.parametrize("size", [2, 20])
def test_small_strata_have_no_bias_unless_each_has_its_own_curve(size):
    data = cohort(np.random.default_rng(1).exponential(size=200_000))
    options = {"horizon": 2, "strata": "set", "cluster": "set"}
    data["set"], whole = data.index // size, evaluate(data, horizon=2).contrasts().delta[0]
    shared = evaluate(data, **options).contrasts()
    separate = evaluate(data, censoring_curve="separate", **options).contrasts()
    assert shared.delta[0] == approx(whole, abs=3 * shared.se[0])
    assert separate.delta[0] > whole + 6 * separate.se[0]


def test_small_strata_are_weighted_by_the_cohorts_curve():
    data = cohort(np.random.default_rng(2).exponential(size=300)).assign(set=np.arange(300) // 3)
    weights = brute.pair_weights(data.time.to_numpy(), data.event.to_numpy(), True, 1)
    weights *= data.set.to_numpy() == data.set.to_numpy()[:, None]
    ev = evaluate(data, strata="set", horizon=1)
    expected = np.average(brute.agreement(data.x.to_numpy()), weights=weights)
    assert ev.estimates.estimate[0] == approx(expected)
    assert "of all strata together" in ev.paragraph()


@pytest.mark.parametrize("measure", ["c", "auc"])
@pytest.mark.parametrize("design", ["by", "strata"])
def test_the_automatic_horizon_is_one_that_every_group_reaches(design, measure):
    ev = evaluate(ERAS, measure=measure, **{design: "era"})
    assert 0.45 < ev.horizon <= 0.5 < evaluate(ERAS, measure=measure).horizon
    assert "every group reaches" in " ".join(ev.notes)
    fixed = evaluate(ERAS, measure=measure, horizon=ev.horizon, **{design: "era"})
    assert_frame_equal(ev.estimates, fixed.estimates)


def test_like_eras_with_unlike_follow_up_seldom_differ():
    end, era = np.repeat([0.5, 3.0], 200), np.repeat([0, 1], 200)
    tests = [
        evaluate(cohort(end, k).assign(era=era), by="era").subgroups.tests() for k in range(100)
    ]
    assert (pd.concat(tests).pvalue < 0.05).mean() < 0.05 + 3 * np.sqrt(0.05 * 0.95 / 100)


def test_a_subgroup_that_falls_short_of_a_given_horizon_is_named_and_not_tested():
    ev = evaluate(ERAS, by="era", horizon=2)
    assert set(ev.subgroups.estimates.group) == {"old"}
    assert "to 0.5, does not cover the time from 0 to 2" in ev.subgroups.missing["new"]
    assert ev.subgroups.tests().pvalue.isna().all()
    with_no_horizon = evaluate(ERAS, by="era", method="harrell_jackknife")
    assert with_no_horizon.subgroups.tests().pvalue.isna().all()
    assert "leave out era = new" in " ".join(with_no_horizon.notes)


def test_a_stratum_that_falls_short_is_named_and_left_out():
    ev, old = evaluate(ERAS, strata="era", horizon=2), evaluate(ERAS[400:], horizon=2)
    assert ev.estimates.estimate.tolist() == approx(old.estimates.estimate.tolist())
    assert "1 of 2 strata, so they are left out: new." in " ".join(ev.notes)


def test_a_group_in_which_everyone_has_failed_reaches_any_horizon():
    data = cohort(np.full(400, 3.0)).assign(stage=np.repeat([1, 4], 200))
    data = data.assign(time=data.time / data.stage**2, event=data.event | (data.stage == 4))
    ev = evaluate(data, by="stage")
    assert ev.horizon > 2 and set(ev.subgroups.tests().groups) == {2}


def test_cautions_are_found_in_each_subgroup():
    rng = np.random.default_rng(3)
    data = cohort(np.full(2000, np.inf)).assign(site=np.repeat(["a", "b"], 1000))
    end = rng.exponential(size=2000) * np.where(data.site == "b", np.exp(-data.x / 4), 1)
    notes = evaluate(
        data.assign(time=np.minimum(data.time, end), event=data.time <= end), by="site"
    ).notes
    (note,) = (note for note in notes if note.startswith("In site"))
    assert note.startswith("In site = b: Censoring is clearly related to x")


def test_the_paragraph_gives_the_rows_left_out_and_the_subgroup_tests():
    data = ERAS.assign(x=ERAS.x.mask(ERAS.index < 7), half=ERAS.index % 2)
    text = evaluate(data, strata="era", by="half", nan_policy="omit").paragraph()
    for words in "Of 800 rows, 7 were left out, for missing x", "within each stratum", "Welch":
        assert words in text
