"""The three jobs that turn replicates into files for people. Only figures import matplotlib."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from deltac.atomic import write_text
from deltac.errors import DeltacError
from deltac.han2017 import tables as paper
from deltac.output import markup
from deltac.output.sheets import write_csv
from deltac.reporting import outputs, tables
from deltac.reporting.results import Results
from deltac.study import blocks, columns, folder, replicates, store
from deltac.study.datasets import write_datasets
from deltac.study.plan import Scenario, Study
from deltac.study.summary import summarise
from deltac.study.truths import read_truths


def write_scenario(scenario: Scenario, results: Path, block_files: Sequence[str | Path]) -> None:
    """Its summary, contrasts, tables and datasets, in place of all that it had before."""
    name = scenario.name
    cells = read_truths(scenario, results / "truths" / f"{name}.json")
    summary, contrasts = summarise(scenario, cells, block_files)
    folder.clear_scenario(results, scenario, block_files)
    if _disagrees(results / _summary_file(scenario), summary):
        folder.mark_report_out_of_date(results / "report.md")
    store.write_frame(results / "contrasts" / f"{name}.parquet", contrasts, scenario=name)
    if scenario.kept_datasets:
        write_datasets(scenario, cells, results / "datasets" / f"{name}.parquet")
    write_tables(summary, [results.parent / file for file in outputs.table_files(name)])
    key = outputs.summary_key(scenario)
    store.write_frame(results / "summaries" / f"{name}.parquet", summary, scenario=name, key=key)


def _summary_file(scenario: Scenario) -> str:
    return Path(outputs.STUDY_FILES[scenario.kind.name]).name


def _disagrees(whole_study: Path, summary: pd.DataFrame) -> bool:
    """A clone's report stands while its scenarios are computed again to the same numbers."""
    labels, numbers = (
        ["scenario", "cell", "method", "target"],
        ["replicates", "bias", "reject_5_pct"],
    )
    with suppress(DeltacError, KeyError):
        old = store.read_frame(whole_study, labels + numbers)
        old = old[old["scenario"] == summary["scenario"][0]]
        if np.array_equal(old[labels], summary[labels]):
            return not np.allclose(old[numbers], summary[numbers], equal_nan=True)
    return True


def write_tables(summary: pd.DataFrame, paths: Sequence[Path]) -> None:
    """As CSV, Markdown and LaTeX."""
    results, (csv, markdown, latex) = Results(summary), paths
    if paper.has_its_layout(results):
        unrounded, table = paper.unrounded(results), paper.paper_table(results)
    else:
        unrounded, table = (
            summary.drop(columns=tables.NOT_IN_CSV),
            tables.performance_table(results),
        )
    write_csv(csv, unrounded)
    write_text(markdown, markup.markdown(table))
    write_text(latex, markup.latex(table))


def write_figure(
    name: str, summary: pd.DataFrame, first_replicates: pd.DataFrame | None, paths: Sequence[str]
) -> None:
    """`name` is one of `folder.FIGURES`. Only the zip plot needs replicates."""
    from deltac.output import plotting
    from deltac.reporting.figures import quantities
    from deltac.reporting.figures.nested_loop import nested_loop
    from deltac.reporting.figures.power_curve import power_curve
    from deltac.reporting.figures.trellis import main_figure, trellis
    from deltac.reporting.figures.zip_plot import zip_plot

    results = Results(summary)
    whole = {"scenarios": main_figure, "nested_loop": nested_loop, "power_curve": power_curve}
    with plotting.figure(paths) as figure:
        if first_replicates is not None:
            zip_plot(figure, results, first_replicates)
        elif name in whole:
            whole[name](figure, results)
        else:
            trellis(figure, results, [quantities.BY_NAME[name](results)])


def write_study(study: Study, results: Path) -> None:
    """The study's summaries and its report. Then remove what earlier configs left."""
    scenarios = study.scenarios
    files = {name: results.parent / file for name, file in outputs.study_files(scenarios).items()}
    summaries = [store.read_frame(results / "summaries" / f"{s.name}.parquet") for s in scenarios]
    for kind in outputs.STUDY_FILES.keys() - {"findings"}:
        own = [rows for s, rows in zip(scenarios, summaries, strict=True) if s.kind.name == kind]
        whole = (
            pd.concat(own, ignore_index=True) if own else summaries[0][list(columns.SUMMARY)][:0]
        )
        store.write_frame(files[kind], whole, config=study.config, key=outputs.study_key(study))
    profiles = None
    if "profiles" in files:
        from deltac.han2017.propositions import profiles_of

        cells = [
            c for s in scenarios for c in read_truths(s, results / "truths" / f"{s.name}.json")
        ]
        store.write_frame(files["profiles"], profiles := profiles_of(cells))
    write_report(summaries, profiles, files, store.versions())
    stored = [
        path for s in scenarios for path in blocks.stored_in(results / "replicates" / s.folder)
    ]
    replicates.share_columns(scenarios[0], stored)
    folder.finish(results, scenarios, outputs.for_people(scenarios))


def write_report(
    summaries: Sequence[pd.DataFrame],
    profiles: pd.DataFrame | None,
    files: Mapping[str, Path],
    versions: Mapping[str, str],
) -> None:
    """With `profiles`, the study has tables of the paper, and the report has its sections."""
    from deltac.reporting.report import report

    study = [Results(each) for each in summaries]
    findings: dict[str, str] = {}
    sections: dict[str, str] = {}
    if profiles is not None:
        from deltac.han2017.report import write_papers_part

        findings, sections = write_papers_part(study, profiles, files)
    write_text(files["findings"], report(study, findings, sections, versions))
