"""Results in each subgroup, all at the whole cohort's horizon, and tests between the subgroups."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logit

from deltac.cohort.censored import at_horizon
from deltac.cohort.evaluation import AtHorizon, Evaluation
from deltac.cohort.report import Section
from deltac.errors import DeltacError, InputError, listing
from deltac.estimators.arrays import Floats
from deltac.estimators.inference import wald_pvalue
from deltac.estimators.inputs import Labelled, shown_value
from deltac.estimators.spelling import number_or_word
from deltac.estimators.sums import group_sums
from deltac.estimators.survival.analysis import SurvivalAnalysis
from deltac.estimators.uncertainty import Contrast, contrasted

MAX_GROUPS = 200
FEWEST_EVENTS = 10  # to enter a test; with fewer, an error can be near zero by chance


class _Group(NamedTuple):
    label: str
    result: AtHorizon
    by_cluster: list[Floats] | None  # each score's contributions, over the whole cohort's clusters

    @property
    def large_enough(self) -> bool:
        return self.result.facts["events"] >= FEWEST_EVENTS


class Subgroups:
    """Results by subgroup. `missing` gives, for each that has no result, the reason."""

    def __init__(
        self, whole: Evaluation, analysis: SurvivalAnalysis, by: str, groups: Labelled
    ) -> None:
        subjects, self._whole, self.by = analysis.subjects, whole, by
        if len(groups.labels) > MAX_GROUPS:
            raise InputError(f"{by} has {len(groups.labels):,} values; the limit is {MAX_GROUPS}.")
        self.missing: dict[str, str] = {}
        self._groups: list[list[_Group]] = [[] for _ in whole._results]
        horizons = [None if math.isnan(each.horizon) else each.horizon for each in whole._results]
        analysis = analysis._replace(horizons=horizons)
        ordered = sorted(enumerate(groups.labels), key=lambda each: _natural(each[1]))
        for code, label in ((code, shown_value(label)) for code, label in ordered):
            members = groups.codes == code
            members = members if subjects.used is None else members & subjects.used[0]
            outcome, scores = subjects.part((0, members))
            covariates = outcome.censoring_covariates or {}
            others = {k: c for k, c in covariates.items() if c.values.size and np.ptp(c.values)}
            fitter = analysis.fitter((outcome._replace(censoring_covariates=others), scores))
            for horizon, found in zip(horizons, self._groups, strict=True):
                try:
                    fit = fitter.at(horizon)
                    result = at_horizon(analysis, fitter, fit, horizon)
                except DeltacError as error:
                    self.missing.setdefault(label, str(error))
                    continue
                by_cluster = None
                if (cluster := subjects.outcome.cluster) is not None:
                    own, size = np.unique(cluster[0, members]), cluster.max() + 1
                    by_cluster = [group_sums(own, each, size)[0] for each in fit.contributions]
                found.append(_Group(label, result, by_cluster))

    @property
    def estimates(self) -> pd.DataFrame:
        """As an `Evaluation`'s, after the columns group, n and events."""
        return self._stacked(lambda result: result.estimates(self._whole.scores, self._whole.level))

    def contrasts(self, reference: str | None = None, pairs: str = "all") -> pd.DataFrame:
        """As an `Evaluation`'s, after the same columns."""
        return self._contrasts(self._whole._pairs(reference, pairs))

    def tests(self, reference: str | None = None, pairs: str = "all") -> pd.DataFrame:
        """For each score and difference, the Wald test that it is the same in all subgroups."""
        return self._tests(self._whole._pairs(reference, pairs))

    @property
    def notes(self) -> list[str]:
        notes = [f"No result for {self.by} = {label}. {why}" for label, why in self.missing.items()]
        small = {g.label: None for groups in self._groups for g in groups if not g.large_enough}
        if small:
            notes.append(
                f"The tests between groups leave out {self.by} = {listing(small, 20)}: too few "
                f"events (under {FEWEST_EVENTS}) for a reliable standard error."
            )
        return notes

    def sections(self, pairs: list[Contrast]) -> list[Section]:
        if not any(self._groups):
            return []
        differences = self._contrasts(pairs).rename(columns={"delta": "estimate"})
        rows = pd.concat([self.estimates, differences.drop(columns="pvalue_holm")])
        rows = rows[
            ["group", "score", "reference", *rows.columns.drop(["group", "score", "reference"])]
        ]
        tests, sections = self._tests(pairs), []
        for whole, groups in zip(self._whole._results, self._groups, strict=True):
            estimand, order = whole.heading.split(";")[0], [group.label for group in groups]
            own, own_tests = (f[f["horizon"].isin([whole.horizon])] for f in (rows, tests))
            own = own.sort_values(
                "group", key=lambda labels: labels.map(order.index), kind="stable"
            )
            if math.isnan(whole.horizon):
                estimand = "C index up to each group's last usable event"
            sections += [Section("subgroups", f"By {self.by}: {estimand}", own)] * bool(groups)
            if len(groups) > 1:
                heading = f"Tests that a value is the same in every group of {self.by}"
                sections.append(Section("subgroup_tests", heading, own_tests))
        return sections

    def _contrasts(self, pairs: list[Contrast]) -> pd.DataFrame:
        return self._stacked(
            lambda each: each.contrasts(self._whole.scores, pairs, self._whole.level)
        )

    def _stacked(self, table: Callable[[AtHorizon], pd.DataFrame]) -> pd.DataFrame:
        def labelled(label: str, result: AtHorizon) -> pd.DataFrame:
            frame = table(result)
            sizes = {"group": label, "n": result.facts["n"], "events": result.facts["events"]}
            return frame.assign(**sizes)[[*sizes, *frame]]

        frames = [labelled(*group[:2]) for groups in self._groups for group in groups]
        return pd.concat(
            frames or [labelled("", self._whole._results[0]).head(0)], ignore_index=True
        )

    def _tests(self, pairs: list[Contrast]) -> pd.DataFrame:
        names = self._whole.scores
        rows = [
            (
                names[c[0]],
                names[c[1]] if c[1:] else None,
                whole.horizon,
                *_same(groups, c),
            )
            for whole, groups in zip(self._whole._results, self._groups, strict=True)
            for c in [*((k,) for k in range(len(names))), *pairs]
        ]
        return pd.DataFrame(rows, columns=["score", "reference", "horizon", "groups", "pvalue"])


