import pytest

from backtrail import InputError, course

TEXT = """
exercise = "tentaizu"
[variant]
rows = 6
columns = 6
stars = 8
[names]
solve = "find_stars"
[points]
"the recursion is real" = 2.5
"exactly ten stars" = 7
"a second call" = 0
"""


def test_a_file_sets_the_size_the_names_and_the_points(tmp_path):
    (tmp_path / "week3.toml").write_bytes(TEXT.replace("\n", "\r\n").encode("utf-8-sig"))
    assignment = course.read_assignment(tmp_path / "week3.toml")
    points = assignment.points_for("tentaizu")
    assert assignment.size("tentaizu") == (6, 6, 8)
    assert (points["the recursion is real"], points["exactly 8 stars"]) == (2.5, 7)
    assert not {"a second call", "the example board"} & points.keys()
    assert assignment.max_score("tentaizu") == 19.5
    assert course.Assignment(**assignment.to_json()) == assignment


def test_the_heart_of_an_exercise_weighs_most():
    hearts = {"tentaizu": "the recursion is real", "queens": "attacking pairs"}
    for exercise, name in hearts.items():
        assignment = course.Assignment()
        assert assignment.points_for(exercise)[name] >= assignment.max_score(exercise) / 4


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('exercize = "queens"', "Did you mean 'exercise'"),
        ('exercise = "Queen"', "Did you mean 'queens'"),
        ("exercise = [1]", "There are 'tentaizu'"),
        ("[variant]\ncols = 6", "Did you mean 'columns'"),
        ('exercise = "jigsaw"\n[variant]\nstars = 6', "no key of the variant 'stars'"),
        ('exercise = "queens"\n[variant]\nrows = 6', "has no variant"),
        ("[variant]\nrows = 99", "from 4 to 12"),
        ("[variant]\nrows = true", "from 4 to 12"),
        ("[variant]\nrows = 4\ncolumns = 4\nstars = 7", "up to 6 stars"),
        ('[names]\nsolv = "f"', "Did you mean 'solve'"),
        ('[names]\nsolve = "find stars"', "no Python name"),
        ('[points]\n"recursion is real" = 1', "Did you mean 'the recursion is real'"),
        ('[points]\n"other boards" = -1', "from 0 to"),
        ('[points]\n"other boards" = nan', "from 0 to"),
        ("points = 5", r"Write \[points\]"),
        ("[points]\nother boards = 5", "not valid TOML.*line 2"),
    ],
)
def test_a_wrong_file_is_refused_with_the_near_names(text, said, tmp_path):
    (path := tmp_path / "week3.toml").write_text(text)
    with pytest.raises(InputError, match=f"week3.toml.*{said}"):
        course.read_assignment(path)


def test_nothing_to_run_scores_nothing_out_of_the_exercises_points():
    review = course.no_answer("ann.pdf", "It is a PDF.", course.Assignment("jigsaw"))
    assert (review.score, review.max_score, review.passed) == (0, 30, False)
