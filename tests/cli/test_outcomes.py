"""Outcomes that would be misread are refused, and the fix that is named gives the right value."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx

import deltac
from deltac import InputError
from deltac.errors import ConfigError
from deltac.estimators.survival.cohort import CENSORED
from deltac.estimators.survival.misshapen import refuse_copies
from deltac.simulation.survival.cohort import cohort_rows
from tests.cli.trial import (
    CLEAN,
    DATED,
    EVERY_WAY,
    GAP,
    GAPS,
    OWN_READERS,
    TRIAL,
    D,
    by_command,
    of_table,
    printed,
)

pytestmark = pytest.mark.filterwarnings("ignore::deltac.DirectionWarning")
every_way = pytest.mark.parametrize("way", EVERY_WAY)
own_readers = pytest.mark.parametrize("way", OWN_READERS)


@own_readers
def test_a_value_that_is_a_code_and_a_label(way):
    with pytest.raises(InputError, match=r"code 1, labelled '0'.*code:1.*label:1"):
        way("factor_0_1.dta", event_value=1)
    for value in "label:1", "code:2", 2:
        assert way("factor_0_1.dta", event_value=value) == CLEAN
    assert way("factor_0_1.dta", event_value="code:1")[0] == approx(0.5735, abs=5e-5)


@own_readers
@pytest.mark.parametrize(
    "file, event", [("cnsr.xpt", "CNSR"), ("dead_is_0.sav", "died"), ("classes.rds", "status")]
)
def test_files_in_which_1_is_censored(way, file, event):
    with pytest.raises(InputError, match=r"1 may mean censored.*event.value.0"):
        way(file, event=event)
    assert way(file, event=event, event_value=0) == CLEAN


@every_way
@pytest.mark.parametrize("name", ["cnsr", "Censored", "censor", "os.cens", "isAlive", "event_free"])
def test_a_name_that_says_censored(way, name, written):
    path = written(D.assign(**{name: 1 - D.died}))
    with pytest.raises(InputError, match="1 may mean censored"):
        way(path, event=name)
    assert way(path, event=name, event_value=0) == CLEAN


@pytest.mark.parametrize("name", ["status", "uncensored", "not_censored", "census_death", "os"])
def test_other_names_are_taken_as_they_are(name):
    assert of_table(D.assign(**{name: D.died}), event=name) == CLEAN


@pytest.mark.parametrize(
    "event",
    [
        (1 - D.died).rename("CNSR"),
        pl.Series("CNSR", 1 - D.died),
        pd.DataFrame({"CNSR": 1 - D.died}),
    ],
)
def test_the_name_of_a_series(event):
    with pytest.raises(InputError, match=r"CNSR.*event_value=0"):
        deltac.concordance(D.days, event, D.a)
    result = deltac.compare(D.days, event, D.a, D.b, horizon=1000, event_value=0)
    assert [result.c_x, result.c_y] == CLEAN


@pytest.mark.parametrize("suffix", ["dta", "sav"])
@pytest.mark.parametrize(
    "event, censored",
    [("Dead", "Alive"), ("Event", "Censored"), ("Relapse", "No relapse"), ("Yes", "No")],
)
def test_labels_say_which_way_round(suffix, event, censored, written):
    path = written(D.assign(died=1 - D.died), suffix, died={0: event, 1: censored})
    with pytest.raises(InputError, match="1 may mean censored"):
        by_command(path)
    assert by_command(path, event_value=event) == CLEAN
    assert by_command(written(D, suffix, died={1: event, 0: censored})) == CLEAN


def test_a_cohort_that_a_study_draws_from():
    columns = str(TRIAL / "cnsr.xpt"), "days", "CNSR", "a", "b"
    with pytest.raises(ConfigError, match="1 may mean censored"):
        cohort_rows(*columns, "", "risk")
    assert list(cohort_rows(*columns, "0", "risk")["event"]) == list(D.died)


def test_labels_overrule_a_name(written):
    path = written(D.assign(cens=D.died), "dta", cens={0: "Censored", 1: "Dead"})
    assert by_command(path, event="cens") == CLEAN


def test_a_truth_in_which_1_is_healthy(written):
    expected = deltac.auc(D.died, D.a).auc
    turned = D.assign(healthy=1 - D.died, status=1 - D.died)
    path = written(turned, "sav", status={0: "Case", 1: "Control"})
    for truth in "healthy", "status":
        with pytest.raises(InputError, match="1 may mean healthy"):
            printed("auc", path, truth=truth, scores="a")
        assert printed("auc", path, truth=truth, scores="a", truth_value=0)["auc"] == expected


@every_way
def test_no_time_for_the_censored(way, written):
    with pytest.raises(InputError, match=r"'days' is missing for (\d+) of the \1 censored"):
        way("no_time_for_the_living.csv")
    with pytest.raises(InputError, match="censored rows"):
        way(written(D.assign(days=D.days.where((D.died == 1) | (D.id < 20)))))
    with pytest.raises(InputError, match="events"):
        way(written(D.assign(days=D.days.where(D.died == 0))))
    dated = pd.read_csv(TRIAL / "compact_dates.csv")
    with pytest.raises(InputError, match="censored rows"):
        way(written(dated.assign(end=dated.end.where(D.died == 1))), **DATED)
    assert way(written(D.assign(days=D.days.mask(GAP)))) == GAPS


@every_way
def test_stacked_imputations(way):
    with pytest.raises(InputError, match=r"repeat 5 times.*imputation.*cluster"):
        way("stacked_imputations.csv")


@pytest.mark.parametrize("copies", [2, 3, 10, 50])
@pytest.mark.parametrize(
    "step, on_top",
    [(1, D[:0]), (30, D[:0]), (90, D[:0]), (1, D.assign(b=D.b.mask(GAP))), (90, D), (1, D[~GAP])],
)
def test_any_number_of_copies(copies, step, on_top):
    stacked = pd.concat([on_top, *[D] * copies]).sample(frac=1, random_state=1)
    stacked["days"] = np.ceil(stacked.days / step) * step
    with pytest.raises(InputError, match="outcomes repeat"):
        of_table(stacked)
    with pytest.raises(InputError, match="outcomes repeat"):
        deltac.concordance(stacked.days, stacked.died, stacked.a)


def test_copies_that_are_declared():
    stacked = pd.concat([D.assign(imp=k) for k in range(3)])
    assert of_table(stacked, cluster="id") == CLEAN
    assert of_table(stacked, imputation="imp") == CLEAN


def test_a_table_of_frequencies_is_no_stack():
    counts = np.random.default_rng(0).integers(1, 50, 400)
    table = pd.concat([D.assign(a=0), D.assign(a=1)]).assign(count=counts)
    assert of_table(table, weights="count")[0] == approx(0.5, abs=0.05)


def test_ties_by_chance_or_by_matching_are_no_copies():
    rng, refused = np.random.default_rng(0), 0
    for _ in range(3000):
        n, values = rng.choice([4, 10, 30, 200, 3000]), rng.choice([1, 3, 12, 60, 500])
        time, censored = rng.integers(0, values, n).astype(float), rng.random(n) < rng.random()
        paired = np.append(time, rng.random(300).repeat(2)), np.append(censored, [True] * 600)
        for outcome in [(time, censored), paired][: 1 + (values == 500 and n < 3000)]:
            try:
                refuse_copies(outcome[0], outcome[1] * np.uint8(CENSORED), None)
            except InputError:
                refused += 1
    assert refused == 0
