"""The pieces of work in a study, each named by a digest of everything that decides its numbers.

A *part* is one analysis of a range of one cell's replicates, and is the unit that is stored and
reused. A *batch* is a few seconds' worth of parts, and is the unit that Snakemake runs.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.metadata import version
from typing import NamedTuple, TypeVar

from deltac.errors import ConfigError
from deltac.fingerprint import digest
from deltac.simulation import engine
from deltac.simulation.cells import Analysis, Cell

FORMAT_VERSION = 1
MAX_FITS = 200_000_000
MAX_CORE_HOURS = 100
MAX_KEPT_SUBJECTS = 1_000_000_000
NUMERICAL_PACKAGES = ("numpy", "scipy", "numba", "llvmlite")
_PART_REPLICATES = 5000
_BATCH_SECONDS = 4.5  # long enough to repay a job's start-up of about a second
_MOST_BATCHES = 500  # for one scenario
_POPULATIONS_A_JOB = 20
Item = TypeVar("Item")


@cache
def _code(kind: str) -> str:
    packages = [version(package) for package in NUMERICAL_PACKAGES]
    return digest(FORMAT_VERSION, engine.code_digest(engine.KINDS[kind]), packages)


def cell_key(cell: Cell) -> str:
    return digest(engine.identity(cell), _code(engine.kind_of(cell.model).name))


def truth_key(cell: Cell) -> str:
    """Population values do not depend on the sample."""
    return cell_key(cell._replace(seed=0, n=0, time_resolution=None))


def population_key(cell: Cell) -> str:
    return truth_key(Cell(0, cell.model, cell.parameters, 0, horizon=cell.horizon))


class Part(NamedTuple):
    key: str
    cell: Cell
    analysis: Analysis
    replicates: range

    @property
    def seconds(self) -> float:
        return len(self.replicates) * _seconds_each(self.cell, self.analysis)


def _seconds_each(cell: Cell, analysis: Analysis) -> float:
    kind = engine.kind_of(cell.model)
    return 1e-9 * cell.n * (kind.nanoseconds[analysis.method] + kind.nanoseconds_to_draw / 2)


class Row(NamedTuple):
    """A row of the summary."""

    cell: Cell
    censoring: str  # as the scenario names it, even at 0%
    analysis: Analysis

    def parts(self, replicates: int) -> Iterator[Part]:
        size, key = _PART_REPLICATES, cell_key(self.cell)
        while size > 1 and size * _seconds_each(self.cell, self.analysis) > _BATCH_SECONDS:
            size //= 2
        for first in range(0, replicates, size):
            span = range(first, min(first + size, replicates))
            yield Part(digest(key, self.analysis, first, span.stop), self.cell, self.analysis, span)


class Scenario(NamedTuple):
    name: str
    kind: str
    rows: list[Row]
    replicates: int
    alphas: list[float]
    published_table: int | None
    cause: str | None
    hypothesis: str | None

    def parts(self) -> list[Part]:
        return [part for row in self.rows for part in row.parts(self.replicates)]

    def key(self) -> str:
        # The summary records where a user's model lies, so that a dataset can be drawn again.
        rows = [(cell_key(cell), cell.model, *rest) for cell, *rest in self.rows]
        return digest(self._replace(rows=[]), rows)


class Plan:
    """Shares out the work. What two scenarios have in common belongs to the first of them.

    The paper's tables come first and go together, so that they can be made alone. After that each
    scenario has jobs of its own, so that adding one leaves the others' jobs as they were.
    """

    def __init__(self, scenarios: list[Scenario], keep_datasets: int | str) -> None:
        _check_size(scenarios)
        self.scenarios = scenarios
        self.datasets = _kept_datasets(scenarios, keep_datasets)
        self.published = [scenario for scenario in scenarios if scenario.published_table]
        self.calibrations: dict[str, list[list[Cell]]] = {}
        self.batches: dict[str, list[Part]] = {}
        self._job_of: dict[str, str] = {}  # by the key of a truth or a part
        self._share_out(self.published)
        self.published_batches = list(self.batches)
        for scenario in scenarios:
            if not scenario.published_table:
                self._share_out([scenario])

    def calibrations_for(self, batch: str) -> list[str]:
        return sorted({self._job_of[truth_key(part.cell)] for part in self.batches[batch]})

    def kernels_for(self, batch: str) -> list[str]:
        kinds = {engine.kind_of(part.cell.model).name for part in self.batches[batch]}
        return [f"{kind}-{_code(kind)}" for kind in sorted(kinds)]

    def _share_out(self, scenarios: list[Scenario]) -> None:
        populations: dict[str, dict[str, Cell]] = {}
        for row in (row for scenario in scenarios for row in scenario.rows):
            if (key := truth_key(row.cell)) not in self._job_of:
                populations.setdefault(population_key(row.cell), {})[key] = row.cell
        groups = list(populations.values())
        for share in _deal(groups, math.ceil(len(groups) / _POPULATIONS_A_JOB)):
            job = self._name([key for group in share for key in group])
            self.calibrations[job] = [list(group.values()) for group in share]

        same_data: dict[tuple[str, range], dict[str, Part]] = {}
        for part in (part for scenario in scenarios for part in scenario.parts()):
            if part.key not in self._job_of:
                same_data.setdefault((cell_key(part.cell), part.replicates), {})[part.key] = part
        tasks = [list(task.values()) for task in same_data.values()]
        tasks.sort(key=seconds, reverse=True)
        count = math.ceil(sum(map(seconds, tasks)) / _BATCH_SECONDS)
        for batch in _deal(tasks, min(count, len(tasks), _MOST_BATCHES)):
            parts = [part for task in batch for part in task]
            self.batches[self._name([part.key for part in parts])] = parts

    def _name(self, keys: list[str]) -> str:
        job = digest(keys)
        self._job_of.update(dict.fromkeys(keys, job))
        return job


def seconds(parts: Sequence[Part]) -> float:
    return sum(part.seconds for part in parts)


def _deal(items: list[Item], hands: int) -> list[list[Item]]:
    """Back and forth, so that items in order of size make hands of about one size."""
    return [items[k :: 2 * hands] + items[2 * hands - 1 - k :: 2 * hands] for k in range(hands)]


def _check_size(scenarios: list[Scenario]) -> None:
    rows = [(row, scenario.replicates) for scenario in scenarios for row in scenario.rows]
    fits = sum(replicates for _, replicates in rows)
    hours = sum(count * _seconds_each(row.cell, row.analysis) for row, count in rows) / 3600
    if fits > MAX_FITS or hours > MAX_CORE_HOURS:
        raise ConfigError(
            f"replicates: the study has {fits:,} fits and needs about {hours:,.0f} core hours; the "
            f"limits are {MAX_FITS:,} and {MAX_CORE_HOURS:,}. Lower replicates or n, or split it."
        )


def _kept_datasets(scenarios: list[Scenario], keep: int | str) -> list[tuple[Cell, int]]:
    """Each cell, with the number of its first replicates to store."""
    kept: dict[str, tuple[Cell, int]] = {}
    for scenario in sorted(scenarios, key=lambda scenario: scenario.replicates):
        count = scenario.replicates if isinstance(keep, str) else min(keep, scenario.replicates)
        kept |= {cell_key(row.cell): (row.cell, count) for row in scenario.rows if count}
    if (subjects := sum(cell.n * count for cell, count in kept.values())) > MAX_KEPT_SUBJECTS:
        raise ConfigError(
            f"keep_datasets: {keep}: this stores {subjects:,} subjects; the limit is "
            f"{MAX_KEPT_SUBJECTS:,}. Keep fewer: any replicate can be drawn again."
        )
    return list(kept.values())
