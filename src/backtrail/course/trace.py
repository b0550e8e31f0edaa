"""Trace a recursion: the tree of calls that unchanged code makes, and what came of each.

The guest's recorder only tells how each call ended. Which were dead ends is worked out here. False
is a failure. So is None, from a function that also returns other things. An empty collection is one
only if the function has no other way to fail, and no caller has built its answer on it. Where every
call returns None, one that has the recorder's *sign* of success counts as having given something.
"""

import inspect
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, field, replace
from importlib.resources import files
from pathlib import Path
from types import CodeType, FunctionType
from typing import TYPE_CHECKING, Any, Literal

from backtrail.core.budget import Budget, as_budget
from backtrail.core.checks import check_seed
from backtrail.core.drawable import Drawable
from backtrail.core.errors import InputError, LimitReached
from backtrail.core.trees import DEFAULT_LINES, Outcome, Tree, TreeNode, join
from backtrail.core.words import clipped, listed, plural, quoted, visible
from backtrail.course.assignment import EXERCISES, SIZES, Assignment
from backtrail.course.review.boards import EXAMPLE, trial_boards
from backtrail.course.sandbox.guest import tracing
from backtrail.course.sandbox.guest.console import OutOfTime
from backtrail.course.sandbox.guest.names import recursive_names
from backtrail.course.sandbox.guest.program import SPARE_FRAMES
from backtrail.course.sandbox.guest.protocol import Failure, NoResult
from backtrail.course.sandbox.guest.recorder import Exit, Listed, Recorder, Recording, is_clean_exit
from backtrail.course.sandbox.guest.snapshots import snapshot
from backtrail.course.sandbox.guest.tracing import Ending, Request, Traced
from backtrail.course.sandbox.host import Guest, GuestLost, Host, finished
from backtrail.course.sandbox.local import local_host
from backtrail.course.submission import Submission, exercises_in, read_submission
from backtrail.io import PathLike

if TYPE_CHECKING:
    from backtrail.tentaizu import Board

Status = Literal["returned", "error", "overflow", "stopped"]

DEFAULT_SECONDS, MAX_SECONDS = 20.0, 3600.0
MAX_CALL_CHARACTERS = 10_000
MAX_TITLE_CHARACTERS = 60
MAX_STEPS = 20_000
MAX_REPEATS, MAX_REPEATS_NAMED = 50, 4
NODES_IN_AN_OVERFLOW = 36  # More would only repeat.

KEY = {
    Outcome.SUCCESS: "the path that succeeded",
    Outcome.DEAD_END: "dead end",
    Outcome.ERROR: "raised an exception",
    Outcome.OPEN: "not finished",
    Outcome.NEUTRAL: "returned",
}


@dataclass(frozen=True, slots=True)
class Call:
    """One call, in short. The outermost has `depth` 1.

    `result` is empty if the call never ended. `unlisted` calls below it were only counted.
    """

    depth: int
    function: str
    arguments: str
    result: str
    fate: Outcome
    unlisted: int = 0

    @property
    def text(self) -> str:
        return f"{self.function}({self.arguments})"


@dataclass(frozen=True, slots=True)
class Step:
    """A line that ran. `call` is an index into the trace's calls, and `board` into its boards."""

    call: int
    file: str
    line: int
    cell: int | None
    board: int | None


@dataclass(frozen=True)
class BoardState:
    """The board as her variable `name` had it at some step."""

    name: str
    rows: list[list[str]]


