"""The tables that a report shows for an analysis."""

from collections.abc import Sequence

import pandas as pd

from deltac.estimators.request import Window
from deltac.estimators.uncertainty import Contrast
from deltac.evaluation import tables
from deltac.evaluation.analysis import Analysis
from deltac.evaluation.report import Section

_COLUMNS = "score reference horizon estimate se df low high pvalue pvalue_holm measure"


def heading(analysis: Analysis, window: Window) -> str:
    estimand = analysis.leading(window).estimand
    several = len(analysis.request.measures) > 1
    return (estimand._replace(label="validation") if several else estimand).heading


def results(analysis: Analysis, pairs: Sequence[Contrast], margin: float | None) -> list[Section]:
    """For each horizon: one measure's rows, or the validation table of several."""
    sections, design = [], analysis.source.design(analysis.request)
    for window in analysis.windows:
        parts = (
            tables.both(each, analysis.names, pairs, analysis.level, margin)
            for each in analysis.at(window)
        )
        rows = tables.stacked(part for both in parts for part in both)[_COLUMNS.split()]
        caption = f"{heading(analysis, window)}\n{design}"
        if len(analysis.request.measures) == 1:
            sections.append(Section("estimates", caption, rows))
        else:
            sections.append(Section("validation", caption, _by_measure(analysis, rows), wide=True))
    return sections


def _by_measure(analysis: Analysis, rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each measure, with columns of (score or difference, number)."""
    request, wide = analysis.request, []
    for measure in request.measures:
        label = measure.title(request)
        row = {("", "measure"): measure.name, ("", "label"): label, ("", "better"): measure.better}
        for each in rows[rows["measure"] == measure.name].itertuples():
            name, numbers = each.score, ["estimate", "se", "df", "low", "high"]
            if pd.notna(each.reference):
                name, numbers = f"{name} - {each.reference}", [*numbers, "pvalue", "pvalue_holm"]
            row |= {("", "horizon"): each.horizon} | {(name, k): getattr(each, k) for k in numbers}
        wide.append(row)
    return pd.DataFrame(wide)


def accuracy(analysis: Analysis, table: pd.DataFrame) -> list[Section]:
    sections = []
    for horizon, own in table.groupby("horizon", dropna=False, sort=False):
        towards, when = ("disease", "") if pd.isna(horizon) else ("risk", f" at {horizon:.6g}")
        rule = f"when a result at the cut-off, or beyond it towards {towards}, is positive"
        counts = own[own["reference"].isna()][
            ["score", "cutoff", "tp", "fp", "fn", "tn", "horizon"]
        ]
        known = "Counts of those whose status is known, unweighted"
        sections += [
            Section(
                "accuracy", f"Accuracy{when} {rule}", own.drop(columns=["tp", "fp", "fn", "tn"])
            ),
            Section("counts", known, counts.drop_duplicates()),
        ]
    return sections
