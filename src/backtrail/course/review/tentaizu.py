"""The requirements of the Tentaizu exercise. A failure shows the smallest board that causes it."""

import math
import threading
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from backtrail.core.words import plural
from backtrail.course.assignment import Size
from backtrail.course.review import slips
from backtrail.course.review.boards import (
    EXAMPLE,
    Cell,
    Grid,
    Rules,
    Stars,
    TrialBoards,
    around,
    blanks_of,
    cells_of,
    grid_of,
    hints_of,
    trial_boards,
    upside_down,
    without,
)
from backtrail.course.review.examiner import Examiner, Failed, Skipped, contrast, requirement
from backtrail.course.review.report import Case, Picture
from backtrail.course.sandbox.guest import tentaizu as guest
from backtrail.course.sandbox.guest.protocol import Clue
from backtrail.course.sandbox.guest.tentaizu import Nesting, Solved
from backtrail.course.sandbox.host import GuestLost

ANSWERS = "solve returns cells"
OTHERS = "other boards"

FEW_EXTRA_BLANKS = 3  # With no more, even trying every subset is quick: a time-out is a loop.
MIN_DEPTH = 3  # A function that calls itself just once, to set an argument, does not recurse.
MIN_SHARE = 0.1  # Of the lines that run on some board, for a recursion that is more than a helper.
MAX_TIME_OUTS = 3
SLIP_BOARDS = 6  # Of each kind: enough to tell one slip from another.
MIN_SEARCH_STEPS = 100  # No search of the example takes fewer.
# The work of naming a slip, or of shrinking a board, is counted in steps, so that the explanation
# is the same on every machine. All of a review's explaining also ends after one call's time.
MAX_STEPS_EACH, MAX_STEPS_IN_ALL = 150_000, 1_500_000

_making_boards = threading.Lock()  # A class's reviews start together, and one makes the boards.


class Attempt(NamedTuple):
    """One call of `solve`, judged. A right one has no `fault`. `cell` is the one at fault."""

    grid: Grid
    solved: Solved
    fault: str
    cell: Cell | None = None

    @property
    def ended_by(self) -> str | None:
        return self.solved.failure.kind if self.solved.failure else None

    @property
    def symptom(self) -> tuple[object, ...]:
        """What two attempts share if they fail in the same way."""
        failure, stars = self.solved.failure, self.solved.stars
        return bool(self.fault), failure and (failure.kind, failure.line), stars and True


