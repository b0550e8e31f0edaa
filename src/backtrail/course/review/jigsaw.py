"""The requirements of the jigsaw exercise. A piece is told by its index in her `pieces`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

from backtrail.core.words import listed, plural
from backtrail.course.review.examiner import Examiner, Failed, Skipped, contrast, requirement
from backtrail.course.review.report import Case, Picture
from backtrail.course.review.slips import all_fit
from backtrail.course.sandbox.guest import jigsaw as guest
from backtrail.course.sandbox.guest.jigsaw import MAX_PIECES, Graph, Run, Shape
from backtrail.course.sandbox.guest.program import Loaded
from backtrail.course.sandbox.host import GuestLost

PIECE = "a new piece"
PIECES = "the puzzle has 100 pieces"
GRID = "neighbours are connected"
DRAWS = "random_piece"
SOLVES = "p_solve joins every piece"
USES_DRAWS = "p_solve keeps each draw that fits"

RUNS = 4
MIN_DEPTHS = 3  # Draws are made at so many different depths, if the recursion does the work.
# Of each piece. Fair draws miss one in 3% of the first tries, and in one in 10⁹ of the second.
DRAWS_EACH = (8, 25)
MAX_TABLE_SIDE = 30

Cell = tuple[int, int]
Numbers = list[list[int | None]]


class Puzzle:
    """One of her puzzles. `links` are those that it should have, whatever the guest says."""

    def __init__(self, graph: Graph, shape: Shape, rewiring: Sequence[int] = ()) -> None:
        self.graph, self.shape = graph, shape
        grid = list(product(range(shape[0]), range(shape[1])))
        if graph.places != list(range(len(grid))):
            got = f"{len(set(graph.places))}, in {len(graph.places)} places"
            raise contrast("Puzzle().pieces", f"{len(grid)} different pieces", got)
        if not len(graph.secret_ids) == len(graph.links) == len(grid):
            raise GuestLost("nonsense")
        self.coordinates = _coordinates(graph.secret_ids, grid)
        self.cells = dict(enumerate(self.coordinates or grid))
        moved = rewiring or range(len(grid))
        at = {cell: moved[piece] for piece, cell in self.cells.items()}
        self.links = {
            at[r, c]: {at[n] for n in ((r - 1, c), (r, c - 1), (r, c + 1), (r + 1, c)) if n in at}
            for r, c in grid
        }

    def name(self, piece: int) -> str:
        return f"piece {self.cells[piece]}" if piece in self.cells else "what is no piece of it"

    def places(self, pieces: Iterable[int]) -> str:
        return listed(sorted(self.name(piece).removeprefix("piece ") for piece in pieces)) or "none"

    def joining_order(self, drawn: Iterable[int]) -> list[int]:
        """The pieces that join, if they are drawn in this order and each is kept when it fits."""
        placed: dict[int, None] = {}
        for piece in drawn:
            if not placed or not placed.keys().isdisjoint(self.links.get(piece, ())):
                placed[piece] = None
        return list(placed)

    def turns(self, order: Sequence[int]) -> Numbers:
        """The grid, with each of these pieces' turn in its cell."""
        turns = {self.cells.get(piece): turn for turn, piece in enumerate(order, 1)}
        return [[turns.get((r, c)) for c in range(self.shape[1])] for r in range(self.shape[0])]

    def picture(self, order: Sequence[int], marked: int) -> Picture:
        return _picture("Your first pieces", self.turns(order), self.cells[marked])


class Solved(NamedTuple):
    """A run that gave all the pieces, each touching an earlier one."""

    puzzle: Puzzle
    run: Run
    order: list[int]

    @property
    def draws(self) -> list[int]:
        """Every draw, with the first piece even if she picked that one in another way."""
        drawn, first = self.run.drawn, self.order[:1]
        return drawn if drawn[:1] == first else first + drawn


