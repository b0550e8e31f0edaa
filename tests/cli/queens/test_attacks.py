import json
import subprocess

import pytest

from tests.support import BACKTRAIL


def test_the_count_the_pairs_and_the_board(cli):
    result = cli("queens", "attacks", "1232")
    assert result.exit_code == 0
    assert result.stdout.splitlines() == [
        "4 queens, 5 attacking pairs.",
        "  r1c1 and r2c2, on a diagonal",
        "  r1c1 and r3c3, on a diagonal",
        "  r2c2 and r3c3, on a diagonal",
        "  r2c2 and r2c4, in a row",
        "  r3c3 and r2c4, on a diagonal",
        "",
        "4 . . . .",
        "3 . . Q .",
        "2 . Q . Q",
        "1 Q . . .",
        "  1 2 3 4",
    ]


@pytest.mark.parametrize(
    "words",
    [
        ["13432"],
        ["1,3,4,3,2"],
        [1, 3, 4, 3, 2],
        ["[0, 2, 3, 2, 1]"],
        ["a1", "b3", "c4", "d3", "e2"],
        ["5/2Q2/1Q1Q1/4Q/Q4", "w"],
        ['[".....", "..Q..", ".Q.Q.", "....Q", "Q...."]'],
    ],
)
def test_json(cli, words):
    record = json.loads(cli("queens", "attacks", *words, "--json").stdout)
    assert (record["n"], record["pairs"], len(record["attacks"])) == (5, 5, 5)
    assert record["attacks"][0] == [[2, 1], [3, 2]]


def test_the_table_of_moves(cli, tmp_path):
    result = cli("queens", "attacks", "43254323", "--moves", "-o", tmp_path / "moves.svg")
    assert "17 attacking pairs" in result.stdout
    assert result.stdout.count("[12]") == 8
    assert "<svg" in (tmp_path / "moves.svg").read_text()
    record = json.loads(cli("queens", "attacks", "43254323", "--moves", "--json").stdout)
    assert (record["best_pairs"], record["moves"][7][0], record["moves"][3][0]) == (12, 18, None)


def test_a_local_optimum_is_called_one(cli):
    assert "local optimum" in cli("queens", "attacks", "83742516", "--moves").stdout


@pytest.mark.slow
def test_a_time_out_ends_the_wait_for_a_pipe():
    command = [*BACKTRAIL, "queens", "attacks", "-", "--timeout", "0.2"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        assert process.wait(60) == 3


def test_a_huge_board_gets_a_short_answer(cli):
    lines = cli("queens", "attacks", "-", input="1\n" * 100_000).stdout.splitlines()
    assert lines[0] == "100,000 queens, 4,999,950,000 attacking pairs."
    assert lines[-1] == "  and 4,999,949,950 more"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["abc1Z"], "not a digit"),
        (["01234"], "row 0"),
        (["missing.txt"], "Cannot read missing.txt"),
        (["1" * 51, "--moves"], "limit of 50"),
    ],
)
def test_bad_input(cli, words, cause):
    result = cli("queens", "attacks", *words)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
