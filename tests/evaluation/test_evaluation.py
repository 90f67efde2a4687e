import pickle
import re

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from markdown_it import MarkdownIt
from pandas.testing import assert_frame_equal
from pytest import approx
from scipy.stats import norm, t

import deltac
from deltac.estimators.names import SURVIVAL_LABELS
from tests import brute_force as brute
from tests.conftest import DATA

D = pd.read_csv(DATA / "designs.csv")
S = pd.read_csv(DATA / "two_phase_clusters.csv")


def evaluate(data=D, scores=("x", "y", "z"), **options):
    return deltac.evaluate(data, **{"time": "time", "scores": scores} | options)


@pytest.mark.parametrize("method", SURVIVAL_LABELS)
def test_one_fit_gives_what_the_pairwise_functions_give(method):
    ev = evaluate(method=method, horizon=[2, 5], draws=50)
    assert list(ev.estimates) == [
        "score",
        "horizon",
        "estimate",
        "se",
        "df",
        "low",
        "high",
        "measure",
    ]
    for row in ev.estimates.itertuples():
        one = deltac.concordance(D.time, D.event, D[row.score], method, row.horizon, draws=50)
        assert row[3:-1] == approx((one.c, one.se, one.df, *one.confidence_interval()))
    for row in ev.contrasts().itertuples():
        two = deltac.compare(
            D.time, D.event, D[row.score], D[row.reference], method, row.horizon, draws=50
        )
        assert row[4:-2] == approx((two.delta, two.se, two.df, two.low, two.high, two.pvalue))
        signs = (ev.covariance.columns == row.score) * 1 - (ev.covariance.columns == row.reference)
        assert signs @ ev.covariance.loc[row.horizon] @ signs == approx(row.se**2)


def test_contrasts_and_their_adjustment():
    ev = evaluate()
    every, against = ev.contrasts(), ev.contrasts(reference="y")
    assert (every.score + every.reference).tolist() == ["xy", "xz", "yz"]
    assert (against.score + against.reference).tolist() == ["xy", "zy"]
    assert against.delta[1] == -every.delta[2]
    low, middle, high = sorted(every.pvalue)
    assert sorted(every.pvalue_holm) == list(np.maximum.accumulate([3 * low, 2 * middle, high]))
    assert evaluate(scores="x").contrasts().empty
    with pytest.raises(deltac.InputError, match="not among the scores"):
        ev.contrasts("w")


def test_polars_a_mapping_and_a_pickle_give_the_same():
    options = {"strata": ["centre", "male"], "cluster": "family", "weights": "weight"}
    ev = evaluate(**options)
    joined = evaluate(D.assign(both=D.centre + D.male.astype(str)), **options | {"strata": "both"})
    others = evaluate(pl.from_pandas(D), **options), evaluate(D.to_dict("list"), **options)
    for other in *others, joined, pickle.loads(pickle.dumps(ev)):
        assert_frame_equal(other.contrasts(), ev.contrasts())


def test_dates_give_the_times_between_them():
    days, start = (
        (D.time * 365).round() + 1,
        pd.Timestamp("2011-03-04") + pd.to_timedelta(D.family, "D"),
    )
    data = D.assign(years=days / 365.25, start=start, end=start + pd.to_timedelta(days, "D"))
    expected = evaluate(data, time="years", horizon=5).estimates
    for dates in data, data.astype({"start": str, "end": str}):
        ev = evaluate(dates, time=None, start="start", end="end", unit="years", horizon=5)
        assert_frame_equal(ev.estimates, expected)
    assert ev.heading.startswith("C index up to 5 years;")
    with pytest.raises(deltac.InputError, match="Row 0, column 'start - end' is -"):
        evaluate(data, time=None, start="end", end="start")


