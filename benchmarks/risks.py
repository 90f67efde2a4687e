"""Predicted risks and curves beside their peers, each on the same two models."""

import numpy as np
import pandas as pd

import deltac
from benchmarks import peers
from benchmarks.features import TIMES
from benchmarks.timing import designed, ratio, seconds, shown
from deltac.output.markup import Table

THRESHOLDS = np.arange(1, 100) / 100


def survivals(d, times=TIMES):
    """Subjects × times, for each model."""
    return {name: np.exp(-0.5 * np.outer(np.exp(d[name]), times)) for name in "xy"}


def _curves(matrices):
    return {name: deltac.Curves(TIMES, survival=each) for name, each in matrices.items()}


def _brier(n):
    d = designed(n)
    matrices = survivals(d)

    def ours():
        ev = deltac.evaluate(d, "time", "event", _curves(matrices), measure="brier", horizon=TIMES)
        return ev.estimates, ev.contrasts(), ev.integrated()

    return ours, {
        "surpyval": lambda: seconds([peers.surpyval_brier(d, matrices, TIMES)]),
        "riskRegression::Score": lambda: peers.r_seconds("brier", d),
    }


def _antolini(n):
    d = designed(n)
    matrices = {"x": survivals(d)["x"]}
    theirs = peers.pycox_antolini(d, matrices["x"], TIMES)
    theirs()  # compiles

    def ours():
        return deltac.evaluate(d, "time", "event", _curves(matrices), horizon=1).estimates

    return ours, {"pycox, with no error": lambda: seconds([theirs])}


def _decisions(n):
    d = designed(n)
    risks = {name: 1 - each[:, 0] for name, each in survivals(d, [1]).items()}
    d = pd.DataFrame({"time": d.time, "event": d.event, **risks})

    def ours():
        ev = deltac.evaluate(d, "time", "event", ["x", "y"], measure="brier", horizon=1)
        return ev.decision_curve(THRESHOLDS)

    theirs = peers.dcurves_benefit(d, THRESHOLDS)
    return ours, {"dcurves, with no error": lambda: seconds([theirs])}


def risks():
    rows = []
    for name, case, n in [
        ("Brier and integrated Brier, two models, 20 times", _brier, 10**5),
        ("Antolini's C, one model, 20 times", _antolini, 10**4),
        ("Decision curve, two models, 99 thresholds", _decisions, 10**3),
        ("Decision curve, two models, 99 thresholds", _decisions, 10**5),
    ]:
        call, timers = case(n)
        call()  # compiles
        for peer, timer in timers.items():
            ours, theirs = seconds([call]), timer()
            rows.append([name, peer, f"{n:,}", shown(ours), shown(theirs), ratio(theirs, ours)])
    header = ["Work", "Peer", "n", "deltac", "Peer's time", "Lead"]
    return Table("From the matrices to the tables, with errors.", header, rows, 2)
