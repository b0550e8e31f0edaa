import csv
import json

import pytest

from backtrail import Budget

COMPARE = ("queens", "compare", 5, "--runs", 4, "--seed", 1)


def test_json_has_a_line_for_each_local_and_backtracking_search(cli):
    records = [json.loads(line) for line in cli(*COMPARE, "--json").stdout.splitlines()]
    assert [record["algorithm"] for record in records] == [
        *("hill-climbing", "first-choice", "annealing", "beam", "genetic", "min-conflicts"),
        *("backtracking", "forward-checking", "fewest-options-first"),
    ]
    for record in records:
        assert record["runs"] == 4
        assert record["share_low"] <= record["solved"] / 4 <= record["share_high"]
        assert (record["mean_steps_solved"] is None) == (record["solved"] == 0)
        assert (record["mean_steps_stuck"] is None) == (record["solved"] == 4)


def test_the_table(cli):
    run = cli("queens", "compare", 3, "--runs", 4, "--seed", 1, "-a", "beam", "-a", "backtracking")
    title, _, beam, backtracking, _ = run.stdout.splitlines()
    assert (title, run.exit_code) == ("N=3, 4 runs, seed 1", 0)
    assert beam.split()[:4] == ["beam", "0.0%", "0.0–49.0%", "–"]
    assert backtracking.split()[4] == "23.0"


def test_csv_to_a_file_and_to_standard_output(cli, tmp_path):
    run = cli(*COMPARE, "-a", "annealing", "--csv", "-o", tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_text() == run.stdout
    [record] = csv.DictReader(run.stdout.splitlines())
    assert (record["algorithm"], record["solved"]) == ("annealing", "4")


def test_a_time_out_prints_what_has_finished(cli, tmp_path, monkeypatch):
    def cancel_annealing(budget, stage, *_):
        if stage == "Running annealing":
            budget.cancel()

    monkeypatch.setattr(Budget, "report", cancel_annealing)
    run = cli(*COMPARE, "--json", "-o", tmp_path / "table.csv")
    finished = [json.loads(line)["algorithm"] for line in run.stdout.splitlines()]
    assert (finished, run.exit_code) == (["hill-climbing", "first-choice"], 3)
    assert not (tmp_path / "table.csv").exists()


@pytest.mark.slow
def test_the_plot(cli, tmp_path):
    cli(*COMPARE, "-o", tmp_path / "plot.png")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("arguments", ["--runs 0", "--json --csv", "-a beam --mutation 0.5"])
def test_bad_input(cli, arguments):
    run = cli(*COMPARE, *arguments.split())
    assert (run.exit_code, run.stdout) == (2, "")
