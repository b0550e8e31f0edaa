"""Each layout gives one row a student, with her own files. No code is run here."""

import html
import sys

import pytest

from backtrail import InputError, course
from tests.course.classes.handing_in import save, tarred, zipped

GOOD, BAD = "class NQueens:\n    def count_attacking_pairs(self): good", "class NQueens: bad"
USES_RULES, RULES = f"import rules\n{GOOD}", "SIZE = 5"
STARS = "def solve(puzzle): good  # stars"
PASTED = "".join(
    f"<p>{html.escape(line).replace('  ', '&nbsp; ')}</p>" for line in GOOD.split("\n")
)
RECEIPT = "Name: {}\nAssignment: HW_1\n\nSubmission Field:\n{}\n\nComments:\nNone.\n"

pytestmark = pytest.mark.usefixtures("without_running")


@pytest.fixture(params=["download", "download.zip"])
def review(request, tmp_path):
    return lambda files, **options: course.review_files(
        save(tmp_path / request.param, files), **options
    )


def rows(reviews):
    found = {(r.student, r.id): (r.score > 0, r.late, sorted(r.files)) for r in reviews}
    assert len(found) == len(reviews)
    return found


def test_canvas(review):
    reviews = review(
        {
            "leeann_101_9001_solver.py": USES_RULES,
            "leeann_101_9002_rules-1.py": RULES,
            "leeann_102_9003_solver.py": BAD,
            "ngbo_LATE_103_9010_solver-1.py": BAD,
            "ngbo_LATE_103_9004_solver.py": GOOD,
            "ohcy_104_9005_answer.pdf": b"%PDF",
            "wudi_105_9006_hw.zip": zipped({"hw/main.py": GOOD, "hw/tests/test_it.py": BAD}),
            "yued_106_text.html": f"<html><head><title>HW</title></head><h1>HW: Ed</h1>{PASTED}",
            "zaflo_107_link.html": "<html>",
            "zugil_108_9007_solver.py.txt": GOOD,
            "LATE_anon_x7Kq2_9008_a.py": GOOD,
        }
    )
    assert rows(reviews) == {
        ("leeann", "101"): (True, False, ["rules.py", "solver.py"]),
        ("leeann", "102"): (False, False, ["solver.py"]),
        ("ngbo", "103"): (False, True, ["earlier/solver.py", "solver.py"]),
        ("ohcy", "104"): (False, False, ["answer.pdf"]),
        ("wudi", "105"): (True, False, ["hw.zip/hw/main.py", "hw.zip/hw/tests/test_it.py"]),
        ("yued", "106"): (True, False, ["online_text.py"]),
        ("zaflo", "107"): (False, False, []),
        ("zugil", "108"): (True, False, ["solver.py"]),
        ("anon_x7Kq2", "anon_x7Kq2"): (True, True, ["a.py"]),
    }
    by_id = {each.id: each for each in reviews}
    assert "The latest counts: ngbo_LATE_103_9010_solver-1.py" in by_id["103"].notes[0]
    assert "only answer.pdf" in by_id["104"].checks[0].message
    assert by_id["106"].code.text.strip() == GOOD
    assert by_id["104"].max_score == course.Assignment().max_score("queens")


@pytest.mark.parametrize("joint", ["/", "_/", "_"])
def test_moodle(review, joint):
    files = {
        f"Ann Lee_11_assignsubmission_file{joint}solver.py": USES_RULES,
        f"Ann Lee_11_assignsubmission_file{joint}rules.py": RULES,
        f"Ann Lee_11_assignsubmission_onlinetext{joint}onlinetext.html": "<p>See my file.</p>",
        f"Jörg Ng_12_assignsubmission_onlinetext{joint}onlinetext.html": f"Hi<pre>{GOOD}</pre>",
        f"Cy Oh_13_assignsubmission_file{joint}my_work.tar.gz": tarred({"a.py": GOOD}),
        f"Di Wu_14_assignsubmission_onlinetext{joint}onlinetext.html": "<p>I was ill.</p>",
        f"Ed Yu_15_assignsubmission_file{joint}code.txt": GOOD,
        "sent_by_mail.py": GOOD,
    }
    assert rows(review(files)) == {
        ("Ann Lee", "11"): (True, False, ["rules.py", "solver.py"]),
        ("Jörg Ng", "12"): (True, False, ["online_text.py"]),
        ("Cy Oh", "13"): (True, False, ["my_work.tar.gz/a.py"]),
        ("Di Wu", "14"): (False, False, []),
        ("Ed Yu", "15"): (True, False, ["code.txt", "code.txt.py"]),
        ("sent_by_mail", None): (True, False, ["sent_by_mail.py"]),
    }


