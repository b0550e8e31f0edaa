import time
from contextlib import suppress

import pytest

from backtrail.core import interrupts
from backtrail.core.interrupts import interrupting


class Inner(BaseException):
    pass


class Outer(BaseException):
    pass


def spin():
    deadline = time.monotonic() + 20
    while time.monotonic() < deadline:
        time.sleep(0.001)


def test_only_the_alarm_that_is_due_goes_off():
    with (
        pytest.raises(Outer),
        interrupting(Outer, lambda: True),
        interrupting(Inner, lambda: False),
    ):
        spin()


def test_code_that_swallows_the_exception_gets_it_again(monkeypatch):
    monkeypatch.setattr(interrupts, "GRACE_SECONDS", 0.005)
    with pytest.raises(Inner), interrupting(Inner, lambda: True):
        with suppress(Inner):
            spin()
        spin()


def test_an_alarm_ends_with_its_block():
    asked = []
    with interrupting(Inner, lambda: asked.append(1) or False):
        pass
    before = len(asked)
    time.sleep(3 * interrupts.TICK_SECONDS)
    assert len(asked) == before