def test_errors_carry_their_facts():
    data = D.set_axis(D.index + 100).assign(w=np.where(D.index == 7, -2.0, 1))
    with pytest.raises(deltac.BadValueError, match="Row 107, column 'w' is -2") as caught:
        evaluate(data, weights="w")
    error = caught.value
    assert (error.argument, error.row, error.index, error.value) == ("w", 107, (7,), -2)
    with pytest.raises(deltac.InputError, match=r"no column 'Centre'\. Did you mean 'centre'"):
        evaluate(strata="Centre")


def test_every_row_is_used_or_counted():
    data = D.assign(x=D.x.mask(D.index < 3), centre=D.centre.mask(D.index.isin([2, 3])))
    data["weight"] = D.weight.mask(D.index == 9, 0)
    options = {"strata": "centre", "weights": "weight"}
    ev = evaluate(data, nan_policy="omit", **options)
    assert ev.left_out == {"x": 3, "centre": 2}
    assert "Left out 5 of 300 rows" in ev.notes[0] and "1 have a weight of zero" in ev.notes[1]
    assert_frame_equal(ev.estimates, evaluate(D.drop([0, 1, 2, 3, 9]), **options).estimates)
    with pytest.raises(deltac.InputError, match="Row 0, column 'x' is missing"):
        evaluate(data)


def test_the_display_names_its_estimand_and_shows_bounds_only_if_they_say_something():
    text = " ".join(repr(evaluate()).split())
    assert text.startswith("C index up to 9.0895, chosen automatically; 138 of 138 events")
    assert "fixed in advance is better" in text and " df " in text
    uncensored = D.assign(event=D.time.rank() <= 270)
    assert "beyond follow-up" not in " ".join(evaluate(D.assign(event=D.time.rank() < 300)).notes)
    assert "beyond follow-up" in " ".join(evaluate(uncensored).notes)
    for ev in evaluate(uncensored, horizon=10), evaluate():
        assert "beyond follow-up" not in " ".join(ev.notes)
    assert evaluate(measure="auc").heading.startswith("AUC at 9.0895, chosen automatically")


def test_an_automatic_auc_keeps_controls_when_everyone_fails():
    ev = evaluate(D.assign(event=1), scores="x", measure="auc")
    assert (D.time > ev.horizon).sum() == 10


def test_subgroups_are_separate_fits_at_one_horizon():
    data = D.assign(sex=np.where(D.index < 2, "unknown", np.where(D.male, "m", "f")))
    ev = evaluate(data.assign(event=D.event * (D.index > 1)), scores=["x", "y"], by="sex")
    own = [evaluate(data[data.sex == s], ["x", "y"], horizon=ev.horizon).contrasts() for s in "fm"]
    (delta, se, df) = pd.concat(own)[["delta", "se", "df"]].to_numpy().T
    assert ev.subgroups.contrasts().delta.tolist() == approx(delta)
    welch = (se @ se) ** 2 / (se**4 / df).sum()
    expected = 2 * t.sf(abs(delta[0] - delta[1]) / np.hypot(*se), welch)
    assert ev.subgroups.tests().pvalue.iloc[-1] == approx(expected)
    assert "censored" in ev.subgroups.missing["unknown"] and "sex = unknown" in repr(ev)


def test_subgroups_that_share_clusters_are_correlated():
    """Two eyes that nearly always agree leave almost no error in their difference."""
    noisy = D.x + np.random.default_rng(0).normal(0, 0.3, len(D)) + 0.1 * D.y
    eyes = pd.concat([D.assign(eye="left"), D.assign(eye="right", x=noisy)]).reset_index()
    paired = evaluate(eyes, "x", by="eye", cluster="index", horizon=5).subgroups.tests().pvalue[0]
    two = deltac.compare(D.time, D.event, D.x, noisy, horizon=5)
    assert paired == approx(two.pvalue, abs=0.01)


def test_a_pilot_gives_the_normal_formula():
    ev = evaluate(scores=["x", "y"])
    size = len(D) * (ev.contrasts().se[0] * (norm.ppf(0.975) + norm.ppf(0.9)) / 0.03) ** 2
    assert ev.sample_size(0.03, 0.9) == np.ceil(size)
    with pytest.raises(deltac.InputError, match=r"such as 0\.8"):
        ev.sample_size(0.03, 80)


