"""The one compile policy. Numba is imported when a kernel is first called, and no sooner.

So a module of kernels is also plain Python: a helper is the function as it was written, and so is a
kernel's `py_func`.
"""

import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, update_wrapper
from pathlib import Path
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

_helpers: list[tuple[Callable[..., Any], bool]] = []  # Those that Numba has not been told of yet.
_lock = threading.Lock()


def kernel(function: F) -> F:
    """Compile on first call, release the GIL while running, and cache on disk if possible.

    A kernel ignores Ctrl-C, so it must return within a fraction of a second. It must not call
    itself: a cached recursive kernel can crash when it is loaded again.
    """
    return cast(F, _Kernel(function))


def routine(function: F) -> F:
    """A helper of kernels, cached with them. It counts no references, so it must not allocate."""
    _helpers.append((function, False))
    return function


def inline(function: F) -> F:
    """A `routine` that is always compiled into its callers."""
    _helpers.append((function, True))
    return function


class _Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self.py_func = function

    def __call__(self, *arguments: Any) -> Any:
        return self.dispatcher(*arguments)

    @property
    def _numba_type_(self) -> Any:
        """What Numba asks for when one kernel calls another."""
        return self.dispatcher._numba_type_

    @cached_property
    def dispatcher(self) -> Any:
        import numba
        from numba.extending import register_jitable

        with _lock:
            while _helpers:
                helper, always = _helpers.pop()
                register_jitable(forceinline=always, _nrt=False, error_model="numpy")(helper)
        # Cache files are named after the function.
        function = self.py_func
        edition = _edition(Path(function.__code__.co_filename).parent)
        function.__qualname__ = f"{function.__name__}_{edition}"
        dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
        with suppress(RuntimeError):  # No cache folder is writable.
            dispatcher._cache = _cache_class()(function)  # What `cache=True` does, with our class.
        return dispatcher


@cache
def _cache_class() -> type:
    from numba.core.caching import FunctionCache
    from numba.core.runtime import rtsys

    class ForgivingCache(FunctionCache):  # type: ignore[misc]
        """A cache only saves time. A damaged file or a full disk must cost a compile, no more."""

        def load_overload(self, signature: Any, context: Any) -> Any:
            try:
                # Numba would first import all that it can compile, and SciPy. That takes longer
                # than the rest of the start, and machine code needs only the runtime.
                rtsys.initialize(context)
                return self._load_overload(signature, context)
            except Exception:  # A broken pickle can raise anything.
                with suppress(OSError):
                    self.flush()
                return None

        def save_overload(self, *arguments: Any) -> None:
            with suppress(Exception):
                super().save_overload(*arguments)

    return ForgivingCache


@cache
def _edition(package: Path) -> str:
    """A checksum of the target CPU and of a kernel's package, which keeps cached code apart.

    Numba notices a change to the kernel's own file, but not to a helper's beside it. And it takes
    no lock, so two CPUs that compile into one shared folder at once could get each other's code.
    """
    from llvmlite.binding import get_host_cpu_name
    from numba import config

    checksum = zlib.crc32(f"{get_host_cpu_name()} {config.CPU_NAME} {config.CPU_FEATURES}".encode())
    for source in [Path(__file__), *sorted(package.glob("*.py"))]:
        checksum = zlib.crc32(source.read_bytes(), checksum)
    return f"{checksum:08x}"