def _same(groups: list[_Group], contrast: Contrast) -> tuple[int, float]:
    """The groups tested, and Welch's F test of them. Those that share clusters are correlated."""
    groups = [g for g in groups if g.large_enough and g.result.errors([contrast])[0].se[0] > 0]
    if (count := len(groups)) < 2:
        return count, math.nan
    values = np.array([contrasted(group.result.values, contrast) for group in groups])
    errors = [group.result.errors([contrast])[0] for group in groups]
    se, df = np.array([(each.se[0], each.df[0]) for each in errors]).T
    if len(contrast) == 1:  # an estimate nearer to 1 has a smaller error, but not on this scale
        values, se = logit(values), se / (values * (1 - values))
    correlation = np.eye(count)
    if groups[0].by_cluster is not None:
        correlation = np.corrcoef([contrasted(g.by_cluster or [], contrast) for g in groups])
    doubt = (np.square(1 - se**-2 / (se**-2).sum()) / df).sum() / (count**2 - 1)
    steps = np.diff(np.eye(count), axis=0)
    covariance = steps @ (correlation * np.outer(se, se)) @ steps.T * (1 + 2 * (count - 2) * doubt)
    return count, float(
        wald_pvalue(steps @ values, covariance, 1 / (3 * doubt) if doubt else np.inf)
    )


def _natural(label: object) -> tuple[bool, float | str]:
    """Numbers in their order, and then words."""
    return isinstance(number_or_word(label), str), number_or_word(label)
