"""How the world's inner loops are compiled.

The first run after installing waits for that. So the loops allocate nothing and return no array: without numba's
reference counting and C wrappers, there is much less code to compile.
"""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar, cast

from numba import njit
from numba.extending import register_jitable

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
_BLAS = "scipy.linalg.cython_blas"

# Before its first loop, numba imports scipy.linalg only to learn whether np.convolve could use it. That is a sixth of
# the time to a run's first frame, and no loop here convolves. So it is asked now, and hears that there is none.
if _BLAS not in sys.modules:
    sys.modules[_BLAS] = cast(Any, None)
    try:
        import_module("numba.np.arraymath")
    finally:
        del sys.modules[_BLAS]


def compiled(function: _Function) -> _Function:
    return cast(_Function, njit(cache=True, fastmath=True, **_OPTIONS)(function))


def compiled_exactly(function: _Function) -> _Function:
    """With its sums in the order written: triangles that share an edge must agree on it, and infinity must work."""
    return cast(_Function, njit(cache=True, **_OPTIONS)(function))


def compiled_within(function: _Function) -> _Function:
    """A part of compiled loops."""
    return register_jitable(fastmath=True, forceinline=True, **_OPTIONS)(function)
