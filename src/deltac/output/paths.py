"""Which files may be written."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from deltac.errors import InputError, listing

TABLE_FORMATS = (".csv", ".md", ".tex", ".xlsx")
FIGURE_FORMATS = (".png", ".pdf", ".svg")


def check_output(
    path: str | os.PathLike[str], formats: Sequence[str], inputs: Sequence[Any]
) -> str:
    """The file's format, if it may be written."""
    target = Path(path)
    if target.suffix.lower() not in formats:
        raise InputError(f"{target}: the name must end in one of {listing(formats)}.")
    # new/../in.csv does not exist until writing has made the folder.
    real = Path(os.path.realpath(target))
    if real.exists() and any(Path(each).exists() and real.samefile(each) for each in inputs):
        raise InputError(f"{target} is the input. Choose another name for the output.")
    return target.suffix.lower()
