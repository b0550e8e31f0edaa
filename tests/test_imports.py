"""Heavy libraries load only when they are needed."""

import inspect

import pytest

import backtrail
from tests.support import modules_loaded_by

EVERY_HELP = """
from backtrail.cli.main import backtrail
for words in [[], ["serve"], ["site"], ["tentaizu"], ["queens"], ["jigsaw"], ["course"]]:
    backtrail([*words, "--help"], standalone_mode=False)
"""

THE_COURSE = """
from backtrail import jigsaw, queens, tentaizu
tentaizu.solve([["."] * 7] * 7)
queens.NQueens.random(5).count_attacking_pairs()
jigsaw.Puzzle().p_solve()
"""


@pytest.mark.slow
@pytest.mark.parametrize("code", [EVERY_HELP, THE_COURSE], ids=["help", "course"])
def test_no_heavy_library_is_loaded(code):
    assert modules_loaded_by(code).isdisjoint(
        {"numba", "matplotlib", "scipy", "starlette", "wasmtime"}
    )


@pytest.mark.parametrize(
    "puzzle", [backtrail.tentaizu, backtrail.queens, backtrail.jigsaw, backtrail.course]
)
def test_every_public_name_loads_and_is_documented(puzzle):
    assert puzzle.__all__
    for name in puzzle.__all__:
        value = getattr(puzzle, name)
        assert value.__doc__ or not (inspect.isfunction(value) or inspect.isclass(value)), name
