"""What a column's name or a value's label says of its codes.

Words only ever lead to a question for the user. They never change how a value is read.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal

from deltac.errors import BadValueError, option
from deltac.estimators.spelling import folded

Role = Literal["event", "truth"]

_PRESENT = {
    "event": r"\b(dead|died|deaths?|deceased|event|fail|relapse|recur|progress)",
    "truth": r"\b(disease|case|positive|present|malignant|abnormal|sick|ill\b)",
}
_ABSENT = {
    "event": r"cnsr|[cz]ens(or|ur|ier|\b)|alive|\bliving|surviv(ed|or)|free\b|\blost to",
    "truth": r"healthy|(?<!case )\bcontrols?\b|\b(benign|normal|negative|absent)\b|free\b",
}
_NEGATION = r"\b(no|not|non|without)\b|\b(un|non|not)(cens|healthy)"
_UNKNOWN = re.compile(
    r"\b(missing|unknown|refused|declined|no (answer|data|response)|(don.?t|do not) know|n/a"
    r"|not (applicable|available|assessed|done|evaluable|known|measured|recorded|stated|tested))\b"
)


def says_unknown(label: object) -> bool:
    return bool(_UNKNOWN.search(folded(label)))


def refuse_reversed(role: Role, argument: str, name: object, labels: Mapping[str, str]) -> None:
    """For a column in which 1 is about to be taken for the event, or for disease."""
    if name is None and not labels:
        return
    one, zero = labels.get("1", ""), labels.get("0", "")
    of_one, of_zero = _says_present(role, one), _says_present(role, zero)
    if of_one is False or of_zero is True or folded(one) == "no" or folded(zero) == "yes":
        cause = "the labels " + ", ".join(f"{code} {label!r}" for code, label in labels.items())
    elif of_one is None and of_zero is None and _says_present(role, str(name)) is False:
        cause = f"the name {name!r}"
    else:
        return
    absent, present = ("censored", "an event") if role == "event" else ("healthy", "disease")
    raise BadValueError(
        argument,
        f"has {cause}, so 1 may mean {absent}. Say which value marks {present}, as "
        f"{option(f'{role}_value', 0)} or {option(f'{role}_value', 1)}.",
    )


@lru_cache(maxsize=256)
def _says_present(role: Role, text: str) -> bool | None:
    """Whether the words speak of the event or the disease, or of its absence; None if neither."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W\d_]", " ", text)  # isAlive, os.cens, cnsr2
    words = folded(parted)
    negated = bool(re.search(_NEGATION, words))
    if re.search(_ABSENT[role], words):
        return negated
    return not negated if re.search(_PRESENT[role], words) else None
