import pytest
from pysat.examples.genhard import PHP
from pysat.solvers import Cadical195

from backtrail import Budget, LimitReached, sat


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
