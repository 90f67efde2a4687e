"""Whether the cross-validated interval holds for an unstable learner."""

from typing import ClassVar

import numpy as np
import pandas as pd
from sksurv.ensemble import RandomSurvivalForest

import deltac
from deltac.output.markup import Table

BASE, HORIZON, REPLICATES, SPLITS = ["a", "b", "c"], 1.0, 300, 5


class Forest(RandomSurvivalForest):
    """Keeps each fit, so that its true C index can be found."""

    fits: ClassVar[list] = []

    def fit(self, x, y):
        self.fits.append(self)
        return super().fit(x, y)


def _subjects(rng, n, beta):
    d = pd.DataFrame(rng.normal(size=(n, 4)), columns=[*BASE, "marker"])
    hazard = np.exp(0.5 * (d.a + d.b + d.c) + beta * d.marker)
    return d.assign(time=rng.exponential(size=n) / hazard, event=1)


def _true_c(forest, new):
    survival = forest.predict_survival_function(new[forest.feature_names_in_], return_array=True)
    risk = 1 - survival[:, forest.unique_times_.searchsorted(HORIZON, "right") - 1]
    return deltac.concordance(new.time, new.event, risk, horizon=HORIZON).c


def _replicate(rng, beta):
    d, new, end = _subjects(rng, 300, beta), _subjects(rng, 2000, beta), rng.exponential(1.6, 300)
    d = d.assign(event=d.time <= end, time=np.minimum(d.time, end))
    forest = Forest(10, min_samples_leaf=15)
    models = {"base": (forest, BASE), "plus": (forest, [*BASE, "marker"])}
    Forest.fits.clear()
    options = {"horizon": HORIZON, "repeats": SPLITS, "seed": int(rng.integers(2**31))}
    ev = deltac.compare_models(d, "time", "event", models, progress=False, **options)
    in_folds = Forest.fits[len(models) :]  # the first are fitted to the whole cohort
    base, plus = (
        np.mean([_true_c(fit, new) for fit in in_folds if fit.n_features_in_ == count])
        for count in (3, 4)
    )
    (test,) = ev.contrasts(reference="base").itertuples()
    return plus - base, test.low > 0, test.low <= plus - base <= test.high


def forests():
    rows = []
    for number, (added, beta) in enumerate([("One noise marker", 0), ("One with β = 0.5", 0.5)]):
        rng = np.random.default_rng(number)
        gain, better, covered = np.mean([_replicate(rng, beta) for _ in range(REPLICATES)], axis=0)
        rows.append([added, f"{gain:.3f}", f"{100 * better:.1f}", f"{100 * covered:.1f}"])
    caption = f"Two forests of ten trees, in {REPLICATES} replicates of 300 subjects."
    return Table(caption, ["Added", "True gain in C", '"Better"', "Coverage"], rows)
