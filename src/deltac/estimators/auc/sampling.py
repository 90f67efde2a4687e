"""How clusters came to be verified: with known, stratum-wise or logistic probabilities.

Estimating the probabilities makes the AUC more precise. `adjust` carries that into any per-cluster
terms of a variance, by removing what the first-phase variables predict of them.
"""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from deltac.errors import InputError
from deltac.estimators.arrays import Flags, Floats
from deltac.estimators.logistic import fit_logistic, solve_information

_NEVER_VERIFIED = 1e-8


@dataclass(frozen=True)
class Verification:
    """With known probabilities. Every field has an entry for each first-phase cluster."""

    probability: Floats
    verified: Flags

    def adjust(self, terms: Floats) -> Floats:
        """Takes and gives replicates × clusters."""
        return terms

    def adjust_deletions(self, changes: Floats) -> Floats:
        """The same, for the jackknife's changes in the estimate."""
        return self.adjust(changes)

    def by_unit(self, cluster: NDArray[Any]) -> Self:
        """The same probabilities, as if each unit had been sampled on its own."""
        return replace(self, **{f.name: getattr(self, f.name)[cluster] for f in fields(self)})


@dataclass(frozen=True)
class Stratified(Verification):
    stratum: NDArray[np.intp]

    @classmethod
    def fit(cls, verified: Flags, stratum: NDArray[np.intp], labels: NDArray[Any]) -> Self:
        size, taken = np.bincount(stratum), np.bincount(stratum, verified)
        if (too_thin := taken < np.minimum(size, 2)).any():
            thin = too_thin.argmax()
            who = "nobody verified" if taken[thin] == 0 else "one verified cluster, so no variance"
            raise InputError(f"Stratum {labels[thin]} has {who}. Merge it with a similar stratum.")
        return cls((taken / size)[stratum], verified, stratum)

    def adjust(self, terms: Floats) -> Floats:
        """u_i − (V_i − π̂_h) ū_h, with v_h/(v_h − 1) on the second phase's share of the variance."""
        pi, u = self.probability, terms
        taken = np.bincount(self.stratum, self.verified)[self.stratum]
        mean = np.array([np.bincount(self.stratum, row)[self.stratum] for row in u]) / taken
        thin_stratum = pi + (1 - pi) * taken / np.maximum(taken - 1, 1)
        return np.sqrt(thin_stratum) * (u - self.verified * mean) + pi * mean


@dataclass(frozen=True)
class Logistic(Verification):
    design: Floats

    @classmethod
    def fit(cls, verified: Flags, covariates: Floats) -> Self:
        spread = covariates.std(axis=0)
        scaled = (covariates - covariates.mean(axis=0)) / np.where(spread > 0, spread, 1)
        design = np.column_stack([np.ones(len(verified)), scaled])
        probability = expit(design @ fit_logistic(design, verified))
        if probability.min() < _NEVER_VERIFIED:
            raise InputError(
                "The covariates single out clusters with no chance of being verified, and no "
                "weighting can stand in for those. Use fewer covariates, or strata."
            )
        return cls(probability, verified, design)

    def adjust(self, terms: Floats) -> Floats:
        """u_i − (V_i − π̂_i) x_iᵀ [Σ π̂(1 − π̂) x xᵀ]⁻¹ Σ u_j (1 − π̂_j) x_j."""
        pi, x = self.probability, self.design
        slope = _solve_information(x, pi, x.T @ (terms[0] * (1 - pi)))
        return terms - (self.verified - pi) * (x @ slope)

    def adjust_deletions(self, changes: Floats) -> Floats:
        """Both sums of `adjust` leave out cluster i: one Newton step of a fit without it.

        A cluster that helped to predict its own term would make small samples look too precise.
        """
        pi, x = self.probability, self.design
        own = changes * (1 - pi)
        solved = x @ _solve_information(x, pi, np.eye(x.shape[1]))
        reach = np.einsum("ij,ij->i", solved, x)
        others_share = np.maximum(1 - pi * (1 - pi) * reach, 1e-8)  # one minus the leverage
        predicted = (own @ x @ solved.T - reach * own) / others_share
        return changes - (self.verified - pi) * predicted


def _solve_information(x: Floats, pi: Floats, right: Floats) -> Floats:
    return solve_information(x, pi * (1 - pi), right)
