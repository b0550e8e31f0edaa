"""Cells, numbers and bounds put into words.

A step reads "reason, so conclusion". The reason names no cell that the step decides, so that it
can serve alone as advice to a player. Amounts are spelt out, to keep them apart from the hints.
"""

from collections.abc import Collection, Iterable, Sequence

from backtrail.core.words import cell_name, listed
from backtrail.tentaizu.board import Board, Cell
from backtrail.tentaizu.deduction.position import Bound, BoundKind, Fact, Position, stars_and_empty
from backtrail.tentaizu.deduction.totals import coverage

NUMBERS = "no one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
MAX_LISTED = 24  # A longer list of cells or hints is cut short,
NAMED_IF_CUT = 8  # after this many.

FEW_CELLS = 4  # Fewer than this are simply named, with no word on where they lie.


def number(count: int) -> str:
    return NUMBERS[count] if 0 <= count < len(NUMBERS) else f"{count:,}"


def amount(count: int, noun: str) -> str:
    """A count in words, with its noun.

    >>> amount(1, "star"), amount(3, "open cell"), amount(40, "star")
    ('one star', 'three open cells', '40 stars')
    """
    return f"{number(count)} {noun}{'' if count == 1 else 's'}"


def is_are(count: int) -> str:
    return "is" if count == 1 else "are"


def capitalised(text: str) -> str:
    return text[0].upper() + text[1:]


def sentence(clause: str) -> str:
    return f"{capitalised(clause)}."


def cell_names(cells: Iterable[Cell]) -> str:
    return listed(map(cell_name, sorted(cells)))


def some_cells(cells: Sequence[Cell]) -> str:
    """The cells by name, as in `r1c2 and r3c4`. A long list is cut short."""
    return _shortened([cell_name(cell) for cell in cells], "other cell")


def hint_names(board: Board, hints: Iterable[Cell]) -> str:
    return _shortened([f"the {board[hint]} at {cell_name(hint)}" for hint in hints], "other hint")


def _shortened(names: list[str], noun: str) -> str:
    """A list, for as long as a reader will bear."""
    if len(names) > MAX_LISTED:
        names = [*names[:NAMED_IF_CUT], amount(len(names) - NAMED_IF_CUT, noun)]
    return listed(names)


def facts_text(facts: Iterable[Fact]) -> str:
    """What some cells hold.

    >>> facts_text([((0, 0), True), ((0, 1), False), ((1, 1), False)])
    'r1c1 is a star, and r1c2 and r2c2 are empty'
    """
    stars, empty = stars_and_empty(facts)
    parts = [(stars, True), (empty, False)]
    clauses = [holds(cells, star) for cells, star in parts if cells]
    return (" and " if len(stars) == len(empty) == 1 else ", and ").join(clauses)


def holds(cells: Collection[Cell], star: bool) -> str:
    """That these cells are stars, or that they are empty."""
    stars = "a star" if len(cells) == 1 else "stars"
    return f"{cell_names(cells)} {is_are(len(cells))} {stars if star else 'empty'}"


def deduction(position: Position, bound: Bound) -> tuple[str, str]:
    """Why a bound with no slack decides its cells: the whole sentence, and its reason alone."""
    why = capitalised(reason(position, bound))
    is_brief = bound.kind in (BoundKind.FULL, BoundKind.NEEDS_ALL) or not bound.hints
    conclusion = _conclusion(position, bound, bound.expects)
    return f"{why}{', so' if is_brief else '. So'} {conclusion}.", f"{why}."


def link(position: Position, bound: Bound, facts: Collection[Fact]) -> str:
    """A link in a chain, as a clause, with only the facts that matter."""
    if bound.kind in (BoundKind.FULL, BoundKind.NEEDS_ALL):
        state = "is full" if bound.kind is BoundKind.FULL else "needs all its open cells"
        return f"{hint_names(position.board, bound.hints)} {state}, so {facts_text(facts)}"
    return f"{reason(position, bound)}. So {_conclusion(position, bound, facts)}"


