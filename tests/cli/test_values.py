"""A value means the same in every format, and whichever way it reaches an analysis."""

import bz2
import csv

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
from pytest import approx

import deltac
from deltac import InputError
from tests.cli.trial import (
    CLEAN,
    DATED,
    EVERY_WAY,
    GAP,
    GAPS,
    OWN_READERS,
    TRIAL,
    USUAL,
    D,
    by_command,
    by_pandas,
    of_table,
    printed,
)

pytestmark = pytest.mark.filterwarnings("ignore::deltac.DirectionWarning")
every_way = pytest.mark.parametrize("way", EVERY_WAY)
own_readers = pytest.mark.parametrize("way", OWN_READERS)


@own_readers
@pytest.mark.parametrize(
    "file, options, expected",
    [
        ("clean.csv", {}, CLEAN),
        ("gaps.csv", {}, GAPS),
        ("user_missing.rds", {}, GAPS),
        ("gaps_as_minus_99.csv", {"missing": -99}, GAPS),
        ("labelled_missing.dta", {"missing": 99}, GAPS),
        ("labelled_missing.dta", {"missing": "Missing"}, GAPS),
        ("greek_title.csv", {"scores": ["early_marker", "IL-1β"]}, CLEAN),
        ("integer_dates.rds", DATED, GAPS),
        ("date_format.dta", DATED, CLEAN),
        ("classes.rds", {"scores": ["a", "scaled"]}, CLEAN),
        ("classes.rds", {"scores": ["a", "named"]}, CLEAN),
        ("classes.rds", {"scores": ["a", "b_range"]}, GAPS),
        ("classes.rds", {"scores": ["a", "b_tagged"]}, GAPS),
        ("classes.rds", {"event": "letter", "event_value": "Dead"}, GAPS),
        ("classes.rds", {"time": "duration", "unit": "days"}, CLEAN),
        ("classes.rds", {"time": "clock", "unit": "days"}, CLEAN),
        ("classes.rds", {"cluster": "long_id"}, GAPS),
        ("classes.rds", DATED, GAPS),
    ],
)
def test_files(way, file, options, expected):
    assert way(file, **options) == expected


@own_readers
@pytest.mark.parametrize(
    "file, options, message",
    [
        ("labelled_missing.dta", {}, "row 4, column 'b' is 99: labelled 'Missing'.*missing.99"),
        ("classes.rds", {"scores": ["b_labelled"]}, "labelled 'Fehlend'"),
        ("ordered_codes.parquet", {}, "whose order Parquet does not keep"),
        ("period.rds", {}, "class Period"),
        ("classes.rds", {"time": "interval"}, "class Interval"),
        ("classes.rds", {"time": "surv"}, "class Surv"),
        ("classes.rds", {"time": "own"}, "class weeks_and_days"),
    ],
)
def test_refused_files(way, file, options, message):
    with pytest.raises(InputError, match=message):
        way(file, **options)


def test_a_missing_level_of_a_factor():
    expected = of_table(D[~GAP], strata="site")
    assert by_command("classes.rds", strata="site_na") == approx(expected)


@pytest.mark.parametrize("way", [*OWN_READERS, by_pandas])
def test_a_labelled_gap_in_a_score(way, written):
    grade = np.digitize(D.b, [-1, 0, 1])
    labels = dict(enumerate(["none", "mild", "moderate", "severe", "Unknown"]))
    graded = D.assign(b=np.where(GAP, 4, grade)), labels, of_table(D.assign(b=grade)[~GAP])
    for frame, labels, expected in graded, (D.assign(b=D.b.mask(GAP, 99)), {99: "Fehlend"}, GAPS):
        path, label = written(frame, "dta", b=labels), labels[max(labels)]
        with pytest.raises(InputError, match=label):
            way(path)
        assert way(path, missing=label) == expected


@pytest.mark.parametrize("way", [*OWN_READERS, by_pandas])
def test_a_scale_with_labelled_ends_is_a_score(way, written):
    pain = D.assign(b=(D.b * 3 + 5).round().clip(0, 10).astype(int))
    assert way(written(pain, "dta", b={0: "none", 10: "worst"})) == of_table(pain)


@every_way
@pytest.mark.parametrize(
    "column, cell, code",
    [
        ("b", -99, -99),
        ("b", "-99.000", "-99"),
        ("b", -99.9, -99.9),
        ("b", "Not done", "not done"),
        ("died", 9, 9),
        ("days", -99, [-99, 99999]),
    ],
)
def test_codes_for_missing(way, column, cell, code, written):
    path = written(D.assign(**{column: D[column].astype(object).mask(GAP, cell)}))
    assert way(path, missing=code) == GAPS


