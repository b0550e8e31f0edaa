"""The Jigsaw tab, in a real browser. Any console error fails the test."""

import io
import re
import zipfile

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.web.driving import (
    assert_accessible,
    choose,
    drop,
    expect_refusal,
    fill,
    hold,
    message,
    on_both,
    on_site,
    press,
    scrub_to_end,
    side_message,
    title,
)
from tests.web.pictures import (
    COLUMNS,
    PHOTO,
    ROWS,
    SIDE,
    assert_shows_and_downloads,
    png,
    seen,
    upload,
)

pytestmark = pytest.mark.slow


def open_files(page, files):
    page.goto("#jigsaw")
    page.get_by_text("From pixels").click()
    upload(page, "#picture-file", files)


def view(page, name):
    page.locator("#picture-view").get_by_text(name).click()


def solve(page, button="Solve"):
    with page.expect_response("**/jigsaw/solve?*"):
        press(page, button)
    expect(page.get_by_role("img", name="solved")).to_be_visible()
    scrub_to_end(page)


@pytest.fixture
def solved(page):
    """The page, with PHOTO scrambled and solved."""
    open_files(page, {"<b>.png": png(PHOTO)})
    title(page).to_have_text("<b>.png")
    fill(page, "Size in pixels", SIDE)
    press(page, "Scramble")
    message(page).to_contain_text("20 tiles")
    solve(page)
    message(page).to_contain_text("This is the original picture.")
    return page


def middle(page, row, column):
    box = page.locator("#picture canvas").bounding_box()
    across, down = (column + 0.5) / COLUMNS, (row + 0.5) / ROWS
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def tile(pixels, row, column):
    return pixels[row * SIDE :, column * SIDE :][:SIDE, :SIDE]


def with_swapped(pixels, one, other):
    result = pixels.copy()
    tile(result, *one)[:], tile(result, *other)[:] = tile(pixels, *other), tile(pixels, *one)
    return result


@on_both
def test_random_picks_fill_the_order_table_and_name_their_seed(page):
    page.goto("#jigsaw")
    fill(page, "Rows", 3)
    press(page, "Assemble")
    title(page).to_have_text("3 × 10 pieces")
    scrub_to_end(page)
    message(page).to_contain_text("30 pieces joined")
    order = page.get_by_role("gridcell").all_inner_texts()
    assert sorted(map(int, order)) == [*range(1, 31)]

    fill(page, "Seed", re.search(r"Seed (\d+)", page.get_by_role("status").inner_text())[1])
    press(page, "Assemble")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    scrub_to_end(page)
    assert page.get_by_role("gridcell").all_inner_texts() == order


def test_tiles_are_swapped_and_turned_by_mouse_and_keyboard(solved):
    page = solved
    page.mouse.click(*middle(page, 0, 0))
    page.mouse.click(*middle(page, 2, 3))
    page.mouse.move(*middle(page, 3, 4))
    page.mouse.down()
    page.mouse.move(*middle(page, 1, 1), steps=3)
    page.mouse.up()
    for key in ["ArrowRight", "Space", "ArrowUp", "Space", "t"]:
        page.keyboard.press(key)
    expected = PHOTO
    for pair in [((0, 0), (2, 3)), ((3, 4), (1, 1)), ((1, 2), (0, 2))]:
        expected = with_swapped(expected, *pair)
    tile(expected, 0, 2)[:] = np.rot90(tile(expected, 0, 2), -1).copy()
    message(page).to_contain_text("not the original picture: 6 tiles differ")
    assert_shows_and_downloads(page, expected)

    expect(page.locator(".differing .ink")).to_have_attribute("d", re.compile("^M0 0h50v50"))
    assert page.locator(".differing .ink").get_attribute("d").count("Z") == 6

    assert_accessible(page)
    dashes = expect(page.locator(".doubtful"))
    dashes.to_have_count(1)
    press(page, "Dashes")
    dashes.to_have_count(0)
    for _ in range(4):
        page.keyboard.press("Control+z")
    message(page).to_contain_text("This is the original picture.")


