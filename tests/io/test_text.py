import pytest

from backtrail import InputError
from backtrail.io.text import MAX_TEXT_BYTES, decode, read_text


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_text_reads_the_same_however_it_was_saved(encoding, newline):
    text = "Étoiles\n1..\n..2\n"
    assert decode(text.replace("\n", newline).encode(encoding), "a.txt") == text


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Łukasz Wiśniewski\nŽofie Dvořáková\nPaweł Żak\n"),
        ("cp1251", "Иван Петров\nОльга Смирнова\n"),
        ("cp1252", "José Núñez\nFrançois Müller\nSøren Åberg\n"),
        ("cp932", "山田太郎\n佐藤花子\n鈴木一郎\n"),
        ("cp936", "王伟\n李娜\n张敏\n刘洋\n"),
        ("utf-8", "Ann\n" * 100_000 + "Zoë\n"),
    ],
    ids=lambda value: value[:6],
)
def test_names_are_read_in_their_own_code_page(encoding, text):
    assert decode(text.encode(encoding), "a.txt") == text


def test_binary_data_is_named_with_its_place():
    with pytest.raises(InputError, match=r"a\.png, line 2, column 1: this is binary"):
        decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "a.png")


def test_a_missing_or_oversized_file_is_named(tmp_path):
    path = tmp_path / "board.txt"
    with pytest.raises(InputError, match=r"Cannot read .*board\.txt"):
        read_text(path)
    with path.open("wb") as stream:
        stream.truncate(MAX_TEXT_BYTES + 1)
    with pytest.raises(InputError, match="64 MB"):
        read_text(path)
