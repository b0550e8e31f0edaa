"""Rule 5: a minimal set of hints that forces a cell, and the cases that show it."""

from collections.abc import Collection, Iterable, Iterator, Set
from dataclasses import dataclass

from backtrail.core.budget import Budget
from backtrail.tentaizu.board import Board, Cell
from backtrail.tentaizu.deduction.chains import MAX_LINKS, Agenda, BoundIndex, Chain, Supposition
from backtrail.tentaizu.deduction.position import Fact, Position
from backtrail.tentaizu.deduction.prover import Prover, fewest_hints, forced_cells
from backtrail.tentaizu.deduction.steps import Rule
from backtrail.tentaizu.deduction.totals import MAX_HINTS, tight_total_bounds

REACHES = (2, 3, 5, None)  # How many rings of hints around a cell to try, in turn.
ENOUGH_REASONS = 8  # Of so many cells that some hints force,
FINALISTS = 3  # so many have their hints cut to a minimal set, and the smallest wins.
MAX_OVERHEAD = 8  # A SAT solver that holds so many times the hints in question is slow.
MAX_SPLITS = 4  # So there are at most 16 cases.
CANDIDATES = 4  # So many cells are tried for each split.
MAX_CASE_LINKS = 40
LONG_LIST = 80  # With more live hints than this, an argument by the total cites dozens.
TOTAL_SLACK = 3  # Ever looser sums of hints are offered to the cases, up to this slack,
ENOUGH_SUMS = 20  # or until there are so many.


@dataclass(frozen=True)
class Reason:
    """Hints that cannot all be met unless `fact` holds."""

    fact: Fact
    hints: tuple[Cell, ...]
    uses_total: bool


@dataclass(frozen=True)
class Branch:
    """One case. It has no chain if the argument against it is too long to spell out."""

    supposed: tuple[Fact, ...]
    chain: Chain | None


@dataclass(frozen=True)
class Proof(Reason):
    """A reason, with cases that between them cover the opposite of its fact, and all fail.

    `besides` are the other facts that a very long list of hints forces, so that it is cited once.
    """

    branches: tuple[Branch, ...]
    besides: tuple[Fact, ...]
    rule = Rule.CASES

    def facts(self, position: Position) -> list[Fact]:
        return [*position.with_twins(self.fact, self.hints), *self.besides]


