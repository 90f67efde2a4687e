"""Each feature of an `Evaluation`, on a small cohort and a large one."""

from functools import partial

import numpy as np

import deltac
from benchmarks.timing import designed, program, seconds, shown
from deltac.output.markup import Table

SAMPLED = {"weights": "weight", "strata": "centre", "cluster": "family"}
COMPETING = {"event": "status", "competing": 2}
COX = {"censoring_covariates": ["age", "male"]}
TIMES = np.linspace(0.05, 1, 20)
MODELS = {"a": [f"z{k}" for k in range(10)], "b": [f"z{k}" for k in range(1, 11)]}


def _evaluate(d, scores=("x", "y"), **options):
    return deltac.evaluate(d, "time", scores=scores, **options)


def _risks(d, measure="brier", **options):
    return _evaluate(d, ["p", "q"], measure=measure, horizon=1, **options)


def _curves(d, **options):
    survival = np.exp(np.outer(-0.5 * np.exp(d.x), TIMES))
    return _evaluate(d, {"x": deltac.Curves(TIMES, survival=survival)}, **options)


def _imputed(d):
    row = np.arange(len(d))
    stack = d[["time", "event", "x"]].iloc[row // 5].reset_index(drop=True)
    return stack.assign(y=d.y, copy=row % 5)


def _models(d, models, **options):
    return deltac.compare_models(d, "time", models=models, progress=False, **options).contrasts()


def _diagnose(d):
    return deltac.evaluate_auc(d, "event", ["x", "y"], cluster="family")


FEATURES = {
    "Two scores": lambda d: _evaluate(d).contrasts(),
    "Six scores": lambda d: _evaluate(d, [f"z{k}" for k in range(4)] + ["x", "y"]).contrasts(),
    "Five horizons": lambda d: _evaluate(d, horizon=np.linspace(0.3, 1.5, 5)).contrasts(),
    "Periods": lambda d: _evaluate(d).periods("x", "y"),
    "Printed, with its cautions": lambda d: repr(_evaluate(d)),
    "Ten subgroups": lambda d: _evaluate(d, by="centre").subgroups.tests(),
    "Weights": lambda d: _evaluate(d, weights="weight").contrasts(),
    "Weights, n/10 strata": lambda d: _evaluate(d, weights="weight", strata="set").contrasts(),
    "n/3 clusters": lambda d: _evaluate(d, cluster="family").contrasts(),
    "Ten clusters": lambda d: _evaluate(d, cluster="centre").contrasts(),
    "Delayed entry": lambda d: _evaluate(d, entry="entry").contrasts(),
    "Competing risks": lambda d: _evaluate(d, **COMPETING).contrasts(),
    "AUC at a time": lambda d: _evaluate(d, measure="auc").contrasts(),
    "Cox censoring": lambda d: _evaluate(d, **COX).contrasts(),
    "Cox, competing, weights, n/10 strata, clusters": lambda d: _evaluate(
        d, **COX, **COMPETING, **SAMPLED | {"strata": "set"}
    ).contrasts(),
    "Every measure, printed": lambda d: repr(_risks(d, measure="all", threshold=0.3)),
    "Every measure, in ten subgroups": lambda d: _risks(d, measure="all", by="centre").report(),
    "Calibration curves": lambda d: _risks(d).calibration(),
    "Decision curves": lambda d: _risks(d).decision_curve(),
    "ROC curves at a time": lambda d: _risks(d).roc(),
    "Curves at 20 times: Antolini's C": lambda d: _curves(d, horizon=1).estimates,
    "Curves at 20 times: integrated Brier": lambda d: _curves(
        d, measure="brier", horizon=TIMES
    ).integrated(),
    "Five imputations, of n/5 rows each": lambda d: _evaluate(
        _imputed(d), imputation="copy"
    ).contrasts(),
    "Two Cox models, by default": lambda d: _models(d, MODELS),
    "A useless Cox model beside a good one": lambda d: _models(d, {"a": ["z9"], "b": ["z9", "x"]}),
    "A spline, with competing risks": lambda d: _models(
        d, {"a": "age", "b": "age + cr(x, df=3)"}, measure="brier", horizon=1, **COMPETING
    ),
    "Diagnostic AUCs and a cut-off": lambda d: _diagnose(d).accuracy(0),
    "ROC coordinates": lambda d: _diagnose(d).roc(),
}


def _cohort(n):
    return designed(n).assign(set=np.arange(n) // 10)


def run_one(name):
    """For a process of its own, whose peak memory is measured."""
    FEATURES[name](_cohort(10**6))


def features():
    cohorts, rows = [_cohort(n) for n in (1000, 10**6)], []
    for name, feature in FEATURES.items():
        feature(cohorts[0])  # compiles
        times = [seconds([partial(feature, d)]) for d in cohorts]
        _, memory = program("python", "-c", f"from {__name__} import run_one; run_one({name!r})")
        rows.append([name, *map(shown, times), f"{memory:,.0f} MB"])
    header = ["Work", "n = 1,000", "n = 1,000,000", "Peak memory there"]
    return Table("On a DataFrame, with one worker.", header, rows)
