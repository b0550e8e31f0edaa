"""Honest answers are not flagged, and disguised copies are."""

import pytest

from backtrail import course
from benchmarks.course_similarity import MODELS, disguised, right_answers
from tests.course.classes.handing_in import save

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("without_running")]


def similar(folder, texts):
    files = {f"{name}/answer.py": text for name, text in texts.items()}
    return {each.student: each.similar_to for each in course.review_files(save(folder, files))}


def test_each_copy_is_flagged_beside_its_original_and_nothing_else(tmp_path):
    honest = right_answers()
    copies = {f"copy of {name}": disguised(text) for name, text in honest.items()}
    copies |= {f"model {name}": disguised(text) for name, text in MODELS.items()}
    assert similar(tmp_path, honest | copies) == {
        **{name: (f"copy of {name}",) for name in honest},
        **{f"copy of {name}": (name,) for name in honest},
        **{f"model {name}": ("model answer",) for name in MODELS},
    }


def test_the_skeleton_alone_is_like_nothing(tmp_path):
    methods = ["__init__", "__str__", "set_state", "_is_valid", "count_attacking_pairs"]
    skeleton = "class NQueens:\n" + "".join(f"    def {name}(self): pass\n" for name in methods)
    assert similar(tmp_path, {"ann": skeleton, "bo": skeleton}) == {"ann": (), "bo": ()}


def test_the_members_of_a_group_have_not_copied(tmp_path):
    listed = "submission_1:\n  :submitters:\n  - :name: Ann\n  - :name: Bo\n"
    files = {"submission_metadata.yml": listed, "submission_1/a.py": min(right_answers().values())}
    assert [each.similar_to for each in course.review_files(save(tmp_path, files))] == [(), ()]
