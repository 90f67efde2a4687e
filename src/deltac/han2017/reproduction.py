"""Set each published number beside ours, and give it a verdict by one rule.

    z = (reproduced − published) / √(our error² + the paper's error² + rounding²/12)

A number `agrees` if |z| ≤ LIMIT. Of the others, one that the paper's own tables contradict is
`paper_inconsistent`, one whose whole row a named cause reproduces is `explained`, and the rest
differ. The paper's Monte Carlo error is ours at its number of replicates; for rates, both use the
pooled rate.
"""

import math
from importlib.resources import files

import numpy as np
import pandas as pd

from deltac.han2017.tables import KEYS, QUANTITIES

LIMIT = 3.0
OUTSIDE_BY_CHANCE = math.erfc(LIMIT / 2**0.5)  # the share of a faithful reproduction's numbers
PAPER_REPLICATES = 5000
VERDICTS = {
    "agrees": "agree",
    "paper_inconsistent": "the paper is inconsistent",
    "explained": "explained",
    "differs": "differ",
}
_CELL = KEYS[1:]
_PROBE = {"scenario": "probe", "cell": "probe_cell"}
_COLUMNS = [*KEYS, "quantity", "published", "reproduced", "z", "verdict", "cause", "evidence"]
IMPOSSIBLE_RATE = "The rate is below the paper's own at a smaller n, though its bias is no smaller"
PRINTED_TWICE = (
    "The paper prints an incompatible value for the same quantity, and ours agrees with that"
)


def published_numbers() -> pd.DataFrame:
    with files("deltac.han2017").joinpath("published.csv").open() as file:
        table = pd.read_csv(file, dtype={"censoring_pct": float})
    numbers = table.melt(KEYS, var_name="quantity", value_name="published", ignore_index=False)
    return numbers.sort_index(kind="stable").reset_index(drop=True)


def compared(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The published numbers whose `keys` match one of the summary's rows, with z."""
    rows = rows.query("measure == 'c' and target == 'x - y'").rename(
        columns={"published_table": "table"}
    )
    ours = pd.concat(
        rows[[*keys, "scenario", "cell"]].assign(
            quantity=name,
            reproduced=rows[name],
            mcse=rows[f"{name}_mcse"],
            used=rows["replicates"] - rows["failed"],
        )
        for name in QUANTITIES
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
    if summary.empty:
        return pd.DataFrame(columns=_COLUMNS)
    as_stated = summary["default_parameters"] & summary["time_resolution"].isna()
    numbers = compared(summary[as_stated & (summary["horizon_rule"] == "none")], KEYS)
    numbers = numbers.drop_duplicates([*KEYS, "quantity"]).reset_index(drop=True)
    found = pd.concat(
        [
            _impossible_rates(numbers).assign(verdict="paper_inconsistent"),
            _printed_twice(numbers).assign(verdict="paper_inconsistent"),
            _causes(numbers, summary).assign(verdict="explained"),
        ]
    )
    numbers = numbers.join(found[~found.index.duplicated()])
    numbers = numbers.fillna({"verdict": "differs", "cause": "", "evidence": ""})
    numbers.loc[agrees(numbers["z"]), ["verdict", "cause", "evidence"]] = "agrees", "", ""
    return numbers[_COLUMNS]


def _paired(numbers: pd.DataFrame, others: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Keeps the index of `numbers`; the columns of `others` end in _other."""
    pairs = numbers.reset_index().merge(others, on=[*keys, "quantity"], suffixes=("", "_other"))
    return pairs.set_index("index")


def _evidence(pairs: pd.DataFrame, cause: str | pd.Series, evidence: str) -> pd.DataFrame:
    texts = [evidence.format(**pair) for pair in pairs.to_dict("records")]
    return pd.DataFrame({"cause": cause, "evidence": texts}, index=pairs.index, dtype=object)


def probed(numbers: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """The numbers beside those of other readings of the paper, and whether one fits a whole row."""
    pairs = _paired(numbers, compared(rows, _CELL).rename(columns=_PROBE), KEYS)
    row = [pairs[name].to_numpy() for name in ("table", *_PROBE.values(), "method")]
    fitting = agrees(pairs["z_other"]).groupby(row).transform("sum")
    return pairs.assign(fits_row=fitting.to_numpy() == len(QUANTITIES))


def _causes(numbers: pd.DataFrame, summary: pd.DataFrame) -> pd.DataFrame:
    """A cause's scenario agrees with all of the row, and closes at least half of this gap.

    Without the second condition, fresh random numbers alone would explain a z of 3.1.
    """
    pairs = probed(numbers, summary[summary["cause"] != ""])
    pairs = pairs[pairs["fits_row"] & (pairs["z_other"].abs() <= pairs["z"].abs() / 2)]
    cause = pairs["probe"].map(summary.groupby("scenario")["cause"].first())
    return _evidence(pairs, cause, "{probe} gives {reproduced_other:.4g} (z = {z_other:.1f})")


def _impossible_rates(numbers: pd.DataFrame) -> pd.DataFrame:
    """With the same bias, a larger sample cannot reject less often. Both published and ours are far
    above the nominal level there, so this is the test's power against that bias."""
    published = published_numbers()
    bias = published[published["quantity"] == "delta"].rename(columns={"published": "bias"})
    rates = published[published["quantity"].str.startswith("reject")]
    rates = rates.merge(bias[[*KEYS, "bias"]])
    own = numbers.reset_index().merge(rates[[*KEYS, "quantity", "bias"]]).set_index("index")
    pairs = _paired(own, rates, [key for key in KEYS if key != "n"])
    pairs = pairs[
        (pairs["n_other"] < pairs["n"])
        & (pairs["bias_other"] <= pairs["bias"])
        & (pairs["published_other"] > 50)
        & (pairs["reproduced"] > pairs["published_other"])
        & (_z(pairs["published_other"], PAPER_REPLICATES, pairs, rounded=2) > LIMIT)
    ]
    return _evidence(pairs, IMPOSSIBLE_RATE, "it prints {published_other:g} at n = {n_other}")


def _printed_twice(numbers: pd.DataFrame) -> pd.DataFrame:
    """Tables share cells; and with no censoring, both methods estimate C by the same formula."""
    same = (numbers["censoring_pct"] == 0) & ~numbers["quantity"].str.startswith("reject")
    numbers = numbers.assign(method=numbers["method"].mask(same, ""))
    pairs = _paired(numbers, numbers, _CELL)
    apart = _z(pairs["published_other"], PAPER_REPLICATES, pairs, rounded=2).abs() > LIMIT
    pairs = pairs[apart & agrees(pairs["z_other"])]
    return _evidence(pairs, PRINTED_TWICE, "Table {table_other} prints {published_other:g}")
