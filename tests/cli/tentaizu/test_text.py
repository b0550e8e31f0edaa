import click
import pytest

from backtrail.cli.tentaizu._boards import scene_text
from backtrail.tentaizu import Board, Scene


@pytest.mark.parametrize("width", [3, 25, 40, 120])
@pytest.mark.parametrize("marks", [{}, {"lit": [(0, 0)]}, {"labels": {(0, 0): "100"}}])
def test_a_column_number_ends_above_its_cell(width, marks):
    column = width // 5 * 5 or width
    drawn = scene_text(Scene(Board(["." * width] * 10), stars=[(9, column - 1)], **marks))
    ruler, *_, row = click.unstyle(drawn).splitlines()
    assert ruler[: row.index("*") + 1].endswith(f" {column}")
