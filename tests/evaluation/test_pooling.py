"""Imputations, random effects and margins."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from pytest import approx
from scipy.special import expit
from scipy.stats import norm, t

import deltac
from deltac.estimators.heterogeneity import random_effects
from tests.conftest import DATA

D = pd.read_csv(DATA / "designs.csv")
S = pd.read_csv(DATA / "two_phase_clusters.csv")
RNG = np.random.default_rng(0)
METAFOR = [0.329006689, 0.168840216, 0.0847592118, 0.734443798, -0.139768901, 0.797782279]


def stack(table):
    """With the original data, gaps and all, as copy 0."""
    gap = table.index % 3 == 0
    copies = [
        table.assign(x=table.x.mask(gap, RNG.normal(size=len(table))), imp=k) for k in (1, 2, 3)
    ]
    return copies, pd.concat([table.assign(x=table.x.mask(gap), imp=0), *copies], ignore_index=True)


ANALYSES = {
    "scores": (D, lambda d, **k: deltac.evaluate(d, "time", scores=["x", "y"], by="male", **k)),
    "models": (
        D,
        lambda d, **k: deltac.compare_models(
            d, "time", models={"a": ["x"], "b": ["x", "y"]}, repeats=2, by="male", **k
        ),
    ),
    "diagnosis": (
        S,
        lambda d, **k: deltac.evaluate_auc(
            d, "truth", ["x", "y"], strata="stratum", cluster="cluster", **k
        ),
    ),
}


@pytest.mark.parametrize("kind", ANALYSES)
def test_imputations_are_pooled_by_rubins_rules(kind):
    table, analyse = ANALYSES[kind]
    copies, stacked = stack(table)
    ev, each = analyse(stacked, imputation="imp"), [analyse(copy) for copy in copies]
    tables = [lambda one: one.contrasts()] + [lambda one: one.subgroups.contrasts()[:1]] * (
        table is D
    )
    for contrasts in tables:
        delta, se, df = pd.concat(map(contrasts, each))[["delta", "se", "df"]].to_numpy().T
        between = (1 + 1 / 3) * delta.var(ddof=1)
        total, complete = (se**2).mean() + between, df.mean()
        observed = (complete + 1) / (complete + 3) * complete * (1 - between / total)
        freedom = 1 / ((between / total) ** 2 / 2 + 1 / observed)
        assert contrasts(ev)[["delta", "se", "df"]].iloc[0].tolist() == approx(
            [delta.mean(), total**0.5, freedom]
        )
    assert "Left out imp = 0, which still has missing values." in ev.notes
    assert "pooled over 3 imputations" in repr(ev) and "Rubin's rules" in ev.paragraph()
    shares = [one.accuracy(0.5).estimate[0] for one in each] if ev.horizon is None else []
    assert not shares or ev.accuracy(0.5).estimate[0] == approx(np.mean(shares))


def test_coefficients_are_pooled_too():
    copies, stacked = stack(D)
    analyse = ANALYSES["models"][1]
    beta, se = np.array(
        [analyse(copy).coefficients.iloc[0][["coefficient", "se"]] for copy in copies], float
    ).T
    ev = analyse(stacked, imputation="imp")
    assert ev.coefficients.se[0] ** 2 == approx((se**2).mean() + 4 / 3 * beta.var(ddof=1))
    assert ev.predictions.index.tolist() == stacked.index[len(D) :].tolist()


@pytest.mark.parametrize(
    "imp, message",
    [
        (1, "two or more completed copies"),
        (D.index > 100, "have 101, 199 rows"),
        (D.male.where(D.male > 0), "in every row"),
    ],
)
def test_a_column_that_numbers_no_copies(imp, message):
    with pytest.raises(deltac.InputError, match=message):
        deltac.evaluate(D.assign(imp=imp), "time", scores="x", imputation="imp")


def test_random_effects_equal_metafors():
    """rma(yi, sei=sei, method="REML", test="knha") of metafor, with a threshold of 1e-12."""
    found = random_effects(
        np.array([0.1, 0.5, 0.35, -0.2, 0.9]), np.array([0.1, 0.2, 0.15, 0.3, 0.25])
    )
    assert [found.mean, found.se, found.tau2, found.i2, *found.interval(0.95)] == approx(
        METAFOR, rel=1e-6
    )


def test_subgroups_are_pooled_on_the_scale_of_their_intervals():
    ev = deltac.evaluate(
        D.assign(x=D.x * np.where(D.centre == "A", -1, 1)),
        "time",
        scores=["x", "y"],
        by="centre",
        horizon=5,
    )
    groups, pooled = ev.subgroups.estimates.query("score == 'x'"), ev.subgroups.pooled()
    c, row = groups.estimate, pooled.iloc[0]
    weight = 1 / ((groups.se / c / (1 - c)) ** 2 + row.tau2)
    assert row.tau2 > 0 and row.estimate == approx(
        expit(np.average(np.log(c / (1 - c)), weights=weight))
    )
    assert row.prediction_low < row.low < row.high < row.prediction_high
    assert pooled.scale.tolist() == ["logit", "logit", "original"]
    assert ev.plot_data().query("part == 'pooled'").estimate.tolist() == pooled.estimate.tolist()
    shared = deltac.evaluate(D, "time", scores="x", by="male", cluster="family")
    with pytest.raises(deltac.InputError, match="share clusters"):
        shared.subgroups.pooled()


def test_a_diagnostic_subgroup_is_its_own_sample_if_the_probabilities_are_known():
    data, options = S.assign(side=S.index % 2), {"cluster": "cluster", "probability": "probability"}
    groups = deltac.evaluate_auc(data, "truth", ["x", "y"], by="side", **options).subgroups
    alone = deltac.evaluate_auc(data[data.side == 0], "truth", ["x", "y"], **options)
    assert_frame_equal(groups.estimates[list(alone.estimates)][:2], alone.estimates)
    assert groups.tests().pvalue.between(0, 1).all()


@pytest.mark.parametrize("measure, side", [("auc", 1), ("brier", -1)])
def test_a_margin_is_tested_on_the_worse_side(measure, side):
    data = D.assign(x=expit(D.x), y=expit(D.y))
    ev = deltac.evaluate(data, "time", scores=["x", "y"], measure=measure, horizon=5)
    row = ev.contrasts(reference="x", margin=0.02).iloc[0]
    assert row.pvalue == approx(t.sf((side * row.delta + 0.02) / row.se, row.df))
    assert ev.report("x", margin=0.02).to_dict()["pvalue"] == row.pvalue
    assert ev.report(margin=0.02).to_dict()["pvalue"] == ev.contrasts(margin=0.02).pvalue[0]
    with pytest.raises(deltac.InputError, match="one measure's scale"):
        deltac.evaluate(data, "time", scores=["x", "y"], measure=["c", "auc"]).report(margin=0.02)
    size = len(D) * (row.se * (norm.ppf(0.975) + norm.ppf(0.8)) / (0.02 + 0.01)) ** 2
    assert ev.sample_size(0.01, margin=0.02) == np.ceil(size)
    with pytest.raises(deltac.InputError, match="loss that would not matter"):
        ev.contrasts(margin=-0.02)


def test_many_scores_are_printed_against_the_first_only():
    scores = {f"s{k}": D.x + RNG.normal(size=len(D)) for k in range(200)}
    ev = deltac.evaluate(D, "time", scores=scores, horizon=5)
    assert repr(ev).count(" - s") == 199 and len(ev.contrasts(reference="s7")) == 199
