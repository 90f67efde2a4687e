"""The area under the ROC curve: of cases by the horizon against controls, or of a diagnosis."""

import numpy as np

from deltac.errors import InputError, listing, option
from deltac.estimators.auc.methods import AucErrors
from deltac.estimators.auc.sample import Sample
from deltac.estimators.fit import Fit
from deltac.estimators.measure import Measure
from deltac.estimators.request import Request, Window
from deltac.estimators.survival.controls import cases_by
from deltac.estimators.survival.pair_fit import fit_pairs
from deltac.estimators.survival.pairs import Scope, sum_pairs
from deltac.estimators.survival.prepared import Prepared
from deltac.estimators.survival.trends import related_to_entry


class AreaUnderCurve(Measure):
    name, label = "auc", "AUC"
    neutral, citation = 0.5, "Blanche"

    def fit(self, prepared: Prepared, window: Window, request: Request) -> Fit:
        at = window.time
        if prepared.cohort.entry is not None:
            _require_free_entry(prepared, at)
        prepared = prepared.cut_at(at)
        scope = Scope(cases_by(prepared.censoring, at), prepared.ranks_at(at), at)
        return fit_pairs(self, sum_pairs(prepared, scope), window, request)

    def fit_diagnosis(self, sample: Sample, request: Request) -> Fit:
        scores = sample.verified_scores().values()
        errors = AucErrors.of(sample.units, scores, request.method, sample.sampling)
        trials, any_df = errors.counts.disjoint_pairs, np.array([[np.inf]])
        return sample.described(Fit(self, None, errors.estimates, errors, any_df, trials), request)

    def in_words(self, request: Request) -> str:
        return "the cumulative/dynamic AUC"


def _require_free_entry(prepared: Prepared, at: float) -> None:
    related = related_to_entry(prepared.cohort, prepared.scores_at(at), at)
    if names := [
        name for name, each in zip(prepared.cohort.predictions, related, strict=True) if each
    ]:
        raise InputError(
            f"Entry is clearly related to {listing(names)}. An AUC compares early cases with "
            "controls who entered later, so it would be biased. Use the C index, "
            f"{option('measure', 'c')}, which compares those at risk together."
        )
