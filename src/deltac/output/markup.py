"""A table of text, written as Markdown or LaTeX with every character kept as text."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from deltac.output.latex import latex

__all__ = ["Table", "escaped", "latex", "markdown", "without_repeats"]


class Table(NamedTuple):
    caption: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 1  # the leading columns, which name a row and align left
    notes: Sequence[str] = ()
    spanners: Sequence[str] = ()  # a heading over each column, shared by equal neighbours
    name: str = ""  # LaTeX refers to the table as tab:NAME, or else by a digest


def escaped(text: str) -> str:
    """For Markdown. An underscore inside a word is never emphasis, so it stays readable."""
    signs = r"[\\`*\[\]<>|&$~#]|(?<![^\W_])_|_(?![^\W_])"
    text = re.sub(signs, r"\\\g<0>", " ".join(text.split()))
    return text.replace("ₓ", "<sub>X</sub>").replace("ᵧ", "<sub>Y</sub>")


def markdown(table: Table) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(map(escaped, cells)) + " |"

    rule = "|" + ":--|" * table.labels + "--:|" * (len(table.header) - table.labels)
    top = [line(table.header), rule]
    if table.spanners:
        top = [
            line([row[0] for row in without_repeats([[s] for s in table.spanners], 1)]),
            rule,
            top[0],
        ]
    body = "\n".join([*top, *map(line, table.rows)])
    return (
        "\n\n".join(filter(None, [escaped(table.caption), body, escaped(" ".join(table.notes))]))
        + "\n"
    )


def without_repeats(rows: list[list[str]], labels: int) -> list[list[str]]:
    """Blank a label that stands, with all those before it, in the row above."""
    return [
        [
            "" if k < labels and row[: k + 1] == above[: k + 1] else cell
            for k, cell in enumerate(row)
        ]
        for row, above in zip(rows, [[], *rows], strict=False)
    ]
