"""The scales on which one estimate's interval is symmetric, and on which groups are compared."""

import numpy as np
from scipy.special import expit, logit, stdtrit

from deltac.estimators.arrays import Number
from deltac.estimators.inference import Interval, tail_of


class Scale:
    """As it is. Each subclass is an increasing function of the estimate."""

    name = "original"
    widest_difference = np.inf

    def forward(self, value: Number) -> Number:
        return value

    def back(self, value: Number) -> Number:
        return value

    def slope(self, value: Number) -> Number:
        return 1.0

    def interval(
        self, estimate: Number, se: Number, df: Number, trials: Number, level: float
    ) -> Interval:
        with np.errstate(divide="ignore", invalid="ignore"):
            centre = self.forward(estimate)
            margin = -stdtrit(df, tail_of(level)) * se * self.slope(estimate)
            return Interval(self.back(centre - margin), self.back(centre + margin))


class Logit(Scale):
    name = "logit"
    widest_difference = 1.0

    def forward(self, value: Number) -> Number:
        return logit(value)

    def back(self, value: Number) -> Number:
        return expit(value)

    def slope(self, value: Number) -> Number:
        return np.divide(1, value * (1 - value))

    def interval(
        self, estimate: Number, se: Number, df: Number, trials: Number, level: float
    ) -> Interval:
        """At exactly 0 or 1 the standard error says nothing. There the interval is the exact
        binomial one for so many independent `trials`, such as pairs that share no subject.

        A few events can all have one level of a coarse score, and so hide how events vary. A t
        interval therefore uses at least the error, √(C(1 − C))/`trials`, that one more unit would
        add if it could be wholly right or wholly wrong.
        """
        with np.errstate(divide="ignore", invalid="ignore"):
            constant = (se == 0) & (estimate == 0.5)
            least = np.sqrt(np.multiply(estimate, 1 - estimate)) / trials
            se = np.maximum(se, np.where(np.isfinite(df) & ~constant, least, 0))
            exact = tail_of(level) ** np.divide(1, trials)
        low, high = super().interval(estimate, se, df, trials, level)
        top, bottom = estimate >= 1, estimate <= 0
        return Interval(
            np.where(top, exact, np.where(bottom, 0.0, low))[()],
            np.where(top, 1.0, np.where(bottom, 1 - exact, high))[()],
        )


class Log(Scale):
    name = "log"

    def forward(self, value: Number) -> Number:
        return np.log(value)

    def back(self, value: Number) -> Number:
        return np.exp(value)

    def slope(self, value: Number) -> Number:
        return np.divide(1, value)


class LogOfRest(Scale):
    """For one less a ratio."""

    name = "log(1 − ·)"

    def forward(self, value: Number) -> Number:
        return -np.log1p(-value)

    def back(self, value: Number) -> Number:
        return -np.expm1(-value)

    def slope(self, value: Number) -> Number:
        return np.divide(1, 1 - value)


ORIGINAL, LOGIT, LOG, LOG_OF_REST = Scale(), Logit(), Log(), LogOfRest()
