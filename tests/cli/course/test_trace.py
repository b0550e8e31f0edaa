import json
from xml.etree import ElementTree

import pytest

pytestmark = pytest.mark.slow

HERS = """
memo = {}
def fib(n):
    if n not in memo:
        memo[n] = n if n < 2 else fib(n - 1) + fib(n - 2)
    return memo[n]

def spin(n):
    while n == 0:
        pass
    return spin(n - 1)

def forever(n):
    try:
        return forever(n)
    except:
        return None

print(fib(int(input("n? "))))
"""


@pytest.fixture
def hers(tmp_path):
    (tmp_path / "hers.py").write_text(HERS)
    return tmp_path / "hers.py"


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("--input 4", 0, "7 calls, 4 deep."),
        ("--call fib(4)", 0, "It returned 3."),
        ("--call fib('a')", 1, "line 5, in fib"),
        ("--call forever(1)", 1, "same arguments: forever(n=1)"),
        ("--call spin(2) --seconds 0.2", 3, "└ spin(n=0)"),
        ("", 2, "each input() (--input)"),
        ("--call fibb(1)", 2, "such as fib, forever or spin"),
    ],
)
def test_endings(cli, hers, arguments, status, words):
    run = cli("course", "trace", hers, *arguments.split())
    assert (run.exit_code, words in run.output) == (status, True), run.output


def test_a_notebook_and_a_picture(cli, tmp_path):
    cells = [{"cell_type": "code", "source": text} for text in ("%matplotlib inline", HERS)]
    (tmp_path / "a.ipynb").write_text(json.dumps({"cells": cells}))
    picture = tmp_path / "tree.svg"
    run = cli("course", "trace", tmp_path / "a.ipynb", "--call", "fib(2)", "--json", "-o", picture)
    arguments = [call["arguments"] for call in json.loads(run.stdout)["calls"]]
    assert arguments == ["n=2", "n=1", "n=0 | memo={1: 1}"]
    assert "fib(n=2)" in picture.read_text("utf-8")


def test_a_board_with_no_solution_is_all_dead_ends(cli, tmp_path):
    (tmp_path / "board.txt").write_text("\n".join(["0.8....", *["......."] * 6]))
    run = cli("course", "trace", "tentaizu", "--board", tmp_path / "board.txt", "--json")
    assert {call["fate"] for call in json.loads(run.stdout)["calls"]} == {"dead end"}


def test_a_script_gets_its_command_line(cli, tmp_path):
    (tmp_path / "a.py").write_text(
        "import sys\ndef f(n): return n and f(n - 1)\nf(int(sys.argv[2]))"
    )
    assert "4 calls" in cli("course", "trace", tmp_path / "a.py", "--", "-n", "3").output


def test_a_sudoku_is_not_given_a_tentaizu(cli, tmp_path):
    (tmp_path / "a.py").write_text("def solve(sudoku): return sudoku and solve(sudoku[1:])")
    run = cli("course", "trace", tmp_path / "a.py")
    assert (run.exit_code, "such as solve (--call)" in run.output) == (2, True)
    assert "8 calls" in cli("course", "trace", tmp_path / "a.py", "--exercise", "tentaizu").output


@pytest.mark.parametrize("flags", [[], ["--no-sandbox"]])
def test_an_escape_character_in_an_error_stays_text(cli, tmp_path, flags):
    (tmp_path / "a.py").write_text("def f(): raise ValueError('\\x1b[2J\\ud800')  # \x1b")
    for name in ("tree.txt", "tree.svg"):
        run = cli(
            "course", "trace", tmp_path / "a.py", "--call", "f()", "-o", tmp_path / name, *flags
        )
        assert "\x1b" not in run.output + (tmp_path / name).read_text("utf-8")
    assert r"\x1b[2J" in run.output
    ElementTree.parse(tmp_path / "tree.svg")
