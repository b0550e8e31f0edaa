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
