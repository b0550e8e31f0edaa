"""The options that `queens search` and `queens compare` share."""

import click

from backtrail.cli.options import F
from backtrail.core.words import listed
from backtrail.queens.lab.algorithms import ALGORITHMS, OPTIONS, algorithms_taking

heuristic_option = click.option(
    "--heuristic",
    metavar="FILE.py:NAME",
    help="Lower this function of a state, or this class's count_attacking_pairs, in place of ours.",
)


def search_options(function: F) -> F:
    """A flag for each option of a search, with the algorithms that take it in its help."""
    for name, option in reversed(OPTIONS.items()):
        takers, flag = algorithms_taking(name), f"--{name.replace('_', '-')}"
        scope = "" if len(takers) == len(ALGORITHMS) else f"For {listed(takers)}. "
        function = click.option(
            f"{flag}/--tree-search" if name == "graph_search" else flag,
            type=option.type,
            default=None,
            metavar="K" if option.type is int else "X",
            help=scope + option.meaning,
        )(function)
    return heuristic_option(function)
