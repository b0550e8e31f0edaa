"""Each requirement catches the mistake it is there for."""

import re

import pytest

from backtrail import Budget, course, queens, tentaizu
from backtrail.course.assignment import POINTS, Size
from backtrail.course.review.boards import Rules, touched, trial_boards, without_digit
from backtrail.course.review.reviewer import EXAMINERS
from backtrail.course.review.slips import attacks
from backtrail.course.sandbox.host import finished
from backtrail.course.sandbox.local import local_host
from tests.course.review.examining import changed, finding, reviewed, right
from tests.support import ROOT

pytestmark = pytest.mark.slow

ANSWERS = ROOT / "src" / "backtrail" / "answers"
BRIEFLY = 1.5  # Seconds, for a wrong search that would use all the time that it is given.


def test_every_check_has_points():
    for exercise, examiner in EXAMINERS.items():
        assert examiner.requirements.keys() == POINTS[exercise].keys()


@pytest.mark.parametrize("size", [Size(7, 7, 10), Size(5, 8, 6)])
def test_the_trial_boards_are_what_their_checks_take_them_for(size):
    boards = trial_boards(size, 0)

    def solutions(grids, total=size.stars):
        return {min(2, tentaizu.count(tentaizu.Board(list(grid), total=total))) for grid in grids}

    assert solutions(boards.by_hints[::3], total=None) == {1}
    assert solutions(boards.by_total + boards.untouched) == {1}
    assert solutions(boards.by_total, total=None) == {2}
    assert solutions(boards.unsolvable) == {0}
    assert solutions(boards.several) == {2}
    assert all(Rules(size).solutions(grid)[0] - touched(grid, size) for grid in boards.untouched)
    for digit in range(min(8, size.stars) + 1):
        assert 2 in solutions(without_digit(grid, digit) for grid in boards.by_hints), digit


def test_the_attacks_agree_with_the_library():
    for state in ("13432", "11111", "12345", "2457613", "7446176"):
        assert len(attacks(state)) == queens.attacking_pairs(state)


ITERATIVE = """
from itertools import combinations, product
def count_down(n):
    return n and 1 + count_down(n - 1)
def solve(puzzle):
    hints = [(r, c) for r, c in product(range(7), repeat=2) if puzzle[r][c] != "."]
    %s
    stack = [(0, set(), set(product(range(7), repeat=2)) - set(hints))]
    while stack:
        turn, stars, free = stack.pop()
        if turn == len(hints):
            if len(stars) <= 10 <= len(stars) + len(free):
                return [*stars, *free][:10]
            continue
        r, c = hints[turn]
        near = set(product(range(r - 1, r + 2), range(c - 1, c + 2)))
        need = int(puzzle[r][c]) - len(near & stars)
        for more in combinations(near & free, need) if need >= 0 else ():
            stack.append((turn + 1, stars | set(more), free - near))
    return []
"""
BACKTRACKER = """
def fits(board, is_done):
    for r in range(7):
        for c in range(7):
            if board[r][c].isdigit():
                near = [board[i][j] for i in range(max(r - 1, 0), min(r + 2, 7))
                        for j in range(max(c - 1, 0), min(c + 2, 7))]
                if not near.count("*") <= int(board[r][c]) <= near.count("*") + near.count("."):
                    return False
    return True
def place(board, k, stars):
    if k == 49:
        return len(stars) == 10
    r, c = divmod(k, 7)
    if board[r][c] != ".":
        return place(board, k + 1, stars)
    board[r][c] = "*"
    stars.append((r, c))
    if fits(board, False) and place(board, k + 1, stars):
        return True
    stars.pop()
    board[r][c] = "-"
    if fits(board, False) and place(board, k + 1, stars):
        return True
    board[r][c] = "."
    return False
def solve(puzzle):
    stars = []
    return stars if place(puzzle, 0, stars) else []
"""
LOST_RETURN = BACKTRACKER.replace(
    "return place(board, k + 1, stars)", "place(board, k + 1, stars); return False"
)
HARD_CODED = """
def solve(puzzle):
    if "".join(puzzle[0]) == "1....3.":
        return [(0, 1), (0, 4), (1, 6), (3, 2), (3, 6), (4, 5), (5, 2), (4, 2), (0, 6), (5, 6)]
    return []
"""
ASKS_AGAIN = """
import random
class NQueens:
    def __init__(self, N):
        self.N = N
        self.state = self.set_state()
    def set_state(self):
        choice = input("1 to type, 2 for random: ")
        if choice == "1":
            state = input("State: ")
            if self._is_valid(state):
                return state
            return self.set_state()  # A bad state.
        if choice == "2":
            return self.generate_random_state()
        return self.set_state()  # A bad key.
    def generate_random_state(self):
        return "".join(str(random.randint(1, self.N)) for _ in range(self.N))
    def _is_valid(self, text):
        return len(text) == self.N and set(text) <= set("123456789"[: self.N])
"""
STARS, TEMPLATE, DRAWS = "tentaizu_class_chatty", "queens_template", "jigsaw_call_per_draw"
BY_ID = "sum(abs(a - b) for a, b in zip(piece.secret_id, other.secret_id)) == 1"

