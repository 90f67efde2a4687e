"""`evaluate_auc`: how well diagnostic tests, or predicted probabilities, match the truth."""

from typing import Any

from deltac.errors import InputError, option
from deltac.estimators.auc.asking import read_request
from deltac.estimators.auc.reading import TwoPhase, read_sample
from deltac.estimators.direction import Higher, warn
from deltac.evaluation.analysis import TIMELESS, Analysis
from deltac.evaluation.data import Data, Names, listed, named
from deltac.evaluation.evaluation import Evaluation
from deltac.evaluation.sources.diagnosed import Diagnosed
from deltac.evaluation.sources.imputed import Imputed
from deltac.evaluation.stacks import completed_copies


def evaluate_auc(
    data: Any,
    truth: str,
    scores: Any,
    *,
    cluster: str | None = None,
    probability: str | None = None,
    strata: Names | None = None,
    covariates: Names | None = None,
    complete_case: bool = False,
    method: str = "cluster_jackknife",
    measure: Names = "auc",
    threshold: float | None = None,
    by: str | None = None,
    imputation: str | None = None,
    higher: Higher = "disease",
    truth_value: object = None,
    level: float = 0.95,
    nan_policy: str = "raise",
    missing: Any = (),
) -> Evaluation:
    """Estimate and compare any number of tests. The arguments are `auc`'s, as column names.

    `measure`, `threshold`, `by`, `imputation` and `missing` are as for `evaluate`. There is no C
    index, and a measure of risk needs scores that are probabilities of disease.

    Examples:
        >>> d = pd.read_csv("examples/simulated_screening.csv")
        >>> ev = deltac.evaluate_auc(d, "disease", "test_a", cluster="patient", strata="stratum")
        >>> ev.accuracy(1.0)[["measure", "estimate", "low", "high"]].round(2)
               measure  estimate   low  high
        0  sensitivity      0.53  0.32  0.72
        1  specificity      0.83  0.74  0.90
        2          ppv      0.60  0.47  0.72
        3          npv      0.79  0.56  0.91
    """
    table, columns = (
        Data(data, missing=missing),
        TwoPhase(cluster, probability, strata, covariates, complete_case),
    )
    if not (given := named(scores)):
        raise InputError(f"{option('scores')} names no column.")
    in_use = [truth, *(each for each in given.values() if isinstance(each, str))]
    in_use += [
        name
        for each in (cluster, probability, strata, covariates, by)
        for name in listed(each, "strata")
    ]
    (copies, left_out), sources = completed_copies(table, imputation, in_use), []
    called: Any = {"truth": truth, "cluster": cluster, "probability": probability, "by": by}
    for each in copies:
        with each.naming_rows():
            design = TwoPhase(
                each.optional(cluster),
                None if probability is None else each.numbers(probability),
                each.groups(strata, "strata"),
                each.covariates(covariates, "covariates"),
                complete_case,
            )
            results, groups = each.scores(scores), None if by is None else each.labelled(by)
            status, positive = each.indicator("truth", truth, truth_value)
            sample = read_sample(
                status, results, design, positive, nan_policy, higher, called, groups
            )
        # Curves and cut-offs come later, when the caller's arrays may differ.
        sample.predictions = {name: score.copy() for name, score in sample.predictions.items()}
        sample, request = read_request(sample, method, measure, level, threshold)
        sources.append(Diagnosed(sample, columns, by, len(status)))
    analysis = Analysis(Imputed.of(sources, imputation, left_out), request, [TIMELESS])
    evaluation = Evaluation(analysis, [table.path], table.levels(scores))
    warn(evaluation.advice)
    return evaluation
