import json
import pickle
from itertools import product

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from pytest import approx
from scipy.special import expit, logit

import deltac
from deltac.simulation.auc import UNIFORMS, tidy, two_phase_clusters
from tests import brute_force as brute
from tests import brute_risks
from tests.conftest import DATA

pytestmark = pytest.mark.filterwarnings("ignore::deltac.DirectionWarning")
D = pd.read_csv(DATA / "risks.csv")
S = pd.DataFrame(tidy(two_phase_clusters(np.random.default_rng(0).random((400, UNIFORMS)))))
S = S.assign(p=expit(S.x - 1), q=expit(S.y))
EXPECTED = json.loads((DATA / "risks_expected.json").read_text())
OF_RISKS = list(EXPECTED["risks"]["plain"])
DESIGNS = {
    "plain": {},
    "weights": {"weights": "weight"},
    "cluster": {"cluster": "family"},
    "censoring_covariates": {"censoring_covariates": ["age", "male"]},
    "competing": {"event": "status", "competing": 2},
}


def evaluate(data=D, scores=("p", "q"), **options):
    return deltac.evaluate(
        data, "time", **{"scores": scores, "horizon": 5, "measure": "brier"} | options
    )


def statuses(data=D):
    return brute_risks.statuses(data.time.to_numpy(), data.event.to_numpy(), 5, np.ones(len(data)))


# The reference for tied times under a model of censoring has Breslow's rule, which is biased.
@pytest.mark.parametrize(
    "name, design",
    sorted(
        set(product(["risks", "risks_tied"], DESIGNS)) - {("risks_tied", "censoring_covariates")}
    ),
)
def test_the_reference_values(name, design):
    ev = evaluate(
        pd.read_csv(DATA / f"{name}.csv"), measure=OF_RISKS, threshold=0.4, **DESIGNS[design]
    )
    for measure, expected in EXPECTED[name][design].items():
        own, difference = (t[t.measure == measure] for t in (ev.estimates, ev.contrasts()))
        assert own.estimate.tolist() == approx(expected["estimates"], abs=1e-8)
        assert [*own.se, *difference.se] == approx(
            [*expected["se"], expected["se_p_minus_q"]], rel=0.03
        )
        assert [1, -1] @ ev.covariance.loc[measure] @ [1, -1] == approx(difference.se.item() ** 2)


@pytest.mark.parametrize("effect", [0, 0.5])
def test_a_model_of_censoring_at_yearly_visits_leaves_no_bias(effect):
    rng, n = np.random.default_rng(0), 50_000
    z = rng.normal(size=n)
    rate = 0.1 * np.exp(0.5 * z)
    failure, lost = np.ceil(rng.exponential(1 / np.array([rate, 0.22 * np.exp(effect * z)])))
    data = {"time": np.minimum(failure, lost), "event": failure <= lost, "z": z}
    data["p"] = -np.expm1(-5 * rate)
    ev = evaluate(data, "p", measure=["brier", "observed_expected"], censoring_covariates="z")
    truth = [np.mean(data["p"] * (1 - data["p"])), 1]
    assert (abs(ev.estimates.estimate - truth) < 3 * ev.estimates.se).all()


@given(st.integers(0, 10**6), st.booleans(), st.booleans(), st.sampled_from([1, 2]))
def test_each_measure_equals_its_definition_with_heavy_ties(seed, weighted, competing, strata):
    rng, n = np.random.default_rng(seed), 70
    time, status = rng.integers(1, 9, n) * 1.0, rng.integers(2 + competing, size=n)
    size, risk = rng.integers(1, 4, n) if weighted else np.ones(n), rng.integers(1, 10, n) / 10
    stratum, case, weight = np.arange(n) % strata, np.zeros(n, bool), np.zeros(n)
    for own in (stratum == k for k in range(strata)):
        case[own], weight[own] = brute_risks.statuses(time[own], status[own], 4, size[own])
    assume(case.sum() > 5)
    data = {"time": time, "event": status, "size": size, "p": risk, "stratum": stratum}
    options = {"weights": "size", "strata": "stratum", "censoring_curve": "separate", "horizon": 4}
    ev = evaluate(
        data, "p", measure=OF_RISKS, threshold=0.3, competing=2 if competing else None, **options
    )
    expected = brute_risks.measures(case, weight, size, risk, 0.3)
    assert dict(zip(ev.estimates.measure, ev.estimates.estimate, strict=True)) == approx(expected)


