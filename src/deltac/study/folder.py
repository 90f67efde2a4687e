"""The folder of results: one run at a time, no stale file that looks finished, none left over."""

import atexit
import json
import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, SoftFileLock, Timeout

from deltac.atomic import UNFINISHED, write_text
from deltac.errors import DeltacError
from deltac.study import blocks, old_formats
from deltac.study.plan import Scenario

FIGURES = ("scenarios", "rejections", "bias", "coverage", "zip", "nested_loop", "power_curve")
_RUNNING, _MANIFEST = "UNFINISHED.txt", "manifest.json"
_OUT_OF_DATE = "> **Out of date.** A scenario has new results. Run `snakemake` to the end.\n\n"


def lock(results: Path) -> None:
    # Where the file system has no flock, the lock is a plain file, which a kill may leave behind.
    for kind, name in (FileLock, ".lock"), (SoftFileLock, ".lock-file"):
        try:
            atexit.register(kind(results / name).acquire(blocking=False).lock.release)
            _remove(results.rglob(f"{UNFINISHED}*"))  # what a killed run was writing
            return
        except Timeout:
            fix = f"Wait for it, or stop it. If there is none, delete the lock {results / name}."
            raise DeltacError(f"Another run is using this folder. {fix}") from None
        except (NotImplementedError, OSError):
            continue


def mark_unfinished(results: Path) -> None:
    if is_finished(results):
        text = "The whole study has not been run to its end. Files here may be from before.\n"
        write_text(results / _RUNNING, text)


def is_finished(results: Path) -> bool:
    return not (results / _RUNNING).exists()


def mark_report_out_of_date(report: Path) -> None:
    if report.exists() and not (text := report.read_text("utf-8")).startswith(_OUT_OF_DATE):
        write_text(report, _OUT_OF_DATE + text)


def clear_scenario(results: Path, scenario: Scenario, current: Collection[str | Path]) -> None:
    """Remove the figures of its last summary, and all blocks and timings but the current ones.

    Those of later replicates stay, so that a quick run does not cost a long one.
    """
    kept = {Path(path).stem for path in current} | set(scenario.by_key)
    groups = {blocks.Block.named(Path(path).name).keys for path in current}
    for path in blocks.stored_in(results / "replicates" / scenario.folder):
        datasets, keys = blocks.Block.named(path.name)
        if keys in groups and datasets.start >= scenario.datasets:
            kept.add(path.stem)
    old = [path for path in _work_of(results, scenario.folder) if path.stem not in kept]
    _remove([*old, *_figures_of(results, scenario.name)])


def finish(results: Path, scenarios: Collection[Scenario], written: Collection[str]) -> None:
    """Remove what earlier runs wrote and this config does not want, and never a user's file.

    `written` are the study's files for people, from `results` on.
    """
    before: set[str] = set()
    with suppress(OSError, ValueError):  # a clone has this, and not the files that git ignores
        before.update(json.loads((results / _MANIFEST).read_bytes()))
    # Format 2 also listed these, which this run has just made.
    made = {f"results/contrasts/{each.name}.parquet" for each in scenarios}
    made |= {file.removesuffix(".png") + ".pdf" for file in written if file.endswith(".png")}
    unwanted = [Path(file) for file in before - set(written) - made]
    old = [results.parent / file for file in unwanted if _is_inside_results(file)]
    old += old_formats.leftovers(results)
    for name in {path.stem for path in results.glob("truths/*.json")} - {s.name for s in scenarios}:
        old += _files_of(results, name)
    old += [results / "datasets" / f"{s.name}.parquet" for s in scenarios if not s.kept_datasets]
    _remove(old)
    _remove_empty_folders(results)
    text = json.dumps(sorted(written), indent=0, ensure_ascii=False)
    write_text(results / _MANIFEST, f"{text}\n")
    (results / _RUNNING).unlink(missing_ok=True)


def _is_inside_results(file: Path) -> bool:
    return file.parts[:1] == ("results",) and ".." not in file.parts


def _files_of(results: Path, name: str) -> Iterator[Path]:
    """Of a scenario that was run here. A user's own file in truths/ has no log."""
    if not (results / "logs" / "truths" / f"{name}.log").exists():
        return
    yield from (
        results / kind / f"{name}.parquet" for kind in ("summaries", "contrasts", "datasets")
    )
    yield from (results / "tables" / f"{name}.{suffix}" for suffix in ("csv", "md", "tex"))
    yield from (results / "logs" / rule / f"{name}.log" for rule in ("truths", "summary"))
    yield from [*_figures_of(results, name), *_work_of(results, name.replace("=", "~"))]
    yield results / "truths" / f"{name}.json"


def _figures_of(results: Path, name: str) -> Iterator[Path]:
    for figure in FIGURES:
        yield from (results / "figures" / figure / f"{name}.{suffix}" for suffix in ("png", "pdf"))
        yield results / "logs" / "figures" / figure / f"{name}.log"


def _work_of(results: Path, folder: str) -> Iterator[Path]:
    """A scenario's blocks, timings and parts of a search, and their logs."""
    yield from old_formats.blocks_in(results / "replicates" / folder)
    for kind in "replicates", "timings", "logs/replicates", "logs/timings":
        for path in (results / kind / folder).glob("*"):
            if re.fullmatch(rf"{blocks.NAME}|[0-9a-f]{{8}}|[0-9a-f]{{16}}", path.stem):
                yield path
    yield from (results / "replicates" / folder).glob(f"{UNFINISHED}*")


def _remove(files: Iterable[Path]) -> None:
    for file in filter(Path.is_file, list(files)):
        file.unlink(missing_ok=True)


def _remove_empty_folders(results: Path) -> None:
    """Only where no job can still be writing."""
    for name in "replicates", "timings", "logs/replicates", "logs/timings", old_formats.RECORDS:
        for folder, _, _ in os.walk(results / name, topdown=False):
            with suppress(OSError):
                Path(folder).rmdir()