def test_blackboard(review):
    first, second = "attempt_2026-03-01-09-00-00", "attempt_2026-03-02-08-00-00"
    files = {
        f"HW_1_ann_lee_{first}.txt": RECEIPT.format("Ann Lee (ann_lee)", "There is no text."),
        f"HW_1_ann_lee_{first}_good.py": GOOD,
        f"HW_1_ann_lee_{second}_bad.py": BAD,
        f"HW_1_bo_lee_{first}.txt": RECEIPT.format("Bo Lee (bo_lee)", PASTED),
        f"HW_1_cy_{first}_solver.py": GOOD,
        f"HW_1_cy_{second}_report.pdf": b"%PDF",
        f"HW_1_di_{first}.txt": RECEIPT.format("Di Wu (di)", "There is no text."),
    }
    reviews = review(files)
    assert rows(reviews) == {
        ("Ann Lee", "ann_lee"): (False, False, ["bad.py", "good.py"]),
        ("Bo Lee", "bo_lee"): (True, False, ["online_text.py"]),
        ("cy", "cy"): (True, False, ["report.pdf", "solver.py"]),
        ("Di Wu", "di"): (False, False, []),
    }
    assert "an earlier counts" in reviews[2].notes[0]


def test_gradescope(review):
    metadata = """\
submission_1:
  :submitters:
  - {":name": Ann Lee, ":sid": '007', ":email": ann@x.edu}
  - :name: Bo Ng
    :sid: 008
  :created_at: 2026-03-01 09:00:00.000000000 Z
submission_2:
  :submitters:
  - :name: No
    :sid:
    :email: no@x.edu
"""
    files = {
        "submission_metadata.yml": metadata + "#" * 2**20,
        "submission_1/a.py": GOOD,
        "submission_3/b.py": BAD,
    }
    assert rows(review({f"assignment_5_export/{name}": text for name, text in files.items()})) == {
        ("Ann Lee", "007"): (True, False, ["a.py"]),
        ("Bo Ng", "008"): (True, False, ["a.py"]),
        ("No", "no@x.edu"): (False, False, []),
        ("submission_3", None): (False, False, ["b.py"]),
    }


@pytest.mark.parametrize("folder", ["", "n-queens-submissions/"])
def test_github_classroom(review, folder):
    files = {
        "n-queens-ann-lee/src/a.py": GOOD,
        "n-queens-ann-lee/setup.py": "",
        "n-queens-ann-lee/.git/HEAD": "",
        "n-queens-bo99/README.md": "To do",
    }
    assert rows(review({folder + name: text for name, text in files.items()})) == {
        ("ann-lee", "ann-lee"): (True, False, ["setup.py", "src/a.py"]),
        ("bo99", "bo99"): (False, False, ["README.md"]),
    }


@pytest.mark.parametrize("form", ["{who} - {stem}.{end}", "{stem} - {who}.{end}"])
def test_google_classroom(review, form):
    files = {
        form.format(who="Ann Lee", stem="Queens", end="py"): USES_RULES,
        form.format(who="Ann Lee", stem="rules", end="py"): RULES,
        form.format(who="Émile O'Neil", stem="Queens", end="py"): BAD,
        form.format(who="Cy Oh", stem="Queens", end="png"): b"",
    }
    assert rows(review(files)) == {
        ("Ann Lee", None): (True, False, ["Queens.py", "rules.py"]),
        ("Émile O'Neil", None): (False, False, ["Queens.py"]),
        ("Cy Oh", None): (False, False, ["Queens.png"]),
    }


