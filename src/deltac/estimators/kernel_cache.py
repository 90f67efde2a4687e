"""Compiled kernels on disk. A cache that is full, damaged or shared costs only a compilation.

numba's own cache numbers its files through an index that it writes without a lock. Here a file's
name says all that its code depends on, so two processes that write one name write the same kernel.
"""

import hashlib
import os
import pickle
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from platformdirs import user_cache_path

from deltac.atomic import replacing
from deltac.errors import IN_COMMAND
from deltac.fingerprint import digest, source_digest

FOLDERS_KEPT = 8
_PREFIX = "deltac-kernels-"
_CHECKSUM_BYTES = 32
_SWITCHES = "BOUNDSCHECK", "OPT", "DEBUGINFO_DEFAULT", "LOOP_VECTORIZE", "SLP_VECTORIZE"
_config: Any = numba.config


@cache
def _folder() -> Path:
    """One for each state of the source, since a kernel holds the code of those that it calls."""
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    name = _PREFIX + digest(source_digest("estimators/**/*.py"), versions)
    folder = Path(_config.CACHE_DIR or user_cache_path("deltac")) / name
    with suppress(OSError):
        os.utime(folder)  # in use, so the last to be pruned
    return folder


def _prune(root: Path) -> None:
    folders = sorted(root.glob(_PREFIX + "[0-9a-f]" * 16), key=os.path.getmtime, reverse=True)
    for folder in folders[FOLDERS_KEPT:]:
        shutil.rmtree(folder, ignore_errors=True)


@cache
def _announce() -> None:
    print("deltac: compiling for this machine, which takes some seconds once.", file=sys.stderr)


def _checksum(file: Path, code: bytes) -> bytes:
    """With the name, so that sound code under another kernel's name fails too."""
    return hashlib.sha256(file.name.encode() + code).digest()


class KernelCache(NullCache):
    """What a numba dispatcher asks before it compiles a function, and tells afterwards."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        self._function, self._options = function, options

    def _file(self, signature: Any, codegen: Any) -> Path:
        function = self._function
        closure = [cell.cell_contents for cell in function.__closure__ or ()]
        key = digest(
            [function.__module__, function.__qualname__, function.__code__.co_firstlineno],
            dumps(closure).hex(),
            {name: sorted(v) if isinstance(v, set) else v for name, v in self._options.items()},
            [str(getattr(_config, switch)) for switch in _SWITCHES],
            str(signature),
            codegen.magic_tuple(),  # the system, the processor and its features
        )
        return _folder() / f"{function.__name__}-{key}"

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        with suppress(OSError):
            file = self._file(sig, target_context.codegen())
            stored = file.read_bytes()
            checksum, code = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
            if checksum == _checksum(file, code):
                return CompileResult._rebuild(target_context, *pickle.loads(code))
        if IN_COMMAND.get():
            _announce()
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.library.has_dynamic_globals:  # addresses that hold only in this process
            return
        file, code = self._file(sig, cres.codegen), dumps(cres._reduce())
        with suppress(OSError), replacing(file) as draft:
            draft.write_bytes(_checksum(file, code) + code)
        with suppress(OSError):  # after a failed save too, to make room for the next
            _prune(_folder().parent)
