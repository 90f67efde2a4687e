"""Plan for a difference that the user names, with the errors of a pilot cohort."""

import numpy as np

from deltac.simulation.cells import Truth
from deltac.simulation.kinds import Estimates, or_else
from deltac.simulation.models import require
from deltac.simulation.targets import Target


def with_planned_delta(found: Estimates, target: Target, delta: float, truth: Truth) -> Estimates:
    """Move the first score's estimate and truth by one amount, so that the true delta is this one.

    Each replicate keeps its error and its standard error, and is tested again.
    """
    from deltac.estimators.inference import Difference  # slow to import

    require(
        np.all(found.failed | np.isfinite(found.estimate + found.se)),
        "difference: this needs methods that give an estimate and its se.",
    )
    assert target.second is not None
    true_second = or_else(found.true_c_y, truth.values[target.second])
    shift = true_second + delta - or_else(found.true_c_x, truth.values[target.first])
    test = Difference(
        found.estimate + shift, found.se, or_else(found.df, np.inf), truth.widest_difference
    )
    moved = {name: getattr(found, name) + shift for name in ("c_x", "low", "high")}
    return found._replace(
        failed=found.failed | test.failed,
        estimate=test.delta,
        delta=test.delta,
        pvalue=test.pvalue,
        truth=delta,
        true_c_x=true_second + delta,
        **moved,
    )
