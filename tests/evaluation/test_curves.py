import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pandas.testing import assert_frame_equal
from pytest import approx
from sksurv.functions import StepFunction

import deltac
from deltac import Curves
from tests import brute_force as brute
from tests import brute_risks
from tests.conftest import DATA

D = pd.read_csv(DATA / "curves.csv")
EXPECTED = json.loads((DATA / "risks_expected.json").read_text())["curves"]
TIMES = np.array([1.0, 2, 3, 4, 6, 8])
A, B = (D.filter(regex=f"^{name}").to_numpy() for name in "ab")
BOTH = {"a": Curves(TIMES, risk=A), "b": Curves(TIMES, risk=B)}


def evaluate(scores=BOTH, data=D, **options):
    return deltac.evaluate(data, "time", scores=scores, **options)


@pytest.mark.parametrize("name, horizon", [("ipcw", 6), ("harrell", None)])
def test_antolinis_c_has_the_exact_jackknife(name, horizon):
    ev, expected = evaluate(method=f"{name}_jackknife", horizon=horizon), EXPECTED[name]
    assert ev.estimates.estimate.tolist() == approx(expected["estimates"], abs=1e-10)
    assert [*ev.estimates.se, *ev.contrasts().se] == approx(
        [*expected["se"], expected["se_a_minus_b"]]
    )


@pytest.mark.parametrize(
    "design", [{}, {"weights": "weight"}, {"competing": 2}, {"entry": "entry", "since": None}]
)
def test_antolinis_c_equals_its_pairs_in_each_design(design):
    rng, n = np.random.default_rng(0), 120
    time, status = rng.integers(1, 18, n) / 2, rng.integers(2 + ("competing" in design), size=n)
    weight = rng.integers(1, 4, n) if "weights" in design else np.ones(n)
    entry = (time > 3) * rng.integers(3, size=n) * ("entry" in design)
    data = {
        "time": time,
        "status": status,
        "weight": weight,
        "entry": entry,
        "stratum": np.zeros(n),
    }
    risks, fixed = A[:n].round(1), rng.normal(size=n)
    ev = evaluate(
        {"a": Curves(TIMES, risk=risks), "x": fixed}, data, event="status", horizon=6, **design
    )
    pairs = brute.design_weights({k: v for k, v in data.items() if k != "entry" or k in design}, 6)
    expected = (
        brute_risks.antolini(pairs, time, TIMES, risks),
        np.average(brute.agreement(fixed), weights=pairs),
    )
    assert ev.estimates.estimate.tolist() == approx(expected)


def test_each_horizon_uses_the_risk_by_that_time():
    measures = ["auc", "brier", "observed_expected"]
    ev = evaluate(measure=measures, horizon=[2, 5])
    for horizon, column in (2, "2"), (5, "4"):
        alone = evaluate({k: k + column for k in "ab"}, measure=measures, horizon=horizon)
        assert_frame_equal(
            ev.estimates.query("horizon == @horizon").reset_index(drop=True), alone.estimates
        )
    assert "their risk by 4 is judged" in " ".join(ev.notes)
    assert ev.covariance.index.names == ["horizon", "measure", "score"]


def test_every_form_of_curves_gives_the_same():
    frame = pd.DataFrame(1 - A, columns=TIMES)
    forms = [
        Curves(TIMES, survival=1 - A),
        Curves(survival=frame),
        Curves(TIMES, survival=frame.T),
        Curves(TIMES.tolist(), risk=pl.DataFrame(A)),
        Curves(survival=np.array([StepFunction(TIMES, 1 - row) for row in A])),
    ]
    for curves in forms:
        assert curves.risk == approx(A.T) and curves.times.tolist() == TIMES.tolist()


def test_curves_keep_the_numbers_that_they_were_given():
    risks = A.copy()
    curves = Curves(TIMES, risk=risks)
    risks[:] = 0
    assert curves.risk == approx(A.T)


