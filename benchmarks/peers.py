"""Each peer as a call with no arguments. Building its input is not timed."""

import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import dcurves
import fast_cindex
import numpy as np
import pandas as pd
from lifelines import CoxPHFitter
from lifelines.utils import concordance_index
from MLstatkit import Delong_test
from pycox.evaluation import EvalSurv
from rocauc_comparison import delong_roc_variance
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.metrics import concordance_index_censored
from sksurv.util import Surv
from surpyval.metrics import score_predictions
from survival import r_api


def survival(time, event, *scores, timewt="n/G2"):
    outcome = r_api.Surv(time, event.astype(int))
    options = {"timewt": timewt, "reverse": True, "timefix": False}
    return partial(r_api.concordancefit, outcome, np.column_stack(scores), **options)


def survival_auc(truth, x, y, cluster, probability):
    options = {"weights": 1 / probability, "cluster": cluster, "timefix": False}
    return partial(r_api.concordancefit, truth * 1.0, np.column_stack([x, y]), **options)


ONE_SCORE = {
    "fast-cindex": lambda time, event, x: partial(fast_cindex.cindex, time, x, event),
    "survival": partial(survival, timewt="n"),
    "lifelines": lambda time, event, x: partial(concordance_index, time, -x, event),
    "scikit-survival": lambda time, event, x: partial(concordance_index_censored, event, time, x),
}
DELONG = {
    # Its paired test fails in its last line under numpy 2.4, so it gets each score's variance.
    "rocauc-comparison": lambda truth, *scores: [delong_roc_variance(truth, s) for s in scores],
    "MLstatkit": Delong_test,
}


def survival_design(d):
    outcome = r_api.Surv(d.time.to_numpy(), d.event.to_numpy())
    design = {"weights": d.weight, "strata": d.centre, "cluster": d.family}
    options = {name: column.to_numpy() for name, column in design.items()}
    options |= {"timewt": "n/G2", "reverse": True, "timefix": False}
    return partial(r_api.concordancefit, outcome, d[["x", "y"]].to_numpy(), **options)


def lifelines_risks(training, test, covariates):
    fit = CoxPHFitter().fit(training[["time", "event", *covariates]], "time", "event")
    return fit.predict_log_partial_hazard(test).to_numpy()


def sksurv_risks(training, test, covariates):
    outcome = Surv.from_arrays(training.event == 1, training.time)
    return (
        CoxPHSurvivalAnalysis(ties="efron")
        .fit(training[covariates], outcome)
        .predict(test[covariates])
    )


COX = {"lifelines": lifelines_risks, "scikit-survival": sksurv_risks}


def five_folds(d, models, risks):
    """One split, scored by lifelines's C index, which is the quicker and gives no error."""
    for fold in range(5):
        training, test = d[d.index % 5 != fold], d[d.index % 5 == fold]
        for covariates in models.values():
            concordance_index(test.time, -risks(training, test, covariates), test.event)


def surpyval_brier(d, survivals, times):
    outcome = d.time.to_numpy(), 1 - d.event.to_numpy()
    return partial(score_predictions, *outcome, survivals, times, metrics=("brier", "ibs"))


def pycox_antolini(d, survival, times):
    table, outcome = pd.DataFrame(survival.T, times), (d.time.to_numpy(), d.event.to_numpy())
    return lambda: EvalSurv(table, *outcome).concordance_td()


def dcurves_benefit(d, thresholds):
    options = {"thresholds": list(thresholds), "time": 1, "time_to_outcome_col": "time"}
    return partial(dcurves.dca, d, "event", ["x", "y"], **options)


def r_seconds(name, frame):
    """R's own clock around one call in peers.R, or None without R."""
    if not shutil.which("Rscript"):
        return None
    with tempfile.NamedTemporaryFile() as file:
        frame.to_csv(file.name, index=False)
        script = Path(__file__).with_name("peers.R")
        return float(subprocess.check_output(["Rscript", script, name, file.name]))
