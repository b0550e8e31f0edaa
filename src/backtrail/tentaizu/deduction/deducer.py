"""Runs the rules, easiest first."""

from collections.abc import Collection, Sequence, Set
from functools import cached_property

from backtrail.core.budget import Budget
from backtrail.tentaizu.analysis import analyze
from backtrail.tentaizu.board import Board, Cell
from backtrail.tentaizu.deduction.bounds import Bound, LocalRules
from backtrail.tentaizu.deduction.cases import Cases, Proof
from backtrail.tentaizu.deduction.chains import Chain, Chains
from backtrail.tentaizu.deduction.position import Fact, Position
from backtrail.tentaizu.deduction.prover import forced_cells
from backtrail.tentaizu.deduction.totals import TotalRule

Argument = Bound | Chain | Proof  # Each has its `rule`, `hints`, `uses_total` and `facts`.


class Deducer:
    """Finds the easiest argument on a board, and decides its cells.

    Knowing one solution tells rules 3 to 5 where to look. No argument rests on it. Unless some
    `solutions` are given, they are searched for when rules 1 and 2 are first stuck.
    """

    def __init__(self, board: Board, budget: Budget, solutions: Sequence[Set[Cell]] = ()) -> None:
        self.position, self.budget, self._given = Position(board), budget, solutions
        self.local = LocalRules(self.position)
        # The cells decided since rules 4 and 5 last looked.
        self._decided_since_chains: list[Cell] = []
        self._decided_since_cases: list[Cell] = []

    def easiest(self) -> Argument | None:
        """The next argument, or None if there is no solution or nothing more is forced."""
        if bound := self.local.next_bound():
            return bound
        if not self.position.open or not self.solutions:
            return None
        if bound := self._totals.next_bound():
            return bound
        if self._forced.isdisjoint(self.position.open):
            return None
        decided, self._decided_since_chains = self._decided_since_chains, []
        self._decided_since_cases += decided
        if chain := self.chains.shortest(decided):
            return chain
        decided, self._decided_since_cases = self._decided_since_cases, []
        return self._cases.simplest(self._forced & self.position.open, decided)

    def apply(self, facts: Collection[Fact]) -> None:
        self.local.apply(facts)
        self._decided_since_chains += [cell for cell, _ in facts]

    @cached_property
    def solutions(self) -> Sequence[Set[Cell]]:
        """Two of the board's solutions, or all that it has if they are fewer."""
        return self._given or solutions_from(self.position, self.budget)

    @cached_property
    def chains(self) -> Chains:
        return Chains(self.position, self.solutions[0], self._forced, self.budget)

    @cached_property
    def _totals(self) -> TotalRule:
        return TotalRule(self.position, self.solutions[0], self.budget)

    @cached_property
    def _cases(self) -> Cases:
        return Cases(self.position, self.solutions[0], self._forced, self.budget)

    @cached_property
    def _forced(self) -> set[Cell]:
        if len(self.solutions) == 1:
            return set(self.position.open)
        return forced_cells(self.position, self.solutions[0], self.budget)


def some_solutions(board: Board, budget: Budget) -> list[frozenset[Cell]]:
    """Up to two solutions. Rules 1 and 2 go first, so few boards have to load the tuned solver."""
    position = Position(board)
    LocalRules(position).exhaust(budget)
    return solutions_from(position, budget)


def solutions_from(position: Position, budget: Budget) -> list[frozenset[Cell]]:
    """Up to two solutions that agree with the cells decided so far."""
    if any(map(position.is_broken, position.need)) or (position.left or 0) < 0:
        return []
    if position.is_finished():
        return [frozenset(position.stars | position.open if position.left else position.stars)]
    rest = analyze(position.as_board(position.live_hints()), budget=budget)
    found = {"none": [], "unique": [rest.stars], "multiple": [rest.stars, rest.other or []]}
    return [frozenset(position.stars.union(stars)) for stars in found[rest.status]]
