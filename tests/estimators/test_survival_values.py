"""The fast C indices and variances against R and against their definitions."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pytest import approx
from scipy.special import ndtr
from scipy.stats import kendalltau

import deltac
from deltac.estimators.sorting import sort_rows
from deltac.estimators.survival.methods import SURVIVAL_METHODS
from deltac.estimators.survival.pairs import Scope, sum_pairs
from deltac.estimators.survival.prepared import Prepared
from deltac.estimators.survival.reading import Roles, read_cohort
from deltac.estimators.survival.variance import disagreement
from deltac.estimators.survival.variance.pairwise import h_sums
from deltac.estimators.survival.variance.refit import perturbed_cox
from tests import brute_force as brute
from tests.conftest import DATA

pytestmark = pytest.mark.filterwarnings("ignore::deltac.DirectionWarning")
CASES = ["continuous", "uncensored", "heavy_ties", "heavy_censoring", "tie_at_last_time"]


def case(name):
    table = pd.read_csv(DATA / f"{name}.csv")
    return table.time.to_numpy(), table.event.to_numpy() == 1, *table[["x", "y"]].to_numpy().T


@st.composite
def cohorts(draw, smallest=4, largest=40, with_pairs=True):
    """From all tied to all distinct, and from no censoring to nearly all."""
    n, rng = draw(st.integers(smallest, largest)), np.random.default_rng(draw(st.integers(0, 9999)))
    time, x, y = (rng.integers(draw(st.sampled_from([2, 5, 20, 10**6])), size=n) for _ in range(3))
    event = rng.random(n) < draw(st.sampled_from([0.2, 0.5, 0.8, 1]))
    assume(brute.comparable(time, event).any() or not with_pairs)
    return time / 4, event, x - 2.0, y / 7


def pairs_of(time, event, *scores):
    prepared = Prepared(read_cohort(Roles(time, event), dict(enumerate(scores))))
    return sum_pairs(prepared, Scope(prepared.timeline.event, prepared.ranks_at(np.inf)))


def as_batch(cohort, method, horizon=None, **options):
    """A batch of one reports a failure instead of raising it."""
    return deltac.compare(*(column[None] for column in cohort), method, horizon, **options)


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("kind", ["harrell", "ipcw", "ipcw_truncated"])
def test_estimates_and_jackknife_equal_r(expected, name, kind):
    r = expected[name][kind]
    ours = deltac.compare(*case(name), kind.split("_")[0] + "_jackknife", r.get("horizon"))
    weights = brute.pair_weights(*case(name)[:2], kind != "harrell", r.get("horizon"))
    most_df = max(1, brute.effective_events(weights) - 1)
    theirs = r["c_x"], r["c_y"], r["se_jackknife"], min(r["df_jackknife"], most_df)
    assert (ours.c_x, ours.c_y, ours.se, ours.df) == approx(theirs, abs=1e-10, rel=0)


@pytest.mark.parametrize("name", CASES)
def test_kang_equals_compare_c(expected, name):
    r, ours = expected[name]["harrell"], deltac.compare(*case(name), "harrell_kang")
    assert (ours.se, ours.pvalue) == approx((r["se_kang"], r["pvalue_kang"]), abs=1e-10, rel=0)


@pytest.mark.parametrize("name", CASES)
def test_u_alone_gives_the_variance_of_r_survival(expected, name):
    pairs = pairs_of(*case(name))
    se = np.linalg.norm(h_sums(pairs, [(0, 1)])[0].u) / pairs.total[0]
    assert se == approx(expected[name]["ipcw"]["se_fixed_weights"], abs=1e-10)


@given(cohorts(), st.booleans(), st.sampled_from([None, 0.5, 3]))
def test_jackknife_equals_literal_deletion(cohort, ipcw, horizon):
    ours = as_batch(cohort, "ipcw_jackknife" if ipcw else "harrell_jackknife", horizon=horizon)
    variance, df = brute.jackknife_of_delta(*cohort, ipcw, horizon)
    assert ours.c_x[0] == approx(brute.c_index(*cohort[:3], ipcw, horizon), nan_ok=True)
    assert ours.se[0] ** 2 == approx(variance, rel=1e-9, abs=1e-20, nan_ok=True)
    if variance > 1e-20:
        most = brute.effective_events(brute.pair_weights(*cohort[:2], ipcw, horizon)) - 1
        assert ours.df[0] == approx(min(df, max(most, 1)))


@given(cohorts(largest=150), st.sampled_from([None, 3]))
def test_kang_equals_its_definition(cohort, horizon):
    assume(brute.pair_weights(*cohort[:2], False, horizon).any(axis=1).sum() > 1)
    variance, ours = (
        brute.kang_variance(*cohort, horizon),
        as_batch(cohort, "harrell_kang", horizon=horizon),
    )
    if abs(variance) > 1e-14:
        assert ours.se[0] ** 2 == approx(variance if variance > 0 else np.nan, nan_ok=True)
    else:
        assert ours.se[0] == 0


@given(
    cohorts(largest=400),
    st.sampled_from([disagreement.by_bit_sets, partial(disagreement.by_splits, smallest=8)]),
)
def test_both_dominance_counts_equal_the_pairs(cohort, count):
    time, event, x, y = cohort
    pairs = pairs_of(*cohort)
    ordered = pairs.prepared.timeline
    squares = brute.comparable(time, event) * (brute.agreement(x) - brute.agreement(y)) ** 2
    ours = count(*pairs.scope.ranks, ordered.block_end, pairs.weight)[0]
    assert np.array_equal(ours, squares.sum(1)[ordered.order[0]])


@given(cohorts(largest=25), st.sampled_from([None, 3]))
def test_analytic_variance_is_the_sum_of_squared_derivatives(cohort, horizon):
    assume(brute.pair_weights(*cohort[:2], True, horizon).any(axis=1).sum() > 1)
    slopes = brute.derivatives(lambda w: brute.delta(*cohort, True, horizon, w), len(cohort[0]))
    ours = as_batch(cohort, "ipcw_analytic", horizon=horizon)
    assert ours.se[0] == approx(np.linalg.norm(slopes), abs=1e-8)


def multipliers(time, event, draws, seed):
    """The library's multipliers, which it deals out in time order."""
    xi = np.empty((draws, len(time)))
    drawn = np.random.default_rng(seed).standard_exponential(xi.shape, np.float32)
    xi[:, np.lexsort([~event, time])] = drawn
    return xi