def test_the_plotted_values_are_fits_at_those_horizons(tmp_path):
    ev = evaluate(scores=["x", "y"], horizon=5, unit="years")
    values = ev.plot_data(show=["horizon", "periods"])
    point = values.query("part == 'curve' and reference == 'y'").iloc[3]
    alone = deltac.compare(D.time, D.event, D.x, D.y, horizon=point.horizon)
    assert (point.estimate, point.low) == approx((alone.delta, alone.low))
    assert (
        values.query("part == 'period'").estimate.tolist()
        == ev.periods("x", "y").table.delta.tolist()
    )
    figure = ev.plot(tmp_path / "a.pdf", ylabel="Concordance")
    first, second = figure.axes
    assert (first.get_xlabel(), first.get_ylabel()) == ("Horizon (years)", "Concordance")
    assert second.lines[0].get_color() not in [line.get_color() for line in first.lines]
    assert list(first.lines[-1].get_xdata()) == [5, 5]


def test_names_stay_text_in_every_format(tmp_path):
    names = ["=1+1", r"{=A1} <b>*x*</b> | $\input{y}$ 5%"]
    ev = evaluate(D.rename(columns=dict(zip("xy", names, strict=True))), names)
    for suffix in "csv", "md", "tex", "xlsx":
        ev.save(tmp_path / f"a.{suffix}", periods=True)
    table = pd.read_csv(tmp_path / "a.csv")
    assert table.score[:2].tolist() == ["'=1+1", names[1]]
    assert table.estimate[:2].tolist() == approx(ev.estimates.estimate.tolist())
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx")["estimates"]["A"][1:3]
    assert [(cell.value, cell.data_type) for cell in cells] == [(name, "s") for name in names]
    tokens = MarkdownIt().enable("table").parse((tmp_path / "a.md").read_text())
    assert {p.type for token in tokens for p in token.children or []} == {"text"}
    assert r"\input{y}" not in (tmp_path / "a.tex").read_text()
    assert "<b>*x*" not in ev._repr_html_() and "&lt;b&gt;*x*" in ev._repr_html_()


def test_an_output_never_replaces_the_input(tmp_path):
    D.to_csv(tmp_path / "a.csv")
    (tmp_path / "link.csv").symlink_to(tmp_path / "a.csv")
    data = deltac.read_file(tmp_path / "a.csv", numbers=["time", "event", "x"])
    with pytest.raises(deltac.InputError, match="is the input"):
        evaluate(data, "x").save(tmp_path / "link.csv")
    assert len(pd.read_csv(tmp_path / "a.csv")) == len(D)


def test_the_paragraph_follows_the_analysis():
    text = evaluate(event="status", competing=2, cluster="family", horizon=5, level=0.9).paragraph()
    for words in "up to time 5", "Wolbers", "clusters of family", "90%", deltac.__version__:
        assert words in text
    assert "chosen from" not in text
    assert sorted(set(re.findall(r"\[(\d)\]", text.split("\n")[0]))) == re.findall(
        r"\n\[(\d)", text
    )


def test_accuracy_equals_a_literal_jackknife_over_clusters():
    ev = deltac.evaluate_auc(S, "truth", ["x", "y"], cluster="cluster", probability="probability")
    assert (
        ev.contrasts().se[0] == deltac.compare_auc(S.truth, S.x, S.y, S.cluster, S.probability).se
    )
    positive, ill, well = S.x >= 0.5, S.truth == 1, S.truth == 0
    shares = {
        "sensitivity": (positive, ill),
        "specificity": (~positive, well),
        "ppv": (ill, positive & (ill | well)),
        "npv": (well, ~positive & (ill | well)),
    }
    for row in ev.accuracy({"x": 0.5}).itertuples():
        right, among = shares[row.measure]
        left_out = [
            np.average(right, weights=among * (S.cluster != k) / S.probability)
            for k in set(S.cluster)
        ]
        assert row.estimate == approx(np.average(right, weights=among / S.probability))
        assert row.se**2 == approx(brute.jackknife(np.array(left_out))[0])
        assert row.low < row.estimate < row.high


