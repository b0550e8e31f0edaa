"""Record calls and returns through `sys.settrace`, so that the traced code needs no change.

Up to `MAX_LISTED` calls are all kept. After those, calls are *late*: a caller keeps only its last
late call and its last one that gave something, and counts the rest. So the path that succeeds is
kept from a search of any size.

A backtracker that always returns None tells of a solution by an *effect*: it prints, or changes an
outer variable. So its *leaves*, the calls that recurse no further, are watched. The *sign* of
success is the rarest effect that some leaves have and others lack. A change that is also made on
the way down, as to a `visited` set, is none.
"""

import inspect
import math
import sys
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import Any, Literal, NamedTuple, TextIO

from .clues import (
    gave_nothing,
    has_returned,
    is_array,
    is_discarded,
    outer_variables,
    parameter_names,
    variables,
)
from .console import OutOfTime, Stopped
from .snapshots import Snapshot, argument_text, quick_text, snapshot

MAX_LISTED = 20_000
MAX_PARTS = 1_000_000  # Of all snapshots. Large arguments use these up before those calls.
MAX_CALLS = 5_000_000
MAX_CYCLE = 50
REPORT_EVERY = 256
CONSTANT_AFTER = 200  # Calls. An outer variable that has not changed by then is looked at no more.

PRINTING = "printed"
COLLECTIONS = {list, set, dict, deque}
_COMPREHENSIONS = {"<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>"}

# How a call ended, as far as that tells success from failure.
Exit = Literal["not yet", "something", "false", "none", "empty", "raised"]
Tracer = Callable[[FrameType, str, Any], Any]
Snapshots = dict[str, Snapshot]


class Listed(NamedTuple):
    """A call. Below it, `unlisted` calls were dropped, which went `reach` levels down."""

    depth: int
    function: str
    arguments: str
    result: str
    exit: Exit
    has_sign: bool
    is_discarded: bool
    unlisted: int
    reach: int


class Dropped(NamedTuple):
    """So many calls of one function that are not listed ended in one way."""

    function: str
    exit: Exit
    has_sign: bool
    calls: int


class Recording(NamedTuple):
    """The calls of a run, in order.

    If it ended with calls still under way, `cycle` has those that repeat: with their arguments if
    those repeat too, and otherwise with None.
    """

    calls: list[Listed]
    dropped: list[Dropped]
    sign: str | None
    has_recursion: bool
    listed_until: int | None
    cycle: list[tuple[str, str | None]]


@dataclass(eq=False, slots=True, repr=False)
class Record:
    """A call, while the run goes on. It has `snapshots` until it ends, unless it is late."""

    function: str
    arguments: str = ""
    snapshots: Snapshots | None = None
    is_late: bool = False
    exit: Exit = "not yet"
    result: str = ""
    is_discarded: bool = False
    effects: frozenset[str] = frozenset()  # Those of the leaves below it.
    children: list["Record"] = field(default_factory=list)
    unlisted: int = 0
    reach: int = 0

    def walk(self) -> Iterator[tuple[int, "Record"]]:
        """This call and those below it in order, each with its depth from 0."""
        waiting = [(0, self)]
        while waiting:
            depth, record = waiting.pop()
            yield depth, record
            waiting += ((depth + 1, child) for child in reversed(record.children))


