import os
import signal
import subprocess
import sys
import time

import pytest
from pysat.examples.genhard import PHP
from pysat.solvers import Cadical195

from backtrail import Budget, LimitReached
from backtrail.core import sat


@pytest.mark.slow
def test_an_answer_that_takes_many_slices_is_still_found():
    with Cadical195(bootstrap_with=PHP(8).clauses) as solver:
        assert sat.solve(solver, Budget()) is False
        assert solver.accum_stats()["conflicts"] > sat.FIRST_SLICE_CONFLICTS


def test_assumptions_hold_for_one_call():
    with Cadical195(bootstrap_with=[[1, 2]]) as solver:
        assert sat.solve(solver, Budget(), [-1, -2]) is False
        assert sat.solve(solver, Budget()) is True


def test_a_hopeless_search_ends_with_its_budget():
    with Cadical195(bootstrap_with=PHP(16).clauses) as solver, pytest.raises(LimitReached):
        sat.solve(solver, Budget(seconds=0.2))


CTRL_C_TWICE = """
import signal
from pysat.examples.genhard import PHP
from pysat.solvers import Cadical195
from backtrail import Budget
from backtrail.core import sat

signal.signal(signal.SIGINT, signal.default_int_handler)
for _ in range(2):
    with Cadical195(bootstrap_with=PHP(16).clauses) as solver:
        try:
            print("solving", flush=True)
            sat.solve(solver, Budget(seconds=20))
        except KeyboardInterrupt:
            print("interrupted", flush=True)
"""


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
@pytest.mark.slow
def test_ctrl_c_works_more_than_once():
    command = [sys.executable, "-c", CTRL_C_TWICE]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        for _ in range(2):
            assert process.stdout.readline() == "solving\n"
            time.sleep(0.3)
            process.send_signal(signal.SIGINT)
            assert process.stdout.readline() == "interrupted\n"
