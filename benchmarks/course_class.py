"""How long a class of 300 takes: its marks and feedback, and its worksheets.

    python -m benchmarks.course_class [marks|worksheets]

The download is laid out as Canvas's, and holds copies of the right submissions, so that every
check runs. It is marked with its gradebook, and with a page for each student.
"""

import sys
import tempfile
import zipfile
from pathlib import Path

from benchmarks.harness import print_machine, print_table, run

STUDENTS = 300
JOBS = {
    "marks": "review canvas.zip --roster grades.csv -o marks.csv --feedback pages",
    "worksheets": "worksheet grades.csv --seed 1 -o sheets.pdf",
}


def make_class(folder: Path) -> None:
    submissions = sorted(Path(__file__).with_name("submissions").glob("*.txt"))
    rows = ["Student,ID,SIS Login ID,Section,Week 3 (7)", "Points Possible,,,,20.00"]
    with zipfile.ZipFile(folder / "canvas.zip", "w") as archive:
        for student in range(1000, 1000 + STUDENTS):
            file = submissions[student % len(submissions)]
            archive.write(file, f"leeann_{student}_{student}0_{file.stem}")
            rows.append(f'"Lee, Ann",{student},ann{student},A,')
    (folder / "grades.csv").write_text("\n".join(rows))


def main() -> None:
    print_machine()
    with tempfile.TemporaryDirectory() as folder:
        make_class(Path(folder))
        command = [sys.executable, "-m", "backtrail", "course"]
        runs = {job: run(command + JOBS[job].split(), cwd=folder) for job in sys.argv[1:] or JOBS}
    print_table(
        [f"For {STUDENTS} students", "Seconds", "Processor seconds", "MB"],
        (
            [job, f"{done.seconds:.1f}", f"{done.cpu_seconds:.1f}", f"{done.peak_megabytes:.0f}"]
            for job, done in runs.items()
        ),
    )


if __name__ == "__main__":
    main()
