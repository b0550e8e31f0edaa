"""`course review` from end to end, with the code really run."""

import csv
import io
import json
import re

import pytest

from tests.course.classes.handing_in import RIGHT, RULES, SOLVER, WRONG, right, save, zipped
from tests.support import ROOT

STARS = right("tentaizu_hint_by_hint_set")

pytestmark = pytest.mark.slow


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_a_class_is_marked_and_each_accident_costs_only_its_owner(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    crash = right("jigsaw_flat_x_y").replace("from matplotlib import pyplot", "import os")
    files = {
        "../../ann.py": STARS,
        "bo.zip": zipped(
            {"solver.py": "def solve(p): raise SystemExit", "run.py": "import solver"}
        ),
        "cy.py": "def solve(p)\n  pass",
        "di.py": crash.replace("self.connected_pieces += [other]", "os._exit(1)"),
        "ed.ipynb": "{",
        "flo.py": "def solve(p):\n  while True: print('x' * 999)",
        "__MACOSX/._ann.py": b"\0\5",
        "notes.txt": "no code",
    }
    save(tmp_path / "=class.zip", files)
    result = cli("course", "review", "=class.zip", "--json", "--call-limit", 0.3, "-o", "marks.csv")
    reviews = records(result)
    failures = {
        review["file"].removeprefix("=class.zip/"): [
            check["name"]
            for check in review["checks"]
            if check["status"] == "fail" and "recursion" not in check["name"]
        ]
        for review in reviews
    }
    assert result.exit_code == 1
    assert failures == {
        "ann.py": [],
        "bo.zip/solver.py": ["solve returns cells"],
        "cy.py": ["the file runs"],
        "di.py": ["connect_to", "the puzzle has 100 pieces"],
        "ed.ipynb": ["an exercise is found"],
        "flo.py": ["solve returns cells"],
    }
    assert sorted(path.name for path in tmp_path.iterdir()) == ["=class.zip", "marks.csv"]
    rows = list(csv.DictReader(io.StringIO((tmp_path / "marks.csv").read_text("utf-8-sig"))))
    assert [row["file"] for row in rows] == [f"'{review['file']}" for review in reviews]
    assert [row["score"] for row in rows] == [str(review["score"]) for review in reviews]


def test_a_student_gets_her_own_modules_and_no_classmates(cli, tmp_path):
    files = {
        "leeann_101_1_solver.py": SOLVER,
        "leeann_101_2_rules-1.py": RULES,
        "ngbo_102_3_solver.py": SOLVER,
        "ohcy_103_4_hw.zip": zipped({"hw/solver.py": SOLVER, "hw/rules.py": RULES}),
    }
    result = cli("course", "review", save(tmp_path / "canvas.zip", files), "--json")
    passed = [(each["id"], each["passed"]) for each in records(result)]
    assert passed == [("101", True), ("102", False), ("103", True)]


@pytest.mark.parametrize("options", [(), ("--no-sandbox",)])
def test_copies_of_a_right_file_exit_0_and_count_once_for_gradescope(cli, tmp_path, options):
    folder = save(tmp_path / "submission", dict.fromkeys(["a.py", "b.py", "c/a.py"], STARS))
    result = cli("course", "review", folder, "-o", tmp_path / "results.json", *options)
    assert result.exit_code == 0
    assert "20 of 20 points" in result.stdout
    results = json.loads((tmp_path / "results.json").read_text())
    assert results["score"] == sum(test["max_score"] for test in results["tests"]) == 20
    assert {test["status"] for test in results["tests"]} == {"passed"}


@pytest.mark.parametrize(
    ("files", "said"), [({"./": ""}, "No file was handed in"), ({"a.pdf": "x"}, "only a.pdf")]
)
def test_gradescope_is_told_why_there_is_no_mark(cli, tmp_path, files, said):
    folder = save(tmp_path / "submission", files)
    cli("course", "review", folder, "-o", tmp_path / "results.json")
    results = json.loads((tmp_path / "results.json").read_text())
    assert results["score"] == 0 and said in results["output"]


def test_the_teachers_assignment_sets_names_and_points(cli, tmp_path):
    files = {
        "ann.py": RIGHT.replace("NQueens", "Board").replace("count_attacking_pairs", "clashes"),
        "week.toml": '[names]\nNQueens = "Board"\ncount_attacking_pairs = "clashes"\n'
        '[points]\n"attacking pairs" = 86',
    }
    save(tmp_path, files)
    result = cli("course", "review", tmp_path / "ann.py", "--assignment", tmp_path / "week.toml")
    assert "queens, 100 of 100 points" in result.stdout


def test_the_model_answer_is_never_shown_even_if_she_calls_it(cli, tmp_path):
    calling = "import backtrail.answers.tentaizu as a\ndef solve(p): return a.solve([['x']])"
    (tmp_path / "hers.py").write_text(calling)
    result = cli("course", "review", tmp_path / "hers.py")
    assert result.exit_code == 1
    model = (ROOT / "src" / "backtrail" / "answers" / "tentaizu.py").read_text("utf-8")
    assert not any(line.strip() in result.stdout for line in model.split("\n") if len(line) > 30)


def test_a_review_that_could_not_be_made_is_neither_0_nor_1(cli, tmp_path):
    files = {"hers.py": "import absent\ndef solve(p): return absent.solve(p)", "marks.csv": "old"}
    save(tmp_path, files)
    result = cli("course", "review", tmp_path / "hers.py", "--json", "-o", tmp_path / "marks.csv")
    assert (result.exit_code, json.loads(result.stdout)["passed"]) == (3, False)
    assert "to mark by hand" in (tmp_path / "marks.csv").read_text("utf-8").split("\n")[1]


@pytest.mark.parametrize(("name", "said"), [("absent.py", "Cannot read"), ("", "holds no .py")])
def test_nothing_to_review_is_bad_input(cli, tmp_path, name, said):
    result = cli("course", "review", tmp_path / name)
    assert result.exit_code == 2
    assert said in result.stderr


def test_each_page_of_feedback_is_one_students_alone(cli, tmp_path):
    files = {
        "Ann Lee_11_assignsubmission_file/a.py": WRONG + "# </pre><script>alert(1)</script>\x1b",
        "Bo <b>Ng_12_assignsubmission_file/b.py": RIGHT,
        "Cy Oh_13_assignsubmission_file/c.pdf": "",
    }
    download, folder = save(tmp_path / "moodle.zip", files), tmp_path / "pages"
    assert cli("course", "review", download, "--feedback", folder).exit_code == 1
    pages = {path.name: path.read_text("utf-8") for path in folder.iterdir()}
    overview = pages.pop("overview.html")
    ann = pages["Ann Lee_11_assignsubmission_file_feedback.html"]
    assert sorted(name.split("_")[1] for name in pages) == ["11", "12", "13"]
    assert "♛" in ann and "&lt;script&gt;alert(1)" in ann
    assert not re.search("Bo |Cy Oh|similar|moodle.zip", ann)
    assert "similar to Bo &lt;b&gt;Ng" in overview
    assert not re.search("<script|<b>|\x1b|src=|https?:", "".join([overview, *pages.values()]))
