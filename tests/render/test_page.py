import io

import pytest
from PIL import Image
from pypdf import PdfReader

from backtrail import InputError
from backtrail.render.fonts import printable, runs
from backtrail.render.page import PAPERS, Area, Document, fit, width_of


def printed(text):
    document = Document(text, PAPERS["A4"])
    document.new_page().write(50, 50, text, 12)
    return PdfReader(io.BytesIO(document.finish())).pages[0]


@pytest.mark.parametrize(
    "text", ["Łódź $1 (x) \\", "Ωμέγα Привет", "王小明 x", "さくら", "김민준", "سارة"]
)
def test_text_of_any_script_is_in_the_file(text):
    page = printed(text)
    as_outlines = text.encode("utf-16-be").hex().encode() in page.get_contents().get_data()
    assert as_outlines or "".join(page.extract_text().split()) == "".join(text.split())


def test_joined_scripts_are_shaped():
    assert [run.shape is not None for run in runs("شمس", "normal")] == [True]
    assert width_of("سسس", 10) < 0.9 * 3 * width_of("س", 10)


def test_a_character_with_no_font_is_spelt_out_or_refused_by_name():
    assert printed("a\U000e0fff\x1b").extract_text().strip() == r"a\U000e0fff\x1b"
    with pytest.raises(InputError, match=r"Row 3 has .*U\+E0FFF"):
        printable("a\U000e0fff", "Row 3")


def test_pages_pictures_and_bookmarks():
    document = Document("A title", PAPERS["A5"], keywords="mark")
    document.new_page().fill(Area(0, 0, 9, 9), "#ff0000")
    document.new_page().image(Area(9, 9, 40, 30), Image.new("RGB", (4, 3), "blue"))
    document.bookmark("Second")
    reader = PdfReader(io.BytesIO(document.finish()))
    assert [[each.image.size for each in page.images] for page in reader.pages] == [[], [(4, 3)]]
    assert [reader.get_destination_page_number(item) for item in reader.outline] == [1]
    assert (reader.metadata.title, reader.metadata["/Keywords"]) == ("A title", "mark")


@pytest.mark.parametrize("title", ["A very long title, " * 20, "W" * 150, "Two\nlines"], ids=len)
def test_a_long_title_fits_whole(title):
    size, lines = fit(title, 460, 140, 40)
    assert "".join("".join(lines).split()) == "".join(title.split())
    assert max(width_of(line, size, "bold") for line in lines) <= 460
    assert len(lines) * size <= 140
