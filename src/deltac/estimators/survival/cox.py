"""Cox's model, fitted by Newton's method to many cohorts, or many weightings of one, at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deltac.errors import FitError
from deltac.estimators.arrays import Flags, Floats
from deltac.estimators.design_matrix import column_of
from deltac.estimators.jit import kernel, summing_kernel
from deltac.estimators.survival.risk_sets import RiskSets, slopes_and_informations

_MOST_STEPS = 60
_LAST_STEP = 1e-6  # convergence is quadratic, so what is left after this step is about 1e-12
_NEAR = 0.005  # after such a step, the last information serves again, and leaves at most 1e-8
_FLAT = 1e-10  # the information per failure, in standardised covariates, that counts as none


class CoxFit(NamedTuple):
    """Fits × terms, in the covariates' own units."""

    coefficients: Floats
    information: Floats  # fits × terms × terms
    fault: NDArray[np.intp]  # the term that has no finite estimate, or −1
    at_start: Flags  # whether it had no information from the start

    def require(self, terms: Sequence[str], model: str, failures: str) -> None:
        if self.fault[0] < 0:
            return
        column = column_of(terms[self.fault[0]])
        is_level = column != terms[self.fault[0]]
        term = f"a level of {column}" if is_level else column
        cause = (
            f"is constant, or a combination of other covariates or strata, among those at risk of "
            f"{failures}"
            if self.at_start[0]
            else f"separates those with {failures} from the rest, so its coefficient is infinite"
        )
        fix = "Merge its rare levels, or drop it." if is_level else "Drop it."
        raise FitError(f"{model} cannot be fitted: {term} {cause}. {fix}", column)


def fit_cox(
    sets: RiskSets,
    covariates: tuple[Floats, Floats],
    start: Floats | None = None,
    certain_z: float = np.inf,
) -> CoxFit:
    """The `covariates` are `standardised`. A fit from a `start` has only a rough information. Past
    a Wald statistic of `certain_z`, the coefficients may be rough too."""
    with np.errstate(all="ignore"):
        x, spread = covariates
        fits, terms = len(sets.weight), x.shape[1]
        beta = np.zeros((fits, terms)) + (0.0 if start is None else start * spread)
        step, promised = np.zeros((fits, terms)), np.zeros(fits)
        informations, fault = np.zeros((fits, terms, terms)), np.full(fits, -1)
        at_start, active = np.zeros(fits, np.bool_), np.arange(fits)
        least = _FLAT * sets.failures.sum(axis=1)
        for count in range(_MOST_STEPS):
            is_near = start is not None and count > 0 and np.abs(step[active]).max() < _NEAR
            slope, information = slope_and_information(sets, x, beta, active, slope_only=is_near)
            information = informations[active] if is_near else information
            # The likelihood is concave, so a steep way back means that the step went too far.
            back = ~((slope * step[active]).sum(axis=1) >= -promised[active] / 2) & (count > 0)
            too_far, rows = active[back], active[~back]
            step[too_far] /= 2
            promised[too_far] /= 2
            beta[too_far] -= step[too_far]

            slope, informations[rows] = slope[~back], information[~back]
            curvature, axes = _principal_axes(informations[rows])
            flat = curvature <= least[rows, None]
            if (new := flat[:, 0] & (fault[rows] < 0)).any():
                fault[rows[new]], at_start[rows[new]] = _culprit(axes[new, :, 0]), count == 0
            # Where the likelihood is flat the fit is at its limit, and the rest of it goes on.
            along = np.where(flat, 0, (axes * slope[:, :, None]).sum(axis=1) / curvature)
            step[rows] = (axes * along[:, None]).sum(axis=2)
            promised[rows] = (slope * step[rows]).sum(axis=1)
            beta[rows] += step[rows]

            size, reached = np.abs(step[rows]).max(axis=1), np.abs(beta[rows]).min(axis=1)
            certain = (reached * np.sqrt(curvature[:, 0]) > certain_z) & (size < reached / 5)
            active = np.concatenate([too_far, rows[(size > _LAST_STEP) & ~certain]])
            if not len(active):
                break
        fault[active] = np.abs(beta[active]).argmax(axis=1)
        informations *= spread[:, :, None] * spread[:, None]
        return CoxFit(beta / spread, informations, fault, at_start)


def _principal_axes(information: Floats) -> tuple[Floats, Floats]:
    finite = np.where(np.isfinite(information), information, 0)
    single = information.shape[1] == 1  # a large batch of these would feel LAPACK's overhead
    return (finite[:, 0], np.ones(finite.shape)) if single else np.linalg.eigh(finite)


def _culprit(flat_direction: Floats) -> NDArray[np.intp]:
    """The last of the terms that take a real part in it."""
    part = np.abs(flat_direction[:, ::-1])
    return part.shape[1] - 1 - (part >= part.max(axis=1, keepdims=True) / 4).argmax(axis=1)


def slope_and_information(
    sets: RiskSets, x: Floats, beta: Floats, fits: NDArray[np.intp], slope_only: bool = False
) -> tuple[Floats, Floats]:
    _, terms, n = x.shape
    risk = linear_predictors(x, beta, fits)
    # numpy asks for large pages of memory, which saves a quarter of the time; a kernel does not.
    work = np.empty((2 if slope_only else 2 + terms, n)), np.empty((2, n + 1))
    return slopes_and_informations(sets, x, fits, np.exp(risk, out=risk), *work)


def log_likelihood(sets: RiskSets, linear: Floats) -> Floats:
    """The log partial likelihood of fits × places of linear predictors."""
    linear = linear - linear.mean(axis=1, keepdims=True)
    totals = np.where(sets.mass > 0, sets.sums(sets.weight * np.exp(linear)), 1)
    return (sets.failures * linear - sets.mass * np.log(totals)).sum(axis=1)


@summing_kernel
def standardised(x: Floats) -> tuple[Floats, Floats]:
    """Cohorts × terms × places with a mean of 0 and a standard deviation of 1, and the one that
    each had. A constant becomes 0."""
    cohorts, terms, n = x.shape
    scaled, spread = np.empty(x.shape), np.empty((cohorts, terms))
    for cohort in range(cohorts):
        for term in range(terms):
            values, total, squares = x[cohort, term], 0.0, 0.0
            for k in range(n):
                total += values[k]
            for k in range(n):
                squares += (values[k] - total / n) ** 2
            varies = squares > 1e-26 * total**2 / n
            spread[cohort, term] = np.sqrt(squares / n) if varies else 1.0
            factor = varies / spread[cohort, term]
            for k in range(n):
                scaled[cohort, term, k] = (values[k] - total / n) * factor
    return scaled, spread


@kernel
def linear_predictors(x: Floats, beta: Floats, fits: NDArray[np.intp]) -> Floats:
    linear = np.zeros((len(fits), x.shape[2]))
    for line, fit in enumerate(fits):
        for term in range(x.shape[1]):
            values, coefficient = x[fit % len(x), term], beta[fit, term]
            for k in range(x.shape[2]):
                linear[line, k] += coefficient * values[k]
    return linear
