"""Delayed entry: the window, follow-up in several rows, and the AUC."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from pytest import approx

import deltac
from tests import brute_force as brute
from tests.conftest import DATA

pytestmark = pytest.mark.filterwarnings("ignore::deltac.DirectionWarning")
D = pd.read_csv(DATA / "designs.csv").rename_axis("id").reset_index()
TIED = pd.read_csv(DATA / "designs_tied.csv").rename_axis("id").reset_index()


def evaluate(data, scores=("x", "y"), **options):
    return deltac.evaluate(data, **{"time": "time", "scores": scores, "entry": "entry"} | options)


def on_the_age_scale(n, seed=0):
    """x predicts death, y nothing, and `older` only goes with the age at entry."""
    rng = np.random.default_rng(seed)
    x, y, noise = rng.normal(size=(3, n))
    age = np.log1p(rng.exponential(size=n) * np.exp(7.4 - 0.7 * x)) / 0.087
    entry = np.maximum(65 + 11 * rng.normal(size=n), 0)
    end = entry + rng.uniform(5, 20, n)
    columns = {"time": np.minimum(age, end), "event": age <= end, "entry": entry, "x": x, "y": y}
    data = pd.DataFrame(columns).assign(older=entry + 5 * noise, sex=np.arange(n) % 2)
    return data[data.entry < data.time]


def cut(data, times):
    """The same follow-up, with a new row from each of these times."""
    for time in times:
        across = (data.entry < time) & (time < data.time)
        before = data[across].assign(time=time, event=0, status=0)
        data = pd.concat([before, data.assign(entry=data.entry.mask(across, time))])
    return data.sample(frac=1, random_state=0).reset_index(drop=True)


def test_an_early_death_among_few_does_not_swamp_the_age_scale():
    data = on_the_age_scale(2000)
    data.iloc[:3, :3] = [[20.0, True, 10], [21.0, False, 11], [22.0, False, 12]]
    ev, from_first = evaluate(data), evaluate(data, since=None, horizon=95)
    facts = ev.report().to_dict()
    assert facts["effective_events"] > 300 > 5 > from_first.report().to_dict()["effective_events"]
    assert ev.estimates.estimate[1] == approx(0.5, abs=2 * ev.estimates.se[1])
    assert ev.heading.startswith(f"C index from {facts['since']:.6g} to {ev.horizon:.6g}, both")
    assert "a later since=" in " ".join(from_first.notes)
    assert "under delayed entry" in ev.paragraph() and "start and horizon" in ev.paragraph()


@pytest.mark.parametrize("design", [{}, {"strata": "sex"}, {"by": "sex"}])
def test_a_start_is_the_same_as_dropping_those_who_left_before_it(design):
    data = on_the_age_scale(1500)
    ev = evaluate(data, **design)
    later = data[data.time >= ev.report().to_dict()["since"]]
    assert_frame_equal(
        ev.estimates, evaluate(later, since=None, horizon=ev.horizon, **design).estimates
    )
    assert "by" not in design or set(ev.subgroups.tests().groups) == {2}


def test_a_start_serves_as_a_landmark_without_entry():
    ours = deltac.compare(np.tile(D.time, (2, 1)), D.event, D.x, D.y, since=2, horizon=6)
    later = D[D.time >= 2]
    expected = deltac.compare(later.time, later.event, later.x, later.y, horizon=6)
    assert (ours.delta[1], ours.se[1]) == approx((expected.delta, expected.se))


def test_the_auc_is_refused_only_for_a_score_that_goes_with_entry():
    data = on_the_age_scale(3000)
    with pytest.raises(deltac.InputError, match=r"related to older\. .* Use the C index"):
        evaluate(data, ["x", "older"], measure="auc", horizon=80)
    assert evaluate(data, "older").estimates.estimate[0] == approx(0.5, abs=0.04)
    assert evaluate(data, measure="auc", horizon=80).estimates.estimate[1] == approx(0.5, abs=0.06)


def test_those_who_enter_after_the_horizon_are_no_controls():
    """The last subject enters before the next exit, but was not there at time 2."""
    data = pd.DataFrame(
        {"time": [1, 1, *[9] * 6], "event": [1, 1, *[0] * 6], "x": [1, 1, 0, 0, 0, 0, 0, 2]}
    )
    ev = evaluate(data.assign(entry=[0] * 7 + [3]), "x", measure="auc", horizon=2)
    assert ev.estimates.estimate[0] == 1 and "and 5 controls" in ev.heading


@pytest.mark.parametrize("data", [D, TIED, D.assign(entry=0.0)], ids=["late", "tied", "from zero"])
@pytest.mark.parametrize(
    "options",
    [
        {"strata": "centre"},
        {"strata": "centre", "cluster": "family", "weights": "weight", "horizon": 5},
        {"strata": "family", "by": "male"},
        {"event": "status", "competing": 2, "measure": "auc", "horizon": 3, "strata": "centre"},
        {"method": "harrell_jackknife"},
    ],
)
def test_cutting_follow_up_into_rows_changes_nothing(data, options):
    options = {"cluster": "id"} | options
    rows = pd.concat(
        [cut(data[data.centre == "A"], [0.7, 3, 5]), cut(data[data.centre != "A"], [2])]
    )
    whole, pieces = (evaluate(each, ["x", "y", "z"], **options) for each in (data, rows))
    assert repr(pieces) == repr(whole) and pieces.paragraph() == whole.paragraph()
    assert_frame_equal(pieces.contrasts(), whole.contrasts(), rtol=1e-9)


def test_rows_from_time_zero_give_the_cohort_that_was_never_cut():
    pieces = evaluate(cut(D.assign(entry=0.0), [1, 4]), cluster="id", strata="centre")
    assert_frame_equal(pieces.estimates, evaluate(D, entry=None, strata="centre").estimates)


def test_cutting_changes_no_model():
    models, options = {"a": ["age"], "b": ["age", "x"]}, {"entry": "entry", "cluster": "id"}
    whole, pieces = (
        deltac.compare_models(each.sort_values("id"), "time", "event", models, repeats=2, **options)
        for each in (D, cut(D, [1, 4]))
    )
    assert repr(pieces) == repr(whole)


def changing():
    rows = cut(D, [1, 2.5]).sort_values(["id", "entry"])
    return rows.assign(x=rows.x + np.random.default_rng(0).normal(size=len(rows)))


def test_scores_that_change_are_judged_at_each_event_and_subjects_are_counted():
    rows = changing()
    ev = evaluate(rows, cluster="id", strata="centre", horizon=4)
    names = {"time": "time", "status": "event", "entry": "entry", "stratum": "centre"}
    d = {key: rows[name].to_numpy() for key, name in names.items()}
    d |= {"weight": np.ones(len(rows)), "first_row": ~rows.id.duplicated().to_numpy()}
    since_none = evaluate(rows, cluster="id", strata="centre", horizon=4, since=None)
    assert since_none.estimates.estimate[0] == approx(brute.design_index(d, rows.x.to_numpy(), 4))
    unchanged = evaluate(D, "y", strata="centre", horizon=4)
    assert ev.estimates.iloc[1, 2:].tolist() == approx(unchanged.estimates.iloc[0, 2:].tolist())
    assert f"300 subjects in {len(rows):,} rows" in repr(ev) and "Censoring is" not in repr(ev)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"measure": "auc"}, "no one score to judge"),
        ({"event": "status", "competing": 2}, "no score after it"),
        ({"event": "ever"}, "further rows after an event"),
    ],
)
def test_what_has_no_meaning_for_changing_scores_is_refused(options, message):
    rows = changing().assign(ever=lambda rows: rows.groupby("id").event.transform("max"))
    with pytest.raises(deltac.InputError, match=message):
        evaluate(rows, cluster="id", **options)


def test_strangers_in_one_cluster_are_not_joined():
    data = on_the_age_scale(2000).round({"time": 0, "entry": 0, "x": 0}).query("entry < time")
    ev = evaluate(data.assign(centre=np.arange(len(data)) % 12), "x", cluster="centre")
    assert f"{len(data):,} subjects in 12 clusters" in repr(ev)


def test_no_note_advises_an_option_that_would_be_refused():
    rng = np.random.default_rng(0)
    x, z = rng.normal(size=(2, 2000))
    time, end = rng.exponential(size=(2, 2000)) / np.exp(x)
    data = pd.DataFrame({"time": np.minimum(time, end), "event": time < end, "x": x, "z": z})
    data["entry"] = np.where(data.index % 4, 0, data.time / 2)
    (note,) = (each for each in evaluate(data, "x").notes if "related to x" in each)
    assert "censoring_covariates" not in note
    (note,) = deltac.concordance(data.time, data.event, x, "ipcw_perturbation", draws=2).notes
    assert 'censoring_covariates= and method="ipcw_jackknife"' in note
    turned = data.assign(x=-x)
    ev = deltac.compare_models(data, "time", "event", {"m": ["x"]}, validate=turned)
    assert ev.estimates.estimate[0] < 0.4 and "higher=" not in repr(ev)
