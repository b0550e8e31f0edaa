"""How long `backtrail course review` takes, and that no right answer fails.

    python -m benchmarks.course_review [first]

A class is 120 copies of the right submissions, in one zip. Right answers make every check run, as
none is skipped. With `first`, one file is also reviewed with an empty cache, as after installing.
"""

import json
import os
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

from backtrail import course
from benchmarks.harness import print_machine, print_table, run

SUBMISSIONS = sorted(Path(__file__).with_name("submissions").iterdir())
STUDENTS = 120


def measured(name: str, path: Path, **environment: str) -> list[object]:
    command = [sys.executable, "-m", "backtrail", "course", "review", str(path), "--json"]
    done = run(command, env=os.environ | environment)
    reviews = [json.loads(line) for line in done.output.splitlines()]
    figures = (f"{x:.1f}" for x in (done.seconds, done.cpu_seconds, done.peak_megabytes))
    return [name, len(reviews), sum(review["passed"] for review in reviews), *figures]


def rows(folder: Path, with_first_run: bool) -> Iterator[list[object]]:
    answers = Path(course.__file__).parents[1] / "answers"
    if with_first_run:
        yield measured("First run", answers / "tentaizu.py", XDG_CACHE_HOME=str(folder))
    for exercise in course.EXERCISES:
        yield measured(f"One file: {exercise}", answers / f"{exercise}.py")
    sighted = [path for path in SUBMISSIONS if "_blind_" not in path.name]
    for name, files in (("A class, without the blind styles", sighted), ("A class", SUBMISSIONS)):
        with zipfile.ZipFile(path := folder / "class.zip", "w") as archive:
            for student, file in zip(range(STUDENTS), cycle(files)):
                archive.write(file, f"student{student:03}/{file.stem}")
        yield measured(name, path)


def main() -> None:
    print_machine()
    course.prepare_sandbox()
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ["Work", "Submissions", "Passed", "Seconds", "Processor seconds", "Peak MB"],
            rows(Path(folder), "first" in sys.argv),
        )


if __name__ == "__main__":
    main()