def test_the_roc_curve_of_a_protective_test_is_in_its_own_units():
    options = {"cluster": "cluster", "strata": "stratum"}
    ev = deltac.evaluate_auc(S.assign(x=-S.x), "truth", "x", higher="health", **options)
    curve, usual = ev.roc(), deltac.evaluate_auc(S, "truth", "x", **options).roc()
    assert_frame_equal(curve.assign(cutoff=-curve.cutoff), usual)
    assert np.trapezoid(curve.sensitivity, 1 - curve.specificity) == approx(
        ev.estimates.estimate[0]
    )
    point = curve.iloc[40]
    assert ev.accuracy(point.cutoff).low[:2].tolist() == [
        point.sensitivity_low,
        point.specificity_low,
    ]


def test_a_plain_auc_is_headed_as_one():
    text = repr(deltac.evaluate_auc(S.dropna(), "truth", "x"))
    assert "IPW" not in text and "luster" not in text


@pytest.mark.parametrize("levels", [[1, 2, 3, 4], ["none", "mild", "marked", "gross"]])
def test_the_cutoff_of_an_ordered_category_is_a_level(levels):
    place = np.digitize(S.x, [0, 1, 2])
    data = S.assign(place=place, grade=pd.Categorical.from_codes(place, levels, ordered=True))
    ev = deltac.evaluate_auc(data, "truth", ["place", "grade"], probability="probability")
    by_place, by_level = ev.accuracy({"place": 2}), ev.accuracy({"grade": levels[2]})
    assert by_level.estimate.equals(by_place.estimate) and set(by_level.cutoff) == {levels[2]}
    assert ev.roc().cutoff.tolist()[-4:] == levels[::-1]
    with pytest.raises(deltac.InputError, match="a cut-off is one of"):
        ev.accuracy({"grade": 0})


def test_small_subgroups_do_not_drive_the_test_between_groups():
    rng, sizes = np.random.default_rng(0), [4, 4, 6, 10, 26, 40, 60, 150]
    labels, pvalues = np.repeat(np.arange(len(sizes)), sizes), []
    for _ in range(150):
        ev = evaluate(D.assign(site=rng.permutation(labels)), "x", by="site", horizon=5)
        pvalues.append(ev.subgroups.tests().pvalue[0])
    assert np.mean(np.less(pvalues, 0.05)) < 0.05 + 3 * np.sqrt(0.05 * 0.95 / 150)
    assert "too few events" in " ".join(ev.notes)


def test_a_subgroups_own_column_leaves_its_model_of_censoring():
    both, one = (
        evaluate(by="male", censoring_covariates=c, horizon=5) for c in (["male", "age"], "age")
    )
    assert_frame_equal(both.subgroups.estimates, one.subgroups.estimates)


def test_columns_may_be_numbered():
    numbered = pd.DataFrame(D[["time", "event", "x"]].to_numpy())
    assert deltac.evaluate(numbered, 0, 1, [2]).estimates.se[0] == evaluate().estimates.se[0]


def test_an_interval_never_has_no_width_by_chance():
    result = deltac.concordance([1, 2, 3, 4], [1, 1, 1, 1], [3, 4, 1, 2])
    assert result.se == 0 and np.ptp(result.confidence_interval()) > 0.5


def test_several_horizons_keep_every_block_and_note():
    ev = evaluate(horizon=[100, "auto", evaluate().horizon], level=0.9)
    assert ev.covariance.shape == (9, 3) and ev.report().to_dict()["level"] == 0.9
    assert "Follow-up ends at" in " ".join(ev.notes) and "100" not in ev.paragraph()
