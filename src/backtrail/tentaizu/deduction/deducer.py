"""Runs the rules, easiest first, and so tells how hard a board is for a player.

A player has finished once the stars are placed, and counting the last stars into the last open
cells takes no thought. The grade is that of the hardest rule needed to come so far.
"""

import math
from collections.abc import Collection, Iterator, Sequence, Set
from functools import cached_property
from typing import NamedTuple

from backtrail.core.budget import Budget, as_budget
from backtrail.tentaizu.analysis import analyze
from backtrail.tentaizu.board import Board, Cell, Rows, as_board
from backtrail.tentaizu.deduction.cases import Cases, Proof
from backtrail.tentaizu.deduction.chains import Chain, Chains
from backtrail.tentaizu.deduction.position import Bound, Fact, LocalRules, Position
from backtrail.tentaizu.deduction.prover import forced_cells
from backtrail.tentaizu.deduction.steps import GRADES, Rule
from backtrail.tentaizu.deduction.totals import TotalRule

Argument = Bound | Chain | Proof  # Each has its `rule`, `hints`, `uses_total` and `facts`.

# The effort that puts a board half-way through its grade.
HALF_WAY = {"easy": 13, "medium": 23, "hard": 36, "expert": 70}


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


class Rating(NamedTuple):
    grade: str
    difficulty: float


def grade(board: Board | Rows, *, budget: Budget | None = None) -> str | None:
    """The hardest rule that a board needs, as one of `GRADES`; None unless it has one solution.

    >>> grade(Board(["1..."], total=1)), grade(Board([".1.1."], total=1))
    ('easy', 'hard')
    """
    position, budget = Position(as_board(board)), as_budget(budget)
    by_hints = grade_by_hints(position, budget)
    solutions = solutions_from(position, budget)
    if len(solutions) != 1:
        return None
    return by_hints or grade_beyond_hints(position, solutions[0], budget)


def difficulty(board: Board | Rows, *, budget: Budget | None = None) -> float | None:
    """How hard a board is, from 1.00 to 4.99; None unless it has one solution.

    The whole part is its grade. The rest grows with how hard its steps are, and with how few are
    to be had at each moment.

    >>> difficulty(Board(["1..."], total=1)), difficulty(Board([".1.1."], total=1))
    (1.0, 3.04)
    """
    board, budget = as_board(board), as_budget(budget)
    solutions = some_solutions(board, budget)
    return rate(board, solutions[0], budget).difficulty if len(solutions) == 1 else None


def rate(board: Board, solution: Set[Cell], budget: Budget) -> Rating:
    """The grade and the difficulty of a board whose only solution is known."""
    hardest, effort = Rule.ONE_HINT, 0.0
    for rule, cost in _rounds(Deducer(board, budget, [solution])):
        hardest, effort = max(hardest, rule), effort + cost
    hundredths = math.floor(100 * effort**2 / (effort**2 + HALF_WAY[hardest.grade] ** 2))
    return Rating(hardest.grade, (100 * GRADES.index(hardest.grade) + 100 + hundredths) / 100)


def _rounds(deducer: Deducer) -> Iterator[tuple[Rule, float]]:
    """Solve the board as a player does, and give each round's rule and effort.

    With n steps to be had, one is found in 1/n of the time that a lone one takes. A round of
    rule 1 or 2 takes all that there are, so their order, and the way up of the board, is no matter.
    """
    position = deducer.position
    while not position.is_finished():
        deducer.budget.check()
        if bounds := deducer.local.all_easiest():
            steps = {frozenset(bound.expects) for bound in bounds}
            rule, cited = bounds[0].rule, len(bounds[0].hints)
            yield rule, cited * rule.effort * sum(1 / n for n in range(1, len(steps) + 1))
            deducer.apply(frozenset().union(*steps))
            continue
        argument = deducer.easiest()
        assert argument is not None
        rule, cited = argument.rule, len(argument.hints) + argument.uses_total
        choices = max(1, len(deducer.chains.agenda.found)) if rule is Rule.CHAIN else 1
        yield rule, cited * rule.effort * (1 + 1 / choices) / 2  # Half of it is the search.
        deducer.apply(argument.facts(position))


def grade_by_hints(position: Position, budget: Budget) -> str | None:
    """Go as far as rules 1 and 2 do. Return the grade if that is far enough.

    Deciding a cell never spoils an argument by rules 1 to 3, so the order of steps is no matter.
    """
    local = LocalRules(position)
    for rule in (Rule.ONE_HINT, Rule.TWO_HINTS):
        local.exhaust(budget, pairs=rule is Rule.TWO_HINTS)
        if position.is_finished():
            return rule.grade
    return None


def grade_beyond_hints(position: Position, solution: Set[Cell], budget: Budget) -> str:
    """The grade of a position at which rules 1 and 2 are stuck."""
    return "hard" if finish_by_total(position, solution, budget) else "expert"


def finish_by_total(position: Position, solution: Set[Cell], budget: Budget) -> bool:
    """Go on by rules 1 to 3 from where rules 1 and 2 are stuck. Return whether that is enough."""
    local, totals = LocalRules(position), TotalRule(position, solution, budget)
    while bound := totals.next_bound():
        local.apply(bound.expects)
        local.exhaust(budget)
    return not position.open
