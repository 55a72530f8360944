"""How numba is set up. All that leans on its undocumented parts is here.

The first run after installing waits for the compiler. So the loops allocate nothing and return no array: without
numba's reference counting and C wrappers there is less code to compile, and it needs none of numba's runtime.
"""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, cast

from numba import njit
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}

_register = cache(register_jitable(fastmath=True, forceinline=True, **_OPTIONS))


class _Cache(FunctionCache):
    """numba's own sets up the whole compiler first, which takes 0.4 s and 45 MB, even if nothing is to be compiled."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]


def loop_of(function: Callable[..., Any], parts: Iterable[Callable[..., Any]], *, fastmath: bool) -> Callable[..., Any]:
    """`parts` hold all that it calls."""
    for part in parts:
        _register(part)
    loop = njit(fastmath=fastmath, **_OPTIONS)(function)
    loop._cache = _Cache(function)  # type: ignore[no-untyped-call]
    return cast(Callable[..., Any], loop)
