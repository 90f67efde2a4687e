"""Log-rank tests of whether censoring, or entry, goes with a score. The weights assume not."""

from collections.abc import Sequence

import numpy as np

from deltac.estimators.arrays import Flags, Floats, Indices
from deltac.estimators.survival import ranks
from deltac.estimators.survival.censoring.cox import CoxCensoring
from deltac.estimators.survival.cohort import CENSORED, EVENT, Cohort
from deltac.estimators.survival.cox import slope_and_information, standardised
from deltac.estimators.survival.episodes import last_rows
from deltac.estimators.survival.prepared import Prepared
from deltac.estimators.survival.risk_sets import RiskSets
from deltac.estimators.survival.timeline import Timeline, arrange

_CLEAR_Z, _NOTABLE_EFFECT = 3.3, 0.1  # p < 0.001, and 10% more hazard per SD of a score's rank


def related_to_censoring(prepared: Prepared, until: float) -> list[bool]:
    """For each score, beyond what the model of censoring already holds."""
    fitted, cohort = prepared.censoring_by_curve, prepared.cohort
    line = fitted.timeline
    left = line.censored & (line.time < until) & line.arranged(last_rows(cohort))
    model = (fitted.z, fitted.coefficients) if isinstance(fitted, CoxCensoring) else None
    return _clear_trends(line, left, prepared.scores_at(until), cohort.cluster, model)


def related_to_entry(cohort: Cohort, scores: Sequence[Floats], until: float) -> list[bool]:
    """Late entrants are survivors, so a plain correlation would mislead. Run backwards in time,
    a subject is at risk from their exit and fails at their entry, whatever their score."""
    assert cohort.entry is not None
    end, late = cohort.time.max(), cohort.entry >= cohort.time.min()
    backwards = Cohort(
        time=end - cohort.entry,
        status=np.where(late & (cohort.entry < until), EVENT, CENSORED).astype(np.uint8),
        weight=cohort.weight,
        entry=end - cohort.time,
    )
    line = arrange(backwards, cohort.stratum)
    return _clear_trends(line, line.event, scores, cohort.cluster, None)


def _clear_trends(
    line: Timeline,
    failed: Flags,
    scores: Sequence[Floats],
    cluster: Indices | None,
    model: tuple[Floats, Floats] | None,
) -> list[bool]:
    """The score test for adding each score's rank to a Cox `model`: covariates and coefficients."""
    if not failed.any():
        return [False] * len(scores)
    sets, related = RiskSets.of(line, failed, efron=False), []
    typical_weight = np.square(sets.failures).sum() / sets.failures.sum()
    group = line.of_stratum(np.arange(len(line.strata) - 1, dtype=np.uint32))[None]
    covariates, coefficients = model or (np.empty((0, group.size)), np.empty((1, 0)))
    risk = line.weight * np.exp(coefficients @ covariates)
    for score in scores:
        rank = ranks.rank(line.arranged(score), group)
        top = line.of_stratum(np.maximum.reduceat(rank, line.strata[:-1], axis=1))
        x = np.vstack([covariates, standardised(((rank + 0.5) / (top + 1))[None])[0][0]])
        beta = np.append(coefficients, 0.0)[None]
        _, (information,) = slope_and_information(sets, x[None], beta, np.arange(1))
        explained = np.linalg.lstsq(information[:-1, :-1], information[:-1, -1])[0]
        own = (x[-1] - explained @ covariates)[None]
        residuals = line.weight[failed] * (
            own[failed] - sets.sums(risk * own)[failed] / sets.sums(risk)[failed]
        )
        if cluster is not None:
            residuals = np.bincount(line.arranged(cluster)[failed], residuals)
        # The second variance allows for clusters and a few heavy weights.
        unexplained = information[-1, -1] - explained @ information[:-1, -1]
        variance = max(typical_weight * unexplained, residuals @ residuals)
        slope, least = abs(residuals.sum()), _NOTABLE_EFFECT * information[-1, -1]
        related.append(bool(slope**2 > _CLEAR_Z**2 * variance and slope > least > 0))
    return related
