import numpy as np
import pytest
from matplotlib.colors import to_rgb

from backtrail import InputError, queens
from backtrail.render import figures


def colour_of(figure, row, column, below_centre=0.12):
    image = figures.to_image(figure)
    x, y = figure.axes[0].transData.transform((column + 1, row + 1 - below_centre))
    return image.getpixel((int(x), image.height - int(y)))


def rgb(colour):
    return tuple(round(255 * share) for share in to_rgb(colour))


def test_squares_and_queens_have_their_colours_with_row_one_at_the_bottom():
    figure = queens.board_figure(
        [0, 0, 4, None, 3], fixed=[(4, 2)], blocked=[(2, 3)], highlight=[(1, 4)]
    )
    assert not figure.axes[0].yaxis_inverted()
    assert colour_of(figure, 0, 0) == rgb(figures.RED)
    assert colour_of(figure, 4, 2) == rgb(figures.BLUE)
    assert colour_of(figure, 2, 3, below_centre=0.3) == rgb(figures.LINE)
    assert colour_of(figure, 1, 4) == rgb(figures.PALE_GOLD)


def test_the_table_of_moves_marks_the_best():
    texts = queens.board_figure("43254323", moves=True).axes[0].texts
    assert len(texts) == 56
    assert [text.get_text() for text in texts if text.get_weight() == "bold"] == ["12"] * 8


@pytest.mark.slow
@pytest.mark.parametrize("n", [1, 100, 50_000])
def test_a_board_of_any_size_makes_a_small_file(n):
    figure = queens.board_figure(np.random.default_rng(0).permutation(n), "$1 or $2")
    assert 1000 < len(figures.render(figure, "svg")) < 500_000


@pytest.mark.parametrize(
    ("rows", "cause"), [([2, 4, 1, 3], "zero-based"), ([], "1 or more"), (8, "not int")]
)
def test_bad_rows_are_refused(rows, cause):
    with pytest.raises(InputError, match=cause):
        queens.board_figure(rows)
