"""The paper's part of the report: its findings, its sections, and the numbers that disagree."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd

from deltac.atomic import write_text
from deltac.han2017 import figures, reproduction
from deltac.han2017.propositions import propositions_table, tends_to_limits
from deltac.han2017.reproduction import LIMIT, OUTSIDE_BY_CHANCE, VERDICTS, agrees
from deltac.han2017.tables import METHOD_HEADINGS, QUANTITIES
from deltac.output import markup, plotting
from deltac.output.markup import Table
from deltac.reporting import words
from deltac.reporting.design import COHORT
from deltac.reporting.report import from_template
from deltac.reporting.results import Results, failure_note, having
from deltac.reporting.tables import fixed, tabulate
from deltac.reporting.words import span
from deltac.study import store


def write_papers_part(
    study: Sequence[Results], profiles: pd.DataFrame, files: Mapping[str, Path]
) -> tuple[dict[str, str], dict[str, str]]:
    """Write its files. Gives its findings by topic, and its sections by heading, as Markdown."""
    numbers = reproduction.reproduction(pd.concat([each.rows for each in study], ignore_index=True))
    propositions = propositions_table(study)
    store.write_frame(files["numbers"], numbers)
    write_text(files["disagreements"], markup.markdown(disagreements(numbers)))
    write_text(files["propositions"], markup.markdown(propositions))
    write_text(files["propositions_tex"], markup.latex(propositions))
    with plotting.figure([files["reproduction"], files["reproduction_pdf"]]) as figure:
        figures.reproduction(figure, numbers)
    with plotting.figure([files["limits"], files["limits_pdf"]]) as figure:
        figures.limits(figure, study)
    with plotting.figure([files["mechanism"], files["mechanism_pdf"]]) as figure:
        figures.mechanism(figure, profiles)

    sections = {}
    if len(numbers):
        tables = {"counts": _counts(numbers), "readings": other_readings(study, numbers)}
        sections["The published numbers"] = from_template("han2017/numbers", limit=LIMIT, **tables)
    if figures.rows_for_limits(study):
        sections["What Harrell's C estimates"] = from_template("han2017/limits")
    return paper_findings(study, numbers), sections


def paper_findings(study: Sequence[Results], numbers: pd.DataFrame) -> dict[str, str]:
    return {"Reproduction": _headline(numbers), "Harrell's test": _harrell(study)}


def _headline(numbers: pd.DataFrame) -> str:
    if numbers.empty:
        return ""
    counts = numbers["verdict"].value_counts().reindex(VERDICTS, fill_value=0)
    total, published = len(numbers), len(reproduction.published_numbers())
    tried = "" if total == published else f" (this run has {total} of the {published})"
    text = (
        f"{counts['agrees']} of {total} published numbers agree with ours{tried}. "
        f"{total - counts['agrees']} lie outside |z| ≤ {LIMIT:g}, where chance alone would leave "
        f"{total * OUTSIDE_BY_CHANCE:.1f}"
    )
    kinds = {
        "paper_inconsistent": "contradicted by the paper's own tables",
        "explained": "explained by a cause that fits the whole row",
        "differs": "with no known cause",
    }
    rest = [f"{counts[verdict]} {kind}" for verdict, kind in kinds.items() if counts[verdict]]
    return f"{text}: {words.listed(rest)}." if rest else f"{text}."


def _harrell(study: Sequence[Results]) -> str:
    """The paper's claim. Short follow-up would mislead any test, so those cells are left out."""
    main = [each.rows.assign(place=each.where()) for each in study if not each.is_probe]
    rows = having(pd.concat(main, ignore_index=True), "type_i_pct") if main else pd.DataFrame()
    if rows.empty or (rows := rows[rows["is_harrell"] & (rows["model"] != COHORT)]).empty:
        return ""
    leaves_out = rows["unreached"].any() and not rows["unreached"].all()
    rows = rows[~rows["unreached"]] if leaves_out else rows
    rates = [
        f"{span(own['rate'], unit='%')} of the time {'with' if censored else 'without'} censoring"
        for censored, own in rows.groupby(rows["censoring_pct"] > 0)
    ]
    worst = rows.loc[number := rows["rate"].idxmax()]
    text = (
        f"Where the true C indices are equal{' and follow-up reaches them' if leaves_out else ''}, "
        f"it rejects {', and '.join(rates)}, at the 5% level{failure_note(rows)}. The highest rate "
        f"is in scenario {worst['scenario']}" + (worst["place"] and f" ({worst['place']})")
    )
    if tends_to_limits(rows)[number]:
        text += (
            f", where its statistics tend to {worst['limit_c_x']:.3f} and {worst['limit_c_y']:.3f}"
        )
    return f"{text}."


