"""The examples in the README and the manual run, and their links lead somewhere."""

import doctest
import re
import runpy
import shlex
import shutil

import pandas as pd
import pytest
from ruamel.yaml import YAML

import deltac
from deltac.cli.main import main
from deltac.study.config import read_config
from deltac.study.scenarios import expand
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language, pages=PAGES):
    pattern = rf"^```{language}\n(.*?)^```"
    return [block for page in pages for block in re.findall(pattern, page.read_text(), re.S | re.M)]


@pytest.fixture
def clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copytree(ROOT / "config", tmp_path / "config")
    (tmp_path / "results").mkdir()
    shutil.copy(ROOT / "results" / "summary.parquet", tmp_path / "results")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("code", blocks("python"))
def test_python(clone, capsys, code):
    exec(code, {})
    printed = capsys.readouterr().out
    assert bool(printed) == ("print(" in code) and "nan" not in printed


@pytest.mark.parametrize("command", [block for block in blocks("sh") if block.startswith("deltac")])
def test_commands(clone, capsys, command):
    main(shlex.split(command)[1:])
    assert "95% interval" in capsys.readouterr().out


@pytest.mark.parametrize("session", blocks("console"))
def test_shown_output(clone, capsys, session):
    command, shown = session.split("\n", 1)
    main(shlex.split(command)[2:])
    assert capsys.readouterr().out.split() == shown.split()


@pytest.mark.parametrize("session", blocks("pycon"))
def test_the_docstrings_examples(clone, session):
    example = doctest.DocTestParser().get_doctest(session, {"deltac": deltac, "pd": pd}, "", "", 0)
    failed, tried = doctest.DocTestRunner().run(example)
    assert tried and not failed


def test_the_api_reference_is_current():
    page = runpy.run_path(ROOT / "docs" / "make_api.py")["page"]()
    assert (ROOT / "docs" / "api.md").read_text() == page


def test_the_added_scenarios_join_the_default_config(clone):
    page, config = [ROOT / "docs" / "scenarios.md"], clone / "config" / "config.yaml"
    config.write_text("".join([config.read_text(), *blocks("yaml", page)]))
    (clone / "config" / "my_models.py").write_text("".join(blocks("python", page)))
    scenarios = expand(read_config(YAML(typ="safe").load(config)), [config])
    assert [(each.name, len(each.cells) * len(each.analyses)) for each in scenarios[-4:]] == [
        ("late_effect", 12),
        ("two_trials", 2),
        ("fading_marker", 8),
        ("one_score", 6),
    ]


def test_ci_runs_the_readmes_test_command():
    assert blocks("sh")[1] in (ROOT / ".ci" / "run").read_text()


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "results" / "report.md"], ids=lambda page: page.name
)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (path or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
