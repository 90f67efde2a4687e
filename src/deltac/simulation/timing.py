"""How long a user's method takes, which decides the size of its blocks."""

import time
from collections.abc import Sequence

import numpy as np

from deltac.simulation.cells import MAX_REPLICATES, Cell, Truth
from deltac.simulation.kinds import Analysis, Batch
from deltac.simulation.models import find
from deltac.simulation.survival.checks import starting_parameters
from deltac.simulation.survival.samples import draw
from deltac.simulation.survival.user_method import call_on

_LONG_ENOUGH = 0.2  # seconds, to be measured well
_GROWTH = 8


def seconds_a_dataset(cells: Sequence[Cell], analysis: Analysis, replicates: int) -> float:
    """In the largest cell, on a few datasets that no study stores.

    They need no true values: every third subject is censored, in place of the cell's law.
    """
    cell = max(cells, key=lambda each: each.n)
    truth, function = Truth(starting_parameters(cell)), find(analysis.method, {})

    def seconds(count: int) -> float:
        numbers = range(MAX_REPLICATES, MAX_REPLICATES + count)
        data = draw(cell, truth, numbers)
        data["event"][:, ::3] = False
        data["time"][np.isinf(data["time"])] = np.nan
        if "cause" in data:
            data["cause"][:, ::3] = 0
        start = time.perf_counter()
        call_on(function, Batch(cell, truth, numbers, data), analysis.targets[0], analysis.options)
        return time.perf_counter() - start

    seconds(1)  # the first call may import and compile
    # A batch has a cost of its own, such as starting R, which only a long one makes small.
    enough = 10 * _LONG_ENOUGH if analysis.options.get("batch") else _LONG_ENOUGH
    most = min(replicates * len(cells) // _GROWTH, 2**20 // cell.n)
    count, taken = 1, seconds(1)
    while taken < enough and count * _GROWTH <= most:
        count *= _GROWTH
        taken = seconds(count)
    return taken / count * len(analysis.targets)
