"""Short, stable digests of settings and of source code, to name cached work."""

import hashlib
import json
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent


def digest(*values: object) -> str:
    """The same for equal JSON values, whatever the order of their keys."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


@cache
def source_digest(*patterns: str) -> str:
    """Changes when a file of this package that matches one of the glob patterns changes."""
    files = sorted(path for pattern in patterns for path in PACKAGE.glob(pattern))
    return digest([path.read_text(encoding="utf-8") for path in files])


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
