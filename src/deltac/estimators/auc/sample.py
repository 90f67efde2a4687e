"""Check a two-phase sample, and work out each cluster's probability of being verified."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from deltac.errors import BadValueError, InputError, option
from deltac.estimators import inputs
from deltac.estimators.arguments import Arguments, design_matrix, several
from deltac.estimators.arrays import Floats
from deltac.estimators.auc.placements import Units
from deltac.estimators.auc.sampling import Logistic, Stratified, Verification
from deltac.estimators.vocabulary import refuse_reversed


class TwoPhase(NamedTuple):
    """The arguments of `auc` that describe the sampling."""

    cluster: ArrayLike | None = None
    probability: ArrayLike | None = None
    strata: Any = None
    covariates: Any = None
    complete_case: bool = False


class Sample(NamedTuple):
    """Every array has an entry for each first-phase unit."""

    truth: Floats  # NaN if unverified
    scores: list[Floats]
    cluster: NDArray[np.intp]
    sampling: Verification
    missing: dict[str, int]  # rows left out, by column
    categories: dict[str, list[str]]  # levels, by covariate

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
    scores: Mapping[str, ArrayLike],
    design: TwoPhase,
    truth_value: object = None,
    nan_policy: str = "raise",
    called: Mapping[str, str] = {},
) -> Sample:
    """`called` gives the user's name for an argument."""
    ways = "probability", "strata", "covariates"
    if sum(getattr(design, way) is not None for way in ways) + design.complete_case > 1:
        choices = ", ".join(map(option, ways))
        raise InputError(f"Give only one of {choices} and {option('complete_case', True)}.")
    name = {role: called.get(role, role) for role in ("truth", "cluster", "probability")}
    columns = Arguments()
    if truth_value is None:
        refuse_reversed("truth", name["truth"], inputs.name_of(truth), {})
    status = inputs.as_indicator("truth", truth, truth_value, name["truth"]).astype(np.float64)
    unverified = np.isnan(columns.add(name["truth"], truth, status))
    results, pi = columns.scores(scores), None
    if design.probability is not None:
        pi = inputs.as_decimals(name["probability"], design.probability)
        why = "a probability must be above 0 and at most 1."
        columns.numbers(name["probability"], design.probability, pi, 1e-300, 1, why)
    else:
        _check_verification(design, int(unverified.sum()), len(status))
    columns.check_lengths()
    # Unverified rows count towards the first phase even without these values.
    columns.gaps = {k: g & ~unverified for k, g in columns.gaps.items() if (g & ~unverified).any()}

    cluster = None
    if design.cluster is not None:
        cluster = columns.labels(name["cluster"], design.cluster, identifiers=True)
    strata, covariates = design.strata, design.covariates
    if strata is not None:
        given = several("strata", strata, len(status))
        name["strata"], strata = ", ".join(given), columns.combined_labels(given)
    if covariates is not None:
        covariates = columns.covariates(several("covariates", covariates, len(status)))
    for argument, shape in columns.shapes.items():
        if len(shape) != 1:
            raise BadValueError(argument, f"must hold one value per unit, not shape {shape}.")
    used = columns.complete_rows(nan_policy)
    if design.complete_case:
        used = ~unverified if used is None else used & ~unverified
    rows = slice(None) if used is None else np.flatnonzero(used)
    status = status[rows]
    _require_both_classes(status)

    cluster, strata = (each and _of_rows(each, rows) for each in (cluster, strata))
    clusters = _Clusters(cluster, np.arange(len(unverified))[rows])
    verified = clusters.shared(name["truth"], status >= 0, "leaves a partly verified")
    sampling = Verification(np.ones(len(verified)), verified)
    if strata is not None:
        sampling = Stratified.fit(
            verified, clusters.shared(name["strata"], strata.codes), strata.labels
        )
    elif pi is not None:
        pi = np.where(unverified & np.isnan(pi), 1.0, pi) if unverified.any() else pi
        sampling = Verification(clusters.shared(name["probability"], pi[rows]), verified)
    elif covariates is not None and not verified.all():
        shared = {
            key: each._replace(values=clusters.shared(key, each.values[rows]))
            for key, each in covariates.items()
        }
        sampling = Logistic.fit(verified, design_matrix(shared)[1].T)
    codes = np.arange(len(status)) if cluster is None else cluster.codes
    missing = {key: int(gaps.sum()) for key, gaps in columns.gaps.items()}
    results = [result[rows] for result in results]
    return Sample(status, results, codes, sampling, missing, columns.categories(used))


def _of_rows(labelled: inputs.Labelled, rows: Any) -> inputs.Labelled:
    """With the labels that are left numbered 0, 1, 2, … again."""
    if isinstance(rows, slice):
        return labelled
    used, codes = np.unique(labelled.codes[rows], return_inverse=True)
    return inputs.Labelled(codes, labelled.labels[used])


def _check_verification(design: TwoPhase, unverified: int, rows: int) -> None:
    """Without known probabilities, unverified rows and a way to estimate them go together."""
    estimated = design.strata is not None or design.covariates is not None
    if estimated and not unverified:
        raise InputError(
            "Every row has a truth, so there is no probability to estimate. Keep the unverified "
            f"rows, with their truth missing; if there are none, drop {option('strata')} or "
            f"{option('covariates')}."
        )
    if unverified and not (estimated or design.complete_case):
        raise InputError(
            f"{unverified:,} of {rows:,} rows have no truth. If who was verified depended on the "
            "test result, an AUC of the verified rows alone is wrong: this is verification bias. "
            f"Say how they were chosen, with {option('probability')}, {option('strata')} or "
            f"{option('covariates')}, or ask for that AUC with {option('complete_case', True)}."
        )


def _require_both_classes(status: Floats) -> None:
    for value, name in (1, "diseased"), (0, "healthy"):
        if not (status == value).any():
            raise InputError(f"No verified row is {name}; an AUC needs both classes.")


class _Clusters(NamedTuple):
    cluster: inputs.Labelled | None
    positions: NDArray[np.intp]  # of the units, in the input

    def shared(self, argument: str, values: NDArray[Any], fault: str = "varies within") -> Any:
        """Each cluster's one value."""
        if self.cluster is None:
            return values
        codes, labels = self.cluster
        shared = np.empty(len(labels), values.dtype)
        shared[codes[::-1]] = values[::-1]
        if (odd := shared[codes] != values).any():
            unit = odd.argmax()
            problem = (
                f"{fault} cluster {inputs.shown_value(labels[codes[unit]])}. Clusters are sampled "
                "whole, so their rows must agree."
            )
            raise BadValueError(argument, problem, (int(self.positions[unit]),))
        return shared
