"""The Tentaizu tab, in a real browser. Any console error fails the test."""

import re

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from tests.tentaizu.deduction.examples import NEEDS_CASES
from tests.tentaizu.oracles import CLASSIC, CLASSIC_STARS
from tests.web.driving import (
    cell,
    choose,
    expect_refusal,
    fill,
    hold,
    message,
    on_both,
    on_site,
    press,
    scrub_to_end,
    side_message,
    stars,
    title,
)

pytestmark = pytest.mark.slow


@on_both
def test_playing_the_classic_board_to_the_end(page):
    page.goto("#tentaizu")
    cell(page, 2, 1).click()
    press(page, "Check")
    message(page).to_contain_text("r2c1 is wrong")
    expect(cell(page, 2, 1)).to_have_accessible_name(re.compile("star, wrong"))
    press(page, "Undo")
    for row, column in CLASSIC_STARS:
        cell(page, row + 1, column + 1).click()
    message(page).to_contain_text("Solved")
    expect(page.get_by_role("list", name="Your games")).to_contain_text("✓ Solved")
    press(page, "Undo")
    expect(page.get_by_role("list", name="Your games")).to_contain_text("9 of 10 marked")


def test_a_hint_comes_in_three_levels_with_its_hints_lit(page):
    page.goto("#tentaizu")
    press(page, "Hint")
    message(page).to_contain_text("Look at the 0 at r3c5")
    expect(cell(page, 3, 5)).to_have_accessible_name(re.compile("look here"))
    press(page, "Why?")
    press(page, "Answer")
    expect(page.get_by_role("gridcell", name="must be empty")).to_have_count(7)
    press(page, "Mark it")
    expect(page.get_by_role("gridcell", name="marked empty")).to_have_count(7)  # r4c4 is a hint.


def test_the_replay_control_steps_scrubs_and_plays_the_explanation(page):
    page.goto("#tentaizu")
    cell(page, 7, 1).click()
    press(page, "Explain")
    for name, step in [("Step", 1), ("Step", 2), ("Back", 1)]:
        press(page, name)
        message(page).to_contain_text(f"Step {step} of")
    press(page, "Play")
    press(page, "Pause")
    page.get_by_role("combobox", name="Speed").select_option("30")
    press(page, "Play")
    message(page).to_contain_text("Solved in")
    expect(page.locator("#tentaizu-board .star")).to_have_count(10)
    press(page, "Back to my game")
    stars(page).to_have_count(1)


@on_both
def test_a_new_game_survives_a_reload_and_travels_by_link(page):
    page.goto("#tentaizu")
    page.get_by_role("spinbutton", name="Rows").fill("5")
    page.get_by_role("combobox", name="Grade").select_option("easy")
    press(page, "New puzzle")
    message(page).to_contain_text("A new easy puzzle")
    page.get_by_role("gridcell", name="blank").first.click()
    hints = page.locator("#tentaizu-board .cell").all_inner_texts()
    page.reload()
    title(page).to_have_text("5 × 7, 7 stars")
    expect(page.locator("#tentaizu-board .star")).to_have_count(1)

    page.get_by_text("Share", exact=True).click()
    link = page.get_by_role("textbox", name="Link to").input_value()
    press(page, "Copy link")
    side_message(page).to_contain_text("The link is")
    press(page, "Blank board")
    side_message(page).to_have_count(0)  # That was said of the last game's link.
    page.evaluate("localStorage.clear()")
    page.goto("about:blank")
    page.goto(link)
    message(page).to_contain_text("came from a link")
    assert page.locator("#tentaizu-board .cell").all_inner_texts() == hints
    expect(page.locator("#tentaizu-board .star")).to_have_count(0)


def test_a_broken_link_says_so_and_keeps_the_game(page):
    page.goto("#tentaizu/v1/1bb-b")
    message(page).to_contain_text("holds no puzzle")
    title(page).to_have_text("7 × 7, 10 stars")


def test_typed_hints_are_judged_at_once_and_a_reload_keeps_her_typing(page):
    page.goto("#tentaizu")
    page.get_by_role("spinbutton", name="Rows").fill("1")
    page.get_by_role("spinbutton", name="Columns").fill("5")
    page.get_by_role("checkbox", name="State no total").check()
    press(page, "Blank board")
    for key in ["ArrowRight", "1", "ArrowRight", "ArrowRight", "1"]:
        page.keyboard.press(key)
    message(page).to_contain_text("More than one solution")
    page.get_by_role("spinbutton", name="Stars in all").fill("1")
    message(page).to_contain_text("Exactly one solution")
    press(page, "4")
    message(page).to_contain_text("No solution")
    page.reload()
    expect(page.get_by_role("radio", name="Type hints")).to_be_checked()


