"""Rule 4: suppose that a cell is a star, or empty, and soon reach a contradiction.

Each link of a chain is a bound whose slack the earlier links have used up. A `Supposition` draws
links in the order of how many hints they rest on, as in Dijkstra's algorithm, so the first
contradiction that it reaches is a short one.

An `Agenda` spares each step a look at the whole board. A cell is tried at ever higher levels, each
with more hints than the last, and every cell has its turn at one level before any has it at the
next. What a try showed stands until something that it rests on changes.
"""

import heapq
import itertools
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from typing import Generic, TypeVar

from backtrail.core.budget import Budget
from backtrail.tentaizu.board import Cell
from backtrail.tentaizu.deduction.position import (
    Bound,
    BoundKind,
    Fact,
    Position,
    hint_bound,
    pair_bound,
)
from backtrail.tentaizu.deduction.prover import fewest_hints
from backtrail.tentaizu.deduction.steps import Rule
from backtrail.tentaizu.deduction.totals import tight_total_bounds

# How hard a link is to read, which settles ties between chains on equally many hints.
EFFORT = {
    BoundKind.FULL: 2,
    BoundKind.NEEDS_ALL: 2,
    BoundKind.PAIR: 5,
    BoundKind.AT_LEAST: 7,
    BoundKind.AT_MOST: 8,
}

T = TypeVar("T")

MAX_LINKS = 5  # The broken bound among them.
MIN_CHAIN_HINTS = 3  # What two hints decide without the total, rule 2 has found.
MAX_CHAIN_HINTS = 7
TOTAL_SLACK = 2
ENOUGH_CHAINS = 12  # Of equally few hints, to choose the simplest from.


@dataclass(slots=True)
class Inference:
    """A bound, the facts that used up its slack, and all that those facts rest on."""

    bound: Bound
    premises: tuple[Fact, ...]
    efforts: dict[Bound, int]  # For each of its links.
    hints: set[Cell]


@dataclass(frozen=True)
class Chain:
    """What is supposed; each bound that follows, with the facts it adds; the bound that breaks."""

    supposed: tuple[Fact, ...]
    links: tuple[tuple[Bound, tuple[Fact, ...]], ...]
    broken: Bound
    hints: frozenset[Cell]
    effort: int
    rule = Rule.CHAIN

    @property
    def uses_total(self) -> bool:
        return self.broken.uses_total or any(bound.uses_total for bound, _ in self.links)

    def facts(self, position: Position) -> list[Fact]:
        """What a chain from one supposed fact proves."""
        ((cell, star),) = self.supposed
        return position.with_twins((cell, not star), self.hints)


