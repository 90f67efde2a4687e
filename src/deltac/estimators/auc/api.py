"""`auc` and `compare_auc`: check the sample, estimate, and name what cannot be estimated."""

import math
from typing import Literal

from numpy.typing import ArrayLike

from deltac.errors import NoVarianceError
from deltac.estimators.auc.methods import METHODS, estimate
from deltac.estimators.auc.results import Auc, AucComparison
from deltac.estimators.auc.sample import Design, Sample, read_sample
from deltac.estimators.inference import clearly_below_half, require_testable, warn_of_direction
from deltac.estimators.inputs import check_choice

_DIRECTION = "A higher score must mean disease; negate one that points the other way."


def auc(
    truth: ArrayLike,
    score: ArrayLike,
    cluster: ArrayLike | None = None,
    probability: ArrayLike | None = None,
    method: str = "cluster_jackknife",
    *,
    strata: ArrayLike | None = None,
    covariates: ArrayLike | None = None,
    complete_case: bool = False,
    truth_value: object = None,
    nan_policy: Literal["raise", "omit"] = "raise",
) -> Auc:
    """The AUC of a score when units come in clusters and only some clusters are verified.

    Â = Σ w_i D_ik F̂(T_ik) / W₁, where w_i is 1 over cluster i's probability of being verified and
    F̂ is the weighted mid-distribution of the healthy results. A higher score means disease, a tie
    counts half, and pairs within a cluster count.

    Args:
        truth: For each unit, 1 or True if diseased, 0 or False if healthy, missing if unverified.
        score: Each unit's test result.
        cluster: Each unit's cluster. Without it, every unit is its own.
        probability: The known probability that the unit's cluster is verified.
        method: cluster_jackknife; cluster, Wu's variance, which is Obuchowski's without weights
            and DeLong's without clusters too; or independent, which ignores the clusters.
        strata: Estimate the probability as the share of verified clusters in each stratum.
        covariates: Estimate it by logistic regression on these, as units × variables.
        complete_case: Use the verified rows alone, unweighted. Beware of verification bias.
        truth_value: The value that marks disease, if `truth` has other codes than 0 and 1.
        nan_policy: "omit" leaves out the units that lack a value. Unverified units need no score
            and no probability.

    Raises:
        InputError: An argument cannot be used.
        NoVarianceError: Fewer than two verified clusters hold one of the classes.
    """
    design = Design(cluster, probability, strata, covariates, complete_case)
    sample = read_sample(truth, {"score": score}, design, truth_value, nan_policy)
    (result,), _ = _fit(sample, method)
    if clearly_below_half(result.auc, result.disjoint_pairs / 2):
        warn_of_direction("The AUC", result.auc, _DIRECTION)
    return result


def compare_auc(
    truth: ArrayLike,
    x: ArrayLike,
    y: ArrayLike,
    cluster: ArrayLike | None = None,
    probability: ArrayLike | None = None,
    method: str = "cluster_jackknife",
    *,
    strata: ArrayLike | None = None,
    covariates: ArrayLike | None = None,
    complete_case: bool = False,
    truth_value: object = None,
    nan_policy: Literal["raise", "omit"] = "raise",
) -> AucComparison:
    """Test whether two scores of the same units have the same AUC. The arguments are `auc`'s."""
    design = Design(cluster, probability, strata, covariates, complete_case)
    sample = read_sample(truth, {"x": x, "y": y}, design, truth_value, nan_policy)
    aucs, (delta, se, df) = _fit(sample, method)
    result = AucComparison(delta, se, df, *aucs)
    require_testable(result.delta, result.se)
    for name, one in ("The AUC of x", result.x), ("The AUC of y", result.y):
        if clearly_below_half(one.auc, one.disjoint_pairs / 2):
            warn_of_direction(name, one.auc, _DIRECTION)
    return result


def _fit(sample: Sample, method: str) -> tuple[list[Auc], list[float]]:
    """Each score's AUC, and the value, se and df of the difference."""
    check_choice("method", method, METHODS)
    sizes = len(sample.sampling.verified), int(sample.sampling.verified.sum())
    sample = sample if METHODS[method].clustered else sample.unclustered()
    estimates, counts = estimate(*sample.verified_units(), METHODS[method], sample.sampling)
    diseased, healthy, disjoint_pairs = (
        int(count[0]) for count in (counts.diseased, counts.healthy, counts.disjoint_pairs)
    )
    numbers = [[float(field[0]) for field in each] for each in estimates]
    if any(math.isnan(se) for _, se, _ in numbers):
        raise NoVarianceError(
            f"Too few clusters for a variance: {diseased} verified with a diseased unit and "
            f"{healthy} with a healthy one. At least two of each are needed."
        )
    aucs = [Auc(value, se, df, method, *sizes, disjoint_pairs) for value, se, df in numbers]
    return aucs[: len(sample.scores)], numbers[-1]
