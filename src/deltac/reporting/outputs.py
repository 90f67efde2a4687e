"""The files for people that a study has, which the Snakefile must know before computing."""

from collections.abc import Collection

from deltac.fingerprint import digest, source_digest
from deltac.study.plan import Scenario, Study

# What decides the summaries and all that is made of them. [!c] leaves out compiled Python.
CODE = source_digest(
    "study/*.py", "reporting/**/*.*[!c]", "han2017/*.*[!c]", "output/*.py", "rendering.py"
)
TABLE_FORMATS = ("csv", "md", "tex")
# By name. A file of workflow/report/ with that name is their caption in `snakemake --report`.
STUDY_FILES = {
    "findings": "results/report.md",
    "survival": "results/summary.parquet",
    "auc": "results/auc_summary.parquet",
}
PAPER_FILES = {
    "numbers": "results/reproduction.parquet",
    "disagreements": "results/reproduction.md",
    "profiles": "results/concordance_over_time.parquet",
    "propositions": "results/propositions.md",
    "propositions_tex": "results/propositions.tex",
    **{name: f"results/figures/{name}.png" for name in ("reproduction", "limits", "mechanism")},
    **{
        f"{name}_pdf": f"results/figures/{name}.pdf"
        for name in ("reproduction", "limits", "mechanism")
    },
}


def summary_key(scenario: Scenario) -> str:
    return digest(scenario.summary_key, CODE)


def study_key(study: Study) -> str:
    return digest(list(map(summary_key, study.scenarios)), study.config)


def study_files(scenarios: Collection[Scenario]) -> dict[str, str]:
    has_paper = any(each.published_table for each in scenarios)
    return STUDY_FILES | (PAPER_FILES if has_paper else {})


def table_files(scenario: str) -> list[str]:
    return [f"results/tables/{scenario}.{suffix}" for suffix in TABLE_FORMATS]


def figure_file(scenario: str, figure: str) -> str:
    return f"results/figures/{figure}/{scenario}.png"


def shown_figures(lines: int, solves_n: bool, is_published: bool) -> list[str]:
    """Those that the report shows. One line is no figure, and the paper's tables have their own."""
    return ["scenarios"] * (lines > 1 and not is_published) + ["power_curve"] * solves_n


def figure_files(scenario: Scenario) -> list[str]:
    shown = shown_figures(len(scenario.lines), scenario.solves_n, bool(scenario.published_table))
    return [figure_file(scenario.name, figure) for figure in shown]


def for_people(scenarios: Collection[Scenario]) -> list[str]:
    own = [file for each in scenarios for file in (*table_files(each.name), *figure_files(each))]
    return [*study_files(scenarios).values(), *own]
