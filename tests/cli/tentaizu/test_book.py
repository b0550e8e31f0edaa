import pytest
from pypdf import PdfReader

from tests.support import ROOT

WEEK = ROOT / "examples" / "week.txt"


def test_a_book_of_given_puzzles(cli, tmp_path):
    options = ["--title", "$5 à la carte", "--paper", "letter", "-o", tmp_path / "book.pdf"]
    result = cli("tentaizu", "book", WEEK, "-", *options, input="1.")
    assert (result.exit_code, "8 puzzles on Letter" in result.stdout) == (0, True)
    book = PdfReader(tmp_path / "book.pdf")
    assert book.metadata.title == "$5 à la carte"
    assert [round(side) for side in book.pages[0].mediabox[2:]] == [612, 792]


def test_bad_boards_are_all_named_and_the_old_book_is_kept(cli, tmp_path):
    (tmp_path / "book.pdf").write_text("old")
    result = cli("tentaizu", "book", "-", "-o", tmp_path / "book.pdf", input="9.\n\n1.\n\n.9")
    assert (result.exit_code, result.stderr.count("is no hint")) == (2, 2)
    assert (tmp_path / "book.pdf").read_text() == "old"


def test_without_a_file_the_book_holds_what_generate_makes(cli, tmp_path):
    order = [
        "--size",
        "5x6",
        "--stars",
        7,
        "--grade",
        "medium",
        "--grade",
        "easy",
        "--count",
        3,
        "--seed",
        3,
    ]
    result = cli("tentaizu", "book", *order, "-o", tmp_path / "new.pdf")
    assert (result.exit_code, "3 puzzles on A4" in result.stdout) == (0, True)
    puzzles = cli("tentaizu", "generate", *order).stdout
    cli("tentaizu", "book", "-", "--graded", "-o", tmp_path / "given.pdf", input=puzzles)
    new, given = (PdfReader(tmp_path / name).pages for name in ("new.pdf", "given.pdf"))
    assert [p.get_contents().get_data() for p in new] == [
        p.get_contents().get_data() for p in given
    ]
    assert (new[3].extract_text().count("easy"), new[4].extract_text().count("medium")) == (2, 1)


def test_the_answers_in_a_file_of_their_own_and_a_repeat_is_named(cli, tmp_path):
    files = ["-o", tmp_path / "book.pdf", "--answers", tmp_path / "key.pdf"]
    result = cli("tentaizu", "book", "-", *files, input="1.\n\n.1")
    assert (result.exit_code, "Puzzles 1 and 2 have the same answer" in result.stderr) == (0, True)
    book, key = (PdfReader(tmp_path / name).pages for name in ("book.pdf", "key.pdf"))
    assert (len(book), len(key), key[0].extract_text()[:7]) == (2, 1, "Answers")
    same = cli("tentaizu", "book", "-o", tmp_path / "key.pdf", "--answers", tmp_path / "key.pdf")
    assert (same.exit_code, "Two different outputs" in same.stderr) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([WEEK, "--grade", "easy", "--count", 12], "Leave out --grade and --count"),
        (["--format", "grid"], "no FILE"),
        (["--answers", "key.pdf", "--no-answers"], "not both"),
        (["--answers", "key.txt"], ".pdf"),
        (["--count", 2001], "at most 2,000"),
        (["--grade", "hard", "--stars", "any"], "must have one"),
        (["--size", 300, "--grade", "hard", "--title", "x" * 500], "Shorten it"),
    ],
)
def test_an_order_that_cannot_be_met_is_refused_at_once(cli, tmp_path, arguments, message):
    result = cli("tentaizu", "book", *arguments, "--timeout", 5, "-o", tmp_path / "book.pdf")
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert not (tmp_path / "book.pdf").exists()
