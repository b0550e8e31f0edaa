"""Bounds put into words.

A step reads "reason, so conclusion". The reason names hints but no open cell, so that it can
serve alone as a hint to a player. Amounts are spelt out, to keep them apart from the hints' digits.
"""

from collections.abc import Collection, Iterable, Sequence

from backtrail.tentaizu.board import Board, Cell
from backtrail.tentaizu.deduction.bounds import Bound, Kind
from backtrail.tentaizu.deduction.position import Fact, Position, split
from backtrail.tentaizu.deduction.totals import coverage
from backtrail.words import cell_name, listed

NUMBERS = "no one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
MOST_NAMED = 8  # More cells than this are described rather than named.
LONGEST_LIST = 24


def number(count: int) -> str:
    return NUMBERS[count] if 0 <= count < len(NUMBERS) else f"{count:,}"


def amount(count: int, noun: str) -> str:
    """A count in words, with its noun.

    >>> amount(1, "star"), amount(3, "open cell"), amount(40, "star")
    ('one star', 'three open cells', '40 stars')
    """
    return f"{number(count)} {noun}{'' if count == 1 else 's'}"


def sentence(text: str) -> str:
    """A clause as a sentence. A cell's name keeps its small r."""
    first = text[0] if text[0] == "r" and text[1].isdigit() else text[0].upper()
    return f"{first}{text[1:]}."


def cell_names(cells: Iterable[Cell]) -> str:
    return listed(map(cell_name, sorted(cells)))


def some_cells(cells: Sequence[Cell]) -> str:
    """Cells by name, for as long as a reader will bear."""
    if len(cells) <= LONGEST_LIST:
        return cell_names(cells)
    first = ", ".join(map(cell_name, cells[:MOST_NAMED]))
    return f"{first} and {amount(len(cells) - MOST_NAMED, 'other cell')}"


def hint_names(board: Board, hints: Iterable[Cell]) -> str:
    return listed(f"the {board[hint]} at {cell_name(hint)}" for hint in hints)


def many_hints(board: Board, hints: Sequence[Cell]) -> str:
    """Hints by name, for as long as a reader will bear."""
    if len(hints) <= LONGEST_LIST:
        return hint_names(board, hints)
    first = ", ".join(hint_names(board, [hint]) for hint in hints[:MOST_NAMED])
    return f"{first} and {amount(len(hints) - MOST_NAMED, 'other hint')}"


def verdict(facts: Iterable[Fact]) -> str:
    """What some cells hold.

    >>> verdict([((0, 0), True), ((0, 1), False), ((1, 1), False)])
    'r1c1 is a star, and r1c2 and r2c2 are empty'
    """
    stars, empty = split(facts)
    parts = [(stars, True), (empty, False)]
    clauses = [f"{cell_names(cells)} {_are(cells, star)}" for cells, star in parts if cells]
    return (" and " if len(stars) == len(empty) == 1 else ", and ").join(clauses)


def deduction(position: Position, bound: Bound, facts: Collection[Fact]) -> str:
    """Why a bound with no slack decides these facts, as a clause."""
    joint = ", so " if bound.kind in (Kind.FULL, Kind.NEEDS_ALL) or not bound.hints else ". So "
    return reason(position, bound) + joint + _conclusion(position, bound, facts)


def reason(position: Position, bound: Bound) -> str:
    """Why a bound has no slack, as a clause."""
    match bound.kind:
        case Kind.FULL:
            return _full(position, *bound.hints)
        case Kind.NEEDS_ALL:
            (hint,) = bound.hints
            cells = amount(position.need[hint], "open cell")
            return f"{_needs(position, hint)} and has just {cells}"
        case Kind.PAIR:
            return _pair(position, *bound.hints)
        case Kind.AT_LEAST:
            return _at_least(position, bound.hints)
        case Kind.AT_MOST:
            return _at_most(position, bound.hints)


def contradiction(position: Position, bound: Bound) -> str:
    """Why a bound is broken, as a clause."""
    match bound.kind:
        case Kind.FULL | Kind.NEEDS_ALL:
            return broken_hint(position, *bound.hints)
        case Kind.PAIR:
            return _broken_pair(position, *bound.hints)
        case Kind.AT_LEAST:
            return _too_few_left(position, bound.hints)
        case Kind.AT_MOST:
            return _too_many_left(position, bound.hints)


def broken_hint(position: Position, hint: Cell) -> str:
    name, wanted = hint_names(position.board, [hint]), position.board.hints[hint]
    has = wanted - position.need[hint]
    if has > wanted:
        return f"{name} touches {amount(has, 'star')}"
    room = has + len(position.around[hint])
    return f"{name} has room for {_only(room, 'star')}"


def _conclusion(position: Position, bound: Bound, facts: Collection[Fact]) -> str:
    stars, empty = split(facts)
    if bound.kind is Kind.PAIR and empty and any(star for _, star in bound.expects):
        filled = f"the shared cells fill {_short_name(position.board, *bound.hints)}"
        filled += f", which leaves {cell_names(empty)} empty"
        return f"{cell_names(stars)} {_are(stars, True)}, and {filled}" if stars else filled
    if not bound.uses_total:
        return verdict(facts)

    at_least = bound.kind is Kind.AT_LEAST
    shared, outside = (stars, empty) if at_least else (empty, stars)
    clauses = []
    if len(outside) > MOST_NAMED and len(facts) == len(bound.expects):
        where = {0: "", 1: " away from it"}.get(len(bound.hints), " away from these hints")
        cells = amount(len(outside), "open cell")
        clauses.append(f"all {cells}{where} {_are(outside, not at_least)}")
    elif outside:
        clauses.append(f"{cell_names(outside)} {_are(outside, not at_least)}")
    if shared:
        why = "which they share" if at_least else "where a star would count twice"
        clauses.append(f"{cell_names(shared)}, {why}, {_are(shared, at_least)}")
    return ", and ".join(clauses)


