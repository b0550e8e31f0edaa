"""Work is matched to the roster, and a site's gradebook comes back fit to upload."""

import csv
import io
import json

import pytest

from backtrail import course
from tests.course.classes.handing_in import save

GOOD, HALF, UNSURE = (f"class NQueens: {word}" for word in ("good", "half", "half, unsure"))

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Essay (11),Week 3 (12),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,10.00,50.00,(read only)
"Lee, Ann",101,s1,alee,A,7.00,,70
"Lee, Ann",102,s2,alee2,A,8.00,,80
"Ng, Jörg",103,s3,jng,A,,,
"Oh, Cy",104,s4,coh,B,,EX,
"Wu, Di",105,s5,dwu,B,,,
"Yu, Ed",106,s6,eyu,B,,,
"""
FROM_CANVAS = {
    "leeann_102_1_a.py": GOOD,
    "ngjörg_LATE_103_2_a.py": HALF,
    "wudi_105_3_a.py": UNSURE,
    "yued_106_4_a.py": "def solve(stars): good",
    "zed_999_5_a.py": GOOD,
}

pytestmark = pytest.mark.usefixtures("without_running")


@pytest.fixture
def mark(cli, tmp_path):
    def mark(files, roster, *options, encoding="utf-8"):
        (tmp_path / "roster.csv").write_bytes(roster.encode(encoding))
        download, marks = save(tmp_path / "download.zip", files), tmp_path / "marks.csv"
        options = ("--roster", tmp_path / "roster.csv", "-o", marks, *options)
        result = cli("course", "review", download, *options)
        text = marks.read_bytes().decode(encoding) if marks.exists() else ""
        return result, list(csv.reader(io.StringIO(text.removeprefix("\ufeff"))))

    return mark


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_a_canvas_gradebook_is_filled_in(mark, encoding):
    result, table = mark(FROM_CANVAS, CANVAS, encoding=encoding)
    assert [row[:5] for row in table] == [row[:5] for row in csv.reader(io.StringIO(CANVAS))]
    marks = ["Week 3 (12)", "", "50.00", "0", "50", "25", "EX", "", ""]
    assert [row[5:] for row in table] == [[each] for each in marks]
    assert "no mark yet for Wu, Di (105), Yu, Ed (106) and zed (999)" in result.stderr


def test_an_assignment_that_has_marks_is_filled_only_if_it_is_named(mark):
    marked = CANVAS.replace("7.00,,", "7.00,31,")
    _, table = mark(FROM_CANVAS, marked)
    assert [row[5] for row in table[:5]] == ["Queens", "", "20", "0", "20"]
    _, table = mark(FROM_CANVAS, marked, "--column", "week 3")
    assert [row[5] for row in table[:5]] == ["Week 3 (12)", "", "50.00", "31", "50"]
    _, table = mark(FROM_CANVAS, marked.replace("Essay", "N-Queens"))
    assert [row[5] for row in table[:5]] == [
        "N-Queens (11)",
        "Manual Posting",
        "10.00",
        "7.00",
        "10",
    ]
    result, _ = mark(FROM_CANVAS, marked, "--column", "week 4")
    assert result.exit_code == 2 and "Essay (11) and Week 3 (12)" in result.stderr


@pytest.mark.parametrize(
    ("heading", "word", "most", "half"),
    [
        (
            "Identifier,Full name,Email address,Status,Grade,Maximum grade",
            "Participant ",
            "15.00",
            "7.5",
        ),
        (
            "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung",
            "Teilnehmer/in",
            '"15,00"',
            "7,5",
        ),
    ],
)
def test_a_moodle_worksheet_is_filled_in(mark, heading, word, most, half):
    roster = f"""\
{heading},Grade can be changed,Last modified (grade)
{word}11,Ann Lee,ann@x.edu,Submitted for grading - 2 hours late,,{most},Yes,-
{word}12,Ann Lee,lee@x.edu,No submission,,{most},Yes,-
"""
    result, table = mark({"Ann Lee_11_assignsubmission_file/a.py": HALF}, roster, "--json")
    expected = list(csv.reader(io.StringIO(roster)))
    expected[1][4], expected[2][4] = half, "0"
    assert table == expected
    records = map(json.loads, result.stdout.splitlines())
    assert [(each["student"], each["id"], each["late"]) for each in records] == [
        ("Ann Lee", "11", True),
        ("Ann Lee", "12", False),
    ]


def test_nobody_is_guessed_from_a_shared_or_a_partial_name(tmp_path):
    (tmp_path / "roster.csv").write_text(
        "Name,ID,Email\nAnn Lee,1001,\nAnn Lee,1002,\nZoé van Dam,1003,\nBo Ng,01004,\n"
        "Cy Oh,1005,coh@x.edu\nDi Wu,1006,\nEd Yu,1007,\nEd Yu,1007,\n",
        "utf-8",
    )
    names = ["ann_lee", "vandamzoe_hw3", "1004_queens", "coh", "di", "zed"]
    folder = save(tmp_path / "class", {f"{name}.py": GOOD for name in names})
    reviews = course.review_files(folder, roster=tmp_path / "roster.csv")
    assert [(each.who, each.score > 0, *each.flags) for each in reviews] == [
        ("Ann Lee (1001)", False, "doubtful"),
        ("Ann Lee (1002)", False, "doubtful"),
        ("Zoé van Dam (1003)", True),
        ("Bo Ng (01004)", True),
        ("Cy Oh (1005)", True),
        ("Di Wu (1006)", False, "doubtful"),
        ("Ed Yu (1007)", False, "absent"),
        ("ann_lee", True, "not_on_roster"),
        ("di", True, "not_on_roster"),
        ("zed", True, "not_on_roster"),
    ]


def test_an_id_that_is_not_on_the_sites_own_roster_is_someone_else(mark):
    _, table = mark({"ngjörg_555_1_a.py": GOOD}, CANVAS)
    assert table[5][1::4] == ["103", ""]


def test_ids_of_two_kinds_that_agree_by_accident_give_way_to_the_name(mark):
    _, table = mark(
        {"Ann Lee_12_assignsubmission_file/a.py": GOOD}, "Roll No,Name\n11,Ann Lee\n12,Bo\n"
    )
    passed = table[0].index("passed")
    assert [(row[0], row[passed]) for row in table[1:]] == [("Ann Lee", "yes"), ("Bo", "no")]


def test_a_plain_roster_gives_the_table_of_marks(mark):
    _, table = mark({"leeann_101_1_a.py": GOOD}, "Name,ID\nAnn Lee,0042\n=Bo,43\n")
    rows = [dict(zip(table[0], row, strict=True)) for row in table[1:]]
    assert [(row["student"], row["id"], row["passed"], row["notes"]) for row in rows] == [
        ("Ann Lee", "0042", "yes", ""),
        ("'=Bo", "43", "no", "Handed in nothing."),
    ]


def test_a_groups_work_counts_for_each_member_who_has_none_of_her_own(mark):
    people = ["11,Ann Lee,Red", "12,Bo Ng,Red", "13,Cy Oh,Blue", "14,Di Wu,Red", "15,Ed Yu,"]
    roster = "Identifier,Full name,Group,Grade,Maximum grade,Last modified\n"
    roster += "".join(f"Participant {person},,20.00,-\n" for person in people)
    files = {  # The group's own ID is also Cy's.
        "Red_13_assignsubmission_file/a.py": GOOD,
        "Di Wu_14_assignsubmission_file/a.py": HALF,
    }
    _, table = mark(files, roster)
    assert [row[3] for row in table[1:]] == ["20", "20", "0", "10", "0"]


def test_a_column_of_groups_alone_shares_nobodys_work(mark):
    _, table = mark({"ann.py": GOOD}, "Name,Group\nAnn,Red\nBo,Red\n")
    assert [row[table[0].index("score")] for row in table[1:]] == ["20", "0"]


def test_the_roster_is_never_written_over(cli, tmp_path):
    (roster := tmp_path / "roster.csv").write_text(CANVAS, "utf-8")
    download = save(tmp_path / "download.zip", FROM_CANVAS)
    result = cli("course", "review", download, "--roster", roster, "-o", roster)
    assert (result.exit_code, roster.read_text("utf-8")) == (2, CANVAS)


def test_another_assignments_marks_are_not_replaced_for_its_title(mark):
    _, table = mark(FROM_CANVAS, CANVAS.replace("Essay", "Queens quiz"))
    assert table[0][5:] == ["Queens"]


def test_a_roll_number_gives_nobody_a_strangers_work(tmp_path):
    (tmp_path / "roster.csv").write_text("Roll No,Name\n11,Ann Lee\n12,Bo Ek\n")
    folder = save(tmp_path / "class", {"Annie Lee_12_assignsubmission_file/a.py": GOOD})
    reviews = course.review_files(folder, roster=tmp_path / "roster.csv")
    assert [each.student for each in reviews if each.score] == ["Annie Lee"]


def test_numbered_copies_are_no_roll_numbers(tmp_path):
    (tmp_path / "roster.csv").write_text("Roll No,Name\n1,Ann Lee\n2,Bo Ek\n")
    folder = save(tmp_path / "class", {"solver-1.py": GOOD, "solver-2.py": GOOD})
    reviews = course.review_files(folder, roster=tmp_path / "roster.csv")
    assert [each.student for each in reviews if each.score] == ["solver-1", "solver-2"]


def test_two_files_of_one_student_on_the_roster_give_one_row(tmp_path):
    (tmp_path / "roster.csv").write_text("Ann Lee\nBo Ng\n")
    folder = save(tmp_path / "class", {"ann_lee.py": HALF, "ann_lee_v2.py": GOOD})
    ann, bo = course.review_files(folder, roster=tmp_path / "roster.csv")
    assert (ann.student, ann.score, ann.flags, bo.flags) == ("Ann Lee", 20, (), ("absent",))
    assert "The best counts: ann_lee_v2.py" in ann.notes[0]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {"recursion-ann-lee/a.py": GOOD, "recursion-ann-li/a.py": HALF},
            [(20, "a.py"), (10, "a.py"), (0,)],
        ),
        (
            {"week-3-ann-lee/a.py": GOOD, "week-3-ann-li/a.py": HALF},
            [(20, "a.py"), (10, "a.py"), (0,)],
        ),
        ({"bo/rules.py": "", "bo/solver.py": GOOD}, [(0,), (20, "rules.py", "solver.py"), (0,)]),
        (
            {"ann.py": f"import bo\n{GOOD}", "bo.py": "class Board: ...", "doc.py": HALF},
            [(20, "ann.py"), (0, "bo.py"), (10, "doc.py")],
        ),
    ],
)
def test_the_roster_tells_whose_a_file_is(tmp_path, files, expected):
    (tmp_path / "roster.csv").write_text("Name,Username\nAnn,ann-lee\nBo,ann-li\nDoc,d\n")
    reviews = course.review_files(save(tmp_path / "class", files), roster=tmp_path / "roster.csv")
    assert [(each.score, *each.files) for each in reviews] == expected