def reason(position: Position, bound: Bound) -> str:
    """Why a bound has no slack, as a clause."""
    match bound.kind:
        case BoundKind.FULL:
            return _full(position, *bound.hints)
        case BoundKind.NEEDS_ALL:
            (hint,) = bound.hints
            cells = amount(position.need[hint], "open cell")
            return f"{_needs(position, hint)} and has just {cells}"
        case BoundKind.PAIR:
            return _pair(position, bound)
        case BoundKind.AT_LEAST:
            return _at_least(position, bound.hints)
        case BoundKind.AT_MOST:
            return _at_most(position, bound.hints)


def contradiction(position: Position, bound: Bound) -> str:
    """Why a bound is broken, as a clause."""
    match bound.kind:
        case BoundKind.FULL | BoundKind.NEEDS_ALL:
            return broken_hint(position, *bound.hints)
        case BoundKind.PAIR:
            return _broken_pair(position, bound)
        case BoundKind.AT_LEAST:
            return _too_few_left(position, bound.hints)
        case BoundKind.AT_MOST:
            return _too_many_left(position, bound.hints)


def shared_cells(position: Position, bound: Bound) -> tuple[Cell, ...]:
    """The open cells that touch both hints of a pair."""
    if bound.kind is not BoundKind.PAIR:
        return ()
    greater, lesser = bound.hints
    return tuple(sorted(position.around[greater] & position.around[lesser]))


def broken_hint(position: Position, hint: Cell) -> str:
    name, wanted = hint_names(position.board, [hint]), position.board.hints[hint]
    has = wanted - position.need[hint]
    if has > wanted:
        return f"{name} touches {amount(has, 'star')}"
    room = has + len(position.around[hint])
    return f"{name} has room for {_only(room, 'star')}"


def _conclusion(position: Position, bound: Bound, facts: Collection[Fact]) -> str:
    if len(bound.hints) == 1 and not bound.uses_total:
        return facts_text(facts)
    stars, empty = stars_and_empty(facts)
    clauses = []
    if bound.kind is BoundKind.PAIR and empty:
        greater, lesser = bound.hints
        if position.around[greater] <= position.around[lesser] or not position.need[lesser]:
            return facts_text(facts)
        clauses += [holds(stars, True)] if stars else []
        filled = _short_name(position.board, greater, lesser)
        clauses += [f"{filled} has none left for {listed(map(cell_name, empty), 'or')}"]
    elif bound.uses_total:
        at_least = bound.kind is BoundKind.AT_LEAST
        shared, outside = (stars, empty) if at_least else (empty, stars)
        if shared:
            cells = "cell" if len(shared) == 1 else "cells"
            clauses.append(f"the shared {cells} {holds(shared, at_least)}")
        if outside:
            clauses.append(_outside_cells(position, bound, outside, not at_least))
    return ", and ".join(clauses) or facts_text(facts)


def _outside_cells(position: Position, bound: Bound, cells: Sequence[Cell], star: bool) -> str:
    """What the total says of cells that none of the bound's hints touches."""
    if len(cells) < max(FEW_CELLS, _outside(position, bound.hints)):
        return holds(cells, star)
    away = {0: "", 1: " away from it"}.get(len(bound.hints), " away from them")
    if len(cells) > MAX_LISTED:
        return f"all {amount(len(cells), 'open cell')}{away} are {'stars' if star else 'empty'}"
    return f"every open cell{away} is {'a star' if star else 'empty'}: {cell_names(cells)}"


def _full(position: Position, hint: Cell) -> str:
    name, stars = hint_names(position.board, [hint]), position.board.hints[hint]
    if stars == 0:
        return f"{name} touches no star"
    return f"{name} already has its {'star' if stars == 1 else amount(stars, 'star')}"


def _pair(position: Position, bound: Bound) -> str:
    greater, lesser = bound.hints
    other, allowed = hint_names(position.board, [lesser]), position.need[lesser]
    own = position.around[greater] - position.around[lesser]
    if not allowed:  # Only in a chain, where this saves a link.
        rest = f", so {hint_names(position.board, [greater])} needs all its other open cells"
        return f"{other} is full{rest if own else ''}"
    shared = cell_names(shared_cells(position, bound))
    if not own:
        return f"{_needs(position, greater)} among {shared}, which fills {other}"
    return f"{_needs(position, greater)}, and {other} {_allows(position, lesser)} among {shared}"