def _full(position: Position, hint: Cell) -> str:
    name, stars = hint_names(position.board, [hint]), position.board.hints[hint]
    if stars == 0:
        return f"{name} touches no star"
    return f"{name} already has its {'star' if stars == 1 else amount(stars, 'star')}"


def _pair(position: Position, greater: Cell, lesser: Cell) -> str:
    other, shared = hint_names(position.board, [lesser]), position.need[lesser]
    own = position.around[greater] - position.around[lesser]
    if not own:
        return (
            f"{_needs(position, greater)}, and all its open cells also touch {other}, "
            "which can take no more than that"
        )
    exactly = position.around[lesser] <= position.around[greater]
    if _any_started(position, [lesser]):
        other += f", which lacks {amount(shared, 'star')},"
    return (
        f"{_needs(position, greater)}. The cells it shares with {other} "
        f"{'hold exactly' if exactly else 'can hold only'} {number(shared)}, "
        f"and it has just {amount(len(own), 'other open cell')}"
    )


def _broken_pair(position: Position, greater: Cell, lesser: Cell) -> str:
    other, shared = hint_names(position.board, [lesser]), position.need[lesser]
    own = position.around[greater] - position.around[lesser]
    allowed = f"can take only {number(shared)}" if shared > 0 else "is full"
    if not own:
        return f"{_needs(position, greater)}, all from cells beside {other}, which {allowed}"
    return (
        f"{_needs(position, greater)}, at least {number(position.need[greater] - len(own))} "
        f"from cells beside {other}, which {allowed}"
    )


def _at_least(position: Position, hints: tuple[Cell, ...]) -> str:
    left = position.left or 0
    if not hints:
        return "no stars are left"
    if len(hints) == 1:
        them = {1: "it", 2: "both"}.get(left, "them all")
        return f"only {_left(position)}, and {hint_names(position.board, hints)} needs {them}"
    every = "all that are left" if position.stars else "all there are"
    return f"{_need_between_them(position, hints)}, and that is {every}"


def _too_few_left(position: Position, hints: tuple[Cell, ...]) -> str:
    left = position.left or 0
    if left < 0:
        return f"the board has {amount(-left, 'star')} too many"
    needs = _needs(position, *hints) if len(hints) == 1 else _need_between_them(position, hints)
    return f"{needs}, with {_only(left, 'star')} left"


def _need_between_them(position: Position, hints: tuple[Cell, ...]) -> str:
    names, needs = hint_names(position.board, hints), [position.need[hint] for hint in hints]
    shared = [times - 1 for times in coverage(position, hints).values() if times > 1]
    stars = f"{_sum(needs)} {'more ' * _any_started(position, hints)}stars"
    if not shared:
        return f"{names} share no open cell. Between them they need {stars}"
    fewest = amount(sum(needs) - sum(shared), "star")
    return (
        f"{names} need {stars}. They share just {amount(len(shared), 'open cell')}, which can "
        f"save {number(sum(shared))}, so it takes at least {fewest}"
    )


def _at_most(position: Position, hints: tuple[Cell, ...]) -> str:
    if not hints:
        return f"{_left(position)} for just {amount(len(position.open), 'open cell')}"
    outside = _outside(position, hints)
    them = "it" if len(hints) == 1 else "them"
    if outside:
        rest = f"just {amount(outside, 'open cell')} {'lies' if outside == 1 else 'lie'} away from"
    else:
        rest = "every open cell touches" + " one of" * (len(hints) > 1)
    return f"{_left(position)}. {sentence(f'{_take(position, hints)}, and {rest} {them}')[:-1]}"


def _too_many_left(position: Position, hints: tuple[Cell, ...]) -> str:
    outside = _outside(position, hints)
    if not hints:
        return f"{_left(position)} for {_only(outside, 'open cell')}"
    return (
        f"{_left(position)}, while {_take(position, hints)}, and the rest of the board has "
        f"{_only(outside, 'open cell')}"
    )


def _take(position: Position, hints: tuple[Cell, ...]) -> str:
    names, needs = hint_names(position.board, hints), [position.need[hint] for hint in hints]
    if len(hints) == 1:
        return f"{names} takes {number(needs[0]) if needs[0] else 'none'} of them"
    return f"{names} can take at most {_sum(needs)} of them"


def _needs(position: Position, hint: Cell) -> str:
    noun = "more star" if _any_started(position, [hint]) else "star"
    return f"{hint_names(position.board, [hint])} needs {amount(position.need[hint], noun)}"


def _any_started(position: Position, hints: Iterable[Cell]) -> bool:
    return any(position.need[hint] < position.board.hints[hint] for hint in hints)


def _outside(position: Position, hints: tuple[Cell, ...]) -> int:
    return len(position.open) - len(coverage(position, hints))


def _left(position: Position) -> str:
    return f"{amount(position.left or 0, 'star')} {'is' if position.left == 1 else 'are'} left"


def _sum(terms: list[int]) -> str:
    return f"{' + '.join(map(str, terms))} = {sum(terms)}"


def _only(count: int, noun: str) -> str:
    return f"only {amount(count, noun)}" if count else f"no {noun}"


def _short_name(board: Board, greater: Cell, lesser: Cell) -> str:
    """The second of two hints, by its digit alone if that tells them apart."""
    return (
        hint_names(board, [lesser]) if board[greater] == board[lesser] else f"the {board[lesser]}"
    )


def _are(cells: Collection[Cell], star: bool) -> str:
    if len(cells) == 1:
        return "is a star" if star else "is empty"
    return "are stars" if star else "are empty"
