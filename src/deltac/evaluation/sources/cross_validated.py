"""Fits of out-of-fold predictions, averaged over the splits."""

from collections.abc import Iterator, Sequence

from deltac.estimators.fit import Fit
from deltac.estimators.models.cross_validation import SplitMeans
from deltac.estimators.once import once
from deltac.estimators.request import Request, Task
from deltac.estimators.survival.cohort import EVENT, Cohort
from deltac.evaluation.paragraph import Paragraph
from deltac.evaluation.sources import Source
from deltac.evaluation.sources.censored import Censored

_SMALL_FOLD = 10


class CrossValidated(Source):
    def __init__(self, outcomes: Censored, splits: Sequence[Cohort], borderline: bool) -> None:
        self._outcomes, self.splits, self._borderline = outcomes, splits, borderline
        self._folds = int(splits[0].fold.max(initial=0)) + 1  # type: ignore[union-attr]
        self._column = outcomes.roles.folds if isinstance(outcomes.roles.folds, str) else None

    def fits(self, tasks: Sequence[Task], request: Request) -> Iterator[Fit]:
        means = SplitMeans(self._outcomes.prepared, tasks, request)
        for split in self.splits:
            means.add(split, only=len(self.splits) == 1)
        return iter(means.fits())

    def within(self, group: str) -> "CrossValidated":
        """The models stay those of the whole cohort's folds."""
        rows = 0, self._outcomes.members(group)
        splits = [split.take(rows) for split in self.splits]
        return CrossValidated(self._outcomes.within(group), splits, borderline=False)

    @once
    def observed(self) -> Censored:
        return self._outcomes.scoring(self.splits[0].predictions)

    def design(self, request: Request) -> str:
        count = len(self.splits)
        how = f", mean of {count} splits" if count > 1 else ", one split"
        how = f" of {self._column}" if self._column else how
        return f"Cross-validated ({self._folds} folds{how}); {self.observed.design(request)}"

    def explain(self, text: Paragraph) -> None:
        how = "balanced on events" + f" and repeated {len(self.splits)} times" * (
            len(self.splits) > 1
        )
        how = f"with the folds given in {self._column}" if self._column else how
        text.add(
            f"They were compared by {self._folds}-fold cross-validation, {how}. Pairs were formed "
            "within folds."
        )
        if len(self.splits) > 1:
            text.add(
                "Variances came from each subject's mean contribution over the repeats, with terms "
                "for the noise of splitting and of fitting."
            )

    def notes(self) -> list[str]:
        notes = []
        if (self.splits[0].status == EVENT).sum() < _SMALL_FOLD * self._folds:
            advice = " Use fewer folds." if self._folds > 2 else ""
            notes.append(
                f"A fold has fewer than {_SMALL_FOLD} events, which widens the intervals and can "
                f"bias the estimates upward.{advice}"
            )
        if self._borderline:
            notes.append(
                "A difference is so near significance that other splits could move it across."
            )
        return notes