class Recorder:
    """Records her outermost calls, and those of the `watched` functions: all, if there are none.

    `on_progress` hears the number of calls now and then. `on_line` hears each line of a recorded
    call, for as long as it returns True.
    """

    def __init__(
        self,
        owns: Callable[[FrameType], bool],
        watched: set[str] | None,
        on_progress: Callable[[int], None] = lambda count: None,
        on_line: Callable[[FrameType, Record], bool] | None = None,
    ) -> None:
        self.owns, self.watched = owns, watched
        self.on_progress, self.on_line = on_progress, on_line
        self.stack = [Record("")]  # The first is no call, but holds the outermost ones.
        self.count = self.listed = 0
        self.dropped: Counter[tuple[str, Exit, frozenset[str]]] = Counter()
        self.under_way: Counter[int] = Counter()  # By the `id` of their code.
        self.recursed: set[str] = set()
        self.effects = Effects()
        self.writer = ArgumentWriter(self.effects)
        self.is_listening = True

    def run(self, work: Callable[[], object]) -> object:
        """Do the work while listening. A generator is run to its end, and gives a list."""
        before, self.effects.output = sys.gettrace(), CountedOutput(sys.stdout)
        with redirect_stdout(self.effects.output):
            sys.settrace(self._on_call)
            try:
                value = work()
                return list(value) if inspect.isgenerator(value) else value
            finally:
                sys.settrace(before)

    def recording(self) -> Recording:
        top, *stack = self.stack
        if self.recursed and self.watched is not None:
            self._keep_only_recursion(top)
        sign = next(iter(self.effects.signs(self.effects.of_leaves)), None)
        calls = [
            Listed(
                *(depth, call.function, call.arguments, call.result, call.exit),
                *(sign in call.effects, call.is_discarded, call.unlisted, call.reach),
            )
            for depth, call in top.walk()
        ]
        dropped = [Dropped(f, exit, sign in e, n) for (f, exit, e), n in self.dropped.items()]
        until = self.listed if self.count > self.listed else None
        return Recording(calls[1:], dropped, sign, bool(self.recursed), until, _cycle(stack))

    def _on_call(self, frame: FrameType, event: str, _: object) -> Tracer | None:
        code = frame.f_code
        is_outermost = len(self.stack) == 1 and not _is_wrapper(code)
        if self.watched and code.co_name not in self.watched and not is_outermost:
            caller = frame.f_back
            if caller is None or caller.f_code is not code or not self.owns(frame):
                return None
            self.watched.add(code.co_name)  # It calls itself by another name, as a lambda must.
        if not (self.is_listening and _is_function(code) and self.owns(frame)):
            return None
        follower = getattr(frame.f_trace, "__self__", None)  # A generator that goes on has one.
        if not isinstance(follower, _Follower):
            follower = _Follower(self, self._begin(frame), self.stack[-1])
            frame.f_trace_lines = self.on_line is not None
        if self.under_way[id(code)]:
            self.recursed.add(code.co_name)
            self.effects.begin(follower.record, frame)
        self.under_way[id(code)] += 1
        self.stack.append(follower.record)
        follower.error = None
        return follower.on_event

    def _begin(self, frame: FrameType) -> Record:
        if self.count == MAX_CALLS:
            raise OutOfTime(f"It was stopped at the limit of {MAX_CALLS:,} calls.")
        if self.count % REPORT_EVERY == 0 and self.count:
            self.on_progress(self.count)
        is_late = self.listed == MAX_LISTED or self.writer.parts > MAX_PARTS
        caller, record = self.stack[-1], Record(frame.f_code.co_name, is_late=is_late)
        if is_late:
            record.arguments = self.writer.write_quickly(frame)
        else:
            record.arguments, record.snapshots = self.writer.write(frame, caller.snapshots or {})
        caller.children.append(record)
        self.count, self.listed = self.count + 1, self.listed + (not is_late)
        return record

    def end(self, record: Record, caller: Record) -> None:
        """Let go of what a finished call no longer needs."""
        record.snapshots = None
        self.effects.end(record, caller)
        if not record.is_late or caller.children[-1:] != [record]:
            return
        earlier = [call for call in caller.children[-3:-1] if call.is_late]
        if earlier and not self._gave_something(record):
            gave_something = list(filter(self._gave_something, earlier))
            earlier = [call for call in earlier if call not in gave_something[-1:]]
        for call in earlier:
            caller.children.pop(caller.children.index(call, -3))
            for depth, below in call.walk():
                caller.unlisted += 1 + below.unlisted
                caller.reach = max(caller.reach, 1 + depth + below.reach)
                self.dropped[below.function, below.exit, below.effects] += 1

    def _gave_something(self, call: Record) -> bool:
        return call.exit == "something" or bool(call.effects and self.effects.signs(call.effects))

    def _keep_only_recursion(self, top: Record) -> None:
        """Drop the calls that neither recurse nor lead to one that does."""
        for _, record in reversed(list(top.walk())):
            record.children = [
                call
                for call in record.children
                if call.function in self.recursed or call.children or call.unlisted
            ]


