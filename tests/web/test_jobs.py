"""Limits, progress and cancelling, on routes whose work the tests control."""

import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest

from backtrail import LimitReached
from backtrail.web import server
from backtrail.web.api import Route
from backtrail.web.server import ROUTES, create_app
from tests.web.serving import serving

pytestmark = pytest.mark.slow

PATIENCE = 60


class Endless:
    """Work that ends only when its budget says so."""

    def __init__(self):
        self.started, self.stopped = threading.Event(), threading.Event()

    def __call__(self, fields, budget):
        self.started.set()
        try:
            while True:
                budget.report("Pondering", 1, 4)
                time.sleep(0.01)
        except LimitReached:
            self.stopped.set()
            raise


def post(address, **settings):
    return httpx.post(address, **{"timeout": PATIENCE, "trust_env": False, **settings})


def test_work_past_its_time_limit_gets_a_sentence():
    with serving(create_app([Route("/slow", Endless(), seconds=0.2)])) as site:
        response = post(f"{site}api/slow")
    assert response.status_code == 422
    assert "time limit of 0.2 s. Try a smaller puzzle" in response.json()["error"]


def test_work_that_is_cut_short_may_still_hand_in_what_it_has():
    def partly(fields, budget):
        with suppress(LimitReached):
            Endless()(fields, budget)
        time.sleep(0.2)  # Several turns of the server's own watch on the clock.
        return {"so_far": 1}

    with serving(create_app([Route("/partly", partly, seconds=0.1)])) as site:
        assert post(f"{site}api/partly").json() == {"so_far": 1}


def test_the_time_limit_holds_even_if_the_work_ignores_it(monkeypatch):
    monkeypatch.setattr("backtrail.web.server.GRACE_SECONDS", 0.1)
    release = threading.Event()
    deaf = Route("/deaf", lambda fields, budget: {"ended": release.wait()}, seconds=0.2)
    with serving(create_app([deaf])) as site:
        assert post(f"{site}api/deaf").status_code == 422
        release.set()


def test_closing_the_connection_stops_the_work():
    work = Endless()
    with serving(create_app([Route("/slow", work, seconds=10 * PATIENCE)])) as site:
        with pytest.raises(httpx.ReadTimeout):
            post(f"{site}api/slow", timeout=httpx.Timeout(PATIENCE, read=1))
        assert work.stopped.wait(PATIENCE)


def test_long_work_shows_progress_and_blocks_nothing():
    work = Endless()
    app = create_app([*ROUTES, Route("/slow", work, seconds=PATIENCE)])
    with serving(app) as site, ThreadPoolExecutor() as pool:
        slow = pool.submit(post, f"{site}api/slow?job=mine")
        assert work.started.wait(PATIENCE)
        assert post(f"{site}api/queens/attacks", json={"state": "13432"}).json()["pairs"] == 5
        progress = None
        while not slow.done() and (progress is None or progress["total"] is None):
            progress = httpx.get(f"{site}api/progress?job=mine", trust_env=False).json()
        assert progress == {"stage": "Pondering", "done": 1, "total": 4}
        app.state.jobs.cancel_all()
        assert slow.result().status_code == 422
        assert httpx.get(f"{site}api/progress?job=mine", trust_env=False).json() is None


def test_a_fault_in_the_work_is_logged_and_is_no_500(caplog):
    with serving(create_app([Route("/broken", lambda fields, budget: 1 / 0)])) as site:
        response = post(f"{site}api/broken")
    assert response.status_code == 422
    assert "ZeroDivisionError" in caplog.text


def test_a_body_past_the_limit_is_refused(site):
    response = post(f"{site}api/tentaizu/parse", json={"text": "." * 300_000})
    assert response.status_code == 413
    assert "256 kB" in response.json()["error"]


def test_a_connection_holds_back_no_part_of_an_answer():
    with (
        server.listen("127.0.0.1", 0) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as connection,
    ):
        assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
