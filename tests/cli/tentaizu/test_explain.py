import json

import pytest
from PIL import Image
from pypdf import PdfReader

from backtrail import Budget, LimitReached
from tests.tentaizu.oracles import CLASSIC, CLASSIC_STARS

CLASSIC_TEXT = "\n".join(CLASSIC)


def test_steps_are_numbered_and_named(cli):
    result = cli("tentaizu", "explain", "-", input=CLASSIC_TEXT)
    assert result.exit_code == 0
    assert " 8. The total: Only two stars are left" in result.stdout
    assert result.stdout.endswith("Solved in eleven steps. The grade is hard.\n")


def test_boards_are_drawn_after_each_step_on_request(cli):
    result = cli("tentaizu", "explain", "-", "--boards", input="stars: 1\n1...")
    assert "[1](*) .  ." in result.stdout
    assert "1  * (x)(x)" in result.stdout


def test_json_has_a_line_for_each_board_and_the_worst_status_wins(cli):
    result = cli("tentaizu", "explain", "-", "--json", input=f"{CLASSIC_TEXT}\n\n.1.1.\n\n4.\n..")
    unique, multiple, none = map(json.loads, result.stdout.splitlines())
    assert result.exit_code == 1
    assert sorted(tuple(c) for step in unique["steps"] for c in step["stars"]) == CLASSIC_STARS
    assert multiple["differences"] == [[0, 0], [0, 2], [0, 4]]
    assert none["clash"]["hints"] == [[0, 0]]


def test_an_assumed_total_is_doubted(cli):
    result = cli(
        "tentaizu", "explain", "-", input="\n".join(["0.0.0.0", "......."] * 3 + ["0" * 7])
    )
    assert result.exit_code == 1
    assert "--stars any" in result.stdout


@pytest.mark.parametrize("board", [CLASSIC_TEXT.replace("1", "4", 1), "stars: 9\n" + CLASSIC_TEXT])
def test_solve_says_the_same_of_an_impossible_board(cli, board):
    solved, explained = (
        json.loads(cli("tentaizu", name, "-", "--json", input=board).stdout)
        for name in ("solve", "explain")
    )
    assert solved["clash"]["hints"]
    assert (solved["clash"], solved["notes"]) == (explained["clash"], explained["notes"])


def test_search_shows_guesses_and_dead_ends(cli):
    text = cli("tentaizu", "explain", "-", "--search", input=CLASSIC_TEXT).stdout
    record = json.loads(
        cli("tentaizu", "explain", "-", "--search", "--json", input=CLASSIC_TEXT).stdout
    )
    assert text.count("Dead end") == record["backtracks"] > 0
    assert text.count("Guess that") + text.count("Go back") == record["guesses"]
    assert record["stars"] == [list(cell) for cell in CLASSIC_STARS]


@pytest.mark.slow
def test_a_pdf_has_a_page_for_each_step_and_the_ending(cli, tmp_path):
    cli("tentaizu", "explain", "-", "-o", tmp_path / "steps.pdf", input="stars: 1\n1...")
    pages = [page.extract_text() for page in PdfReader(tmp_path / "steps.pdf").pages]
    assert len(pages) == 3
    assert "No stars are left" in pages[1]


@pytest.mark.slow
def test_the_search_as_a_tree(cli, tmp_path):
    arguments = ["tentaizu", "explain", "-", "-o", tmp_path / "tree.svg"]
    assert "add --search" in cli(*arguments, input=CLASSIC_TEXT).stderr
    assert cli(*arguments, "--search", input=CLASSIC_TEXT).exit_code == 0
    assert "<svg" in (tmp_path / "tree.svg").read_text(encoding="utf-8")


def test_a_time_out_prints_the_steps_found_so_far(cli, monkeypatch):
    def run_out(self, stage, done=0, total=None):
        if stage == "Explaining" and done > 15:
            raise LimitReached("Time is up.")

    monkeypatch.setattr(Budget, "report", run_out)
    text, data = (
        cli("tentaizu", "explain", "-", f, input=CLASSIC_TEXT) for f in ("--boards", "--json")
    )
    record = json.loads(data.stdout)
    assert (text.exit_code, data.exit_code, "Stopped after three steps" in text.stdout) == (
        3,
        3,
        True,
    )
    assert (record["status"], record["error"], len(record["steps"])) == (
        "timeout",
        "Time is up.",
        3,
    )


@pytest.mark.slow
def test_a_gif_holds_boards_of_different_sizes(cli, tmp_path):
    cli("tentaizu", "explain", "-", "-o", tmp_path / "steps.gif", input="1.\n\n4.\n..")
    with Image.open(tmp_path / "steps.gif") as gif:
        assert gif.n_frames == 3


@pytest.mark.parametrize("name", ["explain", "hint", "check"])
def test_time_outs_and_bad_boards_have_their_statuses(cli, name):
    assert cli("tentaizu", name, "-", "--timeout", 0, input=CLASSIC_TEXT).exit_code == 3
    assert cli("tentaizu", name, "-", input="1..\n.9.").exit_code == 2


@pytest.mark.parametrize(
    ("level", "words"),
    [(1, "Look at the 0 at r3c5."), (2, "touches no star."), (3, "so r2c4, r2c5")],
)
def test_hint_levels(cli, level, words):
    result = cli("tentaizu", "hint", "-", "--level", level, input=CLASSIC_TEXT)
    assert (result.exit_code, words in result.stdout) == (0, True)
    assert ("(x)" in result.stdout) == (level == 3)


@pytest.mark.parametrize("name", ["hint", "check"])
def test_a_wrong_mark_is_shown_and_answered_no(cli, name):
    result = cli("tentaizu", name, "-", input="stars: 1\n*1.1.")
    assert result.exit_code == 1
    assert "!*!" in result.stdout
    assert "taken as given" not in result.stdout


@pytest.mark.parametrize(
    ("text", "status", "exit_code"),
    [("1*", "solved", 0), ("*1.1.", "right", 0), ("1x", "wrong", 1), ("2*", "impossible", 1)],
)
def test_check_statuses(cli, text, status, exit_code):
    result = cli("tentaizu", "check", "-", "--json", input=text)
    assert (json.loads(result.stdout)["status"], result.exit_code) == (status, exit_code)
