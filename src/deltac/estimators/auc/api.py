"""`auc` and `compare_auc`: check the sample, estimate, and name what cannot be estimated."""

from typing import Any, Literal

from numpy.typing import ArrayLike

from deltac.estimators.auc.asking import direction_advice, read_request, require_result
from deltac.estimators.auc.reading import TwoPhase, read_sample
from deltac.estimators.auc.results import Auc, AucComparison
from deltac.estimators.auc.sample import Sample
from deltac.estimators.direction import Higher, warn
from deltac.estimators.fit import Fit
from deltac.estimators.inference import require_testable
from deltac.estimators.uncertainty import singles


def auc(
    truth: ArrayLike,
    score: ArrayLike,
    cluster: ArrayLike | None = None,
    probability: ArrayLike | None = None,
    method: str = "cluster_jackknife",
    *,
    strata: Any = None,
    covariates: Any = None,
    complete_case: bool = False,
    higher: Higher = "disease",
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
            Several columns may come as a DataFrame.
        covariates: Estimate it by logistic regression on these, as units × variables.
        complete_case: Use the verified rows alone, unweighted. Beware of verification bias.
        higher: What a higher score means: "disease" or "health".
        truth_value: The value that marks disease, if `truth` has other codes than 0 and 1.
        nan_policy: "omit" leaves out the units that lack a value. Unverified units need no score
            and no probability.

    Raises:
        InputError: An argument cannot be used.
        NoVarianceError: Fewer than two verified clusters hold one of the classes.

    Examples:
        >>> deltac.auc([1, 1, 1, 0, 0], [4, 5, 2, 3, 1]).auc
        0.8333333333333334

    References:
        DeLong ER, DeLong DM, Clarke-Pearson DL. Biometrics 1988;44:837–845.
        Obuchowski NA. Biometrics 1997;53:567–578.
        Wu Y. J Biopharm Stat 2021, doi:10.1080/10543406.2021.2009501.
    """
    design = TwoPhase(cluster, probability, strata, covariates, complete_case)
    sample = read_sample(truth, {"score": score}, design, truth_value, nan_policy, higher)
    _, (result,), advice = _fit(sample, method)
    warn(advice)
    return result


def compare_auc(
    truth: ArrayLike,
    x: ArrayLike,
    y: ArrayLike,
    cluster: ArrayLike | None = None,
    probability: ArrayLike | None = None,
    method: str = "cluster_jackknife",
    *,
    strata: Any = None,
    covariates: Any = None,
    complete_case: bool = False,
    higher: Higher = "disease",
    truth_value: object = None,
    nan_policy: Literal["raise", "omit"] = "raise",
) -> AucComparison:
    """Test whether two scores of the same units have the same AUC.

    The arguments are `auc`'s; `higher` may be a pair, for x and y.

    Examples:
        >>> d = pd.read_csv("examples/simulated_screening.csv")
        >>> r = deltac.compare_auc(d.disease, d.test_a, d.test_b, d.patient, d.probability)
        >>> print(f"{r.delta:.3f}, p = {r.pvalue:.2f}")
        0.046, p = 0.41
    """
    design = TwoPhase(cluster, probability, strata, covariates, complete_case)
    sample = read_sample(truth, {"x": x, "y": y}, design, truth_value, nan_policy, higher)
    fit, (first, second), advice = _fit(sample, method)
    se, df = fit.se_and_df([(0, 1)])[:, 0].tolist()
    require_testable(first.auc - second.auc, se)
    warn(advice)
    return AucComparison(first.auc - second.auc, se, df, 1.0, first, second)


def _fit(sample: Sample, method: str) -> tuple[Fit, list[Auc], list[str]]:
    sample, request = read_request(sample, method)
    fit = request.measures[0].fit_diagnosis(sample, request)
    se, df = fit.se_and_df(singles(len(fit.estimates)))
    require_result(sample, se.max())
    aucs = [
        Auc(*numbers, method, *sample.clusters, int(fit.trials[0]))
        for numbers in zip(fit.estimates[:, 0].tolist(), se.tolist(), df.tolist(), strict=True)
    ]
    return fit, aucs, direction_advice(sample, request, [fit])