@pytest.mark.parametrize("lagged_hazard", [False, True])
@pytest.mark.parametrize("name", CASES)
def test_perturbation_equals_a_direct_sum_over_the_same_draws(name, lagged_hazard):
    time, event, x, y = case(name)
    xi = multipliers(time, event, 1000, seed=5)
    h, weights = brute.h_matrix(time, event, x, y, True)
    h, partners = h / weights.sum(), (weights > 0).sum(1)
    u = h.sum(0) + h.sum(1)
    sums = pd.DataFrame({"u": u, "mean_h": h.sum(1) / np.maximum(partners, 1)})
    block_u, mean_h = sums.groupby([time, event]).transform("mean").to_numpy().T
    drawn_h = (weights > 0) * (mean_h * (partners <= 16))[:, None]
    drawn = xi @ block_u + ((xi - 1) @ drawn_h * (xi - 1)).sum(1)
    drawn += brute.perturbation_terms(time, event, x, y, xi, lagged_hazard)[1]
    exact = ((h - drawn_h) ** 2).sum() + ((u - block_u) ** 2).sum()
    ours = deltac.compare(
        time, event, x, y, "ipcw_perturbation", None, seed=5, lagged_hazard=lagged_hazard
    )
    assert ours.se**2 == approx(drawn.var(ddof=1) + exact, rel=1e-4)  # single precision


@pytest.mark.parametrize("name", CASES)
def test_perturbation_agrees_with_unos_quadratic_form(name):
    xi = np.random.default_rng(1).standard_exponential((40_000, len(case(name)[0])))
    draws = sum(brute.perturbation_terms(*case(name), xi))
    squares = (draws - draws.mean()) ** 2
    ours = deltac.compare(*case(name), "ipcw_perturbation", None, draws=40_000).se ** 2
    assert ours == approx(squares.mean(), abs=4 * squares.std() * np.sqrt(2 / len(squares)))


