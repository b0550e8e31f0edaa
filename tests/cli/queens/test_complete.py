import json
import os
import signal
import subprocess

import pytest

from tests.support import BACKTRAIL, ROOT


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.parametrize(
    "words",
    [
        [ROOT / "examples/nauck.txt"],
        [8, "--placed", "r4c2,r5c4"],
        [8, "--placed", "4,2 5,4"],
        [8, "--placed", "b4, Qd5"],
        ["b4 d5"],
        ["8/8/8/3Q4/1Q6/8/8/8 w - - 0 1"],
    ],
)
def test_all_lists_one_state_a_line(cli, words):
    result = cli("queens", "complete", *words, "--all")
    assert sorted(result.stdout.split()) == ["64158273", "74258136"]
    assert "2 solutions" in result.stderr


@pytest.mark.slow
def test_a_solution_reads_back_as_a_position_and_as_a_placement(cli, tmp_path):
    printed = cli("queens", "complete", 4, "--blocked", "r2c1", "-o", tmp_path / "a.pdf").stdout
    assert printed.splitlines()[1] == "3142"
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
    assert records(cli("queens", "complete", "-", "--json", input=printed))[0]["state"] == "3142"
    assert records(cli("queens", "attacks", "-", "--json", input=printed))[0]["state"] == "3142"


@pytest.mark.parametrize("flags", [[], ["--all"]])
@pytest.mark.parametrize(
    ("words", "status", "code"),
    [([4, "--placed", "r1c1"], "none", 1), ([100, "--timeout", 0], "timeout", 3)],
)
def test_none_and_a_time_out_are_told_apart(cli, words, flags, status, code):
    result = cli("queens", "complete", *words, *flags, "--json")
    assert (records(result)[0]["status"], result.exit_code) == (status, code)


def test_a_bad_position_loses_no_other(cli):
    lines = [{"n": 4, "placed": squares} for squares in ([[0, 0]], [[0, 0], [0, 1]], [[1, 0]])]
    result = cli("queens", "complete", "-", "--json", input="\n".join(map(json.dumps, lines)))
    assert [record["status"] for record in records(result)] == ["none", "error", "solved"]
    assert "r1c1 and r1c2" in records(result)[1]["error"]
    assert result.exit_code == 2


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([8, "--placed", "r1c1", "--placed", "r1c5"], "r1c1 and r1c5, in a row"),
        ([8, "--placed", "r9c1"], "r9c1 is off the board"),
        ([8, "--blocked", "0,1"], "r0c1 is off the board"),
        ([8, "--placed", "4b"], "'4b' is no square"),
        ([501], "limit of 500"),
    ],
)
def test_bad_input(cli, words, cause):
    result = cli("queens", "complete", *words)
    assert result.exit_code == 2
    assert cause in result.stderr


def test_how_a_file_was_read_is_told(cli):
    result = cli("queens", "complete", "-", "--json", input="#\n0000\n1000\n0000\n0000\n")
    assert records(result)[0]["state"] == "3142"
    assert result.stderr.splitlines() == [
        "Skipped the text on line 1 of standard input.",
        "Read standard input with 1 for a queen.",
    ]


@pytest.mark.slow
def test_a_time_out_ends_the_reading():
    command = [*BACKTRAIL, "queens", "complete", "-", "--timeout", "0.2"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        assert process.wait(60) == 3


def test_the_flag_that_helps_is_named(cli):
    result = cli("queens", "complete", "-", "--diagonals", 2, input="n = 3\ndiags = [[1, 1]]")
    assert result.stderr.endswith("at most 1 (--diagonals).\n")


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_ctrl_c_ends_an_endless_list():
    with subprocess.Popen(
        [*BACKTRAIL, "queens", "complete", "30", "--all"],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert len(process.stdout.readline().split()) == 30
            process.send_signal(signal.SIGINT)
            process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 130