class Cases:
    """Finds steps by rule 5 for some cells. On its agenda, a level is one of the `REACHES`."""

    def __init__(
        self, position: Position, solution: Set[Cell], cells: Iterable[Cell], budget: Budget
    ) -> None:
        self.position, self.solution, self.budget = position, solution, budget
        self._agenda = Agenda[Reason](position, cells, lowest=0)
        self._provers = [Prover(position, budget) for _ in REACHES]  # Each as large as it needs.

    def simplest(self, forced: Set[Cell], decided: Collection[Cell]) -> Proof | Chain:
        """A proof for one of the forced cells, by hints alone if they suffice for any.

        `decided` are the cells that were open at the last call. Now and then the fewest hints
        reveal a short chain that the search for rule 4 passed by.
        """
        for prover in self._provers:
            prover.catch_up(decided)
        self._agenda.restart(self._agenda.resting_on(decided))
        for cell in decided:
            self._agenda.found.pop(cell, None)
        for cell, level in self._agenda.due(ENOUGH_REASONS):
            self._try(cell, level)
        found = sorted((reason for _, reason in self._agenda.found.values()), key=_length)
        reason = min(self._minimal(found) if found else self._with_total(forced), key=_length)
        branches = _branches(self.position, self.solution, reason, self.budget)
        chain = branches[0].chain
        if len(branches) == 1 and chain and len(chain.links) < MAX_LINKS:
            return chain
        besides = self._besides(forced, reason) if len(reason.hints) > MAX_HINTS else ()
        return Proof(reason.fact, reason.hints, reason.uses_total, branches, besides)

    def _try(self, cell: Cell, level: int) -> None:
        position, star = self.position, cell in self.solution
        if not (hints := position.nearby(position.hints_at[cell], REACHES[level])):
            return
        if self._provers[level].hints_added > MAX_OVERHEAD * len(hints):
            self._provers[level] = Prover(position, self.budget)
        prover, cells = self._provers[level], position.cells_around(hints)
        prover.prefer(cells, self.solution)
        if core := prover.core(hints, [(cell, not star)]):
            self._agenda.found[cell] = level, Reason((cell, star), tuple(core), uses_total=False)
            return
        # This way round the hints stays open until a cell that it flips is decided.
        self._agenda.rest(cell, prover.stars_among(cells) ^ (cells & self.solution))
        if len(position.hints_touching(cells)) > len(hints):
            self._agenda.wait(cell, level + 1)

    def _minimal(self, reasons: list[Reason]) -> Iterator[Reason]:
        """The first reasons, each cut to a minimal set of hints. Long ones are slow to cut."""
        for reason in reasons[: FINALISTS if len(reasons[0].hints) <= MAX_HINTS else 1]:
            cell, star = reason.fact
            hints, _ = fewest_hints(self.position, reason.hints, [(cell, not star)], self.budget)
            yield Reason(reason.fact, tuple(sorted(hints)), uses_total=False)

    def _with_total(self, forced: Set[Cell]) -> Iterator[Reason]:
        position, live = self.position, self.position.live_hints()
        # Cells that many hints touch are the quickest to go wrong. But if the list is bound to be
        # long, a cell that few touch is best: its hints pin the total, and so force much besides.
        sign = 1 if len(live) > LONG_LIST else -1
        cells = sorted(forced, key=lambda cell: (sign * len(position.hints_at[cell]), cell))
        for cell in cells[: FINALISTS if len(live) <= MAX_HINTS else 1]:
            nearest_first = list(dict.fromkeys(position.nearby(position.hints_at[cell]) + live))
            star = cell in self.solution
            hints, total = fewest_hints(position, nearest_first, [(cell, not star)], self.budget)
            yield Reason((cell, star), tuple(sorted(hints)), total)

    def _besides(self, forced: Set[Cell], reason: Reason) -> tuple[Fact, ...]:
        """A total at its very limit forces hundreds of cells, each by much the same many hints."""
        position = self.position
        others = forced - position.twins(reason.fact[0], reason.hints)
        cited = position.as_board(reason.hints)
        alone = Position(cited if reason.uses_total else Board(cited.rows, None))
        cells = forced_cells(alone, position.open & self.solution, self.budget, among=others)
        return tuple((cell, cell in self.solution) for cell in sorted(cells))


def _length(reason: Reason) -> tuple[int, Fact]:
    return len(reason.hints), reason.fact


def _branches(
    position: Position, solution: Set[Cell], reason: Reason, budget: Budget
) -> tuple[Branch, ...]:
    index = BoundIndex(position, frozenset(reason.hints))
    for slack in range(1, TOTAL_SLACK + 1) if reason.uses_total else ():
        by_total = tight_total_bounds(position, solution, MAX_HINTS, slack, budget, reason.hints)
        index.use_total(by_total)
        if len(by_total) >= ENOUGH_SUMS:
            break
    # Cases on more hints than this would be too long to read.
    cells = sorted(position.cells_around(reason.hints)) if len(reason.hints) <= MAX_HINTS else []

    def attempt(*supposed: Fact) -> Supposition:
        budget.check()
        return Supposition(index, supposed, MAX_CASE_LINKS, len(reason.hints)).follow()

    def explore(supposition: Supposition) -> Iterator[Branch]:
        undecided = [cell for cell in cells if cell not in supposition.causes]
        if supposition.chain or not undecided or len(supposition.supposed) > MAX_SPLITS:
            yield Branch(supposition.supposed, supposition.chain)
            return
        splits = (
            (
                attempt(*supposition.supposed, (cell, True)),
                attempt(*supposition.supposed, (cell, False)),
            )
            for cell in sorted(undecided, key=supposition.tightness, reverse=True)[:CANDIDATES]
        )
        halves = [branch for half in max(splits, key=_split_quality) for branch in explore(half)]
        # A split that settles nothing is not worth reading.
        yield from (
            halves if any(half.chain for half in halves) else [Branch(supposition.supposed, None)]
        )

    cell, star = reason.fact
    return tuple(explore(attempt((cell, not star))))


def _split_quality(halves: tuple[Supposition, Supposition]) -> tuple[int, int, int]:
    """A good split ends both halves, or goes far in those that it leaves; and is short."""
    chains = [half.chain for half in halves if half.chain]
    progress = min((len(half.causes) for half in halves if not half.chain), default=0)
    return len(chains), progress, -sum(chain.effort for chain in chains)