def test_a_folder_or_an_archive_for_each_student(review):
    files = {
        "ann/solver.py": BAD,
        "ann/solver_v2.py": GOOD,
        "ann/scratch.py": GOOD,
        "bo.zip": zipped({"b.py": GOOD}),
        "cy/c.docx": "",
        "di/": "",
        "ed.zip": b"PK\3\4 cut short",
        "marks.txt": "",
    }
    reviews = review(files)
    assert rows(reviews) == {
        ("ann", None): (True, False, ["scratch.py", "solver.py", "solver_v2.py"]),
        ("bo", None): (True, False, ["b.py"]),
        ("cy", None): (False, False, ["c.docx"]),
        ("di", None): (False, False, []),
        ("ed", None): (False, False, ["ed.zip"]),
    }
    assert reviews[0].notes[0].endswith("The best counts: solver_v2.py.")
    assert "damaged" in reviews[-1].checks[0].message


def test_in_a_flat_folder_nobody_gets_anothers_module(review):
    files = {
        "ann.py": USES_RULES,
        "ann.pdf": "",
        "rules.py": RULES,
        "bo.py": "import ann, numpy, shared\nclass NQueens(ann.NQueens): pass",
        "cy.py": f"import shared\nopen('marks.csv')\n{GOOD}",
        "di.py": "from ann import *",
        "ed.png": "",
        **dict.fromkeys(["numpy.py", "shared.py", "scratch.py", "setup.py", "marks.csv"], RULES),
        "tests/test_queens.py": GOOD,
    }
    assert rows(review(files)) == {
        ("ann", None): (True, False, ["ann.pdf", "ann.py", "rules.py"]),
        ("bo", None): (False, False, ["bo.py"]),
        ("cy", None): (True, False, ["cy.py"]),
        ("di", None): (False, False, ["di.py"]),
        ("ed", None): (False, False, ["ed.png"]),
    }


@pytest.mark.parametrize(
    "names",
    [
        [f"queens_2026_10_{letter}.py" for letter in "abcdefghij"],
        ["solver.py", "solver(1).py", "solver - Copy.py"],
        ["Recursion - ann.py", "Recursion - bo.py"],
        ["student-1/a.py", "student-2/a.py"],
    ],
)
def test_names_that_look_like_one_students_lose_nobody(review, names):
    assert len(review(dict.fromkeys(names, GOOD))) == len(names)


@pytest.mark.parametrize(
    ("files", "exercises"),
    [
        ({"week1/a.py": STARS, "week2/a.py": GOOD, "shots/a.png": ""}, ["tentaizu", "queens"]),
        ({"solver.py": USES_RULES, "rules.py": RULES, "try.py": "", "Ann.pdf": ""}, ["queens"]),
        ({"main.py": f"import solver\n{GOOD}", "solver.py": GOOD}, ["queens"]),
        ({"ann.py": USES_RULES, "rules.py": RULES, "run.py": "import ann"}, ["queens"]),
        ({"a.py": "import b\ndef p_solve(): good", "b.py": "class PuzzlePiece: ..."}, ["jigsaw"]),
    ],
)
def test_one_students_folder_is_no_class(review, files, exercises):
    reviews = review(files)
    assert [(each.exercise, each.score > 0) for each in reviews] == [(e, True) for e in exercises]
    assert len({each.student for each in reviews}) == 1


def test_with_an_exercise_any_other_scores_nothing(review):
    ann, bo = review({"ann.py": GOOD, "bo.py": STARS}, exercise="queens")
    assert (ann.score > 0, bo.score, bo.exercise) == (True, 0, "queens")
    assert "It answers tentaizu" in bo.checks[0].message


@pytest.mark.skipif(sys.platform == "win32", reason="a link needs special rights")
def test_a_link_brings_in_nothing(tmp_path):
    folder = save(tmp_path / "class", {"ann/a.py": GOOD, "ed/a.py": GOOD, "bo/": "", "cy/": ""})
    (folder / "bo" / "b.py").symlink_to(folder / "ann" / "a.py")
    (folder / "cy" / "inner").symlink_to(folder / "ann")
    (folder / "di").symlink_to(folder / "ann")
    (folder / "flo.py").symlink_to(folder / "ann" / "a.py")
    reviews = course.review_files(folder)
    assert [each.student for each in reviews] == ["ann", "bo", "cy", "di", "ed", "flo"]
    assert [each.student for each in reviews if each.code] == ["ann", "ed"]
    assert "is a link" in reviews[1].checks[0].message