def test_pasted_text_stays_text_and_gets_its_odds(page, problems):
    page.goto("#tentaizu")
    page.get_by_text("Paste a puzzle").click()
    page.get_by_role("textbox", name="A grid").fill("<img src=a onerror=b>\n.,1,.,1,.")
    press(page, "Load")
    message(page).to_contain_text("<img src=a onerror=b>")
    press(page, "Odds")
    expect(cell(page, 1, 3)).to_have_text("50")
    page.get_by_role("textbox", name="A grid").fill("1..\n.9.")
    press(page, "Load")
    side_message(page).to_contain_text("line 2, column 2")
    expect_refusal(problems)


def test_a_book_has_its_title_and_a_section_for_each_grade(page):
    page.goto("#tentaizu")
    page.get_by_text("Print a book").click()
    page.get_by_role("textbox", name="Title").fill("Night skies")
    fill(page, "Puzzles", 2)
    for grade in ("Easy", "Medium"):
        page.get_by_role("checkbox", name=grade).check()
    with page.expect_download(timeout=120_000) as download:
        press(page, "Download PDF")
    book = PdfReader(download.value.path())
    assert "Night skies" in book.pages[0].extract_text()
    assert {"Easy", "Medium"} <= {mark.title for mark in book.outline if not isinstance(mark, list)}


@on_both
def test_the_solvers_tree_shows_the_board_at_each_guess_and_the_answer(page):
    page.goto("#tentaizu")
    page.get_by_text("The solver’s recursion").click()
    press(page, "Show the tree")
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_role("status")).to_contain_text("Found a solution after")
    expect(dialog.locator(".star")).to_have_count(10)
    for row, column in CLASSIC_STARS:
        expect(cell(dialog, row + 1, column + 1)).to_have_accessible_name(re.compile(": star"))

    nodes = dialog.get_by_role("treeitem")
    nodes.nth(1).click()
    row, column = re.search(r"r(\d)c(\d)", nodes.nth(1).inner_text()).groups()
    expect(cell(dialog, row, column)).to_have_accessible_name(re.compile("just decided"))
    count = nodes.count()
    nodes.first.locator(".handle").click()
    expect(nodes).to_have_count(1)
    page.keyboard.press("ArrowRight")
    expect(nodes).to_have_count(count)


def test_the_solvers_tree_is_downloaded(page):
    page.goto("#tentaizu")
    page.get_by_text("The solver’s recursion").click()
    with page.expect_download() as download:
        press(page, "Download SVG")
    assert "Guess" in download.value.path().read_text(encoding="utf-8")


def test_long_work_shows_progress_and_can_be_cancelled(page):
    page.goto("#tentaizu")
    for name in ("Rows", "Columns"):
        page.get_by_role("spinbutton", name=name).fill("50")
    page.get_by_text("Print a book").click()
    page.get_by_role("spinbutton", name="Puzzles").fill("48")
    press(page, "Download PDF")
    expect(page.get_by_role("progressbar")).to_be_visible()
    cell(page, 1, 2).click()  # Playing on leaves the book in the making.
    press(page, "Cancel")
    expect(page.locator("#tentaizu-book").get_by_role("status")).to_have_text("Cancelled.")
    expect(page.get_by_role("button", name="Download PDF")).to_be_focused()
    expect(page.get_by_role("progressbar")).to_be_hidden()


def test_cancelled_odds_are_switched_off(page):
    page.goto("#tentaizu")
    hold(page, "tentaizu/count")
    press(page, "Odds")
    press(page, "Cancel")
    expect(page.locator("#tentaizu-odds")).to_have_attribute("aria-pressed", "false")


def test_a_hint_on_a_large_board_is_brought_into_view(page):
    rows = ["h" * 50] * 49 + ["h" * 48 + "b1"]
    page.goto(f"#tentaizu/v1/{'-'.join(rows)}/any")
    press(page, "Hint")
    expect(page.locator("#tentaizu-board .lit")).to_be_in_viewport()
    expect(page.locator("#tentaizu-status")).to_be_in_viewport()


def test_a_step_by_cases_lists_them(page):
    rows = "-".join(NEEDS_CASES.rows).replace(".", "b")
    page.goto(f"#tentaizu/v1/{rows}/{NEEDS_CASES.total or 'any'}")
    press(page, "Explain")
    slider, cases = page.get_by_role("slider"), page.get_by_role("status").get_by_role("listitem")
    for position in range(int(slider.get_attribute("max"))):
        slider.fill(str(position))
        if cases.count():
            break
    assert cases.count() >= 2


