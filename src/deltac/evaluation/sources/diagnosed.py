"""A diagnostic sample, as a source of fits."""

from collections.abc import Iterator, Sequence
from typing import Any

from deltac.errors import in_prose, listing
from deltac.estimators.auc.asking import check_request, direction_advice, require_result
from deltac.estimators.auc.reading import TwoPhase
from deltac.estimators.auc.sample import Sample
from deltac.estimators.auc.verified import Verified
from deltac.estimators.fit import Fit
from deltac.estimators.known import Known
from deltac.estimators.names import DIAGNOSTIC_LABELS
from deltac.estimators.request import Request, Task, Window
from deltac.evaluation.data import listed
from deltac.evaluation.paragraph import Paragraph
from deltac.evaluation.sources import Observed, group_codes
from deltac.evaluation.sources.reading_notes import category_notes, left_out_notes


class Diagnosed(Observed):
    def __init__(self, sample: Sample, columns: TwoPhase, by: str | None, given_rows: int) -> None:
        self.sample, self._columns, self._given_rows = sample, columns, given_rows
        self.names, self.directions = list(sample.predictions), sample.directions
        self.left_out, self.rows = sample.missing, len(sample.truth)
        self.units = "clusters" if sample.clustered else "subjects"
        self.by, self._codes = by, group_codes(by, sample.subgroup)
        self.groups = list(self._codes)

    def fits(self, tasks: Sequence[Task], request: Request) -> Iterator[Fit]:
        for measure, _ in tasks:
            yield measure.fit_diagnosis(self.sample, request)

    def within(self, group: str) -> "Diagnosed":
        assert self.sample.subgroup is not None
        part = self.sample.within(self.sample.subgroup.values == self._codes.get(group, -1))
        return Diagnosed(part, self._columns, self.by, len(part.truth))

    def check(self, request: Request) -> None:
        check_request(self.sample, request)

    def known(self, request: Request, window: Window, needs: str) -> tuple[Known, dict[str, Any]]:
        return Verified(self.sample.units, self.sample.sampling), self.sample.verified_scores(needs)

    def require(self, fit: Fit, window: Window, se: float) -> None:
        require_result(self.sample, se)

    def advice(self, request: Request, window: Window, fits: Sequence[Fit]) -> list[str]:
        return direction_advice(self.sample, request, fits)

    def reading_notes(self) -> list[str]:
        notes = left_out_notes(self.sample.missing, self._given_rows, self.rows)
        notes += category_notes(self.sample.categories)
        if self._columns.complete_case:
            notes.append(
                "Only verified rows were used: biased if verification depended on a score."
            )
        return notes

    @property
    def _sampling(self) -> str:
        """How the probabilities of verification were found."""
        _, probability, strata, covariates, _ = self._columns
        if probability is not None:
            return f"as given in {probability!s}"
        how = "within strata of" if strata else "by logistic regression on"
        return f"estimated {how} {listing(listed(strata or covariates, ''), 100)}"

    def design(self, request: Request) -> str:
        if self.sample.weighted:
            return f"{DIAGNOSTIC_LABELS[request.method.name]}; probabilities {self._sampling}"
        by_cluster = self.sample.clustered and request.method.serves_designs
        if request.method.jackknife:
            return "Cluster jackknife" if by_cluster else "Jackknife"
        return "Obuchowski's variance" if by_cluster else "DeLong's variance"

    def describe(self, text: Paragraph, request: Request, fits: Sequence[Fit]) -> None:
        words = (
            "the area under the empirical ROC curve"
            if each.needs == "ranks"
            else each.in_words(request) + text.cite(each.cited(request))
            for each in request.measures
        )
        text.add(f"Accuracy was measured by {in_prose(words)}.")
        if self.sample.weighted:
            text.add(
                "Verified units were weighted by the inverse of their probability of verification, "
                f"{self._sampling}{text.cite('Wu')}."
            )
        errors = f"the jackknife over {self.units}, with a t reference"
        if not request.method.jackknife:
            by_cluster = self.sample.clustered and request.method.serves_designs
            author = "Wu" if self.sample.weighted else "Obuchowski" if by_cluster else "DeLong"
            errors = f"{author}'s variance{text.cite(author)}"
            errors += ", ignoring the clusters" if self.sample.clustered and not by_cluster else ""
        text.add(f"Standard errors came from {errors}.")
