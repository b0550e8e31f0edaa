"""Listen to calls and returns through `sys.settrace`, so that the traced code needs no change.

Up to `MOST_LISTED` calls are all kept. After those, calls are *late*: a caller keeps only its
last late call and its last one that gave something, and counts the rest. So the path that succeeds
is kept from a search of any size.
"""

import dis
import inspect
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import redirect_stdout
from types import CodeType, FrameType
from typing import Any

from backtrail.core.budget import Budget, as_budget
from backtrail.core.errors import InputError, LimitReached
from backtrail.course.console import OutOfInput, Stopped
from backtrail.course.trace import fates
from backtrail.course.trace.arguments import ArgumentWriter, at_a_glance, parameter_names
from backtrail.course.trace.call_graph import codes_in, recursive_names
from backtrail.course.trace.calls import Trace, TraceStatus
from backtrail.course.trace.effects import CountedOutput, Effects
from backtrail.course.trace.records import Exit, Record, Way
from backtrail.course.trace.sketches import glance, sketch

MOST_LISTED = 20_000
MOST_SKETCHED = 1_000_000  # Parts of arguments. Large ones use these up before those calls.
MAX_CALLS = 5_000_000
CHECK_EVERY = 256
SPARE_FRAMES = 20  # The recorder's own, which the traced code did not reckon with.

_RETURNS = {code for name, code in dis.opmap.items() if name in ("RETURN_VALUE", "RETURN_CONST")}
_COMPREHENSIONS = {"<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>"}

Tracer = Callable[[FrameType, str, Any], Any]


class Enough(Stopped):
    """Ends a run at a limit, which its message names."""


def trace_calls(
    function: Callable[..., object],
    /,
    *arguments: object,
    all_calls: bool = False,
    budget: Budget | None = None,
    **keywords: object,
) -> Trace:
    """Call a function in this process, and give the tree of its recursion.

    The functions of its module or notebook that recurse are shown, or with `all_calls` every one.
    An exception, an overflow or the end of the budget ends the trace, whose `status` says so.

    >>> def power(base, n):
    ...     return 1 if n == 0 else base * power(base, n - 1)
    >>> print(trace_calls(power, 2, 2))
    power(base=2, n=2) ✓ → 4
    └ power(base=2, n=1) ✓ → 2
      └ power(base=2, n=0) ✓ → 1
    <BLANKLINE>
    3 calls, 3 deep.
    It returned 4.
    """
    inner = inspect.unwrap(getattr(function, "func", function))
    inner = getattr(inner, "__func__", inner)
    if not inspect.isfunction(inner):
        raise InputError(
            f"Give a function written in Python, and then its arguments, as in trace_calls(fib, 5)"
            f", not {function!r:.40}."
        )
    namespace = inner.__globals__
    watched = None if all_calls else recursive_names([inner.__code__, *codes_in(namespace)])
    recorder = CallRecorder(lambda frame: frame.f_globals is namespace, watched, as_budget(budget))
    named = [f"{name}={sketch(value).text}" for name, value in keywords.items()]
    title = f"{inner.__name__}({', '.join([*(sketch(each).text for each in arguments), *named])})"
    value, error, usual_limit = None, None, sys.getrecursionlimit()
    sys.setrecursionlimit(usual_limit + SPARE_FRAMES)
    try:
        value = recorder.run(lambda: function(*arguments, **keywords))
    except (Exception, SystemExit, Enough) as raised:
        error = raised
    finally:
        sys.setrecursionlimit(usual_limit)
    account = f"{type(error).__name__}: {error!s:.200}".removesuffix(": ")
    return recorder.trace(title, value, error, account)


