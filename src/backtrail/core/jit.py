"""The one compile policy. Importing this module imports Numba, so only kernels' modules do."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding
import numba
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile on first call, release the GIL while running, and cache on disk if possible.

    A kernel ignores Ctrl-C, so it must return within a fraction of a second. It must not call
    itself: a cached recursive kernel can crash when it is loaded again.
    """
    # Cache files are named after the function.
    edition = _edition(Path(function.__code__.co_filename).parent)
    function.__qualname__ = f"{function.__name__}_{edition}"
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # No cache folder is writable.
        compiled._cache = _ForgivingCache(function)  # What `cache=True` does, with our class.
    return cast(F, compiled)


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """A cache only saves time. A damaged file or a full disk must cost a compile, and no more."""

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception:  # A broken pickle can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            super().save_overload(*arguments)


@cache
def _edition(package: Path) -> str:
    """A checksum of the target CPU and of a kernel's package, which keeps cached code apart.

    Numba notices a change to the kernel's own file, but not to a helper's beside it. And it takes
    no lock, so two CPUs that compile into one shared folder at once could get each other's code.
    """
    host = llvmlite.binding.get_host_cpu_name()
    checksum = zlib.crc32(f"{host} {numba.config.CPU_NAME} {numba.config.CPU_FEATURES}".encode())
    for source in sorted(package.glob("*.py")):
        checksum = zlib.crc32(source.read_bytes(), checksum)
    return f"{checksum:08x}"


def inline(function: F) -> F:
    """A small helper of kernels. It is compiled into its callers, and cached with them."""
    return cast(F, numba.njit(inline="always", error_model="numpy")(function))


def routine(function: F) -> F:
    """A larger helper of kernels, which compiles sooner than an `inline` one.

    It must allocate nothing, since it counts no references.
    """
    return cast(F, register_jitable(_nrt=False, error_model="numpy")(function))
