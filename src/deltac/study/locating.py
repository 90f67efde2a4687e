"""Find the files and functions that a config names, and say where in it a fault lies."""

import glob
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from deltac.errors import ConfigError, suggestion


@contextmanager
def under(key: str) -> Iterator[None]:
    try:
        yield
    except ConfigError as error:
        raise ConfigError(f"{key}{error}") from None


def find_file(file: str, folders: Sequence[Path]) -> str:
    for folder in folders:
        if (folder / file).is_file():
            return (folder / file).as_posix()
    raise ConfigError(f"there is no file {file} in the study's folder or beside its config.")


def listed_files(patterns: Sequence[str], folders: Sequence[Path]) -> Iterator[str]:
    """Each is a file, a folder of files, or a pattern such as data/*.csv."""
    for pattern in patterns:
        matches = (
            [folder / pattern]
            if (folder / pattern).exists()
            else [folder / each for each in glob.glob(pattern, root_dir=folder, recursive=True)]  # noqa: PTH207
            for folder in folders
        )
        paths = next(filter(None, matches), None) or [Path(find_file(pattern, folders))]
        files = [file for path in paths for file in (path, *path.rglob("*")) if file.is_file()]
        yield from sorted(file.as_posix() for file in files if "__pycache__" not in file.parts)


def locate(reference: str, built_in: Iterable[str], folders: Sequence[Path]) -> str:
    if reference in built_in:
        return reference
    file, _, function = reference.rpartition(":")
    if not file:
        raise ConfigError(
            f"{reference!r} is unknown. {suggestion(reference, built_in)} "
            "Name one of your own as file.py:function."
        )
    return f"{find_file(file, folders)}:{function}"


def require_distinct(names: Sequence[str], fix: str) -> None:
    for name in names:
        if names.count(name) > 1:
            raise ConfigError(f"two of these have the same name, {name}. {fix}")
