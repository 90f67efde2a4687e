"""Which way each score points. A score is never turned unasked, but a doubtful one is named."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from deltac.errors import IN_COMMAND, DirectionWarning, InputError, option, suggestion
from deltac.estimators.curves import Curves

Higher: TypeAlias = str | Sequence[str] | Mapping[str, str]
SURVIVAL_WORDS = {"risk": "higher risk", "survival": "longer survival"}
DISEASE_WORDS = {"disease": "disease", "health": "health"}
_SYNONYMS = {"risk": 0, "disease": 0, "survival": 1, "health": 1}


class Directions(NamedTuple):
    protective: dict[str, bool]  # by score
    words: Mapping[str, str]  # the two values of `higher`, and their meanings

    @classmethod
    def read(cls, higher: Higher, names: Sequence[str], words: Mapping[str, str]) -> "Directions":
        """From one word for all scores, a word for each, or a mapping of those that differ."""
        if isinstance(higher, str) and higher in _SYNONYMS:
            return cls(dict.fromkeys(names, bool(_SYNONYMS[higher])), words)
        given: list[Any]
        if isinstance(higher, Mapping):
            for name in higher:
                if name not in names:
                    raise InputError(
                        f"{option('higher')} names {name!r}, which is no score. "
                        f"{suggestion(name, names)}"
                    )
            given = [higher.get(name, "risk") for name in names]
        else:
            given = list(higher) if isinstance(higher, list | tuple) else [higher] * len(names)
        if len(given) != len(names):
            raise InputError(f"{option('higher')} has {len(given)} values for {len(names)} scores.")
        for word in given:
            if not isinstance(word, str) or word not in _SYNONYMS:
                raise InputError(f"{option('higher', word)} is unknown. {suggestion(word, words)}")
        return cls({n: bool(_SYNONYMS[w]) for n, w in zip(names, given, strict=True)}, words)

    def as_risks(self, scores: dict[str, Any]) -> dict[str, Any]:
        """Negated, which keeps every rank. A probability is then its complement less 1."""
        if not any(self.protective.values()):
            return scores
        for name, score in scores.items():
            if self.protective[name] and isinstance(score, Curves):
                raise InputError(f"{option('higher')} cannot turn {name}: Curves know their way.")
        return {name: -each if self.protective[name] else each for name, each in scores.items()}

    def advice(
        self, measure: str, estimates: Sequence[float], size: float, fixed: Sequence[str] = ()
    ) -> list[str]:
        """For each index two standard errors below ½, were it the mean of `size` uniforms."""
        least = 0.5 - 2 / (12 * size) ** 0.5
        if min(estimates) >= least:
            return []
        low = {
            name: estimate
            for name, estimate in zip(self.protective, estimates, strict=True)
            if estimate < least and name not in fixed
        }
        if not low:
            return []
        usual, other = self.words
        wanted = {
            name: other if protective != (name in low) else usual  # each low one is turned
            for name, protective in self.protective.items()
        }
        fix: object = wanted[min(low)]
        if len(set(wanted.values())) > 1:
            named = {name: word for name, word in wanted.items() if word == other}
            fix = " ".join(map("=".join, named.items())) if IN_COMMAND.get() else named
        return [
            f"The {measure} of {name} is {estimate:.3f}, clearly below 0.5. If a higher {name} "
            f"means {self.words[wanted[name]]}, pass {option('higher', fix)}."
            for name, estimate in low.items()
        ]


def warn(advice: Sequence[str]) -> None:
    for message in advice:
        warnings.warn(message, DirectionWarning, stacklevel=3)
