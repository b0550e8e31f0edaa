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
        ([8, "--shard=1/2"], "Name one (--checkpoint)"),
        ([8, "--shard=half"], "as 3/8"),
        ([8, "--shard=1/2", "--distinct"], "--distinct does not go with --shard"),
        ([8, "--estimate", "--verify"], "--verify does not go with --estimate"),
        ([8, "--seconds=0"], "only with --estimate or --verify"),
        ([8, "parts.txt"], "only with --verify or --merge"),
        ([8, "--merge"], "needs the checkpoints"),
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


@pytest.mark.slow
def test_an_estimate_is_never_shown_as_the_count(cli):
    arguments = "queens", "count", 16, "--estimate", "--seconds=0", "--seed=0"
    assert "not the count" in cli(*arguments).stdout.splitlines()[0]
    record = json.loads(cli(*arguments, "--json").stdout)
    assert "solutions" not in record
    assert int(record["low"]) < 14_772_512 < int(record["high"])
    assert isinstance(record["estimate"], str)
    assert record["core_hours"] >= 0


@pytest.mark.slow
def test_an_interval_of_no_width_is_not_rounded_off_the_count(cli):
    assert "73,712 to 73,712" in cli("queens", "count", 13, "--estimate", "--seconds=0").stdout


@pytest.mark.slow
def test_only_the_merge_of_all_shards_prints_a_count(cli, tmp_path):
    def shard(number, *more):
        path = tmp_path / f"{number}.txt"
        return cli("queens", "count", 13, f"--shard={number}/2", "--checkpoint", path, *more).stdout

    assert shard(1).startswith("Shard 1/2 for N=13 is finished")
    result = cli("queens", "count", 13, "--merge", tmp_path)
    assert (result.exit_code, result.stdout) == (2, "")
    assert "shard 2/2 is missing" in result.stderr
    assert json.loads(shard(2, "--json")).keys() == {"n", "shard", "shards", "parts", "checkpoint"}
    assert cli("queens", "count", 13, "--merge", *tmp_path.iterdir()).stdout == "73712\n"