class TentaizuExaminer(Examiner):
    exercise = "tentaizu"

    carried_over: Attempt | None = None  # One that was wrong only after earlier calls.
    too_many_blanks = math.inf
    steps_left = 0
    seconds_explaining = 0.0

    @cached_property
    def rules(self) -> Rules:
        return Rules(self.size)

    @cached_property
    def boards(self) -> TrialBoards:
        with _making_boards:
            return trial_boards(self.size, self.seed)

    @cached_property
    def answers(self) -> dict[Grid, Stars]:
        """All that she has answered so far."""
        return {}

    @requirement(ANSWERS)
    async def returns_cells(self) -> None:
        """solve takes the board as lists of strings, and returns a list of (row, column) pairs."""
        attempt = await self.alone(self.boards.by_hints[0])
        if attempt.solved.stars is None:
            raise await self.failure(attempt)

    @requirement("the example board", ANSWERS)
    async def example(self) -> None:
        """It solves the board that comes with the exercise."""
        solved = (await self.require([EXAMPLE], 2 * self.seconds))[0].solved
        easiest = self.answers.get(self.boards.by_hints[0])
        if solved.steps < MIN_SEARCH_STEPS or easiest == self.answers[EXAMPLE]:
            turned = await self.alone(upside_down(EXAMPLE))
            if turned.fault:
                why = (
                    "That is the example upside down. The example itself is answered without a "
                    "search, so its answer is hard-coded, and that does not count."
                )
                raise self.explained(turned, why, "hard-coded")

    @requirement(OTHERS, ANSWERS)
    async def other_boards(self) -> None:
        """It solves other boards, with stars in every place, and every digit deciding some."""
        await self.require(self.boards.by_hints)

    @requirement("exactly ten stars", OTHERS)
    async def total(self) -> None:
        """It solves boards on which only the total tells which stars are right."""
        await self.require(self.boards.by_total)

    @requirement("stars that touch no hint", OTHERS)
    async def untouched(self) -> None:
        """It finds a star that no hint touches."""
        await self.require(self.boards.untouched)

    @requirement("no solution gives []", ANSWERS)
    async def unsolvable(self) -> None:
        """It returns [] when the hints, or the total, cannot be met."""
        for grid in self.boards.by_hints[:10]:
            if self.answers.get(grid) or (await self.alone(grid)).solved.stars != []:
                await self.require(self.boards.unsolvable)
                return
        raise Skipped("It gives [] for boards that have a solution too.", by_hand=False)

    @requirement("several solutions", OTHERS)
    async def several(self) -> None:
        """It returns any one solution of a board that has several."""
        await self.require(self.boards.several)

    @requirement("the recursion is real")
    async def recursive(self) -> None:
        """The search is made by a function that calls itself."""
        # Reasoning may settle the easy boards without any search, so the hard ones come too.
        boards, seen = self.boards, list[Nesting]()
        easy, hard = boards.by_hints[::9], [*boards.several[::3], *boards.by_total[::-3]]
        hard += (_few_hints(grid, self.size) for grid in boards.by_hints[:6])
        is_needed = is_search = False
        for grid in [*easy[1:3], *hard, *easy[3:]]:
            if sum(each.failure.kind == "time" for each in seen if each.failure) >= MAX_TIME_OUTS:
                break
            seen.append(nesting := await self._watch(grid))
            if nesting.depth < MIN_DEPTH:
                continue
            is_search = is_search or await self._is_search(grid, nesting)
            is_needed = is_needed or await self._is_needed(grid, nesting)
            share = max(each.lines_in_recursion / max(each.lines, 1) for each in seen)
            if is_search and is_needed and share >= MIN_SHARE:
                return
        if is_search and is_needed:
            raise Skipped("A function calls itself, but does so little that it may be a helper.")
        if all(each.failure for each in seen):
            is_slow = self.too_many_blanks < math.inf
            raise Skipped("It never got far enough to be watched.", by_hand=is_slow)
        if max(each.depth for each in seen) < MIN_DEPTH:
            why = f"On {len(seen)} boards, no function went on calling itself."
        elif not is_needed:
            why = "A function calls itself, but the answers are right even if it does nothing."
        else:
            why = "A function calls itself, but in the same way wherever the hints lie."
        advice = "The search must recurse: let it decide one cell, and call itself for the rest."
        raise Failed(why, advice, slip="no-recursion")

    async def _watch(self, grid: Grid) -> Nesting:
        await self.load()
        nesting = await self.ask_within(self.seconds / 2, guest.watch, grid)
        self.require_libraries(nesting.failure)
        return nesting

    async def _is_search(self, grid: Grid, nesting: Nesting) -> bool:
        """A search branches widely, or takes another course when the board is turned."""
        if nesting.largest[0] > 200 + 4 * nesting.depth:
            return True
        return (await self._watch(upside_down(grid))).largest != nesting.largest

    async def _is_needed(self, grid: Grid, nesting: Nesting) -> bool:
        await self.load()
        functions = nesting.functions
        solved = await self.ask_within(self.seconds / 2, guest.solve_without, grid, functions)
        return bool(self.judged(grid, solved).fault)

    @requirement("a second call", OTHERS)
    async def second_call(self) -> None:
        """An earlier call leaves nothing behind that spoils the next."""
        await self.load()
        attempts = [each for grid in self.boards.by_hints[:2] for each in await self.tried([grid])]
        if wrong := next((attempt for attempt in attempts if attempt.fault), self.carried_over):
            why = (
                "The same board is solved rightly by a first call. So something is kept between "
                "calls: look for a global variable, or a default argument such as stars=[]."
            )
            raise self.explained(wrong, why, "kept-between-calls")

    # Trying boards.

    async def require(self, grids: list[Grid], seconds: float = 0) -> list[Attempt]:
        """Fail at the first wrong answer. The larger boards are left if she is too slow."""
        if not grids:
            raise Skipped("No board of this size was found that would show it.")
        limit, few = seconds or self.seconds, self.size.stars + FEW_EXTRA_BLANKS
        right, waiting, spent = list[Attempt](), list(grids), 0.0
        while waiting:
            most = few if spent > limit else self.too_many_blanks - 1 if right else math.inf
            if not (waiting := [grid for grid in waiting if len(blanks_of(grid)) <= most]):
                break
            for attempt in await self.fairly(waiting, limit):
                blanks, seconds = len(blanks_of(waiting.pop(0))), attempt.solved.seconds
                if attempt.fault and not (attempt.ended_by == "time" and blanks > few):
                    raise await self.failure(attempt)
                right += [attempt] * (not attempt.fault)
                spent += seconds
                if seconds > limit / 2:
                    self.too_many_blanks = min(self.too_many_blanks, max(blanks, few + 1))
                if attempt.fault:
                    waiting = []
        if not right:
            self.slowness = f"Too slow to tell: no answer after {limit:g} s."
            raise Skipped(f"{self.slowness} Give up a branch as soon as a hint fails.")
        if len(right) < len(grids):
            share = f"{len(right)} of {len(grids)} boards"
            self.slowness = f"Slow: right on {share}, with no time for the harder ones."
        elif spent + sum(attempt.solved.slept for attempt in right) > limit / 2:
            self.slowness = f"Right, but slow: it took over {limit / 2:g} s."
        return right

    async def fairly(self, grids: list[Grid], seconds: float) -> list[Attempt]:
        """Attempts at the first few boards, none of which is blamed for what earlier calls left."""
        if self.carried_over:
            return [await self.alone(grids[0], seconds)]
        attempts = await self.tried(grids, seconds)
        for index, attempt in enumerate(attempts):
            if attempt.ended_by in ("time", "memory"):
                await self.load()
                return attempts[: index + 1]
            if attempt.fault:
                again = await self.alone(attempt.grid, seconds)
                self.carried_over = None if again.fault else attempt
                return [*attempts[:index], again]
            self.answers[attempt.grid] = frozenset(attempt.solved.stars or ())
        return attempts

    async def alone(self, grid: Grid, seconds: float = 0, max_steps: int = 0) -> Attempt:
        """An attempt by a new run of her file."""
        await self.load()
        [attempt] = await self.tried([grid], seconds, max_steps)
        if attempt.solved.stars is not None:
            self.answers[grid] = frozenset(attempt.solved.stars)
        return attempt

    async def tried(self, grids: list[Grid], seconds: float = 0, steps: int = 0) -> list[Attempt]:
        answers = await self.ask_within(seconds or self.seconds, guest.solve, list(grids), steps)
        if not answers:
            raise GuestLost("nonsense")
        # A guest that claimed to be slow would be spared the harder boards, so we time it too.
        longest = self.guest.seconds_taken
        timed = (each._replace(seconds=min(max(each.seconds, 0), longest)) for each in answers)
        return [self.judged(grid, each) for grid, each in zip(grids, timed, strict=False)]

    def judged(self, grid: Grid, solved: Solved) -> Attempt:
        self.require_libraries(solved.failure)
        if solved.failure:
            return Attempt(grid, solved._replace(stars=None), self.guest.describe(solved.failure))
        return Attempt(grid, solved, *self._fault(grid, solved))

    def _fault(self, grid: Grid, solved: Solved) -> tuple[str, Cell | None]:
        """The first rule that her answer breaks, and where. Cells are as her code has them."""
        if (stars := solved.stars) is None:
            lost = "Every way through solve must return a list. Printing it is not enough."
            return lost if solved.is_none else "That is not a list of (row, column) pairs.", None
        if not stars:
            return "The board has a solution." if self.rules.solutions(grid) else "", None
        hints, cells, chosen = hints_of(grid), cells_of(self.size), set[Cell]()
        for star in stars:
            if star not in cells:
                return f"{star} is off the board, which runs from (0, 0) to {cells[-1]}.", None
            if star in hints:
                return f"{star} holds a hint, so it cannot hold a star.", star
            if star in chosen:
                return f"{star} is in the list twice.", star
            chosen.add(star)
        for cell, count in hints.items():
            if (seen := len(around(cell, self.size) & chosen)) != count:
                return f"The {count} at {cell} touches {plural(seen, 'star')}.", cell
        miscount = f"That is {plural(len(stars), 'star')}, and a board has {self.size.stars}."
        return miscount if len(stars) != self.size.stars else "", None

    # Explaining a failure.

    async def failure(self, attempt: Attempt) -> Failed:
        if attempt.ended_by == "time":
            why = "Any search is short with so few blanks, so look for a loop that never ends."
            return self.explained(attempt, why)
        slip, clue, shrunk = None, None, attempt
        with suppress(Skipped, GuestLost):  # The verdict stands, however the explaining goes.
            if attempt.ended_by not in ("memory", "denied"):
                clues = [] if attempt.ended_by else await self._clues(attempt)
                slip = None if attempt.solved.stars is None else await self._slip()
                clue = next((each for each in clues if slip in (None, each.kind)), None)
                shrunk = await self._shrunk(attempt)
        failed = self.explained(shrunk, "" if clue else slips.all_fit(slip), slip)
        if attempt.grid == EXAMPLE != shrunk.grid:
            failed.lines.insert(0, "It fails on the example, and as here, with fewer hints.")
        return self.with_clue(failed, clue)

    async def _clues(self, attempt: Attempt) -> list[Clue]:
        """A clue is found only in a short run, so the easiest board is taken if it fails too."""
        self.steps_left = MAX_STEPS_IN_ALL
        if not (easiest := await self._probe(self.boards.by_hints[0])):
            return []
        grid = (easiest if easiest.fault else attempt).grid
        clues, seconds = await self.ask_within(self.seconds / 2, guest.find_clues, grid)
        self.seconds_explaining += max(seconds, 0)
        return sorted(clues, key=lambda clue: list(slips.CLUES).index(clue.kind))

    async def _slip(self) -> str | None:
        self.steps_left = MAX_STEPS_IN_ALL
        grids = [grid for kind in self.boards for grid in kind[:SLIP_BOARDS]]
        for grid in (*slips.telling_boards(self.size), *grids):
            if grid not in self.answers:
                await self._probe(grid)
        return slips.tentaizu_slip(self.answers, self.size)

    async def _shrunk(self, attempt: Attempt) -> Attempt:
        """Drop hints for as long as the fault stays, so that each one left is needed to show it."""
        self.steps_left, answers, before = MAX_STEPS_IN_ALL, dict(self.answers), None
        is_solvable = bool(self.rules.solutions(attempt.grid))
        while attempt is not before:
            before = attempt
            for cell in reversed(hints_of(attempt.grid)):
                other = await self._probe(without(attempt.grid, cell))
                is_alike = other and other.symptom == attempt.symptom
                if other and is_alike and bool(self.rules.solutions(other.grid)) == is_solvable:
                    attempt = other
        self.answers = answers  # Boards this sparse would only slow the naming of a slip.
        return attempt

    async def _probe(self, grid: Grid) -> Attempt | None:
        """An attempt that serves only to explain, or None if no steps or no time are left."""
        if self.steps_left <= 0 or self.seconds_explaining > self.seconds:
            return None
        attempt = await self.alone(grid, self.seconds / 5, MAX_STEPS_EACH)
        self.steps_left -= max(attempt.solved.steps, MAX_STEPS_IN_ALL // 500)
        self.seconds_explaining += attempt.solved.seconds + max(self.load_seconds, 0)
        return attempt

    def explained(self, attempt: Attempt, remark: str = "", slip: str | None = None) -> Failed:
        grid, solved, fault, cell = attempt
        pictures, expected = [_picture("The board", grid, ())], "[], as there is no solution"
        if solutions := self.rules.solutions(grid):
            pictures.append(_picture("A solution", grid, solutions[0]))
            expected = f"{sorted(solutions[0])}" + ", or any other solution" * (len(solutions) > 1)
        if solved.stars:
            pictures.append(_picture("Your stars", grid, solved.stars, cell))
        case = Case(tuple(pictures), board=grid)
        failed = contrast("", expected, solved.shown, fault, remark, slip=slip, case=case)
        return self.at(solved.failure, failed)


def _few_hints(grid: Grid, size: Size) -> Grid:
    """The board with a quarter of its hints, on which even the cleverest solver must guess."""
    return grid_of(dict(list(hints_of(grid).items())[::4]), size)


def _picture(title: str, grid: Grid, stars: Iterable[Cell], marked: Cell | None = None) -> Picture:
    starred = set(stars)
    rows = (
        tuple("*" if (r, c) in starred else text for c, text in enumerate(row))
        for r, row in enumerate(grid)
    )
    return Picture(title, tuple(rows), (marked,) if marked else ())
