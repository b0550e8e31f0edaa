"""The sandbox: the guest runs in CPython for WebAssembly, under Wasmtime, inside this process.

WebAssembly can reach only its own memory and the functions that it is given, which are those of
`wasi`. Starting that Python takes a third of a second, so it is done once: each guest begins as a
copy of the memory of one that has imported the guest's modules, and has seen no student's code.
"""

import platform
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache, partial
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar, cast
from zlib import crc32, decompress

import platformdirs
import wasmtime
from wasmtime import _bindings

from backtrail.core.budget import POLL_SECONDS, Budget, wait_for
from backtrail.core.errors import InputError
from backtrail.course.sandbox import wasi
from backtrail.course.sandbox.host import MEMORY_BYTES, Connection, GuestLost, Host, guest_files
from backtrail.io.writing import atomic_write

T = TypeVar("T")

WASM_STACK_BYTES = 48 * 2**20  # Enough for Python to meet its own limit first, and say so.
THREAD_STACK_BYTES = WASM_STACK_BYTES + 8 * 2**20
PAGE_BYTES = 2**16
START_SECONDS = 120.0

_START = f"""
import os, sys
sys.path.append({wasi.GUEST_FOLDER!r})
os.chdir({wasi.SCRATCH[0]!r})
import copy, heapq, string, backtrail_guest.queens, backtrail_guest.tracing
handle = backtrail_guest.handle
sys.modules["serve"] = lambda request: os.write({wasi.REPLY_FD}, handle(request).encode())
"""

_starting = threading.Lock()  # So that one thread compiles, and the others wait for it.
_stack_size = threading.Lock()  # That of a new thread is one setting for the whole process.


def sandbox_host(with_numpy: bool, budget: Budget) -> Host:
    """A host whose guests are in the sandbox. Importing NumPy beforehand only saves time."""

    async def start() -> Connection:
        image = wait_for(partial(_once, _image, with_numpy), budget)
        return _Machine(budget, image)

    return start


def prepare(budget: Budget) -> None:
    """Compile the sandbox's Python for this computer, unless an earlier run has."""
    if not _cache_file().exists():
        budget.report("Preparing the sandbox, for the first time")
    try:
        wait_for(partial(_once, _image, False), budget)
    except (wasmtime.WasmtimeError, GuestLost) as error:
        raise RuntimeError(f"Wasmtime cannot start its Python ({error})") from None


def _once(make: Callable[..., T], *arguments: object) -> T:
    with _starting:
        return make(*arguments)


def _engine() -> wasmtime.Engine:
    config = wasmtime.Config()
    config.wasm_exceptions = config.epoch_interruption = True
    config.max_wasm_stack = WASM_STACK_BYTES
    # That may not exceed this setting, which only Wasmtime's C interface offers.
    _bindings.wasmtime_config_async_stack_size_set(config.ptr(), THREAD_STACK_BYTES)
    if platform.machine().lower() in ("x86_64", "amd64"):
        # An autograder's image is built on one processor and run on another.
        for extension in ("f", "vl", "dq", "vbmi", "bitalg"):
            config.cranelift_flag_set(f"has_avx512{extension}", "false")
    return wasmtime.Engine(config)


@cache
def _runtime(name: str) -> bytes:
    return (files("backtrail_runtime") / name).read_bytes()


@cache
def _guest_sources() -> dict[str, bytes]:
    return {path: text.encode() for path, text in guest_files().items()}


@cache
def _cache_file() -> Path:
    module = crc32((files("backtrail_runtime") / "python.wasm.z").read_bytes())
    name = f"python-{module:08x}-{version('wasmtime')}-{platform.machine()}.cwasm"
    return platformdirs.user_cache_path("backtrail") / name


@cache
def _compiled() -> tuple[Path, object]:
    """The file of machine code, and what keeps it there if the user's cache cannot be written."""
    with suppress(wasmtime.WasmtimeError):  # It is missing, cut short, or for another processor.
        wasmtime.Module.deserialize_file(_engine(), str(_cache_file()))
        return _cache_file(), None
    code = wasmtime.Module(_engine(), decompress(_runtime("python.wasm.z"))).serialize()
    try:
        _cache_file().parent.mkdir(0o700, parents=True, exist_ok=True)
        with atomic_write(_cache_file()) as stream:
            stream.write(code)
        return _cache_file(), None
    except (OSError, InputError):
        folder = TemporaryDirectory(prefix="backtrail-", ignore_cleanup_errors=True)
        (path := Path(folder.name, "python.cwasm")).write_bytes(code)
        return path, folder


Image = dict[int, bytes]  # The pages in which a started Python differs from a new one, by address.


