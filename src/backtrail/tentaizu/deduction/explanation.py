"""A whole board explained: each argument as a step that a person can read, and the ending."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from itertools import product
from typing import overload

from backtrail.core.budget import Budget, as_budget
from backtrail.core.drawable import Drawable
from backtrail.core.errors import LimitReached
from backtrail.core.words import cell_name
from backtrail.tentaizu.board import Board, Cell, Scene, as_board
from backtrail.tentaizu.deduction import wording
from backtrail.tentaizu.deduction.cases import Branch, Proof
from backtrail.tentaizu.deduction.chains import Chain
from backtrail.tentaizu.deduction.clash import Clash, find_clash
from backtrail.tentaizu.deduction.deducer import Deducer
from backtrail.tentaizu.deduction.position import Bound, Fact, Position, stars_and_empty
from backtrail.tentaizu.deduction.steps import GRADES, Case, Link, Step, as_json
from backtrail.tentaizu.deduction.wording import amount, hint_names, sentence, some_cells

LARGE_BOARD = 10_000  # Cells.


@dataclass(frozen=True)
class Explanation(Sequence[Step], Drawable):
    """A sequence of steps, which ends in one of four ways, by its `status`.

    "unique"    the steps decide every cell, and `stars` is the solution
    "multiple"  they decide all that is forced; `stars` and `other` are two solutions
    "none"      there are no steps, and `clash` says what cannot be met
    "timeout"   they are those found in time; only a `CutShort` error holds such an explanation
    """

    board: Board
    steps: tuple[Step, ...] = field(repr=False)
    status: str
    stars: tuple[Cell, ...] = ()
    other: tuple[Cell, ...] | None = None
    clash: Clash | None = None

    @overload
    def __getitem__(self, index: int) -> Step: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Step, ...]: ...
    def __getitem__(self, index: int | slice) -> Step | tuple[Step, ...]:
        return self.steps[index]

    def __len__(self) -> int:
        return len(self.steps)

    def __iter__(self) -> Iterator[Step]:
        return iter(self.steps)

    def __str__(self) -> str:
        numbered = (f"{n}. {step.rule.title}: {step}" for n, step in enumerate(self, 1))
        return "\n".join([*numbered, self.ending])

    @property
    def grade(self) -> str | None:
        """The grade of the hardest step, if the board has one solution."""
        hardest = max({step.grade for step in self}, key=GRADES.index, default=GRADES[0])
        return hardest if self.status == "unique" else None

    @property
    def differences(self) -> tuple[Cell, ...]:
        """The cells in which the two solutions of an ambiguous board differ."""
        return () if self.other is None else tuple(sorted(set(self.stars) ^ set(self.other)))

    @property
    def ending(self) -> str:
        """How the steps end, in words."""
        if self.status == "timeout":
            return f"Stopped after {amount(len(self), 'step')}, before the board was finished."
        if self.clash:
            return f"There is no solution. {self.clash.text}"
        if self.other is not None:
            return (
                f"Nothing {'more ' * bool(self)}is forced: the board has more than one solution. "
                f"Two of them differ at {some_cells(self.differences)}."
            )
        return f"Solved in {amount(len(self), 'step')}. The grade is {self.grade}."

    def scenes(self) -> Iterator[Scene]:
        """A scene for each step."""
        scene = Scene(self.board)
        for number, step in enumerate(self, 1):
            title = f"Step {number} of {len(self)}: {step.rule.title}"
            scene = step.scene(self.board, title, scene.stars, scene.empty)
            yield scene

    def closing_scenes(self) -> list[Scene]:
        """The solution, two with their differences, the clash, or how far the steps came."""
        scene = Scene(self.board, "Solved", (self.ending,), self.stars)
        if clash := self.clash:
            return [
                replace(scene, title="No solution", wrong=clash.hints + clash.stars + clash.empty)
            ]
        if self.status == "timeout":
            stars = tuple(cell for step in self for cell in step.stars)
            empty = tuple(cell for step in self for cell in step.empty)
            return [replace(scene, title="Unfinished", stars=stars, empty=empty)]
        if self.other is None:
            return [scene]
        first = replace(scene, title="One solution", fresh=self.differences)
        return [first, replace(first, title="Another solution", stars=self.other)]

    def to_json(self) -> dict[str, object]:
        record = as_json(self, "status grade steps ending stars other differences clash")
        return record | {"total": self.board.total}


class CutShort(LimitReached):
    """The budget ran out. `explanation` has the steps found by then."""

    def __init__(self, message: str, explanation: Explanation) -> None:
        super().__init__(message, explanation)
        self.explanation = explanation

    def __str__(self) -> str:
        return str(self.args[0])


def explain(board: Board, *, budget: Budget | None = None) -> Explanation:
    """Solve a board by deduction, always taking the easiest step. Marks are taken as given.

    If the budget runs out, the `LimitReached` has the steps found so far as its `explanation`.

    >>> print(explain(Board(["1..."], total=1)))
    1. One hint: The 1 at r1c1 needs one star and has just one open cell, so r1c2 is a star.
    2. The total: No stars are left, so r1c3 and r1c4 are empty.
    Solved in two steps. The grade is easy.
    """
    board, budget = as_board(board), as_budget(budget)
    deducer = Deducer(board, budget)
    steps: list[Step] = []
    try:
        budget.check()
        with _garbage_collector_paused(board.height * board.width > LARGE_BOARD):
            steps.extend(narrate(deducer))
        if not deducer.solutions:
            steps.clear()
            return Explanation(board, (), "none", clash=find_clash(board, budget))
    except LimitReached as limit:
        raise CutShort(str(limit), Explanation(board, tuple(steps), "timeout")) from None
    stars, *other = (tuple(sorted(solution)) for solution in deducer.solutions)
    if other:
        return Explanation(board, tuple(steps), "multiple", stars, other[0])
    return Explanation(board, tuple(steps), "unique", stars)


@contextmanager
def _garbage_collector_paused(wanted: bool) -> Iterator[None]:
    """On a large board it would spend a fifth of the time looking for cycles, and find none."""
    if paused := wanted and gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if paused:
            gc.enable()


def narrate(deducer: Deducer) -> Iterator[Step]:
    """The deducer's steps, until nothing more is forced."""
    position, budget = deducer.position, deducer.budget
    cells = len(position.open)
    while argument := deducer.easiest():
        match argument:
            case Bound():
                step = _bound_step(position, argument)
            case Chain():
                step = _chain_step(position, argument)
            case Proof():
                step = _cases_step(position, argument)
        yield step
        deducer.apply([*product(step.stars, [True]), *product(step.empty, [False])])
        budget.report("Explaining", cells - len(position.open), cells)