class BoundIndex:
    """The bounds of a position, looked up by the fact that would be an exception to them.

    Only `hints` take part, if they are given. Bounds are made when they are first asked for.
    """

    def __init__(self, position: Position, hints: Set[Cell] | None = None) -> None:
        self.position = position
        self.hints = position.around.keys() if hints is None else hints
        self._local: dict[Fact, list[Bound]] = {}
        self._partners: dict[Cell, list[Cell]] = {}
        self._made: dict[tuple[Cell, Cell | bool], Bound] = {}
        self._holding: dict[Cell, list[Bound]] = defaultdict(list)
        self._by_total: dict[Fact, list[Bound]] = {}

    def use_total(self, bounds: Iterable[Bound]) -> None:
        """Take these bounds by the total, in place of any earlier ones."""
        self._by_total = defaultdict(list)
        for bound in bounds:
            for (cell, star), weight in bound.expects.items():
                self._by_total[cell, not star] += [bound] * weight

    def update(self, decided: Iterable[Cell]) -> set[Bound]:
        """Take decided cells out of the bounds, and return those that lose slack by it."""
        tightened = set()
        for cell in decided:
            star = cell in self.position.stars
            self._local.pop((cell, False), None)
            self._local.pop((cell, True), None)
            for bound in self._holding.pop(cell, ()):
                if not bound.expects.pop((cell, star), 0):
                    bound.slack -= bound.expects.pop((cell, not star))
                    tightened.add(bound)
        return {bound for bound in tightened if bound.expects}

    def against(self, fact: Fact) -> list[Bound]:
        """The bounds whose slack this fact uses up, each as often as it does."""
        if (bounds := self._local.get(fact)) is None:
            bounds = self._local[fact] = self._local_bounds(*fact)
        return bounds + self._by_total[fact] if fact in self._by_total else bounds

    def _local_bounds(self, cell: Cell, star: bool) -> list[Bound]:
        position, made, bounds = self.position, self._made, []
        for hint in position.hints_at[cell]:
            if hint not in self.hints:
                continue
            key = hint, not star
            bounds.append(made.get(key) or self._keep(key, hint_bound(position, *key)))
            for other in self._partners_of(hint):
                if cell not in position.around[other]:
                    pair = (other, hint) if star else (hint, other)
                    bounds.append(made.get(pair) or self._keep(pair, pair_bound(position, *pair)))
        return bounds

    def _keep(self, key: tuple[Cell, Cell | bool], bound: Bound) -> Bound:
        self._made[key] = bound
        for cell, _ in bound.expects:
            self._holding[cell].append(bound)
        return bound

    def _partners_of(self, hint: Cell) -> list[Cell]:
        """The hints that share several cells with it. Through one, two plain links say the same."""
        if hint not in self._partners:
            around = self.position.around
            self._partners[hint] = [
                other
                for other in self.position.overlapping(hint)
                if other in self.hints and len(around[hint] & around[other]) > 1
            ]
        return self._partners[hint]


class Supposition:
    """What follows from some supposed facts. `follow` goes on from where it last stopped."""

    def __init__(
        self, index: BoundIndex, supposed: Sequence[Fact], max_links: int, max_hints: int
    ) -> None:
        self.index, self.supposed = index, tuple(supposed)
        self.max_links, self.max_hints = max_links, max_hints
        self.chain: Chain | None = None  # The contradiction, once it is reached.
        self.facts: set[Fact] = set()
        self.causes: dict[Cell, Inference | None] = {}
        self._exceptions: dict[Bound, tuple[Fact, ...]] = {}
        self._waiting: list[tuple[int, int, bool, int, Inference]] = []
        self._order = itertools.count()
        self._learn(supposed, None)

    @property
    def hints_wanted(self) -> int | None:
        """How many hints the next link would rest on, if there is one."""
        return self._waiting[0][0] if self._waiting else None

    def follow(self, max_hints: int | None = None) -> "Supposition":
        """Draw the links that rest on so many hints, or else all, up to a contradiction."""
        waiting, causes, limit = self._waiting, self.causes, max_hints or self.max_hints
        while waiting and waiting[0][0] <= limit and not self.chain:
            _, effort, holds, _, inference = heapq.heappop(waiting)
            bound = inference.bound
            if not holds:
                self.chain = self._trace(inference, effort)
            elif len(self._exceptions[bound]) == bound.slack:  # Or it has been broken since.
                facts = [fact for fact in bound.expects if fact[0] not in causes]
                if facts:
                    self._learn(sorted(facts), inference)
        return self

    def tightness(self, cell: Cell) -> float:
        """How near an open cell would bring bounds to their end, whichever way it were decided."""
        star, empty = (
            sum(
                0.25 ** (bound.slack - len(self._exceptions.get(bound, ())))
                for bound in self.index.against((cell, value))
            )
            for value in (True, False)
        )
        return star * empty

    def _learn(self, facts: Sequence[Fact], cause: Inference | None) -> None:
        causes, exceptions = self.causes, self._exceptions
        tightened: dict[Bound, tuple[Fact, ...]] = {}
        self.facts.update(facts)
        for fact in facts:
            causes[fact[0]] = cause
            alone = (fact,)
            for bound in self.index.against(fact):
                spent = exceptions[bound] = (
                    exceptions[bound] + alone if bound in exceptions else alone
                )
                if len(spent) >= bound.slack:
                    tightened[bound] = spent
        # A bound that holds is of use only if it adds a fact, and another link may follow it.
        may_go_on = (len(cause.efforts) if cause else 0) + 2 <= self.max_links
        for bound, spent in tightened.items():
            if len(spent) > bound.slack:
                self._infer(bound, spent[: bound.slack + 1], holds=False)
            elif may_go_on:
                for cell, _ in bound.expects:
                    if cell not in causes:
                        self._infer(bound, spent, holds=True)
                        break

    def _infer(self, bound: Bound, premises: tuple[Fact, ...], holds: bool) -> None:
        """Rest a bound on its earliest exceptions, which are the cheapest, and let it wait."""
        efforts, hints, last = {bound: EFFORT[bound.kind]}, {*bound.hints}, None
        for cell, _ in premises:
            if (cause := self.causes[cell]) and cause is not last:
                efforts |= cause.efforts
                hints |= cause.hints
                last = cause
        if len(efforts) + holds <= self.max_links and len(hints) <= self.max_hints:
            inference, effort = Inference(bound, premises, efforts, hints), sum(efforts.values())
            heapq.heappush(self._waiting, (len(hints), effort, holds, next(self._order), inference))

    def _trace(self, last: Inference, effort: int) -> Chain:
        """The links that the contradiction rests on, each with only the facts that matter."""
        used: set[Fact] = set()
        unseen = list(last.premises)
        while unseen:
            fact = unseen.pop()
            if fact not in used and (cause := self.causes[fact[0]]):
                used.add(fact)
                unseen.extend(cause.premises)
        stars = dict(used)
        links: dict[Bound, list[Fact]] = defaultdict(list)
        for cell, cause in self.causes.items():
            if cause and cell in stars:
                links[cause.bound].append((cell, stars[cell]))
        steps = tuple((bound, tuple(facts)) for bound, facts in links.items())
        return Chain(self.supposed, steps, last.bound, frozenset(last.hints), effort)


