"""Results in each subgroup, all at the whole cohort's horizon, and tests between the subgroups."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logit

from deltac.cohort.censored import at_horizon
from deltac.cohort.evaluation import AtHorizon, Evaluation
from deltac.cohort.paragraphs import FEWEST_EVENTS
from deltac.cohort.report import Section
from deltac.errors import DeltacError, InputError, listing
from deltac.estimators.arrays import Floats
from deltac.estimators.inference import wald_pvalue
from deltac.estimators.inputs import Labelled, shown_value
from deltac.estimators.spelling import number_or_word
from deltac.estimators.sums import group_sums
from deltac.estimators.survival.analysis import SurvivalAnalysis
from deltac.estimators.survival.cautions import cautions
from deltac.estimators.survival.fit import Fitter, Limits
from deltac.estimators.survival.frame import Fit
from deltac.estimators.survival.outcome import EVENT
from deltac.estimators.survival.times import Horizon
from deltac.estimators.uncertainty import Contrast, contrasted

MAX_GROUPS = 200


class _Group(NamedTuple):
    label: str
    result: AtHorizon
    by_cluster: list[Floats] | None  # each score's contributions, over the whole cohort's clusters
    falls_short: bool
    cautions: Callable[[list[Contrast]], list[str]]

    @property
    def large_enough(self) -> bool:
        return self.result.facts["events"] >= FEWEST_EVENTS


def group_fitters(analysis: SurvivalAnalysis, by: str, groups: Labelled) -> dict[str, Fitter]:
    if len(groups.labels) > MAX_GROUPS:
        raise InputError(f"{by} has {len(groups.labels):,} values; the limit is {MAX_GROUPS}.")
    subjects, fitters = analysis.subjects, {}
    for code, label in sorted(enumerate(groups.labels), key=lambda each: _natural(each[1])):
        members = groups.codes == code
        members = members if subjects.used is None else members & subjects.used[0]
        outcome, scores = subjects.part((0, members))
        covariates = outcome.censoring_covariates or {}
        others = {k: c for k, c in covariates.items() if c.values.size and np.ptp(c.values)}
        part = outcome._replace(censoring_covariates=others), scores
        fitters[shown_value(label)] = analysis.fitter(part)
    return fitters


def common_limits(fitters: Iterable[Fitter], asked: Horizon) -> Limits:
    """The part of time that every group with enough events follows steadily, if there is one."""
    each = [Limits()]
    for fitter in fitters:
        if (fitter.outcome.status == EVENT).sum() >= FEWEST_EVENTS:
            with suppress(DeltacError):  # it will have no result
                each.append(fitter.steady_limits(asked))
    usable = [one for one in each if one.start < one.end]
    start, end = max(one.start for one in usable), min(one.end for one in usable)
    return Limits(start, end) if start < end else Limits()


def _to_cover(fitter: Fitter, fit: Fit) -> tuple[float | None, float]:
    """The window, with an open end replaced by the time that leaves out 1% of the pairs."""
    frame, since, horizon = fitter.frame(fit), fit.since, fit.horizon[0]
    line = frame.cohort.timeline
    carried = frame.c_pairs.weight * line.up_to(horizon)
    first, last = np.quantile(line.time, [0.01, 0.99], weights=carried, method="inverted_cdf")
    since = first if since is None and frame.outcome.entry is not None else since
    return since, last if math.isinf(horizon) else min(horizon, line.time.max())


class Subgroups:
    """Results by subgroup. `missing` gives, for each that has no result, the reason."""

    def __init__(
        self,
        whole: Evaluation,
        analysis: SurvivalAnalysis,
        by: str,
        fitters: dict[str, Fitter],
        overall: tuple[Fitter, Sequence[Fit]],
    ) -> None:
        self._whole, self.by, self._analysis = whole, by, analysis
        self.missing: dict[str, str] = {}
        self._groups: list[list[_Group]] = []
        for fit in overall[1]:
            window, found = _to_cover(overall[0], fit), []
            for label, fitter in fitters.items():
                try:
                    found.append(self._group(label, fitter.starting(fit.since), fit, window))
                except DeltacError as error:
                    self.missing.setdefault(label, str(error))
            self._groups.append(found)

    def _group(
        self, label: str, fitter: Fitter, whole: Fit, window: tuple[float | None, float]
    ) -> _Group:
        horizon = None if math.isinf(whole.horizon[0]) else float(whole.horizon[0])
        falls_short = fitter.outcome.time.size > 1 and not fitter.span(whole.since).covers(*window)
        if falls_short and horizon is not None and (fitter.outcome.status == EVENT).any():
            entry, end = fitter.outcome.entry, fitter.outcome.time.max()
            raise InputError(
                f"Its follow-up, from {0 if entry is None else entry.min():.6g} to {end:.6g}, does "
                f"not cover the time from {window[0] or 0:.6g} to {horizon:.6g}."
            )
        fit = fitter.at(horizon)
        result = at_horizon(self._analysis, fitter, fit, horizon)
        by_cluster, own = None, fitter.frame(fit).outcome.cluster_numbers
        if own is not None and (cluster := self._analysis.subjects.outcome.cluster) is not None:
            by_cluster = [group_sums(own, each, cluster.max() + 1)[0] for each in fit.contributions]
        return _Group(label, result, by_cluster, falls_short, partial(cautions, fitter, fit))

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
        return self.notes_on(self._whole._pairs(None, "all"))

    def notes_on(self, pairs: list[Contrast]) -> list[str]:
        notes = [f"No result for {self.by} = {label}. {why}" for label, why in self.missing.items()]
        groups = [group for groups in self._groups for group in groups]
        left_out = {
            f"too few events (under {FEWEST_EVENTS}) for a reliable standard error": [
                g.label for g in groups if not g.large_enough
            ],
            "their follow-up covers less time than the others'": [
                g.label for g in groups if g.large_enough and g.falls_short
            ],
        }
        notes += [
            f"The tests between groups leave out {self.by} = {listing(dict.fromkeys(labels), 20)}: "
            f"{why}."
            for why, labels in left_out.items()
            if labels
        ]
        latest = sorted(groups, key=lambda group: group.result.horizon)
        for label, group in {group.label: group for group in latest}.items():
            notes += [f"In {self.by} = {label}: {note}" for note in group.cautions(pairs)]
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
    groups = [g for g in groups if g.large_enough and not g.falls_short]
    groups = [g for g in groups if g.result.errors([contrast])[0].se[0] > 0]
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
