"""Which panels a figure has, and the values behind each."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from deltac.errors import InputError, option
from deltac.estimators.inputs import check_choice
from deltac.estimators.names import PANELS
from deltac.estimators.uncertainty import Contrast
from deltac.evaluation import over_time, tables
from deltac.evaluation.analysis import Analysis
from deltac.evaluation.calibration import calibration
from deltac.evaluation.cutoffs import Cutoffs
from deltac.evaluation.decisions import decision_curve
from deltac.evaluation.subgroups import Subgroups

if TYPE_CHECKING:
    from deltac.evaluation.modelling.fitted import FittedModels

_OVER_TIME = [
    "part",
    "score",
    "reference",
    "start",
    "horizon",
    "estimate",
    "se",
    "low",
    "high",
    "measure",
]
Pairs = Sequence[Contrast]


class Panels(NamedTuple):
    """Each of `PANELS` is a method, which gives its values."""

    analysis: Analysis
    cutoffs: Callable[[], Cutoffs]
    by_period: Callable[[Pairs], list[over_time.Periods]]
    subgroups: Subgroups | None
    fitted: "FittedModels | None"

    def chosen(self, show: Any) -> list[str]:
        names = [show] if isinstance(show, str) else list(show or self.usual())
        for name in names:
            check_choice("show", name, PANELS)
        return list(dict.fromkeys(names))

    def usual(self) -> list[str]:
        request = self.analysis.request
        if self.subgroups:
            return ["forest"]
        if own := [each.picture for each in request.measures if each.picture != "horizon"]:
            return own
        if self.fitted:
            return ["models"]
        if request.needs_risks and len(self.analysis.windows) == 1:
            return ["calibration"]
        return ["roc" if self.analysis.observed.time_unit is None else "horizon"]

    def horizon(self, pairs: Pairs) -> pd.DataFrame:
        analysis, parts = self.analysis, []
        for measure in analysis.request.measures:
            rows = [
                tables.both(each, analysis.names, pairs, analysis.level)
                for each in over_time.against_horizon(analysis, measure)
            ]
            parts += [*(scores for scores, _ in rows), *(differences for _, differences in rows)]
        return tables.stacked(parts).assign(part="curve").reindex(columns=_OVER_TIME)

    def periods(self, pairs: Pairs) -> pd.DataFrame:
        table = pd.concat([each.table for each in self.by_period(pairs)], ignore_index=True)
        table = table.rename(columns={"end": "horizon", "delta": "estimate"})
        return table.assign(part="period", measure="c")[_OVER_TIME]

    def roc(self, pairs: Pairs) -> pd.DataFrame:
        return self.cutoffs().roc()

    def calibration(self, pairs: Pairs) -> pd.DataFrame:
        return calibration(self.analysis, groups=10)

    def decision(self, pairs: Pairs) -> pd.DataFrame:
        return decision_curve(self.analysis, None, [])

    def forest(self, pairs: Pairs) -> pd.DataFrame:
        """`part` is "group", "all" for the whole cohort, or "pooled"."""
        if self.subgroups is None:
            raise InputError(f"A forest plot shows subgroups, so it needs {option('by')}.")
        parts = {"group": self.subgroups.rows_of(pairs), "all": self._rows(pairs)}
        if self.subgroups.can_pool:
            parts["pooled"] = self.subgroups.pooled_of(pairs).drop(columns=["se", "scale"])
        table = pd.concat(parts, names=["part"]).reset_index("part")
        return table.drop(columns="pvalue_holm").reset_index(drop=True)

    def models(self, pairs: Pairs) -> pd.DataFrame:
        if self.fitted is None:
            raise InputError("Fixed scores have no value in sample to show.")
        return self.fitted.optimism(self.analysis, pairs).join(self._rows(pairs)[["low", "high"]])

    def _rows(self, pairs: Pairs) -> pd.DataFrame:
        analysis = self.analysis
        rows = (
            tables.both(each, analysis.names, pairs, analysis.level) for each in analysis.results
        )
        return tables.stacked(chain(*rows))


def panel_values(panels: Panels, show: Any, pairs: Pairs) -> pd.DataFrame:
    frames = {name: getattr(panels, name)(pairs) for name in panels.chosen(show)}
    table = pd.concat(frames, names=["panel"]).reset_index("panel", drop=len(frames) == 1)
    return table.reset_index(drop=True)