class Agenda(Generic[T]):
    """Open cells that wait to be tried, from the top down, and what was found for others."""

    def __init__(self, position: Position, cells: Iterable[Cell], lowest: int) -> None:
        self.position, self.lowest = position, lowest
        self.found: dict[Cell, tuple[int, T]] = {}  # Each with its level.
        # Cells that touch the same hints stand or fall together, so the first speaks for all.
        firsts = {tuple(position.hints_at[cell]): cell for cell in sorted(cells, reverse=True)}
        self._cells = set(firsts.values())
        self._levels: dict[Cell, int] = {}
        self._waiting: list[tuple[int, Cell]] = []
        self._grounds: dict[Cell, Collection[Hashable]] = {}
        self._resting_on: dict[Hashable, set[Cell]] = defaultdict(set)
        self.start_again()

    def start_again(self) -> None:
        self._cells &= self.position.open
        self.found.clear()
        self._resting_on.clear()
        self._levels = dict.fromkeys(self._cells, self.lowest)
        self._waiting = sorted((self.lowest, cell) for cell in self._cells)

    def rest(self, cell: Cell, grounds: Collection[Hashable]) -> None:
        """Note what a cell's last try rests on."""
        self._grounds[cell] = grounds
        for ground in grounds:
            self._resting_on[ground].add(cell)

    def resting_on(self, grounds: Iterable[Hashable]) -> list[Cell]:
        """The cells whose last try rests on these grounds, each once for every such ground."""
        resting, current = self._resting_on, self._grounds
        return [cell for g in grounds if g in resting for cell in resting[g] if g in current[cell]]

    def restart(self, cells: Iterable[Cell]) -> None:
        for cell in cells:
            self.found.pop(cell, None)
            self._grounds[cell] = ()
            self.wait(cell, self.lowest)

    def wait(self, cell: Cell, level: int) -> None:
        if self._levels.get(cell) != level:
            self._levels[cell] = level
            heapq.heappush(self._waiting, (level, cell))

    def due(self, enough: int) -> Iterator[tuple[Cell, int]]:
        """Cells to try, with their levels. The caller may enter each as `found`, or let it `wait`.

        It ends once nothing could be found at a lower level than something has been, and the
        cells at that level have all been tried, or there are `enough` finds to choose from.
        """
        finds = Counter(level for level, _ in self.found.values())
        while self._waiting:
            level, cell = self._waiting[0]
            if finds[level] >= enough or min(finds, default=level) < level:
                return
            heapq.heappop(self._waiting)
            if self._levels.get(cell) == level and cell in self.position.open:
                del self._levels[cell]
                yield cell, level
                if cell in self.found:
                    finds[level] += 1


