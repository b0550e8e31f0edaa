"""The requirements of the jigsaw exercise."""

import inspect
import re
from collections import Counter
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

from backtrail.core.words import listed, plural
from backtrail.course.exercises import find_class, required
from backtrail.course.review import jigsaw_table
from backtrail.course.review.examiner import (
    Examiner,
    Unmet,
    Untestable,
    contrast,
    requirement,
    side_by_side,
)
from backtrail.course.review.jigsaw_runs import CELLS, SIDE, HerPuzzle, WatchedRun
from backtrail.course.review.recursion import REAL_DEPTH

PIECE = "a new piece"
PIECES = "the puzzle has 100 pieces"
GRID = "neighbours are connected"
DRAWS = "random_piece"
SOLVES = "p_solve joins every piece"
USES_DRAWS = "p_solve keeps each draw that fits"

RUNS = 5

Solved = tuple[HerPuzzle, WatchedRun, list[Any]]


class JigsawExaminer(Examiner):
    def piece(self, row: int, column: int, as_text: bool = False) -> Any:
        """A lone piece, made in whichever way her constructor wants."""
        kind = find_class(self.program.module, "PuzzlePiece", "connect_to")
        kind = kind or type(self.new_puzzle().pieces[0])  # It may be in another file of hers.
        secret = str((row, column)) if as_text else (row, column)
        names = inspect.signature(kind).parameters
        wanted = [name for name in names if not re.search("(?i)connect|link|neighb", name)]
        values: list[Any] = [secret]
        if len(wanted) == 2:
            self.note("PuzzlePiece takes its two coordinates apart.")
            values = [row, column]
        settings: dict[str, Any] = {name: [] for name in required(kind)}
        settings.update(zip(wanted, values, strict=False))
        given = f"PuzzlePiece({', '.join(map(repr, settings.values()))})"
        piece = self.call(given, partial(kind, **settings))
        if not wanted:
            self.call("Setting secret_id", setattr, piece, self.name_of(piece, "secret_id"), secret)
        return piece

    def new_puzzle(self) -> HerPuzzle:
        return HerPuzzle(self, self.load())

    @requirement(PIECE)
    def new_piece(self) -> None:
        """A PuzzlePiece has a secret_id, and its own empty list of connected_pieces."""
        one, other = self.piece(3, 7), self.piece(4, 7)
        if str(secret := self.part(one, "secret_id")) == str(self.part(other, "secret_id")):
            got = f"{self.shown(secret)} for both"
            raise contrast("Pieces made for (3, 7) and (4, 7)", "each its own secret_id", got)
        links = self.part(one, "connected_pieces")
        if not isinstance(links, list | set) or links:
            raise contrast("A new piece", "connected_pieces = []", self.shown(links))
        if links is self.part(other, "connected_pieces"):
            raise Unmet(
                "Two new pieces share one list of connected_pieces. Make a new list in __init__, "
                "not in the class or as a default argument."
            )
        if isinstance(links, set):
            self.note("connected_pieces is a set, not a list.")

    @requirement("connect_to", PIECE)
    def connects(self) -> None:
        """connect_to adds each of two pieces to the other's connected_pieces."""
        pieces = {name: self.piece(0, column) for column, name in enumerate("abc")}
        names = {id(piece): name for name, piece in pieces.items()}
        steps: list[str] = []
        for other, expected in (("b", ["b", "a", ""]), ("c", ["b, c", "a", "a"])):
            steps.append(f"a.connect_to({other})")
            self.call("; ".join(steps), self.part(pieces["a"], "connect_to"), pieces[other])
            for (name, piece), wanted in zip(pieces.items(), expected, strict=True):
                links = self.part(piece, "connected_pieces")
                got = ", ".join(sorted(names.get(id(each)) or self.shown(each) for each in links))
                if got != wanted:
                    label = f"{name}.connected_pieces ="
                    raise contrast("; ".join(steps), f"{label} [{wanted}]", f"{label} [{got}]")

    @requirement("__str__ gives the secret_id", PIECE)
    def text(self) -> None:
        """str(piece) is the piece's secret_id, as a string."""
        given = "str(piece), for the piece (3, 7)"
        if self.program.call(str, piece := self.piece(3, 7)).error:
            with suppress(Unmet):  # Her puzzle's ids may be strings, which need no `str`.
                if isinstance(self.part(self.new_puzzle().pieces[0], "secret_id"), str):
                    piece = self.piece(3, 7, as_text=True)
        text = self.call(given, str, piece)
        if " at 0x" in text:
            raise Unmet("PuzzlePiece has no __str__.")
        secret = str(self.part(piece, "secret_id"))
        if re.findall(r"\d", text) != re.findall(r"\d", secret):
            raise contrast(given, repr(secret), self.shown(text))

    @requirement(PIECES)
    def hundred(self) -> None:
        """Puzzle() keeps 100 pieces in `pieces`, as one list or as a list of rows."""
        self.new_puzzle()

    @requirement("secret_id is the coordinates", PIECES)
    def coordinates(self) -> None:
        """Each piece's secret_id is its place on the 10×10 grid."""
        puzzle = self.new_puzzle()
        if not puzzle.coordinates:
            ids = [self.shown(self.part(piece, "secret_id")) for piece in puzzle.pieces]
            got = f"{', '.join(ids[:3])}, … {ids[-1]} ({len(set(ids))} different)"
            raise contrast("The secret_ids of Puzzle()", "(0, 0), (0, 1), (0, 2), … (9, 9)", got)

    @requirement(GRID, PIECES)
    def neighbours(self) -> None:
        """Each piece is connected to just the pieces above, below, left and right of it."""
        puzzle = self.new_puzzle()
        for piece in puzzle.pieces:
            row, column = puzzle.cell(piece) or CELLS[0]
            expected = [c for c in CELLS if abs(c[0] - row) + abs(c[1] - column) == 1]
            got = [puzzle.cell(other) for other in puzzle.links(piece)]
            if set(got) != set(expected):
                far = [c for c in got if c and SIDE - 1 in (abs(c[0] - row), abs(c[1] - column))]
                raise contrast(
                    f"The connected_pieces of {puzzle.name(piece)}",
                    listed(map(str, expected)),
                    listed(
                        sorted(
                            {puzzle.name(p).removeprefix("piece ") for p in puzzle.links(piece)}
                        )[:9]
                    )
                    or "none",
                    "An index wraps round the edge: -1 is the last row or column." * bool(far),
                )

    @requirement("each link is made once", GRID)
    def no_repeats(self) -> None:
        """No piece is in another's connected_pieces twice."""
        puzzle = self.new_puzzle()
        for piece in puzzle.pieces:
            links = list(puzzle.links(piece))
            if len(links) != (different := len(set(map(id, links)))):
                raise contrast(
                    f"The connected_pieces of {puzzle.name(piece)}",
                    plural(different, "piece"),
                    listed(map(puzzle.name, links)),
                    "Pairs are connected twice. connect_to works both ways: call it once a pair.",
                )

    @requirement(DRAWS, PIECES)
    def draws(self) -> None:
        """random_piece(exclude) returns any piece of the puzzle that is not in `exclude`."""
        puzzle = self.new_puzzle()
        pieces, draw = puzzle.pieces, self.part(puzzle.puzzle, "random_piece")

        def drawn_without(exclude: list[Any], times: int) -> set[int]:
            names = (
                listed(map(puzzle.name, exclude)) if len(exclude) < 3 else f"{len(exclude)} pieces"
            )
            given = f"random_piece([{names}])"
            outcome = puzzle.program.call(lambda: [draw(list(exclude)) for _ in range(times)])
            allowed = set(map(id, pieces)) - set(map(id, exclude))
            for piece in self.value_of(outcome, given):
                if id(piece) not in allowed:
                    why = "That piece is excluded." if puzzle.cell(piece) else ""
                    raise contrast(given, "a piece that is not excluded", puzzle.name(piece), why)
            return set(map(id, outcome.value))

        # By chance alone, 2,500 fair draws miss a piece once in a thousand million reviews.
        seen = drawn_without([], 2500)
        if never := [puzzle.name(piece) for piece in pieces if id(piece) not in seen]:
            got = f"never {never[0]}" + f", nor {len(never) - 1} more" * (len(never) > 1)
            raise contrast("2,500 calls of random_piece([])", "every piece, sooner or later", got)
        for count, times in ((1, 600), (50, 40), (90, 20), (98, 2)):
            drawn_without(self.random.sample(pieces, count), times)
        if list(map(id, puzzle.flat_pieces())) != list(map(id, pieces)):
            if set(map(id, puzzle.flat_pieces())) != set(map(id, pieces)):
                raise Unmet("random_piece takes pieces out of `pieces`. It must leave them there.")
            self.note("random_piece changes the order of `pieces`.")

    @cached_property
    def runs(self) -> list[Solved]:
        return [self._solve(self.new_puzzle(), "Puzzle().p_solve()") for _ in range(RUNS)]

    def _solve(self, puzzle: HerPuzzle, given: str, remark: str = "") -> Solved:
        """One run, which must give all the pieces, each touching an earlier one."""
        links = {id(piece): set(map(id, puzzle.links(piece))) for piece in puzzle.pieces}
        run = puzzle.run("p_solve")
        if isinstance(run.outcome.error, RecursionError) and not remark:
            remark = (
                f"The calls ran out after {len(run.drawn):,} draws. Python allows about 1,000, so "
                "exclude the placed pieces from the draw, and see that the recursion can end."
            )
        try:
            order = self._order(self.value_of(run.outcome, given))
        except Unmet as failure:
            raise Unmet(*failure.args, *filter(None, [remark])) from None
        times = Counter(map(puzzle.cell, order))
        if len(order) != len(CELLS) or set(times) != set(CELLS):
            missing = [cell for cell in CELLS if cell not in times]
            why = f"Piece {missing[0]} is missing." if missing else "A piece is there twice."
            why = "These are not this puzzle's pieces." if set(times) == {None} else why
            raise contrast(given, "the 100 pieces, each once", self.shown(order), why, remark)
        for turn, piece in enumerate(order[1:], 1):
            if links[id(piece)].isdisjoint(map(id, order[:turn])):
                picture = side_by_side({"Your first pieces": puzzle.drawing(order[: turn + 1])})
                others = listed(str(puzzle.cell(other)) for other in puzzle.links(piece))
                raise contrast(
                    f"{given}\n{picture}",
                    "each piece connected to an earlier one",
                    f"{puzzle.name(piece)} as number {turn + 1}, connected only to {others}",
                    remark,
                )
        return puzzle, run, order

    def _order(self, result: Any) -> list[Any]:
        if isinstance(result, tuple) and len(result) == 2:
            self.note("p_solve returns a pair, of which the list was taken.")
            result = next((part for part in result if isinstance(part, list)), result)
        if not isinstance(result, list | tuple):
            lost = "A recursive call's result must be returned too." * (result is None)
            raise contrast("Puzzle().p_solve()", "a list of pieces", self.shown(result), lost)
        return list(result)

    @requirement(SOLVES, GRID, DRAWS)
    def solves(self) -> None:
        """p_solve returns all the pieces, each one connected to a piece before it."""
        self.runs  # noqa: B018 (making them is the check)

    @requirement(USES_DRAWS, SOLVES)
    def uses_draws(self) -> None:
        """p_solve starts anywhere, draws with random_piece, and lists the pieces as they joined."""
        for puzzle, run, order in self.runs:
            if len(run.drawn) < len(order) - 1:
                got = plural(len(run.drawn), "call")
                raise contrast("Puzzle().p_solve()", "a call of random_piece for each draw", got)
            expected = puzzle.joining_order(self._draws(run, order))
            for turn, piece in enumerate(order):
                if turn >= len(expected) or piece is not expected[turn]:
                    raise contrast(
                        side_by_side({"Your first pieces": puzzle.drawing(order[:turn])}),
                        f"number {turn + 1} to be the next draw that fits"
                        + "".join(f", {puzzle.name(each)}" for each in expected[turn : turn + 1]),
                        puzzle.name(piece),
                        "A piece fits if it is connected to any placed piece, not only the last.",
                    )
        # A first piece from `random_piece` is random, even if her own seed makes it repeat.
        is_drawn = all(run.drawn[0] is order[0] for _, run, order in self.runs)
        if not is_drawn and len({puzzle.cell(order[0]) for puzzle, _, order in self.runs}) == 1:
            puzzle, _, order = self.runs[0]
            got = f"{puzzle.name(order[0])} every time"
            raise contrast(f"{RUNS} runs of p_solve", "a random first piece", got)

    def _draws(self, run: WatchedRun, order: list[Any]) -> list[Any]:
        """Every draw, with the first piece even if she picked that one in another way."""
        return run.drawn if run.drawn[0] is order[0] else [order[0], *run.drawn]

    @requirement("p_solve prints the number of draws", USES_DRAWS)
    def prints_draws(self) -> None:
        """p_solve prints how many times it drew a piece, with the first and all that went back."""
        counts = [len(self._draws(run, order)) for _, run, order in self.runs]
        printed = [_final_numbers(run.outcome.printed) for _, run, _ in self.runs]

        def always(offset: int) -> bool:
            return all(n + offset in numbers for n, numbers in zip(counts, printed, strict=True))

        # A first piece picked in another way may, by chance, be the first one drawn as well.
        hits = [n in numbers for n, numbers in zip(counts, printed, strict=True)]
        if sum(hits) >= RUNS - 1 and all(
            hit or n + 1 in numbers for hit, n, numbers in zip(hits, counts, printed, strict=True)
        ):
            return
        slips = {
            -1: "It is always one too few. The first piece is a draw too.",
            1: "It is always one too many.",
            -100: "Only the draws that did not fit are counted.",
        }
        slip = next((slip for offset, slip in slips.items() if always(offset)), "")
        if not slip and all({99, 100} & numbers for numbers in printed):
            slip = "Only the draws that fit seem to be counted. Those that go back count too."
        worst = hits.index(False)
        last_line = self.runs[worst][1].outcome.printed.strip().rpartition("\n")[2]
        raise contrast(
            "A run of p_solve",
            f"{counts[worst]} to be printed, as so many pieces were drawn",
            self.shown(last_line) if last_line else "nothing printed",
            slip,
        )

    @requirement("the recursion is real", USES_DRAWS)
    def recursive(self) -> None:
        """The pieces are drawn by a function that calls itself."""
        depths = [depth for _, run, _ in self.runs for depth in run.depths]
        nested = sum(depth > 1 for depth in depths)
        if max(depths) < REAL_DEPTH or 4 * nested < len(depths):
            raise contrast(
                f"{RUNS} runs of p_solve",
                "the draws to be made inside recursive calls",
                f"{nested:,} of {len(depths):,} draws inside a function that had called itself",
                "Let a call join one piece, and call itself for the rest.",
            )

    @requirement("the fit is judged by connected_pieces", SOLVES)
    def fits_by_links(self) -> None:
        """Whether two pieces fit is told by connected_pieces, not by secret_id or the grid."""
        given = "p_solve(), on a puzzle whose connected_pieces do not follow the grid"
        why = "It is right on the plain grid, so the fit is judged by secret_id or by the grid."
        for _ in range(2):
            puzzle = self.new_puzzle()
            puzzle.rewire(self.random.sample(puzzle.pieces, len(CELLS)))
            self._solve(puzzle, given, why)

    @requirement("a second puzzle", SOLVES)
    def second_puzzle(self) -> None:
        """Solving one puzzle leaves nothing behind that spoils the next."""
        program = self.load()
        self._solve(HerPuzzle(self, program), "Puzzle().p_solve()")
        why = (
            "The first was right, so something is kept between puzzles: look for a global or class "
            "variable, or a default argument such as placed=[]."
        )
        self._solve(HerPuzzle(self, program), "p_solve(), on a second Puzzle()", why)

    @requirement("the table holds the order", SOLVES)
    def table(self) -> None:
        """p_solve_table solves the puzzle, and draws a table with each piece's turn in its cell."""
        puzzle, given = self.new_puzzle(), "Puzzle().p_solve_table()"
        handed = []
        if required(self.part(puzzle.puzzle, "p_solve_table")):
            self.note("p_solve_table needs an argument, and was given p_solve's result.")
            handed.append(self._solve(puzzle, "Puzzle().p_solve()")[2])
        with jigsaw_table.catching_tables() as (tables, labels):
            run = puzzle.run("p_solve_table", *handed)
        self.value_of(run.outcome, given)
        orders = [*handed, *map(self._order, run.solved)]
        orders = orders or [puzzle.joining_order(run.drawn)]
        if len(orders[-1]) != len(CELLS):
            raise Unmet(f"{given} does not run p_solve.")
        if tables:
            numbers = jigsaw_table.from_table(tables[-1])
        elif len(labels) >= len(CELLS):
            self.note("The order is written on a picture, and not with ax.table.")
            numbers = jigsaw_table.from_labels(labels)
        elif {"pandas", "plotly", "seaborn"} & self.code.imports():
            raise Untestable("No Matplotlib table was drawn, and no other kind can be read.")
        else:
            raise Unmet(f"{given} draws no table. Matplotlib's ax.table makes one.")
        self._require_order(puzzle, orders, numbers)

    def _require_order(
        self, puzzle: HerPuzzle, orders: list[list[Any]], numbers: jigsaw_table.Numbers
    ) -> None:
        views = list(jigsaw_table.views(numbers))
        for order in orders:
            turns = {puzzle.cell(piece): turn for turn, piece in enumerate(order, 1)}
            expected = [[turns.get((row, column)) for column in range(SIDE)] for row in range(SIDE)]
            if expected in views:
                if expected not in views[::8]:
                    self.note("The table is turned or mirrored, as against (row, column).")
                return
        if not views:
            size = f"{len(numbers)} by {len(numbers[0]) if numbers else 0}"
            raise contrast("The table", f"{SIDE} by {SIDE} cells", size)
        row, column = jigsaw_table.differences(expected, hers := views[0])[0]
        from_zero = [[(turn or 0) - 1 for turn in line] for line in expected] in views
        drawing = [" ".join(f"{'?' if n is None else n:>3}" for n in line) for line in hers]
        raise contrast(
            side_by_side({"The order of joining": puzzle.drawing(order), "Your table": drawing}),
            f"{expected[row][column]} in cell {(row, column)}",
            "no number" if hers[row][column] is None else str(hers[row][column]),
            "The numbers start at 0. The first piece is 1." * from_zero,
            f"p_solve ran {len(orders)} times, each with an order of its own." * (len(orders) > 1),
        )


def _final_numbers(printed: str) -> set[int]:
    """The numbers in her output. Of lines that differ only in their numbers, the last counts."""
    last = {re.sub(r"[\d,]+", "", line): line for line in printed.splitlines()}
    text = "\n".join(last.values())
    grouped = re.findall(r"\d{1,3}(?:,\d{3})+", text)
    return {int(n.replace(",", "")) for n in [*re.findall(r"\d{1,12}", text), *grouped]}
