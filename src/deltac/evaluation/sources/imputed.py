"""Fits pooled over the completed copies of a table."""

from collections.abc import Iterator, Sequence

from deltac.errors import listing
from deltac.estimators.fit import Fit
from deltac.estimators.imputations import pooled
from deltac.estimators.request import Request, Task
from deltac.evaluation.paragraph import Paragraph
from deltac.evaluation.sources import Observed, Source


class Imputed(Source):
    def __init__(self, copies: Sequence[Source], column: str | None, left_out: list[str]) -> None:
        self._copies, self._column, self._left_out = copies, column, left_out

    @classmethod
    def of(cls, copies: Sequence[Source], column: str | None, left_out: list[str]) -> Source:
        return cls(copies, column, left_out) if len(copies) > 1 else copies[0]

    def fits(self, tasks: Sequence[Task], request: Request) -> Iterator[Fit]:
        return map(pooled, zip(*(each.fits(tasks, request) for each in self._copies), strict=True))

    def within(self, group: str) -> Source:
        return Imputed([each.within(group) for each in self._copies], self._column, [])

    @property
    def observed(self) -> Observed:
        return self._copies[0].observed

    def design(self, request: Request) -> str:
        return f"{self._copies[0].design(request)}; pooled over {len(self._copies)} imputations"

    def explain(self, text: Paragraph) -> None:
        self._copies[0].explain(text)
        text.add(
            f"Each of {len(self._copies)} imputed copies was analysed alike, and the results were "
            "pooled by Rubin's rules, with Barnard and Rubin's degrees of "
            f"freedom{text.cite('Barnard')}."
        )

    def notes(self) -> list[str]:
        gaps = (
            f"Left out {self._column} = {listing(self._left_out)}, which still has missing values."
        )
        return [*([gaps] if self._left_out else []), *self._copies[0].notes()]
