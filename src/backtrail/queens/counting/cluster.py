"""Runs parts on a Dask cluster. Dask itself redoes the parts of a worker that dies."""

import logging
import math
import re
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from backtrail.core.budget import Budget, wait_for
from backtrail.core.errors import InputError, LimitReached
from backtrail.core.words import quoted
from backtrail.queens.counting.compiled import JOIN
from backtrail.queens.counting.recipes import RECIPES
from backtrail.queens.counting.split import Split, split_of
from backtrail.queens.counting.workers import Workers

if TYPE_CHECKING:
    from backtrail.queens.counting.join import Join

CONNECT_SECONDS = 5
_CLOSE_SECONDS = 0.4
_CENSUS_SECONDS = 1

_ADDRESS = re.compile(r"(?:[a-z]+://)?(?:[\w.-]+|\[[\w:.%]+\]):(?P<port>[0-9]{1,5})")


def check_address(address: object) -> str:
    """A scheduler's address, with a host and a port."""
    match = _ADDRESS.fullmatch(address.strip()) if isinstance(address, str) else None
    if match is None or not 0 < int(match["port"]) < 2**16:
        raise InputError(
            f"{quoted(str(address), 60)} is no scheduler's address. "
            "Write it like tcp://HOST:8786, as `dask scheduler` prints it."
        )
    return match[0]


@contextmanager
def cluster(
    address: str, split: Split, most: int | None, budget: Budget
) -> Iterator[Workers[int, int]]:
    """The workers of the scheduler at `address`, to be given at `most` so many parts at once."""
    budget.report("Connecting to the scheduler")
    client = wait_for(lambda: _connect(address), budget)
    from distributed import KilledWorker

    census = _Census(client, budget)

    def submit(part: int) -> Any:
        return client.submit(count_part, split.name, split.n, part, pure=False)

    try:
        while not census.threads():
            budget.report("Waiting for a Dask worker to join")
            time.sleep(0.1)
        yield Workers(
            submit,
            lambda: min(census.threads(), most or census.threads()),
            lambda: most or 2 * census.threads(),
        )
    except (InputError, LimitReached):
        raise
    except KilledWorker:
        raise LimitReached(
            "One part was on several workers when they died, so Dask gave it up. "
            "See the workers' logs, then run the count again."
        ) from None
    except Exception as error:
        if isinstance(error, CancelledError | OSError) or client.status != "running":
            raise LimitReached(
                f"Lost the Dask scheduler at {address}. Start it and run the count again: "
                "with a checkpoint, the count goes on from where it was."
            ) from None
        raise InputError(
            f"The cluster could not run a part ({error!r:.200}). Install the same versions of "
            "Python and Backtrail for the scheduler and every worker."
        ) from error
    finally:
        _close(client)


def _close(client: Any) -> None:
    """Close in little time, even if the scheduler hangs, and in silence, even if it is gone."""

    def nothing(record: logging.LogRecord) -> bool:
        return False

    log = logging.getLogger("distributed.client")
    log.addFilter(nothing)
    try:
        with suppress(LimitReached, OSError):
            wait_for(client.close, Budget(_CLOSE_SECONDS))
    finally:
        log.removeFilter(nothing)


def _connect(address: str) -> Any:
    import asyncio

    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "Counting on a cluster needs Dask, which comes with the extra `cluster`. "
            'In your clone of Backtrail, run: pip install ".[cluster]"'
        ) from None
    try:
        # A Client waits for ever on a port that accepts and stays silent, and one that failed to
        # start hangs when it is collected. So first ask who is there.
        if asyncio.run(asyncio.wait_for(_who_is_at(address), CONNECT_SECONDS)) == "Scheduler":
            return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError:
        pass
    except Exception as error:  # An unknown scheme, or TLS without certificates.
        raise InputError(f"Cannot connect to {address}: {error}") from None
    raise InputError(
        f"No Dask scheduler answered at {address}. "
        "Start one with `dask scheduler`, and give the address that it prints."
    )


async def _who_is_at(address: str) -> object:
    from distributed import Security, rpc

    credentials = Security().get_connection_args("client")
    async with rpc(address, connection_args=credentials) as server:
        return (await server.identity())["type"]


class _Census:
    """How many threads the cluster has. Workers come and go, so it asks again now and then."""

    def __init__(self, client: Any, budget: Budget) -> None:
        self._client, self._budget = client, budget
        self._threads, self._asked = 0, -math.inf

    def threads(self) -> int:
        if time.monotonic() - self._asked > _CENSUS_SECONDS:
            self._threads = sum(wait_for(self._client.nthreads, self._budget).values())
            self._asked = time.monotonic()
        return self._threads


def count_part(split_name: str, n: int, part: int) -> int:
    """The task that a worker runs. It refuses a part that its own version would cut otherwise."""
    if split_name not in RECIPES:
        raise InputError(
            f"A worker does not know the split {split_name}. "
            "Install the same version of Backtrail on every machine."
        )
    return _join_for(n).count_part(split_of(n, split_name), part)


@lru_cache(maxsize=1)
def _join_for(n: int) -> "Join":
    """One for all of a worker's parts, so that they share grids and scratch space."""
    return JOIN.load(Budget())(n)