def test_codes_for_one_column(written):
    coded = D.assign(b=D.b.mask(GAP, 15))
    assert (coded.days == 15).any()
    assert by_command(written(coded), missing="b=15") == of_table(coded, missing={"b": 15}) == GAPS
    with pytest.raises(InputError, match="Did you mean 'days'"):
        of_table(coded, missing={"day": 15})
    with pytest.raises(InputError, match="Did you mean 'days'"):
        by_command("clean.csv", missing="day=15")


def test_codes_in_models_and_aucs(written):
    coded = D.assign(b=D.b.mask(GAP, -99).astype("float32"))
    options = {"missing": -99, "nan_policy": "omit"}
    expected = deltac.auc(D.died[~GAP], D.b[~GAP]).auc
    assert deltac.evaluate_auc(coded, "died", "b", **options).estimates.estimate[0] == expected
    assert printed("auc", written(coded), truth="died", scores="b", missing=-99)["auc"] == expected
    models = deltac.compare_models(coded, "days", "died", {"m": ["b"]}, repeats=1, **options)
    assert models.left_out == {"b": 20}


@pytest.mark.parametrize(
    "file, column", [("labelled_group.rds", "group"), ("classes.rds", "partly")]
)
def test_labelled_codes_are_categories(file, column):
    def gain(file, column, **more):
        models = ["base=a", f"plus=a,{column}"]
        return printed("compare", file, time="days", event="died", model=models, repeats=1, **more)[
            "delta"
        ]

    assert gain(file, column) == approx(gain("clean.csv", "group", categories="group"))


def test_the_categories_are_named(written):
    cohort = D.assign(stage=D.group.replace(3, "2b"), site=D.site.mask(D.id == 1, "left out"))
    data, covariates = cohort.assign(a=D.a.mask(D.id == 1)), ["a", "stage", "site"]
    ev = deltac.evaluate(
        data, "days", "died", "b", censoring_covariates=covariates, nan_policy="omit"
    )
    sites = ", ".join(sorted(set(D.site)))
    assert f"Taken as categories: stage (1, 2, 2b); site ({sites})." in ev.notes
    path = written(cohort.assign(died=D.died.mask(GAP)))
    notes = printed("auc", path, truth="died", scores="a", covariates=["stage", "b"])["notes"]
    assert "Taken as categories: stage (1, 2, 2b)." in notes


@every_way
def test_one_spelling_of_a_label(way, written):
    path = written(D.assign(site=D.site.mask(D.id % 2 == 0, D.site.str.title() + " ")))
    assert way(path, strata="site") == approx(of_table(D, strata="site"))
    with pytest.raises(InputError, match="one cluster"):
        way(path, cluster="site")


@every_way
def test_decimal_commas(way, tmp_path):
    D.to_csv(tmp_path / "a.csv", decimal=",")
    assert way(tmp_path / "a.csv") == CLEAN


def test_long_identifiers_beside_a_gap():
    ids = [None if gap else 123456789012345000 + k for k, gap in enumerate(GAP)]
    for table in pl.from_pandas(D).with_columns(id=pl.Series(ids)), dict(D) | {"id": ids}:
        found = deltac.evaluate(table, **USUAL, cluster="id", nan_policy="omit")
        assert "180 subjects in 180 clusters" in found.design
    result = deltac.concordance(D.days, D.died, D.a, cluster=pl.Series(ids), nan_policy="omit")
    assert result.se == approx(deltac.concordance(*(D[~GAP][k] for k in ("days", "died", "a"))).se)
    with pytest.raises(InputError, match="lost its last digits"):
        of_table(D.assign(id=np.array(ids, float)), cluster="id")


START = pd.Timestamp("2012-01-20") + pd.to_timedelta(D.id, "D")
END = START + pd.to_timedelta(D.days, "D")


@every_way
@pytest.mark.parametrize(
    "write",
    [
        lambda day: day.dt.strftime("%Y%m%d"),
        lambda day: day.dt.strftime("%d/%m/%Y"),
        lambda day: day.dt.tz_localize("UTC").dt.tz_convert("Europe/Berlin").astype(str),
        lambda day: (day - pd.Timestamp("1899-12-30")).dt.days,
    ],
)
def test_dates(way, write, written):
    dated = D.assign(start=write(START), end=write(END))
    assert way(written(dated), **DATED) == CLEAN
    assert way(written(dated.assign(end=dated.end.mask(GAP))), **DATED) == GAPS
    coded = dated.assign(
        end=dated.end.mask(GAP, 99999999 if dated.end.dtype == int else "99999999")
    )
    assert way(written(coded), **DATED, missing=99999999) == GAPS


