"""`evaluate_auc`: the AUCs of diagnostic tests, accuracy at cut-offs, and ROC curves."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from deltac.cohort import paragraphs
from deltac.cohort.data import Data, Names, category_notes, left_out_notes, listed
from deltac.cohort.evaluation import AtHorizon, Evaluation, KeptErrors
from deltac.cohort.report import Section
from deltac.errors import InputError, listing, option
from deltac.estimators.auc.accuracy import Share, accuracy_at, roc_curve
from deltac.estimators.auc.analysis import AucAnalysis
from deltac.estimators.auc.sample import TwoPhase, read_sample
from deltac.estimators.direction import Higher, warn
from deltac.estimators.inputs import as_decimals
from deltac.estimators.names import AUC_METHODS
from deltac.estimators.spelling import meaning
from deltac.estimators.uncertainty import Contrast

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Cutoffs = Any  # a value, a list of them, or a mapping of those by score
MAX_CUTOFFS = 1000
_ROC_INTERVALS = (20, MAX_CUTOFFS)
_ROC_WORK = 10**7  # intervals × units


def evaluate_auc(
    data: Any,
    truth: str,
    scores: Names,
    *,
    cluster: str | None = None,
    probability: str | None = None,
    strata: Names | None = None,
    covariates: Names | None = None,
    complete_case: bool = False,
    method: str = "cluster_jackknife",
    higher: Higher = "disease",
    truth_value: object = None,
    level: float = 0.95,
    nan_policy: str = "raise",
    missing: Any = (),
) -> "AucEvaluation":
    """Estimate and compare any number of tests' AUCs. The arguments are `auc`'s, as column names.

    `missing` is as for `evaluate`.

    Examples:
        >>> d = pd.read_csv("examples/simulated_screening.csv")
        >>> ev = deltac.evaluate_auc(d, "disease", "test_a", cluster="patient", strata="stratum")
        >>> ev.accuracy(1.0)[["measure", "estimate", "low", "high"]].round(2)
               measure  estimate   low  high
        0  sensitivity      0.53  0.32  0.72
        1  specificity      0.83  0.74  0.90
        2          ppv      0.60  0.47  0.72
        3          npv      0.79  0.56  0.91
    """
    table = Data(data, missing=missing)
    called: Any = {"truth": truth, "cluster": cluster, "probability": probability}
    with table.naming_rows():
        design = TwoPhase(
            table.optional(cluster),
            None if probability is None else table.numbers(probability),
            table.groups(strata, "strata"),
            table.covariates(covariates, "covariates"),
            complete_case,
        )
        # A float32 result stands for its shortest decimal, since it is compared with cut-offs.
        named = {
            name: as_decimals(name, values) if values.dtype == np.float32 else values
            for name, values in table.scores(scores).items()
        }
        status, positive = table.indicator("truth", truth, truth_value)
        sample = read_sample(status, named, design, positive, nan_policy, called)
    sampling = ""
    if probability:
        sampling = f"as given in {probability}"
    elif strata or covariates:
        how = "within strata of" if strata else "by logistic regression on"
        sampling = f"estimated {how} {listing(listed(strata or covariates, ''), 100)}"
    levels = {
        name: values.cat.categories.to_numpy(object)
        for name, values in zip(named, map(table.column, named), strict=True)
        if getattr(values.dtype, "ordered", False)
    }
    # Curves and cut-offs come later, when the caller's arrays may differ.
    sample = sample._replace(scores=[score.copy() for score in sample.scores])
    analysis = AucAnalysis.of(sample, list(named), higher, method)
    notes = left_out_notes(sample.missing, len(status), len(sample.truth))
    notes += category_notes(sample.categories)
    if complete_case:
        notes.append("Only verified rows were used: biased if verification depended on a score.")
    warn(analysis.advice())
    return AucEvaluation(analysis, cluster is not None, sampling, notes, levels, level, table.path)


class AucEvaluation(Evaluation):
    """The `Evaluation` that `evaluate_auc` returns."""

    measure = "auc"
    _extras = frozenset({"cutoffs"})

    def __init__(
        self,
        analysis: AucAnalysis,
        clustered: bool,
        sampling: str,
        notes: list[str],
        levels: dict[str, np.ndarray],
        level: float,
        file: str,
    ) -> None:
        first, names = analysis.aucs[0], list(analysis.directions.protective)
        facts = {key: getattr(first, key) for key in ("method", "clusters", "verified_clusters")}
        size = f"{first.clusters:,} {'clusters' if clustered else 'rows'}"
        if sampling:
            heading = (
                f"AUC, weighted for verification; {first.verified_clusters:,} of {size} verified"
            )
        else:
            heading = f"AUC; {size}"
        errors, values = KeptErrors(analysis.fit.errors), analysis.fit.estimates[:, 0]
        result = AtHorizon(
            heading, np.nan, values, errors, first.disjoint_pairs, first.clusters, facts
        )
        super().__init__(names, [result], level, file)
        self._analysis, self._clustered, self._sampling = analysis, clustered, sampling
        self._levels = levels  # of the scores that are ordered categories
        self._units = "clusters" if clustered else "subjects"
        self._own_notes, self.left_out = notes + analysis.advice(), analysis.sample.missing
        self.design = f"{AUC_METHODS[first.method]}; probabilities {sampling}"
        if not sampling:
            by_cluster = clustered and first.method != "independent"
            variance = "Obuchowski's variance" if by_cluster else "DeLong's variance"
            jackknife = "Cluster jackknife" if by_cluster else "Jackknife"
            self.design = jackknife if first.method == "cluster_jackknife" else variance

    def accuracy(self, cutoffs: Cutoffs) -> pd.DataFrame:
        """Sensitivity, specificity and the positive and negative predictive values (ppv, npv).

        A unit is positive at the cut-off and beyond it, towards disease. Intervals come from the
        jackknife, and respect the verification weights and the clusters.

        Args:
            cutoffs: One or more for every score, or a mapping by score. For an ordered
                category, they are its levels.
        """
        by_score: Mapping[str, Any] = (
            cutoffs if isinstance(cutoffs, Mapping) else dict.fromkeys(self.scores, cutoffs)
        )
        rows = []
        for name, given in by_score.items():
            values = self._read_cutoffs(name, np.atleast_1d(given))
            shares = self._shares(name, values)
            rows += [
                (name, key, cutoff, *(field[k] for field in share))
                for k, cutoff in enumerate(self._as_given(name, values))
                for key, share in shares.items()
            ]
        return pd.DataFrame(rows, columns=["score", "measure", "cutoff", *Share._fields])

    def roc(self) -> pd.DataFrame:
        """Each score's sensitivity and specificity at each of its values, with intervals.

        In a large sample the intervals are at evenly spread points only: 1,000, falling to 20.
        """
        frames = []
        for name, curve in self._curves().groupby("score", sort=False):
            count = np.clip(_ROC_WORK // len(self._analysis.sample.truth), *_ROC_INTERVALS)
            points = curve.iloc[
                np.unique(np.linspace(1, len(curve) - 1, count).round().astype(int))
            ]
            shares = self._shares(name, points["cutoff"].to_numpy())
            ends = {
                f"{key}_{end}": getattr(shares[key], end)
                for key in ("sensitivity", "specificity")
                for end in ("low", "high")
            }
            curve["cutoff"] = np.append(
                np.nan, self._as_given(name, curve["cutoff"][1:].to_numpy())
            )
            frames.append(curve.join(pd.DataFrame(ends, points.index)))
        return pd.concat(frames, ignore_index=True)

    def plot_data(self, reference: str | None = None, pairs: str = "first") -> pd.DataFrame:
        return self.roc()

    def paragraph(self) -> str:
        method, scores = self._analysis.aucs[0].method, len(self.scores)
        return paragraphs.of_diagnosis(method, self._clustered, self._sampling, self.level, scores)

    def _read_cutoffs(self, name: str, given: np.ndarray) -> np.ndarray:
        """As the estimators see the score: an ordered category's levels are their places."""
        if not 1 <= len(given) <= MAX_CUTOFFS or pd.isna(given).any():
            raise InputError(f"{option('cutoffs')} takes from 1 to {MAX_CUTOFFS:,} values.")
        if name not in self._levels:
            return as_decimals("cutoffs", given)
        places = {meaning(level): float(k) for k, level in enumerate(self._levels[name])}
        if not {meaning(value) for value in given} <= places.keys():
            levels = listing(self._levels[name], 20)
            raise InputError(f"{name} is an ordered category, so a cut-off is one of {levels}.")
        return np.array([places[meaning(value)] for value in given])

    def _as_given(self, name: str, cutoffs: np.ndarray) -> np.ndarray:
        return self._levels[name][cutoffs.astype(np.intp)] if name in self._levels else cutoffs

    def _sign(self, name: str) -> int:
        return -1 if self._analysis.directions.protective[name] else 1

    def _shares(self, name: str, cutoffs: np.ndarray) -> dict[str, Share]:
        sample = self._analysis.sample
        units, scores = sample.verified_units()
        score = scores[self._place(name)]
        return accuracy_at(units, score, self._sign(name) * cutoffs, self.level, sample.sampling)

    def _curves(self) -> pd.DataFrame:
        """Each starts where nobody is positive, which has no cut-off."""
        units, scores = self._analysis.sample.verified_units()
        frames = []
        for name, score in zip(self.scores, scores, strict=True):
            cutoff, sensitivity, specificity = roc_curve(units, score)
            columns = {
                "cutoff": np.append(np.nan, self._sign(name) * cutoff),
                "sensitivity": np.append(0, sensitivity),
                "specificity": np.append(1, specificity),
            }
            frames.append(pd.DataFrame({"score": name, **columns}))
        return pd.concat(frames, ignore_index=True)

    def _draw(self, drawing: "Figure", **_: Any) -> None:
        from deltac.cohort.plots import roc

        roc(drawing, self._curves(), self.estimates)

    def _notes(self, pairs: list[Contrast]) -> list[str]:
        return list(self._own_notes)

    def _sections(self, pairs: list[Contrast], cutoffs: Cutoffs | None = None) -> list[Section]:
        if cutoffs is None:
            return []
        heading = "Accuracy when a result at the cut-off, or beyond it towards disease, is positive"
        return [Section("accuracy", heading, self.accuracy(cutoffs))]
