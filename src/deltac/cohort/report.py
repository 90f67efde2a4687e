"""Tables and notes, shown in a terminal or a notebook, or written to a file."""

import html
import math
import os
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from deltac.atomic import write_text
from deltac.errors import InputError, listing
from deltac.estimators.inputs import check_count
from deltac.output import markup, sheets

TABLE_FORMATS = (".csv", ".md", ".tex", ".xlsx")
FIGURE_FORMATS = (".png", ".pdf", ".svg")
_WIDTH = 88
_TITLES = {
    "score": "",
    "se": "SE",
    "df": "df",
    "n": "n",
    "pvalue": "p",
    "pvalue_holm": "Holm p",
    "pvalue_any": "p, differ at any time",
    "pvalue_change": "p, advantage changes",
    "split_sd": "SD over splits",
    "cutoff": "Cut-off",
}
_AS_GIVEN = {"n", "events", "start", "end", "cutoff", "splits", "terms", "groups"}


class Section(NamedTuple):
    name: str
    heading: str
    frame: pd.DataFrame


class Report:
    """What an `Evaluation` shows."""

    def __init__(
        self,
        sections: list[Section],
        notes: list[str],
        facts: dict[str, Any],
        level: float,
        digits: int,
        inputs: Sequence[str],
    ) -> None:
        check_count("digits", digits, 1, 15)
        self.sections, self.notes, self._facts, self._inputs = sections, notes, facts, inputs
        self._tables = [_rounded(section, level, digits) for section in sections]
        self._text = [*notes, *facts.get("paragraph", "").split("\n")]

    def __str__(self) -> str:
        notes = (
            textwrap.fill(_printable(note), _WIDTH, break_on_hyphens=False) for note in self.notes
        )
        paragraph = (
            textwrap.fill(_printable(line), _WIDTH) for line in self._text[len(self.notes) :]
        )
        blocks = [*map(_aligned, self._tables), "\n".join(notes), "\n".join(paragraph)]
        return "\n\n".join(filter(None, blocks))

    __repr__ = __str__

    def _repr_html_(self) -> str:
        def line(cells: Sequence[str], tag: str) -> str:
            return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"

        tables = [
            f"<p><b>{'<br>'.join(map(html.escape, table.caption.splitlines()))}</b></p><table>"
            f"{line(table.header, 'th')}{''.join(line(row, 'td') for row in table.rows)}</table>"
            for table in self._tables
        ]
        notes = (f"<p>{html.escape(note)}</p>" for note in self._text if note)
        # The classes keep a notebook from reading a $ in a name as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join([*tables, *notes])}</div>'

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON, which has no infinity: the normal law's degrees of freedom are None."""
        more: dict[str, list[Any]] = {}
        for name, _, frame in self.sections:
            if name != "estimates":
                more.setdefault(name, []).extend(frame.to_dict("records"))
        return _finite(self._facts | more | {"notes": self.notes})

    def save(self, path: str | os.PathLike[str]) -> None:
        """Rounded as .md or .tex; unrounded, with each row's estimand, as .csv or .xlsx."""
        suffix = check_output(path, TABLE_FORMATS, self._inputs)
        if suffix in (".md", ".tex"):
            tables = [t._replace(caption=t.caption.replace("\n", ". ") + ".") for t in self._tables]
            tables[-1] = tables[-1]._replace(notes=list(filter(None, self._text)))
            text = (
                markup.latex(*tables)
                if suffix == ".tex"
                else "\n".join(map(markup.markdown, tables))
            )
            write_text(path, text)
            return
        frames: dict[str, list[pd.DataFrame]] = {}
        for name, heading, frame in self.sections:
            frames.setdefault(name, []).append(frame.assign(estimand=heading.replace("\n", ". ")))
        joined = {name: pd.concat(each) for name, each in frames.items()}
        if suffix == ".xlsx":
            sheets.write_workbook(path, joined | {"notes": pd.DataFrame({"note": self._text})})
        else:
            several = pd.concat(joined, names=["table"]).reset_index("table")
            table = several if len(joined) > 1 else joined["estimates"]
            # In columns, since a CSV file has no comments and more rows would pass for results.
            texts = {"notes": " ".join(self.notes)}
            if "paragraph" in self._facts:
                texts["paragraph"] = " ".join(self._facts["paragraph"].split())
            first_row = pd.DataFrame([texts])
            sheets.write_csv(path, table.reset_index(drop=True).join(first_row))


def check_output(
    path: str | os.PathLike[str], formats: Sequence[str], inputs: Sequence[Any]
) -> str:
    """The file's format, if it may be written."""
    target = Path(path)
    if target.suffix.lower() not in formats:
        raise InputError(f"{target}: the name must end in one of {listing(formats)}.")
    # new/../in.csv does not exist until writing has made the folder.
    real = Path(os.path.realpath(target))
    if real.exists() and any(Path(each).exists() and real.samefile(each) for each in inputs):
        raise InputError(f"{target} is the input. Choose another name for the output.")
    return target.suffix.lower()


def _rounded(section: Section, level: float, digits: int) -> markup.Table:
    frame = section.frame.drop(columns="horizon", errors="ignore")
    columns: dict[str, list[str]] = {}
    if "reference" in frame:
        labels = zip(frame["score"], frame.pop("reference"), strict=True)
        frame["score"] = [a if pd.isna(b) else f"{a} - {b}" for a, b in labels]
    if "pvalue_holm" in frame and frame["pvalue"].equals(frame["pvalue_holm"]):
        frame = frame.drop(columns="pvalue_holm")
    for name, values in frame.dropna(axis="columns", how="all").items():
        texts = [_shown(name, value, digits) for value in values]
        if name == "high":
            lows = columns.pop("Low")
            texts = [low and f"{low} to {high}" for low, high in zip(lows, texts, strict=True)]
            name = f"{100 * level:g}% interval"
        columns[_TITLES.get(name, name.replace("_", " ").capitalize())] = texts
    words = sum(not pd.api.types.is_numeric_dtype(kind) for kind in frame.dtypes)
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return markup.Table(section.heading, list(columns), rows, words)


def _shown(name: str, value: Any, digits: int) -> str:
    if isinstance(value, str) or pd.isna(value):
        return value if isinstance(value, str) else "n/a" if name == "estimate" else ""
    if name == "df":
        return (
            "normal"
            if math.isinf(value)
            else f"{value:,.{int(value < 100 and not isinstance(value, int))}f}"
        )
    if name in _AS_GIVEN:
        return f"{value:,.0f}" if value % 1 == 0 else f"{value:.6g}"
    if name.startswith("pvalue") and value < 10.0**-digits:
        return f"<{10.0**-digits:.{digits}f}"
    return f"{value:z.{digits}f}"


def _aligned(table: markup.Table) -> str:
    rows = [list(map(_printable, row)) for row in (table.header, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(
            cell.ljust(width) if k < table.labels else cell.rjust(width)
            for k, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]
    rule = "-" * (sum(widths) + 2 * len(widths) - 2)
    return "\n".join([*map(_printable, table.caption.split("\n")), "", lines[0], rule, *lines[1:]])


def _printable(text: str) -> str:
    """No control codes reach a terminal."""
    return "".join(sign if sign.isprintable() else " " for sign in text)


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value
