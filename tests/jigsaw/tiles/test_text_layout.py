import numpy as np
from PIL import Image, ImageDraw, ImageFont

from backtrail import Budget
from backtrail.jigsaw.tiles.grid import join, split
from backtrail.jigsaw.tiles.text_layout import typeset
from backtrail.jigsaw.tiles.text_seams import TextSeams, read_ink
from tests.jigsaw.samples import photo


def test_lines_that_lie_anywhere_are_set_flush_left_at_their_pitch():
    page = Image.new("L", (240, 280), 255)
    for line, letter in enumerate("HEM"):
        ImageDraw.Draw(page).text((14, 6 + 90 * line), letter, 0, ImageFont.load_default(84))
    tiles, true = split(np.array(page), (40, 40)), np.arange(42).reshape(7, 6)
    astray = np.vstack([np.roll(true[5:], 2, axis=1), true[:3], np.roll(true[3:5], 1, axis=1)])
    ink = read_ink(tiles)
    grid = typeset(astray, ink, TextSeams(ink, Budget()).across)
    assert np.array_equal(join(tiles, grid)[..., 0], page)


def test_a_photo_is_not_print():
    assert read_ink(split(photo(), (40, 40))) is None
