"""Tables as LaTeX, with every character kept as text."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING

from deltac.fingerprint import digest

if TYPE_CHECKING:
    from deltac.output.markup import Table

_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma "
    "sigma tau upsilon varphi chi psi omega"
)
_CAPITALS = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
_SIGNS = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    **{sign: "{" + sign + "}" for sign in "[]*-'"},  # or TeX would join them to a neighbour
    **{chr(ord("α") + k): rf"$\{name}$" for k, name in enumerate(_GREEK.split())},
    **{sign: rf"$\{name}$" for sign, name in zip("ΓΔΘΛΞΠΣΥΦΨΩ", _CAPITALS.split(), strict=True)},
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)),
    **{sign: f"$_{low}$" for sign, low in zip("₀₁₂₃₄₅₆₇₈₉ₓᵧ", "0123456789XY", strict=True)},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\`{}",
    '"': r"\texttt{\char34}",
    "−": "$-$",
    "–": "--",
    "“": "``",
    "”": "''",
    "²": "$^2$",
    "±": r"$\pm$",
    "×": r"$\times$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "†": r"$^\dagger$",
    "Ĉ": r"$\hat{C}$",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))
_PREAMBLE = r"""% Compile this alone, twice, or \input it after loading booktabs and longtable.
\expandafter\ifx\csname @nodocument\endcsname\relax\def\deltacend{}\else
\documentclass{article}\usepackage{booktabs,longtable}
\def\deltacend{\end{document}}\begin{document}\fi
% A character that pdfLaTeX has not been set up for is printed as its code point.
\protected\def\deltacchar#1#2{\ifdefined\Uchar#1\else\ifcsname u8:\detokenize{#1}\endcsname
{\ifnum\pdfstrcmp{\encodingdefault}{OT1}=0 \fontencoding{T1}\selectfont\fi#1}\else[U+#2]\fi\fi}
"""
_LINE = 84  # letters of the table's small type, across the text of LaTeX's article class
_LONGEST_WORD = 20  # a longer one may break anywhere
_GAP = 1.2  # letters between columns


def latex(*tables: "Table") -> str:
    """Each fits a portrait page: cells wrap, and columns that are too many continue below."""
    return _PREAMBLE + "\n".join([*map(_table, tables), r"\deltacend", ""])


def _table(table: "Table") -> str:
    name = table.name or digest(table.caption, table.header)[:8]
    key = re.sub(r"[^A-Za-z0-9_.+-]", lambda sign: f":{ord(sign[0]):x}:", name)
    text = _tex(table.caption)
    # The list of tables is set before \deltacchar is defined.
    listed = re.sub(r"\\deltacchar\{.\}\{(\w+)\}", r"{[}U+\1{]}", text)
    caption = rf"\caption[{listed}]{{{text}}}\label{{tab:{key}}}"
    lines = [r"{\scriptsize\tabcolsep=0.3em \LTcapwidth=\linewidth"]
    for columns in _parts(table):
        lines += _longtable(table, caption, columns)
        lines.append(r"\addtocounter{table}{-1}")  # every longtable takes a number
        caption = r"\caption[]{(continued)}"
    lines[-1] = rf"{{\noindent\raggedright {_tex(' '.join(table.notes))}\par}}}}"
    return "\n".join(lines)


def _narrowest(table: "Table", column: int) -> float:
    """In letters. Headings and cells wrap at their spaces."""
    texts = [row[column] for row in [table.header, *table.rows]]
    if table.spanners and table.spanners.count(table.spanners[column]) == 1:
        texts.append(table.spanners[column])
    words = " ".join(texts).split()
    return min(max(map(len, words), default=1), _LONGEST_WORD) + _GAP


def _parts(table: "Table") -> list[list[int]]:
    """The columns of each part: the labels, and as many of the others as have room."""
    labels = list(range(table.labels))
    parts = [labels.copy()]
    others = range(table.labels, len(table.header))
    for _, under_one_spanner in groupby(
        others, lambda k: table.spanners[k] if table.spanners else k
    ):
        run = list(under_one_spanner)
        is_full = sum(_narrowest(table, k) for k in parts[-1] + run) > _LINE
        if is_full and parts[-1] != labels:
            parts.append(labels.copy())
        parts[-1] += run
    return parts


def _shares(table: "Table", columns: list[int]) -> list[float]:
    """Of the line. Room that is left goes mostly to the columns whose cells would wrap."""
    least = [_narrowest(table, k) for k in columns]
    whole = [max((len(row[k]) for row in table.rows), default=0) + _GAP for k in columns]
    wanted = [max(full - width, width / 4) for full, width in zip(whole, least, strict=True)]
    granted = max(_LINE - sum(least), 0) / sum(wanted)
    widths = [width + granted * more for width, more in zip(least, wanted, strict=True)]
    return [width / sum(widths) for width in widths]


def _longtable(table: "Table", caption: str, columns: list[int]) -> Iterator[str]:
    def line(cells: Sequence[str]) -> str:
        sides = [r"\raggedright" if k < table.labels else r"\raggedleft" for k in columns]
        texts = [f"{side} {_tex(cells[k])}" for side, k in zip(sides, columns, strict=True)]
        return " & ".join(texts) + r" \tabularnewline"

    def paragraph(share: float) -> str:
        return rf"p{{\dimexpr{share - 0.0005:.3f}\linewidth-2\tabcolsep}}"

    def spanner(text: str, over: list[int]) -> str:
        column = paragraph(sum(shares[k] for k in over))
        return rf"\multicolumn{{{len(over)}}}{{{column}}}{{\centering {_tex(text)}}}"

    shares = dict(zip(columns, _shares(table, columns), strict=True))
    head = [r"\toprule", line(table.header), r"\midrule"]
    if table.spanners:
        runs = groupby(columns, lambda k: table.spanners[k])
        head.insert(1, " & ".join(spanner(text, list(run)) for text, run in runs) + r" \\")
    yield rf"\begin{{longtable}}{{{''.join(map(paragraph, shares.values()))}}}"
    yield from [caption + r" \\", *head, r"\endfirsthead", *head, r"\endhead"]
    yield from map(line, table.rows)
    yield from [r"\bottomrule", r"\end{longtable}"]


def _tex(text: str) -> str:
    words = []
    for word in unicodedata.normalize("NFC", text).split():
        signs = list(map(_sign, word))
        may_break = len(word) > _LONGEST_WORD or any("deltacchar" in sign for sign in signs)
        words.append((r"\hspace{0pt}" if may_break else "").join(signs))
    return " ".join(words)


@cache
def _sign(sign: str) -> str:
    if sign in _SIGNS or " " <= sign <= "~":
        return _SIGNS.get(sign, sign)
    letter, *marks = list(unicodedata.normalize("NFD", sign))
    if len(marks) == 1 and letter.isascii() and marks[0] in _ACCENTS:
        return rf"\{_ACCENTS[marks[0]]}{{{letter}}}"
    if marks and letter in _SIGNS and letter.isalpha():  # Greek, without its accent
        return _SIGNS[letter]
    return rf"\deltacchar{{{sign if sign.isprintable() else '?'}}}{{{ord(sign):04X}}}"
