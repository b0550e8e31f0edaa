"""The options that `queens search` and `queens compare` share."""

import click

from backtrail.cli.options import F
from backtrail.queens.lab.algorithms import ALGORITHMS, OPTIONS, algorithms_taking
from backtrail.words import listed

ALGORITHM = click.Choice(list(ALGORITHMS), case_sensitive=False)


def search_options(function: F) -> F:
    """A flag for each option of a search, with the algorithms that take it in its help."""
    for name, option in reversed(OPTIONS.items()):
        takers = algorithms_taking(name)
        scope = "" if len(takers) == len(ALGORITHMS) else f"For {listed(takers)}. "
        function = click.option(
            f"--{name.replace('_', '-')}",
            type=option.type,
            metavar="K" if option.type is int else "X",
            help=scope + option.meaning,
        )(function)
    return function
