"""Weights exp(Λ̂(t−) r) from a Cox model of censoring, with r = exp(β̂ᵀz) and Breslow's Λ̂.

exp(Λ r) does not split into a factor for the time and one for the survivor, but each term
Λᵐ rᵐ/m! of its series does. All are positive, so nothing is lost to cancellation.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import pdtrc

from deltac.errors import FitError, option
from deltac.estimators.arrays import Flags, Floats
from deltac.estimators.once import once
from deltac.estimators.survival.censoring import Censoring, SeriesTerm, SumsByWeight
from deltac.estimators.survival.cox import fit_cox, standardised
from deltac.estimators.survival.risk_sets import RiskSets
from deltac.estimators.survival.sweeps import sums_before, sums_from
from deltac.estimators.survival.timeline import Timeline

_MODEL = "The model of censoring"
_PRECISION = 1e-11  # of the heaviest weight
_LARGEST_EXPONENT = 40.0


class CoxCensoring(Censoring):
    def __init__(
        self, timeline: Timeline, terms: list[str], covariates: Floats, efron: bool = False
    ) -> None:
        """For one cohort; `covariates` is terms × subjects, in the order of the input."""
        censorings = int(timeline.censored.sum())
        if censorings < 2 * len(terms) + 1:
            raise FitError(
                f"{_MODEL} cannot be fitted: {censorings} censorings are too few for {len(terms)} "
                f"terms. Name fewer {option('censoring_covariates')}, or none."
            )
        self._given = terms, covariates
        self.z = timeline.arranged(covariates - covariates.mean(axis=1, keepdims=True))
        self.sets = RiskSets.of(timeline, timeline.censored, efron)
        fit = fit_cox(self.sets, standardised(self.z[None]))
        fit.require(terms, _MODEL, "a censoring")
        self.coefficients, self.information = fit.coefficients, fit.information[0]
        self.risk = np.exp(np.einsum("ft,tn->fn", fit.coefficients, self.z))
        self.risk_total = self.sets.sums(timeline.weight * self.risk)
        self.steps = self.sets.mass / self.risk_total
        self.hazard = sums_before(timeline.block_start, self.steps, timeline.strata)
        super().__init__(timeline)

    @once
    def for_means(self) -> Censoring:
        """Where many are censored at one time, Breslow's weights add up to too little. That cancels
        in a share of pairs, but not in a mean over subjects, so those take Efron's rule."""
        line = self.timeline
        tied = (line.censored & (line.block_end - line.block_start > 1)).any()
        return CoxCensoring(line, *self._given, efron=True) if tied else self

    def _inverse(self) -> Floats:
        return np.exp(np.minimum(self.hazard * self.risk, 2 * _LARGEST_EXPONENT))

    def series(self, at: float | None, counted: Flags) -> Iterator[SeriesTerm]:
        line = self.timeline
        hazard = self._at_clock(self.hazard, at) * counted
        exponent = self._largest_exponent(hazard)
        # Those censored before any event has a weight are in no pair, and their r may be huge.
        least = hazard.min(where=hazard > 0, initial=np.inf)
        risk = self.risk * (self.hazard >= least)
        balance = np.sqrt(hazard.max() / risk.max()) if risk.any() else 1.0  # against overflow
        at_clock, of_survivor, power = np.ones(hazard.shape), line.weight, 0
        yield SeriesTerm(at_clock, of_survivor, power)
        while pdtrc(power, exponent) > _PRECISION:
            power += 1
            at_clock = at_clock * hazard * (power**-0.5 / balance)
            of_survivor = of_survivor * risk * (power**-0.5 * balance)
            yield SeriesTerm(at_clock, of_survivor, power)

    def at_time(self, at: float) -> tuple[Floats, Floats]:
        hazard = self._at_clock(self.hazard, at)
        self._largest_exponent(hazard)
        exponent = np.minimum(hazard * self.risk, 2 * _LARGEST_EXPONENT)
        return np.exp(exponent), exponent

    def _largest_exponent(self, at_clocks: Floats) -> float:
        line = self.timeline
        latest = line.of_stratum(np.maximum.reduceat(at_clocks, line.strata[:-1], axis=1))
        exponent = (np.minimum(self.hazard, latest) * self.risk).max()
        if exponent > _LARGEST_EXPONENT:
            raise FitError(
                f"{_MODEL} gives some subjects next to no chance of being followed as long as they "
                f"were. Set an earlier {option('horizon')}, or transform a covariate with outliers."
            )
        return float(exponent)

    def derivatives(self, by_weight: SumsByWeight, at: float | None = None) -> Floats:
        line, sets, risk = self.timeline, self.sets, self.risk
        while_at_risk = sets.while_at_risk

        def martingale_sum(of_time: Floats, of_subject: Floats | float = 0.0) -> Floats:
            """Σ (of_time + of_subject) dM over each subject's time at risk of censoring."""
            expected = while_at_risk(of_time * self.steps) + of_subject * while_at_risk(self.steps)
            observed = sets.failures * (sets.mean_over_ties(of_time) + of_subject)
            return observed - line.weight * risk * expected

        own = by_weight.at_own_time * risk
        at_clock = self._summed_at_clock(by_weight.at_clock, at, np.zeros(own.shape))
        by_hazard = own + at_clock / np.where(self.hazard > 0, self.hazard, np.inf)
        by_step = sums_from(line.block_end, by_hazard, line.strata) / self.risk_total
        by_log_risk = own * self.hazard + by_weight.as_survivor
        by_log_risk -= line.weight * risk * while_at_risk(by_step * self.steps)
        by_beta = np.einsum("tn,n->t", self.z, by_log_risk[0])
        direction = np.einsum("t,tn->n", np.linalg.solve(self.information, by_beta), self.z)[None]
        mean_direction = sets.sums(line.weight * risk * direction) / self.risk_total
        return martingale_sum(by_step - mean_direction, direction)
