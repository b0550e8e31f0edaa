"""Cardboard on the Jigsaw tab, in a real browser. Any console error fails the test."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from backtrail.jigsaw import cut_pieces, sample_picture
from tests.web.driving import assert_accessible, drop, expect_refusal, message, press, side_message
from tests.web.pictures import PHOTO, assert_shows_and_downloads, png, seen, upload

pytestmark = pytest.mark.slow


@pytest.fixture
def spread(page):
    """Six cardboard pieces, which the page has fitted."""
    spread = cut_pieces(PHOTO, (2, 3), seed=1)
    page.goto("#jigsaw")
    page.get_by_text("Cardboard", exact=True).click()
    upload(page, "#cardboard-file", {"table.png": png(spread.picture)})
    message(page).to_contain_text("Found 6 pieces")
    return spread


def lit_piece(page):
    """The lit piece's turn clockwise, its cell, and its middle as a share of the picture."""
    text = page.locator("#cardboard-status").inner_text()
    degrees, anti, row, column = re.search(r"(\d+)° (anti)?.* row (\d), column (\d)", text).groups()
    across, down = page.locator("#cardboard-puzzle .chosen .ink").evaluate(
        """path => {
            const [box, all] = [path.getBBox(), path.ownerSVGElement.viewBox.baseVal];
            return [(box.x + box.width / 2) / all.width, (box.y + box.height / 2) / all.height];
        }"""
    )
    return int(degrees) * (-1 if anti else 1) % 360, int(row), int(column), across, down


def test_a_cardboard_puzzle_is_turned_and_outlasts_the_next_photo(page, spread):
    upright = seen(page, "#cardboard-puzzle")
    rows = 2 if upright.shape[0] < upright.shape[1] else 3
    press(page, "Step")
    degrees, row, column, across, down = lit_piece(page)
    press(page, "Turn all")
    turned = ((degrees + 90) % 360, column, rows + 1 - row, 1 - down, across)
    assert lit_piece(page) == pytest.approx(turned, abs=0.001)

    x, y = map(int, spread.centres[0])
    reach = int(np.linalg.norm(np.subtract(*spread.centres[:2])) / 2)
    one_piece = spread.picture[max(y - reach, 0) : y + reach, max(x - reach, 0) : x + reach]
    upload(page, "#cardboard-file", {"one.png": png(one_piece)})
    message(page).to_contain_text("No two pieces")
    message(page).not_to_contain_text("Step through")
    press(page, "Undo")
    assert_shows_and_downloads(page, np.rot90(upright, -1), "#cardboard-puzzle")


def test_each_cardboard_piece_is_lit_in_its_photo_and_in_the_puzzle(page, spread):
    expect(page.locator("#cardboard-photo text")).to_have_count(6)

    holds = "(path, [x, y]) => path.isPointInFill(new DOMPoint(x, y))"
    lit, places = [], set()
    for _ in range(6):
        press(page, "Step")
        outline = page.locator("#cardboard-photo .chosen .ink")
        lit += [centre for centre in spread.centres if outline.evaluate(holds, list(centre))]
        places.add(page.locator("#cardboard-puzzle .chosen .ink").get_attribute("d"))
    assert sorted(lit) == sorted(spread.centres)
    assert len(places) == 6

    page.locator("#cardboard-photo text", has_text="4").click()
    message(page).to_contain_text("Piece 4, in table.png")
    with page.expect_download() as download:
        press(page, "Guide (PDF)")
    assert download.value.path().read_bytes().startswith(b"%PDF")


def test_a_reload_keeps_the_step_and_the_last_says_that_it_is_done(page, spread):
    press(page, "Step")
    press(page, "Step")
    message(page).to_contain_text(re.compile(r"row \d, column \d, (above|below|\w+ of) piece \d"))
    said = page.locator("#cardboard-status .message").inner_text()
    assert page.locator("#cardboard-status .busy").is_hidden()
    page.reload()
    message(page).to_contain_text("iece")
    message(page).to_contain_text(said.splitlines()[-1], timeout=15000)
    assert_accessible(page)
    for _ in range(4):
        press(page, "Step")
    message(page).to_contain_text("it is done")
    press(page, "Clear")
    message(page).to_contain_text("cleared")
    page.reload()
    message(page).to_contain_text("Choose photos of the pieces")


def test_a_tap_on_a_piece_shows_its_place_on_the_lid_on_a_phone(page):
    lid = sample_picture().pixels
    spread = cut_pieces(lid, (4, 3), seed=1)
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto("#jigsaw")
    page.get_by_text("Cardboard", exact=True).click()
    upload(page, "#cardboard-lid-file", {"lid.png": png(lid)})
    first_line = spread.picture[: len(spread.picture) // 3 + 4]
    upload(page, "#cardboard-file", {"10.png": png(first_line), "9.png": png(first_line)})
    message(page).to_contain_text("on the lid")
    expect(page.locator("#cardboard-choice option")).to_have_text(["9.png", "10.png"])
    page.locator("#cardboard-photo text", has_text="2").click()
    message(page).to_contain_text("It goes where the lid is marked")
    row, column = spread.cells[1]
    middle = [(column + 0.5) * lid.shape[1] / 3, (row + 0.5) * lid.shape[0] / 4]
    holds = "(path, [x, y]) => path.isPointInFill(new DOMPoint(x, y))"
    assert page.locator("#cardboard-puzzle .chosen .ink").evaluate(holds, middle)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_refused_file_leaves_the_fitting_running(page, problems):
    held = []
    page.goto("#jigsaw")
    page.get_by_text("Cardboard", exact=True).click()
    page.route("**/api/jigsaw/pieces?*", lambda request: held.append(request), times=1)
    upload(page, "#cardboard-file", {"table.png": png(cut_pieces(PHOTO, (2, 3), seed=1).picture)})
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    drop(page, {"notes.txt": b"words"})
    side_message(page).to_contain_text("notes.txt")
    held[0].continue_()
    message(page).to_contain_text("Found 6 pieces")
    expect_refusal(problems)
