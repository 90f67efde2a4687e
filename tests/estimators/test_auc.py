import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import root
from scipy.special import expit

import deltac
from deltac.estimators.auc.placements import class_weights, place
from deltac.estimators.auc.reading import TwoPhase, read_sample
from deltac.estimators.auc.verified import Verified
from deltac.estimators.measures.accuracy import roc_curve
from deltac.simulation.auc import UNIFORMS, two_phase_clusters
from tests import brute_force as brute
from tests.conftest import DATA

pytestmark = pytest.mark.filterwarnings("ignore::deltac.DirectionWarning")
D = pd.read_csv(DATA / "two_phase_clusters.csv")
CLUSTER = pd.factorize(D.cluster)[0]
FIRST = D.groupby(CLUSTER).first()
VERIFIED = FIRST.truth.notna().to_numpy()
HIGHEST = D.groupby(CLUSTER).x.max().to_numpy()
METHODS = ["cluster_jackknife", "cluster", "independent"]


def terms(design):
    sample = read_sample(D.truth, {"x": D.x, "y": D.y}, design)
    units, scores = sample.units, list(sample.verified_scores().values())
    return sample, *(place(units, class_weights(units), score) for score in scores)


@st.composite
def samples(draw):
    rng, clusters = np.random.default_rng(draw(st.integers(0, 9999))), draw(st.integers(5, 20))
    cluster = rng.permutation(np.repeat(np.arange(clusters), rng.integers(1, 6, clusters)))
    x, y = rng.integers(draw(st.sampled_from([2, 6, 10**6])), size=(2, len(cluster)))
    truth = np.where((rng.random(clusters) < 0.8)[cluster], rng.random(len(cluster)) < 0.4, np.nan)
    assume(all(len(set(cluster[truth == value])) > 1 for value in (0, 1)))
    return truth, x, y, cluster, rng.uniform(0.1, 1, clusters)[cluster]


def test_weighted_clustered_values_equal_r(expected):
    r = expected["two_phase_clusters"]["weighted_clustered"]
    ours = deltac.compare_auc(D.truth, D.x, D.y, D.cluster, D.probability)
    _, x, y = terms(TwoPhase(D.cluster, D.probability))
    errors = [np.linalg.norm(x.a + x.b), np.linalg.norm(x.a + x.b - y.a - y.b)]
    assert [ours.auc_x, ours.auc_y, *errors] == approx(list(r.values()), abs=1e-10, rel=0)


def test_without_weights_or_clusters_it_is_delong(expected):
    r = expected["two_phase_clusters"]["delong_on_verified_rows"]
    ours = deltac.compare_auc(D.truth, D.x, D.y, method="cluster", complete_case=True)
    assert [ours.auc_x, ours.auc_y, ours.x.se, ours.pvalue] == approx(
        list(r.values()), abs=1e-10, rel=0
    )


@given(samples())
def test_jackknife_equals_literal_deletion(sample):
    truth, x, y, cluster, pi = sample
    ours = deltac.compare_auc(*sample)
    without = [(cluster != i) / pi for i in np.unique(cluster)]
    left_x, left_y = (np.array([brute.auc(truth, s, w) for w in without]) for s in (x, y))
    variance, df = brute.jackknife(left_x - left_y)
    assert ours.auc_x == approx(brute.auc(truth, x, 1 / pi))
    assert (ours.x.se**2, ours.se**2) == approx((brute.jackknife(left_x)[0], variance))
    assert ours.df == approx(min(df, len(set(cluster[truth >= 0])) - 1))


@given(samples())
def test_wus_variance_equals_its_definition(sample):
    truth, x, _, cluster, pi = sample
    ill, well = (truth == 1) / pi, (truth == 0) / pi
    h = np.outer(ill, well) * (brute.agreement(x) - brute.auc(truth, x, 1 / pi))
    a, b = (np.bincount(cluster, h.sum(axis)) / ill.sum() / well.sum() for axis in (1, 0))
    k = np.array([len(set(cluster[has])) for has in (truth == 1, truth == 0, truth >= 0)])
    variance = k / (k - 1) @ [a @ a, b @ b, 2 * a @ b]
    assert deltac.auc(truth, x, cluster, pi, "cluster").se ** 2 == approx(variance)
    independent = deltac.auc(truth, x, cluster, pi, "independent")
    assert independent.se == approx(deltac.auc(truth, x, None, pi, "cluster").se)


