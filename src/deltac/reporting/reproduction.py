"""Set each published number beside ours, and give it a verdict by one rule.

    z = (reproduced − published) / √(our error² + the paper's error² + rounding²/12)

A number `agrees` if |z| ≤ LIMIT. Otherwise it `differs`, unless evidence shows a cause, which makes
it `explained`. The paper's Monte Carlo error is ours at its number of replicates; for rates, both
use the pooled rate.
"""

from importlib.resources import files

import numpy as np
import pandas as pd

from deltac.reporting import labels
from deltac.reporting.tables import PAPER_KEYS, PAPER_QUANTITIES

LIMIT = 3.0
PAPER_REPLICATES = 5000
_CELL = PAPER_KEYS[1:]
IMPOSSIBLE_RATE = "The rate is below the paper's own at a smaller n, though its bias is no smaller"
PRINTED_TWICE = (
    "The paper prints an incompatible value for the same quantity, and ours agrees with that"
)


def published_numbers() -> pd.DataFrame:
    with files(__package__).joinpath("han2017_tables.csv").open() as file:
        table = pd.read_csv(file, dtype={"censoring_pct": float})
    numbers = table.melt(
        PAPER_KEYS, var_name="quantity", value_name="published", ignore_index=False
    )
    return numbers.sort_index(kind="stable").reset_index(drop=True)