def test_a_blank_board_has_the_total_that_the_form_shows(page):
    page.goto("#tentaizu")
    expect(page.get_by_label("Stars", exact=True)).to_have_attribute("placeholder", "10")
    with page.expect_request_finished(lambda request: "tentaizu/solve" in request.url):
        press(page, "Blank board")
    cell(page, 1, 1).click()
    message(page).to_have_text("Choose a cell, and type its hint.")
    for row, text in enumerate(CLASSIC, 1):
        for column, symbol in enumerate(text, 1):
            if symbol != ".":
                cell(page, row, column).press(symbol)
    message(page).to_contain_text("Exactly one solution")


def test_a_total_that_cannot_be_is_refused_as_it_is_typed(page):
    page.goto("#tentaizu")
    press(page, "Blank board")
    total = page.get_by_label("Stars in all")
    for typed in ("-1", "9999", "1.5"):
        total.clear()
        total.press_sequentially(typed)
        message(page).to_contain_text("whole number from 0 to 49")
        expect(total).to_have_value(typed)
        title(page).to_have_text("7 × 7, 10 stars")
    total.clear()
    total.press_sequentially("12")
    title(page).to_have_text("7 × 7, 12 stars")
    press(page, "Undo")
    expect(total).to_have_value("10")


def test_odds_warn_before_they_spoil_and_an_ending_is_always_noticed(page):
    page.goto("#tentaizu/v1/b1b1b/1")
    cell(page, 1, 1).click()
    message(page).to_contain_text("Every star is placed, but this is no solution")
    cell(page, 1, 5).click()
    message(page).to_contain_text("marked 2 stars, and the total is 1")
    press(page, "Clear marks")
    press(page, "Odds")
    message(page).to_contain_text("give the whole answer away")
    expect(cell(page, 1, 3)).to_have_text("")
    press(page, "Show them anyway")
    expect(cell(page, 1, 3)).to_have_text("100")
    cell(page, 1, 3).click()
    message(page).to_contain_text("Solved")


def test_an_explanation_keeps_its_place_and_her_marks(page):
    page.goto("#tentaizu")
    cell(page, 7, 1).click()
    press(page, "Explain")
    slider = page.get_by_role("slider")
    for position in range(1, int(slider.get_attribute("max"))):
        slider.fill(str(position))
        step, steps = page.locator("#tentaizu-replay .counter").inner_text().split(" / ")
        message(page).to_contain_text(f"Step {step} of {steps}:")

    slider.fill("3")
    cell(page, 1, 2).click()
    for key in ("u", "Control+z"):
        page.keyboard.press(key)
    message(page).to_contain_text("Step 3 of")
    press(page, "Back to my game")
    stars(page).to_have_count(1)
    press(page, "Explain")
    message(page).to_contain_text("Step 3 of")


def test_marking_a_cell_does_not_end_the_making_of_a_puzzle(page):
    page.goto("#tentaizu")
    release = hold(page, "tentaizu/generate")
    fill(page, "Rows", 5)
    choose(page, "Grade", "easy")
    press(page, "New puzzle")
    cell(page, 1, 2).click()
    release()
    side_message(page).to_contain_text("ready")
    stars(page).to_have_count(1)
    press(page, "Play it")
    title(page).to_have_text("5 × 7, 7 stars")


@on_site
def test_the_browsers_python_takes_turns_and_hears_cancel(page):
    page.goto("#queens")
    fill(page, "N", 32)
    page.keyboard.press("Tab")
    title(page).to_contain_text("32 queens")
    choose(page, "Algorithm", "genetic")
    page.get_by_role("spinbutton", name="Population").fill("1000")  # It would take minutes.
    press(page, "Search")
    page.get_by_role("tab", name="Tentaizu").click()
    press(page, "Hint")
    message(page).to_contain_text("Look at the 0 at r3c5")
    page.get_by_role("tab", name="Queens").click()
    press(page, "Cancel")
    page.get_by_role("tab", name="Tentaizu").click()
    choose(page, "Grade", "hard")
    press(page, "New puzzle")
    message(page).to_contain_text("A new hard puzzle")
    press(page, "Explain")
    scrub_to_end(page)
    message(page).to_contain_text("Solved in")

    page.get_by_text("Paste a puzzle").click()
    page.get_by_role("textbox", name="A grid").fill(".,1,.,1,.")
    press(page, "Load")
    title(page).to_have_text("1 × 5, any number of stars")
    press(page, "Odds")
    expect(cell(page, 1, 3)).to_have_text("50")
    page.get_by_text("Print a book").click()
    expect(page.get_by_text("backtrail tentaizu book")).to_be_visible()
    expect(page.get_by_role("button", name="Download PDF")).to_be_hidden()
