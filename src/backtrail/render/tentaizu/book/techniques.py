"""A page of solving techniques, each with the first step of a small board's explanation."""

from backtrail.render.figures import MUTED
from backtrail.render.page import Area, Page
from backtrail.render.tentaizu.step_pictures import scene_marks
from backtrail.render.tentaizu.storyboard import step_scene
from backtrail.tentaizu.board import Board
from backtrail.tentaizu.deduction.explanation import explain

TECHNIQUES = {
    Board(["...1", ".332", "...2", ".1.."], 4): (
        "When a number has all its stars, cross out its other cells. When it needs every cell "
        "that is still open, fill them."
    ),
    Board(["..2.", ".2.1", "..2.", "1.1."], 3): (
        "Two numbers close together share some cells, striped here. What one allows there tells "
        "you where the other's stars must be."
    ),
    Board(["1...", "...1", ".32.", "..1."], 3): (
        "Count the stars that are left. If some numbers need them all, none lies elsewhere. If "
        "they cannot take them all, the rest must."
    ),
    Board([".1.1", "..3.", "1.3.", "..2."], 4): (
        "Pencil in a star (☆), and mark what would be empty (○). If that breaks a number, the "
        "cell is empty after all."
    ),
}
KEY = (
    "A hint is a number, an open cell is one that is not yet decided, and r2c3 is row 2, column 3. "
    "A puzzle's grade is that of the hardest technique it needs. Its difficulty runs from 1 to 5, "
    "and rises as steps get harder and fewer are to be had at once."
)


def draw_techniques(page: Page) -> None:
    left, top, width, height = page.body
    size = 10 * page.scale
    below = page.write_lines(left, top + size / 2, page.wrap(KEY, size, width), size)
    slots = Area(left, below, width, top + height - below).divide(len(TECHNIQUES), 1, size)
    for (board, advice), slot in zip(TECHNIQUES.items(), slots, strict=True):
        step, side = explain(board)[0], min(128, slot.height - 14)
        marks = scene_marks(step_scene(board, step, ""))
        page.board(Area(left + 10, slot.top + 14, side, side), board, coordinates=True, **marks)

        x, y = left + side + 12 + 1.6 * size, slot.top + 14 + size
        page.write(x, y, step.rule.title, 1.25 * size, weight="bold")
        page.write(left + width, y, step.grade, size, colour=MUTED, align="right")
        y += 1.8 * size
        for text in (advice, step.text):
            y = page.write_lines(x, y, page.wrap(text, size, left + width - x), size) + size / 2
