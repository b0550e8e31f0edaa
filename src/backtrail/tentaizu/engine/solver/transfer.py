"""Boards into the search's memory, and solutions out of it."""

from backtrail.core.jit import kernel, routine
from backtrail.tentaizu.board import Cell
from backtrail.tentaizu.engine.solver.learning import fill_hint
from backtrail.tentaizu.engine.solver.memory import (
    EMPTY,
    FIRST_NOGOOD,
    HINT,
    OPEN,
    PLAIN,
    SPARE,
    STAR,
    State,
)

ZERO, EIGHT, BLANK, STAR_MARK = b"08.*"
FAR_FROM_ZERO = 64
ANY_TOTAL = -1


@kernel
def load(s: State, text: bytes, total: int, wanted: int) -> None:
    """Fill a new state from the rows, joined by newlines. It will look for `wanted` solutions."""
    now = s.counters[0]
    start = s.steps[7]
    for place in range(len(text)):
        if ZERO <= text[place] <= EIGHT:
            s.cells[start + place].kind = HINT
        elif text[place] == BLANK:
            s.cells[start + place].kind = SPARE
        elif text[place] == STAR_MARK:
            cell = s.cells[start + place]
            cell.value = cell.guess = cell.kept_guess = STAR
            now.guessed_stars += 1
    for index in range(len(s.cells)):
        s.cells[index].stars_left = s.cells[index].empties_left = FAR_FROM_ZERO
    for place in range(len(text)):
        if s.cells[start + place].kind == HINT:
            load_hint(s, start + place, text[place] - ZERO)
    for index in range(len(s.cells)):
        now.spare += s.cells[index].kind == SPARE
    now.kept_stars = now.guessed_stars
    now.fewest, now.most = (0, len(s.cells)) if total == ANY_TOTAL else (total - now.spare, total)
    now.any_total, now.wanted, now.nogoods_end = total == ANY_TOTAL, wanted, FIRST_NOGOOD

    for index in range(len(s.cells)):
        hint = s.cells[index]
        if min(hint.stars_left, hint.empties_left) < 0:
            now.clash = True
        elif min(hint.stars_left, hint.empties_left) == 0:
            fill_hint(s, index, STAR if hint.stars_left else EMPTY)


@routine
def load_hint(s: State, index: int, number: int) -> None:
    """Open the blanks around a hint, and set its counters."""
    hint = s.cells[index]
    hint.stars_left, hint.empties_left = number, 8 - number
    for side in range(8):
        cell = s.cells[index + s.steps[side]]
        if cell.kind == SPARE:
            cell.kind, cell.value = PLAIN, OPEN
            s.counters[0].open += 1
        hint.stars_left -= cell.value == STAR
        hint.empties_left -= cell.value == EMPTY
    hint.surplus = -hint.stars_left


@routine
def stars_off_total(s: State, stars: int) -> int:
    now = s.counters[0]
    return int(max(now.fewest - stars, stars - now.most, 0))


@routine
def record_solutions(s: State) -> None:
    """If stars on spare cells can bring the kept guesses to the total, note one way, or two."""
    now = s.counters[0]
    if stars_off_total(s, now.kept_stars) > 0:
        return
    # The second way moves the stars on by one spare cell or, with no total, has one star.
    lacking = 0 if now.any_total else now.most - now.kept_stars
    has_second = 0 < lacking < now.spare or (now.any_total and now.spare > 0)
    for way in range(min(1 + has_second, now.wanted - now.found)):
        first, end = (0 if now.any_total else way), lacking + way
        spare = 0
        for index in range(len(s.cells)):
            cell = s.cells[index]
            is_star = first <= spare < end if cell.kind == SPARE else cell.kept_guess == STAR
            cell.found |= is_star << now.found
            spare += cell.kind == SPARE
        now.found += 1


@kernel
def stars_of(s: State, solution: int) -> list[Cell]:
    """The stars of the first solution found (0) or the second (1), row by row."""
    start, stride = s.steps[7], s.steps[6]
    return [
        divmod(index - start, stride)
        for index in range(len(s.cells))
        if s.cells[index].found >> solution & 1
    ]
