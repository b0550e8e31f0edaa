import pytest

from backtrail import course

SUDOKU = """
def solve(board):
    for digit in range(1, 10):
        if board[0][0] == "." and digit not in board[digit // 3]: ...
"""


@pytest.mark.parametrize(
    ("text", "exercises"),
    [
        ("def Solve(p", ["tentaizu"]),
        ("def solve(p): # Like sudoku.\n  numStars = 0", ["tentaizu"]),
        ("def solve(t, i):\n  if t[i] == '.' and i == 10: ...", ["tentaizu"]),
        ("class NQueens:\n  def solve(self): pass", ["queens"]),
        ("def solve(p): stars = []\nclass PuzzlePiece: pass", ["tentaizu", "jigsaw"]),
        ("print('solve')", []),
        (SUDOKU, []),
        ("def solve(board): return place_queen(board, 0)", []),
        ("def solve(n): ...", []),
        ("def solve(board, col): ...", []),
    ],
)
def test_the_exercise_is_told_from_the_content(text, exercises):
    assert [each.exercise for each in course.find_answers({"a.py": text.encode()})] == exercises


def test_a_named_exercise_takes_a_file_that_only_has_its_names():
    files = {"a.py": SUDOKU.encode(), "b.py": b"print(1)", "c.py": b"\0\1"}
    assert course.find_answers(files, course.Assignment("tentaizu")) == [("tentaizu", "a.py")]


def test_a_part_that_the_answer_imports_is_no_answer():
    files = {
        "piece.py": b"class PuzzlePiece: ...",
        "box.py": b"from piece import PuzzlePiece\nclass Puzzle:\n  def p_solve(self): ...",
        "run.py": b"import box",
    }
    assert course.find_answers(files) == [("jigsaw", "box.py")]
    assert [code.name for code in course.Submission(files, "box.py").code()] == [
        "box.py",
        "piece.py",
    ]


def test_a_single_file_brings_only_what_it_names_from_beside_it(tmp_path):
    (folder := tmp_path / "class").mkdir()
    (folder / "bob").mkdir()
    for name in ("class/board.txt", "class/marks.csv", "class/bob/notes.txt", "secret.txt"):
        (tmp_path / name).write_text("7")
    names = ["board.txt", "../secret.txt", "bob/notes.txt", str(tmp_path / "secret.txt")]
    (folder / "ann.py").write_text(f"def solve(p): map(open, {names})")
    assert set(course.read_submission(folder / "ann.py").files) == {"ann.py", "board.txt"}


@pytest.mark.slow
def test_another_puzzles_solve_is_not_marked():
    review = course.review_submission(course.Submission({"a.py": SUDOKU.encode()}, "a.py"))
    assert (review.exercise, review.score) == (None, 0)
    assert "No exercise was recognised" in review.checks[0].message
