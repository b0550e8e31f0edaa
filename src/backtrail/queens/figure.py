"""The public name of the board figure."""

from backtrail.render.queens.boards import board_figure as board_figure