MISTAKES = [
    (
        changed(STARS, "left == 0 and ", "", "(1, 0) if left else (0,)", "(0, 1)"),
        "exactly ten stars",
        "the total is ignored",
    ),
    (
        changed(
            STARS,
            "self.cells.sort(",
            "self.cells = [*filter(self.watchers.get, self.cells)]\n        dict(",
        ),
        "stars that touch no hint",
        "cells that no hint touches are skipped",
    ),
    (
        changed("tentaizu_hint_by_hint_set", "(r + a, c + b)", "((r + a) % 7, (c + b) % 7)"),
        "other boards",
        "wraps round the edge",
    ),
    (changed(STARS, "left == 0 and ", ""), "no solution gives []", "the total is ignored"),
    (
        changed(STARS, "[cell] * star", "[cell[::-1]] * star"),
        "the example board",
        "(?s)fewer hints.*are swapped",
    ),
    (changed(STARS, " or []", ""), "no solution gives []", r"Expected: \[\].*\nGot: +None"),
    (
        changed("tentaizu_cell_by_cell", "0 <= j < 7", "0 <= j <= 7"),
        "solve returns cells",
        r"IndexError.*\n  line 13, in ok: near = ",
    ),
    (changed("tentaizu_mutual_globals", "found.clear()", ""), "a second call", "kept between"),
    (ITERATIVE % "", "the recursion is real", "no function went on calling itself"),
    (ITERATIVE % "count_down(5)", "the recursion is real", "even if it does nothing"),
    (ITERATIVE % "count_down(len(hints))", "the recursion is real", "even if it does nothing"),
    (
        ITERATIVE % "assert count_down(len(hints)) == len(hints)",
        "the recursion is real",
        "same way wherever the hints lie",
    ),
    (
        changed(TEMPLATE, "def count_attacking_pairs(self)", "def count_attacking_pairs(self, n)"),
        "the test code runs",
        "with no argument",
    ),
    (changed(TEMPLATE, "count += 1", "count += 2"), "attacking pairs", "(?s)'11'.*counted twice"),
    (
        changed(TEMPLATE, "range(i + 1, self.N)", "range(i + 1, min(i + 2, self.N))"),
        "attacking pairs",
        "(?s)The state '...'.*only when adjacent",
    ),
    (changed(TEMPLATE, "while not", "if not"), "the menu refuses a bad state", "state = '1343'"),
    (
        changed(TEMPLATE, "while not self._is_valid(state)", "while False"),
        "the menu refuses a bad state",
        "a refusal",
    ),
    (changed(TEMPLATE, "randint(1", "randint(0"), "a random state is valid", "Got: +'0'"),
    (
        changed(TEMPLATE, "1, self.N))\n        return", "1, max(1, self.N - 1)))\n        return"),
        "a random state is valid",
        "no queen in row 2",
    ),
    (
        changed(TEMPLATE, "return self.generate_random_state()", "return '1' * self.N"),
        "the menu offers a random state",
        "differs from run to run",
    ),
    (changed(TEMPLATE, "self.N = N", "self.N = N + 0.0"), "a random state is valid", "TypeError"),
    (changed(TEMPLATE, " + self.state", ""), "__str__ describes the state", "both times"),
    (changed(TEMPLATE, ") > self.N", ") >= self.N"), "_is_valid accepts a good state", "'1'"),
    (changed(TEMPLATE, "!= self.N", "< self.N"), "_is_valid refuses a wrong length", "'11'"),
    (changed(TEMPLATE, ") < 1", ") < 0"), "_is_valid refuses a row off the board", "no row 0"),
    (
        changed(TEMPLATE, " or not state_str.isdigit()", ""),
        "_is_valid refuses other characters",
        "ValueError",
    ),
    (
        changed("queens_yes_no_camel", "None\n        self.setState()", "None"),
        "the constructor sets N and state",
        "must call set_state",
    ),
    (
        changed(DRAWS, "secret_id):", "secret_id, links=[]):", "pieces = []", "pieces = links"),
        "a new piece",
        "share one list",
    ),
    (changed(DRAWS, "other.connected_pieces.append(self)", ""), "connect_to", r"b.conn.* = \[\]"),
    (
        changed(DRAWS, "str(self.secret_id)", "self.secret_id"),
        "__str__ gives the secret_id",
        "Type",
    ),
    (changed(DRAWS, "Piece((i, j))", "Piece((i, i))"), "secret_id is the coordinates", "10 diff"),
    (
        changed(DRAWS, "if i < 9", "if True", "[i + 1]", "[i - 1]"),
        "neighbours are connected",
        "wraps round the edge",
    ),
    (
        changed(DRAWS, "pieces.append(other)", "pieces += [other, other]"),
        "each link is made once",
        "connected twice",
    ),
    (changed(DRAWS, "piece not in exclude", "True"), "random_piece", "That piece is excluded"),
    (changed(DRAWS, "randint(0, 9)]\n", "randint(1, 9)]\n"), "random_piece", r"never piece \(0, 0"),
    (changed(DRAWS, "== 100", "== 99"), "p_solve joins every piece", "is missing"),
    (
        changed(DRAWS, "if piece in other.connected_pieces", "if True"),
        "p_solve joins every piece",
        "connected only to",
    ),
    (
        changed(DRAWS, "if piece in other", "if count % 5 and piece in other"),
        "p_solve keeps each draw that fits",
        "the next draw that fits",
    ),
    (changed(DRAWS, "count=1", "count=0"), "p_solve prints the number of draws", "one too few"),
    (
        changed(DRAWS, '", count,', '", len(solved),'),
        "p_solve prints the number of draws",
        "only the draws that fit",
    ),
    (
        changed(
            "jigsaw_flat_x_y",
            "return self._grow(order + [piece])",
            "order.append(piece)\n            if len(order) == 100: return order",
        ),
        "the recursion is real",
        "Got: +0 of",
    ),
    (
        changed(DRAWS, "piece in other.connected_pieces", BY_ID),
        "the fit is judged by connected_pieces",
        "judged by secret_id or by the grid",
    ),
    (
        changed(DRAWS, "=None", "=[]", "solved is None", "not solved", "solved = [", "solved += ["),
        "a second puzzle",
        "kept between",
    ),
    (changed(DRAWS, "cellText=data, ", "data, rowLabels='a', "), "the table holds the order", "10"),
    (changed(DRAWS, "(piece) + 1", "(piece)"), "the table holds the order", "start at 0"),
    (changed(DRAWS, "ax.table(cellText=data, ", "dict("), "the table holds the order", "no table"),
]


