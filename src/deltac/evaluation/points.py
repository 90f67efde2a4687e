"""Curves of each subject's status: any estimate, for each score at each of many settings."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd

from deltac.errors import InputError
from deltac.estimators.auc.methods import DIAGNOSTIC_METHODS
from deltac.estimators.fit import Fit
from deltac.estimators.known import Estimate, Known
from deltac.estimators.measures.status import Quantities
from deltac.estimators.request import Request, Window
from deltac.estimators.scales import LOGIT, Scale
from deltac.estimators.survival.methods import jackknife_method
from deltac.evaluation import tables
from deltac.evaluation.analysis import Analysis

_AT_ONCE = 1 << 22  # points × rows


class Point(NamedTuple):
    score: str
    at: Any  # such as a cut-off or a threshold


def status_request(analysis: Analysis, needs: str) -> Request:
    """These curves are by the weighted jackknife, whatever the method. Raises if they cannot be."""
    timed, request = analysis.observed.time_unit is not None, analysis.request
    method = jackknife_method(ipcw=True) if timed else DIAGNOSTIC_METHODS["cluster_jackknife"]
    measure = Quantities(lambda known, scores: [], LOGIT, needs)
    request = request._replace(method=method, measures=[measure], threshold=None)
    analysis.observed.check(request)
    return request


def fit_together(
    analysis: Analysis,
    request: Request,
    window: Window,
    find: Callable[[Known, dict[str, Any]], Iterator[Estimate]],
    scale: Scale,
) -> Fit:
    (fit,) = analysis.source.fits(
        [(Quantities(find, scale, request.measures[0].needs), window)], request
    )
    analysis.observed.require(fit, window, se=0.0)  # cases and controls; a point may lack an error
    return fit


def at_points(
    analysis: Analysis,
    request: Request,
    window: Window,
    blocks: Sequence[Sequence[Point]],
    estimate: Callable[[Known, Any, Point], Estimate],
    scale: Scale,
    pairs: Sequence[tuple[str, str]] = (),
) -> pd.DataFrame:
    """A row for each point, and then for each of the `pairs` within each block.

    `estimate` is given the point's score, or None if it has no score of that name.
    """
    step = max(1, _AT_ONCE // (analysis.observed.rows * max(map(len, blocks))))
    singles, differences = [], []
    for first in range(0, len(blocks), step):
        points, contrasts = list[Point](), list[tuple[int, int]]()
        for block in blocks[first : first + step]:
            place = {point.score: len(points) + k for k, point in enumerate(block)}
            contrasts += [(place[a], place[b]) for a, b in pairs if a in place and b in place]
            points += block

        def find(known: Known, scores: dict[str, Any], points: Any = points) -> Iterator[Estimate]:
            return (estimate(known, scores.get(point.score), point) for point in points)

        fit = fit_together(analysis, request, window, find, scale)
        names, at = zip(*points, strict=True)
        se, df, interval = fit.intervals(analysis.level)
        own = {"estimate": fit.estimates[:, 0], "se": se, "df": df, **interval._asdict()}
        singles.append(tables.labels(names, [(k,) for k in range(len(names))]) | {"at": at} | own)
        tested = tables.differences(fit, contrasts, analysis.level)
        tested |= {"at": [at[a] for a, _ in contrasts], "estimate": tested.pop("delta")}
        differences.append(tables.labels(names, contrasts) | tested)
    horizon = window.in_tables
    return tables.stacked([*singles, *differences]).assign(horizon=horizon)


def with_risks(analysis: Analysis, request: Request) -> list[str]:
    """The scores but for the models that only rank."""
    _, risks = analysis.observed.known(request, analysis.latest, "risks")
    if not (names := [name for name, risk in risks.items() if risk is not None]):
        raise InputError("None of these models predicts risks; they only rank.")
    return names
