"""No output replaces an input, changes who may read a file, or drops a note."""

import shutil

import pandas as pd
import pytest

import deltac
from deltac import InputError
from tests.cli.trial import TRIAL, USUAL, printed


@pytest.fixture
def cohort(tmp_path):
    return shutil.copy(TRIAL / "gaps.csv", tmp_path / "in.csv")


@pytest.mark.parametrize("option", ["output", "plot_data", "plot"])
@pytest.mark.parametrize("route", ["new/../in", "link", "hard", "folder/in", "new/../link"])
def test_no_route_leads_to_the_input(cohort, tmp_path, option, route):
    suffix = ".svg" if option == "plot" else ".csv"
    cohort = cohort.rename(cohort.with_suffix(suffix))
    (tmp_path / f"link{suffix}").symlink_to(cohort)
    (tmp_path / f"hard{suffix}").hardlink_to(cohort)
    (tmp_path / "folder").symlink_to(tmp_path)
    with pytest.raises(InputError, match="is the input"):
        printed("compare", cohort, **USUAL, **{option: tmp_path / f"{route}{suffix}"})
    assert cohort.read_bytes() == (TRIAL / "gaps.csv").read_bytes()


def test_the_input_is_known_in_another_folder(cohort, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = deltac.read_file("in.csv", numbers=["days", "a"], labels=["died"])
    monkeypatch.chdir(tmp_path.parent)
    for result in (
        deltac.evaluate(data, "days", "died", "a"),
        deltac.evaluate_auc(data, "died", "a"),
        deltac.compare_models(data, "days", "died", {"m": ["a"]}, repeats=1),
    ):
        with pytest.raises(InputError, match="is the input"):
            result.save(cohort)


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.md", "a.png"])
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_a_replaced_file_keeps_its_permissions(cohort, tmp_path, name, mode):
    (path := tmp_path / name).touch()
    path.chmod(mode)
    printed("compare", cohort, **USUAL, **{"plot" if name == "a.png" else "output": path})
    assert path.stat().st_size and path.stat().st_mode & 0o777 == mode


def test_a_csv_file_keeps_the_notes(deltac_says, cohort, tmp_path):
    words = "--time days --event died --scores a b --paragraph --json --output"
    said = deltac_says("compare", cohort, *words.split(), tmp_path / "out.csv")
    table = pd.read_csv(tmp_path / "out.csv")
    assert list(table.score) == ["a", "b", "a"] and table.estimate[0] == pytest.approx(said["c_x"])
    assert len(said["notes"]) > 1 and all(note in table.notes[0] for note in said["notes"])
    assert table.paragraph[0].split() == said["paragraph"].split()
