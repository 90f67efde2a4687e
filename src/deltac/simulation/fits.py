"""From the library's `Fit` of a batch to a study's `Estimates` of each target."""

from collections.abc import Sequence

import numpy as np

from deltac.estimators.fit import Fit
from deltac.estimators.inference import Difference
from deltac.estimators.uncertainty import Contrast
from deltac.simulation.kinds import Estimates
from deltac.simulation.targets import Target


def contrasts_of(targets: Sequence[Target], scores: Sequence[str]) -> list[Contrast]:
    """`scores` names the fit's scores, in its order."""
    return [tuple(map(scores.index, target.scores)) for target in targets]


def estimates_of(fit: Fit, target: Target, scores: Sequence[str]) -> Estimates:
    (contrast,), scale = contrasts_of([target], scores), fit.measure.scale
    first = fit.estimates[contrast[0]]
    found = Estimates(failed=False, c_x=first)
    if len(contrast) == 2:
        second, (error,) = fit.estimates[contrast[1]], fit.errors([contrast])
        test = Difference(first - second, error.se, error.df, scale.widest_difference)
        found = found._replace(
            failed=np.isnan(test.pvalue), pvalue=test.pvalue, c_y=second, delta=test.delta
        )
        if target.second:
            return found._replace(
                estimate=test.delta, se=test.se, df=test.df, low=test.low, high=test.high
            )
    (error,) = fit.errors([contrast[:1]])
    low, high = scale.interval(first, error.se, error.df, fit.trials, 0.95)
    failed = found.failed if target.rival else np.isnan(first + error.se + low + high)
    return found._replace(
        failed=failed, estimate=first, se=error.se, df=error.df, low=low, high=high
    )
