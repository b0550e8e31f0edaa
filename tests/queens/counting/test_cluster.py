"""A real scheduler and real worker processes, all on the loopback address."""

import json
import socket
import subprocess
import sys
import time

import pytest

from backtrail import InputError, LimitReached, queens
from backtrail.core.budget import Budget
from backtrail.queens.counting import workers as cluster
from backtrail.queens.counting.split import split_of
from tests.queens.counting.known import DISTINCT, SOLUTIONS

distributed = pytest.importorskip("distributed")

pytestmark = pytest.mark.slow

MAX_WAIT = 180
LOOPBACK_ONLY = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]


@pytest.fixture
def dask(tmp_path):
    """Starts `dask ...` processes, and ends them after the test."""
    started = []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK_ONLY]
        started.append(subprocess.Popen(command, cwd=tmp_path))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def scheduler(dask, tmp_path):
    """The scheduler's process and its address."""
    details = tmp_path / "scheduler.json"
    process = dask("scheduler", "--port=0", f"--scheduler-file={details}")
    while not (details.exists() and details.read_text().endswith("}")):
        assert process.poll() is None
        time.sleep(0.05)
    return process, json.loads(details.read_text())["address"]


def start_workers(dask, address, how_many):
    options = ["--nthreads=1", "--no-nanny", "--local-directory=."]
    workers = [dask("worker", address, *options) for _ in range(how_many)]
    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(how_many, timeout=MAX_WAIT)
    return workers


def at_part(number, action):
    """A budget that does something once so many parts are done."""
    return Budget(MAX_WAIT, lambda progress: progress.done == number and action())


def test_no_part_is_lost_or_doubled_when_a_worker_is_killed(dask, scheduler, tmp_path):
    _, address = scheduler
    victim, survivor = start_workers(dask, address, 2)
    path = tmp_path / "parts"
    total = queens.count(18, checkpoint=path, scheduler=address, budget=at_part(20, victim.kill))
    assert total == SOLUTIONS[18]
    assert victim.poll() is not None
    assert survivor.poll() is None
    parts = [int(record.split()[0]) for record in path.read_text().splitlines()[1:]]
    assert sorted(parts) == list(range(split_of(18).parts))
    assert queens.count(8, 1, distinct=True, scheduler=address) == DISTINCT[8]


def test_a_count_waits_for_workers_and_outlives_its_scheduler(dask, scheduler, tmp_path):
    process, address = scheduler
    budget = Budget(MAX_WAIT, lambda progress: "Waiting" in progress.stage and budget.cancel())
    with pytest.raises(LimitReached, match="cancelled"):
        queens.count(17, scheduler=address, budget=budget)

    start_workers(dask, address, 1)
    path = tmp_path / "parts"
    with pytest.raises(LimitReached, match="Lost the Dask scheduler"):
        queens.count(17, checkpoint=path, scheduler=address, budget=at_part(20, process.kill))
    assert len(path.read_text().splitlines()) > 20
    assert queens.count(17, checkpoint=path) == SOLUTIONS[17]


@pytest.fixture
def closed_port():
    """The address of a port that is bound, so that it is ours, but not listening."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield f"tcp://127.0.0.1:{closed.getsockname()[1]}"


def test_an_unreachable_scheduler_is_named(closed_port, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with pytest.raises(InputError, match=f"No Dask scheduler answered at {closed_port}"):
        queens.count(8, scheduler=closed_port)


def test_a_server_that_stays_silent_is_given_up(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(InputError, match="No Dask scheduler answered"):
            queens.count(8, scheduler=address, budget=Budget(MAX_WAIT))


def test_a_missing_extra_is_named(closed_port, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r'pip install "\.\[cluster\]"'):
        queens.count(8, scheduler=closed_port)


def test_a_worker_with_another_split_refuses():
    with pytest.raises(InputError, match="same version of Backtrail"):
        cluster.count_remotely("rows-1", 8, 0)
