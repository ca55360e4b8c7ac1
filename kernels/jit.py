"""The project's JIT options.

Nothing here turns on `fastmath`: it would let results depend on the CPU.
"""

from collections.abc import Callable
from typing import Any

import numba

from kernels.cache import KernelCache


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile an entry point that Python calls. It is cached on disk and releases the GIL."""
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    if function.__module__.startswith("kernels.") and not numba.config.DISABLE_JIT:
        compiled._cache = KernelCache(function, game=function.__module__.split(".")[1])
    return compiled


def inner(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that only kernels call. It counts no references, so it cannot allocate or return arrays."""
    return _inner(function, forceinline=False)


def inline(function: Callable[..., Any]) -> Callable[..., Any]:
    """Like `inner`, and LLVM always inlines it."""
    return _inner(function, forceinline=True)


class _Inner(numba.core.registry.CPUDispatcher):
    def __call__(self, *args: object, **kwargs: object) -> None:
        raise TypeError(f"{self.py_func.__qualname__} can only be called from a kernel")


def _inner(function: Callable[..., Any], forceinline: bool) -> Callable[..., Any]:
    # Leaving out the wrappers shortens the compile, but a call from Python would then crash: `_Inner` refuses it.
    compiled = numba.njit(
        _nrt=False, error_model="numpy", forceinline=forceinline, no_cpython_wrapper=True, no_cfunc_wrapper=True
    )(function)
    compiled.__class__ = _Inner
    return compiled
