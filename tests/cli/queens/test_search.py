import json

import pytest

from backtrail import LimitReached, queens
from tests.support import modules_loaded_by


def test_json_is_the_librarys_result(cli):
    run = cli("queens", "search", 8, "--algorithm", "annealing", "--seed", 3, "--json")
    start = queens.NQueens.random(8, seed=3)
    assert json.loads(run.stdout) == queens.search(start, "annealing", seed=3).to_json()
    assert run.exit_code == 0


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("--state 43254323 --restarts 99", 0, "Solved in"),
        ("--state 11111111", 1, "Stuck at a local optimum"),
        ("3 -a forward-checking", 1, "Proved impossible"),
        ("3 -a annealing", 1, "N=3 has no solution"),
        ("8 -a backtracking", 0, "State: 15863724"),
        ("8 -a backtracking --max-steps 5", 3, "Out of steps"),
        ("--state 15863724 -a backtracking --max-steps 5", 3, "Out of steps"),
        ("--state 1234 -a Breadth-First", 0, "Path: 1234 → 2234 → 2434 → 2414 → 2413"),
        ("4 -a depth-first --tree-search --max-steps 50", 3, "Expanded 50 nodes"),
        ("3 -a a-star", 1, "Proved impossible"),
        ("8 --tree-search", 2, "not for hill-climbing"),
        ("8 --timeout 0", 3, "time limit"),
        ("", 2, "Give N"),
        ("43254323", 2, "put --state before it"),
        ("5 --state 1234", 2, "N=5 needs 5"),
        ("8 -a beam --sideways 2", 2, "is for hill-climbing, not for beam"),
        ("8 -a climbing", 2, "min-conflicts"),
        ("8 -o search.txt", 2, ".gif"),
    ],
)
def test_endings(cli, arguments, status, words):
    run = cli("queens", "search", *arguments.split(), "--seed", 1)
    assert (run.exit_code, words in run.output) == (status, True), run.output


def test_steps_are_printed(cli):
    lines = cli("queens", "search", 4, "-a", "backtracking", "--steps").stdout.splitlines()
    assert lines[:3] == [
        "    0  ....  Start with an empty board.",
        "    1  1...  Place a queen in column 1, row 1.",
        "    2  1...  Pass over column 2, row 1: the queen in column 1 attacks it.",
    ]
    assert lines[30].startswith("   30  2413")


@pytest.mark.parametrize("n", [1, 8])
def test_steps_in_json_are_one_object(cli, n):
    run = cli("queens", "search", n, "-a", "min-conflicts", "--seed", 1, "--steps", "--json")
    trail = queens.search(n, "min-conflicts", seed=1).trail()
    assert json.loads(run.stdout)["trail"] == [step.to_json() for step in trail]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("algorithm", "name", "start"),
    [("genetic", "a.svg", b"<?xml"), ("backtracking", "a.pdf", b"%PDF"), ("beam", "a.gif", b"GIF")],
)
def test_pictures(cli, tmp_path, algorithm, name, start):
    cli("queens", "search", 5, "-a", algorithm, "--seed", 1, "-o", tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_a_time_out_while_drawing_keeps_the_result(cli, tmp_path, monkeypatch):
    def run_out(*_):
        raise LimitReached("Out of time.")

    monkeypatch.setattr(queens.SearchResult, "save", run_out)
    run = cli("queens", "search", 8, "--json", "--timeout", 600, "-o", tmp_path / "a.gif")
    assert (json.loads(run.stdout)["n"], run.exit_code) == (8, 3)
    assert "a.gif was not drawn" in run.stderr


def test_a_small_search_loads_no_heavy_library():
    code = """
from backtrail.cli.main import backtrail
backtrail(["queens", "search", "8"], standalone_mode=False)
"""
    assert not modules_loaded_by(code) & {"numba", "matplotlib", "numpy"}


def test_the_help_names_every_algorithm_and_option_with_its_default(cli):
    text = "".join(cli("queens", "search", "--help").stdout.split())
    assert all(name.replace("_", "-") in text for name in (*queens.ALGORITHMS, *queens.OPTIONS))
    assert "Forannealing;default:1.2." in text
    assert "Foriterative-deepening;default:False." in text
