from pathlib import Path

import pytest

from backtrail import InputError
from backtrail.io.text import read_text
from backtrail.io.writing import (
    atomic_write,
    command_outputs,
    output_format,
    reserve,
    reserve_companion,
)


@pytest.fixture(autouse=True)
def beside_an_earlier_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("out.txt").write_text("old")


def folder():
    return {path.name: path.read_text() for path in Path().iterdir()}


def write(name):
    with atomic_write(name) as stream:
        stream.write(b"new")


def test_a_failed_write_leaves_the_old_file_and_nothing_else():
    with pytest.raises(KeyboardInterrupt), atomic_write("out.txt") as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert folder() == {"out.txt": "old"}


@pytest.mark.parametrize("attempt", [write, reserve])
def test_an_unwritable_place_is_named(attempt):
    with pytest.raises(InputError, match="Cannot write"):
        attempt("a/b")
    Path("out.txt").chmod(0o444)
    with pytest.raises(InputError, match="is read-only"):
        attempt("out.txt")
    assert folder() == {"out.txt": "old"}


def test_the_extension_picks_the_format():
    assert output_format("Sky.PNG", ["svg", "png"]) == "png"
    with pytest.raises(InputError, match=r"\.svg or \.png"):
        output_format("sky.doc", ["svg", "png"])


@pytest.mark.parametrize(
    ("names", "complete", "expected"),
    [
        (["out.txt", "key.txt"], True, {"out.txt": "new", "key.txt": "new"}),
        (["out.txt", "key.txt"], False, {"out.txt": "old"}),
        (["key.txt"], False, {"out.txt": "old", "key.txt": "new"}),
    ],
)
def test_only_a_complete_run_replaces_a_file(names, complete, expected):
    with command_outputs() as outputs:
        for name in names:
            reserve(name)
            write(name)
            write(name)
        assert Path("out.txt").read_text() == "old"
        outputs.commit(complete=complete)
    assert folder() == expected


def test_an_output_is_neither_an_input_nor_another_output():
    Path("alias.txt").hardlink_to("out.txt")
    with command_outputs():
        reserve("out.txt")
        with pytest.raises(InputError, match="is the input"):
            read_text("alias.txt")
        with pytest.raises(InputError, match="Two different outputs"):
            reserve("./out.txt")
    assert read_text("out.txt") == "old"


@pytest.mark.parametrize(("main", "allowed"), [("old", True), ("another", False), (None, False)])
def test_an_unnamed_file_is_replaced_only_with_its_own_companion(main, allowed):
    def match(first, second):
        return first.read_text() == second.read_text()

    if main:
        Path("main.txt").write_text(main)
    if allowed:
        with command_outputs() as outputs:
            reserve_companion(Path("out.txt"), Path("main.txt"), match, "key")
        assert [path.name for path in outputs.drafts] == ["out.txt"]
    else:
        with pytest.raises(InputError, match=r"was not made with main\.txt"):
            reserve_companion(Path("out.txt"), Path("main.txt"), match, "key")
