"""Figures draw the summary's numbers, for every method, and say what their marks mean."""

import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from PIL import Image
from pytest import approx

from deltac.output.plotting import COLOURS
from deltac.rendering import write_figure
from deltac.reporting.figures import page, quantities
from deltac.reporting.figures.nested_loop import nested_loop
from deltac.reporting.figures.trellis import main_figure, trellis
from deltac.reporting.figures.zip_plot import ranked
from deltac.study.folder import FIGURES
from tests.reporting.made_up import FAILED, LONE, NULL, ONLY_PVALUE, results, summary

CURVE = json.dumps({"n": [100, 200, 400], "power": [50, 80, 97], "mcse": [1, 1, 0.4]})
SOLVED = {"target_power": 0.8, "n_mcse": 5.0, "power_curve": CURVE}


def drawn(study, quantity=None):
    figure = Figure()
    trellis(figure, study, [quantity(study)]) if quantity else main_figure(figure, study)
    return figure


def heights(panel, **look):
    """Of each line that has this look."""
    chosen = [line for line in panel.lines if look.items() <= line.properties().items()]
    return [list(line.get_ydata()) for line in chosen]


def key(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def notes(figure):
    return " ".join(figure.texts[-1].get_text().split())


def test_power_leaves_out_the_wrong_direction_which_is_drawn_apart():
    late = {"censoring_pct": 80.0, "power_pct": 0.1, "wrong_direction_pct": 37.0, "unseen_pct": 12}
    figure = drawn(study := results(late, {}), quantities.rejections)
    (panel,) = figure.axes
    assert heights(panel, color=COLOURS[0], linestyle="-") == [[39.5, 0.1]]
    assert heights(panel, color=COLOURS[0], linestyle=":") == [[1.5, 37.0]]
    assert heights(panel, fillstyle="none") == [[0.1]]
    assert "follow-up did not reach the estimand" in key(figure)
    assert study.estimand in notes(figure) and page.BARS in notes(figure)
    assert panel.get_ylim()[0] < 0.1 and panel.get_ylim()[1] > 39.5 + 2 * 0.395


def test_a_panel_with_no_test_says_so_and_power_ends_at_100():
    certain = {"power_pct": 100.0, "power_pct_mcse": 0.0, "wrong_direction_pct": 0.0}
    changes = [each | {"method": method} for each in (certain, LONE) for method in "ab"]
    tested, lone = drawn(results(*changes), quantities.rejections).axes
    assert [text.get_text() for text in (*tested.texts, *lone.texts)] == ["no result"]
    assert lone.texts and 100 < tested.get_ylim()[1] < 101


def test_failures_show_beside_the_numbers_that_are_left():
    lucky = {"method": "lucky", "failed": 920, "power_pct": 100.0}
    figure = drawn(results({}, lucky), quantities.rejections)
    assert "lucky (92% failed)" in key(figure) and "ipcw_jackknife" in key(figure)
    assert heights(figure.axes[0], marker="x") == [[100]]


def test_every_method_is_drawn_or_named():
    study = results({}, {"method": "mine"}, ONLY_PVALUE | {"method": "bare"})
    figure = drawn(study, quantities.coverage)
    assert len({line.get_color() for line in figure.legends[0].legend_handles}) == 3
    assert "no coverage for “bare”" in notes(figure) and "is 93–97%" in notes(figure)


def test_one_bad_method_does_not_flatten_the_others():
    bad = NULL | {"method": "bad", "reject_5_pct": 99.0}
    figure = drawn(results(NULL, bad), quantities.rejections)
    (panel,) = figure.axes
    low, high = (panel.transData + panel.transAxes.inverted()).transform([(0, 3.5), (0, 6.5)])[:, 1]
    assert high - low > 0.1 and "stretched below 10%" in notes(figure)
    assert "stretched" not in notes(drawn(results(NULL), quantities.rejections))


@pytest.mark.parametrize(
    "change, shown",
    [
        (NULL, ["Type I error at 5%, %"]),  # its coverage would be the mirror of this
        (NULL | {"bias": 0.1}, ["Type I error at 5%, %", "Bias"]),
        ({}, ["Power at 5%, %", "Coverage, %"]),
        (ONLY_PVALUE, ["Power at 5%, %"]),
        (LONE, ["Coverage, %", "Bias"]),
        (FAILED, []),
    ],
)
def test_the_main_figure_has_only_what_shows_something(change, shown):
    figure = drawn(results(change, change | {"n": 400}))
    assert [" ".join(panel.get_ylabel().split()) for panel in figure.axes] == shown


def test_cases_that_make_no_grid_stand_side_by_side():
    study = results({"n": 100}, {"n": 300, "censoring_pct": 60.0, "power_pct": 70.0})
    (panel,) = drawn(study, quantities.rejections).axes
    ticks = [tick.get_text() for tick in panel.get_xticklabels()]
    assert ticks == ["n = 100\n30% censored", "n = 300\n60% censored"]
    assert heights(panel, color=COLOURS[0], marker="o") == [[39.5, 70.0]]


def test_the_nested_loop_runs_through_the_cells_in_order():
    grid = product([30.0, 50.0, 70.0], [100, 200], ["uniform", "exponential"])
    cells = [{"censoring_pct": p, "n": n, "censoring": law, "bias": n + p} for p, n, law in grid]
    nested_loop(figure := Figure(), results(*cells))
    (bias,) = heights(figure.axes[1], color=COLOURS[0])
    assert bias[::2] == [130, 150, 170, 230, 250, 270] * 2
    assert figure.axes[4].patches[0].get_data().values.tolist() == [0, 0, 0, 1, 1, 1] * 2


@pytest.mark.parametrize("has_estimate", [True, False])
def test_the_zip_changes_colour_at_the_coverage(has_estimate):
    rng = np.random.default_rng(0)
    truth, estimate = rng.random(1000), rng.normal(size=1000)
    low, high = truth + estimate - 1, truth + estimate + 2
    low[:100] = np.nan
    centile, ends = ranked(truth + estimate if has_estimate else truth * np.nan, truth, low, high)
    covers = (ends[:, 0] <= 0) & (ends[:, 1] >= 0)
    assert centile[covers].max() < centile[~covers].min()
    assert covers.mean() == approx(
        np.mean((low <= truth) & (truth <= high), where=low == low), abs=0.01
    )


def test_the_same_summary_gives_the_same_bytes(tmp_path):
    for name in "ab":
        paths = [tmp_path / f"{name}.png", tmp_path / f"{name}.pdf"]
        write_figure("bias", summary({"scenario": "$x$ λ"}), None, paths)
    for suffix in "png", "pdf":
        assert (tmp_path / f"a.{suffix}").read_bytes() == (tmp_path / f"b.{suffix}").read_bytes()
    assert b"/Type3" not in (tmp_path / "a.pdf").read_bytes()


@pytest.mark.parametrize("first", [{}, FAILED], ids=["mixed", "all failed"])
def test_every_figure_is_written(tmp_path, first):
    methods = [first, FAILED | {"method": "_broken $x$"}]
    grid = product(["threshold", "mine"], [30.0, 50.0], methods)
    rows = summary(
        *({"model": model, "censoring_pct": p, **SOLVED, **own} for model, p, own in grid)
    )
    line = rows.index.repeat(20)
    estimate = np.random.default_rng(0).normal(size=len(line))
    replicates = pd.DataFrame({"line": line, "estimate": estimate, "low": estimate - 2})
    replicates = replicates.assign(truth=0, high=np.inf, failed=(rows.failed > 0)[line].to_numpy())
    with_panels = set()
    for name in FIGURES:
        write_figure(name, rows, replicates if name == "zip" else None, [tmp_path / "f.png"])
        with_panels |= {name} if Image.open(tmp_path / "f.png").height > 450 else set()
    assert with_panels == ({"power_curve"} if first else set(FIGURES))
