import json
import re

import click
import pytest
from pypdf import PdfReader

from backtrail import LimitReached
from backtrail.cli.tentaizu import _boards, solve
from backtrail.core.budget import Budget
from backtrail.tentaizu import Board
from backtrail.tentaizu.deduction import clash, deducer
from backtrail.tentaizu.verdict import reach_verdict
from tests.support import ROOT, modules_loaded_by
from tests.tentaizu.oracles import CLASSIC, CLASSIC_STARS

CLASSIC_FILE = ROOT / "examples" / "classic.txt"
MIXED = "stars: 1\n1...\n\n.9.\n\n4.\n..\n\n.1.1.\n"


@pytest.fixture
def run(cli):
    return lambda text, *options: cli("tentaizu", "solve", "-", *options, input=text)


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_the_classic_board(cli):
    result = cli("tentaizu", "solve", CLASSIC_FILE, "--grade")
    heading, _, *rows, status, grade = result.stdout.splitlines()
    drawn = [
        (r, c) for r, row in enumerate(rows) for c, s in enumerate(row.split()[1:]) if s == "*"
    ]
    assert (result.exit_code, heading, drawn) == (0, "7×7, 10 stars (assumed)", CLASSIC_STARS)
    assert (status.split()[1], grade.split()[:2]) == ("unique", ["Grade:", "hard."])


def test_json(cli):
    (record,) = records(cli("tentaizu", "solve", CLASSIC_FILE, "--json"))
    assert (record["status"], record["total"], record["size"]) == ("unique", 10, [7, 7])
    assert record["stars"] == [list(cell) for cell in CLASSIC_STARS]


@pytest.mark.parametrize(
    ("stars", "status", "total"), [("any", "multiple", None), ("1", "unique", 1), ("0", "none", 0)]
)
def test_stars_overrides_the_file(run, stars, status, total):
    (record,) = records(run("stars: 2\n.1.1.", "--stars", stars, "--json"))
    assert (record["status"], record["total"]) == (status, total)


def test_an_ambiguous_board_shows_two_solutions(run):
    result = run(".1.1.", "--grade")
    assert result.exit_code == 0
    assert "differs at r1c1, r1c3 and r1c5" in result.stdout
    assert {"(*) 1 (.) 1 (*)", "(.) 1 (*) 1 (.)"} <= {row[3:] for row in result.stdout.splitlines()}
    assert "No grade" in result.stdout


def test_an_impossible_board_names_its_clash(run):
    result = run("0.3\n...\n...\n..1")
    assert result.exit_code == 1
    assert re.search("r1c1.*r1c3|r1c3.*r1c1", result.stdout)
    assert "r4c3" not in result.stdout


def test_only_an_assumed_total_is_doubted(run):
    zeros = "\n.......\n".join(["0.0.0.0"] * 4)
    assert "--stars any" in run(zeros).stdout
    assert "--stars any" not in run(zeros, "--stars", 10).stdout


def test_a_slow_clash_does_not_hold_up_the_answer(run, monkeypatch):
    monkeypatch.setattr("backtrail.tentaizu.verdict.MAX_CLASH_SECONDS", -1)
    board = "stars: 0\n0.1.\n"
    monkeypatch.setattr(clash, "_disjoint_excess", lambda *_: None)
    result = run(board)
    assert result.exit_code == 1
    assert "Without the total there is one solution, with one star." in result.stdout
    assert "--clash" in result.stdout
    assert records(run(board, "--json"))[0]["clash"]["minimal"] is False
    assert records(run(board, "--json", "--clash"))[0]["clash"]["hints"] == [[0, 2]]


def test_a_time_out_during_the_clash_does_not_lose_the_answer(run, monkeypatch):
    def give_up(board, budget, seconds):
        raise LimitReached("Too slow.")

    monkeypatch.setattr(clash, "find_clash", give_up)
    result = run("4.\n..", "--json")
    (record,) = records(result)
    assert (result.exit_code, record["status"], record["clash"]) == (1, "none", None)


def test_a_long_clash_is_folded_in_a_terminal(monkeypatch):
    verdict = reach_verdict(Board(CLASSIC, 9), Budget())
    monkeypatch.setenv("COLUMNS", "60")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    lines = click.unstyle(solve.verdict_text(verdict)).splitlines()
    assert len(verdict.clash_text) > 60 > max(map(len, lines))


