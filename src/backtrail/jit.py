"""The one compile policy. Importing this module imports Numba, so only kernels' modules do.

Numba judges a cached kernel by its own file alone. After editing a kernel that another file's
kernel calls, delete the `.nbi` files under `__pycache__`.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile on first call, release the GIL while running, and cache on disk if possible.

    A kernel ignores Ctrl-C, so it must return within a fraction of a second. It must not call
    itself: a cached recursive kernel can crash when it is loaded again.
    """
    options = {"nogil": True, "error_model": "numpy"}
    try:
        return cast(F, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # No cache folder is writable.
        return cast(F, numba.njit(**options)(function))


def inline(function: F) -> F:
    """A small helper of kernels. It is compiled into its callers, and cached with them."""
    return cast(F, numba.njit(inline="always", error_model="numpy")(function))


def routine(function: F) -> F:
    """A larger helper of kernels, which compiles sooner than an `inline` one.

    It must allocate nothing, since it counts no references.
    """
    return cast(F, register_jitable(_nrt=False, error_model="numpy")(function))