def _bound_step(position: Position, bound: Bound) -> Step:
    text, reason = wording.deduction(position, bound)
    return Step(
        bound.rule,
        *stars_and_empty(bound.expects),
        because=tuple(sorted(bound.hints)),
        uses_total=bound.uses_total,
        text=text,
        reason=reason,
        shared=wording.shared_cells(position, bound),
    )


def _chain_step(position: Position, chain: Chain) -> Step:
    ((cell, _),) = chain.supposed
    facts = chain.facts(position)
    links = tuple(_links(position, chain, f"Suppose {wording.facts_text(chain.supposed)}."))
    broken = chain.broken
    breaks = "the total" if broken.uses_total else hint_names(position.board, broken.hints)
    return Step(
        chain.rule,
        *stars_and_empty(facts),
        because=tuple(sorted(chain.hints)),
        uses_total=chain.uses_total,
        text=" ".join([*(link.text for link in links), _outcome(facts)]),
        reason=f"Try {cell_name(cell)} both ways. One of them soon goes wrong at {breaks}.",
        links=links,
        outcome=_outcome(facts),
    )


def _outcome(facts: Sequence[Fact]) -> str:
    """The first fact, and its twins."""
    twins = [cell for cell, _ in facts[1:]]
    same = f", and the same goes for {some_cells(twins)}" if twins else ""
    return f"So {wording.facts_text(facts[:1])}{same}."


def _links(position: Position, chain: Chain, opening: str) -> list[Link]:
    """Each link is put into words on the board as the links before it have left it."""
    links = [Link(*stars_and_empty(chain.supposed), (), False, opening)]
    with ExitStack() as supposed:
        supposed.enter_context(position.supposing(chain.supposed))
        for index, (bound, facts) in enumerate(chain.links):
            text = sentence(("" if index else "then ") + wording.link(position, bound, facts))
            links.append(Link(*stars_and_empty(facts), bound.hints, bound.uses_total, text))
            supposed.enter_context(position.supposing(facts))
        broken = chain.broken
        text = "But then" if chain.links else "Then"
        text += f" {wording.contradiction(position, broken)}."
    return [*links, Link((), (), broken.hints, broken.uses_total, text)]


def _cases_step(position: Position, proof: Proof) -> Step:
    cell, star = proof.fact
    outcome = _outcome(position.with_twins(proof.fact, proof.hints))
    if proof.besides:
        outcome += f" {_besides(proof)}"
    cases = tuple(_case(position, proof, branch) for branch in proof.branches)
    hints = hint_names(position.board, proof.hints)
    total = " with the stars that are left" if proof.uses_total else ""
    many = f": all {wording.number(len(cases))} cases fail"
    fail = {1: "", 2: ": both cases fail"}.get(len(cases), many)
    return Step(
        proof.rule,
        *stars_and_empty(proof.facts(position)),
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
    stars, empty = stars_and_empty(proof.besides)
    clauses = [f"put a star at {some_cells(stars)}"] if stars else []
    clauses += [f"leave {some_cells(empty)} empty"] if empty else []
    return f"The same hints{' and the total' * proof.uses_total} also {', and '.join(clauses)}."


def _case(position: Position, proof: Proof, branch: Branch) -> Case:
    first, *further = branch.supposed
    opening = (
        f"Suppose also that {wording.facts_text(further)}."
        if further
        else f"Suppose {wording.facts_text([first])}."
    )
    if branch.chain:
        return Case(tuple(_links(position, branch.chain, opening)))
    how = "gives the wrong number of stars" if proof.uses_total else "breaks one of these hints"
    ending = Link((), (), proof.hints, proof.uses_total, f"Then every way to go on {how}.")
    return Case((Link(*stars_and_empty(branch.supposed), (), False, opening), ending))