@given(samples(), st.sampled_from(METHODS))
def test_identities(sample, method):
    truth, x, y, cluster, pi = sample
    untouched = [column.copy() for column in sample]
    base = deltac.compare_auc(*sample, method)
    backwards = deltac.compare_auc(*(column[::-1] for column in sample), method)
    rescaled = deltac.compare_auc(
        truth, np.sqrt(x), y - 5, [f"id {i}" for i in cluster], pi / 2, method
    )
    swapped = deltac.compare_auc(truth, y, x, cluster, pi, method)
    for other, sign in (backwards, 1), (rescaled, 1), (swapped, -1):
        assert (sign * other.delta, other.se) == approx((base.delta, base.se))
    assert all(np.array_equal(a, b, equal_nan=True) for a, b in zip(sample, untouched, strict=True))


def auc_derivatives(probability_given):
    """In each cluster's case weight, with the probabilities estimated again each time."""
    truth, x = D.truth.to_numpy(), D.x.to_numpy()
    return brute.derivatives(
        lambda w: brute.auc(truth, x, (w / probability_given(w))[CLUSTER]), len(FIRST), 1e-4
    )


def test_logistic_terms_match_numerical_derivatives():
    design = np.column_stack([np.ones(len(FIRST)), HIGHEST])

    def fitted(w):
        beta = root(lambda b: design.T @ (w * (VERIFIED - expit(design @ b))), [0, 0], tol=1e-13).x
        return expit(design @ beta)

    sample, x, _ = terms(TwoPhase(D.cluster, covariates=HIGHEST[CLUSTER]))
    assert sample.sampling.adjust(x.a + x.b)[0] == approx(auc_derivatives(fitted), abs=1e-8)


@pytest.mark.parametrize(
    "covariates", [HIGHEST[CLUSTER], pd.get_dummies(D.stratum, drop_first=True)]
)
def test_the_logistic_jackknife_takes_one_newton_step_without_each_cluster(covariates):
    sampling = terms(TwoPhase(D.cluster, covariates=covariates))[0].sampling
    truth, score, x, pi = D.truth.to_numpy(), D.x.to_numpy(), sampling.design, sampling.probability
    without = 1 - np.eye(len(FIRST))
    ours = deltac.auc(truth, score, D.cluster, covariates=covariates)

    u = np.array([brute.auc(truth, score, (w / pi)[CLUSTER]) for w in without]) - ours.auc
    slopes = [
        np.linalg.solve(x.T * w * pi * (1 - pi) @ x, x.T @ (w * u * (1 - pi))) for w in without
    ]
    one_step = u - (VERIFIED - pi) * (x * slopes).sum(1)
    assert ours.se**2 == approx(brute.jackknife(one_step)[0])


def test_the_logistic_jackknife_is_near_literal_refitting_and_errs_wide():
    rng, ratios = np.random.default_rng(0), []
    for _ in range(20):
        units = two_phase_clusters(rng.random((50, UNIFORMS)))
        cluster, x = units["cluster"], units["x"]
        highest = pd.Series(x).groupby(cluster).transform("max").to_numpy()
        truth = np.where(rng.random(50)[cluster] < expit(highest - 1.5), units["diseased"], np.nan)
        refitted = [
            deltac.auc(truth[kept], x[kept], cluster[kept], covariates=highest[kept]).auc
            for kept in cluster != np.arange(50)[:, None]
        ]
        literal = brute.jackknife(np.array(refitted))[0] ** 0.5
        ratios.append(deltac.auc(truth, x, cluster, covariates=highest).se / literal)
    assert min(ratios) > 0.95 and np.median(ratios) < 1.1


