"""Accuracy at cut-offs, and ROC curves: of diagnostic tests, or of scores at a time."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from deltac.errors import InputError, listing, option
from deltac.estimators.arrays import Flags, Floats
from deltac.estimators.inputs import as_decimals
from deltac.estimators.known import Estimate, Known
from deltac.estimators.measures.accuracy import ACCURACIES, accuracy, counts, roc_curve
from deltac.estimators.request import Window
from deltac.estimators.scales import LOGIT
from deltac.estimators.spelling import meaning
from deltac.estimators.uncertainty import Contrast
from deltac.evaluation.analysis import Analysis
from deltac.evaluation.points import Point, at_points, status_request

MAX_CUTOFFS = 1000
_ROC_INTERVALS = (20, MAX_CUTOFFS)
_ROC_WORK = 10**7  # intervals × rows
_NUMBERS = ["estimate", "se", "df", "low", "high"]
Levels = Mapping[str, np.ndarray]  # of the scores that are ordered categories


class Cutoffs:
    """Between cut-offs as users give them, and as the estimators see a score."""

    def __init__(self, analysis: Analysis, levels: Levels) -> None:
        self._analysis, self._levels = analysis, levels
        self._request = status_request(analysis, "scores")

    def accuracy(self, cutoffs: Any, pairs: Sequence[Contrast]) -> pd.DataFrame:
        names = self._analysis.names
        by_score = cutoffs if isinstance(cutoffs, Mapping) else dict.fromkeys(names, cutoffs)
        own = [
            [Point(name, at) for at in self._read(name, given)] for name, given in by_score.items()
        ]
        # The scores' cut-offs go together in turn if they have as many each, or else by value.
        in_turn, blocks = len(set(map(len, own))) == 1, dict[Any, list[Point]]()
        for points in own:
            for turn, point in enumerate(points):
                blocks.setdefault(turn if in_turn else point.at, []).append(point)
        named = [(names[a], names[b]) for a, b in pairs]
        order = {point: k for k, point in enumerate(point for points in own for point in points)}
        frames = []
        for window in self._analysis.windows:
            known, scores = self._analysis.observed.known(self._request, window, "scores")
            table = pd.concat(
                self._shares(window, list(blocks.values()), name, named) for name in ACCURACIES
            )
            points = list(map(Point, table["score"], table["at"]))
            table = table.assign(
                difference=table["reference"].notna(), place=[order[p] for p in points]
            )
            table["cutoff"] = [self._as_given(*point) for point in points]
            found = {p: counts(known, self._positive(scores[p.score], p)) for p in order}
            numbers = pd.DataFrame([found[point] for point in points], dtype="Int64")
            table = table.reset_index(drop=True)
            table = table.join(numbers.mask(table["difference"], axis=0))
            frames.append(table.rename_axis("row").sort_values(["difference", "place", "row"]))
        columns = [
            "score",
            "measure",
            "cutoff",
            *_NUMBERS,
            "reference",
            "pvalue",
            "horizon",
            *numbers,
        ]
        return pd.concat(frames, ignore_index=True)[columns]

    def roc(self, intervals: bool = True) -> pd.DataFrame:
        analysis, frames = self._analysis, []
        for window in analysis.windows:
            known, scores = analysis.observed.known(self._request, window, "scores")
            for name, score in scores.items():
                cutoff, sensitivity, specificity = roc_curve(known, score)
                curve = pd.DataFrame({"sensitivity": sensitivity, "specificity": specificity})
                curve.insert(0, "cutoff", self._sign(name) * cutoff)
                if intervals or analysis.source is not analysis.observed:
                    curve = self._with_intervals(curve, name, window)
                curve["cutoff"] = self._as_given(name, curve["cutoff"].to_numpy())
                nobody = pd.DataFrame({"sensitivity": [0.0], "specificity": [1.0]})  # is positive
                curve = pd.concat([nobody, curve]).assign(score=name)[["score", *curve]]
                frames.append(curve.assign(horizon=window.in_tables))
        return pd.concat(frames, ignore_index=True)

    def _with_intervals(self, curve: pd.DataFrame, name: str, window: Window) -> pd.DataFrame:
        analysis = self._analysis
        count = np.clip(_ROC_WORK // analysis.observed.rows, *_ROC_INTERVALS)
        count = count if analysis.source is analysis.observed else min(count, 100)
        rows = np.unique(np.linspace(0, len(curve) - 1, count).round().astype(int))
        blocks = [[Point(name, at)] for at in curve["cutoff"].iloc[rows]]
        if analysis.source is not analysis.observed:  # the other points are one split's or copy's
            curve = curve.iloc[rows].copy()
        for share in "sensitivity", "specificity":
            found = self._shares(window, blocks, share).set_axis(rows)
            curve.loc[rows, share] = found["estimate"]
            curve[[f"{share}_low", f"{share}_high"]] = found[["low", "high"]]
        return curve

    def _shares(self, window: Window, blocks: Any, name: str, pairs: Any = ()) -> pd.DataFrame:
        estimate = partial(self._share, name)
        table = at_points(self._analysis, self._request, window, blocks, estimate, LOGIT, pairs)
        return table.assign(measure=name)

    def _share(self, name: str, known: Known, score: Floats, point: Point) -> Estimate:
        return accuracy(known, self._positive(score, point), name)

    def _positive(self, score: Floats, point: Point) -> Flags:
        return score >= self._sign(point.score) * point.at

    def _sign(self, name: str) -> int:
        return -1 if self._analysis.observed.directions.protective[name] else 1

    def _read(self, name: str, given: Any) -> list[float]:
        """An ordered category's levels become their places."""
        self._analysis.place(name)
        given = np.atleast_1d(given)
        if not 1 <= len(given) <= MAX_CUTOFFS or pd.isna(given).any():
            raise InputError(f"{option('cutoffs')} takes from 1 to {MAX_CUTOFFS:,} values.")
        if name not in self._levels:
            return list(dict.fromkeys(as_decimals("cutoffs", given).tolist()))
        places = {meaning(level): float(k) for k, level in enumerate(self._levels[name])}
        if not {meaning(value) for value in given} <= places.keys():
            levels = listing(self._levels[name], 20)
            raise InputError(f"{name} is an ordered category, so a cut-off is one of {levels}.")
        return list(dict.fromkeys(places[meaning(value)] for value in given))

    def _as_given(self, name: str, cutoffs: Any) -> Any:
        return self._levels[name][np.intp(cutoffs)] if name in self._levels else cutoffs
