"""The decision curve: net benefit against the threshold."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from deltac.errors import InputError
from deltac.estimators.inputs import as_decimals
from deltac.estimators.known import Estimate, Known
from deltac.estimators.measures.net_benefit import net_benefit
from deltac.estimators.scales import ORIGINAL
from deltac.estimators.uncertainty import Contrast
from deltac.evaluation.analysis import Analysis
from deltac.evaluation.points import Point, at_points, status_request, with_risks

TREAT_ALL, TREAT_NONE = "treat all", "treat none"
MAX_THRESHOLDS = 1000
_COLUMNS = "score reference horizon threshold estimate se df low high pvalue"


def decision_curve(analysis: Analysis, thresholds: Any, pairs: Sequence[Contrast]) -> pd.DataFrame:
    request = status_request(analysis, "risks")
    given = np.arange(1, 100) / 100 if thresholds is None else np.atleast_1d(thresholds)
    given = as_decimals("thresholds", given)
    if not (0 < given.size <= MAX_THRESHOLDS and ((given > 0) & (given < 1)).all()):
        raise InputError(f"Give from 1 to {MAX_THRESHOLDS:,} thresholds, each between 0 and 1.")
    names = with_risks(analysis, request)
    blocks = [[Point(name, at) for name in [*names, TREAT_ALL]] for at in given.ravel().tolist()]
    named, frames = [(analysis.names[a], analysis.names[b]) for a, b in pairs], []
    order = [*names, TREAT_ALL, TREAT_NONE]
    for window in analysis.windows:
        table = at_points(analysis, request, window, blocks, _net_benefit, ORIGINAL, named)
        nobody = table[table["score"] == TREAT_ALL].assign(score=TREAT_NONE, df=np.inf)
        table = pd.concat([table, nobody.assign(estimate=0.0, se=0.0, low=0.0, high=0.0)])
        references = table["reference"].map(order.index, na_action="ignore").fillna(-1)
        frames.append(table.iloc[np.lexsort([table["score"].map(order.index), references])])
    return pd.concat(frames, ignore_index=True).rename(columns={"at": "threshold"})[
        _COLUMNS.split()
    ]


def _net_benefit(known: Known, risk: Any, point: Point) -> Estimate:
    return net_benefit(known, 1.0 if risk is None else risk, point.at)