@pytest.mark.parametrize("kind", ["date32[pyarrow]", "timestamp[s][pyarrow]", "M8[s]", object])
def test_any_type_of_date(kind):
    dated = D.assign(start=START.astype(kind), end=END.mask(GAP).astype(kind))
    assert of_table(dated, **DATED) == GAPS


@every_way
def test_numbers_as_start_and_end(way, written):
    assert way("compact_dates.csv", **DATED) == CLEAN
    years = DATED | {"unit": "years", "horizon": 1000 / 365.25}
    ages = D.assign(start=50 + D.id / 7, end=50 + D.id / 7 + D.days / 365.25)
    assert way(written(ages), **years) == CLEAN
    with pytest.raises(InputError, match="may count days"):
        way(written(D.assign(start=43000, end=43000 + D.days)), **years)
    with pytest.raises(InputError, match="not a date"):
        way(
            written(D.assign(start=START.dt.strftime("%Y%m"), end=END.dt.strftime("%Y%m"))), **DATED
        )


@pytest.mark.parametrize(
    "writer, style, per_day",
    [
        ("dta", "%tdMon_dd,_CCYY", 1),
        ("dta", "%tcCCYY-NN-DD_HH:MM", 86_400_000),
        ("xport", "DDMMYYP10.", 1),
        ("xport", "E8601DT19.", 86_400),
        ("sav", "EDATE8", 86_400),
    ],
)
def test_any_display_format_of_a_date(writer, style, per_day, tmp_path):
    first = 150_000 if writer == "sav" else 19_000
    dated = D.assign(start=float(first * per_day), end=(first + D.days) * float(per_day))
    path = tmp_path / f"a.{writer.replace('xport', 'xpt')}"
    styles = {"start": style, "end": style}
    getattr(pyreadstat, f"write_{writer}")(dated, str(path), variable_format=styles)
    assert by_command(path, **DATED | {"unit": "weeks", "horizon": 1000 / 7}) == CLEAN


def test_statas_months(tmp_path):
    months = np.ceil(D.days / 30)
    dated, styles = (
        D.assign(start=600 + D.id, end=600 + D.id + months),
        {"start": "%tm", "end": "%tm"},
    )
    pyreadstat.write_dta(dated, str(tmp_path / "a.dta"), variable_format=styles)
    found = by_command(tmp_path / "a.dta", **DATED | {"unit": "years", "horizon": 2})
    assert found == approx(of_table(D.assign(days=months), horizon=24))


def test_ordered_categories_in_parquet(tmp_path):
    codes = pd.read_parquet(TRIAL / "ordered_codes.parquet").b
    grade = codes.astype(pd.CategoricalDtype([3, 1, 2], ordered=True))
    for mended in grade.cat.rename_categories(str), grade.cat.codes:
        D.assign(b=mended).to_parquet(tmp_path / "a.parquet")
        assert by_command(tmp_path / "a.parquet")[1] == approx(0.5618, abs=5e-5)
    found = by_command("ordered_codes.parquet", scores=["a"], strata="b")
    assert found == approx(of_table(D.assign(b=codes), scores="a", strata="b"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("word", ["γGT", "IL-1β", "≤2 cm", "µg", "Größe", "死亡", "Δ"])
def test_any_letter(encoding, word, tmp_path):
    for text in (
        f"{word},size\n1,a\n",
        f"x,size\n1,{word}\n",
        f"{word},size\n" + f"1,{word}\n" * 500,
    ):
        (tmp_path / "a.csv").write_bytes(text.encode(encoding))
        title, cell = text.split(",")[0], text.split(",")[-1].strip()
        read = deltac.read_file(tmp_path / "a.csv", numbers=[title], labels=["size"])
        assert read.iloc[0].tolist() == [1, cell]


@pytest.mark.parametrize("level", [1, 5, 9])
def test_bzip2(level, tmp_path):
    (tmp_path / "a.bz2").write_bytes(bz2.compress((TRIAL / "clean.csv").read_bytes(), level))
    assert by_command(tmp_path / "a.bz2") == CLEAN


def test_row_names_do_not_depend_on_a_title(tmp_path):
    path = tmp_path / "a.txt"
    D.set_axis(D.id.astype(str)).to_csv(
        path, sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC
    )
    assert by_command(path) == CLEAN
    for title in "id", "mouse":
        path.write_text(D.rename(columns={"id": title}).to_csv(index=False).replace(",site", ""))
        with pytest.raises(InputError, match="one field more"):
            by_command(path)