def compared(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The published numbers whose `keys` match one of the summary's rows, with z."""
    rows = rows.rename(columns={"published_table": "table"})
    ours = pd.concat(
        rows[[*keys, "scenario"]].assign(
            quantity=name,
            reproduced=rows[name],
            mcse=rows[f"{name}_mcse"],
            used=rows["replicates"] - rows["failed"],
        )
        for name in PAPER_QUANTITIES
    )
    both = published_numbers().merge(ours, on=[*keys, "quantity"])
    both["variance"] = both["mcse"] ** 2 * both["used"]  # of one replicate
    both["z"] = _z(both["reproduced"], both["used"], both, rounded=1)
    return both.dropna(subset="z")  # too few replicates succeeded to say anything


def _z(
    other: pd.Series, replicates: pd.Series | int, numbers: pd.DataFrame, rounded: int
) -> pd.Series:
    """`other` minus the published value, in standard errors. `rounded` of the two were printed."""
    is_rate = numbers["quantity"].str.startswith("reject")
    pooled = (other * replicates + numbers["published"] * PAPER_REPLICATES) / (
        replicates + PAPER_REPLICATES
    )
    variance = np.where(is_rate, pooled * (100 - pooled), numbers["variance"])
    rounding = rounded * np.where(is_rate, 0.1, 0.001) ** 2 / 12
    return (other - numbers["published"]) / np.sqrt(
        variance * (1 / replicates + 1 / PAPER_REPLICATES) + rounding
    )


def agrees(z: pd.Series) -> pd.Series:
    return z.abs() <= LIMIT


def reproduction(summary: pd.DataFrame) -> pd.DataFrame:
    """A row for each published number that the study ran with the paper's parameters."""
    columns = [
        *PAPER_KEYS,
        "quantity",
        "published",
        "reproduced",
        "z",
        "verdict",
        "cause",
        "evidence",
    ]
    if summary.empty:
        return pd.DataFrame(columns=columns)
    as_stated = summary["default_parameters"] & summary[["horizon", "time_resolution"]].isna().all(
        axis=1
    )
    numbers = compared(summary[as_stated], PAPER_KEYS).drop_duplicates([*PAPER_KEYS, "quantity"])
    numbers = numbers.reset_index(drop=True)
    found = pd.concat(
        [_impossible_rates(numbers), _causes(numbers, summary), _printed_twice(numbers)]
    )
    found = found[~found.index.duplicated()].reindex(numbers.index[~agrees(numbers["z"])]).dropna()
    numbers["verdict"] = np.where(agrees(numbers["z"]), "agrees", "differs")
    numbers.loc[found.index, "verdict"] = "explained"
    return numbers.join(found).fillna({"cause": "", "evidence": ""})[columns]


def _paired(numbers: pd.DataFrame, others: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Keeps the index of `numbers`; the columns of `others` end in _other."""
    pairs = numbers.reset_index().merge(others, on=[*keys, "quantity"], suffixes=("", "_other"))
    return pairs.set_index("index")


def _explained(pairs: pd.DataFrame, cause: str | pd.Series, evidence: str) -> pd.DataFrame:
    texts = [evidence.format(**pair) for pair in pairs.to_dict("records")]
    return pd.DataFrame({"cause": cause, "evidence": texts}, index=pairs.index, dtype=object)


def _causes(numbers: pd.DataFrame, summary: pd.DataFrame) -> pd.DataFrame:
    """A scenario that models a named cause agrees, and closes at least half of the gap."""
    pairs = _paired(numbers, compared(summary[summary["cause"] != ""], _CELL), PAPER_KEYS)
    pairs = pairs[agrees(pairs["z_other"]) & (pairs["z_other"].abs() <= pairs["z"].abs() / 2)]
    cause = pairs["scenario_other"].map(summary.groupby("scenario")["cause"].first())
    return _explained(
        pairs, cause, "{scenario_other} gives {reproduced_other:.4g} (z = {z_other:.1f})"
    )


def _impossible_rates(numbers: pd.DataFrame) -> pd.DataFrame:
    """With the same bias, a larger sample cannot reject less often. Both published and ours are far
    above the nominal level there, so this is the test's power against that bias."""
    published = published_numbers()
    bias = published[published["quantity"] == "delta"].rename(columns={"published": "bias"})
    rates = published[published["quantity"].str.startswith("reject")]
    rates = rates.merge(bias[[*PAPER_KEYS, "bias"]])
    own = numbers.reset_index().merge(rates[[*PAPER_KEYS, "quantity", "bias"]]).set_index("index")
    pairs = _paired(own, rates, [key for key in PAPER_KEYS if key != "n"])
    pairs = pairs[
        (pairs["n_other"] < pairs["n"])
        & (pairs["bias_other"] <= pairs["bias"])
        & (pairs["published_other"] > 50)
        & (pairs["reproduced"] > pairs["published_other"])
        & (_z(pairs["published_other"], PAPER_REPLICATES, pairs, rounded=2) > LIMIT)
    ]
    return _explained(pairs, IMPOSSIBLE_RATE, "it prints {published_other:g} at n = {n_other}")


def _printed_twice(numbers: pd.DataFrame) -> pd.DataFrame:
    """Tables share cells; and with no censoring, both methods estimate C by the same formula."""
    same = (numbers["censoring_pct"] == 0) & ~numbers["quantity"].str.startswith("reject")
    numbers = numbers.assign(method=numbers["method"].mask(same, ""))
    pairs = _paired(numbers, numbers, _CELL)
    apart = _z(pairs["published_other"], PAPER_REPLICATES, pairs, rounded=2).abs() > LIMIT
    pairs = pairs[apart & agrees(pairs["z_other"])]
    return _explained(pairs, PRINTED_TWICE, "Table {table_other} prints {published_other:g}")


def alternatives(summary: pd.DataFrame, numbers: pd.DataFrame) -> pd.DataFrame:
    """How each scenario with a cause or hypothesis fares, beside the main tables on its numbers."""
    rows = []
    for name, scenario in summary[summary["cause"] + summary["hypothesis"] != ""].groupby(
        "scenario", sort=False
    ):
        grid = labels.varying_parameters(scenario)
        for values, variant in scenario.groupby(grid, sort=False) if grid else [((), scenario)]:
            first = variant.iloc[0]
            claim = (
                f"Cause: {first['cause']}"
                if first["cause"]
                else f"Hypothesis: {first['hypothesis']}"
            )
            claim += "".join(f", {labels.phrase(*pair)}" for pair in zip(grid, values, strict=True))
            pairs = _paired(numbers, compared(variant, _CELL), PAPER_KEYS)
            for tables, part in pairs.groupby(np.where(pairs["table"] <= 2, "1–2", "3–4")):
                here = agrees(part["z_other"])
                counts = (
                    here.sum(),
                    agrees(part["z"]).sum(),
                    (here & (part["verdict"] == "differs")).sum(),
                )
                rows.append((name, claim, tables, len(part), *counts))
    return pd.DataFrame(rows)