class _Follower:
    """Hears what happens in one frame."""

    def __init__(self, recorder: Recorder, record: Record, caller: Record) -> None:
        self.recorder, self.record, self.caller = recorder, record, caller
        self.error: BaseException | None = None

    def on_event(self, frame: FrameType, event: str, value: Any) -> Tracer:
        recorder = self.recorder
        if event == "line":
            if recorder.on_line and not recorder.on_line(frame, self.record):
                recorder.on_line = None
        elif event == "exception" and issubclass(value[0], RecursionError | Stopped):
            recorder.is_listening = False  # The stack stays as it is now, to be shown.
        elif event == "exception" and value[0] is not StopIteration:
            self.error = value[1]
        elif event == "return" and recorder.is_listening:
            if self._has_ended(frame, value):
                recorder.end(self.record, self.caller)
            recorder.under_way[id(frame.f_code)] -= 1
            recorder.stack.pop()
        return self.on_event

    def _has_ended(self, frame: FrameType, value: object) -> bool:
        """Note the result, and tell whether the call is over: a generator's may go on."""
        record, code = self.record, frame.f_code
        is_generator = code.co_flags & inspect.CO_GENERATOR
        returned = has_returned(frame)
        if returned and not (is_generator and value is None):
            record.exit, record.result = _exit_by(value), f"→ {self._text(value)}"
            record.is_discarded = record.exit == "something" and is_discarded(frame)
        elif returned or isinstance(self.error, GeneratorExit):
            if record.exit == "not yet":
                record.exit, record.result = "false", "yields nothing"
        elif is_generator and (value is not None or self.error is None):
            if record.exit == "not yet":
                record.exit, record.result = "something", f"yields {self._text(value)}"
            elif not record.result.endswith(", …"):
                record.result += ", …"
            return False
        elif is_clean_exit(self.error):  # As after printing the first solution.
            record.exit, record.result = "something", "exits"
        else:
            record.exit = "raised"
            record.result = f"raises {type(self.error or StopIteration()).__name__}"
        return True

    def _text(self, value: object) -> str:
        is_worth_it = not self.record.is_late or type(value) in (list, tuple, set)
        return quick_text(value) or (snapshot(value).text if is_worth_it else "…")


