"""`-o` for a command whose result is a solution: its rows, or its picture."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from backtrail.cli.options import output_option
from backtrail.io.writing import STILL_FORMATS

if TYPE_CHECKING:
    from backtrail.queens.board.arrays import RowArray

ROW_FORMATS = ("txt", "csv", "npy")

solution_option = output_option("the rows or a picture", *ROW_FORMATS, *STILL_FORMATS)


def write_solution(rows: "RowArray", output: Path, title: str, **settings: Any) -> None:
    """Write by the file's extension. `title` and `settings` are for a picture."""
    if output.suffix.lower().removeprefix(".") in ROW_FORMATS:
        from backtrail.queens.formats.placements import write_rows

        write_rows(rows, output)
    else:
        from backtrail.render import figures
        from backtrail.render.queens.boards import board_figure

        figures.save(board_figure(rows, title, **settings), output)
