"""Finding each student's work."""

import shutil

import pytest

from backtrail.course.classes.downloads import Unreadable, find_submissions

STARS, QUEENS = "def solve(puzzle): pass", "class NQueens: pass"


def without_code(folder, files, as_zip):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    found = find_submissions([shutil.make_archive(folder, "zip", folder) if as_zip else folder])
    return [each.name.rpartition("/")[2] for each in found if isinstance(each, Unreadable)]


@pytest.mark.parametrize("as_zip", [False, True])
def test_a_student_who_hands_in_no_code_is_not_forgotten(tmp_path, as_zip):
    files = {
        "ann/a.py": STARS,
        "ann/shots/a.png": "",
        "bo/b.py": STARS,
        "cy/c.docx": "",
        "x.txt": "",
    }
    assert without_code(tmp_path / "class", files, as_zip) == ["cy"]


def test_one_student_may_have_a_folder_of_pictures(tmp_path):
    files = {"week1/a.py": STARS, "week2/a.py": QUEENS, "pictures/a.png": ""}
    assert without_code(tmp_path / "ann", files, as_zip=False) == []
