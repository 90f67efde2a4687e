"""A scenario's summary, with what its tables, figures and findings all need to say of each row."""

from collections.abc import Iterable
from functools import cached_property

import pandas as pd

from deltac.reporting import words
from deltac.reporting.design import (
    HORIZON,
    LAW,
    LEVEL,
    MEASURE,
    MODEL,
    PLANNED,
    RESOLUTION,
    SIZE,
    TARGET,
    design_of,
    is_clustered,
    span_of,
    subject_of,
)

LEVEL_BAND = (3.5, 6.5)  # percent rejected at a nominal 5% that counts as holding the level
COVERAGE_BAND = (93.0, 97.0)
MOST_UNSEEN_PCT = 5.0
MOST_FAILED_PCT = 5.0  # past this, the replicates that are left are no fair sample
UNREACHED = (
    f"Follow-up did not reach the estimand: on average, over {MOST_UNSEEN_PCT:g}% of its pairs lie "
    "beyond the last usable event, where no method can see them."
)
_SWITCHES = {
    "refit_cox": "Cox models refitted in the perturbation",
    "lagged_hazard": "censoring hazard lagged as in survC1",
}


def having(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    return rows[rows[column].notna()]


def count_cells(rows: pd.DataFrame) -> int:
    return len(rows.drop_duplicates(["scenario", "cell", LAW]))


def failure_note(rows: pd.DataFrame) -> str:
    """To follow a method's name wherever these rows' numbers stand. Empty if none failed."""
    if not (worst := rows["failed_pct"].max()) > 0:
        return ""
    extent = "up to " if rows["failed_pct"].nunique() > 1 and 1 <= worst <= 99 else ""
    return f" ({extent}{words.share(worst)} failed)"


class Results:
    """`rows` is the summary, with these columns added.

    span, subject: the estimand's time, and whose measure it is, in words.
    is_pair: whether the target is one score less another. is_harrell: whether it is Harrell's C.
    unreached: whether follow-up fell short of the estimand. failed_pct: the share that failed.
    rate: type_i_pct if the null holds, and otherwise power_pct.

    `asked`, `phrases`, `texts` and `stated` have the same rows, and that part of each `Setting`.
    """

    def __init__(self, summary: pd.DataFrame) -> None:
        rows = summary.reset_index(drop=True).copy()
        records = rows.to_dict("records")
        self.name: str = records[0]["scenario"]
        self.first, self.is_clustered = records[0], is_clustered(records[0])
        designs = [design_of(row) for row in records]
        self.headings = {name: each.heading for own in designs for name, each in own.items()}
        self.asked, self.phrases, self.texts, self.stated = (
            pd.DataFrame(
                [{name: getattr(each, part) for name, each in own.items()} for own in designs],
                dtype=object,
            )
            for part in ("asked", "phrase", "text", "stated")
        )
        null = rows["null_holds"]
        added = {
            "span": [span_of(row) for row in records],
            "subject": [subject_of(row) for row in records],
            "is_pair": rows[TARGET].str.contains(" - "),
            "is_harrell": rows["built_in_method"].str.startswith("harrell"),
            # The null of a period test is about the time that was followed.
            "unreached": (rows["unseen_pct"] > MOST_UNSEEN_PCT) & (rows["tests"] != "periods"),
            "failed_pct": 100 * rows["failed"] / rows["replicates"],
        }
        for ending in "", "_mcse":
            added[f"type_i_pct{ending}"] = rows[f"reject_5_pct{ending}"].where(null)
            added[f"rate{ending}"] = rows[f"reject_5_pct{ending}"].where(
                null, rows[f"power_pct{ending}"]
            )
        self.rows = rows.assign(**added)
        self.method_labels = dict(zip(rows["method"], rows["method_label"], strict=True))

    @property
    def is_probe(self) -> bool:
        """Whether it only tries another reading of a paper."""
        return bool(self.first["cause"] or self.first["hypothesis"])

    @cached_property
    def factors(self) -> list[str]:
        """The settings that the config varies."""
        return self.varying(self.asked)

    def factors_but(self, *names: str) -> list[str]:
        return [factor for factor in self.factors if factor not in names]

    def varying(self, part: pd.DataFrame) -> list[str]:
        """The settings that differ: a parameter within one model, and an option within one law."""

        def levels(name: str) -> int:
            owner = {"param": MODEL, "option": LAW}.get(name.partition("_")[0], "scenario")
            return part[name].groupby(self.rows[owner]).nunique().max()

        return [name for name in part if levels(name) > 1]

    def where(self, names: Iterable[str] | None = None) -> pd.Series:
        """Those settings of each row; by default, enough to find it but for its method."""
        chosen = self.phrases[self.factors if names is None else list(names)]
        texts = [", ".join(filter(words.known, row)) for row in chosen.to_numpy()]
        return pd.Series(texts, self.rows.index, "str")

    @cached_property
    def analysis(self) -> pd.Series:
        """Each row's method, with those parts of the estimand that vary."""
        parts = self.where(name for name in (MEASURE, TARGET, HORIZON) if name in self.factors)
        parts = parts.mask(self.rows["own_horizon"] & (parts == ""), "its own horizon")
        return self.rows["method_label"] + (" (" + parts + ")").where(parts != "", "")

    @property
    def rate_name(self) -> str:
        """A rate is a type I error only where the null holds."""
        null = having(self.rows, "rate")["null_holds"]
        return "Type I error" if null.all() else "Type I error or power" if null.any() else "Power"

    def estimand_of(self, rows: pd.DataFrame) -> str:
        """What these rows' bias and coverage are about."""
        measures = self.texts.loc[rows.index, MEASURE] if MEASURE in self.texts else ["AUC"]
        spans = words.listed(rows["span"], "or")
        is_few = len(set(measures)) <= 2
        measure = f"the {words.listed(measures, 'or')}" if is_few else "each measure"
        lone, pairs = rows[~rows["is_pair"]], rows[rows["is_pair"]]
        parts = [f"{measure} of {words.listed(lone['subject'], 'or')} {spans}"] * (len(lone) > 0)
        if len(pairs):
            what = "it" if parts else f"{measure} {spans}"
            parts.append(f"the difference, {words.listed(pairs['subject'], 'or')}, in {what}")
        return ", and ".join(part.strip() for part in parts)

    @property
    def estimand(self) -> str:
        rows, text = self.rows, self.estimand_of(self.rows)
        if (~rows["is_pair"] & rows["true_delta"].notna()).any():
            text += " for bias and coverage, and its difference from test Y's for rejections"
        if (rows["is_harrell"] & (rows["horizon_rule"] == "auto")).any():
            text += "; for Harrell's C, the automatic horizon is the last event"
        if own := words.listed(rows.loc[rows["own_horizon"], "method_label"]):
            text += f"; for {own}, up to the method's own horizon"
        if (rows["tests"] == "periods").any():
            text += "; for a period test, that difference early, midway and late in follow-up"
        if rows[PLANNED].notna().any():
            text += "; each estimate is moved from the cohort's own difference to the planned one"
        return f"Estimand: {text}."

    def shared(self, parameters: bool = True) -> str:
        """What all the cells have in common, with or without the models' parameters."""
        varying, parts = self.varying(self.texts), []

        def common(owner: str, prefix: str) -> dict[str, str]:
            """The unvaried parameters or options of each model or law."""
            names = [name for name in self.texts if name.startswith(prefix) and name not in varying]
            stated = self.stated[names].where(self.texts[names] != "").astype("str")
            firsts = stated.groupby(self.phrases[owner], sort=False).first()
            return {str(name): ", ".join(row.dropna()) for name, row in firsts.iterrows()}

        for model, given in common(MODEL, "param_").items():
            if parameters or MODEL not in varying:
                parts.append(model + (f" ({given})" if given and parameters else ""))
        for law, options in {} if self.is_clustered else common(LAW, "option_").items():
            if LAW not in varying:
                parts.append(law + (options and f" ({options})"))
            elif options and parameters:
                parts.append(f"{options} where there is {law}")
        applies = {
            LEVEL: self.first[LAW] != "none" or self.first["own_censoring_pct"] > 0,
            SIZE: True,
            RESOLUTION: words.known(self.first[RESOLUTION]),
            PLANNED: words.known(self.first[PLANNED]),
        }
        parts += [self.stated[k][0] for k, holds in applies.items() if holds and k not in varying]
        if self.first["orientation"] == "sample":
            parts.append("each score turned so that its C is at least 0.5")
        if parameters:
            parts += [text for name, text in _SWITCHES.items() if self.rows[name].any()]
        parts.append(words.counted(self.first["replicates"], "replicate"))
        return "; ".join(parts)
