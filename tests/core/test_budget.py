import threading

import pytest

from backtrail import Budget, InputError, LimitReached, Progress
from backtrail.core.budget import Allowance, wait_for


def test_a_spent_budget_names_its_limit():
    with pytest.raises(LimitReached, match="time limit of 0 s"):
        Budget(seconds=0).check()


@pytest.mark.parametrize("seconds", [-1, float("nan")])
def test_a_senseless_limit_is_refused(seconds):
    with pytest.raises(InputError, match="time limit"):
        Budget(seconds)


def test_progress_reaches_the_listener():
    heard = []
    Budget(on_progress=heard.append).report("Counting", 1, 4)
    assert heard == [Progress("Counting", 1, 4)]


def test_wait_for_passes_on_the_result_or_the_error():
    assert wait_for(lambda: 7, Budget()) == 7
    with pytest.raises(ZeroDivisionError):
        wait_for(lambda: 1 / 0, Budget())


def test_wait_for_gives_up_on_work_that_cannot_stop():
    budget, release = Budget(), threading.Event()
    with pytest.raises(LimitReached, match="cancelled"):
        wait_for(lambda: (budget.cancel(), release.wait()), budget)
    release.set()


def test_an_allowance_ends_by_itself_or_with_the_outer_budget():
    outer = Budget()
    with pytest.raises(LimitReached, match="allowance"):
        Allowance(outer, -1).check()
    outer.cancel()
    with pytest.raises(LimitReached, match="cancelled"):
        Allowance(outer, 60).check()