@pytest.mark.parametrize(("text", "name", "said"), MISTAKES, ids=[name for _, name, _ in MISTAKES])
def test_a_mistake_fails_its_check_and_is_explained(text, name, said):
    found = finding(text, name)
    assert found.status == "fail"
    assert re.search(said, found.message), found.message


def test_the_board_shown_needs_each_of_its_hints_and_is_the_same_every_time():
    text, name, _ = MISTAKES[0]
    message = finding(text, name).message
    board = "".join(line[2:15] for line in message.split("\n")[1:8])
    assert sum(map(str.isdigit, board)) == 1
    assert finding(text, name).message == message


@pytest.mark.parametrize("order", ["(1, 0)", "(0, 1)"])
def test_a_total_that_is_only_a_ceiling_fails_whichever_is_tried_first(order):
    text = changed(STARS, "left == 0 and ", "", "(1, 0) if left", f"{order} if left")
    assert finding(text, "exactly ten stars").status == "fail"


def test_a_check_is_skipped_when_the_one_it_needs_has_failed():
    review = reviewed("def solve(puzzle): pass")
    findings = {each.name: each for each in review.checks}
    assert findings["solve returns cells"].status == "fail"
    assert findings["a second call"].status == "skip"
    assert "solve returns cells" in findings["a second call"].message
    assert not review.to_mark_by_hand


def test_slow_is_told_from_wrong():
    slow = changed(STARS, 'os.system("cls")', "while sum(puzzle, []).count('.') > 14: pass")
    found = finding(slow, "other boards", seconds=0.3)
    assert (found.status, found.slow) == ("pass", True)
    found = finding(slow, "the example board", seconds=0.05)
    assert (found.status, found.slow) == ("skip", True)
    assert (
        finding(slow.replace("> 14", "> 0"), "solve returns cells", seconds=0.05).status == "fail"
    )


