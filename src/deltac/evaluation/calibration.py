"""Observed against predicted risk: a smooth curve, groups, and the spread of the risks."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit, stdtrit

from deltac.estimators.arrays import Floats
from deltac.estimators.inference import tail_of
from deltac.estimators.inputs import check_count
from deltac.estimators.known import Estimate, Known
from deltac.estimators.regression import coefficients
from deltac.estimators.request import Request, Window
from deltac.estimators.scales import LOGIT, ORIGINAL
from deltac.estimators.uncertainty import covariances, singles
from deltac.evaluation.analysis import Analysis
from deltac.evaluation.points import Point, at_points, fit_together, status_request, with_risks

_COLUMNS = "score horizon part predicted observed low high share ici"
_THREE_KNOTS, _FOUR_KNOTS = (0.1, 0.5, 0.9), (0.05, 0.35, 0.65, 0.95)  # Harrell's quantiles
_ENOUGH_FOR_FOUR = 100  # cases, and controls
_CURVE_POINTS, _BINS = 100, 50


def calibration(analysis: Analysis, groups: int) -> pd.DataFrame:
    check_count("groups", groups, 2, 100)
    request, frames = status_request(analysis, "risks"), []
    names = with_risks(analysis, request)
    for window in analysis.windows:
        known, risks = analysis.observed.known(request, window, "risks")
        for name in names:
            model = _Calibration(analysis, request, window, name, known, risks[name][0])
            (curve, ici), horizon = model.curve(), window.in_tables
            parts = {"curve": curve, "group": model.groups(groups), "spread": model.spread()}
            frames += [
                part.assign(score=name, horizon=horizon, part=kind, ici=ici)
                for kind, part in parts.items()
            ]
    return pd.concat(frames, ignore_index=True).reindex(columns=_COLUMNS.split())


class _Calibration:
    """Of one model at one horizon. Its knots and groups are the same in every split or copy."""

    def __init__(
        self,
        analysis: Analysis,
        request: Request,
        window: Window,
        name: str,
        known: Known,
        risk: Floats,
    ) -> None:
        self._task, self._name, self._level = (analysis, request, window), name, analysis.level
        present = known.size[0] > 0
        self._risk, self._share = risk[present], known.size[0, present] / known.size.sum()
        cases = np.count_nonzero(known.case)
        self._fewer = min(cases, np.count_nonzero(known.weight) - cases)
        inner = self._risk[(self._risk > 0) & (self._risk < 1)]
        # A risk of 0 or 1 has no logit, so it stands halfway to the nearest that has one.
        self._ends = inner.min(initial=0.5) / 2, (1 + inner.max(initial=0.5)) / 2

    def _logit(self, risk: Floats) -> Floats:
        return logit(np.clip(risk, *self._ends))

    def curve(self) -> tuple[pd.DataFrame, float]:
        """With the mean distance between the curve and the risks."""
        places = _FOUR_KNOTS if self._fewer >= _ENOUGH_FOR_FOUR else _THREE_KNOTS
        knots = np.unique(np.quantile(self._logit(self._risk), places, method="inverted_cdf"))
        if not np.ptp(self._risk):
            knots = knots[:0]

        def find(known: Known, risks: dict[str, Any]) -> Iterator[Estimate]:
            return coefficients(known, _spline(self._logit(risks[self._name][0]), knots))

        def design(risk: Floats) -> Floats:
            return np.vstack([np.ones(len(risk)), _spline(self._logit(risk), knots)])

        fit = fit_together(*self._task, find, ORIGINAL)
        beta, terms = fit.estimates[:, 0], singles(len(fit.estimates))
        lowest, highest = np.quantile(self._risk, [0.01, 0.99])
        grid = np.unique(np.linspace(lowest, highest, _CURVE_POINTS))
        x, df = design(grid), fit.se_and_df(terms)[1].min()
        variance = np.einsum("an,ab,bn->n", x, covariances(fit.errors, terms)[0], x)
        margin = -stdtrit(df, tail_of(self._level)) * np.sqrt(np.abs(variance))
        observed, low, high = expit([beta @ x, beta @ x - margin, beta @ x + margin])
        table = pd.DataFrame({"predicted": grid, "observed": observed, "low": low, "high": high})
        return table, self._share @ np.abs(expit(beta @ design(self._risk)) - self._risk)

    def groups(self, count: int) -> pd.DataFrame:
        """Of about equal size. Equal risks stay together."""
        cuts = np.quantile(self._risk, np.arange(1, count) / count, method="inverted_cdf")
        cuts = np.unique(cuts[cuts < self._risk.max()])
        edges, group = [-1, *cuts, 2], cuts.searchsorted(self._risk)

        def observed(known: Known, risk: Floats, point: Point) -> Estimate:
            return known.share(known.case, (risk > edges[point.at]) & (risk <= edges[point.at + 1]))

        blocks = [[Point(self._name, k)] for k in range(len(cuts) + 1)]
        table = at_points(*self._task, blocks, observed, LOGIT)[["estimate", "low", "high"]]
        share = np.bincount(group, self._share)
        predicted = np.bincount(group, self._share * self._risk) / share
        return table.rename(columns={"estimate": "observed"}).assign(
            predicted=predicted, share=share
        )

    def spread(self) -> pd.DataFrame:
        share, edges = np.histogram(
            self._risk, _BINS, (0, self._risk.max() or 1), weights=self._share
        )
        return pd.DataFrame({"predicted": (edges[1:] + edges[:-1]) / 2, "share": share})


def _spline(x: Floats, knots: Floats) -> Floats:
    """Terms × rows of a cubic spline that is straight beyond its outer knots."""
    if len(knots) < 3:
        return x[None] if len(knots) else np.empty((0, len(x)))
    past = np.maximum(x - knots[:, None], 0)
    cubes = past * past * past
    bends = (cubes[:-1] - cubes[-1]) / (knots[-1] - knots[:-1, None])
    return np.vstack([x, (bends[:-1] - bends[-1]) / (knots[-1] - knots[0])])
