"""The Queens tab, in a real browser. Any console error fails the test."""

import pytest
from playwright.sync_api import expect

from backtrail import queens
from tests.web.driving import (
    cell,
    choose,
    expect_refusal,
    fill,
    hold,
    message,
    on_both,
    press,
    scrub_to_end,
    side_message,
    title,
)

pytestmark = pytest.mark.slow


def set_board(page, state):
    fill(page, "N", len(state.replace(",", "")))
    fill(page, "State", state)
    press(page, "Set")


def watch(page, algorithm):
    """Start a replay, and wait at its first step."""
    if page.get_by_role("button", name="Back to my board").is_visible():
        press(page, "Back to my board")
        message(page).not_to_contain_text("seed")
    choose(page, "Algorithm", algorithm)
    fill(page, "Seed", 1)
    press(page, "Search")
    message(page).to_contain_text(algorithm)
    page.get_by_role("slider").dispatch_event("input")  # It pauses, even at the first step.
    page.get_by_role("slider").press("Home")


def use_tool(page, name, row, column):
    page.get_by_text(name, exact=True).click()
    cell(page, row, column).click()


def state(page):
    return expect(page.locator("#queens-state"))


def squares(page, words):
    return expect(page.get_by_role("gridcell", name=words))


def test_moving_queens_updates_the_pairs_the_lines_and_the_table(page):
    page.goto("#queens")
    expect(page.locator(".attacks path")).to_have_count(17)
    press(page, "Table of moves")
    expect(page.get_by_role("gridcell", name="leaves 12, a best move")).to_have_count(8)
    cell(page, 8, 2).click()
    title(page).to_have_text("8 queens, 12 attacking pairs")
    cell(page, 8, 2).drag_to(cell(page, 3, 2))
    title(page).to_have_text("8 queens, 17 attacking pairs")


@on_both
def test_completing_keeps_fixed_queens_and_avoids_blocked_squares(page):
    page.goto("#queens")
    expect(cell(page, 8, 8)).to_be_visible()
    set_board(page, "1111")
    title(page).to_have_text("4 queens, 6 attacking pairs")
    page.get_by_text("Fix", exact=True).click()
    cell(page, 2, 1).click()
    press(page, "Complete")
    expect(page.locator("#queens-state")).to_have_text("State 2413")
    page.get_by_text("Block", exact=True).click()
    cell(page, 4, 2).click()
    press(page, "Complete")
    message(page).to_contain_text("No solution")


def test_a_search_replays_to_an_honest_end(page):
    page.goto("#queens")
    watch(page, "hill-climbing")
    scrub_to_end(page)
    message(page).to_contain_text("local optimum")
    message(page).to_contain_text("Last step: Move column")


def test_an_early_request_does_not_lose_the_list_of_algorithms(page):
    release = hold(page, "queens/algorithms")
    page.goto("#queens")
    set_board(page, "1111")
    title(page).to_have_text("4 queens, 6 attacking pairs")
    release()
    page.get_by_role("combobox", name="Algorithm").select_option("beam")
    expect(page.get_by_role("spinbutton", name="Width")).to_be_visible()


def test_a_quick_complete_works_on_the_board_just_set(page):
    page.goto("#queens")
    title(page).to_have_text("8 queens, 17 attacking pairs")
    release = hold(page, "queens/attacks")
    set_board(page, "111")
    press(page, "Complete")
    release()
    message(page).to_contain_text("N=3 has no solution")


def test_a_bad_state_leaves_the_replay_open(page, problems):
    page.goto("#queens")
    page.get_by_role("combobox", name="Algorithm").select_option("backtracking")
    press(page, "Search")
    scrub_to_end(page)
    message(page).to_contain_text("Solved")
    page.get_by_role("textbox", name="State").fill("99")
    press(page, "Set")
    side_message(page).to_have_attribute("data-tone", "bad")
    expect(page.get_by_role("slider")).to_be_visible()
    expect_refusal(problems)


