"""Keep a study's results folder true to its config: one run at a time, and nothing outdated."""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from deltac.atomic import UNFINISHED, write_text
from deltac.errors import DeltacError
from deltac.fingerprint import digest
from deltac.study import store
from deltac.study.plan import Plan, Scenario

_MANIFEST = store.RESULTS / "manifest.json"
_RUNNING = store.RESULTS / "UNFINISHED.txt"


@cache
def claim() -> BaseFileLock:
    """Lock the folder until this process ends, and void the receipts of damaged work."""
    store.CACHE.mkdir(parents=True, exist_ok=True)
    lock = FileLock(store.CACHE / "lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise DeltacError("Another run is using this folder. Wait for it, or stop it.") from None
    for receipt in store.receipts_of("*"):
        store.void_if_broken(receipt)
    return lock


def summary_key(scenarios: list[Scenario], *others: object) -> str:
    """Changes with anything that these scenarios' summaries depend on, or with the `others`."""
    return digest([store.summary_path(scenario).name for scenario in scenarios], others)


def start(
    plan: Plan, outputs: list[str], keys: list[str], forced: Iterable[tuple[str, str]]
) -> None:
    """`keys` are the current key files; `forced` has the rule and job of each forced job."""
    write_text(_RUNNING, "A run has started and not finished. Files here may be from before it.\n")
    _remove_outdated(plan, outputs)
    void = [
        *store.RESULTS.rglob(f"{UNFINISHED}*"),
        *set(store.receipts_of("key")) - set(map(Path, keys)),
    ]
    void += [path for rule, job in forced for path in _reusable_work(plan, rule, job)]
    for path in void:
        path.unlink(missing_ok=True)


def finish() -> None:
    _RUNNING.unlink(missing_ok=True)


def _datasets(plan: Plan) -> list[Path]:
    return [store.dataset_path(*kept) for kept in plan.datasets]


def _remove_outdated(plan: Plan, outputs: list[str]) -> None:
    """Only files that an earlier run wrote are removed, never the user's own."""
    wanted = {*map(Path, outputs), *map(store.replicates_path, plan.scenarios)}
    wanted.update(_datasets(plan))
    listed = set(json.loads(_MANIFEST.read_bytes())) if store.is_whole(_MANIFEST) else set()
    ours = [path for path in store.RESULTS.rglob("*") if path.as_posix() in listed]
    ours += [*store.REPLICATES.glob(store.KEYED_PARQUET), *store.DATASETS.glob(store.KEYED_PARQUET)]
    for path in set(ours) - wanted:
        path.unlink()
    write_text(_MANIFEST, json.dumps(sorted(outputs), indent=0, ensure_ascii=False) + "\n")


def _reusable_work(plan: Plan, rule: str, job: str) -> list[Path]:
    match rule:
        case "calibrate":
            return [store.truth_path(cell) for cells in plan.calibrations[job] for cell in cells]
        case "simulate":
            return [store.part_path(part) for part in plan.batches[job]]
        case "summarise":
            return [store.summary_path(scenario) for scenario in plan.scenarios]
        case "paper_tables":
            return [store.summary_path(scenario) for scenario in plan.published]
        case "datasets":
            return _datasets(plan)
        case "render_scenarios" | "render_report":
            return store.receipts_of("figures")
    return []
