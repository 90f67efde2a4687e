"""Input that trips up users gives the right number or a named error."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx

import deltac
from deltac import InputError, NoComparablePairsError, NoVarianceError
from deltac.estimators.inference import holm
from deltac.estimators.survival.methods import SURVIVAL_METHODS
from tests import brute_force as brute
from tests.conftest import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::deltac.DirectionWarning")
rng = np.random.default_rng(0)
TIME = rng.integers(0, 30, 60).astype(float)
EVENT = rng.random(60) < 0.7
X, Y = np.round(rng.normal(-TIME, 8)), np.round(rng.normal(-TIME, 20))
every_method = pytest.mark.parametrize("method", SURVIVAL_METHODS)


def numbers(result):
    return result.c_x, result.c_y, result.se, result.pvalue


def clean():
    return numbers(deltac.compare(TIME, EVENT, X, Y))


def read_only(column):
    column = column.copy()
    column.flags.writeable = False
    return column


@pytest.mark.parametrize(
    "convert",
    [
        list,
        read_only,
        np.ma.array,
        lambda column: column[:, None],
        lambda column: pd.DataFrame({"a": column}),
        pl.Series,
        lambda column: column.astype(np.int16),
        lambda column: column.astype(np.float32),
        lambda column: column.astype(">f8"),
        lambda column: column.astype(object),
        lambda column: np.repeat(column, 2)[::2],
        lambda column: pd.Series(column, index=np.arange(60)[::-1]),
        lambda column: pd.Series(column).astype("Int64"),
        lambda column: pd.Series(column).astype("Float32"),
        lambda column: pd.Series(column).astype("category"),
        lambda column: pd.Series(column).convert_dtypes(dtype_backend="pyarrow"),
    ],
)
def test_containers_and_types_agree(convert):
    assert numbers(deltac.compare(*map(convert, (TIME, EVENT, X, Y)))) == clean()


@pytest.mark.parametrize(
    "no, yes, value",
    [("FALSE", "TRUE", None), ("0", "1.0", None), (1, 2, 2), (2, 1, 1), ("alive", " Dead", "dead")],
)
def test_event_codes(no, yes, value):
    assert (
        numbers(deltac.compare(TIME, np.where(EVENT, yes, no), X, Y, event_value=value)) == clean()
    )


@pytest.mark.parametrize(
    "event, value, message",
    [
        (EVENT + 1, None, "holds 1, 2.*event_value"),
        (np.arange(60) % 3, None, "holds 0, 1, 2.*event_value"),
        (np.where(EVENT, "dead", "alive"), None, "holds alive, dead.*event_value"),
        (EVENT + 1, 3, "never 3"),
    ],
)
def test_unclear_event_codes_are_listed(event, value, message):
    with pytest.raises(InputError, match=message):
        deltac.compare(TIME, event, X, Y, event_value=value)


@pytest.mark.parametrize("place", range(4))
@pytest.mark.parametrize("kind", ["nan", "nullable", "masked"])
def test_missing_values_raise_unless_omitted(place, kind):
    columns, gap = [TIME, EVENT, X, Y], np.arange(60) == 7
    columns[place] = {
        "nan": np.where(gap, np.nan, columns[place]),
        "nullable": pd.Series(columns[place]).convert_dtypes().mask(gap),
        "masked": np.ma.array(columns[place], mask=gap),
    }[kind]
    with pytest.raises(InputError, match=r"\[7\].*nan_policy"):
        deltac.compare(*columns)
    omitted = deltac.compare(*columns, nan_policy="omit")
    assert numbers(omitted) == numbers(deltac.compare(TIME[~gap], EVENT[~gap], X[~gap], Y[~gap]))
    assert (omitted.n, omitted.censored) == (59, (~EVENT[~gap]).sum())


def test_a_batch_omits_row_by_row_and_shares_single_rows():
    x = np.stack([X, X, np.full(60, np.nan)])
    x[1, 0] = np.nan
    result = deltac.compare(TIME, EVENT, x, Y, nan_policy="omit")
    assert result.n.tolist() == [60, 59, 0]
    assert result.failed.tolist() == [False, False, True]
    assert result.se[1] == deltac.compare(TIME[1:], EVENT[1:], X[1:], Y[1:]).se


@pytest.mark.parametrize(
    "change, message",
    [
        ({"time": [-1, *TIME[1:]]}, r"time\[0\] is -1"),
        ({"time": [*TIME[1:], np.inf]}, r"time\[59\] is inf"),
        ({"x": ["high", *X[1:]]}, r"x\[0\] is high"),
        ({"x": X[1:]}, "one value per subject"),
        ({"x": 2**60 - np.arange(60)}, "lose their order"),
        ({"time": TIME.astype("M8[D]")}, "plain numbers"),
        ({"x": np.tile(X, (60, 1))}, "may be survival curves"),
        ({"x": np.exp(-np.outer([1, 2, 3], np.exp(X / 30)))}, "may be survival curves"),
        ({"x": pd.Categorical(np.where(X > -15, "high", "low"))}, "not a number"),
        ({"horizon": pd.Timedelta(days=3)}, "the times are numbers"),
        ({"time": TIME.astype("m8[D]"), "horizon": 5}, "needs a unit"),
        ({"higher": ("risk",)}, "1 values for 2 scores"),
        ({"workers": 0}, "workers"),
        ({"event": [" ", *np.where(EVENT, "dead", "alive")[1:]], "event_value": "dead"}, "missing"),
        (
            {"event": ["NA", *np.where(EVENT, "dead", "alive")[1:]], "event_value": "dead"},
            "missing",
        ),
        ({"x": 3}, "one value per subject"),
        ({"x": np.broadcast_to(0.0, 10**8)}, "the limit is"),
        ({"method": "harrel_kang"}, "Did you mean 'harrell_kang'"),
        ({"higher": "better"}, "risk, survival"),
        ({"horizon": np.nan}, "horizon"),
        ({"refit_cox": True}, "refit_cox belongs to ipcw_perturbation"),
        ({"lagged_hazard": True}, "lagged_hazard belongs to ipcw_perturbation"),
        ({"method": "harrell_bootstrap", "draws": 1}, "draws"),
    ],
)
def test_errors_name_the_argument(change, message):
    with pytest.raises(InputError, match=message):
        deltac.compare(**{"time": TIME, "event": EVENT, "x": X, "y": Y} | change)


def test_a_reversed_score_is_reported_and_not_turned():
    with pytest.warns(deltac.DirectionWarning, match=r'of y .*higher=\{"y": "survival"\}'):
        result = deltac.compare(TIME, EVENT, Y, -X)
    assert result.c_y == approx(1 - clean()[0])
    for higher in ("risk", "survival"), {"y": "survival"}:
        assert numbers(deltac.compare(TIME, EVENT, X, -Y, higher=higher)) == clean()


@every_method
@pytest.mark.parametrize(
    "time, event, horizon",
    [
        ([1], [1], None),
        ([], [], None),
        ([1, 2, 3, 4], [0, 0, 0, 1], None),
        ([2, 2, 2, 2], [1, 1, 1, 1], None),
        ([1, 2, 3, 4], [0, 0, 0, 0], None),
        ([1, 2, 3, 4], [1, 1, 1, 1], 0.5),
    ],
)
def test_no_comparable_pairs(method, time, event, horizon):
    score = np.arange(len(time))
    with pytest.raises(NoComparablePairsError):
        deltac.compare(time, event, score, -score, method, horizon)
    assert deltac.compare([time], [event], [score], [-score], method, horizon).failed.all()


@every_method
@pytest.mark.parametrize("time", [np.zeros(60), np.minimum(TIME, 20)])
def test_time_zero_equal_times_and_a_tie_at_the_last_time(method, time):
    four_levels = np.digitize(X, [-25, -15, -5])
    result = deltac.compare(time, EVENT, four_levels, Y, method, None)
    assert result.delta == approx(
        brute.delta(time, EVENT, four_levels, Y, SURVIVAL_METHODS[method].ipcw)
    )
    assert 0 < result.pvalue < 1


@every_method
def test_perfect_constant_and_duplicated_scores(method):
    time = np.arange(60.0)
    duplicated = deltac.compare(TIME, EVENT, X, 2 * X, method)
    assert (duplicated.delta, duplicated.se, duplicated.pvalue) == (0, 0, 1)
    with pytest.raises(NoVarianceError, match="variance of zero"):
        deltac.compare(time, EVENT, -time, 0 * time, method)
    perfect = deltac.concordance(time, EVENT, -time, method)
    low, high = perfect.confidence_interval()
    assert perfect.c == high == 1 and 0.7 < low < 0.95
    assert deltac.concordance(time, EVENT, 0 * time, method).confidence_interval() == (0.5, 0.5)


@every_method
def test_one_event_has_no_variance(method):
    with pytest.raises(NoVarianceError):
        deltac.compare([1, 2, 3, 4, 5], [1, 0, 0, 0, 0], [4, 5, 1, 2, 3], [3, 5, 4, 2, 1], method)


def test_a_batch_of_one_score_marks_its_failures():
    assert deltac.concordance(TIME, [EVENT, 0 * EVENT], X).failed.tolist() == [False, True]


def test_a_result_states_what_it_estimates():
    # Kaplan–Meier is 5/6 after time 1 and 5/8 after time 3, where Ĝ is 4/5.
    time, event, x, y = np.arange(1, 7), [1, 0, 1, 0, 0, 1], [6, 5, 2, 4, 3, 1], [3, 5, 6, 2, 4, 1]
    result = deltac.compare(time, event, x, y)
    carried = np.array([5, 3 * 25 / 16])
    assert (result.events, result.last_event_time) == (2, 3)
    assert result.unseen_share == approx((5 / 8) ** 2)
    assert result.largest_share == approx(5 / carried.sum())
    assert result.effective_events == approx(carried.sum() ** 2 / (carried**2).sum())
    unseen = (6 * 5 / 8) ** 2 / 2
    bounds = (carried.sum() * result.delta + np.array([-unseen, unseen])) / (carried.sum() + unseen)
    assert result.untruncated_bounds == approx(bounds)
    assert not result.notes
    assert "depends on the censoring" in repr(deltac.compare(TIME, EVENT, X, Y, "harrell_kang"))
    assert not deltac.compare(TIME, TIME >= 0, X, Y, "harrell_kang").notes


@every_method
def test_the_interval_touches_zero_at_the_p_value(method):
    result = deltac.compare(TIME, EVENT, X, Y, method)
    assert result.confidence_interval(1 - result.pvalue).low == approx(0, abs=1e-9)
    with pytest.raises(InputError, match=r"0\.95"):
        result.confidence_interval(95)


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.6]) == approx([0.09, 0.04, 0.09, 0.6])


def test_series_with_the_same_labels_in_another_order_are_refused():
    time, event, x = map(pd.Series, (TIME, EVENT, X))
    with pytest.raises(InputError, match=r"x\.reindex\(time\.index\).*x\.to_numpy"):
        deltac.compare(time, event, x.sort_values(), Y)
    assert numbers(deltac.compare(time, event, x.set_axis(range(5, 65)), Y)) == clean()


def test_infinite_scores_and_ordered_categories_are_their_ranks():
    extremes = np.select([X.max() == X, X.min() == X], [np.inf, -np.inf], X)
    assert numbers(deltac.compare(TIME, EVENT, extremes, Y)) == clean()
    words, place = np.array(["low", "middle", "high"]), np.digitize(X, [-20, -10])
    for grade in (
        pd.Series(pd.Categorical(words[place], words, ordered=True)),
        pl.Series(words[place].tolist(), dtype=pl.Enum(words.tolist())),
    ):
        assert deltac.concordance(TIME, EVENT, grade) == deltac.concordance(TIME, EVENT, place)


@pytest.mark.parametrize(
    "time, options",
    [
        (TIME.astype("m8[D]"), {"horizon": np.timedelta64(2, "W")}),
        (pd.to_timedelta(TIME, "D"), {"horizon": pd.Timedelta(days=14)}),
        (list(pd.to_timedelta(TIME, "D").to_pytimedelta()), {"horizon": 2, "unit": "weeks"}),
        ((TIME / 10).astype(np.float32), {"horizon": 1.4}),
        (TIME / 10, {"horizon": np.float32(1.4)}),
        ((TIME / 10 + 61.3 + X) - (61.3 + X), {"horizon": 1.4}),
        ((2003.17 + Y / 7 + TIME / 10) - (2003.17 + Y / 7), {"horizon": 1.4}),
    ],
)
def test_times_in_any_form_keep_their_ties(time, options):
    whole = deltac.compare(TIME, EVENT, X, Y, horizon=14)
    assert (TIME[EVENT] == 14).any()
    assert numbers(deltac.compare(time, EVENT, X, Y, **options)) == approx(numbers(whole))


@pytest.mark.parametrize(
    "time", [8.59 + 1e-7 * np.arange(60), np.exp(np.linspace(-12, 12, 60)), 1e-15 * np.arange(60)]
)
def test_times_that_really_differ_stay_apart(time):
    expected = numbers(deltac.compare(np.arange(60), EVENT, Y, X, higher="survival"))
    assert numbers(deltac.compare(time, EVENT, Y, X, higher="survival")) == expected


@pytest.mark.parametrize("levels", [None, [-0.7, 0, 0.7]])
@pytest.mark.parametrize("events", [2, 3, 5, 10])
def test_intervals_cover_with_few_events(events, levels):
    """Follow-up ends at the last of so many events. The truth is that of a large cohort."""

    def cohorts(*shape):
        rng = np.random.default_rng(events)
        score = rng.normal(size=shape)
        time = rng.exponential(size=shape) / np.exp(score)
        end = np.sort(time)[..., [shape[-1] * events // 200 - 1]]
        score = score if levels is None else np.digitize(score, levels)
        return np.minimum(time, end), time <= end, score

    truth = deltac.concordance(*cohorts(400_000)).c
    low, high = deltac.concordance(*cohorts(2000, 200)).confidence_interval()
    assert np.mean((low <= truth) & (truth <= high)) >= 0.91


def test_a_result_can_be_pickled_and_says_when_harrells_test_is_not_valid():
    cohort = pd.read_csv(ROOT / "examples" / "simulated_cohort.csv")
    columns = cohort.years, cohort.died, cohort.early_marker, cohort.late_marker
    result = pickle.loads(pickle.dumps(deltac.compare(*columns, "harrell_kang")))
    assert "advantage of x over y changes with time" in result.notes[1]
    assert result.horizon is None