@cache
def _image(with_numpy: bool) -> Image:
    machine = _Machine(Budget(), _image(False) if with_numpy else {})
    try:
        if with_numpy:
            machine.run("import numpy, numpy.random", START_SECONDS)
        else:
            machine.start_python()
        machine.run("import gc; gc.collect(); gc.freeze()", START_SECONDS)
        return machine.image()
    finally:
        machine.close()


class _Machine:
    """One guest. It has an engine of its own, so that it can be stopped alone, and a thread."""

    def __init__(self, budget: Budget, image: Image) -> None:
        self._budget, self._engine = budget, _engine()
        self._store = wasmtime.Store(self._engine)
        self._store.set_limits(memory_size=MEMORY_BYTES)
        self._store.set_epoch_deadline(1)
        self._system = wasi.System(_runtime("python.zip"), _guest_sources(), self._view)
        self._silence = self._spent = 0.0
        module: Any = wasmtime.Module.deserialize_file(self._engine, str(_compiled()[0]))
        imports = [
            wasmtime.Func(self._store, each.type, partial(self._system_call, each.name))
            for each in module.imports
        ]
        with _stack_size:
            usual = threading.stack_size(THREAD_STACK_BYTES)
            self._thread = ThreadPoolExecutor(1, "backtrail-guest")
            self._thread.submit(int)  # It is started now, with that stack.
            threading.stack_size(usual)
        self._exports: Any = wasmtime.Instance(self._store, module, imports).exports(self._store)
        self._memory = cast(wasmtime.Memory, self._exports["memory"])
        self._last_view, self._is_open = memoryview(b""), True
        if image:
            pages = max(image) // PAGE_BYTES + 1
            self._memory.grow(self._store, pages - self._memory.size(self._store))
            view = self._view()
            for address, page in image.items():
                view[address : address + PAGE_BYTES] = page

    async def exchange(self, request: str, seconds: float) -> str:
        return self.run(f"__import__('sys').modules['serve']({request!r})", seconds)

    def start_python(self) -> None:
        for name in ("_initialize", "wizer.initialize"):
            self._on_thread(partial(self._exports[name], self._store), START_SECONDS)
        self.run(_START, START_SECONDS)

    def run(self, source: str, seconds: float) -> str:
        """Run Python code in the guest, and give what it writes as its reply."""

        def turn() -> int:
            address = self._exports["host_alloc"](self._store, len(data := source.encode()))
            if not 0 < address <= len(self._view()) - len(data):
                raise GuestLost("memory")
            self._view()[address : address + len(data)] = data
            return int(self._exports["turn"](self._store, address, len(data)))

        self._system.reply.clear()
        if self._on_thread(turn, seconds):
            raise self._loss()
        return self._system.reply.decode(errors="replace")

    def image(self) -> Image:
        new = _Machine(self._budget, {})
        try:
            old, now = new._view(), self._view()
            pages = {at: bytes(now[at : at + PAGE_BYTES]) for at in range(0, len(now), PAGE_BYTES)}
            changed = (at for at, page in pages.items() if page != bytes(old[at : at + PAGE_BYTES]))
            return {at: pages[at] for at in (*changed, max(pages))}  # The last tells the size.
        finally:
            new.close()

    def close(self) -> None:
        if self._is_open:
            self._is_open = False
            self._engine.increment_epoch()
            self._thread.shutdown()
            self._store.close()

    def _on_thread(self, work: Callable[[], T], seconds: float) -> T:
        """Wait for the guest. Its processor time is known whenever it makes a system call, as it
        does to look at the clock. One that makes none is held to the same seconds of waiting.
        Those are counted, not read off a clock, which would run on while a laptop's lid is shut.
        """
        self._silence, limit = 0.0, self._spent + seconds
        job = self._thread.submit(work)
        while not wait([job], POLL_SECONDS).done:
            self._budget.check()
            self._silence += POLL_SECONDS
            if self._spent > limit or self._silence > seconds:
                raise GuestLost("time")
        try:
            return job.result()
        except (wasmtime.Trap, wasmtime.WasmtimeError):
            raise self._loss() from None

    def _loss(self) -> GuestLost:
        return GuestLost("memory" if len(self._view()) > 0.9 * MEMORY_BYTES else "crash")

    def _system_call(self, name: str, *arguments: int) -> int | None:
        self._silence, self._spent = 0.0, time.thread_time()
        if name == "proc_exit":  # It has no result, and the guest traps if it returns.
            return None
        return self._system.call(name, *arguments)

    def _view(self) -> memoryview:
        """The guest's memory, which moves only if it grows."""
        if self._memory.data_len(self._store) != len(self._last_view):
            self._last_view = memoryview(self._memory.get_buffer_ptr(self._store)).cast("B")
        return self._last_view
