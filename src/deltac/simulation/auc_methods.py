"""The AUC study's methods: the library's estimators on a batch. Importing this loads numba."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from deltac.estimators.arrays import Floats
from deltac.estimators.auc.methods import DIAGNOSTIC_METHODS, KNOWN, AucErrors
from deltac.estimators.auc.placements import Units
from deltac.estimators.auc.verified import Verified
from deltac.estimators.fit import Fit
from deltac.estimators.measures import MEASURES
from deltac.estimators.measures.accuracy import accuracy
from deltac.estimators.scales import LOGIT
from deltac.simulation.cells import Columns
from deltac.simulation.fits import estimates_of
from deltac.simulation.kinds import Batch, Estimates
from deltac.simulation.targets import Target

_SCORES = ("x", "y")
_ACCURACIES = ("sensitivity", "specificity")


def estimate(
    batch: Batch, targets: Sequence[Target], variance: str, weighted: bool
) -> list[Estimates]:
    method, data = DIAGNOSTIC_METHODS[variance], batch.once("units", lambda: _verified_units(batch))
    weight = 1 / data["probability"] if weighted else np.isfinite(data["probability"]) * 1.0
    units = Units(data["diseased"], data["cluster"], weight, batch.cell.n)
    units = units if method.serves_designs else units.each_alone()
    errors = batch.once(
        (weighted, method.serves_designs),
        lambda: AucErrors.of(units, [data[score] for score in _SCORES], method),
    )._replace(method=method)
    any_df, trials = np.full((1, len(weight)), np.inf), errors.counts.disjoint_pairs
    fit, found = Fit(MEASURES["auc"], None, errors.estimates, errors, any_df, trials), []
    for target in targets:
        found.append(estimates_of(fit, target, _SCORES))
        if variance == "cluster_jackknife" and not target.second:
            covered = _accuracy_covered(units, data[target.first], batch.truth.values[target.first])
            found[-1] = found[-1]._replace(further=covered)
    return found


def _verified_units(batch: Batch) -> Columns:
    """Replicates × units, padded with units that are never verified."""
    data = batch.data
    verified = np.flatnonzero(data["verified"])
    per_row = np.bincount(data["row"][verified], minlength=data["row"][-1] + 1)
    filled = np.arange(max(per_row.max(), 1)) < per_row[:, None]
    padded = {}
    for name in "diseased", "cluster", "probability", "x", "y":
        padded[name] = np.full(
            filled.shape, np.inf if name == "probability" else 0, data[name].dtype
        )
        padded[name][filled] = data[name][verified]
    return padded | {"cluster": padded["cluster"].astype(np.uint32)}


def _accuracy_covered(units: Units, score: Floats, true_auc: float) -> Columns:
    """At the cut-off halfway between the classes' means, where both shares are truly equal."""
    cutoff = NormalDist().inv_cdf(true_auc) / 2**0.5
    truth, known, covered = NormalDist().cdf(cutoff), Verified(units, KNOWN), {}
    shares = (accuracy(known, score >= cutoff, name) for name in _ACCURACIES)
    fit = known.fit(MEASURES["auc"], shares, jackknife=True)
    for k, name in enumerate(_ACCURACIES):
        (error,) = fit.errors([(k,)])
        low, high = LOGIT.interval(fit.estimates[k], error.se, error.df, fit.trials[k], 0.95)
        covers = (low <= truth) & (truth <= high)
        covered[f"{name}_covered"] = np.where(np.isnan(low), np.nan, covers)
    return covered
