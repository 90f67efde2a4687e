"""The three jobs that turn summaries into files for people. Each imports only what it needs."""

import json
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from deltac.atomic import write_text
from deltac.estimators.arrays import Floats
from deltac.han2017 import tables as paper
from deltac.output import markup
from deltac.reporting import tables
from deltac.reporting.outputs import Files
from deltac.reporting.results import Results, groups
from deltac.study import store


def write_tables(summary_path: str, outputs: Sequence[str]) -> None:
    """`outputs` are those of `outputs.table_files`."""
    rows, (csv, markdown, latex) = store.read_parquet(summary_path).to_pylist(), outputs
    results = Results(rows)
    if paper.is_published(results):
        rows, table = paper.csv_rows(results), paper.paper_table(results)
    else:
        table = tables.performance_table(results)
    write_text(csv, tables.as_csv(rows))
    write_text(markdown, markup.markdown(table))
    write_text(latex, markup.latex(table))


def write_figures(summary_path: str, first_block_path: str, outputs: Files) -> None:
    """`outputs` are those of `outputs.scenario_figures`. The block has replicates of every row."""
    from deltac.reporting.figures import shared
    from deltac.reporting.figures.nested_loop import nested_loop
    from deltac.reporting.figures.power_curve import power_curve
    from deltac.reporting.figures.trellis import trellis
    from deltac.reporting.figures.zip_plot import zip_plot

    results = Results(store.read_parquet(summary_path).to_pylist())
    sheets = {
        "scenarios": lambda: trellis(results, shared.rejections(results)),
        "bias": lambda: trellis(results, shared.bias(results)),
        "coverage": lambda: trellis(results, shared.coverage(results)),
        "zip": lambda: zip_plot(results, read_intervals(first_block_path, results)),
        "nested_loop": lambda: nested_loop(results),
        "power_curve": lambda: power_curve(results),
    }
    for name, paths in outputs.items():
        sheets[name]().save(paths)


def read_intervals(block_path: str, results: Results) -> dict[str, Floats]:
    """With a row for each row of the results. Those of failed replicates are NaN."""
    estimate = results.terms.estimate
    names = {"estimate": estimate, "truth": f"true_{estimate}", "low": "low", "high": "high"}
    block = store.read_parquet(block_path, [*names.values(), "pvalue"])
    columns = {  # `to_numpy` would import pandas
        name: np.from_dlpack(block[name].combine_chunks()).reshape(len(results.rows), -1)
        for name in block.column_names
    }
    failed = np.isnan(columns["pvalue"])
    return {role: np.where(failed, np.nan, columns[name]) for role, name in names.items()}


def write_report(summary_paths: Mapping[str, str], outputs: Files) -> None:
    """From the files named survival, auc and profiles, to those of `outputs.report_files`."""
    from deltac.han2017 import figures as paper_figures
    from deltac.han2017.propositions import propositions_table
    from deltac.han2017.report import disagreements, paper_findings, sections
    from deltac.han2017.reproduction import reproduction
    from deltac.reporting.report import report

    survival, auc, profiles = (
        store.read_parquet(summary_paths[name]) for name in ("survival", "auc", "profiles")
    )
    rows = survival.to_pylist() + auc.to_pylist()
    study = [Results(own) for own in groups(rows, lambda row: row["scenario"]).values()]
    summary, provenance = survival.to_pandas(), json.loads(survival.schema.metadata[b"deltac"])
    numbers = reproduction(summary)

    stored = pa.Table.from_pandas(numbers, preserve_index=False)
    store.write_parquet(outputs["numbers"][0], stored, config=provenance["config"])
    if "tables" in outputs:
        write_text(outputs["tables"][0], markup.markdown(propositions_table(study)))
        write_text(outputs["tables"][1], markup.latex(propositions_table(study)))
        paper_figures.limits(study).save(outputs["limits"])
        paper_figures.mechanism(profiles.to_pandas()).save(outputs["mechanism"])
    if "reproduction" in outputs:
        paper_figures.reproduction(numbers).save(outputs["reproduction"])
        write_text(outputs["disagreements"][0], markup.markdown(disagreements(numbers)))
    from_paper = paper_findings(study, numbers), sections(study, summary, numbers)
    write_text(outputs["findings"][0], report(study, *from_paper, provenance["versions"]))