@pytest.mark.parametrize("name", CASES)
def test_refit_cox_adds_the_variance_of_a_change_of_sign(name):
    time, event, x, y = case(name)
    y = y + np.random.default_rng(1).normal(0, 4 * y.std(), len(y))  # a weak score flips often
    fixed, refitted = (
        deltac.compare(time, event, x, y, "ipcw_perturbation", None, refit_cox=refit)
        for refit in (False, True)
    )
    slopes = brute.derivatives(lambda w: brute.delta(time, event, x, y, True, None, w), len(time))
    xi = np.random.default_rng(2).normal(size=(20_000, len(time)))
    added = 0
    for side, score, c in (1, x, fixed.c_x), (-1, y, fixed.c_y):
        z, residuals = brute.cox(time, event, score)
        flipped = (z + xi @ residuals / np.linalg.norm(residuals)) * z < 0
        jump = side * (1 - 2 * c) * (flipped - flipped.mean())
        added += jump**2 + 2 * jump * (xi @ slopes)
    error = added.std() / np.sqrt(len(added))
    assert refitted.se**2 - fixed.se**2 == approx(added.mean(), abs=4 * error)


@pytest.mark.parametrize("name", CASES)
def test_cox_z_equals_a_direct_maximisation(name):
    time, event, x, _ = case(name)
    ours = perturbed_cox(pairs_of(time, event).prepared.timeline, x[None])[0][0]
    assert ndtr(-ours) == approx(ndtr(-brute.cox(*case(name)[:3])[0]), rel=1e-4, abs=1e-12)


def test_a_score_with_no_cox_estimate_never_changes_sign():
    time = np.arange(30.0)
    ordered = pairs_of(time, time >= 0).prepared.timeline
    for score in -time, 0 * time:
        assert perturbed_cox(ordered, score[None])[0][0] == np.inf


@pytest.mark.parametrize("name", ["continuous", "heavy_ties"])
def test_bootstrap_equals_literal_resampling(name):
    time, event, x, y = cohort = case(name)
    ours = deltac.compare(*cohort, "harrell_bootstrap", draws=50, seed=3)
    order = np.lexsort([y, x, ~event, time] if ours.delta > 0 else [x, y, ~event, time])
    picks = order[np.random.default_rng(3).integers(len(time), size=(50, len(time)))]
    deltas = [brute.delta(*(column[k] for column in cohort), False) for k in picks]
    assert ours.se == approx(np.std(deltas, ddof=1))


@given(cohorts(smallest=10), st.sampled_from(list(SURVIVAL_METHODS)))
def test_identities(cohort, method):
    time, event, x, y = cohort
    untouched = [column.copy() for column in cohort]
    base = as_batch(cohort, method, draws=20)
    assume(abs(base.delta[0]) > 1e-9 and base.se[0] > 1e-6)
    shuffle = np.random.default_rng(0).permutation(len(time))
    same = [
        as_batch([column[shuffle] for column in cohort], method, draws=20),
        as_batch([np.sqrt(time), event, x**3, 5 * y - 1], method, draws=20),
        as_batch([time, event, -x, -y], method, higher="survival", draws=20),
    ]
    swapped = as_batch([time, event, y, x], method, draws=20)
    for other, sign in [*((result, 1) for result in same), (swapped, -1)]:
        assert (sign * other.delta[0], other.se[0]) == approx((base.delta[0], base.se[0]))
    assert all(map(np.array_equal, cohort, untouched))


@pytest.mark.parametrize("method", SURVIVAL_METHODS)
@given(cohorts(smallest=2, largest=6, with_pairs=False), st.sampled_from([None, 0, 0.5]))
def test_the_smallest_cohorts_give_the_definition_or_fail(method, cohort, horizon):
    options = {"horizon": horizon, "draws": 20, "refit_cox": method == "ipcw_perturbation"}
    ours = as_batch(cohort, method, **options)
    delta = brute.delta(*cohort, SURVIVAL_METHODS[method].ipcw, horizon)
    assert ours.delta[0] == approx(delta, nan_ok=True)
    assert ours.failed[0] or 0 < ours.pvalue[0] <= 1


