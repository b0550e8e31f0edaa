"""No run that fails replaces a good output, and none replaces an input."""

import pytest
from pypdf import PdfReader

from backtrail import Budget, LimitReached
from benchmarks.tentaizu_boards import planted

GOOD, SECOND_IS_BAD = "1.\n\n.1\n", "1.\n\n.9\n"
READERS = ["solve", "count", "explain", "book"]


@pytest.fixture
def old(tmp_path):
    """An earlier output, which the test must leave as the only file, and as it was."""
    (tmp_path / "g.pdf").write_text("old")
    yield tmp_path / "g.pdf"
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"g.pdf": "old"}


@pytest.mark.slow
@pytest.mark.parametrize("name", READERS)
def test_a_bad_second_board_leaves_the_earlier_file(cli, old, name):
    assert cli("tentaizu", name, "-", "-o", old, input=SECOND_IS_BAD).exit_code == 2


@pytest.mark.slow
@pytest.mark.parametrize("name", READERS)
def test_a_time_out_at_the_second_board_leaves_the_earlier_file(cli, old, name):
    case = planted(1, 200, 200, 0.5, "lattice")
    slow = "\n".join([f"stars: {case.total}", *case.rows])
    result = cli("tentaizu", name, "-", "-o", old, "--timeout", 0.3, input=f"1.\n\n{slow}")
    assert result.exit_code == 3


@pytest.mark.parametrize("name", [*READERS, "generate"])
def test_no_time_at_all_leaves_the_earlier_file(cli, old, name):
    source = [] if name == "generate" else ["-"]
    assert cli("tentaizu", name, *source, "-o", old, "--timeout", 0, input=GOOD).exit_code == 3


def test_a_book_and_its_answers_change_together(cli, old, monkeypatch):
    def stop_at_the_answers(self, stage, done=0, total=None):
        if (stage, total) == ("Laying out", 1):
            raise LimitReached("Time is up.")

    monkeypatch.setattr(Budget, "report", stop_at_the_answers)
    files = ["-o", old, "--answers", old.with_name("key.pdf")]
    assert cli("tentaizu", "book", "-", *files, input=GOOD).exit_code == 3


@pytest.mark.parametrize("name", READERS)
def test_an_output_is_not_the_input(cli, old, name):
    result = cli("tentaizu", name, old, "-o", old)
    assert (result.exit_code, "replace" in result.stderr) == (2, True)


@pytest.mark.slow
@pytest.mark.parametrize("name", READERS[:3])
def test_a_board_with_no_solution_is_an_answer_and_replaces_the_file(cli, tmp_path, name):
    (tmp_path / "g.pdf").write_text("old")
    assert cli("tentaizu", name, "-", "-o", tmp_path / "g.pdf", input="4.\n..").exit_code == 1
    assert len(PdfReader(tmp_path / "g.pdf").pages) == 1