@pytest.mark.parametrize("measure", OF_RISKS)
@pytest.mark.parametrize("design", [{}, {"censoring_covariates": "age"}])
@pytest.mark.parametrize("decimals", [0, 9])
def test_the_analytic_error_is_the_derivative_in_the_case_weights(measure, design, decimals):
    data = D[:80].round({"time": decimals})
    options = {
        "measure": measure,
        "threshold": 0.4 if measure == "net_benefit" else None,
        "horizon": 3,
    }
    options |= {key: data[name] for key, name in design.items()}

    def fit(weights=None):
        return deltac.concordance(
            data.time, data.event, data.p, "ipcw_analytic", weights=weights, **options
        )

    slopes = brute.derivatives(lambda weights: fit(weights).c, len(data))
    assert fit().se == approx(np.linalg.norm(slopes), rel=1e-5)


def test_a_diagnostic_sample_has_the_same_measures():
    options = {
        "cluster": "cluster",
        "probability": "probability",
        "measure": "all",
        "threshold": 0.3,
    }
    ev, known = deltac.evaluate_auc(S, "truth", ["p", "q"], **options), S.dropna()

    def by_definition(rows):
        weight = 1 / rows.probability.to_numpy()
        return brute_risks.measures(
            rows.truth.to_numpy() == 1, weight, weight, rows.p.to_numpy(), 0.3
        )

    ours = ev.estimates.query("score == 'p'").set_index("measure")
    left_out = pd.DataFrame(by_definition(known[known.cluster != k]) for k in set(S.cluster))
    assert list(ours.index) == ["auc", *OF_RISKS]
    assert ours.estimate[OF_RISKS].to_dict() == approx(by_definition(known))
    literal = [brute.jackknife(left_out[name].to_numpy())[0] ** 0.5 for name in OF_RISKS]
    assert ours.se[OF_RISKS].tolist() == approx(literal, rel=0.05)
    assert ev.decision_curve(0.3).estimate[0] == approx(ours.estimate["net_benefit"])


def test_each_interval_is_symmetric_on_its_scale():
    rows = evaluate(scores="p", measure=OF_RISKS, threshold=0.4).estimates
    scales = [logit, lambda x: np.log(1 - x), np.log, np.array, np.array]
    for row, scale in zip(rows.itertuples(), scales, strict=True):
        assert scale(row.low) + scale(row.high) == approx(2 * scale(row.estimate))


def test_one_table_in_every_format(tmp_path):
    ev = evaluate(measure="all", threshold=0.4)
    brier, difference = ev.estimates.iloc[4], ev.contrasts().iloc[2]
    cell = f"{brier.estimate:.3f} ({brier.low:.3f}, {brier.high:.3f})"
    for suffix in "csv", "md", "tex", "xlsx":
        ev.save(tmp_path / f"a.{suffix}")
    for text in (
        repr(ev),
        ev._repr_html_(),
        *((tmp_path / n).read_text() for n in ("a.md", "a.tex")),
    ):
        line = next(each for each in text.replace("<tr>", "\n").split("\n") if "Brier" in each)
        assert cell in line and "lower" in line and f"{difference.high:.3f}"[1:] in line
    table = pd.read_csv(tmp_path / "a.csv")
    assert table.measure.tolist() == ["c", "auc", *OF_RISKS]
    assert table["p - q: estimate"].tolist() == approx(ev.contrasts().delta.tolist())
    assert openpyxl.load_workbook(tmp_path / "a.xlsx")["validation"]["E4"].value == approx(
        brier.estimate
    )
    assert ev.report().to_dict()["comparisons"][2]["brier_x"] == brier.estimate
    assert repr(pickle.loads(pickle.dumps(ev))) == repr(ev)


def test_all_without_a_threshold_says_what_it_lacks():
    ev = evaluate(measure="all")
    assert "net_benefit" not in ev.measure and "threshold=" in " ".join(ev.notes)


def test_survival_probabilities_are_pointed_out_and_can_be_turned():
    data = D.assign(p=1 - D.p)
    assert 'pass higher={"p": "survival"}' in " ".join(evaluate(data).notes)
    options = {"measure": "all", "threshold": 0.4}
    turned = evaluate(data, higher={"p": "survival"}, **options)
    assert_frame_equal(turned.estimates, evaluate(**options).estimates)