class JigsawExaminer(Examiner):
    exercise = "jigsaw"

    puzzle: Puzzle  # The checks that need these run only after those that set them.
    runs: list[Solved]
    _has_solved = False  # Whether a puzzle has just been solved rightly, since the last load.

    @property
    def shape(self) -> Shape:
        return self.size.rows, self.size.columns

    @property
    def count(self) -> int:
        return self.size.rows * self.size.columns

    @requirement(PIECE)
    async def new_piece(self) -> None:
        """A PuzzlePiece has a secret_id, and its own empty list of connected_pieces."""
        (one, other), links, is_empty, are_shared = await self.ask(guest.new_pieces, self.shape)
        if one == other:
            given = "Pieces made for (3, 7) and (4, 7)"
            raise contrast(given, "each its own secret_id", f"{one} for both")
        if not is_empty:
            raise contrast("A new piece", "connected_pieces = []", links)
        if are_shared:
            raise Failed(
                "Two new pieces share one list of connected_pieces. Make a new list in __init__, "
                "not in the class or as a default argument.",
                slip="shared-links",
            )

    @requirement("connect_to", PIECE)
    async def connects(self) -> None:
        """connect_to adds each of two pieces to the other's connected_pieces."""
        steps = {
            "a.connect_to(b)": ["b", "a", ""],
            "a.connect_to(b); a.connect_to(c)": ["b, c", "a", "a"],
        }
        for given, seen in zip(steps, await self.ask(guest.connect, self.shape), strict=True):
            for name, wanted, links in zip("abc", steps[given], seen, strict=True):
                if (got := ", ".join(links)) != wanted:
                    label = f"{name}.connected_pieces ="
                    raise contrast(given, f"{label} [{wanted}]", f"{label} [{got}]")

    @requirement("__str__ gives the secret_id", PIECE)
    async def text(self) -> None:
        """str(piece) is the piece's secret_id, as a string."""
        text, secret = await self.ask(guest.describe, self.shape)
        if " at 0x" in text:
            raise Failed(f"{self.name('PuzzlePiece')} has no __str__.")
        if re.findall(r"\d", text) != re.findall(r"\d", secret):
            raise contrast("str(piece), for the piece (3, 7)", repr(secret), repr(text))

    @requirement(PIECES)
    async def all_pieces(self) -> None:
        """Puzzle() keeps all its pieces in `pieces`, as one list or as a list of rows."""
        await self.load()
        self.puzzle = Puzzle(await self.ask(guest.new_puzzle, self.shape), self.shape)

    @requirement("secret_id is the coordinates", PIECES)
    async def coordinates(self) -> None:
        """Each piece's secret_id is its place on the grid."""
        if not self.puzzle.coordinates:
            ids, last = self.puzzle.graph.secret_ids, self.puzzle.cells[self.count - 1]
            got = f"{', '.join(ids[:3])}, … {ids[-1]} ({len(set(ids))} different)"
            raise contrast("The secret_ids of Puzzle()", f"(0, 0), (0, 1), (0, 2), … {last}", got)

    @requirement(GRID, PIECES)
    async def neighbours(self) -> None:
        """Each piece is connected to just the pieces above, below, left and right of it."""
        puzzle = self.puzzle
        for piece, links in enumerate(map(set, puzzle.graph.links)):
            if links != puzzle.links[piece]:
                (row, column), (rows, columns) = puzzle.cells[piece], self.shape
                opposite = {((row + step) % rows, column) for step in (-1, 1)}
                opposite |= {(row, (column + step) % columns) for step in (-1, 1)}
                wraps = not opposite.isdisjoint(map(puzzle.cells.get, links - puzzle.links[piece]))
                raise contrast(
                    f"The connected_pieces of {puzzle.name(piece)}",
                    puzzle.places(puzzle.links[piece]),
                    puzzle.places(sorted(links)[:9]),
                    "An index wraps round the edge: -1 is the last row or column." * wraps,
                    slip="negative-index" if wraps else None,
                )

    @requirement("each link is made once", GRID)
    async def no_repeats(self) -> None:
        """No piece is in another's connected_pieces twice."""
        for piece, links in enumerate(self.puzzle.graph.links):
            if len(links) != len(set(links)):
                raise contrast(
                    f"The connected_pieces of {self.puzzle.name(piece)}",
                    plural(len(set(links)), "piece"),
                    self.puzzle.places(links[:20]),
                    "Pairs are connected twice. connect_to works both ways: call it once a pair.",
                    slip="linked-twice",
                )

    @requirement(DRAWS, PIECES)
    async def draws(self) -> None:
        """random_piece(exclude) returns any piece of the puzzle that is not in `exclude`."""
        n = self.count
        excluding = [(1, 3 * n), (n // 2, 40), (n * 9 // 10, 20), (n - 2, 2)]
        for each in DRAWS_EACH:
            if not (never := await self._never_drawn([(0, each * n), *excluding])):
                return
        got = f"never {never[0]}" + f", nor {len(never) - 1} more" * (len(never) > 1)
        raise contrast(f"{each * n:,} calls of random_piece([])", "every piece in the end", got)

    async def _never_drawn(self, sizes: list[tuple[int, int]]) -> list[str]:
        """Exclude so many pieces, and draw so often. Gives those that the first trial missed."""
        trials = [(self.random.sample(range(self.count), size), times) for size, times in sizes]
        await self.load()
        graph, drawn, foreign, failure, after = await self.ask(guest.draw, self.shape, trials)
        puzzle = Puzzle(graph, self.shape)
        for index, (exclude, times) in enumerate(trials):
            few = listed(map(puzzle.name, exclude))
            given = f"random_piece([{few if len(exclude) < 3 else plural(len(exclude), 'piece')}])"
            if failure and index == len(drawn):
                raise self.failed_by(failure, given)
            if index >= len(drawn) or len(drawn[index]) != times:
                raise GuestLost("nonsense")
            if set(drawn[index]) - puzzle.cells.keys():
                raise contrast(given, "a piece of the puzzle", foreign)
            for name in map(puzzle.name, set(drawn[index]) & set(exclude)):
                raise contrast(given, "another piece", name, "That piece is excluded.")
        if set(after) != puzzle.cells.keys():
            raise Failed("random_piece takes pieces out of `pieces`. It must leave them there.")
        if after != list(puzzle.cells):
            self.note("random_piece changes the order of `pieces`.")
        return list(map(puzzle.name, sorted(puzzle.cells.keys() - drawn[0])))

    async def solved(
        self,
        given: str = "Puzzle().p_solve()",
        remark: str = "",
        slip: str | None = None,
        rewiring: Sequence[int] = (),
    ) -> Solved:
        """One run, which must give all the pieces, each touching an earlier one."""
        self._has_solved = False
        run = await self.ask(guest.solve, self.shape, list(rewiring))
        puzzle, order = Puzzle(run.graph, self.shape, rewiring), run.order
        case = Case(call=f"{self.name('Puzzle')}().{self.name('p_solve')}()")
        if run.failure:
            if run.failure.kind == "overflow" and not remark:
                remark = (
                    f"The calls ran out after {len(run.drawn):,} draws. Python allows about 1,000, "
                    "so exclude the placed pieces, and see that the recursion can end."
                )
            raise self.failed_by(run.failure, given, after=remark, case=case)
        if order is None and run.is_none and not remark:
            remark, slip = "A recursive call's result must be returned too.", "lost-return"
        wrong = partial(contrast, given, slip=slip, case=case)
        if order is None:
            raise wrong("a list of pieces", run.shown, remark)
        if sorted(order) != list(puzzle.cells):
            why = "A piece is there twice."
            if order and puzzle.cells.keys().isdisjoint(order):
                why = "These are not this puzzle's pieces."
            elif missing := puzzle.cells.keys() - order:
                why = f"{puzzle.name(min(missing)).capitalize()} is missing."
            raise wrong(f"the {self.count} pieces, each once", run.shown, why, remark)
        for turn, piece in enumerate(order[1:], 1):
            if puzzle.links[piece].isdisjoint(order[:turn]):
                others = puzzle.places(puzzle.links[piece])
                got = f"{puzzle.name(piece)} as number {turn + 1}, connected only to {others}"
                case = Case((puzzle.picture(order[: turn + 1], piece),), call=case.call)
                raise wrong("each piece connected to an earlier one", got, remark, case=case)
        self._has_solved = True
        return Solved(puzzle, run, order)

    async def load(self) -> Loaded:
        self._has_solved = False
        return await super().load()

    @requirement(SOLVES, GRID, DRAWS)
    async def solves(self) -> None:
        """p_solve returns all the pieces, each one connected to a piece before it."""
        runs = []
        for _ in range(RUNS):
            await self.load()
            runs.append(await self.solved())
        self.runs = runs

    @requirement(USES_DRAWS, SOLVES)
    async def uses_draws(self) -> None:
        """p_solve starts anywhere, draws with random_piece, and lists the pieces as they joined."""
        for solved in self.runs:
            puzzle, run, order = solved
            if len(run.drawn) < len(order) - 1:
                got = plural(len(run.drawn), "call")
                raise contrast("Puzzle().p_solve()", "a call of random_piece for each draw", got)
            expected = puzzle.joining_order(solved.draws)
            for turn, piece in enumerate(order):
                if (fitting := expected[turn : turn + 1]) != [piece]:
                    wanted = f"number {turn + 1} to be the next draw that fits"
                    raise contrast(
                        "Puzzle().p_solve()",
                        ", ".join([wanted, *map(puzzle.name, fitting)]),
                        puzzle.name(piece),
                        "A piece fits if it is connected to any placed piece, not only the last.",
                        case=Case((puzzle.picture(order[:turn], piece),)),
                    )
        # A first piece from `random_piece` is random, even if her own seed makes it repeat.
        firsts = {puzzle.name(order[0]) for puzzle, _, order in self.runs}
        if len(firsts) == 1 and any(run.drawn[0] != order[0] for _, run, order in self.runs):
            got = f"{min(firsts)} every time"
            raise contrast(f"{RUNS} runs of p_solve", "a random first piece", got)

    @requirement("p_solve prints the number of draws", USES_DRAWS)
    async def prints_draws(self) -> None:
        """p_solve prints how many times it drew a piece, with the first and all that went back."""
        counts = [len(solved.draws) for solved in self.runs]
        printed = [_final_numbers(solved.run.printed) for solved in self.runs]

        def are_off_by(offset: int) -> list[bool]:
            return [n + offset in numbers for n, numbers in zip(counts, printed, strict=True)]

        # A first piece picked in another way may, by chance, be the first one drawn as well.
        hits = are_off_by(0)
        if sum(hits) >= RUNS - 1 and all(map(max, hits, are_off_by(1))):
            return
        slip = None
        if all(are_off_by(-1)):
            slip = "first-draw-not-counted"
        elif all(are_off_by(-self.count)):
            slip = "only-misses-counted"
        elif all({self.count - 1, self.count} & numbers for numbers in printed):
            slip = "only-fits-counted"
        why = "It is always one too many." if all(are_off_by(1)) else all_fit(slip)
        worst = hits.index(False)
        last_line = self.runs[worst].run.printed.strip().rpartition("\n")[2]
        expected = f"{counts[worst]} to be printed, as so many pieces were drawn"
        got = f"{last_line!r:.160}" if last_line else "nothing printed"
        raise contrast("A run of p_solve", expected, got, why, slip=slip)

    @requirement("the recursion is real", USES_DRAWS)
    async def recursive(self) -> None:
        """The pieces are drawn by a function that calls itself."""
        depths = [depth for solved in self.runs for depth in solved.run.depths]
        nested = sum(depth > 1 for depth in depths)
        if len(set(depths)) < MIN_DEPTHS or 4 * nested < len(depths):
            raise contrast(
                f"{RUNS} runs of p_solve",
                "the draws to be made inside recursive calls, at one depth after another",
                f"{nested:,} of {len(depths):,} sampled draws inside a function that had called "
                f"itself, at {plural(len(set(depths)), 'depth')}",
                "Let a call join one piece, and call itself for the rest.",
                slip="no-recursion",
            )

    @requirement("the fit is judged by connected_pieces", SOLVES)
    async def fits_by_links(self) -> None:
        """Whether two pieces fit is told by connected_pieces, not by secret_id or the grid."""
        given = "p_solve(), on a puzzle whose connected_pieces do not follow the grid"
        why = "It is right on the plain grid, so the fit is judged by secret_id or by the grid."
        await self.load()
        rewiring = self.random.sample(range(self.count), self.count)
        await self.solved(given, why, "fit-by-position", rewiring)

    @requirement("a second puzzle", SOLVES)
    async def second_puzzle(self) -> None:
        """Solving one puzzle leaves nothing behind that spoils the next."""
        why = (
            "The first was right, so something is kept between puzzles: look for a global or class "
            "variable, or a default argument such as placed=[]."
        )
        if not self._has_solved:
            await self.load()
            await self.solved()
        await self.solved("p_solve(), on a second Puzzle()", why, "kept-between-calls")

    @requirement("the table holds the order", SOLVES)
    async def table(self) -> None:
        """p_solve_table solves the puzzle, and draws a table with each piece's turn in its cell."""
        await self.load()
        graph, orders, drawn, cells, labels = await self.ask(guest.draw_table, self.shape)
        puzzle, given = Puzzle(graph, self.shape), "Puzzle().p_solve_table()"
        orders = orders[-20:] or [puzzle.joining_order(drawn)]
        if sorted(orders[-1]) != list(puzzle.cells):
            raise Failed(f"{given} does not run p_solve.")
        if not cells and len(labels) >= self.count:
            self.note("The order is written on a picture, and not with ax.table.")
        elif not cells:
            if any({"pandas", "plotly"} & code.imports() for code in self.guest.code.values()):
                raise Skipped("No Matplotlib table was drawn, and no other kind can be read.")
            raise Failed(f"{given} draws no table. Matplotlib's ax.table makes one.")
        self._require_order(puzzle, orders, _numbers((cells or labels)[:MAX_PIECES]))

    def _require_order(self, puzzle: Puzzle, orders: list[list[int]], numbers: Numbers) -> None:
        views = list(_views(numbers, self.shape))
        for expected in map(puzzle.turns, orders):
            if found := [is_plain for view, is_plain in views if view == expected]:
                if not any(found):
                    self.note("The table is turned or mirrored, as against (row, column).")
                return
        if not views:
            size = f"{len(numbers)} by {len(numbers[0]) if numbers else 0}"
            raise contrast("The table", "{} by {} cells".format(*self.shape), size)
        shown = views[0][0]
        cells = puzzle.cells.values()
        row, column = next((r, c) for r, c in cells if shown[r][c] != expected[r][c])
        from_zero = [[(turn or 0) - 1 for turn in line] for line in expected]
        is_from_zero = any(view == from_zero for view, _ in views)
        hers = _picture("Your table", shown, (row, column))
        raise contrast(
            "",
            f"{expected[row][column]} in cell {(row, column)}",
            "no number" if shown[row][column] is None else str(shown[row][column]),
            "The numbers start at 0. The first piece is 1." * is_from_zero,
            f"p_solve ran {len(orders)} times, each with an order of its own." * (len(orders) > 1),
            slip="table-from-zero" if is_from_zero else None,
            case=Case((_picture("The order of joining", expected), hers)),
        )


def _coordinates(secret_ids: list[str], grid: list[Cell]) -> list[Cell] | None:
    """Each piece's cell by its `secret_id`, if those are the grid's, counted from 0 or 1."""
    found = []
    for secret in secret_ids:
        text = re.sub(r"\w+\((\d+)\)", r"\1", secret[:100])  # As in `np.int64(3)`.
        found.append(list(text) if re.fullmatch(r"\d\d", text) else re.findall(r"\d+", text))
    for first, step in product((0, 1), (1, -1)):  # An oblong grid's may be (x, y).
        pairs = [numbers[::step] for numbers in found if len(numbers) == 2]
        cells = [(int(row) - first, int(column) - first) for row, column in pairs]
        if sorted(cells) == grid:
            return cells
    return None


def _final_numbers(printed: str) -> set[int]:
    """The numbers in her output. Of lines that differ only in their numbers, the last counts."""
    last = {re.sub(r"[\d,]+", "", line): line for line in printed.splitlines()}
    text = "\n".join(last.values())
    grouped = re.findall(r"\d{1,3}(?:,\d{3}){1,3}", text)
    return {int(n.replace(",", "")) for n in [*re.findall(r"\d{1,12}", text), *grouped]}


def _numbers(texts: list[tuple[float, float, str]]) -> Numbers:
    """Texts by their position, as a grid of the numbers in them."""
    at = {(y, x): _number(text[:100]) for y, x, text in texts}
    rows, columns = (sorted({place[axis] for place in at})[:MAX_TABLE_SIDE] for axis in (0, 1))
    return [[at.get((row, column)) for column in columns] for row in rows]


def _number(text: str) -> int | None:
    """The number in the first line that has just one. Another line may name the piece.

    >>> _number("(3, 7)\\n12th"), _number("5.0"), _number("-1")
    (12, 5, None)
    """
    found = re.search(r"(?m)^[^\d\n-]*(\d{1,9})(?:\.0+)?[^\d\n]*$", text)
    return int(found[1]) if found else None


def _views(numbers: Numbers, shape: Shape) -> Iterator[tuple[Numbers, bool]]:
    """Each block of this shape, as there may be headings, turned and mirrored or else plain."""
    for grid in (numbers, [list(column) for column in zip(*numbers, strict=True)]):
        for top in reversed(range(len(grid) - shape[0] + 1)):
            for left in reversed(range(len(grid[0]) - shape[1] + 1)):
                block = [row[left : left + shape[1]] for row in grid[top : top + shape[0]]]
                for down, across in product((1, -1), repeat=2):
                    is_plain = grid is numbers and down == across == 1
                    yield [row[::across] for row in block[::down]], is_plain


def _picture(title: str, numbers: Numbers, *marked: Cell) -> Picture:
    rows = tuple(tuple("." if number is None else str(number) for number in row) for row in numbers)
    return Picture(title, rows, marked)
