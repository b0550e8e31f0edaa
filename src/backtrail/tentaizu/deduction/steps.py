"""The steps of an explanation, as data."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

from backtrail.tentaizu.board import Cell

GRADES = ("easy", "medium", "hard", "expert")


class Rule(IntEnum):
    """The rules, easiest first.

    >>> Rule.TOTAL == 3, Rule.TOTAL.title, Rule.TOTAL.grade
    (True, 'The total', 'hard')
    """

    ONE_HINT = 1
    TWO_HINTS = 2
    TOTAL = 3
    CHAIN = 4
    CASES = 5

    @property
    def title(self) -> str:
        return ("One hint", "Two hints", "The total", "Suppose", "Cases")[self - 1]

    @property
    def grade(self) -> str:
        """The grade of a board on which this is the hardest rule needed."""
        return GRADES[min(self, len(GRADES)) - 1]


def cells_json(cells: Iterable[Cell]) -> list[list[int]]:
    return [list(cell) for cell in cells]


@dataclass(frozen=True)
class Link:
    """One sentence of a chain. The first link supposes its cells; the last decides none."""

    stars: tuple[Cell, ...]
    empty: tuple[Cell, ...]
    because: tuple[Cell, ...]
    uses_total: bool
    text: str

    def to_json(self) -> dict[str, object]:
        return {
            "stars": cells_json(self.stars),
            "empty": cells_json(self.empty),
            "because": cells_json(self.because),
            "uses_total": self.uses_total,
            "text": self.text,
        }


@dataclass(frozen=True)
class Case:
    """One way in which a cell could be otherwise, followed link by link to its failure."""

    links: tuple[Link, ...]

    @property
    def text(self) -> str:
        return " ".join(link.text for link in self.links)

    def to_json(self) -> dict[str, object]:
        return {"text": self.text, "links": [link.to_json() for link in self.links]}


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

    def to_json(self) -> dict[str, object]:
        return {
            "rule": int(self.rule),
            "title": self.rule.title,
            "stars": cells_json(self.stars),
            "empty": cells_json(self.empty),
            "because": cells_json(self.because),
            "uses_total": self.uses_total,
            "text": self.text,
            "shared": cells_json(self.shared),
            "links": [link.to_json() for link in self.links],
            "cases": [case.to_json() for case in self.cases],
        }
