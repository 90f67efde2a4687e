"""What the workflow's rules ask of the study, and what each of its scripts runs within."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from deltac.program import as_job
from deltac.simulation.cells import is_users
from deltac.study import folder, store
from deltac.study.plan import Scenario


@contextmanager
def job(snakemake: Any) -> Iterator[None]:
    """Log a script's body. From its start, the study's summary and report may be out of date."""
    with as_job(snakemake.log[0]):
        folder.mark_unfinished(snakemake.params.results)
        yield


def timing_file(results: Path, scenario: Scenario, key: str) -> Path:
    return results / "timings" / scenario.folder / f"{key}.json"


def is_timed(scenario: Scenario, keys: Sequence[str]) -> bool:
    """A user's method is, and it runs alone. The time of built-in ones is known well enough."""
    return any(is_users(scenario.by_key[key].method) for key in keys if key in scenario.by_key)


def seconds_a_dataset(results: Path, scenario: Scenario, keys: Sequence[str]) -> float:
    timing = timing_file(results, scenario, keys[0])
    if is_timed(scenario, keys) and timing.exists():
        return store.read_json(timing)["seconds_a_dataset"] + scenario.guessed_seconds([])
    return scenario.guessed_seconds([scenario.by_key[k] for k in keys if k in scenario.by_key])
