import json

import pytest


def test_the_count_is_all_that_is_printed(cli):
    assert cli("queens", "count", 8).output == "92\n"
    assert cli("queens", "count", 8, "--distinct").output == "12\n"


def test_json_gives_the_count_as_a_string(cli):
    result = cli("queens", "count", 10, "--json", "--workers", 2)
    assert json.loads(result.stdout) == {"n": 10, "solutions": "724", "distinct": False}


def test_none_is_an_answer(cli):
    result = cli("queens", "count", 3)
    assert (result.exit_code, result.output) == (0, "0\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([33], "limit of 32"),
        ([0], "1 or more"),
        (["--", -4], "1 or more"),
        ([8, "--workers=0"], "workers"),
    ],
)
def test_bad_input(cli, arguments, message):
    result = cli("queens", "count", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_time_out_prints_no_count_and_says_how_to_go_on(cli, tmp_path):
    result = cli("queens", "count", 32, "--timeout=0", "--checkpoint", tmp_path / "parts")
    assert (result.exit_code, result.stdout) == (3, "")
    assert "Run the same command" in result.stderr
