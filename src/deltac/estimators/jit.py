"""The decorator that compiles a kernel and caches its machine code."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

from deltac.estimators.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function, **options: Any) -> Function:
    """Compile on first use. Division by zero gives inf or NaN, as in numpy."""
    dispatcher: Any = numba.njit(**_OPTIONS, **options)(function)
    dispatcher._cache = KernelCache(function, options)  # where cache=True would put numba's own
    return dispatcher


def inner_kernel(function: Function) -> Function:
    """One that only other kernels call. It compiles sooner, as Python needs no way into it."""
    options: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}
    compiled: Any = numba.njit(**options)(function)
    return compiled


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """numba's decorator for a function written in LLVM's terms, without its misleading type."""
    return numba.extending.intrinsic(definition)


def summing_kernel(function: Function) -> Function:
    """A kernel whose sums may be added in any fixed order, which lets them be vectorised."""
    return kernel(function, fastmath={"reassoc", "nsz"})
