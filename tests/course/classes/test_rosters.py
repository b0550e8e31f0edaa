"""No row is dropped in silence, and no heading becomes a student."""

import pytest

from backtrail import InputError, course

ANN, JORG = ("Ann Lee", "10234"), ("Jörg Ng", "10235")

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Essay (11),Tentaizu (12),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,10.00,20.00,(read only)
Ann Lee,10234,s1,alee,A,7.00,,70
Jörg Ng,10235,s2,jng,A,,,
"""


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8-sig"):
        (tmp_path / "class.csv").write_bytes(text.encode(encoding))
        return course.read_roster(tmp_path / "class.csv")

    return read


def people(roster):
    return [(student.name, student.id) for student in roster.students.values()]


def names(roster):
    return [student.name for student in roster.students.values()]


@pytest.mark.parametrize(
    "text",
    [
        "Name,ID\nAnn Lee,10234\nJörg Ng,10235\n",
        "sep=;\r\nClass 3b;;\r\n\r\nNo.;Student ID;Full name\r\n"
        "1;10234; Ann  Lee\r\n;;\r\n2;10235;Jörg Ng",
        'Surname\tFirst Name\tSID\nLee\tAnn\t="10234"\nNg\tJo\u0308rg\t10235.0\n',
        '"Student","ID"\n"    Points Possible",""\n"Ann Lee","10234"\n"Jörg Ng","10235"\n',
        "1,Ann Lee,10234\n2,Jörg Ng,10235\n",
        "Class 3b\nAnn Lee,10234\nJörg Ng,10235\n",
        "Physics\n\nAnn Lee,10234\nJörg Ng,10235\n",
        "Roll No,Name of Student\n10234,Ann Lee\n10235,Jörg Ng\n",
        "Nome,Cognome,Matricola\nAnn,Lee,10234\nJörg,Ng,10235\n",
        "Etunimi,Sukunimi,Numero\nAnn,Lee,10234\nJörg,Ng,10235\n",
        "Lukio,,\nKevät 2026,,\nNumero,Oppilas,Koe 1\n10234,Ann Lee,7\n10235,Jörg Ng,\nTotal,,7\n",
        "Name,ID\nAnn Lee,10234\nName,ID\nJörg Ng,10235\n",
        "| Name | ID |\n|---|---|\n| Ann Lee | 10234 |\n| Jörg Ng | 10235 |\n",
        'Name,ID,Online text\nAnn Lee,10234,"By Ann <ann@x.edu>"\nJörg Ng,10235,\n',
        CANVAS,
    ],
)
def test_a_table_is_read_as_it_is_saved(read, text):
    assert people(read(text)) == [ANN, JORG]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ann\nBo\nSid\nCy\n", ["Ann", "Bo", "Sid", "Cy"]),
        ("Sid\nAnn Lee\n\nBo Ng\n", ["Sid", "Ann Lee", "Bo Ng"]),
        ("Ann,Lee\nSid,Xx\nJames,Last\n", ["Ann, Lee", "Sid, Xx", "James, Last"]),
        ("Ann Lee\nNg, Bo\nOh, Cy\n", ["Ann Lee", "Ng, Bo", "Oh, Cy"]),
        ("Nome,Cognome\nAnn,Lee\nBo,Ng\n", ["Ann Lee", "Bo Ng"]),
        ("Ann,n/a\nBo,12\nCy,14\n", ["Ann", "Bo", "Cy"]),
        ("Ann,ill\nBo,12\nCy,ill\n", ["Ann", "Bo", "Cy"]),
        ("Nimi,Numero\nAnn,pending\nBo,10 235\nCy,1.02E+04\n", ["Ann", "Bo", "Cy"]),
        ("Name,ID\nAnn,\nBo,10235\nCy,10236\n", ["Ann", "Bo", "Cy"]),
        ("Physics\nName\nAnn\nLee, Bo\n", ["Ann", "Lee, Bo"]),
        ("Class 3b:\n1. Ann\n2. Bo\n", ["Ann", "Bo"]),
        ("Ann, Bo, Cy, Di", ["Ann", "Bo", "Cy", "Di"]),
        ("Class 3b: Ann, Bo, Cy", ["Ann", "Bo", "Cy"]),
        ("Ann Lee, Bo Ng\n", ["Ann Lee", "Bo Ng"]),
        ("Lee, Ann; Ng, Bo; Oh, Cy", ["Lee, Ann", "Ng, Bo", "Oh, Cy"]),
        ("a@x.edu; b@x.edu", ["a@x.edu", "b@x.edu"]),
        ("Student 1\nStudent 2\n", ["Student 1", "Student 2"]),
        ("Ann\n", ["Ann"]),
        ('Ann "Annie" Lee\nBo 5\'11" Ng\n', ['Ann "Annie" Lee', "Bo 5'11\" Ng"]),
    ],
)
def test_every_name_in_a_list_is_a_student(read, text, expected):
    assert names(read(text)) == expected


def test_a_column_of_roles_is_no_heading(read):
    assert len(names(read("Ann Lee,Student\nBo Ng,Student\nCy Oh,Student\n"))) == 3


@pytest.mark.parametrize(
    "text",
    [
        "Lee, Ann <ann@x.edu>; Bo Ng <bo@x.edu>; cy@x.edu",
        'To: "Lee, Ann" <ann@x.edu>, Bo Ng <bo@x.edu>,\n cy@x.edu\n',
    ],
)
def test_a_mail_programs_list(read, text):
    assert list(map(str, read(text).students.values())) == [
        "Lee, Ann (ann@x.edu)",
        "Bo Ng (bo@x.edu)",
        "cy@x.edu",
    ]


def test_github_classroom_leaves_names_empty(read):
    roster = read(
        '"identifier","github_username","github_id","name"\n'
        '"Lee, Ann","annlee","99001",""\n"s2","","",""\n"s3","cy","99003","Cy Oh"\n'
    )
    assert people(roster) == [("Lee, Ann", "Lee, Ann"), ("s2", "s2"), ("Cy Oh", "s3")]
    assert roster.students[1].aliases == ("annlee",)


@pytest.mark.parametrize(
    ("encoding", "listed"),
    [
        ("cp1250", "Łukasz Żółć,Małgorzata Wójcik,Paweł Kamiński,Michał Dąbrowski"),
        ("cp1250", "Jiří Dvořák,Tomáš Černý,Lucie Růžičková,Zdeněk Šťastný"),
        ("cp1251", "Иван Петров,Анна Смирнова,Ольга Кузнецова,Дмитрий Соколов"),
        ("cp1252", "Jörg Müller,Zoé Lefèvre,Søren Kjær,José Peña"),
        ("cp932", "山田 太郎,佐藤 花子,鈴木 一郎,高橋 美咲"),
        ("cp936", "王伟,李娜,张敏,刘洋"),
        ("utf-16", "王伟,Jörg,Иван,Ann"),
    ],
)
@pytest.mark.parametrize("form", ["{}\r\n", "{},2026{}\r\n"])
def test_names_in_code_pages(read, encoding, listed, form):
    text = "".join(form.format(name, n) for n, name in enumerate(listed.split(",")))
    assert names(read(text, encoding)) == listed.split(",")


@pytest.mark.parametrize("text", ["Oppilas\nAnn\nBo\n", "Etunimi,Sukunimi\nAnn,Lee\nBo,Ng\n"])
def test_a_heading_that_looks_like_a_name_is_no_student_in_silence(read, text):
    [note] = read(text).notes
    assert "no known heading" in note and text[:7] in note
    assert read("Ann,10234\nBo,10235\n").notes == ()


def test_what_is_left_out_is_named(read):
    [note] = read("Spring term\n\nOppilas,Numero\nAnn,10234\nBo,10235\nTotal,2\n").notes
    assert all(part in note for part in ("Spring term", "line 3", "line 6"))
    assert read("Name,ID\nAnn,10234\n", "ascii").notes == ()
    assert "CSV UTF-8" in read("Name,ID\nJörg Müller,10234\n", "cp1252").notes[0]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "no students"),
        ("Name\n", "no students"),
        ("Name,ID\n", "no students"),
        ("Name,Mark\n,7\n", "line 2"),
        ('Ann\n"Bo\nCy\n', "line 2: a quotation mark is never closed"),
        ("Name,ID\nLee, Ann,10234\n", "does not fit"),
        ("Name\nAnn, Bo, Cy, Di\n", "does not fit"),
        ('"Ann\nBo\n"Cy\n', "does not fit"),
        ("Lee, Ann\n", "one student or several"),
        ("Ann Lee, Bo Ng\nCy Oh, Di Wu\n", "one student or several"),
        ("Ann Lee\nBo Ng,10235\nCy Oh,10236\n", "a title or a student"),
        ("Oppilas,Koulu\nAnn Lee,Kallio\nBo Ng,Ressu\n", "a title or a student"),
        ("etunimi;sukunimi\nAnn;Lee\nBo;Ng\n", "a title or a student"),
        ("Etunimi,Luokka\nAnn,Kuu\nBo,Kuu\nCy,Maa\nDi,Maa\n", "a title or a student"),
        ("Ann,10234\nName,ID\nOz,10235\n", "stands above the headings"),
        ("Ann\nBo\nName\nOz\n", "stands above the headings"),
        pytest.param("A\n" * 2_000_000, "limit of 2,000", id="two million"),
        pytest.param("Ann," * 2001, "limit of 2,000", id="one long line"),
        ("PK\3\4", "workbook"),
    ],
)
def test_a_doubtful_roster_is_refused_with_the_cause(read, text, said):
    with pytest.raises(InputError, match=said):
        read(text, "utf-8")