def test_a_covariate_that_singles_out_a_verified_cluster_leaves_the_error_sane():
    alone = VERIFIED.argmax() == CLUSTER
    plain, singled_out = (
        deltac.auc(D.truth, D.x, D.cluster, covariates=np.column_stack([HIGHEST[CLUSTER], *more]))
        for more in ([], [alone])
    )
    assert singled_out.se == approx(plain.se, rel=0.1)


def test_stratum_terms_match_numerical_derivatives():
    stratum = pd.factorize(FIRST.stratum)[0]
    slopes = auc_derivatives(
        lambda w: (np.bincount(stratum, w * VERIFIED) / np.bincount(stratum, w))[stratum]
    )
    sample, x, _ = terms(TwoPhase(D.cluster, strata=D.stratum))
    # The thin-stratum factor widens the spread about each stratum's mean, and nothing else.
    taken, pi = np.bincount(stratum, VERIFIED)[stratum], sample.sampling.probability
    mean = (np.bincount(stratum, slopes) / np.bincount(stratum))[stratum]
    widened = mean + np.sqrt(pi + (1 - pi) * taken / (taken - 1)) * (slopes - mean)
    assert sample.sampling.adjust(x.a + x.b)[0] == approx(widened, abs=1e-8)


@pytest.mark.parametrize("method", METHODS)
def test_estimating_the_probabilities_changes_every_variance(method):
    pi = pd.Series(VERIFIED).groupby(FIRST.stratum).transform("mean").to_numpy()[CLUSTER]
    known = deltac.auc(D.truth, D.x, D.cluster, pi, method)
    for way in {"strata": D.stratum}, {"covariates": pd.get_dummies(D.stratum)}:
        estimated = deltac.auc(D.truth, D.x, D.cluster, method=method, **way)
        assert estimated.auc == approx(known.auc)
        assert estimated.se != approx(known.se, rel=1e-3)


def test_a_fully_verified_stratum_suits_both_ways():
    truth = D.truth.where(D.stratum != D.stratum.max(), D.truth.fillna(1))
    strata = deltac.auc(truth, D.x, D.cluster, strata=D.stratum)
    logistic = deltac.auc(truth, D.x, D.cluster, covariates=pd.get_dummies(D.stratum))
    assert logistic.auc == approx(strata.auc)
    sampling = read_sample(
        truth, {}, TwoPhase(D.cluster, covariates=pd.get_dummies(D.stratum))
    ).sampling
    u = pd.Series(HIGHEST).where(sampling.verified)
    residual = (sampling.verified - sampling.probability) * u.groupby(FIRST.stratum).transform(
        "mean"
    )
    adjusted = sampling.adjust(u.fillna(0).to_numpy()[None])[0]
    assert adjusted == approx((u.fillna(0) - residual).to_numpy(), abs=1e-8)


def test_omitting_rows_equals_dropping_them():
    gone = (D.cluster <= 2) | (D.index == 40)
    kept = D[~gone]
    omitted = deltac.auc(D.truth, D.x, D.cluster, strata=D.stratum.mask(gone), nan_policy="omit")
    assert omitted == deltac.auc(kept.truth, kept.x, kept.cluster, strata=kept.stratum)


def test_unverified_rows_need_no_probability():
    blank = D.probability.where(D.truth.notna())
    assert deltac.auc(D.truth, D.x, D.cluster, blank) == deltac.auc(
        D.truth, D.x, D.cluster, D.probability
    )


