"""Each tab's main paths, in a real browser. Any console error fails the test."""

import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from pypdf import PdfReader

from backtrail.jigsaw.picture.reading import sample_picture
from tests.tentaizu.oracles import CLASSIC_STARS


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def cell(page, row, column):
    """The cell on show at this place, counted from 1."""
    return page.get_by_role("gridcell", name=f"Row {row}, column {column}:")


def message(page):
    return expect(page.get_by_role("status"))


def title(page):
    return expect(page.get_by_role("tabpanel").get_by_role("heading").first)


def scrub_to_end(page):
    page.get_by_role("slider").press("End")


def expect_refusal(problems):
    """Chromium logs a 4xx answer as an error of its own."""
    assert len(problems) == 1
    assert "status of 400" in problems.pop()


def test_playing_the_classic_board_to_the_end(page):
    page.goto("/")
    cell(page, 2, 1).click()
    press(page, "Check")
    message(page).to_contain_text("r2c1 is wrong")
    expect(cell(page, 2, 1)).to_have_accessible_name(re.compile("star, wrong"))
    press(page, "Undo")
    for row, column in CLASSIC_STARS:
        cell(page, row + 1, column + 1).click()
    message(page).to_contain_text("Solved")


def test_a_hint_comes_in_three_levels_with_its_hints_lit(page):
    page.goto("/")
    press(page, "Hint")
    message(page).to_contain_text("Look at the 0 at r3c5")
    expect(cell(page, 3, 5)).to_have_accessible_name(re.compile("look here"))
    press(page, "Why?")
    press(page, "Answer")
    press(page, "Mark it")
    expect(page.get_by_role("gridcell", name="marked empty")).to_have_count(7)  # r4c4 is a hint.


def test_the_replay_control_steps_scrubs_and_plays_the_explanation(page):
    page.goto("/")
    cell(page, 7, 1).click()
    press(page, "Explain")
    for name, step in [("Step", 1), ("Step", 2), ("Back", 1)]:
        press(page, name)
        message(page).to_contain_text(f"Step {step} of")
    press(page, "Play")
    press(page, "Pause")
    page.get_by_role("combobox", name="Speed").select_option("16")
    press(page, "Play")
    message(page).to_contain_text("Solved in")
    expect(page.locator("#sky .star")).to_have_count(10)
    press(page, "Explain")
    expect(page.locator("#sky .star")).to_have_count(1)


def test_a_new_game_survives_a_reload_and_travels_by_link(page):
    page.goto("/")
    page.get_by_role("spinbutton", name="Rows").fill("5")
    page.get_by_role("combobox", name="Grade").select_option("easy")
    press(page, "New puzzle")
    message(page).to_contain_text("A new easy puzzle")
    page.get_by_role("gridcell", name="blank").first.click()
    hints = page.locator("#sky .cell").all_inner_texts()
    page.reload()
    title(page).to_have_text("5 × 7, 7 stars")
    expect(page.locator("#sky .star")).to_have_count(1)

    page.get_by_text("Share", exact=True).click()
    link = page.get_by_role("textbox", name="Link").input_value()
    page.evaluate("localStorage.clear()")
    page.goto("about:blank")
    page.goto(link)
    message(page).to_contain_text("came from a link")
    assert page.locator("#sky .cell").all_inner_texts() == hints
    expect(page.locator("#sky .star")).to_have_count(0)


def test_version_1_links_and_saved_games_open(page):
    page.goto("/#tentaizu/v1/b1h-bb1/any")
    title(page).to_have_text("2 × 3, any number of stars")
    expect(cell(page, 1, 3)).to_have_accessible_name(re.compile("no star here"))
    page.evaluate(
        """() => {
            const save = (name, value) => localStorage.setItem(name, JSON.stringify({version: 1, value}));
            save("backtrail.tentaizu", {board: {rows: ["1*x."], total: 2}, earlier: []});
            save("backtrail.queens", {rows: [1, 3, 0, 2], fixed: [[1, 0]], blocked: [[0, 0]]});
        }"""  # noqa: E501
    )
    page.reload()
    expect(cell(page, 1, 2)).to_have_accessible_name("Row 1, column 2: star")
    page.get_by_role("tab", name="Queens").click()
    expect(cell(page, 2, 1)).to_have_accessible_name("Row 2, column 1: queen, fixed")


def test_a_broken_link_says_so_and_keeps_the_game(page):
    page.goto("/#tentaizu/v1/1bb-b")
    message(page).to_contain_text("holds no puzzle")
    title(page).to_have_text("7 × 7, 10 stars")


def test_typed_hints_are_judged_at_once(page):
    page.goto("/")
    page.get_by_role("spinbutton", name="Rows").fill("1")
    page.get_by_role("spinbutton", name="Columns").fill("5")
    press(page, "Blank board")
    for key in ["ArrowRight", "1", "ArrowRight", "ArrowRight", "1"]:
        page.keyboard.press(key)
    message(page).to_contain_text("More than one solution")
    page.get_by_role("spinbutton", name="Stars in all").fill("1")
    message(page).to_contain_text("Exactly one solution")
    press(page, "4")
    message(page).to_contain_text("No solution")


def test_pasted_text_stays_text_and_gets_its_odds(page, problems):
    page.goto("/")
    page.get_by_text("Paste a puzzle").click()
    page.get_by_role("textbox").fill("<img src=a onerror=b>\n.,1,.,1,.")
    press(page, "Load")
    message(page).to_contain_text("<img src=a onerror=b>")
    press(page, "Odds")
    expect(cell(page, 1, 3)).to_have_text("50%")
    page.get_by_role("textbox").fill("1..\n.9.")
    press(page, "Load")
    message(page).to_contain_text("line 2, column 2")
    expect_refusal(problems)


