"""What `search` and `compare` share: a flag for each option, and `FILE.py:NAME` for own code."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from difflib import get_close_matches
from typing import Any

import click

from backtrail import course
from backtrail.cli.options import F
from backtrail.cli.output import note
from backtrail.core.errors import InputError
from backtrail.core.words import listed, quoted
from backtrail.queens import (
    ALGORITHMS,
    DEFAULT_ALGORITHM,
    OPTIONS,
    Algorithm,
    find_algorithm,
    is_problem,
    own_algorithm,
    problem_at,
)

MAX_NAMES_OFFERED = 12


heuristic_option = click.option(
    "--heuristic",
    metavar="FILE.py:NAME",
    help="Lower this function of a state, or this class's count_attacking_pairs, in place of ours.",
)


def search_options(function: F) -> F:
    """A flag for each option of a search."""
    for name, option in reversed(OPTIONS.items()):
        flag = f"--{name.replace('_', '-')}"
        function = click.option(
            f"{flag}/--tree-search" if name == "graph_search" else flag,
            type=option.type,
            default=None,
            metavar="K" if option.type is int else "X",
            help=" ".join([option.meaning, *_defaults(name)]),
        )(function)
    return heuristic_option(function)


def _defaults(option: str) -> Iterator[str]:
    """A sentence for each default that an option has, with the algorithms that take it."""
    defaults = {a.name: a.defaults[option] for a in ALGORITHMS.values() if option in a.defaults}
    for default in dict.fromkeys(defaults.values()):
        names = listed(name for name in defaults if defaults[name] == default)
        yield f"For {names}." if default is None else f"For {names}; default: {default}."


class OwnCode:
    """The user's files that one command has loaded."""

    def __init__(self) -> None:
        self.programs: dict[str, course.OwnProgram] = {}

    def algorithm(self, text: str) -> Algorithm:
        """One of ours by its name, or a function. That gets its file's class of problem, if any."""
        if ":" not in text and not text.endswith((".py", ".ipynb")):
            return find_algorithm(text.lower() if text.lower() in ALGORITHMS else text)
        program, owner, function = self._find(text)
        classes = _problem_classes(program, owner)
        return own_algorithm(function, classes[-1] if classes else None)

    def heuristic(self, text: str | None, n: int) -> object:
        """A function of a state; or a class of problem, or one of its methods."""
        if text is None:
            return None
        _, owner, function = self._find(text)
        if not _is_class_of_problem(owner):
            return function
        rows = [0] * find_algorithm(DEFAULT_ALGORITHM).check_size(n)
        with self.running():
            return getattr(problem_at(owner, rows), text.replace(":", ".").split(".")[-1])

    @contextmanager
    def running(self) -> Iterator[None]:
        """Keep what the code prints out of the results, and show the line that fails."""
        if not self.programs:
            yield
            return
        try:
            with redirect_stdout(sys.stderr):
                yield
        except (InputError, course.Stopped) as error:
            cause = error if isinstance(error, course.Stopped) else error.__cause__
            if cause is None:
                raise
            accounts = {path: each.describe(cause) for path, each in self.programs.items()}
            path = max(accounts, key=lambda path: len(accounts[path]))  # The one that has a line.
            raise InputError(f"{path}: {accounts[path]}") from None

    def _find(self, text: str) -> tuple["course.OwnProgram", Any, Any]:
        """The file, what has the last part of the name, and what that names."""
        path, _, name = text.rpartition(":")
        if not path or not all(part.isidentifier() for part in name.split(".")):
            raise InputError(f"Name a function in {quoted(text, 80)}, as in mine.py:climb.")
        if path not in self.programs:
            self.programs[path] = course.load_program(path)
            for fault in self.programs[path].faults:
                note(f"{path}: {fault}")
        program = self.programs[path]
        found: Any = program.module
        classes = [kind for kind in _problem_classes(program) if hasattr(kind, name)]
        if classes and not hasattr(found, name):  # A method needs no class before its name.
            found = classes[-1]
        for part in name.split("."):
            owner, found = found, getattr(found, part, None)
            if not callable(found):
                names = [n for n, value in vars(owner).items() if _is_defined_in(value, program)]
                names = get_close_matches(part, names, n=MAX_NAMES_OFFERED, cutoff=0)
                choices = f" It has {listed(names)}." if names else ""
                raise InputError(f"{path} has no function {name}.{choices}")
        return program, owner, found


def _is_defined_in(value: object, program: "course.OwnProgram") -> bool:
    return callable(value) and getattr(value, "__module__", None) == program.module.__name__


def _problem_classes(program: "course.OwnProgram", *others: object) -> list[type]:
    values: list[Any] = [*vars(program.module).values(), *others]
    return [
        value for value in values if _is_class_of_problem(value) and _is_defined_in(value, program)
    ]


def _is_class_of_problem(value: object) -> bool:
    return isinstance(value, type) and is_problem(value)
