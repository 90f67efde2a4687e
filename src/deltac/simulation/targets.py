"""What a scenario estimates: the measure of one score, or its difference between two."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self


class Target(NamedTuple):
    first: str
    second: str | None = None  # is subtracted from the first
    rival: str | None = None  # the score that a lone one is tested against

    @classmethod
    def parse(cls, text: str) -> Self:
        """`x`, or `x - y`."""
        names = [name.strip() for name in text.replace("−", "-").split("-")]
        if len(names) > 2 or not all(names) or len(set(names)) < len(names):
            raise ValueError("give a score, such as x, or one less another, such as x - y")
        return cls(*names)

    @property
    def name(self) -> str:
        return f"{self.first} - {self.second}" if self.second else self.first

    @property
    def scores(self) -> list[str]:
        return [name for name in self if name]

    def of(self, values: Mapping[str, Any]) -> Any:
        """From each score's value."""
        return values[self.first] - values[self.second] if self.second else values[self.first]


X_LESS_Y = Target("x", "y")


def scores_of(targets: Iterable[Target]) -> list[str]:
    return list(dict.fromkeys(score for target in targets for score in target.scores))
