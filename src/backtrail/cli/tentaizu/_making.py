"""The options that say which puzzles to make, shared by `generate` and `book`."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from backtrail import tentaizu
from backtrail.cli.options import Size, seed_option
from backtrail.cli.tentaizu._input import Stars, total_from
from backtrail.core.budget import Budget
from backtrail.tentaizu import CLASSIC_SIZE, GRADES, Total

if TYPE_CHECKING:
    from backtrail.tentaizu import NewPuzzle

Command = Callable[..., None]


@dataclass(frozen=True)
class Order:
    """The puzzles that were asked for."""

    count: int
    size: tuple[int, int]
    total: Total
    grades: tuple[str, ...]
    symmetry: str | None
    seed: int | None

    def puzzles(self, budget: Budget) -> Iterator["NewPuzzle"]:
        kind = *self.size, self.total, self.grades
        return tentaizu.new_puzzles(
            self.count, *kind, self.seed, symmetry=self.symmetry, budget=budget
        )


def order_options(usual_count: int | None, stars_help: str = "") -> Callable[[Command], Command]:
    """Give a command the options that describe new puzzles, which reach it as one `order`."""

    def decorate(function: Command) -> Command:
        @click.option(
            "--size",
            type=Size(),
            default="{}x{}".format(*CLASSIC_SIZE),
            show_default=True,
            metavar="RxC",
            help="Rows and columns.",
        )
        @click.option(
            "--stars",
            type=Stars(),
            metavar="N|any",
            help="The number of stars; without it, a fifth of the cells. "
            f"With any, a puzzle states no total and needs none. {stars_help}",
        )
        @click.option(
            "--grade",
            type=click.Choice(GRADES, case_sensitive=False),
            multiple=True,
            help="The hardest rule needed: one hint, two hints, the total, or supposing. "
            "Repeat it for several grades.",
        )
        @click.option(
            "--symmetry",
            type=click.Choice(["turn", "mirror"], case_sensitive=False),
            help="Lay the hints out alike after half a turn, or mirrored from left to right.",
        )
        @click.option(
            "--count",
            type=click.IntRange(min=1),
            default=usual_count,
            show_default=True if usual_count else "one of each grade",
            metavar="N",
            help="How many different puzzles to make in all. Several grades share them evenly.",
        )
        @seed_option
        @functools.wraps(function)
        def command(
            size: tuple[int, int],
            stars: int | str | None,
            grade: tuple[str, ...],
            symmetry: str | None,
            count: int | None,
            seed: int | None,
            **others: Any,
        ) -> None:
            count = count or len(set(grade)) or 1
            function(order=Order(count, size, total_from(stars), grade, symmetry, seed), **others)

        return command

    return decorate