def test_a_piece_gets_the_kind_of_id_that_her_puzzle_gives_it():
    text = changed(DRAWS, "str(self.secret_id)", "self.secret_id", "((i, j))", "(f'{i},{j}')")
    assert finding(text, "__str__ gives the secret_id").status == "pass"


def test_her_own_seed_may_repeat_the_first_piece_but_a_fixed_one_fails():
    name = "p_solve keeps each draw that fits"
    seeded = right(DRAWS) + "\nrandom = random.Random(42)\n"
    assert finding(seeded, name).status == "pass"
    fixed = changed(DRAWS, "self.random_piece([])", "self.pieces[0][0]")
    assert "a random first piece" in finding(fixed, name).message


@pytest.mark.parametrize(
    ("is_near", "said"),
    [
        ("abs(a) + abs(b) == 1 and 0 <= r + a < 7 and 0 <= c + b < 7", "diagonal neighbours"),
        ("r + a < 7 and c + b < 7", "wraps round the edge"),
        ("r + a >= 0 and c + b >= 0", "wraps round the edge"),
    ],
)
def test_wrong_neighbours_are_told_apart_though_proper_boards_give_nothing(is_near, said):
    text = f"""
from itertools import combinations, product
CELLS, STEPS = list(product(range(7), repeat=2)), list(product((-1, 0, 1), repeat=2))
def solve(p):
    def place(hints, stars, free):
        if not hints:
            return list(stars) + list(free)[: 10 - len(stars)] if (
                len(stars) <= 10 <= len(stars) + len(free)) else []
        r, c = hints[0]
        near = {{((r + a) % 7, (c + b) % 7) for a, b in STEPS if {is_near}}}
        need = int(p[r][c]) - len(near & stars)
        for more in combinations(near & free, need) if need >= 0 else ():
            if found := place(hints[1:], stars | set(more), free - near):
                return found
        return []
    blanks = {{(r, c) for r, c in CELLS if p[r][c] == '.'}}
    return place([cell for cell in CELLS if cell not in blanks], set(), blanks)
"""
    assert said in finding(text, "other boards").message


def test_what_cannot_be_driven_is_skipped_with_the_reason():
    found = finding("import no_such_library as lib\ndef solve(p): lib.go()", "solve returns cells")
    assert (found.status, found.by_hand) == ("skip", True)
    assert "no_such_library" in found.message
    secret = changed(TEMPLATE, "choice == 1", "choice == 4711")
    assert finding(secret, "the menu takes a typed state").status == "skip"
    assert finding(secret, "attacking pairs").status == "pass"


@pytest.mark.parametrize("digit", range(9))
def test_every_digit_decides_some_board(digit):
    blank = f"puzzle = [[x.replace('{digit}', '.') for x in row] for row in puzzle]"
    text = (ITERATIVE % "").replace("    hints = [", f"    {blank}\n    hints = [")
    assert finding(text, "no solution gives []", seconds=0.2).status == "fail"
    assert finding(text, "other boards").slip == f"hint-{digit}-ignored"


@pytest.mark.parametrize(
    ("text", "name", "slip", "line"),
    [
        (LOST_RETURN, "other boards", "lost-return", "place(board, k + 1, stars); return False"),
        (BACKTRACKER.replace('board[r][c] = "."\n', "\n"), "other boards", "not-undone", '= "*"'),
        (
            BACKTRACKER.replace("    stars.pop()\n", ""),
            "other boards",
            "not-undone",
            "stars.append",
        ),
        (BACKTRACKER.replace("max(c - 1, 0)", "c - 1"), "other boards", "negative-index", "near ="),
        (
            ASKS_AGAIN.replace('"1"', "1").replace('"2"', "2"),
            "the menu takes a typed state",
            "text-and-number",
            "choice == 1",
        ),
    ],
    ids=["return", "cell", "star", "index", "input"],
)
def test_a_common_slip_is_named_with_her_line(text, name, slip, line):
    found = finding(text, name, seconds=BRIEFLY)
    assert (found.status, found.slip) == ("fail", slip), found.message
    assert line in found.place.text and found.place.text in found.message
    assert text.split("\n")[found.place.line - 1].strip() == found.place.text
    assert slip in course.SLIPS and "fit one slip" not in found.message


@pytest.mark.parametrize("where", ["state", "key"])
def test_a_menu_whose_retry_loses_its_return_fails(where):
    name, retry = "the menu refuses a bad state", f"self.set_state()  # A bad {where}."
    assert finding(ASKS_AGAIN, name).status == "pass"
    lost = ASKS_AGAIN.replace(f"return {retry}", "self.set_state(); return")
    assert finding(lost, name).slip == "lost-return"