def test_a_book_downloads(page):
    page.goto("/")
    page.get_by_text("Print a book").click()
    page.get_by_role("textbox", name="Title").fill("Night skies")
    page.get_by_role("spinbutton", name="Puzzles").fill("2")
    with page.expect_download(timeout=120_000) as download:
        press(page, "Download PDF")
    assert "Night skies" in PdfReader(download.value.path()).pages[0].extract_text()


def test_long_work_shows_progress_and_can_be_cancelled(page):
    page.goto("/")
    for name in ("Rows", "Columns"):
        page.get_by_role("spinbutton", name=name).fill("50")
    page.get_by_text("Print a book").click()
    page.get_by_role("spinbutton", name="Puzzles").fill("48")
    press(page, "Download PDF")
    expect(page.get_by_role("progressbar")).to_be_visible()
    press(page, "Cancel")
    message(page).to_have_text("Cancelled.")
    expect(page.get_by_role("progressbar")).to_be_hidden()


def test_the_keyboard_alone_reaches_the_board_and_the_tabs(page):
    page.goto("/")
    expect(cell(page, 1, 1)).to_be_visible()
    for key in ["Tab"] * 4 + ["ArrowRight", "Space", "ArrowDown", "x"]:
        page.keyboard.press(key)
    expect(cell(page, 1, 2)).to_have_accessible_name("Row 1, column 2: star")
    expect(cell(page, 2, 2)).to_have_accessible_name("Row 2, column 2: marked empty")
    for key in ["Shift+Tab"] * 3 + ["ArrowRight"]:
        page.keyboard.press(key)
    title(page).to_have_text("8 queens, 17 attacking pairs")


def test_moving_queens_updates_the_pairs_the_lines_and_the_table(page):
    page.goto("/#queens")
    expect(page.locator(".attacks line")).to_have_count(17)
    press(page, "Table of moves")
    expect(page.get_by_role("gridcell", name="leaves 12, a best move")).to_have_count(8)
    cell(page, 8, 2).click()
    title(page).to_have_text("8 queens, 12 attacking pairs")
    cell(page, 8, 2).drag_to(cell(page, 3, 2))
    title(page).to_have_text("8 queens, 17 attacking pairs")


def test_completing_keeps_fixed_queens_and_avoids_blocked_squares(page):
    page.goto("/#queens")
    expect(cell(page, 8, 8)).to_be_visible()
    page.get_by_role("textbox", name="State").fill("1111")
    press(page, "Set")
    title(page).to_have_text("4 queens, 6 attacking pairs")
    page.get_by_text("Fix", exact=True).click()
    cell(page, 2, 1).click()
    press(page, "Complete")
    expect(page.locator("#queens-state")).to_have_text("State 2413")
    page.get_by_text("Block", exact=True).click()
    cell(page, 4, 2).click()
    press(page, "Complete")
    message(page).to_contain_text("No solution")


@pytest.mark.parametrize(
    ("algorithm", "ending"), [("hill-climbing", "local optimum"), ("backtracking", "Solved")]
)
def test_a_search_replays_to_an_honest_end(page, algorithm, ending):
    page.goto("/#queens")
    page.get_by_role("combobox", name="Algorithm").select_option(algorithm)
    page.get_by_role("spinbutton", name="Seed").fill("1")
    press(page, "Search")
    scrub_to_end(page)
    message(page).to_contain_text(ending)


def test_random_picks_fill_the_order_table(page):
    page.goto("/#jigsaw")
    page.get_by_role("spinbutton", name="Rows").fill("3")
    press(page, "Assemble")
    title(page).to_have_text("3 × 10 pieces")
    scrub_to_end(page)
    message(page).to_contain_text("30 pieces joined")
    assert sorted(map(int, page.get_by_role("gridcell").all_inner_texts())) == [*range(1, 31)]


def test_a_picture_is_scrambled_solved_and_downloaded(page, tmp_path):
    photo = sample_picture().pixels[60:340, 100:380]
    Image.fromarray(photo).save(tmp_path / "photo.png")
    file = {"name": "<b>.png", "mimeType": "image/png"}
    page.goto("/#jigsaw")
    page.get_by_text("From pixels").click()
    page.locator("#picture-file").set_input_files(
        {**file, "buffer": (tmp_path / "photo.png").read_bytes()}
    )
    title(page).to_have_text("<b>.png")
    page.get_by_role("textbox", name="Size").fill("35")
    press(page, "Scramble")
    message(page).to_contain_text("64 tiles")
    press(page, "Solve")
    scrub_to_end(page)
    expect(page.locator("#jigsaw-tally")).to_have_text("64 of 64 tiles placed")
    with page.expect_download() as download:
        press(page, "Download PNG")
    with Image.open(download.value.path()) as result:
        assert np.array_equal(result, photo)


def test_a_dropped_file_that_is_no_picture_gets_a_sentence(page, problems):
    page.goto("/#jigsaw")
    message(page).to_contain_text("pieces joined")
    dropped = page.evaluate_handle(
        """() => {
            const transfer = new DataTransfer();
            transfer.items.add(new File(["words"], "notes.txt"));
            return transfer;
        }"""
    )
    page.get_by_role("tabpanel").dispatch_event("drop", {"dataTransfer": dropped})
    message(page).to_contain_text("The file")
    expect_refusal(problems)


@pytest.mark.parametrize("tab", ["tentaizu", "queens", "jigsaw"])
def test_every_tab_fits_a_phone(page, tab):
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(f"/#{tab}")
    expect(cell(page, 7, 7)).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_the_theme_follows_the_system_until_it_is_chosen(page):
    page.emulate_media(color_scheme="dark")
    page.goto("/")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    press(page, "Dark theme")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "light")
