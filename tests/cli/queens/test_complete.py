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
    [[ROOT / "examples/nauck.txt"], [8, "--placed", "r4c2,r5c4"], [8, "--placed", "4,2 5,4"]],
)
def test_all_lists_one_state_a_line(cli, words):
    result = cli("queens", "complete", *words, "--all")
    assert sorted(result.stdout.split()) == ["64158273", "74258136"]
    assert "2 solutions" in result.stderr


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
        ([8, "--placed", "b4"], "'b4' is no square"),
        ([501], "limit of 500"),
    ],
)
def test_bad_input(cli, words, cause):
    result = cli("queens", "complete", *words)
    assert result.exit_code == 2
    assert cause in result.stderr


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
