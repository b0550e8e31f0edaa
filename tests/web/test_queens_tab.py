"""The Queens tab, in a real browser. Any console error fails the test."""

import pytest
from playwright.sync_api import expect

from tests.web.driving import cell, expect_refusal, hold, message, press, scrub_to_end, title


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


def test_an_early_request_does_not_lose_the_list_of_algorithms(page):
    release = hold(page, "queens/algorithms")
    page.goto("/#queens")
    page.get_by_role("textbox", name="State").fill("1111")
    press(page, "Set")
    title(page).to_have_text("4 queens, 6 attacking pairs")
    release()
    page.get_by_role("combobox", name="Algorithm").select_option("beam")
    expect(page.get_by_role("spinbutton", name="Width")).to_be_visible()


def test_a_quick_complete_works_on_the_board_just_set(page):
    page.goto("/#queens")
    title(page).to_have_text("8 queens, 17 attacking pairs")
    release = hold(page, "queens/attacks")
    page.get_by_role("textbox", name="State").fill("111")
    press(page, "Set")
    press(page, "Complete")
    release()
    message(page).to_contain_text("N=3 has no solution")


def test_a_bad_state_leaves_the_replay_open(page, problems):
    page.goto("/#queens")
    page.get_by_role("combobox", name="Algorithm").select_option("backtracking")
    press(page, "Search")
    scrub_to_end(page)
    page.get_by_role("textbox", name="State").fill("99")
    press(page, "Set")
    message(page).to_have_attribute("data-tone", "bad")
    expect(page.get_by_role("slider")).to_be_visible()
    expect_refusal(problems)
