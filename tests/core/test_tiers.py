import subprocess
import sys

import pytest

from backtrail import Budget, LimitReached
from backtrail.core.tiers import TunedTier

WITHOUT_NUMBA_OR_THREADS = """
import sys, threading, time
sys.modules["numba"] = None
del threading.Thread.start, time.thread_time

from backtrail import Budget, LimitReached
from backtrail.core.tiers import TunedTier

tier, budget = TunedTier("example", list, head_start=0), Budget()
with tier.trial(budget) as trial:
    assert trial is budget
tier.spend(100)
assert tier.can_wait()
try:
    tier.load(budget)
except LimitReached as error:
    print(error)
"""


@pytest.fixture
def tier(use_tier):
    use_tier(None)
    return TunedTier("example", lambda: "kernels", head_start=0.01)


def test_without_numba_the_readable_tier_stays():
    output = subprocess.check_output([sys.executable, "-c", WITHOUT_NUMBA_OR_THREADS], text=True)
    assert "needs Numba" in output


def test_a_trial_ends_quietly_with_the_head_start(tier):
    assert tier.can_wait()
    with tier.trial(Budget()) as trial:
        while True:
            trial.check()
    assert not tier.can_wait()


def test_a_trial_passes_on_the_callers_own_limit(tier):
    with pytest.raises(LimitReached, match="time limit"), tier.trial(Budget(0)) as trial:
        trial.check()


def test_loaded_code_is_used_from_then_on(tier):
    assert tier.load(Budget()) == "kernels"
    assert not tier.can_wait()
