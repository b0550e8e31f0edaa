import itertools
import json

import pytest
from pypdf import PdfReader

from backtrail import tentaizu
from backtrail.core.budget import Budget
from backtrail.core.errors import LimitReached
from backtrail.render.tentaizu import views as drawing
from tests.support import modules_loaded_by
from tests.tentaizu.oracles import cp_sat


@pytest.mark.parametrize(
    ("size", "stars", "total"),
    [((7, 7), "any", None), ((7, 7), 8, 8), ((1, 9), 2, 2), ((8, 1), 1, 1), ((3, 5), 0, 0)],
)
def test_what_is_written_reads_back_the_same(cli, tmp_path, size, stars, total):
    count = 1 if total == 0 else 4
    order = ["--size", "{}x{}".format(*size), "--stars", stars, "--count", count, "--seed", 5]
    boards = list(tentaizu.generate_many(count, *size, total, seed=5))
    printed = cli("tentaizu", "generate", *order)
    assert (printed.exit_code, tentaizu.parse(printed.stdout)) == (0, boards)
    written = cli("tentaizu", "generate", *order, "-o", tmp_path / "new.txt")
    assert (written.stdout, (tmp_path / "new.txt").read_text()) == ("", printed.stdout)


def test_an_address_is_offered_only_where_no_total_is_needed(cli):
    easy = cli("tentaizu", "generate", "--grade", "EASY", "--seed", 1)
    (board,), (linked,) = tentaizu.parse(easy.stdout), tentaizu.parse(easy.stderr)
    assert (board.total, linked.total, linked.rows) == (10, None, board.rows)
    assert len(cp_sat(linked)) == 1
    assert cli("tentaizu", "generate", "--grade", "hard", "--seed", 1).stderr == ""


def test_json_has_a_line_for_each_puzzle(cli, tmp_path):
    result = cli(
        "tentaizu", "generate", "--count", 3, "--seed", 2, "--json", "-o", tmp_path / "a.txt"
    )
    boards = tentaizu.parse((tmp_path / "a.txt").read_text())
    for line, board in zip(result.stdout.splitlines(), boards, strict=True):
        record = json.loads(line)
        assert tentaizu.Board(record["rows"], record["total"]) == board
        assert [list(map(tuple, record["stars"]))] == cp_sat(board)
        assert (record["grade"], record["size"]) == (tentaizu.explain(board).grade, [7, 7])
        assert record["difficulty"] == tentaizu.difficulty(board)


@pytest.mark.parametrize(("name", "start"), [("a.svg", b"<?xml"), ("a.png", b"\x89PNG")])
@pytest.mark.slow
def test_a_blank_puzzle_as_a_picture(cli, tmp_path, monkeypatch, name, start):
    drawn, draw = [], drawing.draw_board
    monkeypatch.setattr(
        drawing,
        "draw_board",
        lambda *what, **how: drawn.append(what[1].board) or draw(*what, **how),
    )
    cli("tentaizu", "generate", "--seed", 1, "--symmetry", "mirror", "-o", tmp_path / name)
    assert drawn == [tentaizu.generate(seed=1, symmetry="mirror")]
    assert (tmp_path / name).read_bytes().startswith(start)
    assert cli("tentaizu", "generate", "--count", 101, "-o", tmp_path / name).exit_code == 2


@pytest.mark.slow
def test_a_pdf_has_a_page_for_each_puzzle_and_each_grade_gets_one(cli, tmp_path):
    cli("tentaizu", "generate", "--grade", "easy", "--grade", "hard", "-o", tmp_path / "a.pdf")
    texts = [page.extract_text() for page in PdfReader(tmp_path / "a.pdf").pages]
    assert texts == [f"Puzzle {number} · 7×7, 10 stars" for number in (1, 2)]


@pytest.mark.parametrize(("error", "status"), [(LimitReached, 3), (KeyboardInterrupt, 130)])
def test_a_stopped_run_keeps_its_puzzles_and_any_older_file(
    cli, tmp_path, monkeypatch, error, status
):
    def stop_at_the_fourth(self, stage, done=0, total=None):
        if (stage, done) == ("Making puzzles", 3):
            raise error("Stop.")

    boards = list(tentaizu.generate_many(3, seed=1))
    monkeypatch.setattr(Budget, "report", stop_at_the_fourth)
    (tmp_path / "old.txt").write_text("old")
    runs = [
        cli("tentaizu", "generate", "--count", 9, "--seed", 1, *output)
        for output in ([], ["-o", tmp_path / "old.txt"], ["-o", tmp_path / "new.txt"])
    ]
    for run in runs:
        assert (run.exit_code, "Stopped after 3 of 9 puzzles." in run.stderr) == (status, True)
    texts = runs[0].stdout, runs[1].stdout, (tmp_path / "new.txt").read_text()
    assert list(map(tentaizu.parse, texts)) == list(itertools.repeat(boards, 3))
    assert (tmp_path / "old.txt").read_text() == "old"


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--timeout", 0], 3, "time limit"),
        (["--stars", 50], 2, "room for 49"),
        (["--size", "301x2"], 2, "limit of 300×300"),
        (["--count", 0], 2, "--count"),
    ],
)
def test_a_failed_run_writes_nothing(cli, tmp_path, arguments, status, message):
    result = cli("tentaizu", "generate", *arguments, "-o", tmp_path / "new.txt")
    assert (result.exit_code, result.stdout, message in result.stderr) == (status, "", True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_a_small_puzzle_of_any_grade_waits_for_no_compile():
    code = """
from backtrail.cli.main import backtrail
for grade in ([], *(["--grade", name] for name in ("easy", "medium", "hard", "expert"))):
    backtrail(["tentaizu", "generate", "--json", "--seed", "1", *grade], standalone_mode=False)
"""
    assert modules_loaded_by(code).isdisjoint({"numba", "matplotlib"})
