"""Cut a scenario into jobs, each a block of its datasets put through a group of its methods.

A block's file is named by its range and its methods' keys, so one that exists is never stale. The
plan keeps every such file and cuts only the work that is left.
"""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

from deltac.errors import listing
from deltac.simulation.cells import is_users
from deltac.simulation.kinds import Analysis
from deltac.study.plan import Scenario

NAME = r"\d+-\d+\.[0-9a-f]{8}(?:\+[0-9a-f]{8})*"
_SHORTEST_SECONDS = 7  # which repays a job's start of about a second
_LONGEST_SECONDS = 180  # so that a kill loses little, even where the guess is too low
_BLOCKS_A_CORE = 3  # of a short study
_MOST_ROWS = 500_000  # bounds a job's memory
_MOST_METHODS = 12  # bounds a file's name


class Block(NamedTuple):
    datasets: range
    keys: tuple[str, ...]

    @classmethod
    def named(cls, name: str) -> Self:
        span, keys = name.removesuffix(".parquet").split(".")
        first, last = map(int, span.split("-"))
        return cls(range(first, last + 1), tuple(keys.split("+")))

    @property
    def name(self) -> str:
        return f"{self.datasets.start:07}-{self.datasets.stop - 1:07}.{'+'.join(self.keys)}"

    def analyses(self, scenario: Scenario) -> list[Analysis]:
        if not scenario.by_key.keys() >= set(self.keys):  # a cluster's node reads the code afresh
            raise scenario.changed()
        return [scenario.by_key[key] for key in self.keys]

    def in_words(self, scenario: Scenario) -> str:
        first, last = (self.datasets[k] // len(scenario.cells) for k in (0, -1))
        names = [scenario.by_key[key].name for key in self.keys if key in scenario.by_key]
        return f"replicates {first:,} to {last:,}, with {listing(names, 3)}"

    def replicates(self, cell: int, cells: int) -> range:
        """Those of one of so many cells."""
        start, stop = self.datasets.start, self.datasets.stop
        return range(math.ceil((start - cell) / cells), math.ceil((stop - cell) / cells))


def stored_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.parquet") if re.fullmatch(NAME, path.stem))


def plan(
    scenario: Scenario,
    files: Iterable[Path],
    cores: int,
    seconds_a_dataset: Callable[[Sequence[str]], float],
    is_alone: bool = True,
) -> list[Block]:
    """`seconds_a_dataset` is asked only about groups of keys with work left to do.

    Unless the scenario `is_alone` in its study, the others' jobs can fill an idle core.
    """
    stored = [Block.named(file.name) for file in files]
    stored.sort(key=lambda block: (block.datasets.start, -block.datasets.stop))
    blocks = []
    for keys in _groups(scenario, {block.keys for block in stored}):
        cut = partial(_cut, scenario, keys, cores, seconds_a_dataset, is_alone)
        done = 0
        for block in stored:
            if block.keys == keys and done <= block.datasets.start < scenario.datasets:
                blocks += [*cut(range(done, block.datasets.start)), block]
                done = block.datasets.stop
        blocks += cut(range(done, scenario.datasets))
    return blocks


def _groups(scenario: Scenario, stored: set[tuple[str, ...]]) -> Iterator[tuple[str, ...]]:
    """Built-in methods share their drawing and sorting. Each of a user's runs alone."""
    waiting = dict(scenario.by_key)
    for keys in sorted(stored):
        if waiting.keys() >= set(keys):
            waiting = {key: each for key, each in waiting.items() if key not in keys}
            yield keys
    built_in = [key for key, each in waiting.items() if not is_users(each.method)]
    for first in range(0, len(built_in), _MOST_METHODS):
        yield tuple(built_in[first : first + _MOST_METHODS])
    yield from ((key,) for key in waiting if key not in built_in)


def _cut(
    scenario: Scenario,
    keys: tuple[str, ...],
    cores: int,
    seconds_a_dataset: Callable[[Sequence[str]], float],
    is_alone: bool,
    datasets: range,
) -> list[Block]:
    if not datasets:
        return []
    seconds = len(datasets) * seconds_a_dataset(keys)
    rows = len(datasets) * sum(len(scenario.by_key[key].targets) for key in keys)
    to_share = min(seconds / _SHORTEST_SECONDS, _BLOCKS_A_CORE * cores)
    count = math.ceil(max(to_share, seconds / _LONGEST_SECONDS, rows / _MOST_ROWS))
    are_long = count > _BLOCKS_A_CORE * cores
    if count > cores and (is_alone or are_long):  # so that no core idles in the last round
        count = cores * math.ceil(count / cores)
    count = min(count, len(datasets))
    edges = [datasets.start + len(datasets) * k // count for k in range(count + 1)]
    return [Block(range(start, stop), keys) for start, stop in pairwise(edges)]
