"""What the library, the command, the reports and the study may ask of any measure."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Literal

from deltac.errors import InputError, capitalised, option
from deltac.estimators.fit import Fit
from deltac.estimators.request import Request, Window
from deltac.estimators.scales import LOGIT, Scale

if TYPE_CHECKING:
    from deltac.estimators.auc.sample import Sample
    from deltac.estimators.survival.prepared import Prepared


class Measure(ABC):
    """A number that says how well predictions match outcomes. Those offered are in `measures/`."""

    name: str  # as users type it
    label: str  # as it stands in a sentence
    needs: Literal["ranks", "scores", "risks"] = "ranks"
    needs_threshold = False
    at_a_time = True  # judges each subject's status at the horizon, not all events up to it
    scale: Scale = LOGIT  # on which one estimate's interval is symmetric
    better: Literal["higher", "lower", "nearer 1"] = "higher"
    neutral: float | None = None  # its value for a prediction that knows nothing
    picture = "horizon"  # the panel that shows it, unless another is asked for
    citation = ""  # a key of the methods paragraph's references

    @abstractmethod
    def fit(self, prepared: "Prepared", window: Window, request: Request) -> Fit:
        """For a censored cohort, which is `prepared` for this window."""

    def fit_diagnosis(self, sample: "Sample", request: Request) -> Fit:
        raise InputError(f"{option('measure', self.name)} needs follow-up times.")

    def title(self, request: Request) -> str:
        """For a table or an axis."""
        at = f" (threshold {request.threshold:g})" if self.needs_threshold else ""
        return capitalised(self.label) + at

    def in_words(self, request: Request) -> str:
        """For the methods paragraph."""
        return f"the {self.label}"

    def cited(self, request: Request) -> str:
        return self.citation
