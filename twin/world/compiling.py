"""How the world's inner loops are compiled. All that leans on numba's undocumented parts is here.

The first run after installing waits for that. So the loops allocate nothing and return no array: without numba's
reference counting and C wrappers, there is much less code to compile. Nor does such code need any of numba's runtime.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


class _Cache(FunctionCache):
    """numba's own first sets up its whole compiler, and SciPy's BLAS for it: a third of the time to a first frame."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def compiled(function: _Function) -> _Function:
    return _cached(function, fastmath=True)


def compiled_exactly(function: _Function) -> _Function:
    """With its sums in the order written: triangles that share an edge must agree on it, and infinity must work."""
    return _cached(function, fastmath=False)


def compiled_within(function: _Function) -> _Function:
    """A part of compiled loops."""
    return register_jitable(fastmath=True, forceinline=True, **_OPTIONS)(function)


def _cached(function: _Function, *, fastmath: bool) -> _Function:
    loop = njit(fastmath=fastmath, **_OPTIONS)(function)
    loop._cache = _Cache(function)
    return cast(_Function, loop)
