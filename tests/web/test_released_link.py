"""A link that the page of the released commit, 05ea753, shared. In a real browser."""

from urllib.parse import urlsplit

from tests.support import ROOT
from tests.web.driving import cell, title

LINK = urlsplit((ROOT / "tests" / "released" / "files" / "link.txt").read_text().strip())


def test_the_page_opens_a_shared_link(page):
    page.goto(f"{LINK.path}#{LINK.fragment}")
    title(page).to_have_text("3 × 4, 3 stars")
    shown = {(1, 1): "1", (1, 4): "2", (2, 2): "blank", (3, 4): "no star here"}
    for place, content in shown.items():
        assert content in cell(page, *place).get_attribute("aria-label").partition(": ")[2]