@pytest.mark.parametrize("page", [{"has_touch": True}], indirect=True, ids=["touch"])
def test_a_zoomed_and_turned_picture_is_edited_by_touch(solved):
    page = solved
    for turns in (1, 2):
        with page.expect_response("**/jigsaw/solve?*"):
            press(page, "Turn all")
        message(page).to_contain_text(f"in {(ROWS, COLUMNS)[turns % 2]} rows")
        assert_shows_and_downloads(page, np.rot90(PHOTO, -turns))
    message(page).to_contain_text("the original picture, but turned")

    width = page.locator("#picture canvas").bounding_box()["width"]
    press(page, "Zoom in")
    assert page.locator("#picture canvas").bounding_box()["width"] > 1.4 * width
    for cell in [(1, 1), (2, 3)]:
        page.touchscreen.tap(*middle(page, *cell))
    assert_shows_and_downloads(page, with_swapped(np.rot90(PHOTO, 2), (1, 1), (2, 3)))


def test_solving_again_moves_all_but_the_pinned_tiles(solved):
    page = solved
    for cell in [(0, 0), (3, 4), (1, 1), (2, 2)]:
        page.mouse.click(*middle(page, *cell))
    for cell in [(0, 0), (3, 4)]:
        page.mouse.click(*middle(page, *cell))
        press(page, "Pin tile")
    message(page).to_contain_text("4 tiles differ")
    press(page, "Solve again")
    message(page).not_to_contain_text("4 tiles differ")
    result = seen(page)
    assert np.array_equal(tile(result, 0, 0), tile(PHOTO, 3, 4))
    assert np.array_equal(tile(result, 3, 4), tile(PHOTO, 0, 0))
    expect(page.locator(".pinned")).to_have_count(1)


def test_the_opened_picture_is_kept_and_the_next_file_starts_afresh(solved):
    page = solved
    for cell in [(0, 0), (3, 4)]:
        page.mouse.click(*middle(page, *cell))
    view(page, "Opened")
    assert_shows_and_downloads(page, PHOTO)

    choose(page, "Turned", "yes")
    upload(page, "#picture-file", {"next.png": png(PHOTO[::-1])})
    title(page).to_have_text("next.png")
    expect(page.get_by_label("Size in pixels")).to_have_value("")
    expect(page.get_by_role("combobox", name="Turned")).to_have_value("")
    press(page, "Undo")
    assert_shows_and_downloads(page, with_swapped(PHOTO, (0, 0), (3, 4)))


def test_a_solve_goes_on_behind_another_kind_of_jigsaw(page):
    open_files(page, {"puzzle.png": png(with_swapped(PHOTO, (0, 0), (2, 3)))})
    fill(page, "Size in pixels", SIDE)
    release = hold(page, "jigsaw/solve")
    press(page, "Solve")
    page.locator("#jigsaw-mode").get_by_text("Random picks").click()
    release()
    expect(page.locator("#picture-status")).to_contain_text("Placed 20 tiles")
    title(page).to_have_text("10 × 10 pieces")
    page.get_by_text("From pixels").click()
    assert_shows_and_downloads(page, PHOTO)


def test_the_grid_is_shown_and_can_be_corrected(page):
    margin = [(13, 9), (21, 4), (0, 0)]
    open_files(page, {"framed.png": png(np.pad(with_swapped(PHOTO, (0, 1), (2, 3)), margin))})
    fill(page, "Size in pixels", 70)
    solve(page)
    view(page, "Grid")
    expect(page.get_by_role("spinbutton", name="Rows")).to_have_value("3")
    right = {"Rows": ROWS, "Columns": COLUMNS, "Top": 13, "Left": 21, "Height": 200, "Width": 250}
    for name, value in right.items():
        fill(page, name, value)
    expect(page.locator(".grid-lines .ink")).to_have_attribute("d", re.compile("^M21,13L71,13"))
    solve(page, "Solve with this grid")
    assert_shows_and_downloads(page, np.pad(PHOTO, margin))
    with page.expect_download() as download:
        press(page, "Download cropped")
    with Image.open(download.value.path()) as file:
        assert np.array_equal(file, PHOTO)


