"""Arguments turned into steps that a person can read."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack

from backtrail.core.words import cell_name
from backtrail.tentaizu.deduction.driver import Deducer
from backtrail.tentaizu.deduction.rules.bounds import Bound, BoundKind
from backtrail.tentaizu.deduction.rules.cases import Branch, Proof
from backtrail.tentaizu.deduction.rules.trial import Chain
from backtrail.tentaizu.deduction.steps import Case, Link, Rule, Step
from backtrail.tentaizu.deduction.wording import sentences
from backtrail.tentaizu.deduction.wording.phrases import (
    hint_names,
    number,
    sentence,
    some_cells,
    verdict,
)
from backtrail.tentaizu.deduction.working_board import Fact, WorkingBoard, split

RULES = {
    BoundKind.FULL: Rule.ONE_HINT,
    BoundKind.NEEDS_ALL: Rule.ONE_HINT,
    BoundKind.PAIR: Rule.TWO_HINTS,
    BoundKind.AT_LEAST: Rule.TOTAL,
    BoundKind.AT_MOST: Rule.TOTAL,
}


def narrate(solver: Deducer) -> Iterator[Step]:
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
                step = _cases_step(position, argument)
        yield step
        solver.apply([(cell, True) for cell in step.stars] + [(cell, False) for cell in step.empty])
        budget.report("Explaining", cells - len(position.open), cells)


def _bound_step(position: WorkingBoard, bound: Bound) -> Step:
    return Step(
        RULES[bound.kind],
        *split(bound.expects),
        because=tuple(sorted(bound.hints)),
        uses_total=bound.uses_total,
        text=sentence(sentences.deduction(position, bound)),
        reason=sentence(sentences.reason(position, bound)),
        shared=sentences.shared_cells(position, bound),
    )


def _chain_step(position: WorkingBoard, chain: Chain) -> Step:
    ((cell, _),) = chain.supposed
    facts = chain.facts(position)
    links = tuple(_links(position, chain, f"Suppose {verdict(chain.supposed)}."))
    broken = chain.broken
    breaks = "the total" if broken.uses_total else hint_names(position.board, broken.hints)
    return Step(
        Rule.CHAIN,
        *split(facts),
        because=tuple(sorted(chain.hints)),
        uses_total=chain.uses_total,
        text=" ".join([*(link.text for link in links), _outcome(facts)]),
        reason=f"Try {cell_name(cell)} both ways. One of them soon goes wrong at {breaks}.",
        links=links,
    )


def _outcome(facts: Sequence[Fact]) -> str:
    """The first fact, and its twins."""
    twins = [cell for cell, _ in facts[1:]]
    same = f", and the same goes for {some_cells(twins)}" if twins else ""
    return f"So {verdict(facts[:1])}{same}."


def _links(position: WorkingBoard, chain: Chain, opening: str) -> list[Link]:
    """Each link is put into words on the board as the links before it have left it."""
    links = [Link(*split(chain.supposed), (), False, opening)]
    with ExitStack() as supposed:
        supposed.enter_context(position.supposing(chain.supposed))
        for index, (bound, facts) in enumerate(chain.links):
            text = sentence(("" if index else "then ") + sentences.link(position, bound, facts))
            links.append(Link(*split(facts), bound.hints, bound.uses_total, text))
            supposed.enter_context(position.supposing(facts))
        broken = chain.broken
        text = "But then" if chain.links else "Then"
        text += f" {sentences.contradiction(position, broken)}."
    return [*links, Link((), (), broken.hints, broken.uses_total, text)]


def _cases_step(position: WorkingBoard, proof: Proof) -> Step:
    cell, star = proof.fact
    outcome = _outcome(position.with_twins(proof.fact, proof.hints))
    if proof.besides:
        outcome += f" {_besides(proof)}"
    cases = tuple(_case(position, proof, branch) for branch in proof.branches)
    hints = hint_names(position.board, proof.hints)
    total = " with the stars that are left" if proof.uses_total else ""
    fail = {1: "", 2: ": both cases fail"}.get(len(cases), f": all {number(len(cases))} cases fail")
    return Step(
        Rule.CASES,
        *split(proof.facts(position)),
        because=proof.hints,
        uses_total=proof.uses_total,
        text=(
            f"If {cell_name(cell)} were {'empty' if star else 'a star'}, {hints} could not all "
            f"be met{total}{fail}. {outcome}"
        ),
        reason=f"Try every way to meet {hints}{total}. One cell never changes: {cell_name(cell)}.",
        cases=cases,
    )


def _besides(proof: Proof) -> str:
    stars, empty = split(proof.besides)
    clauses = [f"put a star at {some_cells(stars)}"] if stars else []
    clauses += [f"leave {some_cells(empty)} empty"] if empty else []
    return f"The same hints{' and the total' * proof.uses_total} also {', and '.join(clauses)}."


def _case(position: WorkingBoard, proof: Proof, branch: Branch) -> Case:
    first, *further = branch.supposed
    opening = (
        f"Suppose also that {verdict(further)}." if further else f"Suppose {verdict([first])}."
    )
    if branch.chain:
        return Case(tuple(_links(position, branch.chain, opening)))
    how = "gives the wrong number of stars" if proof.uses_total else "breaks one of these hints"
    ending = Link((), (), proof.hints, proof.uses_total, f"Then every way to go on {how}.")
    return Case((Link(*split(branch.supposed), (), False, opening), ending))