class CallRecorder:
    """Records her outermost calls, and those of the `watched` functions: all, if there are none."""

    def __init__(
        self,
        is_hers: Callable[[FrameType], bool],
        watched: set[str] | None,
        budget: Budget,
    ) -> None:
        self.is_hers, self.watched, self.budget = is_hers, watched, budget
        self.stack = [Record("")]  # The first is no call, but holds the outermost ones.
        self.count = self.listed = 0
        self.dropped: Counter[Way] = Counter()
        self.under_way: Counter[int] = Counter()  # By the `id` of their code.
        self.recursed: set[str] = set()
        self.effects = Effects(CountedOutput(sys.stdout))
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

    def trace(self, title: str, value: object, error: BaseException | None, account: str) -> Trace:
        """The trace of a run that gave this value, or this error, of which `account` tells."""
        top, *stack = self.stack
        if self.recursed and self.watched is not None:
            self._keep_only_recursion(top)
        notes = [] if self.recursed or error else ["No function called itself in this run."]
        notes += filter(None, [fates.lost_result(top)])
        sign = next(iter(self.effects.signs(self.effects.of_leaves)), None)
        if sign:
            notes.append(f"The calls return nothing, so ✓ marks the way to those that {sign}.")
        calls, dead_ends = fates.judge(top, self.dropped, sign)
        if not calls:
            raise InputError(account if error else f"{title} called none of the code's functions.")

        status: TraceStatus
        repeating: list[str] = []
        if isinstance(error, Stopped) and not isinstance(error, OutOfInput):
            status, ending = "stopped", str(error) or account
        elif stack and (error is None or isinstance(error, RecursionError)):
            repeating, sentence = fates.repetition(stack)
            status, ending = "overflow", f"The stack overflowed. {sentence}"
        elif error and not _is_exit(error):
            status, ending = "error", account
        elif value is None:
            status, ending = "returned", "It called exit()." if error else "It ran to its end."
        else:
            status, ending = "returned", f"It returned {sketch(value).text}."
        if self.count > self.listed:
            notes.append(
                f"After the first {self.listed:,} calls, most were only counted, and large "
                "arguments are left out."
            )
        count = sum(1 + call.unlisted for call in calls)
        depth = max(level + record.reach for level, record in top.walk())
        return Trace(
            title, status, ending, count, depth, dead_ends, (*repeating,), (*notes,), (*calls,)
        )

    def _on_call(self, frame: FrameType, event: str, _: object) -> Tracer | None:
        code = frame.f_code
        is_outermost = len(self.stack) == 1 and not _is_wrapper(code)
        if self.watched and code.co_name not in self.watched and not is_outermost:
            caller = frame.f_back
            if caller is None or caller.f_code is not code or not self.is_hers(frame):
                return None
            self.watched.add(code.co_name)  # It calls itself by another name, as a lambda must.
        if not (self.is_listening and _is_function(code) and self.is_hers(frame)):
            return None
        follower = getattr(frame.f_trace, "__self__", None)  # A generator that goes on has one.
        if not isinstance(follower, _Follower):
            follower = _Follower(self, self._begin(frame), self.stack[-1])
            frame.f_trace_lines = False
        if self.under_way[id(code)]:
            self.recursed.add(code.co_name)
            self.effects.begin(follower.record, frame, parameter_names(code))
        self.under_way[id(code)] += 1
        self.stack.append(follower.record)
        follower.error = None
        return follower.on_event

    def _begin(self, frame: FrameType) -> Record:
        if self.count == MAX_CALLS:
            raise Enough(f"It was stopped at the limit of {MAX_CALLS:,} calls.")
        if self.count % CHECK_EVERY == 0 and self.count:
            try:
                self.budget.report("Tracing", self.count)
            except LimitReached as reason:
                raise Enough(str(reason)) from None
        late = self.listed == MOST_LISTED or self.writer.work > MOST_SKETCHED
        caller, record = self.stack[-1], Record(frame.f_code.co_name, late=late)
        if late:
            record.arguments = at_a_glance(frame)
        else:
            record.arguments, record.sketches = self.writer.write(frame, caller.sketches or {})
        caller.children.append(record)
        self.count, self.listed = self.count + 1, self.listed + (not late)
        return record

    def end(self, record: Record, caller: Record) -> None:
        """Let go of what a finished call no longer needs."""
        record.sketches = None
        self.effects.end(record, caller)
        if not record.late or caller.children[-1:] != [record]:
            return
        earlier = [call for call in caller.children[-3:-1] if call.late]
        if earlier and not self._gave_something(record):
            gave_something = list(filter(self._gave_something, earlier))
            earlier = [call for call in earlier if call not in gave_something[-1:]]
        for call in earlier:
            caller.children.pop(caller.children.index(call, -3))
            for depth, below in call.walk():
                caller.unlisted += 1 + below.unlisted
                caller.reach = max(caller.reach, 1 + depth + below.reach)
                self.dropped[below.way] += 1

    def _gave_something(self, call: Record) -> bool:
        return call.exit is Exit.SOMETHING or bool(
            call.effects and self.effects.signs(call.effects)
        )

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

    def __init__(self, recorder: CallRecorder, record: Record, caller: Record) -> None:
        self.recorder, self.record, self.caller = recorder, record, caller
        self.error: BaseException | None = None

    def on_event(self, frame: FrameType, event: str, value: Any) -> Tracer:
        recorder = self.recorder
        if event == "exception" and issubclass(value[0], RecursionError | Stopped):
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
        """Note the result. Python reports a yield, and an exception on its way up, as returns."""
        record, code = self.record, frame.f_code
        is_generator = code.co_flags & inspect.CO_GENERATOR
        returned = code.co_code[frame.f_lasti] in _RETURNS
        if returned and not (is_generator and value is None):
            record.exit, record.result = Exit.by(value), f"→ {self._text(value)}"
        elif returned or isinstance(self.error, GeneratorExit):
            if record.exit is Exit.NOT_YET:
                record.exit, record.result = Exit.FALSE, "yields nothing"
        elif is_generator and (value is not None or self.error is None):
            if record.exit is Exit.NOT_YET:
                record.exit, record.result = Exit.SOMETHING, f"yields {self._text(value)}"
            elif not record.result.endswith(", …"):
                record.result += ", …"
            return False
        elif _is_exit(self.error):  # As after printing the first solution.
            record.exit, record.result = Exit.SOMETHING, "exits"
        else:
            record.exit = Exit.RAISED
            record.result = f"raises {type(self.error or StopIteration()).__name__}"
        return True

    def _text(self, value: object) -> str:
        is_worth_it = not self.record.late or type(value) in (list, tuple, set)
        return glance(value) or (sketch(value).text if is_worth_it else "…")


def _is_exit(error: BaseException | None) -> bool:
    return isinstance(error, SystemExit) and not error.code


def _is_wrapper(code: CodeType) -> bool:
    """Whether it looks like a decorator's `wrapper(*args)`, which would only repeat a call."""
    return bool(code.co_flags & inspect.CO_VARARGS and code.co_freevars and not code.co_argcount)


def _is_function(code: CodeType) -> bool:
    return bool(code.co_flags & inspect.CO_OPTIMIZED) and code.co_name not in _COMPREHENSIONS
