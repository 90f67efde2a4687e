"""Clocks, and the inputs that every benchmark shares."""

import os
import statistics
import subprocess
import sys
import time
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

SIZES = 100, 500, 10**4, 10**6
KINDS = list(product(["continuous", "tied"], [20, 80]))  # and percent censored
BIN = Path(sys.executable).parent
MEASURE = Path(__file__).with_name("measure.py")


def cohorts(shape, ties, censored):
    """Tied data have about 20 distinct times and 8 levels of each score."""
    rng = np.random.default_rng(shape)
    event_time, end = rng.exponential(size=shape), rng.exponential(100 / censored - 1, shape)
    x, y = (rng.normal(-np.log(event_time), spread) for spread in (1, 2))
    observed = np.minimum(event_time, end)
    if ties == "tied":
        observed = np.ceil(4 * observed / observed.mean())
        x, y = np.clip(np.round([x, y]), -3, 4)
    return observed, event_time <= end, x, y


def designed(n, strata=10):
    """A cohort with a column for every design and ten covariates. About 70% are censored."""
    rng = np.random.default_rng(n + 1)
    d = pd.DataFrame(rng.normal(size=(n, 11)), columns=[f"z{k}" for k in range(11)])
    d["age"], d["male"] = rng.normal(60, 10, n), rng.integers(2, size=n)
    d["x"], d["y"] = 0.3 * d.loc[:, "z0":"z4"].sum(axis=1), 0.3 * d.loc[:, "z3":"z7"].sum(axis=1)
    hazards = [np.exp(0.02 * (d.age - 60) + 0.3 * d.male), 0.5 * np.exp(d.x), np.full(n, 0.3)]
    times = rng.exponential(size=(3, n)) / hazards
    d["time"], d["status"] = times.min(axis=0), times.argmin(axis=0)
    d["event"], d["weight"] = (d.status == 1) * 1, rng.uniform(0.5, 4, n)
    d["centre"], d["family"] = rng.integers(strata, size=n), rng.integers(n // 3, size=n)
    d["entry"] = d.time * rng.random(n) * (rng.random(n) < 0.3)
    d[["p", "q"]] = -np.expm1(-0.5 * np.exp(d[["x", "y"]]))  # risks by time 1
    return d


def seconds(calls):
    """The median, over about half a second, of the mean time of these calls.

    Small inputs come as many different ones, so that the processor cannot learn their branches.
    """
    rounds = []
    while sum(rounds) < 0.5 or (len(rounds) < 4 and sum(rounds) < 3):
        start = time.perf_counter()
        for call in calls:
            call()
        rounds.append(time.perf_counter() - start)
    return statistics.median(rounds[1:] or rounds) / len(calls)


def program(*command, folder=None, **environment):
    """Wall seconds, and the peak megabytes of the largest process."""
    run = subprocess.run(
        [sys.executable, MEASURE, BIN / command[0], *map(str, command[1:])],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    if run.returncode:
        sys.exit(run.stderr)
    return tuple(map(float, run.stdout.split()))


def shown(duration):
    if duration is None:
        return ""
    unit, scale = next(
        pair
        for pair in (("s", 1), ("ms", 1e3), ("µs", 1e6))
        if duration * pair[1] >= 1 or pair[0] == "µs"
    )
    return (
        f"{duration * scale:.3g} {unit}"
        if duration * scale < 999
        else f"{duration * scale:.0f} {unit}"
    )


def ratio(theirs, ours):
    return f"{theirs / ours:,.1f}×" if theirs else ""
