import json

import pytest

from backtrail import queens


def checked(cli, source, input=None):
    record = json.loads(cli("queens", "attacks", source, "--json", input=input).stdout)
    return record["n"], record["pairs"]


@pytest.mark.parametrize("n", [1, 8, 12, 30, 61, 5000])
@pytest.mark.parametrize("flags", [[], ["--json"], ["--closed-form"]])
def test_what_it_prints_reads_back(cli, n, flags):
    assert checked(cli, "-", input=cli("queens", "place", n, *flags).stdout) == (n, 0)


@pytest.mark.parametrize("n", [1, 8, 200_000])
@pytest.mark.parametrize("name", ["rows.txt", "rows.npy"])
def test_what_it_writes_reads_back(cli, tmp_path, n, name):
    assert cli("queens", "place", n, "-o", tmp_path / name).exit_code == 0
    assert checked(cli, tmp_path / name) == (n, 0)
    assert checked(cli, "-", input=(tmp_path / name).read_bytes()) == (n, 0)


def test_json_tells_the_seed_that_repeats_the_solution(cli):
    record = json.loads(cli("queens", "place", 100, "--json").stdout)
    assert record["rows"] == queens.place(100, record["seed"]).tolist()


def test_no_solution_leaves_the_file_alone(cli, tmp_path):
    (tmp_path / "rows.txt").write_text("mine")
    result = cli("queens", "place", 3, "-o", tmp_path / "rows.txt")
    assert result.exit_code == 1
    assert "no solution" in result.stdout
    assert (tmp_path / "rows.txt").read_text() == "mine"


def test_limits(cli):
    assert cli("queens", "place", 10**8 + 1).exit_code == 2
    assert cli("queens", "place", 10**5, "--timeout", 0).exit_code == 3
