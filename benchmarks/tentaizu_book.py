"""The whole command that makes a book of 200 new puzzles, once its kernels are compiled.

python -m benchmarks.tentaizu_book [OTHER_BACKTRAIL]
"""

import sys
import tempfile
from collections.abc import Iterator

from benchmarks import harness

GRADES = [word for name in ("easy", "medium", "hard", "expert") for word in ("--grade", name)]


def rows(commands: list[list[str]]) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        order = ["tentaizu", "book", "--count", "200", "--seed", "1", "-o", f"{folder}/book.pdf"]
        for name, grades in (("ungraded", []), ("50 of each grade", GRADES)):
            runs = ([harness.run([*each, *order, *grades]) for _ in range(2)] for each in commands)
            yield [name, *(f"{min(run.cpu_seconds for run in both):.1f} s" for both in runs)]


def main() -> None:
    others = sys.argv[1:]
    harness.print_machine()
    commands = [[sys.executable, "-m", "backtrail"], *([other] for other in others)]
    harness.print_table(["Puzzles", "Processor time", *others], rows(commands))


if __name__ == "__main__":
    main()
