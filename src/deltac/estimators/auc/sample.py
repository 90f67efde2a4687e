"""Check a two-phase sample, and work out each cluster's probability of being verified."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from deltac.errors import BadValueError, InputError
from deltac.estimators import inputs
from deltac.estimators.arrays import Floats
from deltac.estimators.auc.placements import Units
from deltac.estimators.auc.sampling import Known, Logistic, Stratified

MAX_COVARIATES = 100


class Design(NamedTuple):
    """The arguments of `auc` that describe the sampling."""

    cluster: ArrayLike | None = None
    probability: ArrayLike | None = None
    strata: ArrayLike | None = None
    covariates: ArrayLike | None = None
    complete_case: bool = False


class Sample(NamedTuple):
    """Every array has an entry for each first-phase unit."""

    truth: Floats  # NaN if unverified
    scores: list[Floats]
    cluster: NDArray[np.intp]
    sampling: Known

    def unclustered(self) -> "Sample":
        each_alone = np.arange(len(self.truth))
        return self._replace(cluster=each_alone, sampling=self.sampling.by_unit(self.cluster))

    def verified_units(self) -> tuple[Units, list[Floats]]:
        """As a batch of one."""
        kept = slice(None) if self.sampling.verified.all() else np.flatnonzero(self.truth >= 0)
        cluster, probability = self.cluster[kept], self.sampling.probability
        units = Units(
            (self.truth[kept] == 1)[None],
            cluster.astype(np.uint32)[None],
            1 / probability[cluster][None],
            len(probability),
        )
        return units, [score[kept][None] for score in self.scores]


def read_sample(
    truth: ArrayLike,
    scores: dict[str, ArrayLike],
    design: Design,
    truth_value: object = None,
    nan_policy: str = "raise",
) -> Sample:
    inputs.check_choice("nan_policy", nan_policy, ("raise", "omit"))
    columns, labels = _columns(scores, design)
    status = inputs.as_indicator("truth", truth, truth_value).astype(np.float64)
    inputs.check_lengths({"truth": status, **columns})
    for name, column in {"truth": status, **columns}.items():
        if column.ndim != 1:
            raise InputError(f"{name} must hold one value per unit, not shape {column.shape}.")
        inputs.refuse_any(name, np.isinf(column), column, "not finite.")

    unverified = np.isnan(status)
    for name in {*scores, "probability"} & columns.keys():
        if unverified.any():  # they count towards the first phase even without these values
            columns[name] = np.where(unverified & np.isnan(columns[name]), 1.0, columns[name])
    if "probability" in columns:
        pi, why = columns["probability"], "a probability must be above 0 and at most 1."
        inputs.refuse_any("probability", (pi <= 0) | (pi > 1), pi, why)
    else:
        _check_verification(design, int(unverified.sum()), len(status))

    rows = np.flatnonzero(~inputs.find_missing(columns, nan_policy))
    if design.complete_case:
        rows = rows[~unverified[rows]]
    if len(rows) < len(status):
        status, columns = status[rows], {name: column[rows] for name, column in columns.items()}
        for name in labels:  # number the labels that are left 0, 1, 2, … again
            used, columns[name] = np.unique(columns[name], return_inverse=True)
            labels[name] = labels[name][used.astype(np.intp)]
    _require_both_classes(status)

    cluster = columns["cluster"].astype(np.intp) if "cluster" in columns else np.arange(len(rows))
    sampling = _sampling(status, cluster, columns, labels, rows)
    return Sample(status, [columns[name] for name in scores], cluster, sampling)


def _columns(
    scores: dict[str, ArrayLike], design: Design
) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    """Numbers, or codes for labels, with NaN for what is missing; and what the codes stand for."""
    ways = [
        way for way in ("probability", "strata", "covariates") if getattr(design, way) is not None
    ]
    if len(ways) + design.complete_case > 1:
        raise InputError(
            "Give only one of probability=, strata=, covariates= and complete_case=True."
        )
    numbers = dict(scores)
    if design.probability is not None:
        numbers["probability"] = design.probability
    if design.covariates is not None:
        table = inputs.as_numbers("covariates", design.covariates)
        table = table if table.ndim == 2 else table[:, None]
        if table.shape[1] > MAX_COVARIATES:
            raise InputError(f"covariates must be units × at most {MAX_COVARIATES} variables.")
        numbers |= {f"covariates[{k}]": column for k, column in enumerate(table.T)}
    columns: dict[str, Any] = {
        name: inputs.as_numbers(name, values) for name, values in numbers.items()
    }
    labels = {}
    for name, values in ("cluster", design.cluster), ("strata", design.strata):
        if values is not None:
            codes, labels[name] = inputs.factorize(inputs.as_array(name, values))
            columns[name] = np.where(codes < 0, np.nan, codes) if (codes < 0).any() else codes
    return columns, labels


def _check_verification(design: Design, unverified: int, rows: int) -> None:
    """Without known probabilities, unverified rows and a way to estimate them go together."""
    estimated = design.strata is not None or design.covariates is not None
    if estimated and not unverified:
        raise InputError(
            "Every row has a truth, so there is no probability to estimate. Keep the unverified "
            "rows, with their truth missing; if there are none, drop strata= or covariates=."
        )
    if unverified and not (estimated or design.complete_case):
        raise InputError(
            f"{unverified:,} of {rows:,} rows have no truth. If who was verified depended on the "
            "test result, an AUC of the verified rows alone is wrong: this is verification bias. "
            "Say how they were chosen, with probability=, strata= or covariates=, or ask for that "
            "AUC with complete_case=True."
        )


def _require_both_classes(status: Floats) -> None:
    for value, name in (1, "diseased"), (0, "healthy"):
        if not (status == value).any():
            raise InputError(f"No verified row is {name}; an AUC needs both classes.")


def _sampling(
    status: Floats,
    cluster: NDArray[np.intp],
    columns: dict[str, Any],
    labels: dict[str, NDArray[Any]],
    rows: NDArray[np.intp],
) -> Known:
    def per_cluster(
        argument: str, values: NDArray[Any], fault: str = "varies within"
    ) -> NDArray[Any]:
        if "cluster" not in columns:
            return values
        shared = np.empty(len(labels["cluster"]), values.dtype)
        shared[cluster[::-1]] = values[::-1]
        if (odd := shared[cluster] != values).any():
            unit = odd.argmax()
            label = inputs.shown_value(labels["cluster"][cluster[unit]])
            problem = (
                f"{fault} cluster {label}. Clusters are sampled whole, so their rows must agree."
            )
            raise BadValueError(argument, (int(rows[unit]),), problem)
        return shared

    verified = per_cluster("truth", status >= 0, "leaves a partly verified")
    if "strata" in columns:
        stratum = per_cluster("strata", columns["strata"].astype(np.intp))
        return Stratified.fit(verified, stratum, labels["strata"])
    if "probability" in columns:
        return Known(per_cluster("probability", columns["probability"]), verified)
    covariates = [per_cluster(name, columns[name]) for name in columns if name.startswith("cov")]
    if covariates and not verified.all():
        return Logistic.fit(verified, np.column_stack(covariates))
    return Known(np.ones(len(verified)), verified)
