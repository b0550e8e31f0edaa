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
    if inspect.isfunction(inner):
        exercise, names = "tentaizu", {**assignment.names, "solve": name}
        assignment = (
            replace(assignment, names=names)
            if assignment.exercise in (None, exercise)
            else assignment
        )
    else:
        exercise = next(
            (each for each in exercises_in(code, assignment.names) if each != "tentaizu"), ""
        )
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})
    files = files_named_by(code, Path.cwd()) | {"notebook.ipynb": notebook.encode()}
    submission = Submission(files, "notebook.ipynb", name)
    return review_submission(
        submission, assignment, exercise=assignment.exercise or exercise or None, sandbox=sandbox
    )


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
    statements: list[tuple[int, ast.stmt]] = []
    for number, cell in enumerate(cells):
        with suppress(SyntaxError):
            statements += ((number, node) for node in syntax.parse(cell))
    needed: set[int] = set()
    waiting, seen = [name], {name}
    while waiting:
        for index in _making(waiting.pop(), [node for _, node in statements]):
            needed.add(index)
            waiting += (new := syntax.names_in(statements[index][1]) - seen)
            seen |= new
    for number, cell in enumerate(cells):
        own = [index for index, (owner, _) in enumerate(statements) if owner == number]
        lines = cell.split("\n")
        starts = [_first_line(statements[index][1]) for index in own]
        kept = {
            line
            for index, start, end in zip(own, starts, [*starts[1:], len(lines) + 1], strict=False)
            if index in needed
            for line in range(start, max(end, start + 1))
        }
        yield "\n".join(text * (line in kept) for line, text in enumerate(lines, 1)).rstrip()


def _making(name: str, body: list[ast.stmt]) -> Iterator[int]:
    """From the last back, the statements that fill this name in, as far as the one that sets it."""
    for index, node in reversed(list(enumerate(body))):
        is_set = name in syntax.names_set_by(node)
        if is_set or "*" in syntax.names_set_by(node) or _changes(node, name):
            yield index
        if is_set and (
            isinstance(node, ast.FunctionDef | ast.ClassDef) or name not in _read_by(node)
        ):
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


def _read_by(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.AugAssign):
        return syntax.names_in(statement)
    return {
        n.id for n in ast.walk(statement) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)
    }


def _first_line(statement: ast.stmt) -> int:
    return min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
