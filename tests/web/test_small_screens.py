"""A result appears where the user is looking, on a phone and on a low laptop screen."""

import pytest
from playwright.sync_api import expect

from tests.web.driving import (
    cell,
    choose,
    fill,
    message,
    on_both,
    press,
    scrub_to_end,
    side_message,
    title,
)

pytestmark = pytest.mark.slow


@pytest.fixture(
    autouse=True, params=[(360, 640), (844, 390), (1366, 650)], ids=["phone", "sideways", "laptop"]
)
def screen(page, request):
    width, height = request.param
    page.set_viewport_size({"width": width, "height": height})


def assert_in_sight(page, *others):
    """The whole board and the whole message, with no scrolling of the page or within it."""
    status = page.locator(".stage").get_by_role("status")
    for part in (page.get_by_role("grid"), status, *others):
        expect(part).to_be_in_viewport(ratio=0.99)
    assert status.evaluate("node => node.scrollHeight <= node.clientHeight + 1")


@on_both
def test_tentaizus_answers_are_in_sight(page):
    page.goto("#tentaizu")
    press(page, "Hint")
    message(page).to_contain_text("Look at")
    assert_in_sight(page)
    press(page, "Explain")
    page.get_by_role("slider").fill("6")
    assert_in_sight(page, page.get_by_role("button", name="Play", exact=True))
    press(page, "Back to my game")

    press(page, "Odds")
    offer = page.get_by_role("button", name="Show them anyway")
    assert_in_sight(page, offer)
    offer.click()
    expect(cell(page, 1, 2)).to_have_text("100")
    assert cell(page, 1, 2).evaluate("node => parseFloat(getComputedStyle(node).fontSize)") >= 12

    expect(page.get_by_role("button", name="How to play")).to_be_in_viewport()
    press(page, "How to play")
    expect(page.get_by_text("A number counts the stars")).to_be_in_viewport()
    press(page, "Close")

    page.get_by_text("Share", exact=True).click()
    press(page, "Copy link")
    side_message(page).to_be_in_viewport(ratio=0.99)
    press(page, "Blank board")
    page.keyboard.press("1")
    message(page).to_contain_text("More than one")
    assert_in_sight(page)


def test_a_new_board_and_a_replays_verdict_are_in_sight(page):
    page.goto("#queens")
    fill(page, "State", "11111111")
    press(page, "Set")
    title(page).to_have_text("8 queens, 28 attacking pairs")
    assert_in_sight(page)
    choose(page, "Algorithm", "backtracking")
    press(page, "Search")
    assert_in_sight(page, page.get_by_role("button", name="Pause"))
    scrub_to_end(page)
    message(page).to_contain_text("Solved")
    assert_in_sight(page)


def test_an_opened_picture_is_in_sight_and_no_button_covers_it(page):
    page.goto("#jigsaw")
    page.get_by_text("From pixels").click()
    press(page, "Use a sample")
    message(page).to_contain_text("pixels")
    message(page).to_be_in_viewport(ratio=0.99)
    press(page, "Zoom in")  # Now the picture fills its window.
    picture = page.get_by_role("group", name="Tiles").bounding_box()
    button = page.get_by_role("button", name="Zoom out").bounding_box()
    is_beside = button["x"] >= picture["x"] + picture["width"]
    assert is_beside or button["y"] >= picture["y"] + picture["height"]


def test_odds_and_long_messages_move_no_cell(page):
    page.goto(f"#tentaizu/v1/{'-'.join(['b1bbbbbbbbbbbbb'] * 15)}/any")
    message(page).to_contain_text("solution")
    last = cell(page, 15, 15)
    last.scroll_into_view_if_needed()
    place = last.bounding_box()
    page.get_by_role("button", name="Odds").dispatch_event("click")
    expect(last).to_have_text("50")
    assert last.bounding_box() == place
    last.click()
    expect(cell(page, 15, 14)).to_have_text("50")
    assert last.bounding_box() == place

    status = page.locator(".stage").get_by_role("status")
    status.locator("p").evaluate("node => node.append(' And so on.'.repeat(150))")
    page.wait_for_function(
        """() => {
            const bottom = (name) => document.querySelector(name).getBoundingClientRect().bottom;
            return bottom("#tentaizu-status p") <= bottom("#tentaizu-stage");
        }"""
    )
    assert last.bounding_box() == place
