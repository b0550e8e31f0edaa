"""Rule 4: suppose that a cell is a star, or empty, and soon reach a contradiction."""

from collections import Counter
from collections.abc import Collection, Iterable, Set

from backtrail.core.budget import Budget
from backtrail.tentaizu.board import Cell
from backtrail.tentaizu.deduction.rules.agenda import Agenda
from backtrail.tentaizu.deduction.rules.bounds import Bound
from backtrail.tentaizu.deduction.rules.prover import fewest_hints
from backtrail.tentaizu.deduction.rules.totals import near_misses
from backtrail.tentaizu.deduction.rules.trial import Chain, Network, Trial
from backtrail.tentaizu.deduction.working_board import WorkingBoard

SHORT_CHAIN = 5  # links, the broken bound included
FEWEST_HINTS = 3  # What two hints decide without the total, rule 2 has found.
MAX_HINTS = 7
TOTAL_SLACK = 2
ENOUGH_CHAINS = 12  # Of equally few hints, to choose the plainest from.


class Chains:
    """Finds steps by rule 4 for some cells. On its agenda, a level is a number of hints."""

    def __init__(
        self, position: WorkingBoard, solution: Set[Cell], cells: Iterable[Cell], budget: Budget
    ) -> None:
        self.position, self.solution, self.budget = position, solution, budget
        self.agenda = Agenda[Chain](position, cells, FEWEST_HINTS)
        self._network = Network(position)
        self._by_total: list[Bound] = []
        self._paused: dict[Cell, Trial] = {}

    def shortest(self, decided: Collection[Cell]) -> Chain | None:
        """A chain on the fewest hints. `decided` are the cells that were open at the last call."""
        self._notice(decided)
        by_total = near_misses(self.position, self.solution, MAX_HINTS, TOTAL_SLACK, self.budget)
        if by_total or self._by_total:  # Every step changes what the total says.
            self._by_total = by_total
            self._network.use_total(by_total)
            self.agenda.start_again()
        while True:
            for cell, most_hints in self.agenda.due(ENOUGH_CHAINS):
                self._try(cell, most_hints)
            if not self.agenda.found:
                return None
            best = min((chain for _, chain in self.agenda.found.values()), key=_plainness)
            if pared := self._pared(best):
                return pared
            del self.agenda.found[best.supposed[0][0]]

    def _notice(self, decided: Collection[Cell]) -> None:
        """Start a trial again if one of its cells is decided, or it now uses up a bound's slack."""
        agenda = self.agenda
        for cell in decided:
            self._paused.pop(cell, None)
            agenda.restart(agenda.resting_on((cell, False)) + agenda.resting_on((cell, True)))
        for bound in self._network.notice(decided):
            exceptions = [(cell, not star) for cell, star in bound.expects]
            spent = Counter(cell for fact in exceptions for cell in agenda.resting_on(fact))
            agenda.restart([cell for cell in spent if spent[cell] >= bound.slack])
        changed = self.position.hints_touching(decided)
        agenda.restart([cell for cell, (_, chain) in agenda.found.items() if changed & chain.hints])

    def _try(self, cell: Cell, most_hints: int) -> None:
        self.budget.check()
        trial = self._paused.pop(cell, None)
        if trial is None or most_hints == FEWEST_HINTS:
            supposed = [(cell, cell not in self.solution)]
            trial = Trial(self._network, supposed, SHORT_CHAIN, MAX_HINTS)
        if chain := trial.follow(most_hints).chain:
            self.agenda.found[cell] = most_hints, chain
        elif trial.hints_wanted:
            self._paused[cell] = trial
            self.agenda.wait(cell, trial.hints_wanted)
        self.agenda.rest(cell, trial.facts)

    def _pared(self, chain: Chain) -> Chain | None:
        """The chain if it needs all that it cites, or else one on less, if there is one."""
        cited = sorted(chain.hints)
        if len(cited) == FEWEST_HINTS and not chain.uses_total:
            return chain
        hints, uses_total = fewest_hints(self.position, cited, chain.supposed, self.budget)
        if (hints, uses_total) == (cited, chain.uses_total):
            return chain
        allowed = frozenset(hints)
        network = Network(self.position, allowed)
        if uses_total:
            network.use_total(b for b in self._by_total if allowed.issuperset(b.hints))
        return Trial(network, chain.supposed, SHORT_CHAIN, MAX_HINTS).follow().chain


def _plainness(chain: Chain) -> tuple[int, int, bool, Cell]:
    """Few hints, then easy links. To suppose a star comes more naturally than to suppose none."""
    ((cell, star),) = chain.supposed
    return len(chain.hints), chain.effort, not star, cell
