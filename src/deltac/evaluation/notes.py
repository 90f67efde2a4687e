"""What a reader should know beside the tables."""

from collections.abc import Sequence

import numpy as np

from deltac.errors import option
from deltac.estimators.estimand import Estimand
from deltac.estimators.inference import Difference
from deltac.estimators.measures import MEASURES
from deltac.estimators.request import Request
from deltac.estimators.uncertainty import Contrast
from deltac.evaluation.analysis import Analysis

_FEW_UNSEEN = 0.05  # past this share of pairs, the bounds are too wide to say anything


def notes_on(analysis: Analysis, advice: Sequence[str], pairs: Sequence[Contrast]) -> list[str]:
    observed, request, latest = analysis.observed, analysis.request, analysis.latest
    notes = [*observed.reading_notes(), *analysis.source.notes(), *advice]
    notes += dict.fromkeys(note for _, fit in analysis.results for note in fit.notes)
    notes += [*observed.analysis_notes(request, latest), *_bounds(analysis, pairs)]
    notes += observed.cautions(request, latest, analysis.leading(latest), pairs)
    for window in analysis.windows:
        if window is not latest:
            notes += observed.cautions(request, window, analysis.leading(window), None)
    if any(_untestable(fit.differences(pairs)) for _, fit in analysis.results):
        notes.append("A difference with no positive variance has no interval and no p-value.")
    if request.threshold is None and _has_every_other_measure(request):
        notes.append(
            f"For the net benefit, give the risk from which one would treat as "
            f"{option('threshold')}."
        )
    return notes


def _has_every_other_measure(request: Request) -> bool:
    others = (each for each in MEASURES.values() if each.at_a_time and not each.needs_threshold)
    return all(each in request.measures for each in others)


def _untestable(test: Difference) -> bool:
    return bool((test.failed & ~np.isnan(test.delta)).any())


def _bounds(analysis: Analysis, pairs: Sequence[Contrast]) -> list[str]:
    """Only if the pairs beyond follow-up could move a difference by a part of its error."""
    (window, fit), names, notes = analysis.results[0], analysis.names, []
    seen = fit.estimand
    open_ended = len(analysis.windows) == 1 and window.asked in ("auto", None)
    if not (open_ended and isinstance(seen, Estimand) and 0 < seen.unseen_share <= _FEW_UNSEEN):
        return []
    for (a, b), se in zip(pairs, fit.se_and_df(pairs)[0], strict=True):
        bounds = seen.bounds(fit.value((a, b)))
        if bounds and bounds.high - bounds.low > max(se / 4, 0.001):
            notes.append(f"{names[a]} - {names[b]} from {bounds.low:z.4f} to {bounds.high:z.4f}")
    share = f"{100 * seen.unseen_share:.2g}%"
    counted = f"Counting the {share} of pairs beyond follow-up, without sampling error"
    return [f"{counted}: {'; '.join(notes)}."] if notes else []