def test_a_state_of_the_wrong_length_is_refused_and_the_board_kept(page, problems):
    page.goto("#queens")
    set_board(page, "1111")
    state(page).to_have_text("State 1111")
    use_tool(page, "Fix", 2, 1)
    use_tool(page, "Block", 4, 4)
    fill(page, "State", "12345")
    press(page, "Set")
    side_message(page).to_contain_text("5 digits, but N=4 needs 4")
    expect_refusal(problems)
    set_board(page, "2222")
    state(page).to_have_text("State 2222")
    squares(page, "fixed").to_have_count(1)
    squares(page, "blocked").to_have_count(1)

    set_board(page, "12345")
    message(page).to_contain_text("freed 2 squares")
    cell(page, 1, 1).press("Control+z")
    state(page).to_have_text("State 2222")
    squares(page, "fixed").to_have_count(1)
    expect(page.get_by_label("N", exact=True)).to_have_value("4")


def test_a_replay_changes_her_board_only_when_she_keeps_it(page):
    page.goto("#queens")
    use_tool(page, "Fix", 4, 1)
    watch(page, "hill-climbing")
    press(page, "Step")
    state(page).to_have_text("State 43254313")
    press(page, "Table of moves")
    squares(page, "moving here").to_have_count(56)
    cell(page, 8, 8).click()
    message(page).to_contain_text("This is a replay")

    watch(page, "hill-climbing")
    state(page).to_have_text("State 43254323")
    press(page, "Back to my board")
    squares(page, "fixed").to_have_count(1)

    watch(page, "hill-climbing")
    press(page, "Step")
    press(page, "Keep this board")
    squares(page, "fixed").to_have_count(1)
    page.reload()
    state(page).to_have_text("State 43254313")
    press(page, "Undo")
    state(page).to_have_text("State 43254323")


def test_complete_leaves_her_own_solution_alone(page):
    page.goto("#queens")
    for solution in ("2413", "3142"):  # The solver would find only one of them.
        set_board(page, solution)
        press(page, "Complete")
        message(page).to_contain_text("a solution already")
        state(page).to_have_text(f"State {solution}")


def test_each_browser_tab_keeps_its_own_queens(page):
    page.goto("#queens")
    cell(page, 8, 1).click()
    other = page.context.new_page()
    other.goto("#queens")
    cell(other, 8, 2).click()
    state(other).to_have_text("State 88254323")
    page.reload()
    state(page).to_have_text("State 83254323")


def test_every_pair_is_listed_and_has_a_line_of_its_own(page):
    page.goto("#queens")
    pairs = page.get_by_role("toolbar", name="Attacking pairs").get_by_role("button")
    expect(pairs).to_have_count(17)
    page.get_by_role("button", name="r3c2 and r3c8, in a row").hover()
    expect(page.locator(".attacks .pointed")).to_have_count(1)
    # It bows round the queen at r3c6, where a straight line would lie on two others.
    assert page.locator(".attacks .pointed").evaluate("path => path.getBBox().height") > 0.2


def test_the_table_boxes_only_moves_that_are_allowed_and_help(page):
    page.goto("#queens")
    press(page, "Table of moves")
    use_tool(page, "Block", 8, 2)
    squares(page, "a best move").to_have_count(7)
    press(page, "Free all squares")
    set_board(page, "83742516")  # The textbook's local minimum.
    message(page).to_contain_text("local optimum")
    squares(page, "a best move").to_have_count(0)


def test_backtracking_tells_a_refusal_from_a_take_back(page):
    page.goto("#queens")
    set_board(page, "1111")
    watch(page, "backtracking")
    page.get_by_role("slider").fill("2")
    title(page).to_have_text("1 of 4 queens placed")
    state(page).to_have_text("State 1···")
    expect(cell(page, 1, 2)).to_have_accessible_name("Row 1, column 2: empty, refused")
    expect(cell(page, 1, 1)).to_have_accessible_name(
        "Row 1, column 1: queen, attacks the refused square"
    )
    page.get_by_role("slider").fill("9")
    expect(cell(page, 3, 2)).to_have_accessible_name("Row 3, column 2: empty, taken back")
    expect(page.get_by_role("option", name="1 in 10 s")).to_have_count(1)


def test_a_long_replay_says_at_once_that_it_skips_and_can_show_every_step(page):
    page.goto("#queens")
    set_board(page, "1" * 14)
    watch(page, "backtracking")
    message(page).to_contain_text("one step in 10 is shown")
    press(page, "Step")
    expect(page.locator("#queens-replay .counter")).to_contain_text("10 / ")
    press(page, "Show every step from here")
    message(page).not_to_contain_text("one step in")
    page.get_by_role("slider").fill("1")
    expect(page.locator("#queens-replay .counter")).to_contain_text("11 / ")


