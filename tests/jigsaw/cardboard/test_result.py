import io
import json
import math
import re

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader

from backtrail import InputError, jigsaw
from backtrail.render.figures import RED
from tests.jigsaw.cardboard.boxes import PLAIN, blank, photo, solved

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def spread():
    return jigsaw.cut_pieces(jigsaw.sample_picture().pixels[::2, ::2], (4, 3), seed=1)


@pytest.fixture(scope="module")
def layout(spread):
    return jigsaw.fit_pieces({"空 cloth $1$.png": spread.picture})


def test_a_seed_repeats_the_cut(spread):
    picture = jigsaw.sample_picture().pixels[::2, ::2]
    assert np.array_equal(jigsaw.cut_pieces(picture, (4, 3), seed=1).picture, spread.picture)
    assert jigsaw.cut_pieces(picture, (4, 3), seed=2).cells != spread.cells


@pytest.mark.parametrize("grid", [(1, 1), (0, 3), (200, 200), "big"])
def test_a_grid_that_makes_no_puzzle_is_refused(grid):
    with pytest.raises(InputError):
        jigsaw.cut_pieces(np.zeros((9, 9)), grid)


def test_the_angles_undo_the_strewing(spread, layout):
    totals = np.array(
        [p.angle + angle for p, angle in zip(layout.pieces, spread.angles, strict=True)]
    )
    assert (
        np.abs(np.angle(np.exp(1j * np.radians(totals - round(totals[0] / 90) * 90)))).max() < 0.03
    )


def test_the_picture_is_the_one_that_was_cut(layout):
    rim = np.concatenate(list(layout.outlines(600).values()))
    drawn = Image.fromarray(layout.picture(600)).crop((*rim.min(axis=0), *rim.max(axis=0)))
    original = Image.fromarray(jigsaw.sample_picture().pixels)
    small, wanted = (np.asarray(image.resize((24, 24)), float) for image in (drawn, original))
    assert min(np.abs(np.rot90(small, turns) - wanted).mean() for turns in range(4)) < 8


def test_a_doubtful_seam_is_drawn_in_red():
    layout, _ = solved((blank(2, 2), PLAIN))

    def reds():
        return (layout.picture(300) == list(bytes.fromhex(RED[1:]))).all(axis=2).sum()

    assert not reds()
    layout.layout.across[0, 0] = 0.1
    assert reds() > 100
    assert layout.to_json()["doubtful_seams"] == [[[0, 0], [0, 1]]]


@pytest.mark.filterwarnings("error:Glyph")
def test_the_guides_order_joins_each_piece_to_one_before_it(layout):
    pages = [page.extract_text() for page in PdfReader(io.BytesIO(layout.guide())).pages]
    assert "空 cloth $1$.png" in pages[1]
    steps = re.findall(r"(\d+) +1 +(?:\d+°|–) +r\d+c\d+ +(\w+)(?: of)? (\w+)", pages[-1])
    cells = {str(piece.number): piece.cell for piece in layout.pieces}
    assert sorted(number for number, _, _ in steps) == sorted(cells)
    offsets = {"above": (-1, 0), "below": (1, 0), "left": (0, -1), "right": (0, 1)}
    for done, (number, where, other) in enumerate(steps[1:], start=1):
        assert other in [step[0] for step in steps[:done]]
        assert tuple(np.subtract(cells[number], cells[other])) == offsets[where]


def test_the_course_puzzle_has_the_real_fits_and_its_table_runs(capsys):
    box = [card for card in blank() if card.cell != (0, 1)]
    puzzle = solved((box, PLAIN))[0].puzzle(seed=1)
    for piece in filter(None, sum(puzzle.pieces, [])):  # noqa: RUF017
        cell = box[piece.secret_id - 1].cell
        true = {k + 1 for k, card in enumerate(box) if math.dist(card.cell, cell) == 1}
        assert {other.secret_id for other in piece.connected_pieces} == true
    puzzle.p_solve_table(show=False)
    assert "Number of draws" in capsys.readouterr().out


def test_the_command_writes_json_and_an_animation(cli, tmp_path):
    (tmp_path / "photo.bmp").write_bytes(photo(blank(2, 2)))
    done = cli("jigsaw", "pieces", tmp_path, "--json", "-o", tmp_path / "out.gif")
    result = json.loads(done.stdout)
    assert (result["rows"], result["columns"], result["doubtful"]) == (2, 2, False)
    assert sorted(piece["cell"] for piece in result["pieces"]) == [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert result["pieces"][0]["seen"][0]["file"] == "photo.bmp"
    with Image.open(tmp_path / "out.gif") as animation:
        assert animation.n_frames == 4


def test_the_command_spares_its_input_and_gives_up_in_time(cli, tmp_path):
    file, data = tmp_path / "photo.bmp", photo(blank(2, 2))
    file.write_bytes(data)
    for source in (file, tmp_path):
        assert cli("jigsaw", "pieces", source, "-o", file).exit_code == 2
    assert file.read_bytes() == data
    assert cli("jigsaw", "pieces", file, "--json", "--timeout", 0).exit_code == 3


def test_a_frame_with_a_hole_is_shown_with_the_numbered_photo(tmp_path):
    whole, _ = solved((blank(4, 5), PLAIN))
    holed, _ = solved(([card for card in blank(4, 5) if card.cell != (1, 1)], PLAIN))
    assert holed.holes and not holed.doubtful
    whole.save(tmp_path / "whole.png")
    holed.save(tmp_path / "holed.png")
    plain, with_photo = (Image.open(tmp_path / f"{name}.png").size for name in ("whole", "holed"))
    assert with_photo[1] / with_photo[0] > 1.5 * plain[1] / plain[0]