@dataclass(frozen=True, repr=False)
class Trace(Drawable):
    """The tree of calls of one run. `print` it, `save` it, or leave it to a notebook to show.

    `calls` lists them in order; `count` and `dead_ends` include those that are not listed. `depth`
    is the most calls that were under way at once. `repeating` has the calls that fill the stack in
    an overflow. `ending` says how the run ended, and `notes` what else to know. There are `steps`
    only if they were asked for.
    """

    title: str
    status: Status
    ending: str
    count: int
    depth: int
    dead_ends: int
    repeating: tuple[str, ...]
    notes: tuple[str, ...]
    calls: tuple[Call, ...]
    steps: tuple[Step, ...] = ()
    boards: tuple[BoardState, ...] = ()

    @property
    def summary(self) -> str:
        """The size of the tree, in a sentence."""
        dead_ends = f", {plural(self.dead_ends, 'dead end')}" if self.dead_ends else ""
        return f"{plural(self.count, 'call')}, {self.depth:,} deep{dead_ends}."

    def text(self, nodes: int | None = None) -> str:
        """The tree as indented text, folded to about so many nodes, and then the ending."""
        tree = self.tree().text(self.max_nodes(nodes, DEFAULT_LINES))
        return "\n".join([tree, "", self.summary, self.ending, *self.notes])

    def tree(self) -> Tree:
        nodes = [(c.depth, TreeNode(c.text, c.result, c.fate, c.unlisted)) for c in self.calls]
        root = join([(0, TreeNode(self.title)), *nodes])
        if len(root.children) == 1:
            [root] = root.children
        caption = " ".join([self.ending, *self.notes])
        return Tree(root, f"{self.title}: {self.summary}", caption, KEY, "call")

    def max_nodes(self, asked: int | None, default: int) -> int:
        if asked is None:
            return NODES_IN_AN_OVERFLOW if self.repeating else default
        return asked

    def to_json(self) -> dict[str, Any]:
        left_out = () if self.steps else ("steps", "boards")
        return {key: value for key, value in asdict(self).items() if key not in left_out}

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"<Trace of {self.title}: {self.summary}>"


def trace_file(
    path: PathLike,
    call: str | None = None,
    *,
    board: "Sequence[Sequence[Any]] | Board | None" = None,
    typed: Iterable[str] = (),
    argv: Iterable[str] = (),
    assignment: Assignment | None = None,
    all_calls: bool = False,
    seed: int | None = None,
    seconds: float = DEFAULT_SECONDS,
    sandbox: bool = True,
    budget: Budget | None = None,
) -> Trace:
    """Trace a .py file or a notebook, in the sandbox unless `sandbox` is False.

    `path` may also be "tentaizu" or "jigsaw", for that model answer. `call` is an expression such
    as `"fib(5)"`. Without it, a Tentaizu solver gets `board` or the exercise's example, a jigsaw is
    solved, and any other file runs as a script. `typed` are the answers to `input()`, and `argv`
    its command line. After `seconds` of processor time, the trace so far is given.
    """
    if path in EXERCISES and not Path(path).is_file():
        name = f"{path}.py"
        submission = Submission({name: (files("backtrail.answers") / name).read_bytes()}, name)
    else:
        submission = read_submission(path)
    rows = None
    if board is not None:
        from backtrail import tentaizu  # The page's reviewer does without it.

        rows = tentaizu.as_board(board).rows
    work = trace_on(
        local_host(submission, sandbox, as_budget(budget)),
        submission,
        assignment,
        call=call,
        board=rows,
        typed=typed,
        argv=argv,
        all_calls=all_calls,
        seed=seed,
        seconds=seconds,
    )
    return finished(work)