def test_names_in_a_zip_from_windows(tmp_path):
    names = ["Иван Петров", "Анна Смирнова", "Ольга Кузнецова"]
    data = zipped({f"{n}".ljust(len(name), "x") + "/a.py": GOOD for n, name in enumerate(names)})
    for n, name in enumerate(names):
        data = data.replace(f"{n}".ljust(len(name), "x").encode(), name.encode("cp866"))
    (tmp_path / "class.zip").write_bytes(data)
    assert {each.student for each in course.review_files(tmp_path / "class.zip")} == set(names)


def test_downloads_among_other_things(review):
    files = {
        "task.pdf": "",
        "monday.zip": zipped({"leeann_101_1_a.py": GOOD, "ngbo_102_2_a.py": GOOD}),
        "tuesday/ohcy_103_3_a.py": GOOD,
    }
    assert [each.id for each in review(files)] == ["101", "102", "103", None]


def test_folders_that_are_named_by_id_are_students(review):
    assert len(review({"10234/a.py": GOOD, "10235/a.pdf": ""})) == 2


def test_code_that_gets_no_row_is_named(tmp_path):
    folder = save(tmp_path, dict.fromkeys(["ann.py", "bo.py", "scratch.py"], GOOD))
    assert course.review_class(folder).notes == ("No student was found for scratch.py.",)


def test_a_download_with_no_work_is_refused(review):
    with pytest.raises(InputError, match=r"holds no \.py"):
        review({"notes.txt": "nothing"})


def test_google_classroom_may_mix_its_two_forms(review):
    files = {
        "Ann Lee - a.py": USES_RULES,
        "rules - Ann Lee.py": RULES,
        "Queens - Bo Ng.py": GOOD,
        "Cy Oh - Queens.py": BAD,
    }
    assert rows(review(files)) == {
        ("Ann Lee", None): (True, False, ["a.py", "rules.py"]),
        ("Bo Ng", None): (True, False, ["Queens.py"]),
        ("Cy Oh", None): (False, False, ["Queens.py"]),
    }


@pytest.mark.parametrize(
    "names",
    [
        ["hw_3_1001_ann.py", "hw_3_1002_bo.py"],
        ["ann_2026_10_a.py", "bo_2026_10_a.py"],
        ["3a/ann/a.py", "3a/bo/a.py", "3b/ann/a.py", "3b/cy/a.py"],
        ["Section 1/ann.py", "Section 1/bo.py", "Monday/cy.py", "Monday/di.py", "ed.py"],
        ["abc.py", "ast/a.py", "bo.py"],
    ],
)
def test_each_of_these_files_is_a_students(review, names):
    reviews = review(dict.fromkeys(names, GOOD))
    assert [(each.score, len(each.files)) for each in reviews] == [(20, 1)] * len(names)


def test_a_classmate_in_a_comment_is_no_module(review):
    files = {"ann.py": f"import random  # important: ask bo\n{GOOD}", "bo.py": RULES, "cy.py": GOOD}
    assert [each.files for each in review(files)] == [("ann.py",), ("bo.py",), ("cy.py",)]


def test_a_student_in_two_downloads_has_one_row(review):
    files = {
        "early.zip": zipped({"leeann_101_1_a.py": BAD, "ngbo_102_2_a.py": GOOD}),
        "later.zip": zipped({"leeann_LATE_101_3_a.py": GOOD}),
    }
    assert rows(review(files)) == {
        ("leeann", "101"): (True, True, ["a.py", "copy/a.py"]),
        ("ngbo", "102"): (True, False, ["a.py"]),
    }


def test_moodle_takes_any_name(review):
    files = {"Lab 1_14_assignsubmission_file/a.py": GOOD, "=1+1_15_assignsubmission_file/": ""}
    assert {each.who for each in review(files)} == {"Lab 1 (14)", "=1+1 (15)"}


def test_a_named_file_gets_no_stray_numpy(tmp_path):
    save(tmp_path, {"ann.py": f"import numpy\n{USES_RULES}", "numpy.py": RULES, "rules.py": RULES})
    assert course.review_files(tmp_path / "ann.py")[0].files == ("ann.py", "rules.py")
