import json
from itertools import combinations, product

import pytest
from pypdf import PdfReader

from backtrail import Budget, InputError, course, tentaizu
from backtrail.course.classes.rosters import Student, read_roster
from backtrail.course.worksheets.questions import checked_class, set_worksheets


def sheets(students, seed=1, grade="easy"):
    return set_worksheets(checked_class(students), seed, grade, Budget())


def pairs(state):
    queens = combinations(enumerate(map(int, state)), 2)
    return sum(abs(r1 - r2) in (0, c2 - c1) for (c1, r1), (c2, r2) in queens)


def test_the_key_is_right_by_brute_force():
    for sheet in sheets(5, grade="medium"):
        key = sheet.to_json()
        assert (tentaizu.count(sheet.board), tentaizu.grade(sheet.board)) == (1, "medium")
        assert all(
            sum(max(abs(r - row), abs(c - column)) == 1 for r, c in sheet.stars) == int(text)
            for row, line in enumerate(sheet.board.rows)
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
    assert len({sheet.answers for sheet in [*joined, *sheets(["Ann"], seed=2)]}) == 5


@pytest.mark.parametrize(
    "text",
    [
        "Name,ID\nAnn Lee,10234\nJörg Ng,10235\n",
        "sep=;\r\nClass 3b;;\r\n\r\nNo.;Student ID;Full name\r\n"
        "1;10234; Ann  Lee\r\n;;\r\n2;10235;Jörg Ng",
        'Surname\tFirst Name\tSID\nLee\tAnn\t="10234"\nNg\tJo\u0308rg\t10235.0\n',
        '"Student","ID"\n"    Points Possible",""\n"Ann Lee","10234"\n"Jörg Ng","10235"\n',
        "1,Ann Lee,10234\n2,Jörg Ng,10235\n",
    ],
)
def test_a_roster_is_read_as_spreadsheets_save_it(tmp_path, text):
    (tmp_path / "class.csv").write_bytes(text.encode("utf-8-sig"))
    expected = [Student("Ann Lee", "10234"), Student("Jörg Ng", "10235")]
    assert read_roster(tmp_path / "class.csv") == expected


@pytest.mark.parametrize(
    ("text", "said"),
    [("Name\n", "no students"), ("Name,Mark\n,7\n", "line 2"), ('Ann\n"Bo\nCy\n', "never closed")],
)
def test_a_bad_roster_is_refused_with_the_cause(tmp_path, text, said):
    (tmp_path / "class.csv").write_text(text)
    with pytest.raises(InputError, match=said):
        read_roster(tmp_path / "class.csv")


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
