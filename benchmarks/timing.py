"""Clocks, and the inputs that every benchmark shares."""

import os
import statistics
import subprocess
import sys
import time
from itertools import product
from pathlib import Path

import numpy as np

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
    return f"{theirs / ours:.1f}×"
