"""Write a file whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex

UNFINISHED = ".unfinished-"  # Parquet readers pass over names that start with a dot


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A place to write, which takes the name `path` only if the block succeeds."""
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f"{UNFINISHED}{token_hex(8)}{target.suffix}")
    try:
        if replaces := target.is_file():
            draft.touch(0o600)  # what it replaces may be private
        yield draft
        if replaces:
            _copy_permissions(target, draft)
        draft.replace(target)
    except OSError as error:
        raise OSError(f"{target} cannot be written: {error.strerror or error}") from None
    finally:
        draft.unlink(missing_ok=True)


def _copy_permissions(source: Path, target: Path) -> None:
    with suppress(OSError):  # not every file system has them
        shutil.copymode(source, target)
        if hasattr(os, "chown"):
            os.chown(target, -1, source.stat().st_gid)


def write_text(path: str | os.PathLike[str], text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")