def test_a_certain_risk_stops_only_the_slope():
    data = D.assign(p=D.p.mask(D.index == 0, 1.0))
    ev = evaluate(data, measure="all", threshold=0.4)
    assert ev.estimates.query("estimate.isna()")[["score", "measure"]].to_numpy().tolist() == [
        ["p", "calibration_slope"]
    ]
    assert "0 or 1 has no logit, and it has 1" in " ".join(ev.notes) and "n/a" in repr(ev)
    assert ev.calibration().ici.notna().all()
    with pytest.raises(deltac.InputError, match="exactly 0 or 1"):
        evaluate(data, "p", measure="calibration_slope")


@pytest.mark.parametrize(
    "data, options, message",
    [
        (D.assign(p=100 * D.p), {}, "Divide percentages by 100"),
        (D.assign(p=logit(D.p)), {}, "a risk lies between 0 and 1. A score that only ranks"),
        (D, {"horizon": "default"}, "Say by what time p predicts"),
        (D, {"horizon": [3, 5]}, "give one horizon="),
        (D, {"horizon": None}, "needs a horizon"),
        (D, {"measure": "net_benefit"}, "threshold=0.2"),
        (D, {"measure": "net_benefit", "threshold": 20}, "between 0 and 1"),
        (D, {"threshold": 0.2}, "goes with"),
        (D, {"measure": "Brier score"}, "Did you mean 'brier'"),
        (D, {"method": "harrell_jackknife"}, "ipcw_jackknife"),
        (D.assign(entry=D.time / 2), {"entry": "entry"}, "no common origin"),
        (D, {"horizon": 50}, "The last time with enough is"),
    ],
)
def test_errors(data, options, message):
    with pytest.raises(deltac.DeltacError, match=message):
        evaluate(data, **options)


def test_the_decision_curve_holds_the_net_benefit_at_each_threshold():
    curve = evaluate(cluster="family").decision_curve()
    table = evaluate(cluster="family", measure="net_benefit", threshold=0.4)
    at = curve[curve.threshold == 0.4]
    assert at.score.tolist() == ["p", "q", "treat all", "treat none", "p"] and len(curve) == 5 * 99
    assert at[["estimate", "low"]][:2].to_numpy() == approx(
        table.estimates[["estimate", "low"]].to_numpy()
    )
    assert at.pvalue.iloc[-1] == approx(table.contrasts().pvalue[0])
    observed = np.average(statuses()[0], weights=statuses()[1])
    assert at.estimate.iloc[2:4].tolist() == approx([observed - (1 - observed) * 0.4 / 0.6, 0])


def test_the_calibration_curve_is_a_weighted_regression_on_a_natural_spline():
    from formulaic.transforms.cubic_spline import natural_cubic_spline

    (case, weight), table = statuses(), evaluate(scores="q").calibration(groups=4)
    curve, groups, spread = (table[table.part == part] for part in ("curve", "group", "spread"))
    knots = np.quantile(logit(D.q), [0.1, 0.5, 0.9], method="inverted_cdf")

    def basis(risk):
        ends = {"lower_bound": knots[0], "upper_bound": knots[2]}
        return np.column_stack(
            list(natural_cubic_spline(logit(risk), knots=knots[1:2], **ends).values())
        )[:, 1:]

    intercept, *beta = brute_risks.logistic(basis(D.q), case, weight)
    assert curve.observed.tolist() == approx(expit(intercept + basis(curve.predicted) @ beta))
    assert table.ici[0] == approx(np.abs(expit(intercept + basis(D.q) @ beta) - D.q).mean())
    assert (curve.low < curve.observed).all() and spread.share.sum() == approx(1)
    lowest = D.q.rank() <= len(D) / 4
    assert groups.observed.iloc[0] == approx(np.average(case[lowest], weights=weight[lowest]))
    assert groups.predicted.iloc[0] == approx(D.q[lowest].mean())


