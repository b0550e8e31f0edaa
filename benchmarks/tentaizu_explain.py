"""How far `tentaizu.explain` reaches, with every step confirmed by CP-SAT.

python -m benchmarks.tentaizu_explain [--large | --scale]
"""

import argparse
import re
import statistics
import time
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from typing import Any

from ortools.sat.python import cp_model
from scipy.stats import spearmanr

from backtrail import tentaizu
from backtrail.tentaizu import GRADES, Board, Cell, Explanation, Rule, Step
from benchmarks.harness import best_time, data_path, print_machine, print_table, read_records


def follows(
    board: Board, decided: Mapping[Cell, bool], step: Step, hints: Collection[Cell]
) -> bool:
    """Do these hints, the total if the step cites it, and the decided cells force the step?

    It reads the board's rows and total, and shares nothing else with the code under test.
    """
    model = cp_model.CpModel()
    variables: dict[Cell, Any] = {}

    def star(cell: Cell) -> Any:
        if cell in decided or board.rows[cell[0]][cell[1]] != ".":
            return int(decided.get(cell, board.rows[cell[0]][cell[1]] == "*"))
        if cell not in variables:
            variables[cell] = model.new_bool_var("")
        return variables[cell]

    rows, columns = range(len(board.rows)), range(len(board.rows[0]))
    for row, column in hints:
        around = [(r, c) for r in range(row - 1, row + 2) for c in range(column - 1, column + 2)]
        stars = [star((r, c)) for r, c in around if r in rows and c in columns]
        model.add(sum(stars) == int(board.rows[row][column]))
    if step.uses_total:
        model.add(sum(star((r, c)) for r in rows for c in columns) == board.total)
    model.add(sum(1 - star(cell) for cell in step.stars) + sum(map(star, step.empty)) >= 1)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    return bool(solver.solve(model) == cp_model.INFEASIBLE)


def audit(explanation: Explanation) -> Counter[str]:
    """How many steps follow from what they cite, and how many need every hint that they cite."""
    board, tally = explanation.board, Counter[str]()
    decided: dict[Cell, bool] = {}
    for step in explanation:
        cited = set(step.because)
        tally["confirmed"] += follows(board, decided, step, cited)
        tally["minimal"] += not any(follows(board, decided, step, cited - {h}) for h in cited)
        decided |= dict.fromkeys(step.stars, True) | dict.fromkeys(step.empty, False)
    tally["finished"] = len(decided) == "".join(board.rows).count(".")
    return tally


def share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({part / whole:.1%})"


def by_rule(steps: Collection[Step]) -> str:
    return " / ".join(f"{sum(step.rule == rule for step in steps):,}" for rule in Rule)


def published() -> Iterator[tuple[str, str]]:
    records = read_records(data_path("tentaizu/boards.jsonl"))
    seconds, explanations = {}, {}
    for record in records:
        board = Board(record["rows"], record["total"])
        seconds[record["id"]], explanations[record["id"]] = best_time(
            lambda board=board: tentaizu.explain(board),  # type: ignore[misc]
            repeats=2,
        )
    steps = [step for explanation in explanations.values() for step in explanation]
    grades = Counter(explanation.grade for explanation in explanations.values())
    tally = sum(map(audit, explanations.values()), Counter[str]())
    unique = sum(record["status"] == "unique" for record in records)
    slowest = max(seconds, key=seconds.__getitem__)

    yield "Unique boards explained to the end", share(tally["finished"], unique)
    yield "Boards by grade: " + " / ".join(GRADES), " / ".join(str(grades[g]) for g in GRADES)
    yield "Steps by rule, 1 to 5", by_rule(steps)
    yield "The same on the classic board", by_rule(explanations["classic"])
    yield (
        "Steps on three hints or fewer",
        share(sum(len(s.because) <= 3 for s in steps), len(steps)),
    )
    yield "Steps that CP-SAT confirms", share(tally["confirmed"], len(steps))
    yield "Steps that need every hint they cite", share(tally["minimal"], len(steps))
    words = [len(step.text.split()) for step in steps if step.rule == Rule.TWO_HINTS]
    yield "Words in a two-hint step: mean / most", f"{statistics.fmean(words):.0f} / {max(words)}"
    yield "Rank correlation of difficulty with a series' order", series(records)
    yield "Median time", f"{statistics.median(seconds.values()) * 1000:.1f} ms"
    yield "Longest time", f"{seconds[slowest]:.2f} s ({slowest})"
    yield "Time for all", f"{sum(seconds.values()):.1f} s"


def large() -> Iterator[tuple[str, ...]]:
    for record in read_records(data_path("tentaizu/large.jsonl")):
        board = Board(record["rows"], record["total"])
        tentaizu.analyze(board)  # So that no compile is timed.
        started = time.perf_counter()
        explanation = tentaizu.explain(board)
        seconds = f"{time.perf_counter() - started:.1f} s"
        if clash := explanation.clash:
            yield record["id"], "none", seconds, f"a clash of {len(clash.hints)} hints", ""
        else:
            confirmed = share(audit(explanation)["confirmed"], len(explanation))
            yield record["id"], explanation.status, seconds, by_rule(explanation), confirmed


def scale(repeats: int) -> Iterator[tuple[str, ...]]:
    """Processor time on the generator's own puzzles, and on a board that is slow to explain."""
    boards = {
        f"{side}×{side}, {len(seeds)} seeds": [tentaizu.generate(side, side, seed=s) for s in seeds]
        for side, seeds in ((60, range(1, 7)), (100, (1, 2)), (200, (1, 2)), (300, (1, 2)))
    }
    boards["diagonals50"] = tentaizu.parse(data_path("tentaizu/diagonals50.txt").read_text())
    tentaizu.analyze(boards["diagonals50"][0])  # So that no compile is timed.
    for name, alike in boards.items():
        times = [
            best_time(partial(_count_steps, board), repeats, time.process_time) for board in alike
        ]
        seconds, steps = zip(*times, strict=True)
        mean, cells = statistics.fmean(seconds), alike[0].height * alike[0].width
        figures = f"{mean:.2f} s", f"{max(seconds):.2f} s", f"{mean / cells * 1e6:,.0f} µs"
        yield name, f"{statistics.fmean(steps):,.0f}", *figures


def _count_steps(board: Board) -> int:
    return len(tentaizu.explain(board))


def series(records: list[dict[str, Any]]) -> str:
    """How difficulty follows the order of janko's first 30 puzzles, which are one series."""
    numbered = {
        int(match[1]): Board(record["rows"], record["total"])
        for record in records
        if (match := re.match(r"janko-(\d+)_", record["id"])) and int(match[1]) <= 30
    }
    by_difficulty, by_size = (
        spearmanr(list(numbered), list(map(measure, numbered.values()))).statistic
        for measure in (tentaizu.difficulty, lambda board: board.height * board.width)
    )
    return f"{by_difficulty:.2f} over {len(numbered)} puzzles (size alone: {by_size:.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="the large boards instead")
    parser.add_argument("--scale", action="store_true", help="time boards up to 300×300 instead")
    parser.add_argument("--repeats", type=int, default=1, help="runs of each board with --scale")
    arguments = parser.parse_args()
    print_machine()
    if arguments.scale:
        print_table(["Board", "Steps", "Mean", "Worst", "A cell"], scale(arguments.repeats))
    elif arguments.large:
        print_table(["Board", "Status", "Time", "Steps by rule", "Confirmed by CP-SAT"], large())
    else:
        print_table(["Published boards", "Result"], published())


if __name__ == "__main__":
    main()
