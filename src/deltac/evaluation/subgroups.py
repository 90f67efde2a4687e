"""Results in each subgroup, all at the whole cohort's horizon, and comparisons between them."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from deltac.errors import DeltacError, InputError, listing, option
from deltac.estimators.arrays import Floats
from deltac.estimators.heterogeneity import random_effects, welch_pvalue
from deltac.estimators.request import Window
from deltac.estimators.scales import ORIGINAL, Scale
from deltac.estimators.uncertainty import Contrast, contrasted, singles
from deltac.evaluation import tables
from deltac.evaluation.analysis import Analysis, Result, checked, tasks_of
from deltac.evaluation.paragraph import Paragraph
from deltac.evaluation.report import Section
from deltac.evaluation.sources.censored import FEWEST_EVENTS

_POOLED = "estimate se low high tau2 i2 prediction_low prediction_high"


class _Group(NamedTuple):
    label: str
    result: Result
    falls_short: bool
    clusters: Any  # those that it shares in, by their numbers in the whole cohort; or None
    contributions: Any  # scores × those clusters

    @property
    def large_enough(self) -> bool:
        return self.result.fit.estimand.events >= FEWEST_EVENTS


class _Compared(NamedTuple):
    """The groups that can be compared in one score or difference, on the scale for that."""

    groups: list[_Group]
    scale: Scale
    values: Floats
    se: Floats
    df: Floats
    correlation: Floats  # those that share clusters are correlated


class Subgroups:
    """Results by subgroup. `missing` gives, for each that has no result, the reason."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self.by = analysis, analysis.observed.by
        self.missing: dict[str, str] = {}
        self._groups: list[list[_Group]] = []  # for each of the whole cohort's results
        for window in analysis.windows:
            short, found = analysis.observed.shortfalls(analysis.request, window), []
            for label in analysis.observed.groups:
                try:
                    found.append(self._fit(label, window, short.get(label)))
                except DeltacError as error:
                    self.missing.setdefault(label, str(error))
            self._groups += [
                [each[k] for each in found] for k in range(len(analysis.request.measures))
            ]

    def _fit(self, label: str, window: Window, shortfall: str | None) -> list[_Group]:
        if shortfall and math.isfinite(window.time):
            raise InputError(shortfall)
        source, request, groups = self._analysis.source.within(label), self._analysis.request, []
        if source.observed.rows < 2:
            raise InputError(f"A result needs two subjects, not {source.observed.rows}.")
        own = window._replace(asked=None if math.isinf(window.time) else window.time)
        for fit in source.fits(tasks_of(request, [own]), request):
            shared = self._analysis.observed.units == "clusters" and fit.contributions is not None
            clusters = (fit.units, np.asarray(fit.contributions)[:, 0]) if shared else (None, None)
            groups.append(
                _Group(label, checked(source.observed, fit, own), bool(shortfall), *clusters)
            )
        return groups

    @property
    def estimates(self) -> pd.DataFrame:
        """As an `Evaluation`'s, after the columns group, n and events."""
        names, level = self._analysis.names, self._analysis.level
        return self._stacked(lambda result: [tables.estimates(result, names, level)])

    def contrasts(self, reference: str | None = None, pairs: str = "all") -> pd.DataFrame:
        """As an `Evaluation`'s, after the same columns."""
        names, chosen = self._analysis.names, self._analysis.pairs(reference, pairs)
        return self._stacked(
            lambda each: [tables.contrasts(each, names, chosen, self._analysis.level)]
        )

    def tests(self, reference: str | None = None, pairs: str = "all") -> pd.DataFrame:
        """For each score and difference, Welch's test that it is the same in all subgroups."""
        return self.tests_of(self._analysis.pairs(reference, pairs))

    def pooled(self, reference: str | None = None, pairs: str = "all") -> pd.DataFrame:
        """The random-effects mean of each score and difference, over the groups that are tested.

        `tau2` is the variance between groups (REML), `i2` its share, and `prediction_low` and
        `prediction_high` bound the true value in a new group. The interval is Hartung and Knapp's.
        `se` and `tau2` are on the `scale` of a single score's interval, or of a difference as it
        is.
        """
        return self.pooled_of(self._analysis.pairs(reference, pairs))

    @property
    def notes(self) -> list[str]:
        return self.notes_on(self._analysis.pairs(None, None))

    def rows_of(self, pairs: Sequence[Contrast], groups: Sequence[_Group] = ()) -> pd.DataFrame:
        names, level = self._analysis.names, self._analysis.level
        return self._stacked(lambda result: tables.both(result, names, pairs, level), groups)

    def tests_of(self, pairs: Sequence[Contrast]) -> pd.DataFrame:
        rows = [
            labels | {"pvalue": welch_pvalue(*each[2:]) if len(each.groups) > 1 else math.nan}
            for labels, each in self._comparisons(pairs)
        ]
        return pd.DataFrame(rows)[["score", "reference", "horizon", "groups", "pvalue", "measure"]]

    def pooled_of(self, pairs: Sequence[Contrast]) -> pd.DataFrame:
        if self._share_clusters:
            raise InputError(
                f"The groups of {self.by} share clusters, so they are not independent and cannot "
                f"be pooled. The result for the whole cohort allows for {option('cluster')}."
            )
        rows, level = [], self._analysis.level
        for labels, (groups, scale, values, se, *_) in self._comparisons(pairs):
            numbers: Any = [math.nan] * len(_POOLED.split())
            if len(groups) > 1:
                found = random_effects(values, se)
                ends, new = (
                    map(scale.back, each(level)) for each in (found.interval, found.prediction)
                )
                numbers = scale.back(found.mean), found.se, *ends, found.tau2, found.i2, *new
            rows.append(
                labels | dict(zip(_POOLED.split(), numbers, strict=True)) | {"scale": scale.name}
            )
        return pd.DataFrame(rows)

    @property
    def can_pool(self) -> bool:
        """Whether a random-effects mean is worth showing unasked."""
        usable = (sum(g.large_enough and not g.falls_short for g in each) for each in self._groups)
        return max(usable) > 2 and not self._share_clusters

    @property
    def _share_clusters(self) -> bool:
        clusters = [
            group.clusters[group.contributions.any(axis=0)]
            for group in self._groups[0]
            if group.clusters is not None
        ]
        return bool(clusters) and np.bincount(np.concatenate(clusters)).max(initial=0) > 1

    def notes_on(self, pairs: Sequence[Contrast]) -> list[str]:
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
        latest = {g.label: g.result for g in sorted(groups, key=lambda g: g.result.window.time)}
        for label, result in latest.items():
            own = self._analysis.observed.within(label).observed
            cautions = own.cautions(self._analysis.request, *result, pairs)
            notes += [f"In {self.by} = {label}: {note}" for note in cautions]
        return notes

    def explain(self, text: Paragraph) -> None:
        followed = (
            ""
            if self._analysis.observed.time_unit is None
            else " and follow-up over the whole period"
        )
        scale = self._analysis.request.measures[0].scale.name
        scale = (
            f"the {scale} scale"
            if len(self._analysis.request.measures) == 1
            else "each interval's scale"
        )
        text.add(
            f"The analysis was repeated in each subgroup of {self.by}. Those with at least "
            f"{FEWEST_EVENTS} events{followed} were compared by Welch's test, on {scale} for "
            "single estimates."
        )
        if self.can_pool:
            text.add(
                "They were also pooled by random effects (REML, with Hartung and Knapp's interval)."
            )

    def sections(self, pairs: Sequence[Contrast]) -> list[Section]:
        sections, tests = [], self.tests_of(pairs)
        pooled = self.pooled_of(pairs).drop(columns="se") if self.can_pool else None
        size = len(self._analysis.names) + len(pairs)
        for k, (whole, groups) in enumerate(zip(self._analysis.results, self._groups, strict=True)):
            if not groups:
                continue
            measure = whole.fit.measure.title(self._analysis.request)
            title = whole.fit.estimand._replace(label=measure).title
            of = f": {title}" if len(self._groups) > 1 else ""
            if math.isnan(whole.horizon) and self._analysis.observed.time_unit is not None:
                title = "C index up to each group's last usable event"
            rows, own = self.rows_of(pairs, groups), slice(k * size, (k + 1) * size)
            first = ["group", "score", "reference"]
            rows = rows[[*first, *rows.columns.drop([*first, "pvalue_holm"])]]
            sections.append(Section("subgroups", f"By {self.by}: {title}", rows))
            if len(groups) > 1:
                heading = f"Tests that a value is the same in every group of {self.by}{of}"
                sections.append(Section("subgroup_tests", heading, tests[own]))
            if pooled is not None:
                heading = f"Random-effects mean over the groups of {self.by}{of}"
                sections.append(Section("pooled", heading, pooled[own]))
        return sections

    def _stacked(
        self, table: Callable[[Result], list[tables.Columns]], groups: Sequence[_Group] = ()
    ) -> pd.DataFrame:
        def labelled(label: str, result: Result) -> list[tables.Columns]:
            seen = result.fit.estimand
            sizes = {"group": np.array(label, object), "n": seen.n, "events": seen.events}
            return [sizes | part for part in table(result)]

        groups = groups or [group for groups in self._groups for group in groups]
        if not groups:
            return tables.stacked(labelled("", self._analysis.results[0])).head(0)
        return tables.stacked(part for group in groups for part in labelled(*group[:2]))

    def _comparisons(self, pairs: Sequence[Contrast]) -> Iterator[tuple[dict[str, Any], _Compared]]:
        names = self._analysis.names
        for whole, groups in zip(self._analysis.results, self._groups, strict=True):
            for contrast in [*singles(len(names)), *pairs]:
                # An estimate near its bound has a smaller error, but not on its interval's scale.
                scale = ORIGINAL if contrast[1:] else whole.fit.measure.scale
                each = _compared(groups, contrast, scale)
                labels = {
                    "score": names[contrast[0]],
                    "reference": names[contrast[1]] if contrast[1:] else None,
                }
                rest = {"horizon": whole.horizon, "measure": whole.fit.measure.name}
                yield labels | rest | {"groups": len(each.groups)}, each


def _compared(groups: list[_Group], contrast: Contrast, scale: Scale) -> _Compared:
    groups = [g for g in groups if g.large_enough and not g.falls_short]
    groups = [g for g in groups if g.result.fit.se_and_df([contrast])[0, 0] > 0]
    values = np.array([group.result.fit.value(contrast) for group in groups])
    se, df = np.reshape([g.result.fit.se_and_df([contrast]) for g in groups], (-1, 2)).T
    correlation = np.eye(len(groups))
    if len(groups) > 1 and groups[0].clusters is not None:
        changes = np.zeros((len(groups), max(group.clusters.max() for group in groups) + 1))
        for row, group in zip(changes, groups, strict=True):
            row[group.clusters] = contrasted(group.contributions, contrast)
        correlation = np.corrcoef(changes)
    return _Compared(
        groups, scale, scale.forward(values), se * scale.slope(values), df, correlation
    )
