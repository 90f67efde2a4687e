"""The command's options for risks, curves and models, and a measure of one's own."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import deltac
from deltac.estimators.measures import MEASURES
from deltac.estimators.measures.status import StatusMeasure
from tests import brute_risks
from tests.conftest import DATA, ROOT

FILE = ROOT / "examples" / "simulated_validation.csv"
D = pd.read_csv(FILE)
COMPARE = "compare", FILE, "--time", "years", "--event", "relapse"


class AbsoluteError(StatusMeasure):
    name, label, better = "absolute_error", "absolute error", "lower"

    def estimate(self, known, risk, request):
        return known.mean(abs(known.case - risk))


def test_a_measure_is_one_definition(monkeypatch, deltac_says, tmp_path):
    monkeypatch.setitem(MEASURES, "absolute_error", AbsoluteError())
    data, options = D[:400], {"measure": "absolute_error", "horizon": 5}

    def by_definition(rows, risk):
        case, weight = brute_risks.statuses(
            rows.years.to_numpy(), rows.relapse.to_numpy(), 5, np.ones(len(rows))
        )
        return weight @ abs(case - risk) / len(rows)

    ev = deltac.evaluate(data, "years", "relapse", ["old_5y", "new_5y"], by="centre", **options)
    first = data[data.centre == "A"]
    assert ev.estimates.estimate[0] == approx(by_definition(data, data.old_5y))
    assert ev.subgroups.estimates.estimate[0] == approx(by_definition(first, first.old_5y))
    assert "judged by the absolute error" in ev.paragraph()
    models = deltac.compare_models(
        data, "years", "relapse", {"m": ["new_5y"]}, repeats=1, **options
    )
    assert models.estimates.estimate[0] == approx(by_definition(data, models.predictions.m))

    data.to_csv(tmp_path / "in.csv")
    asked = "--scores", "old_5y", "new_5y", "--horizon", 5, "--measure", "brier", "absolute_error"
    printed = deltac_says(
        "compare", tmp_path / "in.csv", *COMPARE[2:], *asked, "--output", tmp_path / "out.csv"
    )
    assert f"Absolute error  lower   {ev.estimates.estimate[0]:.3f}" in printed
    assert pd.read_csv(tmp_path / "out.csv")["old_5y - new_5y: se"][1] == approx(
        ev.contrasts().se[0]
    )


def test_curves_from_columns(deltac_says, written):
    columns = ["new_1y", "new_3y", "new_5y"]
    curves = {"new": deltac.Curves([1, 3, 5], risk=D[columns])}
    expected = deltac.evaluate(D, "years", "relapse", curves, horizon=[1, 3, 5], measure="brier")
    asked = (
        "--curves",
        f"new={','.join(columns)}",
        "--times",
        1,
        3,
        5,
        "--horizon",
        1,
        3,
        5,
        "--measure",
        "brier",
    )
    survival = written(D.assign(**{name: 1 - D[name] for name in columns}))
    for file, more in (FILE, []), (survival, ["--higher", "new=survival"]):
        printed = deltac_says(
            "compare", file, *COMPARE[2:], *asked, *more, "--integrated", "--json"
        )
        assert [row["brier"] for row in printed["scores"]] == approx(
            expected.estimates.estimate.tolist()
        )
        assert printed["integrated"][0]["se"] == approx(expected.integrated().se[0])
    with pytest.raises(SystemExit, match="Say which with --higher new=survival"):
        deltac_says("compare", survival, *COMPARE[2:], *asked)


def test_a_model_names_columns_with_commas_or_a_formula(deltac_says, written, tmp_path):
    data = D.assign(**{"risk, old (5 y)": D.old_5y, "part": D.index % 4})
    texts = [
        "a=risk, old (5 y),centre",
        "b=`risk, old (5 y)`,centre",
        "c=old_5y + centre",
        "d=cr(new_5y, df=3)",
    ]
    models = [word for text in texts for word in ("--model", text)]
    more = (
        "--folds",
        "part",
        "--fit-until",
        6,
        "--horizon",
        5,
        "--predictions",
        tmp_path / "p.csv",
        "--json",
    )
    printed = deltac_says("compare", written(data), *COMPARE[2:], *models, *more)
    same = {"a": ["old_5y", "centre"], "d": "cr(new_5y, df=3)"}
    ev = deltac.compare_models(data, "years", "relapse", same, folds="part", fit_until=6, horizon=5)
    assert [row["c"] for row in printed["scores"]] == approx(
        ev.estimates.estimate[[0, 0, 0, 1]].tolist()
    )
    assert printed["coefficients"][-1]["se"] == approx(ev.coefficients.se.iloc[-1])
    assert pd.read_csv(tmp_path / "p.csv").d.tolist() == approx(ev.predictions.d.tolist())


def test_a_second_file_needs_no_weights(deltac_says, written):
    first = written(D.assign(weight=1 + D.index % 2).drop(columns="old_5y"))
    asked = (
        "--model",
        "m=new_5y",
        "--scores",
        "old_5y",
        "--weights",
        "weight",
        "--validate",
        FILE,
        "--horizon",
        5,
    )
    printed = deltac_says("compare", first, *COMPARE[2:], *asked, "--json")
    expected = deltac.evaluate(D, "years", "relapse", ["new_5y", "old_5y"], horizon=5).estimates
    assert [row["c"] for row in printed["scores"]] == approx(expected.estimate.tolist())


def test_stacked_imputations(deltac_says):
    file = DATA / "inputs" / "stacked_imputations.csv"
    asked = "--time", "days", "--event", "died", "--scores", "a", "b", "--horizon", 1000
    printed = deltac_says("compare", file, *asked, "--imputation", "imp", "--json")
    assert (printed["delta"], printed["se"]) == approx((0.0727, 0.0410), abs=5e-5)


def test_the_first_screen_of_help_has_no_methods_own_option(capsys, deltac_says):
    with pytest.raises(SystemExit):
        deltac_says("compare", "--help")
    text = capsys.readouterr().out
    assert text.index("--lagged-hazard") > text.index("--power") and all(
        name in text for name in MEASURES
    )
