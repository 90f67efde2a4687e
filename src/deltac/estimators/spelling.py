"""When two labels are the same one, whether they come from a file, a table or an array."""

import re
from collections.abc import Sequence
from unicodedata import normalize

import numpy as np

MISSING_WORDS = frozenset({"", ".", "na", "n/a", "#n/a", "<na>", "nan", "null"})
FEW_LEVELS = 10
_TRUTH_WORDS = {"true": "1", "false": "0"}
_SHORT_WHOLE = re.compile(r"\d([.,]\d+)?[eE][-+]0\d")  # R writes 100000 as 1e+05
_POINT_ZERO = re.compile(r"(-?\d+)[.,]00?")  # three zeros may be a thousand
_WHOLE = re.compile(r"\+?(-?)0*(\d+)([.,]0*)?")


def folded(text: object) -> str:
    """Without differences of letter case, of spacing, or of how a letter is stored."""
    return " ".join(normalize("NFKC", str(text)).replace("_", " ").split()).casefold()


def spelling(cell: object) -> str:
    """The number 1.0 and the text "1", "1.0" or "1,0" are all "1"."""
    text = normalize("NFC", str(cell).strip("\0").strip())
    if not text.removeprefix("-")[:1].isdecimal():
        return text
    if _SHORT_WHOLE.fullmatch(text) and (number := float(text.replace(",", "."))).is_integer():
        return str(int(number))
    whole = _POINT_ZERO.fullmatch(text)
    return whole[1] if whole else text


def meaning(label: object) -> str:
    """The same for 1, "01" and "TRUE", and for "Dead" and " dead."."""
    word = folded(spelling(label))
    if word[:1].isalpha():
        return _TRUTH_WORDS.get(word, word.removesuffix("."))
    whole = _WHOLE.fullmatch(word)
    return whole[1] + whole[2] if whole else word


def number_or_word(label: object) -> float | str:
    word = folded(label)
    try:
        return np.nan if word in MISSING_WORDS else float(_TRUTH_WORDS.get(word, word))
    except ValueError:
        return word


def are_categories(is_word: Sequence[bool] | np.ndarray, rows: int) -> bool:
    """Of a column's distinct values: 1, 2 and 3a are stages, but a word among ages is a slip."""
    words, distinct = np.count_nonzero(is_word), len(is_word)
    few = distinct <= min(FEW_LEVELS, rows / 2)
    return bool(words > 0 and (few or 2 * words >= distinct))


def natural_order(label: object) -> tuple[bool, float | str]:
    """A key that sorts numbers by size, and then words."""
    return isinstance(number_or_word(label), str), number_or_word(label)
