"""What a class's review keeps, and what it leaves alone."""

import json

import pytest

from backtrail import course
from tests.course.classes.handing_in import save

GOOD, HALF = "class NQueens: good", "class NQueens: half"

pytestmark = pytest.mark.usefixtures("without_running")


def test_ctrl_c_keeps_the_rows_that_are_done(cli, tmp_path, monkeypatch):
    def report(budget, stage, done=0, total=None):
        if done:
            raise KeyboardInterrupt

    monkeypatch.setattr("backtrail.Budget.report", report)
    folder = save(tmp_path / "class", {"ann.py": GOOD, "bo.py": "class NQueens: endless"})
    marks = tmp_path / "marks.csv"
    result = cli("course", "review", folder, "--json", "-o", marks)
    assert (result.exit_code, json.loads(result.stdout)["student"]) == (130, "ann")
    assert "stopped before 1 more" in result.stderr
    assert len(marks.read_text("utf-8").splitlines()) == 2

    marks.write_text("all the marks")
    assert cli("course", "review", folder, "-o", marks).exit_code == 130
    assert marks.read_text() == "all the marks"


def test_feedback_replaces_only_its_own_pages(cli, tmp_path):
    folder = save(tmp_path / "class", {"ann.py": GOOD, "Ann.zip": "", "bo.py": HALF})
    pages = tmp_path / "pages"
    for _ in range(2):
        assert cli("course", "review", folder, "--feedback", pages).exit_code == 1
    assert len({path.name.casefold() for path in pages.iterdir()}) == 4
    (pages / "notes.html").write_text("the teacher's own")
    (folder / "bo.py").rename(folder / "cy.py")
    assert "still has bo" in cli("course", "review", folder, "--feedback", pages).stderr
    assert {path.name[:2] for path in pages.iterdir()} == {"an", "An", "bo", "cy", "no", "ov"}
    (pages / "overview.html").write_text("the teacher's own")
    assert cli("course", "review", folder, "--feedback", pages).exit_code == 2
    assert (pages / "overview.html").read_text() == "the teacher's own"


def test_a_sites_class_is_no_result_for_gradescope(cli, tmp_path):
    folder = save(tmp_path / "class", {"a_11_1_a.py": GOOD, "b_12_2_b.py": GOOD})
    result = cli("course", "review", folder, "-o", tmp_path / "results.json")
    assert result.exit_code == 2 and "one result" in result.stderr


def test_saved_reviews_of_several_copies_count_once(tmp_path):
    reviews = course.review_files(save(tmp_path / "work", {"a.py": HALF, "b.py": GOOD}))
    course.save_reviews(reviews, tmp_path / "results.json")
    results = json.loads((tmp_path / "results.json").read_text())
    assert results["score"] == sum(test["max_score"] for test in results["tests"]) == 20


def test_the_overview_counts_only_answers(tmp_path):
    files = {"ann.py": GOOD, "bo.py": HALF, "cy.py": HALF, "di.pdf": ""}
    [figures] = course.review_class(save(tmp_path, files)).statistics
    assert {share: n for share, n in figures.spread.items() if n} == {"50%": 2, "100%": 1}
    assert figures.passes == {"first": 3, "second": 1}


def test_feedback_inside_the_download_is_no_student(cli, tmp_path):
    save(tmp_path, {"ann.py": GOOD, "bo.py": HALF})
    for _ in range(2):
        result = cli("course", "review", tmp_path, "--feedback", tmp_path / "pages", "--json")
        assert [json.loads(line)["student"] for line in result.stdout.splitlines()] == ["ann", "bo"]
