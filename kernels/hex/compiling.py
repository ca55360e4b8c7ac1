"""`inner` and `inline` for the Hex kernels, compiled once whatever constants they are called with."""

from collections.abc import Callable
from typing import Any

from numba import types

from kernels import jit


def _once(compiled: Any) -> Callable[..., Any]:
    template = compiled.get_call_template
    compiled.get_call_template = lambda args, names: template(tuple(map(types.unliteral, args)), names)
    return compiled


def inner(function: Callable[..., Any]) -> Callable[..., Any]:
    return _once(jit.inner(function))


def inline(function: Callable[..., Any]) -> Callable[..., Any]:
    return _once(jit.inline(function))
