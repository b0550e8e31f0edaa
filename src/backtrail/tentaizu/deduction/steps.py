"""The steps of an explanation, as data."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from backtrail.tentaizu.board import Board, Cell, Scene

Cells = Sequence[Cell]

GRADES = ("easy", "medium", "hard", "expert")


class Rule(IntEnum):
    """The rules, easiest first.

    title    what a step by it is called
    grade    that of a board on which it is the hardest rule needed
    effort   what a step adds to the difficulty, for each hint that it cites

    >>> Rule.TOTAL == 3, Rule.TOTAL.title, Rule.TOTAL.grade
    (True, 'The total', 'hard')
    """

    title: str
    grade: str
    effort: int

    ONE_HINT = 1, "One hint", "easy", 1
    TWO_HINTS = 2, "Two hints", "medium", 2
    TOTAL = 3, "The total", "hard", 3
    CHAIN = 4, "Suppose", "expert", 4
    CASES = 5, "Cases", "expert", 6

    def __new__(cls, number: int, title: str, grade: str, effort: int) -> "Rule":
        rule = int.__new__(cls, number)
        rule._value_, rule.title, rule.grade, rule.effort = number, title, grade, effort
        return rule


def as_json(result: object, names: str) -> dict[str, object]:
    """These attributes as plain data. Each is plain, a result, or a tuple of cells or results."""

    def plain(value: Any) -> object:
        if isinstance(value, tuple):
            return [list(item) if isinstance(item, tuple) else item.to_json() for item in value]
        return value.to_json() if hasattr(value, "to_json") else value

    return {name: plain(getattr(result, name)) for name in names.split()}


@dataclass(frozen=True)
class Link:
    """One sentence of a chain. The first link supposes its cells; the last decides none."""

    stars: tuple[Cell, ...]
    empty: tuple[Cell, ...]
    because: tuple[Cell, ...]
    uses_total: bool
    text: str

    def to_json(self) -> dict[str, object]:
        return as_json(self, "stars empty because uses_total text")


@dataclass(frozen=True)
class Case:
    """One way in which a cell could be otherwise, followed link by link to its failure."""

    links: tuple[Link, ...]

    @property
    def text(self) -> str:
        return " ".join(link.text for link in self.links)

    def to_json(self) -> dict[str, object]:
        return as_json(self, "text links")


@dataclass(frozen=True)
class Step:
    """One deduction: `stars` and `empty` follow from the hints at `because`, the total if
    `uses_total`, and the cells that earlier steps have decided.

    `text` is the step in words, and `reason` the same with its outcome left out. Rule 2 has its
    hints' `shared` open cells, rule 4 its `links` and their `outcome`, and rule 5 its `cases`.
    """

    rule: Rule
    stars: tuple[Cell, ...]
    empty: tuple[Cell, ...]
    because: tuple[Cell, ...]
    uses_total: bool
    text: str
    reason: str
    links: tuple[Link, ...] = ()
    cases: tuple[Case, ...] = ()
    shared: tuple[Cell, ...] = ()
    outcome: str = ""

    def __str__(self) -> str:
        return self.text

    @property
    def grade(self) -> str:
        """That of its rule. But to count the last cells, with no hint's help, is easy."""
        return GRADES[0] if self.rule is Rule.TOTAL and not self.because else self.rule.grade

    def paragraphs(self) -> list[str]:
        """The whole argument in parts: a chain link by link, or the text and then its cases."""
        if self.links:
            return [*(link.text for link in self.links), self.outcome]
        if len(self.cases) == 1:
            return [self.text, self.cases[0].text]
        return [self.text, *(f"Case {n}: {case.text}" for n, case in enumerate(self.cases, 1))]

    def scene(self, board: Board, title: str = "", stars: Cells = (), empty: Cells = ()) -> Scene:
        """The step on its board, after the `stars` and `empty` cells that earlier steps decided."""
        fresh, links = self.stars + self.empty, self.links
        return Scene(
            board,
            title,
            self.paragraphs(),
            (*stars, *self.stars),
            (*empty, *self.empty),
            lit=self.because,
            shared=self.shared,
            fresh=fresh,
            wrong=links[-1].because if links and not links[-1].uses_total else (),
            supposed_stars=tuple(c for link in links for c in link.stars if c not in self.stars),
            supposed_empty=tuple(c for link in links for c in link.empty if c not in fresh),
        )

    def to_json(self) -> dict[str, object]:
        rule = {"rule": int(self.rule), "title": self.rule.title}
        return rule | as_json(self, "stars empty because uses_total text shared links cases")
