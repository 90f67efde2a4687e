"""Every design against reference values, its definition over all pairs, and identities."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import chi2

import deltac
from deltac.estimators.survival.asking import read_request
from deltac.estimators.survival.batches import Replicates
from deltac.estimators.survival.methods import read_method
from deltac.estimators.survival.reading import Roles, read_cohort
from tests import brute_force as brute
from tests.conftest import DATA

pytestmark = pytest.mark.filterwarnings("ignore::deltac.DirectionWarning")
EXPECTED = json.loads((DATA / "designs_expected.json").read_text())
D = pd.read_csv(DATA / "designs.csv")
OPTIONS = {
    "weights": {"weights": "weight"},
    "strata": {"strata": "centre"},
    "cluster": {"cluster": "family"},
    "entry": {"entry": "entry", "since": None},
    "harrell": {"method": "harrell_jackknife"},
    "covariates": {"censoring_covariates": ["age", "male"]},
    "competing": {"event": "status", "competing": 2},
    "auc": {"measure": "auc"},
}


@pytest.mark.parametrize("name", ["designs", "designs_tied"])
@pytest.mark.parametrize("key", [key for key in EXPECTED["designs"] if key != "auto_horizon"])
def test_reference_values(name, key):
    options = {k: v for word in key.split("_") for k, v in OPTIONS.get(word, {}).items()}
    data, expected = pd.read_csv(DATA / f"{name}.csv"), EXPECTED[name][key]
    ev = deltac.evaluate(data, "time", scores=["x", "y", "z"], horizon=5, **options)
    assert ev.estimates.estimate.tolist() == approx(expected["estimates"], abs=1e-9, rel=0)
    errors = [*ev.estimates.se, ev.contrasts().se[0]]
    tolerance = 1e-9 if key in ("plain", "weights", "strata") else 0.03
    assert errors == approx([*expected["se"], expected["se_x_minus_y"]], rel=tolerance)


@pytest.mark.parametrize("name", EXPECTED)
def test_the_automatic_horizon_ignores_scores_and_row_order(name):
    data = pd.read_csv(DATA / f"{name}.csv")
    for rows, score in (data, "x"), (data.sample(frac=1, random_state=0), "y"):
        assert (
            deltac.evaluate(rows, "time", "event", score).horizon == EXPECTED[name]["auto_horizon"]
        )


@st.composite
def designs(draw, *allowed, largest=40, needs=()):
    """A cohort as `brute.design_weights` takes it, and the library's options for the same."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    used = {name for name in allowed if rng.random() < 0.5} | set(needs)
    n = rng.integers(30 if "z" in used else 8, largest + 1)
    steps = rng.choice([4, 10, 10, 10**6])
    d = {"time": (1 + rng.integers(steps, size=n)) / steps}
    d |= {"weight": np.ones(n), "stratum": np.zeros(n, int)}
    d["status"] = rng.choice([0, 1, 2 if "competing" in used else 1], n)
    d["x"], d["y"] = rng.integers(rng.choice([3, 10**6]), size=(2, n))
    options = {"competing": 2} if "competing" in used else {}
    options |= {"since": None, "censoring_curve": "separate"}
    if "weights" in used:
        spread = rng.choice([0.3] if "z" in used else [0.3, 1, 2.5])
        options["weights"] = d["weight"] = rng.lognormal(0, spread, n)
    if "strata" in used:
        chances = rng.dirichlet(np.full(rng.integers(2, 6), 2))
        options["strata"] = d["stratum"] = rng.choice(len(chances), n, p=chances)
    if "shared" in used:
        options["censoring_curve"], d["curve"] = "shared", np.zeros(n, int)
    if "cluster" in used:
        options["cluster"] = rng.integers(n // 3, size=n)
    if "z" in used:
        options["censoring_covariates"] = d["z"] = rng.normal(size=(n, 2))
    elif "entry" in used:
        late = np.where(rng.random(n) < 0.4, rng.choice(d["time"], n), 0)
        options["entry"] = d["entry"] = late * (late < d["time"])
    assume({0, 1, *([2] * ("competing" in used))} <= set(d["status"]))
    return d, options


def refusal(d, horizon, ipcw=True, auc=False, cluster=None):
    """Words of the refusal that the definitions call for, if any."""
    n, usable = len(d["time"]), (d["status"] == 1) & (d["time"] <= horizon)
    if n < 2:
        return "No comparable pairs"
    if "z" in d and (d["status"] == 0).sum() < 5:
        return "too few for 2 terms"
    if "entry" in d and ipcw:
        group = brute.curve_of(d)
        for k in np.flatnonzero(usable & ~d.get("left_out", np.False_)):
            if brute.event_free(d, d["weight"], d["time"][k], group == group[k])[0] < 1e-9:
                return "had failed"
    weights = brute.design_weights(d, horizon, ipcw, auc)
    units = np.arange(n) if cluster is None else cluster
    if auc and len(set(units[weights.any(0) & brute.controls(d, horizon)])) < 5:
        return "AUC needs|too few|No comparable pairs"
    if not weights.any():
        return "No comparable pairs"
    if len(set(units[weights.any(1)])) < 2:
        return "too few comparable pairs"
    alone = any(not weights[units != unit][:, units != unit].any() for unit in units)
    return "too few comparable pairs" if alone else None


def fitted(d, method="ipcw_jackknife", horizon=1, **options):
    """The comparison, on cohorts for which the definitions give one. Any error is a failure."""
    ipcw, auc = method.startswith("ipcw"), options.get("measure") == "auc"
    assume(not refusal(d, 1 if horizon == "auto" else horizon, ipcw, auc, options.get("cluster")))
    return deltac.compare(d["time"], d["status"], d["x"], d["y"], method, horizon, **options)


def delta(d, *arguments, **options):
    weights = brute.design_weights(d, *arguments, **options)
    difference = brute.agreement(d["x"]) - brute.agreement(d["y"])
    return (weights * difference).sum() / (weights.sum() or np.nan)


def without(d, rows):
    return brute.rows_of(d, ~rows)


EVERY = "weights", "strata", "competing", "entry", "z"


@settings(max_examples=600)
@given(
    designs(*EVERY, "cluster", largest=60),
    st.sampled_from(["c", "auc", "harrell"]),
    st.sampled_from([0.5, 0.75]),
    st.sampled_from([None, None, 0.2]),
    st.sampled_from(["auto", "auto", "separate", "shared"]),
)
def test_every_design_equals_its_definition_or_is_refused_by_it(
    design, kind, horizon, since, curve
):
    (whole, options), ipcw, auc = design, kind != "harrell", kind == "auc"
    assume(ipcw or "z" not in whole)
    seen = whole["time"] >= (since or 0)
    d, cluster = brute.rows_of(whole, seen), options.get("cluster")
    assume(len(d["time"]) > 1 and (d["time"] >= horizon).any())
    if curve != "separate" and ipcw:
        d["curve"] = (
            0 * d["stratum"] if curve == "shared" else brute.shared_curves(d, horizon, since)
        )
        if not auc:
            d["left_out"] = brute.falls_short(d, horizon, since)
    options |= {"since": since, "censoring_curve": curve, "measure": "auc" if auc else "c"}
    method = "ipcw_jackknife" if ipcw else "harrell_jackknife"

    def ours():
        arguments = whole["time"], whole["status"], whole["x"], method, horizon
        return deltac.concordance(*arguments, **options).c

    if words := refusal(d, horizon, ipcw, auc, None if cluster is None else cluster[seen]):
        with pytest.raises(deltac.DeltacError, match=words):
            ours()
    else:
        assert ours() == approx(brute.design_index(d, d["x"], horizon, ipcw, auc), abs=1e-9)


@given(designs(*EVERY))
def test_the_automatic_horizon_equals_its_definition(design):
    d, options = design
    assume(not refusal(d, 1))
    expected = brute.automatic_horizon(d["time"], brute.design_weights(d, 1))
    assume(not refusal(d, expected))
    assert fitted(d, horizon="auto", **options).horizon == expected


@given(designs("weights", needs=["entry"], largest=30))
def test_the_automatic_window_has_the_most_effective_events(design):
    d, options = design
    assume(d["entry"].any() and (best := brute.best_window(d)) > 3)
    ours = deltac.concordance(d["time"], d["status"], d["x"], **options | {"since": "auto"})
    seen = brute.rows_of(d, d["time"] >= ours.since)
    assert ours.effective_events == approx(best)
    assert ours.c == approx(brute.design_index(seen, seen["x"], ours.horizon))


@given(designs("strata", needs=["weights"], largest=30), st.booleans(), st.sampled_from([0.5, 1]))
def test_the_jackknife_is_exact_for_any_weights(design, ipcw, horizon):
    d, options = design
    ours = fitted(d, "ipcw_jackknife" if ipcw else "harrell_jackknife", horizon, **options)
    left_out = [delta(without(d, k), horizon, ipcw) for k in np.eye(len(d["x"]), dtype=bool)]
    assert ours.se**2 == approx(brute.jackknife(np.array(left_out))[0], rel=1e-7, abs=1e-18)


def test_the_jackknife_is_exact_where_the_series_serves():
    time, event, x, y = D.time.to_numpy(), D.event.to_numpy() == 1, *D[["x", "y"]].to_numpy().T
    weights = np.random.default_rng(0).lognormal(0, 1, len(D))
    left_out = [
        brute.delta(time[k], event[k], x[k], y[k], True, None, weights[k])
        for k in ~np.eye(len(D), dtype=bool)
    ]
    ours = deltac.compare(time, event, x, y, horizon=None, weights=weights)
    assert ours.se**2 == approx(brute.jackknife(np.array(left_out))[0], rel=1e-10)


@settings(max_examples=80)
@given(designs(*EVERY, "shared", largest=32), st.booleans())
def test_the_analytic_error_is_from_numerical_derivatives(design, auc):
    d, options = design
    ours = fitted(d, "ipcw_analytic", 0.5, measure="auc" if auc else "c", **options)
    slopes = brute.derivatives(lambda case: delta(d, 0.5, True, auc, case), len(d["x"]))
    assert ours.se == approx(np.linalg.norm(slopes), abs=1e-7)


@given(designs("weights", "strata", "competing", "entry"), st.integers(3, 12))
def test_with_no_censoring_weights_the_cluster_jackknife_is_exact(design, clusters):
    d, options = design
    cluster = np.arange(len(d["x"])) % clusters
    ours = fitted(d, "harrell_jackknife", 1, cluster=cluster, **options)
    left_out = [delta(without(d, cluster == g), 1, False) for g in np.unique(cluster)]
    assert ours.se**2 == approx(brute.jackknife(np.array(left_out))[0], rel=1e-7, abs=1e-18)


@given(designs("weights", "competing", needs=["strata"]))
def test_clusters_that_are_the_strata_have_the_exact_jackknife(design):
    d, options = design
    ours = fitted(d, horizon=1, cluster=d["stratum"], **options)
    left_out = [delta(without(d, d["stratum"] == h), 1) for h in np.unique(d["stratum"])]
    assert ours.se**2 == approx(brute.jackknife(np.array(left_out))[0], rel=1e-7, abs=1e-18)


@given(designs("strata", "competing", "entry", "z"), st.sampled_from(["c", "auc"]))
def test_whole_weights_are_repeated_rows_and_zero_is_no_row(design, measure):
    d, options = design
    copies, shared = np.arange(len(d["x"])) % 4, {"horizon": 0.6, "measure": measure}
    rows = np.repeat(np.arange(len(copies)), copies)
    again = {k: v[rows] if np.ndim(v) else v for k, v in options.items()}
    repeated = fitted({k: v[rows] for k, v in d.items()}, **shared, **again)
    assume(not refusal(without(d, copies == 0), 0.6, auc=measure == "auc"))
    weighted = deltac.compare(
        *map(d.get, ["time", "status", "x", "y"]), weights=copies, **shared, **options
    )
    assert (weighted.c_x, weighted.c_y) == approx((repeated.c_x, repeated.c_y), abs=1e-9)
    assert weighted.n == np.count_nonzero(copies)


@given(designs("weights", "competing"), st.sampled_from(["c", "auc"]))
def test_designs_that_say_nothing_change_no_estimate(design, measure):
    d, options = design
    n = len(d["x"])
    assume(not refusal(d, 0.5, auc=measure == "auc"))
    options |= {"since": "auto", "censoring_curve": "auto"}
    base = deltac.compare(d["time"], d["status"], d["x"], d["y"], measure=measure, **options)
    for more in {"strata": ["one"] * n}, {"cluster": np.arange(n)}, {"entry": np.zeros(n)}:
        other = deltac.compare(
            d["time"], d["status"], d["x"], d["y"], measure=measure, **options, **more
        )
        assert (other.c_x, other.horizon) == approx((base.c_x, base.horizon))


@pytest.mark.parametrize(
    "options",
    [{}, {"weights": D.weight, "cluster": D.family}, {"strata": D.centre, "entry": D.entry}],
)
def test_a_batch_with_a_design_equals_its_rows(options):
    events = np.array([D.event, 0 * D.event, D.status > 0])
    batch = deltac.compare(D.time, events, D.x, D.y, **options)
    assert batch.failed.tolist() == [False, True, False]
    alone = deltac.compare(D.time, events[2], D.x, D.y, **options)
    assert (batch.se[2], batch.horizon[2]) == (alone.se, alone.horizon)


def test_periods_equal_a_literal_jackknife():
    time, event, x, y = D.time.to_numpy(), D.event.to_numpy() == 1, *D[["x", "y"]].to_numpy().T
    usable = np.sort(time[event & (time <= 5)])
    cuts = [0, *usable[[-(-len(usable) * k // 3) - 1 for k in (1, 2)]], 5]

    def deltas(k):
        weights = brute.pair_weights(time[k], event[k], True)
        signed = (weights * (brute.agreement(x[k]) - brute.agreement(y[k]))).sum(1)
        period = np.searchsorted(cuts, time[k])
        return np.bincount(period, signed)[1:4] / np.bincount(period, weights.sum(1))[1:4]

    values = deltas(slice(None))
    left_out = np.array([deltas(k) for k in ~np.eye(len(D), dtype=bool)])
    covariance, steps = np.cov(left_out.T, ddof=0) * (len(D) - 1), np.diff(np.eye(3), axis=0)
    change = steps @ values @ np.linalg.solve(steps @ covariance @ steps.T, steps @ values)
    ours = deltac.evaluate(D, "time", "event", ["x", "y"], horizon=5).periods("x", "y")
    assert ours.table.delta.tolist() == approx(values)
    assert ours.table.se.tolist() == approx(np.sqrt(np.diag(covariance)))
    assert ours.pvalue_any == approx(chi2.sf(values @ np.linalg.solve(covariance, values), 3))
    assert ours.pvalue_change == approx(chi2.sf(change, 2))
    batch = read_cohort(Roles([time], event), {"x": x, "y": y})
    tests = Replicates(batch).period_tests(
        read_request(batch, read_method("ipcw_jackknife"), "c", [5])
    )
    assert tests["pvalue_change"][0] == approx(chi2.sf(change, 2))


@pytest.mark.parametrize(
    "options, message",
    [
        ({"weights": D.weight.mask(D.index == 7, -1)}, r"weights\[7\] is -1"),
        ({"weights": D.weight.mask(D.index == 7, np.inf)}, r"weights\[7\] is inf"),
        ({"entry": D.entry.mask(D.index == 7, D.time)}, r"entry\[7\].*before the end"),
        ({"event": D.status.mask(D.index == 7, 9), "competing": 2}, r"\[7\] is 9: an unknown code"),
        ({"event": D.status, "competing": 3}, "never 3"),
        ({"event": D.status, "competing": 1}, "both the event and"),
        ({"event": D.status}, "cause-specific.*competing="),
        (
            {"cluster": D.family, "method": "harrell_kang"},
            "harrell_kang is not valid with cluster=",
        ),
        ({"weights": D.weight, "method": "ipcw_perturbation"}, "not valid with weights="),
        ({"measure": "auc", "method": "harrell_jackknife"}, "not valid with measure"),
        (
            {"censoring_covariates": D.age, "method": "harrell_jackknife"},
            "not valid with censoring",
        ),
        ({"censoring_covariates": D.age, "entry": D.entry}, "cannot be combined"),
        ({"censoring_covariates": {"a": D.age, "b": 2 * D.age}}, "b is constant, or a combination"),
        ({"censoring_covariates": {"a": D.age, "one": 0 * D.age + 0.1}}, "one is constant"),
        ({"censoring_covariates": {"a": D.age, "died": D.event}}, "died separates"),
        ({"censoring_covariates": D.family.astype(str) + "f"}, "too few for 94 terms"),
        (
            {
                "entry": np.where(D.time == D.time[D.event == 1].min(), 0, 0.99 * D.time),
                "since": None,
                "horizon": 5,
            },
            "had failed",
        ),
        ({"since": 6, "horizon": 5}, "past the horizon"),
        ({"since": "early"}, "since must be a time"),
        ({"censoring_curve": "own"}, "censoring_curve=.own. is unknown"),
        ({"measure": "auc", "horizon": None}, "needs a horizon"),
        ({"measure": "auc", "horizon": 99}, "The last time with enough is 9"),
        ({"cluster": D.event}, "too few comparable pairs"),
    ],
)
def test_errors(options, message):
    with pytest.raises(deltac.DeltacError, match=message):
        deltac.compare(**{"time": D.time, "event": D.event, "x": D.x, "y": D.y} | options)


def test_categories_in_the_model_of_censoring_are_their_indicators():
    words, numbers = (
        deltac.compare(D.time, D.event, D.x, D.y, censoring_covariates=given)
        for given in (D[["age", "centre"]], pd.get_dummies(D[["age", "centre"]]).iloc[:, :-1])
    )
    assert (words.c_x, words.se) == approx((numbers.c_x, numbers.se))


def test_cautions():
    def notes(time, event, **options):
        return " ".join(deltac.compare(time, event, x, y, **options).notes)

    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 2000))
    time, end = rng.exponential(size=(2, 2000)) / np.exp(x)
    related = np.minimum(time, end), time < end
    assert "clearly related to x, though" in notes(*related)
    assert not notes(*related, censoring_covariates=x)
    assert "related to x beyond the covariates" in notes(*related, censoring_covariates=y)
    end = rng.exponential(size=2000)
    free = np.minimum(time, end), (time < end) * rng.integers(1, 3, 2000)
    assert not notes(*free, competing=2)
    assert "cause-specific" in notes(*free, event_value=1)
    assert "weights dominate" in notes(*free, competing=2, weights=rng.lognormal(0, 2, 2000))


def test_competing_events_are_never_the_only_controls_of_an_auc():
    closed = np.minimum(D.time, 5), D.status * (D.time < 5), D.x
    with pytest.raises(deltac.NoComparablePairsError, match="last time with enough is 5\\."):
        deltac.concordance(*closed, measure="auc", horizon=5.1, competing=2)
    options, early = {"measure": "auc", "horizon": 3, "competing": 2}, D.centre == "A"
    time, status = D.time.mask(early, D.time.clip(upper=2)), D.status.mask(early & (D.time > 2), 0)
    ours = deltac.concordance(time, status, D.x, strata=D.centre, **options)
    rest = D[~early]
    assert ours.c == approx(
        deltac.concordance(rest.time, rest.status, rest.x, strata=rest.centre, **options).c
    )
    assert "1 of 4 strata, so they are left out: A." in " ".join(ours.notes)


def test_those_censored_at_the_horizon_are_controls():
    closed = np.minimum(D.time, 5), D.event * (D.time <= 5), D.x
    ours = deltac.concordance(*closed, measure="auc", horizon=5)
    expected = deltac.concordance(D.time, D.event, D.x, measure="auc", horizon=5)
    assert (ours.c, ours.se) == approx((expected.c, expected.se))
    assert ours.heading.endswith(f"as cases, and {(D.time > 5).sum()} controls")


@pytest.mark.parametrize("competing", [None, 2])
@pytest.mark.parametrize("controls", [1, 4])
def test_too_few_controls_are_refused_with_the_last_time_that_works(controls, competing):
    def auc(horizon):
        event = D.status if competing else D.event
        return deltac.concordance(
            D.time, event, D.x, horizon=horizon, measure="auc", competing=competing
        )

    with pytest.raises(deltac.NoVarianceError, match=f"there are {controls}") as caught:
        auc(D.time.nlargest(controls).min() - 1e-6)
    last = float(str(caught.value).split()[-1].rstrip("."))
    assert auc(last).df <= 4 + 1e-9
    with pytest.raises(deltac.DeltacError):
        auc(last + 0.001)


def test_notes_are_of_the_data_as_they_were_at_the_call():
    rng = np.random.default_rng(0)
    x = rng.normal(size=2000)
    time, end = rng.exponential(size=(2, 2000)) / np.exp(x)
    columns = {"time": np.minimum(time, end), "event": time < end, "x": x}
    results = deltac.concordance(*columns.values()), deltac.evaluate(columns, "time", "event", "x")
    for column in columns.values():
        rng.shuffle(column)
    for result in results:
        assert "clearly related" in " ".join(result.notes)