class CountedOutput:
    """Stands in for a stream, and counts the writes."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self.writes = stream, 0

    def write(self, text: str) -> int:
        self.writes += 1
        return self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class _Leaf(NamedTuple):
    record: Record
    frame: FrameType
    arguments: dict[str, object]
    at_first: dict[str, object]


class Effects:
    """Finds the sign of success, for as long as no recursive call returns anything."""

    def __init__(self) -> None:
        self.output, self.is_needed = CountedOutput(sys.stdout), True
        self.leaves = 0
        self.of_leaves: Counter[str] = Counter()
        self._routine: set[str] = set()
        self._last: _Leaf | None = None  # The latest recursive call: so far, it is a leaf.

    def begin(self, record: Record, frame: FrameType) -> None:
        """A function that is under way is called again."""
        if not self.is_needed:
            return
        if self._last:
            self._routine |= self._changes(self._last) - {PRINTING}
        arguments = {name: frame.f_locals.get(name) for name in parameter_names(frame.f_code)}
        self._last = _Leaf(record, frame, arguments, self._measures(frame, arguments))

    def end(self, record: Record, caller: Record) -> None:
        """A call gets the effects of the leaves below it."""
        if self._last and self._last.record is record:
            self.is_needed = record.exit in ("none", "raised")
            record.effects, self._last = self._changes(self._last), None
            self.leaves += 1
            self.of_leaves.update(record.effects)
        if record.effects:
            caller.effects |= record.effects

    def signs(self, effects: Iterable[str]) -> list[str]:
        """Those of these effects that may yet be the sign, the likeliest first."""
        if not self.is_needed:
            return []
        rare = {each for each in effects if 0 < self.of_leaves[each] < self.leaves}
        return sorted(rare - self._routine, key=lambda each: (self.of_leaves[each], each))

    def _changes(self, call: _Leaf) -> frozenset[str]:
        now = self._measures(call.frame, call.arguments)
        return frozenset(each for each in now if now[each] != call.at_first.get(each))

    def _measures(self, frame: FrameType, arguments: dict[str, object]) -> dict[str, object]:
        """For each effect that a call might have, a value that it would change."""
        seen = variables(frame) | arguments
        measures = {_change_of(name): _measure(value) for name, value in seen.items()}
        return measures | {PRINTING: self.output.writes}


class ArgumentWriter:
    """Writes what stands between a call's brackets, by how the call differs from its caller."""

    def __init__(self, effects: Effects) -> None:
        self.effects, self.parts = effects, 0
        self._unchanged: defaultdict[str, float] = defaultdict(float)  # Calls, by outer variable.

    def write(self, frame: FrameType, callers: Snapshots) -> tuple[str, Snapshots]:
        """The text, and the snapshots that the calls below this one are compared with."""
        values = frame.f_locals
        snapshots = {name: snapshot(values.get(name)) for name in parameter_names(frame.f_code)}
        text = ", ".join(
            argument_text(name, now, callers.get(name))
            for name, now in snapshots.items()
            if name != "self" or now != callers.get(name, now)
        )
        changes = []
        for name, board in self._outer_boards(frame, {id(values.get(n)) for n in snapshots}):
            now = snapshots[name] = snapshot(board)
            self._unchanged[name] += 1
            if now != callers.get(name, now):
                self._unchanged[name] = -math.inf
                changes.append(argument_text(name, now, callers[name]))
        self.parts += sum(each.size for each in snapshots.values())
        return f"{text} | {', '.join(changes)}".lstrip() if changes else text, snapshots

    def write_quickly(self, frame: FrameType) -> str:
        """Only the arguments that take no time to write."""
        names, values = parameter_names(frame.f_code), frame.f_locals
        return ", ".join(f"{n}={quick_text(values.get(n)) or '…'}" for n in names if n != "self")

    def _outer_boards(self, frame: FrameType, passed: set[int]) -> Iterator[tuple[str, object]]:
        """The outer collections, but not the arguments, the constants, or a list of answers."""
        for name, value in outer_variables(frame).items():
            is_new = (type(value) in COLLECTIONS or is_array(value)) and id(value) not in passed
            may_change = is_new and self._unchanged[name] <= CONSTANT_AFTER
            if may_change and not self.effects.signs([_change_of(name)]):
                yield name, value


def is_clean_exit(error: BaseException | None) -> bool:
    return isinstance(error, SystemExit) and not error.code


def _exit_by(result: object) -> Exit:
    if result is None:
        return "none"
    if not gave_nothing(result):
        return "something"
    return "empty" if isinstance(result, Sized) and not result else "false"


def _change_of(name: str) -> str:
    return f"changed the variable {name}"


def _measure(value: Any) -> object:
    """Enough to see a new value, a new item, or `count[0] += 1`, at no cost for a large value."""
    if type(value) in COLLECTIONS:
        return id(value), len(value), type(value) is list and len(value) == 1 and id(value[0])
    return value if type(value) in (int, float, bool, str) else id(value)


def _cycle(stack: Sequence[Record]) -> list[tuple[str, str | None]]:
    exact = [(call.function, call.snapshots or call.arguments) for call in stack]
    if (period := _period(exact)) and not stack[-1].is_late:
        first = next(index for index, call in enumerate(exact) if call in exact[-period:])
        start = len(stack) - period - (len(stack) - first) % period  # In step with the first turn.
        return [(call.function, call.arguments) for call in stack[start : start + period]]
    last = stack[-(_period([call.function for call in stack]) or MAX_CYCLE) :]
    return list(dict.fromkeys((call.function, None) for call in last))


def _period(items: Sequence[object]) -> int | None:
    """The shortest cycle that the last half of the items go round."""
    tail = items[len(items) // 2 :]
    periods = range(1, min(MAX_CYCLE, len(tail) // 2) + 1)
    return next((period for period in periods if tail[period:] == tail[:-period]), None)


def _is_wrapper(code: CodeType) -> bool:
    """Whether it looks like a decorator's `wrapper(*args)`, which would only repeat a call."""
    return bool(code.co_flags & inspect.CO_VARARGS and code.co_freevars and not code.co_argcount)


def _is_function(code: CodeType) -> bool:
    return bool(code.co_flags & inspect.CO_OPTIMIZED) and code.co_name not in _COMPREHENSIONS
