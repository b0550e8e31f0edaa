"""Arguments turned into steps that a person can read."""

from collections.abc import Iterator, Set
from contextlib import ExitStack

from backtrail.budget import Budget
from backtrail.tentaizu.board import Cell
from backtrail.tentaizu.deduction import sentences
from backtrail.tentaizu.deduction.bounds import Bound, Kind
from backtrail.tentaizu.deduction.cases import Branch, Proof, branches
from backtrail.tentaizu.deduction.chains import Chain
from backtrail.tentaizu.deduction.driver import Solver
from backtrail.tentaizu.deduction.position import Position, split
from backtrail.tentaizu.deduction.sentences import amount, hint_names, sentence, verdict
from backtrail.tentaizu.deduction.steps import Case, Link, Rule, Step
from backtrail.words import cell_name

RULES = {
    Kind.FULL: Rule.ONE_HINT,
    Kind.NEEDS_ALL: Rule.ONE_HINT,
    Kind.PAIR: Rule.TWO_HINTS,
    Kind.AT_LEAST: Rule.TOTAL,
    Kind.AT_MOST: Rule.TOTAL,
}


def narrate(solver: Solver) -> Iterator[Step]:
    """The solver's steps, until nothing more is forced."""
    position, budget = solver.position, solver.budget
    cells = len(position.open)
    while argument := solver.easiest():
        match argument:
            case Bound():
                step = _bound_step(position, argument)
            case Chain():
                step = _chain_step(position, argument)
            case Proof():
                step = _cases_step(position, solver.solution, argument, budget)
        yield step
        solver.apply((cell, cell in step.stars) for cell in step.stars + step.empty)
        budget.report("Explaining", cells - len(position.open), cells)


def _bound_step(position: Position, bound: Bound) -> Step:
    return Step(
        RULES[bound.kind],
        *split(bound.expects),
        because=tuple(sorted(bound.hints)),
        uses_total=bound.uses_total,
        text=sentence(sentences.deduction(position, bound, bound.expects)),
        reason=sentence(sentences.reason(position, bound)),
    )


def _chain_step(position: Position, chain: Chain) -> Step:
    ((cell, star),) = chain.supposed
    fact = cell, not star
    links = tuple(_links(position, chain, f"Suppose {verdict(chain.supposed)}."))
    broken = chain.broken
    breaks = "the total" if broken.uses_total else hint_names(position.board, broken.hints)
    return Step(
        Rule.CHAIN,
        *split([fact]),
        because=tuple(sorted(chain.hints)),
        uses_total=chain.uses_total,
        text=" ".join([*(link.text for link in links), f"So {verdict([fact])}."]),
        reason=f"Try {cell_name(cell)} both ways. One of them soon goes wrong at {breaks}.",
        links=links,
    )


def _links(position: Position, chain: Chain, opening: str) -> list[Link]:
    """Each link is put into words on the board as the links before it have left it."""
    links = [Link(*split(chain.supposed), (), False, opening)]
    with ExitStack() as supposed:
        supposed.enter_context(position.supposing(chain.supposed))
        for number, (bound, facts) in enumerate(chain.links):
            text = ("Now " if number else "Then ") + sentences.deduction(position, bound, facts)
            links.append(Link(*split(facts), bound.hints, bound.uses_total, f"{text}."))
            supposed.enter_context(position.supposing(facts))
        broken = chain.broken
        text = "But then" if chain.links else "Then"
        text += f" {sentences.contradiction(position, broken)}."
    return [*links, Link((), (), broken.hints, broken.uses_total, text)]


def _cases_step(position: Position, solution: Set[Cell], proof: Proof, budget: Budget) -> Step:
    cell, star = proof.fact
    cases = tuple(_case(position, proof, b) for b in branches(position, solution, proof, budget))
    hints = sentences.many_hints(position.board, proof.hints)
    if proof.uses_total:
        hints += f", along with the {amount(position.left or 0, 'star')} left,"
    fail = {1: "", 2: ": both cases fail"}.get(
        len(cases), f": all {amount(len(cases), 'case')} fail"
    )
    return Step(
        Rule.CASES,
        *split([proof.fact]),
        because=proof.hints,
        uses_total=proof.uses_total,
        text=(
            f"If {cell_name(cell)} were {'empty' if star else 'a star'}, {hints} could not all "
            f"be met{fail}. So {verdict([proof.fact])}."
        ),
        reason=f"Try each way to meet these hints, and watch {cell_name(cell)}: it never changes.",
        cases=cases,
    )


def _case(position: Position, proof: Proof, branch: Branch) -> Case:
    opening = f"Suppose {verdict(branch.supposed)}."
    if branch.chain:
        return Case(tuple(_links(position, branch.chain, opening)))
    how = "has the right number of stars" if proof.uses_total else "meets all these hints"
    ending = Link((), (), proof.hints, proof.uses_total, f"Then no way to fill in the rest {how}.")
    return Case((Link(*split(branch.supposed), (), False, opening), ending))
