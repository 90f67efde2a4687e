"""The decorator that compiles a kernel and caches its machine code."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import numba
from platformdirs import user_cache_path

from deltac.fingerprint import source_digest

Function = TypeVar("Function", bound=Callable[..., Any])
_config: Any = numba.config

# numba does not notice an edit to a kernel that is called from another file, so each state of the
# estimators' source has a cache folder of its own.
CACHE = Path(_config.CACHE_DIR or user_cache_path("deltac")) / source_digest("estimators/**/*.py")
with suppress(OSError):
    CACHE.mkdir(parents=True, exist_ok=True)


def kernel(function: Function, **options: Any) -> Function:
    """Compile on first use. Division by zero gives inf or NaN, as in numpy."""
    callers_folder, _config.CACHE_DIR = _config.CACHE_DIR, str(CACHE)
    try:
        writable = os.access(CACHE, os.W_OK)
        return numba.njit(cache=writable, nogil=True, error_model="numpy", **options)(function)
    finally:
        _config.CACHE_DIR = callers_folder


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """numba's decorator for a function written in LLVM's terms, without its misleading type."""
    return numba.extending.intrinsic(definition)


def summing_kernel(function: Function) -> Function:
    """A kernel whose sums may be added in any fixed order, which lets them be vectorised."""
    return kernel(function, fastmath={"reassoc", "nsz"})
