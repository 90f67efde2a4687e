"""A scenario as its jobs get it, with the keys that say what each file must be made from."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from deltac.errors import ConfigError, DeltacError
from deltac.fingerprint import digest, file_digest
from deltac.simulation import engine
from deltac.simulation.cells import Cell, is_users
from deltac.simulation.kinds import Analysis, Kind
from deltac.simulation.targets import Target

FORMAT_VERSION = 3  # raise it when what is stored of a replicate or a truth changes
NUMERICAL_PACKAGES = ("numpy", "scipy", "numba", "llvmlite")


class Line(NamedTuple):
    """A row of the summary: one method's estimate of one target in one cell."""

    cell: int  # its position in the scenario
    analysis: Analysis
    target: Target


@dataclass(frozen=True)
class Scenario:
    """Every analysis runs on every dataset. Those are numbered through the cells of replicate 0,
    then those of replicate 1, and so on."""

    name: str
    cells: list[Cell]
    laws: list[str]  # each cell's censoring as the config names it, even at 0%
    analyses: list[Analysis]
    replicates: int
    alphas: list[float]
    kept_datasets: int = field(compare=False)
    published_table: int | None
    cause: str | None
    hypothesis: str | None
    user_files: Mapping[str, str]  # with their digests when the run began
    # With their defaults. Every scenario's replicates have a column for each.
    study_parameters: Mapping[str, Any] = field(default_factory=dict, compare=False)

    @property
    def kind(self) -> Kind:
        return engine.kind_of(self.cells[0].model)

    @property
    def folder(self) -> str:
        """Of its replicates. Parquet readers would take a folder n=100 for a column."""
        return self.name.replace("=", "~")

    @property
    def datasets(self) -> int:
        return self.replicates * len(self.cells)

    @property
    def solves_n(self) -> bool:
        return any(cell.target_power for cell in self.cells)

    @property
    def solves_n_with_users_method(self) -> bool:
        return self.solves_n and is_users(self.analyses[0].method)

    @cached_property
    def lines(self) -> list[Line]:
        return [
            Line(cell, analysis, target)
            for cell in range(len(self.cells))
            for analysis in self.analyses
            for target in analysis.targets
        ]

    def guessed_seconds(self, analyses: Sequence[Analysis]) -> float:
        """To draw a dataset of the mean size, and put it through these."""
        nanoseconds: float = self.kind.nanoseconds_to_draw
        for analysis in analyses:
            method = self.kind.method(analysis.method)
            nanoseconds += method.nanoseconds({**method.options, **analysis.options})
        # Some measures are fitted a replicate at a time, at the cost of a few thousand subjects.
        sizes = [cell.n + 3000 * (cell.measure != self.kind.measure) for cell in self.cells]
        return 1e-9 * nanoseconds * sum(sizes) / len(sizes)

    @cached_property
    def data_key(self) -> str:
        """Changes with anything that decides the datasets or their true values."""
        sizes_from = self.analyses[0] if self.solves_n else None
        cells = [cell._replace(files=()) for cell in self.cells]  # `user_code` has what matters
        return digest(self.name, cells, self.laws, sizes_from, _software())

    @cached_property
    def by_key(self) -> dict[str, Analysis]:
        """An analysis's key changes with anything that decides its replicates."""
        return {digest(self.data_key, each._replace(label=""))[:8]: each for each in self.analyses}

    @cached_property
    def summary_key(self) -> str:
        shown = self.alphas, self.kept_datasets, self.published_table, self.cause, self.hypothesis
        return digest(self.data_key, self.analyses, self.replicates, shown)

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """Make sure that the user's files are as the run found them, before and after their use."""
        self._check_files()
        yield
        self._check_files()

    def _check_files(self) -> None:
        if any(file_digest(Path(file)) != then for file, then in self.user_files.items()):
            raise self.changed()

    @contextmanager
    def naming_errors(self) -> Iterator[None]:
        try:
            yield
        except DeltacError as error:
            raise ConfigError(f"scenarios.{self.name}: {error}") from None

    def changed(self) -> DeltacError:
        return DeltacError(
            f"The code or data of scenario {self.name} changed during the run. Run snakemake again."
        )


@dataclass(frozen=True)
class Study:
    scenarios: list[Scenario]
    config: dict[str, Any]  # as its user stated it


@cache
def _software() -> str:
    packages = [version(package) for package in NUMERICAL_PACKAGES]
    return digest(FORMAT_VERSION, engine.code_digest(), packages)
