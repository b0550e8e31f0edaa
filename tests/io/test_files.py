import pytest

from backtrail import InputError
from backtrail.io import text as files
from backtrail.io import writing


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_text_reads_the_same_however_it_was_saved(encoding, newline):
    text = "Étoiles\n1..\n..2\n"
    assert files.decode(text.replace("\n", newline).encode(encoding), "a.txt") == text


def test_binary_data_is_named_with_its_place():
    with pytest.raises(InputError, match=r"a\.png, line 2, column 1: this is binary"):
        files.decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "a.png")


def test_a_missing_or_oversized_file_is_named(tmp_path):
    path = tmp_path / "board.txt"
    with pytest.raises(InputError, match=r"Cannot read .*board\.txt"):
        files.read_text(path)
    with path.open("wb") as stream:
        stream.truncate(files.MAX_TEXT_BYTES + 1)
    with pytest.raises(InputError, match="64 MB"):
        files.read_text(path)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), writing.atomic_write(path) as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_an_unwritable_place_is_named(tmp_path):
    with (
        pytest.raises(InputError, match="Cannot write"),
        writing.atomic_write(tmp_path / "a" / "b"),
    ):
        pass


def test_the_extension_picks_the_format():
    assert writing.output_format("Sky.PNG", ["svg", "png"]) == "png"
    with pytest.raises(InputError, match=r"\.svg or \.png"):
        writing.output_format("sky.doc", ["svg", "png"])


@pytest.mark.parametrize(
    ("page", "rows"),
    [
        *[(f"cp{number}", "1·–\n…—2\n") for number in range(1250, 1259)],
        *[(f"cp{number}", "1\uff0e\uff0e\n★■2\n") for number in (932, 936, 949, 950)],
    ],
)
def test_a_board_keeps_its_signs_in_any_windows_code_page(page, rows):
    title = b"\xc0\xe1\xc4\xe5 1\n"
    assert files.decode(title + rows.encode(page), "a.txt").endswith(f" 1\n{rows}")


def test_words_are_read_in_the_code_page_of_this_computer(monkeypatch):
    monkeypatch.setattr("locale.getencoding", lambda: "cp1251")
    assert files.decode("Загадка\n1··".encode("cp1251"), "a.txt") == "Загадка\n1··"


def test_a_read_only_file_is_not_replaced(tmp_path):
    path = tmp_path / "kept.txt"
    path.write_text("old")
    path.chmod(0o444)
    with pytest.raises(InputError, match="is read-only"), writing.atomic_write(path) as stream:
        stream.write(b"new")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
