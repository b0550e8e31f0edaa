"""Watch a run for what the commonest slips do. A clue is sought only once a check has failed."""

import dis
import inspect
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any

from . import syntax
from .names import recursive_names
from .program import Program
from .protocol import Clue

MAX_COMPARED_CALLS = 3000
MAX_ITEMS = 200

Marks = dict[str, tuple[Any, str]]  # Collections by their names, each with how it reads.

# A search changes these on purpose, and never changes them back.
_KEPT_ON_PURPOSE = re.compile(r"(?i)memo|cache|seen|dead|fail|tried|solutions|best|calls|stat|log")


@contextmanager
def seeking_clues(program: Program) -> Iterator[list[Clue]]:
    """Load her code anew, with more watching. The first clue of each kind goes into the list."""
    finder, usual = ClueFinder(program), program.compiled
    program.builtins[syntax.INDEXED_NAME] = finder.indexed
    program.builtins[syntax.COMPARED_NAME] = finder.compared
    program.seeks_clues, program.compiled = True, {}
    try:
        program.load()
        finder.recursive = recursive_names(program.codes())
        sys.settrace(finder.on_call)
        yield finder.clues
    finally:
        sys.settrace(None)
        program.seeks_clues, program.compiled = False, usual


def has_returned(frame: FrameType) -> bool:
    """Python reports a yield, and an exception on its way up, as returns too."""
    return dis.opname[frame.f_code.co_code[frame.f_lasti]] in ("RETURN_VALUE", "RETURN_CONST")


def is_discarded(frame: FrameType) -> bool:
    """Whether the caller of this frame throws its result away."""
    if (caller := frame.f_back) is None:
        return False
    following = caller.f_code.co_code[caller.f_lasti + 2 : caller.f_lasti + 40 : 2]
    return following.lstrip(bytes([dis.opmap["CACHE"]]))[:1] == bytes([dis.opmap["POP_TOP"]])


def gave_nothing(result: Any) -> bool:
    """Whether a result is one of those by which a search says that it has failed."""
    if isinstance(result, tuple) and result:
        return result[0] is False or result[0] is None  # As in `return False, []`.
    is_plain = isinstance(result, list | tuple | set | frozenset | dict)
    return result is None or ((is_plain or type(result).__name__ == "bool") and not result)


def is_array(value: object) -> bool:
    return type(value).__name__ == "ndarray"  # NumPy is not loaded unless she needs it.


def parameter_names(code: CodeType) -> tuple[str, ...]:
    starred = (code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS)).bit_count()
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + starred]


def outer_variables(frame: FrameType) -> dict[str, Any]:
    """The globals, and the variables of enclosing functions, that a function names."""
    code, own, shared = frame.f_code, frame.f_locals, frame.f_globals
    found = {name: shared[name] for name in code.co_names if name in shared}
    return found | {name: own[name] for name in code.co_freevars if name in own}


def variables(frame: FrameType) -> dict[str, Any]:
    """What a call may share with others: its outer variables, its arguments, and `self`'s."""
    own = frame.f_locals
    found = outer_variables(frame) | {name: own.get(name) for name in parameter_names(frame.f_code)}
    attributes = getattr(found.get("self"), "__dict__", {})
    return found | {f"self.{name}": value for name, value in attributes.items()}


class ClueFinder:
    """Hears her subscripts, her comparisons, and the calls of her `recursive` functions."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.clues: list[Clue] = []
        self._calls = 0
        self.recursive: set[str] = set()
        self._discarded: dict[FrameType, Clue] = {}  # By the caller, until that ends.

    def indexed(self, value: Any) -> Any:
        is_sequence = type(value) in (list, tuple, str) or is_array(value)
        return _Indexed(value, self) if is_sequence else value

    def compared(self, value: Any, numbers: tuple[int, ...]) -> Any:
        if isinstance(value, str) and value.strip() in map(str, numbers):
            self.keep(_clue("text-and-number", sys._getframe(1), value.strip()))
        return value

    def keep(self, clue: Clue) -> None:
        if all(clue.kind != other.kind for other in self.clues):
            self.clues.append(clue)

    def on_call(self, frame: FrameType, event: str, _: object) -> Callable[..., Any] | None:
        code = frame.f_code
        if not self.program.owns(code) or code.co_name not in self.recursive:
            return None
        self._calls += 1
        frame.f_trace_lines = False
        at_first = _marks(frame) if self._calls < MAX_COMPARED_CALLS else {}

        def on_event(frame: FrameType, event: str, value: Any) -> Callable[..., Any]:
            if event == "return" and has_returned(frame):
                self._on_return(frame, value, at_first)
            return on_event

        return on_event

    def _on_return(self, frame: FrameType, value: Any, at_first: Marks) -> None:
        lost, caller = self._discarded.pop(frame, None), frame.f_back
        if not gave_nothing(value):
            if caller and is_discarded(frame):
                self._discarded[caller] = _clue("lost-return", caller, frame.f_code.co_name)
        elif lost:
            self.keep(lost)
        elif caller:
            shared = set(map(id, variables(caller).values()))
            for name, (marks, text) in at_first.items():
                if id(marks) in shared and _reading(marks) != text:
                    self.keep(Clue("not-undone", *self._marking_line(frame, name), name))

    def _marking_line(self, frame: FrameType, name: str) -> tuple[str, int]:
        """The function's first line that puts something into this variable, or else its own."""
        code = frame.f_code
        lines = self.program.sources[code.co_filename].text.split("\n")
        marks = re.compile(rf"\b{re.escape(name)}(\[.*\] *[+-]?=[^=]|\.(append|add|extend)\()")
        own = sorted({line for _, _, line in code.co_lines() if line})
        found = (line for line in own if marks.search("".join(lines[line - 1 : line])))
        return code.co_filename, next(found, code.co_firstlineno)


class _Indexed:
    """Stands for a sequence during one subscript."""

    def __init__(self, sequence: Any, finder: ClueFinder) -> None:
        self._sequence, self._finder = sequence, finder

    def _checked(self, index: Any) -> Any:
        for number in index if isinstance(index, tuple) else (index,):
            if isinstance(number, int) and number < 0:
                self._finder.keep(_clue("negative-index", sys._getframe(2), str(number)))
        return index

    def __getitem__(self, index: Any) -> Any:
        return self._sequence[self._checked(index)]

    def __setitem__(self, index: Any, value: object) -> None:
        self._sequence[self._checked(index)] = value

    def __delitem__(self, index: Any) -> None:
        del self._sequence[self._checked(index)]


def _clue(kind: Any, frame: FrameType, detail: str) -> Clue:
    return Clue(kind, frame.f_code.co_filename, frame.f_lineno, detail)


def _marks(frame: FrameType) -> Marks:
    """Each small collection that a call could put a mark in."""
    return {
        name: (value, _reading(value))
        for name, value in variables(frame).items()
        if isinstance(value, list | set | dict) or (is_array(value) and value.ndim)
        if len(value) < MAX_ITEMS and not _KEPT_ON_PURPOSE.search(name)
    }


def _reading(marks: Any) -> str:
    """The same for a mark that is undone in any way: a key may stay, with nothing under it."""
    if isinstance(marks, dict):
        marks = {repr(item) for item in marks.items() if not gave_nothing(item[1]) and item[1] != 0}
    return repr(sorted(marks, key=repr) if isinstance(marks, set) else marks)
