"""Trace a student's file, or a model answer, in a process of its own."""

import random
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from importlib.resources import files
from pathlib import Path, PurePath
from types import CodeType
from typing import Any, NamedTuple

from backtrail.core.budget import Budget, as_budget
from backtrail.core.checks import check_seed
from backtrail.core.errors import InputError
from backtrail.core.words import listed, quoted
from backtrail.course.console import OutOfInput
from backtrail.course.exercises import (
    EXERCISES,
    exercises_in,
    find_class,
    find_solve,
    required,
    spelling,
)
from backtrail.course.program import Program
from backtrail.course.review.star_boards import EXAMPLE
from backtrail.course.runner import ChildDied, run_apart
from backtrail.course.source import StudentCode, parse, read_code
from backtrail.course.trace.call_graph import recursive_names
from backtrail.course.trace.calls import Trace
from backtrail.course.trace.recorder import CallRecorder
from backtrail.io import PathLike
from backtrail.tentaizu.board import Board, Rows, as_board

USUAL_SECONDS, MAX_SECONDS = 20.0, 3600.0
MAX_CALL_CHARACTERS = 10_000
LONGEST_TITLE = 60


class Errand(NamedTuple):
    """What the other process is to trace, and how."""

    code: StudentCode
    call: str | None
    board: tuple[str, ...] | None
    typed: tuple[str, ...]
    all_calls: bool
    seed: int | None
    seconds: float


def trace_file(
    path: PathLike,
    call: str | None = None,
    *,
    board: Rows | Board | None = None,
    typed: Iterable[str] = (),
    all_calls: bool = False,
    seed: int | None = None,
    seconds: float = USUAL_SECONDS,
    budget: Budget | None = None,
) -> Trace:
    """Trace a .py file or a notebook. It runs with your rights: this is no sandbox.

    `path` may also be "tentaizu" or "jigsaw", for that model answer. `call` is an expression such
    as `"fib(5)"`. Without it, a Tentaizu solver gets `board` or the assignment's example, a jigsaw
    is solved, and any other file runs as a script. `typed` are the answers to `input()`. After
    `seconds` of processor time, the trace so far is given.
    """
    if not isinstance(seconds, int | float) or not 0 < seconds <= MAX_SECONDS:
        raise InputError(f"A trace takes more than 0 seconds, up to a limit of {MAX_SECONDS:,g}.")
    if call is not None:
        _compiled_call(call)
    rows = None if board is None else as_board(board).rows
    lines = (typed,) if isinstance(typed, str) else tuple(map(str, typed))
    errand = Errand(_code_at(path), call, rows, lines, all_calls, check_seed(seed), seconds)
    try:
        [record] = run_apart(_trace_here, errand, seconds=seconds, budget=as_budget(budget))
    except ChildDied as death:
        raise InputError(f"{errand.code.name} could not be traced. {death}") from None
    if "lacks" in record:
        raise InputError(record["why"], option=record["lacks"])
    return Trace.from_json(record)


def _code_at(path: PathLike) -> StudentCode:
    if path in EXERCISES and not Path(path).is_file():
        name = f"{path}.py"
        return StudentCode(name, (files("backtrail.answers") / name).read_text("utf-8"))
    return read_code(path)


def _compiled_call(call: str) -> CodeType:
    if len(str(call)) > MAX_CALL_CHARACTERS:
        raise InputError(f"The call is over the limit of {MAX_CALL_CHARACTERS:,} characters.")
    try:
        return compile(call.strip(), "<call>", "eval")
    except (SyntaxError, ValueError, AttributeError, RecursionError, MemoryError):
        raise InputError(f"{quoted(str(call))} is no call. Write it like fib(5).") from None


def _trace_here(errand: Errand) -> Iterator[dict[str, Any]]:
    code = errand.code
    recursive = recursive_names(cell for each in (code, *code.helpers) for cell in _compiled(each))
    random.seed(errand.seed)
    # Her own calls of them are left out, so that they fill no memo before the trace.
    program = Program(code, errand.seconds, entry_points=recursive)
    asks_for_more = errand.call or errand.all_calls or errand.typed
    if exercises_in(code) == ["queens"] and not recursive and not asks_for_more:
        why = f"No function in {code.name} recurses. To trace one anyway, name a call."
        yield {"lacks": "call", "why": why}
        return
    title, work = _choose_work(program, errand)
    watched = None if errand.all_calls else recursive
    recorder = CallRecorder(lambda frame: program.is_hers(frame.f_code), watched, Budget())
    outcome = program.call(recorder.run, work, answers=errand.typed)
    account = program.describe(outcome.error) if outcome.error else ""
    if not recorder.count and isinstance(outcome.error, OutOfInput):
        yield {"lacks": "input", "why": f"{account}\nGive an answer for each input()."}
        return
    if not recorder.count:
        choices = f", such as {listed(sorted(recursive), 'or')}" if recursive else ""
        why = "\n".join(
            [*program.faults, account or f"{title} calls none of the file's functions."]
        )
        yield {"lacks": "call", "why": f"{why}\nName a call of a function to trace{choices}."}
        return
    trace = recorder.trace(title, outcome.value, outcome.error, account)
    yield replace(trace, notes=(*trace.notes, *program.faults)).to_json()


def _compiled(code: StudentCode) -> Iterator[CodeType]:
    """Each cell that is valid Python. `Program` reports the others."""
    for cell in code.cells():
        with suppress(SyntaxError):
            yield compile(parse(cell, code.name), code.name, "exec", dont_inherit=True)


def _choose_work(program: Program, errand: Errand) -> tuple[str, Callable[[], object]]:
    """What to run, and its name."""
    module, exercises = program.module, exercises_in(errand.code)
    solve = find_solve(module) if errand.board or "tentaizu" in exercises else None
    board = [list(row) for row in errand.board or EXAMPLE]
    if errand.call is not None:
        call, title = _compiled_call(errand.call), " ".join(errand.call.split())
        if errand.board:
            vars(module)["board"] = board
        short = title if len(title) <= LONGEST_TITLE else title[: LONGEST_TITLE - 1] + "…"
        return short, lambda: eval(call, vars(module))
    if solve and len(required(solve)) <= 1:
        return f"{getattr(solve, '__name__', 'solve')}(board)", lambda: solve(board)
    if errand.board:
        raise InputError(
            f"{errand.code.name} has no solve(puzzle) to give the board to. Name a call that "
            "uses the word board."
        )
    if "jigsaw" in exercises and (kind := find_class(module, "Puzzle", "p_solve")):
        made = program.call(kind)
        name = made.error is None and spelling(made.value, "p_solve")
        if name and not required(method := getattr(made.value, name)):
            return f"{kind.__name__}().{name}()", method

    def run_as_script() -> None:
        vars(module)["__name__"] = "__main__"
        for cell in _compiled(errand.code):
            exec(cell, vars(module))

    return PurePath(errand.code.name).name, run_as_script
