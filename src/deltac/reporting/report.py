"""Fill the template of results/report.md."""

import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from urllib.parse import quote

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from deltac.fingerprint import PACKAGE
from deltac.output import markup
from deltac.reporting import outputs, tables, words
from deltac.reporting.design import LAW, MODEL, SIZE
from deltac.reporting.findings import cautions, findings
from deltac.reporting.results import Results, count_cells

_CAPITALISED = "Model", "Censoring", "Horizon", "Measure", "Target"


def from_template(name: str, **context: Any) -> str:
    """`name` is a path in the package, without .md.jinja."""
    environment = Environment(
        loader=FileSystemLoader(PACKAGE), undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters |= {
        "text": markup.escaped,
        "markdown": lambda table: markup.markdown(table).strip(),
        "listed": words.listed,
        "counted": words.counted,
        "anchor": lambda heading: re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-"),
    }
    return environment.get_template(f"{name}.md.jinja").render(context).strip()


def report(
    study: Sequence[Results],
    first_findings: Mapping[str, str],
    sections: Mapping[str, str],
    versions: Mapping[str, str],
) -> str:
    """Findings are plain text by topic, and further sections are Markdown by heading."""
    rows = pd.concat([results.rows for results in study])
    survival = [results for results in study if not results.is_clustered]
    text = from_template(
        "reporting/report",
        cells=count_cells(rows),
        models=[text for results in study for text in results.texts[MODEL]],
        laws=[text for results in survival for text in results.texts[LAW]],
        sizes=_sizes(study),
        replicates=_range(rows["replicates"]),
        methods=rows["method_label"].tolist(),
        has=set(rows.dropna(axis=1, how="all")),
        findings=_with_text({**first_findings, **findings(study)}),
        cautions=_with_text(cautions(study)),
        sections=sections,
        scenarios=[_scenario(results) for results in study],
        versions=versions,
    )
    return f"{text}\n"


def _with_text(topics: Mapping[str, str]) -> dict[str, str]:
    return {topic: text for topic, text in topics.items() if text}


def _range(counts: Iterable[int]) -> str:
    ordered = sorted(counts)
    return " to ".join(f"{count:,}" for count in dict.fromkeys([ordered[0], ordered[-1]]))


def _sizes(study: Sequence[Results]) -> list[str]:
    sizes: dict[str, list[int]] = {}
    for each in study:
        sizes.setdefault("clusters" if each.is_clustered else "subjects", []).extend(
            each.rows[SIZE]
        )
    return [f"{_range(counts)} {units}" for units, counts in sizes.items()]


def _link(path: str) -> str:
    return quote(posixpath.relpath(path, "results"))


def _scenario(results: Results) -> dict[str, Any]:
    name, rows = results.name, results.rows
    solves_n, is_published = rows["target_power"].notna().any(), results.first["published_table"]
    figures = outputs.shown_figures(len(rows), bool(solves_n), bool(is_published))
    has_numbers = (rows["failed"] < rows["replicates"]).any()
    csv, markdown, latex = map(_link, outputs.table_files(name))
    varied = [results.headings[factor] for factor in results.factors]
    return {
        "results": results,
        "cells": count_cells(rows),
        "varied": [each.lower() if each in _CAPITALISED else each for each in varied],
        "overview": tables.overview(results),
        "figures": [_link(outputs.figure_file(name, each)) for each in figures if has_numbers],
        "links": {"table": markdown, "CSV": csv, "LaTeX": latex},
    }
