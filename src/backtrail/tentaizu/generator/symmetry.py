"""A draft whose hints lie symmetrically. Its stars do not, or half the answer would be given away.

A cell opposite a star can hold no hint, so even with all its hints such a draft may have patches
that the rules cannot decide. A star that costs a hint there moves opposite another lone star,
which frees two cells for hints and takes none.
"""

from random import Random

from backtrail.core.budget import Budget
from backtrail.tentaizu.deduction.rules.bounds import LocalRules
from backtrail.tentaizu.deduction.working_board import WorkingBoard
from backtrail.tentaizu.generator.draft import FREE_SCATTERINGS, Draft, cells_in, shuffled
from backtrail.tentaizu.generator.request import Request

LUCK_IN_CELLS = 2000  # A small board is first scattered afresh, which keeps its stars random.
CELLS_PER_MOVE = 12  # One move often mends a whole patch.


def scatter_symmetric(request: Request, random: Random, budget: Budget) -> Draft | None:
    """Random stars, and every pair of hints that they leave room for.

    Rules 1 and 2 solve it (rule 1 alone, if it is to be easy). None if no such draft turns up.
    """
    opposite = _opposites(request)
    for _ in range(1 + min(FREE_SCATTERINGS, LUCK_IN_CELLS // request.cells)):
        order = shuffled(opposite, random)
        stars = set(order[: request.stars])
        draft = _draft(request, stars, order, opposite)
        if not (stuck := _stuck_cells(draft, request, budget)):
            break
    while stuck:
        lone = [star for star in order if star in stars and opposite[star] not in stars]
        if len(lone) < 2:
            return None
        near = {cell + step for cell in stuck for step in (0, *draft.steps)}
        # Those that cost a hint near the trouble come last.
        lone.sort(key=lambda star: star in near or opposite[star] in near)
        for _ in range(min(1 + len(stuck) // CELLS_PER_MOVE, len(lone) // 2)):
            stars.remove(lone.pop())
            stars.add(opposite[lone.pop()])
        draft = _draft(request, stars, order, opposite)
        stuck = _stuck_cells(draft, request, budget)
    return draft


def _opposites(request: Request) -> dict[int, int]:
    rows, columns = range(request.height), range(request.width)
    images = cells_in(
        rows[::-1] if request.symmetry == "turn" else rows, columns[::-1], len(columns)
    )
    return dict(zip(cells_in(rows, columns, len(columns)), images, strict=True))


def _draft(request: Request, stars: set[int], order: list[int], opposite: dict[int, int]) -> Draft:
    others = [cell for cell in order if cell not in stars]
    draft = Draft(request.height, request.width, sorted(stars), others)
    for cell in others:
        if opposite[cell] in stars:
            draft.drop(cell)
    draft.hints = [cell for cell in others if cell <= opposite[cell] not in stars]
    draft.partners = {hint: opposite[hint] for hint in draft.hints if opposite[hint] != hint}
    return draft


def _stuck_cells(draft: Draft, request: Request, budget: Budget) -> set[int]:
    """The cells that the rules leave open, but for lonely stars if the total will find those."""
    position = WorkingBoard(draft.board(None))
    rules = LocalRules(position)
    rules.exhaust(rules.one_hint if request.grade == "easy" else rules.next_bound, budget)
    cells = {cells_in([row], [column], request.width)[0] for row, column in position.open}
    return cells.difference(draft.lonely_stars()) if request.may_use_total else cells
