import os
import subprocess
import sys
from pathlib import Path

import pytest

CLASSIC = str(Path(__file__).parents[2] / "examples" / "classic.txt")


def run_unread(*words):
    """Run a command whose reader has already left."""
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        command = [sys.executable, "-m", "backtrail", *map(str, words)]
        done = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE, timeout=60)
    return done.returncode, done.stderr


@pytest.mark.parametrize(
    "words",
    [
        ("queens", "complete", 30, "--all"),  # It would list for years.
        ("queens", "place", 1000),
        ("--help",),
        ("tentaizu", "solve", CLASSIC, "--json"),
    ],
)
@pytest.mark.slow
def test_a_closed_pipe_ends_the_command_quietly(words):
    assert run_unread(*words) == (0, b"")


@pytest.mark.parametrize(
    "words",
    [
        ("tentaizu", "solve", CLASSIC),
        ("queens", "attacks", 13432, "--json"),
        ("queens", "search", 4, "--algorithm", "backtracking", "--steps", "--json"),
    ],
)
@pytest.mark.slow
def test_a_closed_pipe_does_not_cost_the_file(words, tmp_path):
    picture = tmp_path / "picture.svg"
    assert run_unread(*words, "-o", picture) == (0, b"")
    assert picture.read_text().rstrip().endswith("</svg>")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a full disk to print to")
@pytest.mark.parametrize("more", [(), ("--help",), ("-o", "picture.svg")])
@pytest.mark.slow
def test_a_full_disk_is_one_line_and_no_answer(more, tmp_path):
    with Path("/dev/full").open("wb") as full:
        command = [sys.executable, "-m", "backtrail", "tentaizu", "solve", CLASSIC, *more]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, cwd=tmp_path, text=True)
    assert done.returncode == 4
    assert done.stderr.count("\n") == 1 and "No space left" in done.stderr
    assert (tmp_path / "picture.svg").exists() == ("-o" in more)


@pytest.mark.parametrize("error", [KeyError("x"), EOFError(), BrokenPipeError(32, "Broken pipe")])
def test_a_fault_of_ours_is_no_answer(error, cli, monkeypatch):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr("backtrail.jigsaw.Puzzle.trail", fail)
    result = cli("jigsaw", "assemble")
    assert result.exit_code == 4 and "Error:" in result.stderr


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colours_unless_it_says_no(no_color, coloured):
    screen, terminal = pytest.importorskip("pty").openpty()
    command = [sys.executable, "-m", "backtrail", "jigsaw", "assemble", "--size", "2"]
    subprocess.run(command, stdout=terminal, env=os.environ | {"NO_COLOR": no_color}, check=True)
    shown = os.read(screen, 4096)
    os.close(terminal)
    os.close(screen)
    assert (b"\x1b[" in shown) == coloured
