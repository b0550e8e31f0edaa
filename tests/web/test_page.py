"""What the tabs share, in a real browser. Any console error fails the test."""

import pytest
from playwright.sync_api import expect

from tests.web.driving import (
    assert_accessible,
    cell,
    choose,
    message,
    on_both,
    press,
    resize,
    title,
)

pytestmark = pytest.mark.slow


def test_the_keyboard_alone_reaches_the_board_and_the_tabs(page):
    page.goto("#tentaizu")
    expect(cell(page, 1, 1)).to_be_visible()
    for key in ["Tab"] * 5 + ["ArrowRight", "Space", "ArrowDown", "x"]:
        page.keyboard.press(key)
    expect(cell(page, 1, 2)).to_have_accessible_name("Row 1, column 2: star")
    expect(cell(page, 2, 2)).to_have_accessible_name("Row 2, column 2: marked empty")
    for key in ["Shift+Tab"] * 5 + ["ArrowRight"]:
        page.keyboard.press(key)
    title(page).to_have_text("8 queens, 17 attacking pairs")


def test_every_tab_fits_a_phone(page):
    page.set_viewport_size({"width": 320, "height": 640})
    for tab in ("tentaizu", "queens", "jigsaw", "course"):
        page.goto(f"#{tab}")
        expect(page.locator(f"#{tab}-panel :is(.cell, .editor)").last).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, tab


def test_the_theme_follows_the_system_until_it_is_chosen(page):
    page.emulate_media(color_scheme="dark")
    page.goto("#tentaizu")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    press(page, "Dark theme")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "light")


def test_a_replay_pauses_when_its_tab_is_left(page):
    page.goto("#jigsaw")
    choose(page, "Speed", "0.1")
    press(page, "Play")
    page.get_by_role("tab", name="Queens").click()
    expect(page.locator("#picks-replay .primary")).to_have_attribute("aria-label", "Play")


def test_going_back_to_another_tab_takes_the_focus_along(page):
    page.goto("#tentaizu")
    page.get_by_role("tab", name="Queens").click()
    cell(page, 1, 1).focus()
    page.go_back()
    expect(page.get_by_role("tab", name="Tentaizu")).to_be_focused()


def test_each_stop_of_the_tab_key_does_something(page):
    resize(page, 360, 640)
    page.goto("#queens")
    title(page).to_have_text("8 queens, 17 attacking pairs")
    page.get_by_role("radio", name="Move").focus()
    stops = []
    for _ in range(5):
        page.keyboard.press("Tab")
        stops.append(page.locator(":focus").evaluate("n => n.ariaLabel || n.name || n.innerText"))
    assert stops == [
        "Row 1, column 1: empty",
        "Complete",
        "Table of moves",
        "1–2: r4c1 and r3c2, on a diagonal",
        "algorithm",
    ]


@on_both
def test_axe_finds_nothing_on_any_tab(page, fetched_runtime):
    page.goto("#tentaizu")
    press(page, "Hint")
    message(page).to_contain_text("Look at")
    assert_accessible(page)
    press(page, "Dark theme")
    for summary in page.locator("aside details:not([open]) > summary:visible").element_handles():
        summary.click()
    press(page, "Odds")
    press(page, "Show them anyway")
    message(page).to_contain_text("chance of a star")
    assert_accessible(page)
    press(page, "Show the tree")
    expect(page.get_by_role("tree")).to_be_visible()
    assert_accessible(page)
    press(page, "Close")

    page.get_by_role("tab", name="Queens").click()
    press(page, "Table of moves")
    message(page).to_contain_text("best moves")
    assert_accessible(page)
    press(page, "How to play")
    expect(page.get_by_role("dialog")).to_contain_text("The goal is")
    assert_accessible(page)
    press(page, "Close")

    press(page, "Dark theme")
    page.get_by_role("tab", name="Jigsaw").click()
    message(page).to_contain_text("pieces joined")
    for kind in ("Random picks", "Cardboard", "From pixels"):
        page.locator("#jigsaw-mode").get_by_text(kind).click()
        assert_accessible(page)