def _counts(numbers: pd.DataFrame) -> Table:
    counts = pd.crosstab(numbers["table"], numbers["verdict"]).reindex(
        columns=VERDICTS, fill_value=0
    )
    counts.columns = [words.capital(label) for label in VERDICTS.values()]
    counts.insert(0, "Numbers", counts.sum(axis=1))
    return tabulate(counts.index.to_frame(name="Table").astype("str"), counts.astype("str"))


def other_readings(study: Sequence[Results], numbers: pd.DataFrame) -> Table:
    """How each scenario with a cause or hypothesis fares, beside the main tables on its numbers."""
    lines = pd.DataFrame(
        [line for each in study if each.is_probe for line in _reading(each, numbers)]
    )
    return tabulate(lines.iloc[:, :3], lines.iloc[:, 3:].astype("str"))


def _reading(results: Results, numbers: pd.DataFrame) -> Iterator[dict[str, object]]:
    """A line for each set of parameters and each pair of the paper's tables."""
    cause, hypothesis = results.first["cause"], results.first["hypothesis"]
    claim = f"Cause: {cause}" if cause else f"Hypothesis: {hypothesis}"
    grid = results.where(name for name in results.factors if name.startswith("param_"))
    for variant, rows in results.rows.groupby(grid, sort=False):
        pairs = reproduction.probed(numbers, rows)
        for later, part in pairs.groupby(pairs["table"] > 2):
            before, after = agrees(part["z"]), agrees(part["z_other"])
            yield {
                "Scenario": results.name,
                "Claim": claim + (variant and f" ({variant})"),
                "Tables": "3–4" if later else "1–2",
                "Numbers": len(part),
                "Agree with the main tables": before.sum(),
                "Mended": (after & ~before).sum(),
                "Broken": (before & ~after).sum(),
                "Mended with the whole row": (part["fits_row"] & ~before).sum(),
            }


def disagreements(numbers: pd.DataFrame) -> Table:
    if (rows := numbers[numbers["verdict"] != "agrees"]).empty:
        compared = words.counted(len(numbers), "published number")
        return Table(
            f"This run can be compared with {compared}, and none disagrees.", ["Table"], []
        )

    def printed(column: str, more_decimals: int) -> pd.Series:
        of_c, of_rates = (fixed(rows[column], decimals + more_decimals) for decimals in (3, 1))
        return of_c.mask(rows["quantity"].str.startswith("reject"), of_rates)

    labels = {
        "Table": rows["table"].astype("str"),
        "Model": rows["model"].map(words.name),
        "Censoring": rows["censoring"],
        "n": rows["n"].astype("str"),
        "% censored": rows["censoring_pct"].map(words.setting),
        "Method": rows["method"].map(METHOD_HEADINGS),
        "Quantity": rows["quantity"].map(QUANTITIES),
    }
    values = {
        "Published": printed("published", 0),
        "Reproduced": printed("reproduced", 1),
        "z": fixed(rows["z"], 1),
        "Verdict": rows["verdict"],
        "Evidence": rows["evidence"],
    }
    caption = (
        f"The numbers of Han, Zhang and Shao (2017) with |z| > {LIMIT:g}: mean estimates of the C "
        "index over all time, and percentages that reject equal indices."
    )
    return tabulate(pd.DataFrame(labels), pd.DataFrame(values), caption)
