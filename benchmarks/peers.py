"""Each peer as a call with no arguments. Building its input is not timed."""

import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import fast_cindex
import numpy as np
from lifelines.utils import concordance_index
from MLstatkit import Delong_test
from rocauc_comparison import delong_roc_variance
from sksurv.metrics import concordance_index_censored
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


def r_seconds(cohort):
    """R's own clock around `concordancefit`, or None without R."""
    if not shutil.which("Rscript"):
        return None
    with tempfile.NamedTemporaryFile() as file:
        np.concatenate(cohort).tofile(file.name)
        script = Path(__file__).with_name("concordancefit.R")
        return float(subprocess.check_output(["Rscript", script, file.name]))