def _broken_pair(position: Position, bound: Bound) -> str:
    greater, lesser = bound.hints
    other, allowed = hint_names(position.board, [lesser]), position.need[lesser]
    own = position.around[greater] - position.around[lesser]
    limit = _allows(position, lesser) if allowed > 0 else "is full"
    if not (shared := cell_names(shared_cells(position, bound))):
        return broken_hint(position, greater if position.is_broken(greater) else lesser)
    some = f", at least {number(position.need[greater] - len(own))} of them" if own else ""
    return f"{_needs(position, greater)}{some} among {shared}, where {other} {limit}"


def _at_least(position: Position, hints: tuple[Cell, ...]) -> str:
    left = position.left or 0
    if not hints:
        return "no stars are left"
    if len(hints) == 1:
        them = {1: "it", 2: "both"}.get(left, "them all")
        supply = f"only {_left(position)}"
        if not position.stars:
            supply = f"the board has {_only(left, 'star')}"
        return f"{supply}, and {hint_names(position.board, hints)} needs {them}"
    if not position.stars:
        return f"{_need_together(position, hints)}, and the board has only {number(left)}"
    return f"{_need_together(position, hints)}, and only {number(left)} {is_are(left)} left"


def _too_few_left(position: Position, hints: tuple[Cell, ...]) -> str:
    left = position.left or 0
    if left < 0:
        return f"the board has {amount(-left, 'star')} too many"
    needs = _needs(position, *hints) if len(hints) == 1 else _need_together(position, hints)
    return f"{needs}, with {f'only {number(left)}' if left else 'none'} left"


def _need_together(position: Position, hints: tuple[Cell, ...]) -> str:
    names, needs = hint_names(position.board, hints), [position.need[hint] for hint in hints]
    shared = [times - 1 for times in coverage(position, hints).values() if times > 1]
    need = f"{'still ' * _any_started(position, hints)}need {_sum(needs)} stars"
    if not shared:
        return f"{names}, which share no open cell, {need}"
    stars = f"{'A star' if len(shared) == 1 else 'Stars'} in the {amount(len(shared), 'cell')}"
    count = "twice" if max(shared) == 1 else "more than once"
    return (
        f"{names} {need}. {stars} they share would count {count}, "
        f"but it still takes at least {number(sum(needs) - sum(shared))}"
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
    return f"{_left(position)}. {capitalised(_take(position, hints))}, and {rest} {them}"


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
    shared = max(coverage(position, hints).values(), default=0) > 1
    how = " (fewer, if they share a star)" if shared else ""
    return f"{names} {'can take at most' if shared else 'take'} {_sum(needs)} of them{how}"


def _needs(position: Position, hint: Cell) -> str:
    noun = "more star" if _any_started(position, [hint]) else "star"
    return f"{hint_names(position.board, [hint])} needs {amount(position.need[hint], noun)}"


def _allows(position: Position, hint: Cell) -> str:
    return f"allows only {number(position.need[hint])}{' more' * _any_started(position, [hint])}"


def _any_started(position: Position, hints: Iterable[Cell]) -> bool:
    return any(position.need[hint] < position.board.hints[hint] for hint in hints)


def _outside(position: Position, hints: tuple[Cell, ...]) -> int:
    return len(position.open) - len(coverage(position, hints))


def _left(position: Position) -> str:
    return f"{amount(position.left or 0, 'star')} {is_are(position.left or 0)} left"


def _sum(terms: list[int]) -> str:
    if len(terms) > MAX_LISTED:
        return number(sum(terms))
    return f"{' + '.join(map(str, terms))} = {sum(terms)}"


def _only(count: int, noun: str) -> str:
    return f"only {amount(count, noun)}" if count else f"no {noun}"


def _short_name(board: Board, greater: Cell, lesser: Cell) -> str:
    """The second of two hints, by its digit alone if that tells them apart."""
    return (
        hint_names(board, [lesser]) if board[greater] == board[lesser] else f"the {board[lesser]}"
    )
