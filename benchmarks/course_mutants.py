"""How many wrong programs the review catches: Cosmic Ray's mutants of the right submissions.

    python -m benchmarks.course_mutants [MUTANTS_OF_EACH] [SEED]

A mutant that the review passes is compared with its original, on random inputs that are not the
review's. It is left out if they behave the same, and is otherwise a miss, however harmless.
"""

import ast
import difflib
import random
import re
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

from backtrail import Budget, course
from backtrail.course.review.boards import around, cells_of, grid_of
from backtrail.course.review.examiner import Failed, Skipped
from backtrail.course.review.jigsaw import JigsawExaminer
from backtrail.course.review.queens import DIGITS, QueensExaminer
from backtrail.course.review.reviewer import EXAMINERS
from backtrail.course.review.tentaizu import TentaizuExaminer
from backtrail.course.sandbox.guest import jigsaw, queens
from backtrail.course.sandbox.guest.program import Program, Source
from backtrail.course.sandbox.host import Guest, GuestLost, finished
from backtrail.course.sandbox.local import local_host
from backtrail.course.submission import Code
from benchmarks.harness import print_table

SUBMISSIONS = Path(__file__).with_name("submissions")
# Her draws may follow the order of a set of pieces, which would depend on their addresses.
STEADY_SETS = """
if "PuzzlePiece" in globals() and PuzzlePiece.__hash__ is object.__hash__:
    PuzzlePiece.__hash__ = lambda piece: hash(str(piece))
"""


def mutants(text: str, count: int, rng: random.Random) -> list[str]:
    """A fair sample of all the mutants that Cosmic Ray's standard operators make."""
    from cosmic_ray import plugins
    from cosmic_ray.ast import ast_nodes, get_ast
    from cosmic_ray.mutating import mutate_code

    nodes = list(ast_nodes(get_ast(text)))
    kinds = map(plugins.get_operator, sorted(plugins.operator_names()))
    places = [
        (operator, occurrence)
        for operator in (kind() for kind in kinds if not kind.arguments())
        for occurrence in range(sum(len(list(operator.mutation_positions(n))) for n in nodes))
    ]
    return [mutate_code(text, *place) for place in rng.sample(places, min(count, len(places)))]


async def tentaizu_behaviour(examiner: TentaizuExaminer, rng: random.Random) -> list[Any]:
    """Whether each answer is right. Which of several solutions comes back does not matter."""
    size, seen = examiner.size, []
    for _ in range(250):
        stars = set(rng.sample(cells_of(size), rng.choice([9, 10, 10, 10, 11])))
        shown = rng.sample([c for c in cells_of(size) if c not in stars], rng.randint(18, 38))
        hints = {cell: len(around(cell, size) & stars) for cell in shown}
        hints[shown[0]] += hints[shown[0]] < 8 and rng.random() < 0.2
        [attempt] = await examiner.tried([grid_of(hints, size)])
        seen.append(bool(attempt.fault))
    return seen


async def queens_behaviour(examiner: QueensExaminer, rng: random.Random) -> list[Any]:
    route, seen = await examiner.find_route(), list[Any]()
    assert route
    for n in range(4, 10):
        states = ["".join(rng.choices(DIGITS[:n], k=n)) for _ in range(80)]
        typos = [
            state[: rng.randint(0, n)] + "".join(rng.choices("0123456789x -", k=rng.randint(0, 2)))
            for state in states
        ]
        pairs = list(zip(states, typos, strict=True))
        retries = [(*route.keys(typo), *route.keys(state)) for state, typo in pairs]
        seen += [
            await examiner.ask(queens.describe, route, states),
            await examiner.counts(states),
            await examiner.call("generate_random_state", pairs),
            [value.is_true for value in (await examiner.call("_is_valid", pairs)).values],
            [each.state.data for each in await examiner.ask(queens.talk, n, list(retries))],
        ]
    return seen


async def jigsaw_behaviour(examiner: JigsawExaminer, rng: random.Random) -> list[Any]:
    seen = list[Any]()
    for _ in range(4):
        await examiner.load()
        run = await examiner.ask(jigsaw.solve, examiner.shape, [])
        table = await examiner.ask(jigsaw.draw_table, examiner.shape)
        printed = re.sub(r"\d+\.\d+", "", run.printed)  # She may print how long it took.
        seen += [list(map(sorted, run.graph.links)), run.order, printed, table[1:]]
    return seen


def as_python(code: Code) -> str:
    """A notebook as a plain script, which Cosmic Ray can read."""
    if not code.cell_starts:
        return code.text
    program = Program()
    program.sources[code.name] = Source(code.name, code.text, code.cell_starts)
    return "\n".join(map(ast.unparse, program.parse(code.name)))


def as_submission(text: str) -> course.Submission:
    return course.Submission({"hers.py": text.encode()}, "hers.py")


def behaviour(text: str, exercise: str) -> list[Any]:
    submission = as_submission(text + STEADY_SETS * (exercise == "jigsaw"))
    with closing(Guest(local_host(submission, True, Budget()), submission, {})) as guest:
        examiner = EXAMINERS[exercise](guest, course.Assignment(), 1, 60)
        try:
            return finished(globals()[f"{exercise}_behaviour"](examiner, random.Random(1)))  # type: ignore[no-any-return]
        except (Failed, Skipped, GuestLost) as error:
            return [repr(error)]


class Caught(Exception):
    """Ends a review at the first check that is not passed."""


def verdict(text: str, exercise: str) -> str:
    def hear(finding: course.Finding) -> None:
        if finding.status != "pass":
            raise Caught("failed" if finding.status == "fail" else "skipped")

    host = local_host(submission := as_submission(text), True, Budget())
    try:
        finished(course.review_on(host, submission, exercise=exercise, seconds=1, on_finding=hear))
    except Caught as caught:
        return str(caught)
    return "passed"


def judge(path: Path, count: int, seed: int) -> list[str]:
    """For each mutant: `failed`, `skipped`, `same` or `missed`. The misses are printed."""
    exercise, usual, results = path.name.partition("_")[0], None, []
    original = as_python(course.code_of(path.name, path.read_bytes()))
    if verdict(original, exercise) != "passed":
        print(f"{path.name} is left out: it is too slow for a limit of 1 s.", file=sys.stderr)
        return []
    for text in mutants(original, count, random.Random(f"{seed} {path.name}")):
        if (result := verdict(text, exercise)) == "passed":
            usual = usual or behaviour(original, exercise)
            assert len(usual) > 1, usual
            result = "same" if behaviour(text, exercise) == usual else "missed"
        if result == "missed":
            change = difflib.unified_diff(original.split("\n"), text.split("\n"), n=0)
            print(path.name, *list(change)[3:], sep="\n", file=sys.stderr)
        results.append(result)
    return results


def main(count: int = 20, seed: int = 0) -> None:
    paths, tallies = sorted(SUBMISSIONS.iterdir()), dict[str, Counter[str]]()
    with ThreadPoolExecutor(2) as pool:
        for path, results in zip(
            paths, pool.map(lambda p: judge(p, count, seed), paths), strict=True
        ):
            for name in (path.name.partition("_")[0], "all"):
                tallies.setdefault(name, Counter()).update(results)
    columns = ["same", "failed", "skipped", "missed"]
    print_table(
        ["Exercise", "Mutants", *map(str.title, columns), "Caught"],
        (
            [
                name,
                n.total(),
                *map(n.__getitem__, columns),
                f"{1 - n['missed'] / (n.total() - n['same']):.1%}",
            ]
            for name, n in sorted(tallies.items(), reverse=True)
        ),
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