@pytest.mark.parametrize(
    "change, message",
    [
        ({"probability": None}, "verification bias"),
        ({"probability": D.probability * 100}, "above 0 and at most 1"),
        ({"probability": D.probability * 0}, "above 0 and at most 1"),
        ({"probability": D.probability.mask(D.index == 1, 0.4)}, r"\[1\] varies within cluster 1"),
        ({"truth": D.truth.mask(D.index == 1)}, "partly verified cluster 1"),
        ({"probability": None, "strata": D.truth.isna()}, "Stratum True has nobody verified"),
        ({"probability": None, "strata": (D.cluster == 1) | D.truth.isna()}, "one verified"),
        ({"probability": None, "covariates": D.truth.isna()}, "no chance of being verified"),
        ({"truth": D.truth == 1, "probability": None, "strata": D.stratum}, "Keep the unverified"),
        ({"strata": D.stratum}, "only one of"),
        ({"truth": D.truth * 0}, "both classes"),
        ({"truth": D.truth + 1}, "truth_value"),
        ({"cluster": D.truth.isna(), "probability": 0 * D.x + 0.5}, "Too few clusters"),
        ({"score": D.x.mask(D.index == 3)}, r"score\[3\].*nan_policy"),
        ({"cluster": D.cluster.mask(D.index == 3)}, r"cluster\[3\].*nan_policy"),
        ({"method": "delong"}, "cluster_jackknife"),
    ],
)
def test_errors(change, message):
    given = {"truth": D.truth, "score": D.x, "cluster": D.cluster, "probability": D.probability}
    with pytest.raises(deltac.DeltacError, match=message):
        deltac.auc(**given | change)


@pytest.mark.parametrize("design", ["probability", "strata", "covariates"])
def test_one_diseased_cluster_gives_the_error_and_no_warning(design):
    for ill in np.flatnonzero(VERIFIED):
        truth = D.truth * 0 + (ill == CLUSTER)
        with pytest.raises(deltac.NoVarianceError, match="Too few clusters"):
            deltac.compare_auc(truth, D.x, D.y, D.cluster, **{design: D.probability})


@pytest.mark.parametrize("method", METHODS)
def test_a_perfect_score_keeps_an_interval(method):
    perfect = D.truth.fillna(0) + D.x / 100
    result = deltac.auc(D.truth, perfect, D.cluster, D.probability * 0.7, method)
    assert (result.auc, result.se) == (1, 0)
    assert result.confidence_interval() == approx((0.025 ** (1 / result.disjoint_pairs), 1))
    assert deltac.compare_auc(D.truth, D.x, D.x, D.cluster, D.probability, method).pvalue == 1
    with pytest.raises(deltac.NoVarianceError):
        deltac.compare_auc(D.truth, perfect, 0 * D.x, D.cluster, D.probability * 0.7, method)


def test_the_area_under_the_weighted_curve_is_the_auc():
    sample, x, _ = terms(TwoPhase(D.cluster, D.probability))
    units, scores = sample.units, list(sample.verified_scores().values())
    _, sensitivity, specificity = roc_curve(Verified(units, sample.sampling), scores[0])
    assert np.trapezoid([0, *sensitivity], [0, *(1 - specificity)]) == approx(x.auc[0])


def test_each_test_has_its_own_direction():
    design = D.cluster, D.probability
    turned = deltac.compare_auc(D.truth, D.x, -D.y, *design, higher=("disease", "health"))
    assert turned == deltac.compare_auc(D.truth, D.x, D.y, *design)
    with pytest.warns(deltac.DirectionWarning, match="higher y means health"):
        deltac.compare_auc(D.truth, D.x, -D.y - D.truth, *design)


def test_strata_may_be_several_columns():
    odd = (D.cluster % 2) * (D.stratum == D.stratum.max())
    both = deltac.auc(D.truth, D.x, D.cluster, strata=pd.DataFrame({"a": D.stratum, "b": odd}))
    joined = deltac.auc(D.truth, D.x, D.cluster, strata=D.stratum.astype(str) + odd.astype(str))
    assert (both.auc, both.se) == approx((joined.auc, joined.se))


def test_long_identifiers_stay_apart_beside_a_missing_one():
    long, kept = [None, *(10**17 + int(k) for k in D.cluster[1:])], D[1:]
    for cluster in long, pd.Series(long, dtype="Int64"):
        omitted = deltac.auc(D.truth, D.x, cluster, D.probability, nan_policy="omit")
        assert omitted == deltac.auc(kept.truth, kept.x, kept.cluster, kept.probability)
