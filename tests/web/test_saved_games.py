"""No game is lost: to another tab, a link, an Undo or an upgrade. In a real browser."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.web.driving import cell, message, on_both, press, resize, stars, title

pytestmark = pytest.mark.slow

# The whole of the browser's local storage, after some play on the page with storage 1.
STORAGE_1 = json.loads((Path(__file__).parent / "local_storage_1.json").read_text(encoding="utf-8"))
STORAGE_2 = json.loads((Path(__file__).parent / "storage_2.json").read_text(encoding="utf-8"))
FRIENDS_LINK = "#tentaizu/v1/b1b1b-bbbbb/2"
BLANKS = [(2, column) for column in range(1, 8)] + [(6, 1), (6, 2)]
SYMBOLS = {"blank": ".", "no star here": "?", "star": "*", "marked empty": "x"}


def games(page):
    return page.get_by_role("list", name="Your games").get_by_role("listitem")


def mark(page, cells):
    for row, column in cells:
        cell(page, row, column).click()


def board_on_show(page):
    """The board in the form in which it was saved, read from what a screen reader is told."""
    labels = page.locator("#tentaizu-board [role=row]").evaluate_all(
        "rows => rows.map(row => [...row.children].map(cell => cell.ariaLabel.split(': ')[1]))"
    )
    names = [[label.split(",")[0] for label in row] for row in labels]
    total = page.locator("#tentaizu-title").inner_text().split()[3]
    return {
        "rows": ["".join(SYMBOLS.get(name, name[-1]) for name in row) for row in names],
        "total": None if total == "any" else int(total),
    }


def test_two_tabs_keep_their_own_games(page):
    page.goto("#tentaizu")
    mark(page, BLANKS[:5])
    other = page.context.new_page()
    other.goto(FRIENDS_LINK)
    mark(page, BLANKS[5:])
    mark(other, [(2, 1)])
    for tab, name, count in [(page, "7 × 7, 10 stars", 9), (other, "2 × 5, 2 stars", 1)]:
        tab.reload()
        title(tab).to_have_text(name)
        stars(tab).to_have_count(count)


def test_two_tabs_on_one_game_add_up_their_moves(page):
    page.goto("#tentaizu")
    other = page.context.new_page()
    other.goto("#tentaizu")
    for count, tab in enumerate([page, other, page], 1):
        mark(tab, [BLANKS[count]])
        stars(page).to_have_count(count)
        stars(other).to_have_count(count)


def test_a_link_opens_beside_the_game_and_each_has_its_own_history(page):
    page.goto("#tentaizu")
    mark(page, BLANKS[:2])
    page.goto(FRIENDS_LINK)
    message(page).to_contain_text("Your games")
    mark(page, [(2, 1)])
    for _ in range(3):
        page.keyboard.press("Control+z")
    title(page).to_have_text("2 × 5, 2 stars")
    stars(page).to_have_count(0)
    page.reload()
    press(page, "Redo")
    stars(page).to_have_count(1)

    games(page).last.get_by_role("button").first.click()
    press(page, "Undo")
    stars(page).to_have_count(1)
    page.keyboard.press("Control+Shift+z")
    stars(page).to_have_count(2)
    expect(games(page)).to_have_count(2)


def test_a_removed_game_can_be_brought_back(page):
    page.goto(FRIENDS_LINK)
    mark(page, [(2, 1)])
    press(page, "Remove 2 × 5, 2 stars")
    title(page).to_have_text("7 × 7, 10 stars")
    press(page, "Bring it back")
    page.reload()
    stars(page).to_have_count(1)


def test_a_link_carries_the_marks_if_she_wishes(page):
    page.goto(FRIENDS_LINK)
    mark(page, [(2, 1), (2, 2), (2, 2)])
    page.get_by_text("Share", exact=True).click()
    page.get_by_label("With my marks").check()
    link = page.get_by_role("textbox", name="Link to").input_value()
    mark(page, [(2, 5)])
    page.goto(link)
    stars(page).to_have_count(1)
    assert board_on_show(page)["rows"] == [".1.1.", "*x..."]
    expect(games(page)).to_have_count(3)  # Her later marks are still in a game of their own.


def test_a_link_may_end_a_sentence(page):
    for width, ending in enumerate([".", ")", ").", "%E2%80%9D", "/"], 1):
        page.goto(f"#tentaizu/v1/{'b' * width}/1{ending}")
        title(page).to_have_text(f"1 × {width}, 1 star")


def test_storage_1_opens_whole(page):
    page.goto("#tentaizu")
    page.evaluate(
        "saved => { localStorage.clear(); Object.assign(localStorage, saved); }", STORAGE_1
    )
    page.reload()
    expect(games(page)).to_have_count(3)
    page.reload()  # Nothing may be taken over twice.
    saved = json.loads(STORAGE_1["backtrail.tentaizu"])["value"]
    expect(games(page)).to_have_count(3)
    assert board_on_show(page) == saved["board"]

    found = []
    undo = page.get_by_role("button", name="Undo")
    for index in range(3):  # A game that is opened comes to the top of the list.
        games(page).nth(index).get_by_role("button").first.click()
        page.get_by_text("Type hints").click()  # Only here does Undo take back hints too.
        found.append(board_on_show(page))
        while undo.is_enabled():
            undo.click()
            found.append(board_on_show(page))
    assert found[::-1] == [*saved["earlier"], saved["board"]]

    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    page.get_by_role("tab", name="Queens").click()
    expect(cell(page, 1, 1)).to_have_accessible_name("Row 1, column 1: queen, fixed")
    expect(cell(page, 5, 2)).to_have_accessible_name("Row 5, column 2: empty, blocked")
    page.get_by_role("tab", name="Jigsaw").click()
    expect(page.get_by_role("radio", name="From pixels")).to_be_checked()


@pytest.mark.parametrize(
    "fault",
    [
        "Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError'); }",
        "Object.defineProperty(window, 'localStorage', { get() { throw new DOMException(); } })",
    ],
    ids=["full", "forbidden"],
)
@pytest.mark.parametrize("page", [{}], indirect=True, ids=["own window"])
def test_storage_that_fails_is_mentioned_and_play_goes_on(page, fault):
    page.add_init_script(fault)
    page.goto("#tentaizu")
    mark(page, BLANKS[:2])
    press(page, "Undo")
    stars(page).to_have_count(1)
    expect(page.get_by_role("alert")).to_contain_text("would not save")


@on_both
def test_storage_2_opens_whole(page):
    page.goto("#tentaizu")
    expect(games(page)).to_have_count(1)
    page.evaluate(
        """saved => Object.keys(saved).forEach(area => {
            window[area].clear();
            Object.assign(window[area], saved[area]);
        })""",
        STORAGE_2,
    )
    page.reload()
    values = {key: json.loads(text)["value"] for key, text in STORAGE_2["localStorage"].items()}
    saved = [value for key, value in values.items() if "tentaizu-game" in key]
    expect(games(page)).to_have_count(3)
    expect(page.get_by_role("radio", name="Type hints")).to_be_checked()
    for game in saved:
        games(page).filter(has_text=game["origin"]).get_by_role("button").first.click()
        history = game["history"]
        assert board_on_show(page) == history["now"]
        for _ in history["later"]:
            press(page, "Redo")
        for board in reversed([*history["earlier"], history["now"], *history["later"]]):
            assert board_on_show(page) == board
            page.keyboard.press("Control+z")

    page.get_by_role("tab", name="Queens").click()
    queens = values["backtrail.queens"]
    press(page, "Redo")
    expect(page.get_by_role("gridcell", name="blocked")).to_have_count(2)
    for board in [queens, *reversed(queens["earlier"])]:
        press(page, "Undo")
        state = "".join(str(row + 1) for row in board["rows"])
        expect(page.locator("#queens-state")).to_have_text(f"State {state}")
        expect(page.get_by_role("gridcell", name="fixed")).to_have_count(len(board["fixed"]))
    page.get_by_role("tab", name="Jigsaw").click()
    expect(page.get_by_role("radio", name="Cardboard")).to_be_checked()


@on_both
def test_a_double_click_acts_once_and_every_removal_can_be_undone(page):
    resize(page, 360, 640)
    page.goto(FRIENDS_LINK)
    mark(page, [(2, 1)])
    page.get_by_role("button", name="New puzzle").dblclick(delay=150)
    message(page).to_contain_text("A new medium puzzle")
    stars(page).to_have_count(0)
    expect(games(page)).to_have_count(3)

    removers = page.get_by_role("button", name="Remove ")
    removers.first.dblclick(delay=50)
    expect(games(page)).to_have_count(2)
    removers.first.click()
    removers.first.click()
    page.reload()
    page.get_by_text("Removed games").click()
    removed = page.get_by_role("list", name="Removed games").get_by_role("button")
    expect(removed).to_have_count(3)
    removed.filter(has_text="2 × 5").click()
    stars(page).to_have_count(1)
    expect(removed).to_have_count(2)


def test_full_storage_gives_up_a_removed_game_rather_than_a_move(page):
    page.goto(FRIENDS_LINK)
    press(page, "Remove 2 × 5, 2 stars")
    page.evaluate(
        """() => {
            for (let size = 2 ** 23, key = 0; size >= 1; key++) {
                try { localStorage.setItem(key, "x".repeat(size)); } catch { size /= 2; }
            }
        }"""
    )
    mark(page, BLANKS[:1])
    page.reload()
    stars(page).to_have_count(1)


@on_both
def test_undo_in_play_takes_back_only_moves(page):
    page.goto("#tentaizu")
    press(page, "Blank board")
    for key in ["1", "ArrowRight", "2"]:
        page.keyboard.press(key)
    page.get_by_text("Play", exact=True).click()
    mark(page, [(2, 1)])
    for key in ["Control+z", "Control+z", "u"]:
        page.keyboard.press(key)
    assert board_on_show(page)["rows"][:2] == ["12.....", "......."]
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()

    page.get_by_text("Type hints").click()
    press(page, "Undo")
    page.get_by_text("Play", exact=True).click()
    page.keyboard.press("Control+y")
    assert board_on_show(page)["rows"][0] == "1......"


@on_both
def test_a_puzzle_that_was_played_opens_clean_and_her_game_is_offered(page):
    page.goto(FRIENDS_LINK)
    mark(page, [(2, 1)])
    page.get_by_text("Share", exact=True).click()
    link = page.get_by_role("textbox", name="Link to").input_value()
    page.get_by_text("Paste a puzzle").click()

    def paste(text):
        page.get_by_role("textbox", name="A grid").fill(text)
        press(page, "Load")

    for bring in (
        lambda: page.goto(link),
        lambda: paste(f"Try this one: <{link}>."),
        lambda: paste("stars: 2\n.1.1.\n....."),
    ):
        bring()
        message(page).to_contain_text("played this puzzle before")
        stars(page).to_have_count(0)
        press(page, "Open my saved game")
        stars(page).to_have_count(1)
    expect(games(page)).to_have_count(3)
