import json
from itertools import combinations, product

import pytest
from pypdf import PdfReader

from backtrail import InputError, course, tentaizu

pytestmark = pytest.mark.slow


def sheets(students, seed=1, grade="easy"):
    return course.make_worksheets(students, seed, grade=grade).to_json()


def pairs(state):
    queens = combinations(enumerate(map(int, state)), 2)
    return sum(abs(r1 - r2) in (0, c2 - c1) for (c1, r1), (c2, r2) in queens)


def test_the_key_is_right_by_brute_force():
    for key in sheets(5, grade="medium"):
        rows, stars = key["tentaizu"]["rows"], key["tentaizu"]["stars"]
        assert (tentaizu.count(rows), tentaizu.grade(rows), len(stars)) == (1, "medium", 10)
        assert all(
            sum(max(abs(r - row), abs(c - column)) == 1 for r, c in stars) == int(text)
            for row, line in enumerate(rows)
            for column, text in enumerate(line)
            if text != "."
        )
        for each in key["validity"]:
            digits = set("123456789"[: each["n"]])
            assert each["valid"] == (
                len(each["state"]) == each["n"] and set(each["state"]) <= digits
            )
        assert all(each["pairs"] == pairs(each["state"]) for each in key["attacks"])
        state = key["climb"]["state"]
        moved = {state[:c] + row + state[c + 1 :] for c, row in product(range(5), "12345")}
        best, second, *_ = sorted(moved, key=pairs)
        assert best == key["climb"]["after"] != state
        assert key["climb"]["pairs"] == pairs(best) < pairs(second)


def test_a_sheet_depends_on_the_seed_and_the_student_alone():
    ann, bo = sheets(["Ann", "Bo"])
    joined = sheets(["Bo", "Al", "Ann", "Ann"])
    assert (joined[2], joined[0]) == (ann, bo)
    every = [*joined, *sheets(["Ann"], seed=2)]
    assert len({str(sheet["tentaizu"]["stars"]) for sheet in every}) == 5


@pytest.mark.parametrize("students", [0, 2001, [], [" "], 2.5, ["x" * 121]])
def test_a_bad_class_is_refused(students):
    with pytest.raises(InputError):
        course.make_worksheets(students)


def test_the_command_prints_a_page_a_student_and_keeps_the_answers_apart(cli, tmp_path):
    (tmp_path / "class.csv").write_text("Name\n$x^2$ O'Neil\nLee, Ann\n")
    output = tmp_path / "week.pdf"
    result = cli(
        "course", "worksheet", tmp_path / "class.csv", "--seed", 98765, "-o", output, "--json"
    )
    pages = [page.extract_text() for page in PdfReader(output).pages]
    [key] = [page.extract_text() for page in PdfReader(tmp_path / "week-key.pdf").pages]
    records = [json.loads(line) for line in result.stdout.splitlines()]
    assert [record["name"] for record in records] == ["$x^2$ O'Neil", "Lee, Ann"]
    for page, record in zip(pages, records, strict=True):
        assert record["name"] in page and record["name"] in key
        assert record["climb"]["state"] in page
        assert record["climb"]["after"] in key and record["climb"]["after"] not in page
        assert "98765" in key and "98765" not in page


def test_a_key_is_replaced_only_with_the_sheets_that_it_belongs_to(cli, tmp_path):
    sheets, key = tmp_path / "wk.pdf", tmp_path / "wk-key.pdf"

    def make(seed, *options):
        options = ("--count", 1, "--grade", "easy", "--seed", seed, *options)
        return cli("course", "worksheet", "-o", sheets, *options)

    key.write_bytes(b"the teacher's own")
    assert (make(1).exit_code, key.read_bytes(), sheets.exists()) == (
        2,
        b"the teacher's own",
        False,
    )
    assert make(1, "--key", key).exit_code == 0
    first = key.read_bytes()
    assert make(2).exit_code == 0
    assert key.read_bytes() != first

    key.write_bytes(first)  # The key of other sheets.
    before = sheets.read_bytes()
    assert "was not made with" in make(3).stderr
    assert (sheets.read_bytes(), key.read_bytes()) == (before, first)
    assert "Two different outputs" in make(3, "--key", sheets).stderr


def test_a_row_that_gets_no_sheet_is_named(cli, tmp_path):
    (tmp_path / "class.csv").write_text("Numero,Oppilas\n10234,Ann\n")
    result = cli("course", "worksheet", tmp_path / "class.csv", "-o", tmp_path / "week.pdf")
    assert "line 1 ('Numero, Oppilas')" in result.stderr
    assert "(1 sheet)" in result.stdout