async def trace_on(
    host: Host,
    submission: Submission,
    assignment: Assignment | None = None,
    *,
    call: str | None = None,
    board: Sequence[str] | None = None,
    typed: Iterable[str] = (),
    argv: Iterable[str] = (),
    all_calls: bool = False,
    seed: int | None = None,
    seconds: float = DEFAULT_SECONDS,
    steps: int = 0,
) -> Trace:
    """The same, with a guest from any host. The first `steps` lines that run are kept too."""
    if not isinstance(seconds, int | float) or not 0 < seconds <= MAX_SECONDS:
        raise InputError(f"A trace takes more than 0 seconds, up to a limit of {MAX_SECONDS:,g}.")
    _check_call(call)
    assignment, name = assignment or Assignment(), submission.name or submission.main
    guest = Guest(host, submission, assignment.names)
    found = exercises_in(guest.code[submission.main], assignment.names)
    exercise = "tentaizu" if board else assignment.exercise or next(iter(found), None)
    size = assignment.size(exercise or "tentaizu")
    if exercise == "tentaizu" and not board:
        board = EXAMPLE if size == SIZES[exercise] else trial_boards(size, 0).by_hints[-1]
    request = Request(
        *(call, exercise, list(board or ()), (size.rows, size.columns)),
        *(_texts(typed), _texts(argv), all_calls, min(steps, MAX_STEPS)),
    )
    try:
        with closing(guest):
            traced = await guest.ask(seconds, check_seed(seed), tracing.trace, request)
        return _trace_of(traced, guest)
    except GuestLost as loss:
        raise InputError(f"{name} could not be traced. {loss}") from None
    except NoResult as error:
        raise InputError(guest.describe(error.problem.failure, error.problem.text)) from None


def _texts(values: Iterable[str]) -> list[str]:
    return [values] if isinstance(values, str) else list(map(str, values))


def _check_call(call: str | None) -> None:
    if len(str(call)) > MAX_CALL_CHARACTERS:
        raise InputError(f"The call is over the limit of {MAX_CALL_CHARACTERS:,} characters.")
    try:
        compile("0" if call is None else call.strip(), "<call>", "eval")
    except (SyntaxError, ValueError, AttributeError, RecursionError, MemoryError):
        raise InputError(f"{quoted(str(call))} is no call. Write it like fib(5).") from None


def _trace_of(traced: Traced, guest: Guest) -> Trace:
    title, failure = clipped(traced.title, MAX_TITLE_CHARACTERS), traced.ending.failure
    account = guest.describe(failure)
    faults = [guest.describe(fault) for fault in traced.faults[:3]]
    if not traced.recording.calls:
        if failure and failure.kind == "input":
            raise InputError(f"{account}\nGive an answer for each input().", option="input")
        names = [name[:40] for name in traced.recursive[:9]]
        choices = f", such as {listed(names, 'or')}" if names else ""
        why = "\n".join([*faults, account or f"{title} calls none of the file's functions."])
        raise InputError(f"{why}\nName a call of a function to trace{choices}.", option="call")
    trace = _judged(title, traced.recording, traced.ending, account)
    places = {key: guest.place(*key) for key in {step[1:3] for step in traced.steps[:MAX_STEPS]}}
    steps = (
        Step(call, place.file, place.line, place.cell, board)
        for call, file, line, board in traced.steps[:MAX_STEPS]
        if (place := places[file, line]) and 0 <= call < len(trace.calls)
        if board is None or 0 <= board < len(traced.boards)
    )
    boards = tuple(BoardState(traced.variable, rows) for rows in traced.boards)
    return replace(trace, notes=(*trace.notes, *faults), steps=tuple(steps), boards=boards)


