"""The project's JIT options and its kernel cache.

Nothing here turns on `fastmath`: it would let results depend on the CPU.
"""

import functools
import hashlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite.binding
import numba

_ROOT = Path(__file__).parent


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile an entry point that Python calls. It is cached on disk and releases the GIL."""
    game = function.__module__.split(".")[1] if function.__module__.startswith("kernels.") else None
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    folder = cache_folder(game) if game else None
    if folder is not None:
        before, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            compiled.enable_caching()
        finally:
            numba.config.CACHE_DIR = before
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


@functools.cache
def cache_folder(game: str) -> Path | None:
    """Where a game's compiled kernels are kept, or None if nowhere can be written.

    Numba misses a change in a callee in another file, so the name covers every source that the game can call.
    """
    digest = hashlib.sha256()
    for source in sorted([*_ROOT.glob("*.py"), *(_ROOT / game).rglob("*.py")]):
        digest.update(source.read_bytes())
    cpu = numba.config.CPU_NAME or llvmlite.binding.get_host_cpu_name()
    features = numba.config.CPU_FEATURES
    if features is None:
        features = llvmlite.binding.get_host_cpu_features().flatten()
    digest.update(f"{numba.__version__} {cpu} {features} {numba.config.BOUNDSCHECK}".encode())
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    for base in (os.environ.get("HEXDIVE_CACHE"), Path(home, "hexdive")):
        if base:
            folder = Path(base, f"{game}-{digest.hexdigest()[:16]}")
            try:
                folder.mkdir(parents=True, exist_ok=True)
                tempfile.TemporaryFile(dir=folder).close()
            except OSError:
                continue
            return folder
    return None
