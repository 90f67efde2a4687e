import re
import shutil
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from deltac.output.markup import Table, latex, markdown
from tests.conftest import ROOT

NASTY = r"[a]_ % & | <b> = *x* _y_ $z$ \input{x} #1 ~ ^ `c` &amp;"
TABLE = Table(NASTY, [NASTY, "n"], [[NASTY, "1"], [NASTY, "2"]], 1, [NASTY], ["", NASTY])
WIDE = Table(
    "Wide",
    ["Model", "n", "Method", *(f"Measure number {k}" for k in range(20))],
    [
        [*labels, *(f"{line}.{k:02} (0.0001)" for k in range(20))]
        for line, labels in enumerate([("first", "100", "W" * 60), ("", "200", "a long name " * 9)])
    ],
    labels=3,
    name="wide λ",
)
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def test_text_stays_text_in_markdown():
    tokens = MarkdownIt().enable("table").parse(markdown(TABLE))
    inline = [token.children for token in tokens if token.type == "inline"]
    assert {piece.type for pieces in inline for piece in pieces} == {"text"}
    assert ["".join(piece.content for piece in pieces) for pieces in inline].count(NASTY) == 6


def test_text_is_escaped_in_latex():
    assert r"{[}a{]}\_ \% \& \textbar{} \textless{}b\textgreater{} = " in latex(TABLE)
    assert r"\input{x}" not in latex(TABLE)


def test_a_wide_table_continues_with_its_labels_and_loses_nothing():
    tex = latex(WIDE)
    assert tex.count(r"\begin{longtable}") > 1 and tex.count(r"\label{tab:wide:20::3bb:}") == 1
    assert all(tex.count(cell) == 1 for row in WIDE.rows for cell in row[3:])
    assert tex.count("first &") == tex.count(r"\begin{longtable}")


def compiled(folder, name):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", name]
    for _ in range(2):  # a long table learns its widths in the first pass
        done = subprocess.run(command, cwd=folder, capture_output=True, errors="replace")
        assert done.returncode == 0, done.stdout[-1000:]
    return done.stdout


@needs_latex
def test_any_letters_compile_alone(tmp_path):
    signs = "".join(map(chr, [*range(1, 0x250), *range(0x370, 0x460), *range(0x2000, 0x2200)]))
    lines = [[signs[k : k + 20]] for k in range(0, len(signs), 20)]
    table = Table("λ Ж 生存 é ą 🙂 x" + "y" * 200, ["Ω"], lines, name="λ %#}")
    (tmp_path / "letters.tex").write_text(latex(table, TABLE), encoding="utf-8")
    assert "Overfull" not in compiled(tmp_path, "letters")


@needs_latex
def test_a_caption_in_any_letters_goes_into_the_list_of_tables(tmp_path):
    table = Table("Gönen [ø] ą Ж 生 Ĉₓ", ["n"], [["1"]])
    (tmp_path / "table.tex").write_text(latex(table), encoding="utf-8")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,longtable}"
        r"\begin{document}\listoftables\input{table}\end{document}"
    )
    compiled(tmp_path, "paper")
    assert r"G\"{o}nen" in (tmp_path / "paper.lot").read_text()


@needs_latex
def test_tables_fit_a_portrait_page_and_have_labels(tmp_path):
    (tmp_path / "wide.tex").write_text(latex(WIDE, TABLE), encoding="utf-8")
    tables = [shutil.copy(path, tmp_path) for path in (ROOT / "results").rglob("*.tex")]
    inputs = "".join(rf"\input{{{path}}}" for path in ["wide", *tables])
    references = "".join(rf"\ref{{tab:{Path(path).stem}}} " for path in tables)
    (tmp_path / "paper.tex").write_text(
        r"\documentclass[11pt]{article}\usepackage{booktabs,longtable}"
        rf"\begin{{document}}{references}{inputs}\end{{document}}"
    )
    log = compiled(tmp_path, "paper")
    assert "undefined" not in log
    # A word of wide letters may reach into the gap between columns, which is 5 points.
    assert all(float(excess) < 4 for excess in re.findall(r"([\d.]+)pt too wide", log))