def test_rows_with_a_gap_in_their_curve_are_counted():
    risks = A.copy()
    risks[:4, 2] = np.nan
    ev = evaluate({"a": Curves(TIMES, risk=risks)}, nan_policy="omit", horizon=6)
    assert ev.left_out == {"a": 4}
    assert_frame_equal(
        ev.estimates, evaluate({"a": Curves(TIMES, risk=A[4:])}, D[4:], horizon=6).estimates
    )


def test_the_integrated_brier_score_and_its_jackknife():
    data, times = D[:100], TIMES[:4]

    def integral(rows):
        values = []
        for k, at in enumerate(times):
            case, weight = brute_risks.statuses(
                rows.time.to_numpy(), rows.event.to_numpy(), at, np.ones(len(rows))
            )
            values.append(
                [weight @ (case - each[rows.index, k]) ** 2 / len(rows) for each in (A, B)]
            )
        a, b = np.trapezoid(values, times, axis=0) / np.ptp(times)
        return a, b, a - b

    curves = {name: each.take(slice(100)) for name, each in BOTH.items()}
    table = evaluate(curves, data, horizon=times[::-1]).integrated()
    left_out = np.array([integral(data.drop(k)) for k in data.index])
    assert table.estimate.tolist() == approx(integral(data))
    assert table.se.tolist() == approx(
        [brute.jackknife(each)[0] ** 0.5 for each in left_out.T], rel=0.02
    )


def test_the_automatic_horizon_stays_within_the_grid():
    assert 3.8 < evaluate({"a": Curves(TIMES[:4], risk=A[:, :4])}).horizon <= 4


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: Curves(TIMES, survival=A), "rises, but survival cannot"),
        (lambda: Curves(TIMES, risk=1 - A), "falls, but a risk cannot"),
        (lambda: Curves(TIMES, risk=100 * A), "Divide percentages by 100"),
        (lambda: Curves(TIMES, risk=A.T), "subjects × times"),
        (lambda: Curves(TIMES[::-1], risk=A), "rise from zero"),
        (lambda: Curves(risk=D.filter(regex="^a")), "must be numbers"),
        (lambda: Curves(risk=A), "needs the times"),
        (lambda: Curves(TIMES), "either survival= or risk="),
        (lambda: evaluate(horizon=9), "run from 1 to 8"),
        (lambda: evaluate(horizon=0.5, measure="brier"), "run from 1 to 8"),
        (lambda: evaluate(data=D[1:]), "subjects, but there are"),
        (lambda: evaluate(BOTH["a"]), "Give the curves a name"),
        (lambda: evaluate({"a": A}), "or deltac.Curves"),
        (lambda: evaluate(method="harrell_kang"), "not valid with curves"),
        (lambda: evaluate(higher="survival"), "cannot turn a"),
        (lambda: evaluate(horizon=4).integrated(), "several times"),
        (lambda: evaluate({"a": Curves(TIMES, risk=pd.DataFrame(A)[::-1])}), "different orders"),
    ],
)
def test_errors(call, message):
    with pytest.raises(deltac.InputError, match=message):
        call()


def test_a_grid_may_start_at_zero():
    from_zero = Curves([0, *TIMES], risk=np.column_stack([np.zeros(len(D)), A]))
    first, second = evaluate({"a": BOTH["a"], "z": from_zero}, horizon=6).estimates.estimate
    assert first == approx(second)


def test_an_automatic_horizon_has_risks_of_its_own():
    assert evaluate(measure="brier").horizon in TIMES
    assert evaluate({"a": Curves([3], risk=A[:, 2:3])}).horizon == 3
    with pytest.raises(deltac.InputError, match="unit of the follow-up"):
        evaluate(data=D.assign(time=D.time * 365 + 9))


def test_a_table_with_a_column_for_each_subject_brings_its_times():
    assert Curves(survival=pd.DataFrame(1 - A.T, TIMES)).risk == approx(A.T)