def test_loose_tiles_come_as_files_or_a_zip_and_are_placed_by_a_reference(page):
    cells = np.random.default_rng(1).permutation([*np.ndindex(ROWS, COLUMNS)])
    files = {f"{number}.png": png(tile(PHOTO, *cell)) for number, cell in enumerate(cells)}
    with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
        for name in list(files)[:12]:
            archive.writestr(name, files[name])
    open_files(page, {"tiles.zip": zipped.getvalue()})
    message(page).to_contain_text("12 loose tiles")
    upload(page, "#picture-file", files)
    message(page).to_contain_text("20 loose tiles")
    upload(page, "#picture-reference", {"lid.png": png(PHOTO[::2, ::2])})
    solve(page)
    message(page).to_contain_text("The reference placed the tiles")
    for cell in [(0, 0), (1, 4)]:
        page.mouse.click(*middle(page, *cell))
    assert_shows_and_downloads(page, with_swapped(PHOTO, (0, 0), (1, 4)))
    message(page).to_contain_text("Dashes mark")
    message(page).not_to_have_attribute("data-tone", "good")


def test_a_turned_tile_and_the_whole_are_mirrored(page):
    open_files(page, {"photo.png": png(PHOTO)})
    fill(page, "Size in pixels", SIDE)
    page.get_by_label("Some are mirrored").check()
    solve(page)
    expected = seen(page).copy()
    page.mouse.click(*middle(page, 1, 1))
    for name in ("Turn tile", "Mirror tile", "Mirror all"):
        press(page, name)
    tile(expected, 1, 1)[:] = np.rot90(tile(expected, 1, 1), -1)[:, ::-1].copy()
    assert_shows_and_downloads(page, expected[:, ::-1])


def test_an_icon_is_enlarged_and_makes_a_puzzle(page):
    open_files(page, {"icon.png": png(PHOTO[::10, ::10][:16, :16])})
    press(page, "Scramble")
    assert page.get_by_role("img", name="icon.png, scrambled").bounding_box()["width"] > 300
    solve(page)
    message(page).to_contain_text("16 tiles of 4×4")


def test_a_dropped_file_that_is_no_picture_is_named(page, problems):
    page.goto("#jigsaw")
    message(page).to_contain_text("pieces joined")
    drop(page, {"notes.txt": b"words"})
    press(page, "A picture, or its square tiles")
    message(page).to_contain_text("notes.txt is not a picture")
    expect_refusal(problems)


def test_a_file_over_the_limit_is_named(page, problems, tmp_path):
    with (tmp_path / "huge.png").open("wb") as file:
        file.truncate(70 * 2**20)
    page.goto("#jigsaw")
    page.get_by_text("From pixels").click()
    page.locator("#picture-file").set_input_files(tmp_path / "huge.png")
    message(page).to_contain_text("huge.png is over the page's limit of 64 MB")
    expect_refusal(problems, 413)


def test_a_click_after_turn_chooses_and_swaps_nothing(solved):
    page = solved
    expected = PHOTO.copy()
    for cell, turns in [((0, 0), 2), ((2, 3), 1)]:
        page.mouse.click(*middle(page, *cell))
        for _ in range(turns):
            press(page, "Turn tile")
        tile(expected, *cell)[:] = np.rot90(tile(PHOTO, *cell), -turns)
    assert_shows_and_downloads(page, expected)


def test_a_refused_file_leaves_the_solve_running(page, problems):
    open_files(page, {"puzzle.png": png(with_swapped(PHOTO, (0, 0), (2, 3))), "Thumbs.db": b"?"})
    message(page).to_contain_text("The picture is")
    fill(page, "Size in pixels", SIDE)
    release = hold(page, "jigsaw/solve")
    press(page, "Solve")
    drop(page, {"notes.txt": b"words"})
    side_message(page).to_contain_text("notes.txt is not a picture")
    release()
    message(page).to_contain_text("Placed 20 tiles")
    expect_refusal(problems)


def test_files_dropped_on_the_opening_screen_go_where_she_says(page):
    page.goto("#jigsaw")
    message(page).to_contain_text("pieces joined")
    hold(page, "jigsaw/pieces")
    drop(page, {"scan.png": png(PHOTO[:20, :20])})
    with page.expect_request("**/jigsaw/pieces?*"):
        press(page, "Cardboard pieces")
    expect(page.get_by_role("radio", name="Cardboard")).to_be_checked()


@on_site
def test_a_static_site_names_the_command_for_pictures(page):
    page.goto("#jigsaw")
    page.get_by_text("Cardboard", exact=True).click()
    expect(page.get_by_text("backtrail jigsaw pieces")).to_be_visible()
    drop(page, {"scan.png": png(PHOTO[:20, :20])})
    page.get_by_text("From pixels").click()
    expect(page.get_by_text("backtrail jigsaw solve")).to_be_visible()
