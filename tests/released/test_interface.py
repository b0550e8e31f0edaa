"""Whatever the released manual showed is still offered. Anything may be added."""

import json

import pytest

from backtrail import Budget, course, jigsaw, queens
from tests.released.interface import RECORD, describe

RELEASED = json.loads(RECORD.read_text())


def accepts_every_call(old, new):
    """Do the new parameters take whatever the old took, with the same defaults?"""
    if old is None or new is None:
        return old is None

    if "*arguments" in new["positional"]:  # `Drawable` hands them on, and a test below tries that.
        return True

    def stands_for(now, before):
        return before in (now, now.partition("=")[0])  # A default may be added.

    in_order = zip(new["positional"], old["positional"], strict=False)
    by_name = new["positional"] + new["keyword"]
    return (
        len(new["positional"]) >= len(old["positional"])
        and all(stands_for(now, before) for now, before in in_order)
        and all(any(stands_for(now, before) for now in by_name) for before in old["keyword"])
        and all(
            "=" in now or "*" in now or now in old["positional"] + old["keyword"] for now in by_name
        )
    )


def is_same(old, new):
    return old in (None, new)  # A key that was null may now hold anything.


def assert_kept(part, now, keeps):
    broken = [
        f"{name}: was {old}, and is {now.get(name, 'missing')}"
        for name, old in RELEASED[part].items()
        if name not in now or not keeps(old, now[name])
    ]
    assert not broken, "\n".join(broken)


@pytest.mark.slow
def test_names_and_parameters():
    assert_kept("names", describe("names"), accepts_every_call)


@pytest.mark.slow
def test_drawings_take_their_released_arguments(tmp_path):
    result, trace = queens.search(4, "backtracking"), course.trace_calls(lambda: 0)
    assert result.figure(budget=Budget()).axes and trace.figure(nodes=5).axes
    result.save(tmp_path / "a.svg", Budget())
    trace.save(tmp_path / "b.svg", Budget(), nodes=5)
    jigsaw.fit_pieces(
        jigsaw.cut_pieces(jigsaw.sample_picture().pixels, (2, 3), seed=1).picture
    ).save(tmp_path / "c.png", budget=Budget())
    assert len(list(tmp_path.iterdir())) == 3


def test_commands_flags_and_choices():
    assert_kept("flags", describe("flags"), is_same)


@pytest.mark.slow
@pytest.mark.parametrize("part", ["json", "routes"])
def test_statuses_and_keys(part):
    assert_kept(part, describe(part), is_same)


@pytest.mark.parametrize(
    ("positional", "keyword", "accepts"),
    [
        (["n", "seed=None"], ["budget=None"], True),
        (["n=8", "seed=None", "budget=None"], ["more=1"], True),
        (["size", "seed=None"], ["budget=None"], False),
        (["n", "more=1", "seed=None"], ["budget=None"], False),
        (["n"], ["seed=None", "budget=None"], False),
        (["n", "seed=0"], ["budget=None"], False),
        (["n", "seed=None"], [], False),
        (["n", "seed=None"], ["budget=None", "needed"], False),
    ],
)
def test_a_change_of_parameters_is_judged_as_a_caller_would(positional, keyword, accepts):
    old = {"positional": ["n", "seed=None"], "keyword": ["budget=None"]}
    assert accepts_every_call(old, {"positional": positional, "keyword": keyword}) == accepts