def test_options_outlast_a_change_of_algorithm(page):
    page.goto("#queens")
    restarts = page.get_by_role("spinbutton", name="Restarts")
    restarts.fill("30")
    watch(page, "beam")  # It takes no restarts, and would refuse them.
    choose(page, "Algorithm", "first-choice")
    expect(restarts).to_have_value("30")


@on_both
def test_the_untouched_form_gives_what_the_library_does(page):
    page.goto("#queens")
    set_board(page, "12345")
    state(page).to_have_text("State 12345")
    for algorithm in queens.ALGORITHMS:
        result = queens.search("12345", algorithm, seed=1)
        watch(page, algorithm)
        scrub_to_end(page)
        expect(page.locator("#queens-replay .counter")).to_contain_text(f"/ {result.steps:,}")
        message(page).to_contain_text(result.text)


def test_a_box_that_she_has_unticked_stays_so(page):
    page.goto("#queens")
    set_board(page, "1111")
    choose(page, "Algorithm", "greedy")
    page.get_by_role("checkbox", name="Graph search").uncheck()
    watch(page, "a-star")
    scrub_to_end(page)
    message(page).to_contain_text(queens.search("1111", "a-star", 1, graph_search=False).text)
    title(page).to_have_text("4 queens, 0 attacking pairs")


@on_both
def test_the_board_on_show_is_hers_however_late_an_answer_is(page):
    page.goto("#queens")
    title(page).to_have_text("8 queens, 17 attacking pairs")
    release = hold(page, "queens/search")
    choose(page, "Algorithm", "hill-climbing")
    press(page, "Search")
    cell(page, 8, 1).click()
    release()
    side_message(page).to_contain_text("earlier board is ready")
    state(page).to_have_text("State 83254323")
    press(page, "Watch it")
    page.get_by_role("slider").press("Home")
    state(page).to_have_text("State 43254323")
    press(page, "Back to my board")

    hold(page, "queens/attacks")
    cell(page, 8, 2).click()
    state(page).to_have_text("State 88254323")
    title(page).to_have_text("8 queens")


def test_with_the_server_gone_she_sees_the_board_that_is_stored(page, problems):
    page.goto("#queens")
    title(page).to_have_text("8 queens, 17 attacking pairs")
    page.route("**/api/**", lambda request: request.abort())
    cell(page, 8, 1).click()
    message(page).to_contain_text("still running?")
    state(page).to_have_text("State 83254323")
    problems[:] = [each for each in problems if "ERR_FAILED" not in each]


@on_both
def test_a_playing_replay_keeps_its_table_and_takes_clicks(page):
    page.goto("#queens")
    fill(page, "N", 14)
    page.keyboard.press("Tab")  # A new N is enough.
    title(page).to_contain_text("14 queens")
    press(page, "Table of moves")
    watch(page, "annealing")
    squares(page, "moving here").to_have_count(14 * 13)
    choose(page, "Speed", "30")
    press(page, "Play")
    looks = page.evaluate(
        """async () => {
            const [board, looks] = [document.getElementById("queens-board"), new Set()];
            for (let frame = 0; frame < 20; frame++) {
                await new Promise(requestAnimationFrame);
                const { top, width } = board.getBoundingClientRect();
                looks.add(`${top} ${width} ${board.querySelectorAll(".cell:empty").length}`);
            }
            return [...looks];
        }"""
    )
    assert len(looks) == 1

    watch(page, "backtracking")
    press(page, "Play")
    page.get_by_role("button", name="Show every step from here").click(delay=200)
    message(page).not_to_contain_text("one step in")


def test_a_large_boards_numbers_stay_in_sight(page):
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto("#queens")
    set_board(page, ",".join("1" * 32))
    title(page).to_contain_text("32 queens")
    for row, column in [(32, 1), (1, 32), (16, 16)]:
        cell(page, row, column).scroll_into_view_if_needed()
        for ruler, number in [("across", column), ("down", row)]:
            label = page.locator(f"#queens-board .{ruler} span").nth(number - 1)
            expect(label).to_be_in_viewport(ratio=0.9)