def test_a_slow_grade_does_not_lose_the_answer(run, monkeypatch):
    def give_up(board, stars, budget):
        raise LimitReached("Too slow.")

    monkeypatch.setattr(deducer, "rate", give_up)
    result = run("1.", "--json", "--grade")
    (record,) = records(result)
    assert (result.exit_code, record["stars"], record["grade"]) == (3, [[0, 1]], None)


def test_a_batch_answers_every_board_and_exits_with_its_highest_status(run):
    result = run(MIXED, "--json")
    assert [record["status"] for record in records(result)] == [
        "unique",
        "error",
        "none",
        "multiple",
    ]
    assert result.exit_code == 2
    assert result.stderr.startswith("Error: standard input, line 4, column 2: '9' is no hint")
    assert result.stderr.count("\n") == 1
    assert re.findall("Board (.)", run(MIXED).stdout) == ["1", "3", "4"]


def test_a_time_out_has_its_own_status(run):
    result = run("1.\n\n1..", "--json", "--timeout", 0)
    assert (result.exit_code, [r["status"] for r in records(result)]) == (3, ["timeout"] * 2)


def test_a_time_out_ends_a_long_batch(run, monkeypatch):
    monkeypatch.setattr(_boards, "SECONDS_TO_LIST_THE_REST", 0)
    result = run("1.\n\n" * 50, "--timeout", 0)
    assert "boards from number 2 on were not tried" in result.stderr


def test_what_was_read_is_told(run):
    lines = run("Monday\n3x1x1\nF1H").stdout.splitlines()
    assert lines[:3] == [
        "1×3, 1 star (read as mine)",
        "Skipped line 1: 'Monday'",
        "Marks taken as given: 1 star.",
    ]
    assert run("1 3 1\n- - -", "--format", "grid").stdout.startswith("2×3")


def test_an_address_is_an_argument(cli):
    (record,) = records(cli("tentaizu", "solve", "https://puzz.link/p?mines/2/1/1", "--json"))
    assert record["stars"] == [[0, 1]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.txt"], "Cannot read missing.txt"),
        (["https://example.org/board.txt"], "Nothing is downloaded"),
        ([CLASSIC_FILE, "--stars", "-1"], "is no total"),
        ([CLASSIC_FILE, "-o", "board.bmp"], ".svg, .png or .pdf"),
    ],
)
def test_bad_arguments(cli, arguments, message):
    result = cli("tentaizu", "solve", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.slow
def test_pictures_lose_no_board(run, tmp_path):
    run(MIXED, "-o", tmp_path / "all.pdf")
    pages = [page.extract_text() for page in PdfReader(tmp_path / "all.pdf").pages]
    assert [re.search("Board (.)", page)[1] for page in pages] == ["1", "3", "4"]
    run(MIXED, "-o", tmp_path / "all.svg")
    assert re.findall("Board (.)", (tmp_path / "all.svg").read_text()) == ["1", "3", "4"]


@pytest.mark.parametrize("text", ["9", "1.\n\n" * 101], ids=["bad", "too many"])
def test_a_failed_run_leaves_the_picture(run, tmp_path, text):
    (tmp_path / "old.png").write_text("old")
    assert run(text, "-o", tmp_path / "old.png").exit_code == 2
    assert (tmp_path / "old.png").read_text() == "old"


@pytest.mark.slow
def test_one_small_board_needs_no_heavy_library():
    arguments = ["tentaizu", "solve", str(CLASSIC_FILE)]
    code = (
        f"from backtrail.cli.main import backtrail; backtrail({arguments}, standalone_mode=False)"
    )
    assert not modules_loaded_by(code) & {"numpy", "numba", "rich", "matplotlib", "pysat"}


def test_a_board_that_may_be_a_game_is_refused_with_both_readings(run):
    game = ".11xx\n.1xxx\n.12xx"
    assert "`hidden=x,zero=.` or `empty=x,hidden=.` (--symbols)" in run(game).stderr
    (record,) = records(run(game, "--symbols", "hidden=x,zero=.", "--json"))
    assert [1, 2] in record["stars"]
    assert "--symbols" not in run("4x\n..").stdout


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (".1#", [], "`hidden=#,zero=.` or `hidden=#,hidden=.` (--symbols)."),
        ("1..\n[[1, 2]]", [], "(--format)."),
        (",,\n1,,\n,,1\n,,", [], "(--size)."),
        ("1.", ["--symbols", "mine=M"], "'mine' names no symbol"),
    ],
)
def test_an_error_names_the_flag_that_helps(run, text, options, message):
    result = run(text, *options)
    assert result.exit_code == 2
    assert message in result.stderr