@pytest.mark.parametrize("method", SURVIVAL_METHODS)
def test_one_score_is_a_comparison_with_a_constant(method):
    time, event, x, _ = case("heavy_ties")
    one, two = (
        deltac.concordance(time, event, x, method),
        deltac.compare(time, event, x, 0 * x, method),
    )
    assert (one.c, one.se, two.c_y) == approx((two.c_x, two.se, 0.5))


@pytest.mark.parametrize("method", SURVIVAL_METHODS)
def test_a_batch_equals_its_rows_to_the_bit(method):
    rng = np.random.default_rng(2)
    time, x, y = rng.random((3, 70, 300))
    event = rng.random((70, 300)) < 0.6
    options = {"draws": 20, "refit_cox": method == "ipcw_perturbation"}
    batch = deltac.compare(time, event, x, y, method, **options)
    for row in 0, 33, 69:
        alone = deltac.compare(time[row], event[row], x[row], y[row], method, **options)
        assert (alone.delta, alone.se, alone.pvalue) == (
            batch.delta[row],
            batch.se[row],
            batch.pvalue[row],
        )


@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=20), st.integers(0, 999))
def test_sorting_is_exact_for_neighbouring_floats(values, seed):
    rng = np.random.default_rng(seed)
    with np.errstate(over="ignore"):
        near = np.concatenate([values, np.nextafter(values, 0), np.nextafter(values, np.inf)])
    values, precedence = rng.choice(near, (2, 90)), rng.integers(3, size=(2, 90), dtype=np.uint8)
    order, ordered = sort_rows(values, precedence)
    assert np.array_equal(order, np.lexsort([precedence, values]))
    assert np.array_equal(ordered, np.sort(values))


@pytest.mark.parametrize("crowd", [2, 50, 100_000])
def test_sorting_is_exact_when_few_or_all_values_differ_in_their_last_bits(crowd):
    rng = np.random.default_rng(crowd)
    values = rng.random((1, 100_000))
    values[0, :crowd] = 1 + 2.0**-52 * rng.integers(crowd, size=crowd)[::-1]
    assert np.array_equal(sort_rows(values)[0], values.argsort(kind="stable"))


def test_no_count_overflows_at_ten_million():
    n = 10**7
    time = np.arange(n, dtype=float)
    halves_swapped = -np.roll(time, n // 2)  # right within each half, wrong between them
    result = deltac.concordance(time, np.ones(n, bool), halves_swapped)
    assert result.total == n * (n - 1) // 2
    assert result.c == approx(1 - (n // 2) ** 2 / result.total, abs=1e-14)


def test_deep_trees_and_splits_agree_with_kendall_and_the_jackknife():
    rng = np.random.default_rng(4)
    time, noise, y = rng.normal(size=(3, 70_000))
    cohort = np.exp(time), np.ones(len(time)), noise - time, y
    kang, jackknife = (deltac.compare(*cohort, f"harrell_{name}") for name in ("kang", "jackknife"))
    assert kang.c_x == approx((1 - kendalltau(time, noise - time).statistic) / 2, abs=1e-13)
    assert kang.se == approx(jackknife.se, rel=1e-4)  # they differ by O(1/n)


@pytest.mark.parametrize("method", SURVIVAL_METHODS)
@pytest.mark.parametrize("shape", [(60_000,), (150, 500)])
def test_any_number_of_workers_gives_the_same_numbers(method, shape):
    time, x, y, chance = np.random.default_rng(5).random((4, *shape))
    draws = 150 if "perturbation" in method else 4
    one, three = (
        deltac.compare(time, chance < 0.5, x, y, method, draws=draws, workers=workers)
        for workers in (1, 3)
    )
    for name in "c_x", "c_y", "se", "df":
        assert np.array_equal(getattr(one, name), getattr(three, name))
