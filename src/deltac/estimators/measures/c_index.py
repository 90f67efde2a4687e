"""The C index up to the horizon: Harrell's, Uno's, Wolbers's or Antolini's."""

from deltac.estimators.fit import Fit
from deltac.estimators.measure import Measure
from deltac.estimators.request import Request, Window
from deltac.estimators.survival.pair_fit import c_pairs, counted_events, fit_pairs
from deltac.estimators.survival.prepared import Prepared


class CIndex(Measure):
    name, label = "c", "C index"
    at_a_time, neutral = False, 0.5

    def fit(self, prepared: Prepared, window: Window, request: Request) -> Fit:
        pairs = c_pairs(prepared, window, counted_events(prepared, window, request))
        return fit_pairs(self, pairs, window, request)

    def in_words(self, request: Request) -> str:
        return "the C index" if request.method.ipcw else "Harrell's C index"

    def cited(self, request: Request) -> str:
        return "Uno" if request.method.ipcw else "Harrell"
