"""Check a two-phase sample, and work out each cluster's probability of being verified."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from deltac.errors import BadValueError, InputError, option
from deltac.estimators import inputs
from deltac.estimators.arguments import Arguments, Covariate, several
from deltac.estimators.auc.sample import Sample, require_both_classes
from deltac.estimators.auc.sampling import Logistic, Stratified, Verification
from deltac.estimators.curves import Curves
from deltac.estimators.design_matrix import design_matrix
from deltac.estimators.direction import DISEASE_WORDS, Directions, Higher
from deltac.estimators.vocabulary import refuse_reversed


class TwoPhase(NamedTuple):
    """The arguments of `auc` that describe the sampling."""

    cluster: ArrayLike | None = None
    probability: ArrayLike | None = None
    strata: Any = None
    covariates: Any = None
    complete_case: bool = False


def read_sample(
    truth: ArrayLike,
    scores: Mapping[str, ArrayLike],
    design: TwoPhase,
    truth_value: object = None,
    nan_policy: str = "raise",
    higher: Higher = "disease",
    called: Mapping[str, str] = {},
    by: Any = None,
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
    columns.forgive(unverified)

    cluster = None
    if design.cluster is not None:
        cluster = columns.labels(name["cluster"], design.cluster, identifiers=True)
    strata, covariates = design.strata, design.covariates
    if strata is not None:
        given = several("strata", strata, len(status))
        name["strata"], strata = ", ".join(given), columns.combined_labels(given)
    if covariates is not None:
        covariates = columns.covariates(several("covariates", covariates, len(status)))
    subgroup = None if by is None else Covariate(*columns.levels(called["by"], by))
    if any(isinstance(each, Curves) for each in results.values()):
        raise InputError("Curves need follow-up times. See deltac.evaluate.")
    columns.check_lengths()
    for argument, shape in columns.shapes.items():
        if len(shape) != 1:
            raise BadValueError(argument, f"must hold one value per unit, not shape {shape}.")
    used = columns.complete_rows(nan_policy)
    if design.complete_case:
        used = ~unverified if used is None else used & ~unverified
    rows = slice(None) if used is None else np.flatnonzero(used)
    status = status[rows]
    require_both_classes(status)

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
    directions = Directions.read(higher, list(results), DISEASE_WORDS)
    return Sample(
        status,
        directions.as_risks({key: each[rows] for key, each in results.items()}),
        codes,
        sampling,
        directions,
        cluster is not None,
        any(getattr(design, way) is not None for way in ways),
        columns.missing(),
        columns.categories(used),
        subgroup and subgroup._replace(values=subgroup.values[rows]),
    )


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