def test_accuracy_at_a_time_is_weighted_shares_with_paired_differences_and_counts():
    ev = evaluate(measure="auc")
    table = ev.accuracy(0.4).set_index(["measure", "score", "reference"])

    def sensitivities(rows):
        case, weight = statuses(rows)
        return np.array([np.average(rows[k] >= 0.4, weights=weight * case) for k in "pq"])

    (case, weight), own = statuses(), table.loc["sensitivity"]
    left_out = np.array([sensitivities(D.drop(k)) @ [1, -1] for k in D.index])
    assert own.estimate.tolist() == approx([*sensitivities(D), sensitivities(D) @ [1, -1]])
    assert own.se.iloc[-1] ** 2 == approx(brute.jackknife(left_out)[0], rel=0.02)
    assert table.loc["ppv"].estimate.iloc[0] == approx(
        np.average(case, weights=weight * (D.p >= 0.4))
    )
    assert own[["tp", "tn"]].iloc[0].tolist() == [
        (case & (D.p >= 0.4)).sum(),
        (~case & (weight > 0) & (D.p < 0.4)).sum(),
    ]
    curve = ev.roc().query("score == 'p'")
    assert np.trapezoid(curve.sensitivity, 1 - curve.specificity) == approx(
        ev.estimates.estimate[0]
    )


@pytest.mark.parametrize(
    "options, show, labels",
    [
        ({"measure": "all", "threshold": 0.4}, None, ["Observed risk by 5", "Net benefit"]),
        ({"measure": "calibration_slope"}, None, ["Observed risk by 5"]),
        ({"measure": "c"}, None, ["C index up to the horizon", "Difference"]),
        ({"measure": "c"}, ["roc", "decision"], ["Sensitivity at 5", "Net benefit"]),
        ({"by": "centre"}, None, ["centre (events)", "", ""]),
    ],
)
def test_a_figure_has_only_the_panels_asked_for(options, show, labels):
    assert [axes.get_ylabel() for axes in evaluate(**options).plot(show=show).axes] == labels


def test_models_that_treat_the_same_subjects_may_still_differ():
    risk = np.linspace(0.05, 0.95, 100)
    data = {"time": np.where(np.arange(100) % 3, 2, 0.5), "event": np.ones(100), "a": risk}
    options = {"measure": "net_benefit", "threshold": 0.2, "horizon": 1}
    ev = deltac.evaluate(data | {"b": risk + 1e-6}, "time", "event", ["a", "b"], **options)
    (benefit,) = ev.contrasts().itertuples()
    assert (benefit.delta, benefit.se, benefit.df) == approx((0, np.sqrt(0.2 / 0.8) / 100, 2))
    sensitivity = ev.accuracy(0.2).dropna(subset="reference").iloc[0]
    assert (sensitivity.estimate, sensitivity.se) == approx((0, 1 / 34))


def test_a_stratum_with_no_events_that_falls_short_is_named():
    brief = pd.concat([D, D]).assign(time=np.linspace(1, 2, 600), event=0, centre="brief")
    ev = evaluate(pd.concat([D.assign(centre="long"), brief]), strata="centre")
    assert "they are left out: brief" in " ".join(ev.notes)


def test_a_share_that_no_score_has_is_missing_alone():
    table = evaluate().accuracy(0.0).dropna(subset="estimate")
    assert set(table.measure) == {"sensitivity", "specificity", "ppv"}


def test_rows_that_join_from_time_zero_have_risks():
    first = D.assign(entry=0.0, time=D.time / 2, event=0)
    rows = pd.concat([first, D.assign(entry=first.time)]).reset_index(names="subject")
    ev = evaluate(rows, entry="entry", cluster="subject", since=0)
    assert ev.estimates.estimate.tolist() == approx(evaluate().estimates.estimate.tolist())
    with pytest.raises(deltac.InputError, match="no common origin"):
        evaluate(D.assign(entry=first.time), entry="entry", cluster="family")


def test_without_censoring_its_covariates_change_nothing():
    plain, modelled = (evaluate(D.assign(event=1), censoring_covariates=z) for z in (None, "age"))
    assert_frame_equal(plain.estimates, modelled.estimates)


def test_arrays_give_a_plain_interval_and_a_batch_says_why_it_failed():
    one = deltac.concordance(D.time, D.event, D.p, measure="brier", horizon=5)
    assert one.confidence_interval() == approx(tuple(evaluate().estimates.loc[0, ["low", "high"]]))
    assert np.ndim(one.confidence_interval().low) == 0
    batch = deltac.concordance(D.time, D.event, [D.p, D.q], censoring_covariates=0 * D.age)
    assert batch.failed.all() and "Replicate 0 failed. The model of censoring" in batch.notes[0]
