"""Review what a notebook has just defined, from the cells that were run."""

import ast
import inspect
import json
import sys
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from backtrail.core.errors import InputError
from backtrail.course.assignment import Assignment
from backtrail.course.review.report import Review
from backtrail.course.review.reviewer import review_submission
from backtrail.course.sandbox.guest import syntax
from backtrail.course.submission import Code, Submission, exercises_in, files_named_by


def check(answer: Any, assignment: Assignment | None = None, *, sandbox: bool = True) -> Review:
    """Review your own `solve`, `NQueens` or `Puzzle`. A notebook shows the result.

    The latest definitions that it needs are run anew, so what earlier calls left does not count.
    A message's "cell 3" is the one marked `In [3]`.
    """
    inner = inspect.unwrap(answer) if callable(answer) else None
    if not (inspect.isfunction(inner) or inspect.isclass(inner)):
        raise InputError(
            f"Give the function or the class itself, as in check(solve), not {answer!r:.40}."
        )
    name, assignment = inner.__name__, assignment or Assignment()
    cells = list(_needed_parts(_cells_behind(inner), name))
    if not any(cells):
        raise InputError(f"The code of {name} was not found. Save it in a file, and review that.")
    code = Code(name, "\n".join(cells))
    exercise = assignment.exercise
    if inspect.isclass(inner):
        found = (each for each in exercises_in(code, assignment.names) if each != "tentaizu")
        exercise = exercise or next(found, None)
    elif exercise in (None, "tentaizu"):
        exercise = "tentaizu"
        assignment = replace(assignment, names={**assignment.names, "solve": name})
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})
    files = files_named_by(code, Path.cwd()) | {"notebook.ipynb": notebook.encode()}
    submission = Submission(files, "notebook.ipynb", name)
    return review_submission(submission, assignment, exercise=exercise, sandbox=sandbox)


def _cells_behind(answer: Any) -> list[str]:
    """The cells that IPython has run, or else the text of the module that has the answer."""
    module = sys.modules.get(answer.__module__)
    history = getattr(answer, "__globals__", getattr(module, "__dict__", {})).get("In")
    if isinstance(history, list):
        return list(map(str, history[1:]))
    cells = []
    with suppress(OSError, TypeError):
        cells.append(inspect.getsource(module or answer))
        if "<locals>" in answer.__qualname__:
            cells.append(textwrap.dedent(inspect.getsource(answer)))
    return cells


def _needed_parts(cells: list[str], name: str) -> Iterator[str]:
    """Each cell, with blank lines in place of the statements that this name does not depend on."""
    bodies: list[list[ast.stmt]] = [[] for _ in cells]
    for body, cell in zip(bodies, cells, strict=True):
        with suppress(SyntaxError):
            body += syntax.parse(cell)
    statements, needed = [node for body in bodies for node in body], set[ast.stmt]()
    waiting, seen = [name], {name}
    while waiting:
        for node in _making(waiting.pop(), statements):
            needed.add(node)
            waiting += syntax.names_in(node) - seen
            seen |= syntax.names_in(node)
    for body, cell in zip(bodies, cells, strict=True):
        lines, is_kept = cell.split("\n"), False
        for number in range(len(lines)):
            if starting := {node for node in body if _first_line(node) == number + 1}:
                is_kept = bool(starting & needed)
            lines[number] *= is_kept
        yield "\n".join(lines).rstrip()


def _making(name: str, body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """From the last back, the statements that fill this name in, as far as the one that sets it."""
    for node in reversed(body):
        is_set = name in syntax.names_set_by(node)
        if is_set or "*" in syntax.names_set_by(node) or _changes(node, name):
            yield node
        if is_set and not _reads(node, name):
            return


def _changes(statement: ast.stmt, name: str) -> bool:
    """Whether it stores into the variable or calls a method of it, as `rules.append(…)` does."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return False
    for node in ast.walk(statement):
        match node:
            case (
                ast.Expr(ast.Call(ast.Attribute(owner)))
                | ast.Subscript(owner, _, ast.Store())
                | ast.Attribute(owner, _, ast.Store())
            ):
                if name in syntax.names_in(owner):
                    return True
    return False


def _reads(statement: ast.stmt, name: str) -> bool:
    """Whether a statement that sets this name builds on its earlier value."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return False
    uses = (node for node in ast.walk(statement) if isinstance(node, ast.Name) and node.id == name)
    return isinstance(statement, ast.AugAssign) or any(type(n.ctx) is ast.Load for n in uses)


def _first_line(statement: ast.stmt) -> int:
    return min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
