import functools
import json
import sys
from itertools import permutations

import numpy as np
import pytest

from backtrail import Budget, InputError
from backtrail.course import trace_calls, trace_file
from backtrail.course.sandbox.guest import recorder
from backtrail.course.sandbox.guest.snapshots import argument_text, snapshot


def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)


def is_safe(rows, row):
    return all(abs(row - other) not in (0, len(rows) - c) for c, other in enumerate(rows))


def place(n, rows, log):
    """Backtracking that keeps its own account of its calls."""
    log.append(entry := [len(rows) + 1, False])
    entry[1] = len(rows) == n or any(
        place(n, [*rows, row], log) for row in range(n) if is_safe(rows, row)
    )
    return entry[1]


def even(n):
    return n == 0 or odd(n)


def odd(n):
    return n != 0 and even(n)


def down(n):
    return n and down(n - 2)


def logged(function):
    return lambda n: function(n)


@logged
def halve(n):
    return n and halve(n // 2)


def fates(trace):
    return [call.fate for call in trace.calls]


def test_the_calls_are_those_that_the_function_itself_logs():
    trace = trace_calls(place, 6, [], log := [])
    assert [[call.depth, call.fate == "success"] for call in trace.calls] == log
    assert (trace.count, trace.depth, trace.dead_ends) == (len(log), 7, len(log) - 7)
    record = json.loads(json.dumps(trace.to_json()))
    assert [[call["depth"], call["fate"] == "success"] for call in record["calls"]] == log


def test_a_search_too_large_to_list_keeps_its_counts_and_its_path(monkeypatch):
    whole = trace_calls(place, 8, [], [])
    monkeypatch.setattr(recorder, "MAX_LISTED", 10)
    part = trace_calls(place, 8, [], [])
    assert len(part.calls) < len(whole.calls) / 2 and "only counted" in part.notes[0]
    assert part.summary == whole.summary
    assert [call.depth for call in part.calls if call.fate == "success"] == list(range(1, 10))
    assert trace_calls(fib, 15).summary == f"{2 * fib(16) - 1:,} calls, 15 deep."


def test_helpers_are_shown_only_when_asked_for():
    assert {call.function for call in trace_calls(place, 4, [], []).calls} == {"place"}
    assert "is_safe" in trace_calls(place, 4, [], [], all_calls=True).text()
    assert trace_calls(is_safe, [], 1).notes == ("No function called itself in this run.",)


def test_a_tree_with_no_failure_has_no_dead_end_and_no_path():
    assert set(fates(trace_calls(fib, 5))) == {"neutral"}


def test_an_empty_list_is_a_failure_unless_an_answer_is_built_on_it():
    def subset(numbers, total):
        if not numbers:
            return []
        return numbers[:1] if numbers[0] == total else subset([], 0) or subset(numbers[1:], total)

    def reverse(items):
        return [*reverse(items[1:]), items[0]] if items else []

    assert fates(trace_calls(subset, [1, 2], 2)) == ["success", "dead end", "success"]
    assert set(fates(trace_calls(subset, [1, 2], 5))) == {"dead end"}
    assert set(fates(trace_calls(reverse, [1, 2]))) == {"success"}


def in_place(n, tell):
    """A backtracker on an outer board, which always returns None."""
    rows, found, calls = [], [], [0]

    def extend():
        calls[0] += 1
        if len(rows) == n:
            found.append(rows[:]) if tell == "list" else print(rows)
        for row in range(n):
            if len(rows) < n and is_safe(rows, row):
                rows.append(row)
                extend()
                rows.pop()

    extend()


def on_the_way(n):
    """The partial boards that lead to a solution, the empty one among them, by brute force."""
    boards = (b for b in permutations(range(n)) if all(is_safe(b[:c], b[c]) for c in range(n)))
    return {board[:length] for board in boards for length in range(n + 1)}


@pytest.mark.parametrize(("tell", "sign"), [("list", "variable found"), ("print", "printed")])
@pytest.mark.parametrize("most_listed", [1000, 10])
def test_a_search_that_returns_nothing_is_judged_by_its_effects(
    tell, sign, most_listed, monkeypatch
):
    monkeypatch.setattr(recorder, "MAX_LISTED", most_listed)
    trace = trace_calls(in_place, 6, tell)
    assert trace.count - trace.dead_ends == len(on_the_way(6)) + 1
    assert max(call.depth for call in trace.calls if call.fate == "success") == 8
    assert sign in trace.notes[0]


def test_a_board_that_is_no_argument_shows_how_it_changed():
    assert trace_calls(in_place, 4, "list").calls[3].text == "extend(| calls=[2], rows=[0, 2])"


def test_a_walk_that_seeks_nothing_has_no_dead_ends():
    def visit(number, seen):
        if number not in seen:
            seen.add(number)
            for other in {1: [2, 3, 4], 2: [1]}.get(number, []):
                visit(other, seen)

    assert set(fates(trace_calls(visit, 1, set()))) == {"neutral"}


def test_a_search_may_end_by_exit_or_lose_its_answer():
    def seek(n, finish):
        if n == 5:
            return finish()
        for step in (3, 2) if n < 5 else ():
            seek(n + step, finish)
        return None

    quits = trace_calls(seek, 0, sys.exit)
    assert quits.status == "returned"
    assert fates(quits) == ["success", "success", "dead end", "success"]
    assert trace_calls(seek, 0, functools.partial(sys.exit, 2)).status == "error"
    assert "Is a return missing" in trace_calls(seek, 0, lambda: True).notes[0]
    assert not trace_calls(place, 4, [], []).notes


@pytest.mark.parametrize("nothing", [False, [], None])
def test_a_lost_answer_is_noted_however_the_search_says_no(nothing):
    def seek(path):
        if sum(path) == 5:
            return path
        for step in (3, 2) if sum(path) < 5 else ():
            seek([*path, step])
        return nothing

    def solve():
        return seek([]) or []

    assert "seek(path=[3, 2]) → [3, 2], but its caller returned" in trace_calls(solve).notes[0]


def test_a_decorators_wrapper_is_no_call_and_a_tree_that_fits_is_not_folded():
    def passed_on(function):
        return functools.wraps(function)(lambda *arguments: function(*arguments))

    @passed_on
    def count_down(n):
        return n and count_down(n - 1)

    trace = trace_calls(count_down, 9)
    assert trace.count == 10 and "…" not in trace.text(nodes=10)


def test_a_generator_is_one_call_however_often_it_yields():
    def sums(total):
        if total == 0:
            yield []
        for part in (2, 3) if total > 0 else ():
            yield from ([part, *rest] for rest in sums(total - part))

    trace = trace_calls(sums, 5)
    assert (trace.count, trace.dead_ends) == (9, 4)
    assert trace.ending == "It returned [[2, 3], [3, 2]]."


def test_a_memo_and_a_method():
    @functools.cache
    def quick(n):
        return n if n < 2 else quick(n - 1) + quick(n - 2)

    class Filler:
        def __init__(self):
            self.grid = [[0] * 20, [0] * 20]

        def fill(self, column):
            self.grid[1][column] = 7
            return column == 1 or self.fill(column + 1)

    assert trace_calls(quick, 30).count == 31
    calls = trace_calls(Filler().fill, 0).calls
    assert [call.text for call in calls] == ["fill(column=0)", "fill(self.grid[1][0]=7, column=1)"]


def test_recursion_that_names_do_not_show():
    def by_argument(again, n):
        return n and again(again, n - 1)

    assert trace_calls(by_argument, by_argument, 3).depth == 4
    assert [call.function for call in trace_calls(halve, 4).calls].count("halve") == 4


def test_an_exception_that_is_caught_differs_from_one_that_is_not():
    def divide(n, catches):
        try:
            return 1 / n + divide(n - 1, catches=False)
        except ZeroDivisionError:
            if not catches:
                raise

    caught, loose = trace_calls(divide, 2, True), trace_calls(divide, 2, False)
    assert [call.result for call in caught.calls] == ["→ None", *["raises ZeroDivisionError"] * 2]
    assert (caught.status, loose.status, set(fates(loose))) == ("returned", "error", {"error"})


def test_an_overflow_shows_what_repeats():
    before = sys.gettrace(), sys.getrecursionlimit()
    circle, endless = trace_calls(even, 3), trace_calls(down, 5)
    assert circle.status == endless.status == "overflow"
    assert circle.repeating == ("even(n=3)", "odd(n=3)") and not circle.notes
    assert endless.repeating == ("down(…)",) and "no base case" in endless.ending
    assert len(circle.text().splitlines()) < 20 < circle.depth
    assert (sys.gettrace(), sys.getrecursionlimit()) == before


def test_limits_give_the_tree_so_far(monkeypatch):
    assert trace_calls(fib, 40, budget=Budget(0)).status == "stopped"
    monkeypatch.setattr(recorder, "MAX_CALLS", 50)
    trace = trace_calls(fib, 40)
    assert (trace.status, trace.count, trace.calls[0].fate) == ("stopped", 50, "open")


@pytest.mark.slow
def test_a_notebook_gets_a_picture():
    assert trace_calls(fib, 2)._repr_png_().startswith(b"\x89PNG")


class Awkward:
    def __str__(self):
        raise ValueError


@pytest.mark.parametrize(
    ("value", "text"),
    [
        pytest.param(10**5000, "a 16,610-bit number", id="huge"),
        ("x" * 99, repr("x" * 29 + "…")),
        ("\x1b[2J", r"'\x1b[2J'"),
        ({"a": {2, 10, -1}}, "{'a': {-1, 2, 10}}"),
        (np.zeros((7, 7), int), "7×7 grid"),
        (list(range(1000)), "[1,000 items]"),
        (Awkward(), "Awkward"),
        ([fib], "[fib]"),
    ],
)
def test_values_in_short(value, text):
    assert snapshot(value).text == text


def test_a_list_that_holds_itself():
    loop = []
    loop.append(loop)
    assert snapshot(loop).text == "[[[[…]]]]"


@pytest.mark.parametrize(
    ("before", "now", "text"),
    [
        (list(range(20)), list(range(21)), "x+20"),
        (set(range(20)), set(range(1, 21)), "x{+20; −0}"),
        (dict.fromkeys(range(9)), dict.fromkeys(range(10)), "x[9]=None"),
        ([0] * 20, [1] * 20, "x{[0]=1; [1]=1 …}"),
    ],
)
def test_a_large_argument_shows_what_changed(before, now, text):
    assert argument_text("x", snapshot(now), snapshot(before)) == text


@pytest.mark.slow
def test_the_model_jigsaw_makes_a_call_for_each_piece():
    trace = trace_file("jigsaw", seed=1)
    assert (trace.count, trace.depth, set(fates(trace))) == (101, 101, {"success"})
    assert trace_file("jigsaw", seed=1) == trace


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: trace_calls(len, []),
        lambda: trace_calls(fib),
        lambda: trace_file("tentaizu", "fib("),
        lambda: trace_file("tentaizu", seconds=0),
        lambda: trace_file("tentaizu", board=["9"]),
        lambda: trace_file("no such file.py"),
    ],
)
def test_bad_input(mistake):
    with pytest.raises(InputError):
        mistake()
