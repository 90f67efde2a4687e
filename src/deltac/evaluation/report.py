"""Tables and notes, shown in a terminal or a notebook, or written to a file."""

import html
import math
import os
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from deltac.atomic import write_text
from deltac.estimators.inputs import check_count
from deltac.evaluation.rounding import rounded, rounded_wide
from deltac.output import markup, sheets
from deltac.output.paths import TABLE_FORMATS, check_output

_WIDTH = 88
_RESULTS = "estimates", "validation"  # the sections that JSON has as scores and comparisons


class Section(NamedTuple):
    name: str
    heading: str
    frame: pd.DataFrame
    wide: bool = False  # with a row for each measure, and columns of (score, number)

    @property
    def flat(self) -> pd.DataFrame:
        if not self.wide:
            return self.frame
        names = [f"{name}: {number}" if name else number for name, number in self.frame.columns]
        return self.frame.set_axis(names, axis="columns")


class Report:
    """What an `Evaluation` shows."""

    def __init__(
        self,
        sections: list[Section],
        notes: Sequence[str] = (),
        facts: Mapping[str, Any] = {},
        level: float = 0.95,
        digits: int | None = None,
        inputs: Sequence[str] = (),
    ) -> None:
        if digits is not None:
            check_count("digits", digits, 1, 15)
        self.sections, self.notes, self._facts, self._inputs = sections, list(notes), facts, inputs
        self._tables = [
            rounded_wide(heading, frame, level, digits or 3)
            if wide
            else rounded(heading, frame, level, digits or 4)
            for _, heading, frame, wide in sections
        ]
        self._paragraph = facts.get("paragraph", "").splitlines()  # and then its references
        self._text = [*notes, *self._paragraph]

    def __str__(self) -> str:
        def wrapped(lines: Sequence[str]) -> str:
            return "\n".join(
                textwrap.fill(_printable(line), _WIDTH, break_on_hyphens=False) for line in lines
            )

        blocks = [*map(_aligned, self._tables), wrapped(self.notes), wrapped(self._paragraph)]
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
        for name, _, frame, _ in self.sections:
            if name not in _RESULTS:
                more.setdefault(name, []).extend(frame.to_dict("records"))
        return _finite({**self._facts, **more, "notes": self.notes})

    def save(self, path: str | os.PathLike[str]) -> None:
        """Rounded as .md or .tex; unrounded, with each row's estimand, as .csv or .xlsx."""
        suffix = check_output(path, TABLE_FORMATS, self._inputs)
        tables = [t._replace(caption=t.caption.replace("\n", ". ") + ".") for t in self._tables]
        if suffix == ".md":
            write_text(path, "\n".join([*map(markup.markdown, tables), *self._markdown_text()]))
        elif suffix == ".tex":
            write_text(path, markup.latex(*tables[:-1], tables[-1]._replace(notes=self._text)))
        elif suffix == ".xlsx":
            notes = pd.DataFrame({"note": self._text})
            sheets.write_workbook(path, self._frames() | {"notes": notes})
        else:
            sheets.write_csv(path, self._one_frame())

    def _markdown_text(self) -> list[str]:
        parts = {
            "Notes": self.notes,
            "Methods": self._paragraph[:1],
            "References": self._paragraph[1:],
        }
        bullet = {"Methods": ""}
        return [
            f"### {title}\n\n"
            + "".join(f"{bullet.get(title, '- ')}{markup.escaped(line)}\n" for line in lines)
            for title, lines in parts.items()
            if lines
        ]

    def _frames(self) -> dict[str, pd.DataFrame]:
        frames: dict[str, list[pd.DataFrame]] = {}
        for section in self.sections:
            estimand = section.heading.replace("\n", ". ")
            frames.setdefault(section.name, []).append(section.flat.assign(estimand=estimand))
        return {name: pd.concat(each) for name, each in frames.items()}

    def _one_frame(self) -> pd.DataFrame:
        """Text goes in columns, since CSV has no comments and more rows would pass for results."""
        frames, texts = self._frames(), {"notes": " ".join(self.notes)}
        table = pd.concat(frames, names=["table"]).reset_index("table", drop=len(frames) == 1)
        if self._paragraph:
            texts["paragraph"] = " ".join(self._paragraph)
        return table.reset_index(drop=True).join(pd.DataFrame([texts]))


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
    missing = value is pd.NA or (isinstance(value, float) and not math.isfinite(value))
    return None if missing else value