def trace_calls(
    function: Callable[..., object],
    /,
    *arguments: object,
    all_calls: bool = False,
    budget: Budget | None = None,
    **keywords: object,
) -> Trace:
    """Call a function of your own in this process, and give the tree of its recursion.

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
    namespace, limit = inner.__globals__, as_budget(budget)

    def report(count: int) -> None:
        try:
            limit.report("Tracing", count)
        except LimitReached as reason:
            raise OutOfTime(str(reason)) from None

    watched = None if all_calls else recursive_names([inner.__code__, *_codes_in(namespace)])
    recorder = Recorder(lambda frame: frame.f_globals is namespace, watched, report)
    named = [f"{name}={snapshot(value).text}" for name, value in keywords.items()]
    title = f"{inner.__name__}({', '.join([*(snapshot(each).text for each in arguments), *named])})"
    usual_depth = sys.getrecursionlimit()
    sys.setrecursionlimit(usual_depth + SPARE_FRAMES)
    try:
        value = recorder.run(lambda: function(*arguments, **keywords))
        ending = Ending(None, None if value is None else snapshot(value).text, False)
    except OutOfTime as stop:
        ending = Ending(Failure("time", str(stop)), None, False)
    except (Exception, SystemExit) as error:
        text = visible(f"{type(error).__name__}: {error!s:.200}".removesuffix(": "))
        failure = Failure("overflow" if isinstance(error, RecursionError) else "error", text)
        ending = Ending(failure, None, is_clean_exit(error))
    finally:
        sys.setrecursionlimit(usual_depth)
    account, recording = ending.failure.text if ending.failure else "", recorder.recording()
    if not recording.calls:
        raise InputError(account or f"{title} called none of the code's functions.")
    return _judged(title, recording, ending, account)


def _codes_in(namespace: Mapping[str, Any]) -> Iterator[CodeType]:
    """The code of the functions and methods that were defined in a module or a notebook."""
    waiting, seen = list(namespace.values()), set()
    while waiting:
        if id(value := waiting.pop()) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, type) and value.__module__ == namespace.get("__name__"):
            waiting += vars(value).values()
        elif type(value) is FunctionType:
            if value.__globals__ is namespace:
                yield value.__code__
            with suppress(ValueError):  # A decorator keeps her function in a cell, unless empty.
                waiting += [cell.cell_contents for cell in value.__closure__ or ()]
        elif callable(value) or type(value) is classmethod:
            with suppress(Exception):  # Any object may lie about in a notebook.
                waiting += [value.__wrapped__] if type(value.__wrapped__) is FunctionType else []


@dataclass(eq=False, slots=True)
class _Node:
    call: Listed
    exit: Exit
    children: list["_Node"] = field(default_factory=list)


def _judged(title: str, recording: Recording, ending: Ending, account: str) -> Trace:
    nodes = _linked(recording.calls)
    calls, dead_ends = _with_outcomes(nodes, recording)
    kind, repeating = ending.failure and ending.failure.kind, list[str]()
    status: Status
    if kind == "time":
        status, last_words = "stopped", account
    elif recording.cycle and kind in (None, "overflow"):
        repeating, sentence = _repetition(recording.cycle)
        status, last_words = "overflow", f"The stack overflowed. {sentence}"
    elif kind and not ending.exited:
        status, last_words = "error", account
    elif ending.value is None:
        status, last_words = "returned", "It called exit()." if kind else "It ran to its end."
    else:
        status, last_words = "returned", f"It returned {ending.value:.200}."
    notes = [] if recording.has_recursion or kind else ["No function called itself in this run."]
    notes += filter(None, [_lost_result(nodes)])
    if sign := recording.sign:
        notes.append(f"The calls return nothing, so ✓ marks the way to those that {sign:.100}.")
    if recording.listed_until is not None:
        notes.append(
            f"After the first {recording.listed_until:,} calls, most were only counted, and large "
            "arguments are left out."
        )
    count = sum(1 + call.unlisted for call in calls)
    depth = max(call.depth + call.reach for call in recording.calls)
    return Trace(
        title, status, last_words, count, depth, dead_ends, (*repeating,), (*notes,), (*calls,)
    )


def _linked(calls: list[Listed]) -> list[_Node]:
    """A node for each call, in order, that knows the calls it made."""
    nodes, path = list[_Node](), list[_Node]()
    for call in calls:
        if not 1 <= call.depth <= len(path) + 1:
            raise GuestLost("nonsense")
        node = _Node(call, "something" if call.has_sign and call.exit == "none" else call.exit)
        path[call.depth - 1 :] = [node]
        if call.depth > 1:
            path[-2].children.append(node)
        nodes.append(node)
    return nodes


def _with_outcomes(nodes: list[_Node], recording: Recording) -> tuple[list[Call], int]:
    """The calls, and the number of dead ends, listed or not."""
    failures = _failures(nodes, recording)
    failed = {node for node in nodes if (node.call.function, node.exit) in failures}
    for node in nodes:
        builds_on_last = node not in failed and node.exit in ("something", "empty")
        last_is_empty = node.children and node.children[-1].exit == "empty"
        if builds_on_last and last_is_empty and failed.issuperset(node.children):
            failed.remove(node.children[-1])
    dead_ends = len(failed) + sum(
        each.calls for each in recording.dropped if each[:2] in failures and not each.has_sign
    )

    # A tree with no dead end, such as Fibonacci's, has no one path to its answer.
    is_chain = all(len(node.children) <= 1 and not node.call.unlisted for node in nodes)
    path, calls = [Outcome.SUCCESS if dead_ends or is_chain else Outcome.NEUTRAL], []
    for node in nodes:
        depth, *texts = node.call[:4]
        if node.exit in ("not yet", "raised"):
            outcome = Outcome.OPEN if node.exit == "not yet" else Outcome.ERROR
        elif node in failed:
            outcome = Outcome.DEAD_END
        else:
            leads_on = (is_chain or node.exit != "none") and path[depth - 1] is Outcome.SUCCESS
            outcome = Outcome.SUCCESS if leads_on else Outcome.NEUTRAL
        path[depth:] = [outcome]
        function, arguments, result = (str(text)[:500].replace("\n", " ") for text in texts)
        calls.append(Call(depth, function, arguments, result, outcome, node.call.unlisted))
    return calls, dead_ends


def _failures(nodes: list[_Node], recording: Recording) -> set[tuple[str, Exit]]:
    """The ways of ending that mean failure, for each function."""
    exits: defaultdict[str, set[Exit]] = defaultdict(set)
    listed_exits = ((node.call.function, node.exit) for node in nodes)
    for function, exit in (*listed_exits, *(each[:2] for each in recording.dropped)):
        exits[function] |= {exit} - {"not yet", "raised"}
    found_nothing = all(node.exit in ("false", "empty") for node in nodes if node.call.depth == 1)
    failures: set[tuple[str, Exit]] = set()
    for function, seen in exits.items():
        failures.add((function, "false"))
        if len(seen) > 1 or found_nothing:
            failures.add((function, "none"))
        if seen.isdisjoint({"false", "none"}):
            failures.add((function, "empty"))
    return failures


def _lost_result(nodes: list[_Node]) -> str | None:
    """A note on the commonest slip: a call has the answer, and its caller lets it fall."""
    nothing = ("none", "false", "empty")
    if any(node.call.exit not in nothing for node in nodes if node.call.depth == 1):
        return None
    pairs = [(node.call, child.call) for node in nodes for child in node.children]
    is_passed_on = any(caller.exit == call.exit == "something" for caller, call in pairs)
    for caller, call in pairs:
        is_lost = call.is_discarded or (
            caller.exit == "none" and caller.function == call.function and not is_passed_on
        )
        if call.exit == "something" and caller.exit in nothing and is_lost:
            return (
                f"{call.function:.80}({call.arguments:.200}) {call.result:.200}, but its caller "
                f"returned {caller.result.removeprefix('→ '):.200}. Is a return missing before "
                "the recursive call?"
            )
    return None


def _repetition(cycle: list[tuple[str, str | None]]) -> tuple[list[str], str]:
    """The calls that repeat on a stack that has overflowed, and a sentence about them."""
    cycle = cycle[:MAX_REPEATS]
    calls = [f"{name:.80}({'…' if given is None else given:.200})" for name, given in cycle]
    if cycle[0][1] is None:
        names = [name[:80] for name, _ in cycle]
        what = f"{names[0]} calls itself" if len(names) == 1 else f"{listed(names)} call each other"
        return calls, f"{what}, and no base case is reached in time."
    shown = " → ".join(calls[:MAX_REPEATS_NAMED]) + " → …" * (len(calls) > MAX_REPEATS_NAMED)
    what = "One call repeats" if len(calls) == 1 else f"{len(calls)} calls repeat in a circle"
    return calls, f"{what} with the same arguments: {shown}."