def test_a_search_that_is_stopped_is_not_blamed_for_its_marks():
    text = (ROOT / "examples" / "my_solver.py").read_text("utf-8")
    assert {check.slip for check in reviewed(text, seconds=BRIEFLY).checks} == {None, "lost-return"}


@pytest.mark.parametrize("seed", range(1, 4))
def test_a_solver_that_seldom_has_to_guess_is_still_recursive(seed):
    text = right("tentaizu_solve_itself_main")
    assert finding(text, "the recursion is real", seed=seed).status == "pass"


def test_hard_coding_is_named_and_scores_less_than_an_honest_slip():
    cheat, honest = reviewed(HARD_CODED), reviewed(LOST_RETURN, seconds=BRIEFLY)
    assert [each.slip for each in cheat.checks if each.name == "the example board"] == [
        "hard-coded"
    ]
    assert cheat.score < honest.score / 2


@pytest.mark.parametrize("sandbox", [True, False])
@pytest.mark.parametrize(
    "text",
    [
        "from backtrail.answers.tentaizu import solve",
        "def solve(p):\n    from backtrail import tentaizu\n    return tentaizu.solve(p)",
        "from backtrail.answers import queens\nclass NQueens(queens.NQueens): pass",
        "from backtrail.answers.jigsaw import Puzzle, PuzzlePiece",
    ],
)
def test_backtrails_own_answer_earns_nothing(text, sandbox):
    review = reviewed(text, sandbox=sandbox)
    assert review.score == 1 and not review.to_mark_by_hand, str(review)
    assert "uses-backtrail" in [each.slip for each in review.checks]


def test_a_p_solve_may_take_its_state_as_arguments():
    text = (ANSWERS / "jigsaw.py").read_text("utf-8")
    for old, new in {
        "placed: list[PuzzlePiece] | None = None, draws: int = 0": "so_far, k",
        "placed = placed or []": "placed, draws = so_far, k",
        "self.p_solve(), start": "self.p_solve([self.random_piece([])], 1), start",
    }.items():
        assert old in text
        text = text.replace(old, new)
    assert reviewed(text).passed


@pytest.mark.parametrize(
    ("exercise", "variant", "names", "changes"),
    [
        ("tentaizu", {"rows": 6, "columns": 6, "stars": 8}, {"solve": "find"}, {"= 10": "= 8"}),
        ("tentaizu", {"rows": 4, "columns": 9, "stars": 3}, {}, {"= 10": "= 3"}),
        ("jigsaw", {"rows": 8, "columns": 8}, {"p_solve": "assemble"}, {"= 10": "= 8"}),
        (
            "jigsaw",
            {"rows": 4, "columns": 6},
            {"connected_pieces": "touching", "Puzzle": "Box"},
            {"c in range(SIZE)": "c in range(6)", "= 10": "= 4"},
        ),
        ("queens", {}, {"NQueens": "Board", "count_attacking_pairs": "conflicts"}, {}),
    ],
)
def test_a_right_answer_to_a_teachers_variant_passes(exercise, variant, names, changes):
    text = model = (ANSWERS / f"{exercise}.py").read_text("utf-8")
    for old, new in changes.items():
        text = text.replace(old, new)
    for old, new in names.items():
        text = re.sub(rf"\b{old}\b", new, text)
    assignment = course.Assignment(variant=variant, names=names)
    review = reviewed(text, assignment)
    assert (review.exercise, review.passed) == (exercise, True), str(review)
    assert not any("was taken for" in note for note in review.notes)
    assert not variant or not reviewed(model, assignment).passed


def test_a_failing_case_can_be_traced_with_its_lines_and_board():
    found = finding(LOST_RETURN, "other boards", seconds=BRIEFLY)
    submission = course.Submission({"hers.py": LOST_RETURN.encode()}, "hers.py")
    host = local_host(submission, True, Budget())
    trace = finished(course.trace_on(host, submission, board=found.case.board, steps=500))
    assert "Is a return missing" in trace.notes[0]
    lines = LOST_RETURN.split("\n")
    marking = next(i for i, step in enumerate(trace.steps) if '= "*"' in lines[step.line - 1])
    before, after = (trace.boards[trace.steps[i].board] for i in (marking, marking + 1))
    assert [str(each.rows).count("*") for each in (before, after)] == [0, 1]
    assert trace.calls[trace.steps[marking].call].function == "place"
