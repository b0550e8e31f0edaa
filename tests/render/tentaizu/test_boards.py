from xml.etree import ElementTree

import pytest
from matplotlib.colors import to_hex

from backtrail import Budget
from backtrail.render import figures
from backtrail.render.tentaizu.boards import LIT, draw_board
from backtrail.render.tentaizu.views import sheet
from backtrail.tentaizu import Board, Scene, reach_verdict
from tests.tentaizu.oracles import planted_board


def test_each_mark_lands_on_its_cell():
    board = Board(["1?*.", "...."])
    scene = Scene(board, stars=[(1, 2)], lit=[(0, 0)], wrong=[(1, 0)])
    figure = figures.new_figure(3.6, 2)
    draw_board(figure.add_subplot(), scene, fills={(1, 1): "#123456"})
    image = figures.to_image(figure)

    def colour(row, column):
        x, y = figure.axes[0].transData.transform((column, row))
        return to_hex([part / 255 for part in image.getpixel((int(x), int(image.height - y)))])

    assert [colour(1, 2), colour(0, 2), colour(0, 3)] == [figures.GOLD, figures.GOLD, figures.PAPER]
    assert [colour(0.35, 0.35), colour(0, 0), colour(0, 1)] == [LIT, figures.INK, figures.MUTED]
    assert [colour(1, 0), colour(1, 1)] == [figures.PALE_RED, "#123456"]


@pytest.mark.slow
def test_a_sheet_has_room_for_its_top_titles():
    def panel(*rows):
        return "Board 1: ", reach_verdict(Board(rows, 99), Budget())

    shapes = [(1, 5), (3, 3), (7, 7), (2, 4)]
    image = figures.to_image(sheet([panel(*["." * width] * height) for height, width in shapes]))
    assert len(image.crop((0, 0, image.width, 4)).getcolors()) == 1


@pytest.mark.slow
def test_a_large_board_takes_few_artists():
    assert len(planted_board(1, 100, 120).figure().axes[0].collections) < 15


def test_a_board_draws_itself_as_vectors():
    tags = {
        node.tag.partition("}")[2] for node in ElementTree.XML(Board(["1."])._repr_svg_()).iter()
    }
    assert "path" in tags
    assert "image" not in tags