class Chains:
    """Finds steps by rule 4 for some cells. On its agenda, a level is a number of hints."""

    def __init__(
        self, position: Position, solution: Set[Cell], cells: Iterable[Cell], budget: Budget
    ) -> None:
        self.position, self.solution, self.budget = position, solution, budget
        self.agenda = Agenda[Chain](position, cells, MIN_CHAIN_HINTS)
        self._index = BoundIndex(position)
        self._by_total: list[Bound] = []
        self._paused: dict[Cell, Supposition] = {}

    def shortest(self, decided: Collection[Cell]) -> Chain | None:
        """A chain on the fewest hints. `decided` are the cells that were open at the last call."""
        self._update(decided)
        by_total = tight_total_bounds(
            self.position, self.solution, MAX_CHAIN_HINTS, TOTAL_SLACK, self.budget
        )
        if by_total or self._by_total:  # Every step changes what the total says.
            self._by_total = by_total
            self._index.use_total(by_total)
            self.agenda.start_again()
        while True:
            for cell, max_hints in self.agenda.due(ENOUGH_CHAINS):
                self._try(cell, max_hints)
            if not self.agenda.found:
                return None
            best = min((chain for _, chain in self.agenda.found.values()), key=_simplicity)
            if minimal := self._minimal(best):
                return minimal
            del self.agenda.found[best.supposed[0][0]]

    def _update(self, decided: Collection[Cell]) -> None:
        """Try a cell again if one that follows is decided, or it now uses up a bound's slack."""
        agenda = self.agenda
        for cell in decided:
            self._paused.pop(cell, None)
        agenda.restart(agenda.resting_on(itertools.product(decided, (False, True))))
        for bound in self._index.update(decided):
            spent = agenda.resting_on([(cell, not star) for cell, star in bound.expects])
            agenda.restart([cell for cell in set(spent) if spent.count(cell) >= bound.slack])
        changed = self.position.hints_touching(decided)
        agenda.restart([cell for cell, (_, chain) in agenda.found.items() if changed & chain.hints])

    def _try(self, cell: Cell, max_hints: int) -> None:
        self.budget.check()
        supposition = self._paused.pop(cell, None)
        if supposition is None or max_hints == MIN_CHAIN_HINTS:
            supposed = [(cell, cell not in self.solution)]
            supposition = Supposition(self._index, supposed, MAX_LINKS, MAX_CHAIN_HINTS)
        if chain := supposition.follow(max_hints).chain:
            self.agenda.found[cell] = max_hints, chain
        elif supposition.hints_wanted:
            self._paused[cell] = supposition
            self.agenda.wait(cell, supposition.hints_wanted)
        self.agenda.rest(cell, supposition.facts)

    def _minimal(self, chain: Chain) -> Chain | None:
        """The chain if it needs all that it cites, or else one on less, if there is one."""
        cited = sorted(chain.hints)
        if len(cited) == MIN_CHAIN_HINTS and not chain.uses_total:
            return chain
        hints, uses_total = fewest_hints(self.position, cited, chain.supposed, self.budget)
        if (hints, uses_total) == (cited, chain.uses_total):
            return chain
        allowed = frozenset(hints)
        index = BoundIndex(self.position, allowed)
        if uses_total:
            index.use_total(b for b in self._by_total if allowed.issuperset(b.hints))
        return Supposition(index, chain.supposed, MAX_LINKS, MAX_CHAIN_HINTS).follow().chain


def _simplicity(chain: Chain) -> tuple[int, int, bool, Cell]:
    """Few hints, then easy links. To suppose a star comes more naturally than to suppose none."""
    ((cell, star),) = chain.supposed
    return len(chain.hints), chain.effort, not star, cell
