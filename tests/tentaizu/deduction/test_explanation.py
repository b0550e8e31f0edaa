import itertools
import json
import re

import pytest

from backtrail import LimitReached, tentaizu
from backtrail.core.budget import Budget
from backtrail.tentaizu import GRADES, Board, Rule, grade
from backtrail.tentaizu.deduction import cases, prover
from backtrail.tentaizu.deduction.wording import cell_names
from benchmarks.tentaizu_explain import audit, follows
from tests.support import modules_loaded_by, shared_records
from tests.tentaizu.deduction.examples import (
    CLASSIC_BOARD,
    NEEDS_CASES,
    NEEDS_CHAINS,
    OVERLAPPING_SUM,
    forced,
    keeping,
    marked,
)
from tests.tentaizu.oracles import (
    CLASSIC,
    CLASSIC_STARS,
    around,
    brute_force,
    cp_sat,
    holding,
    is_solution,
    planted_board,
    random_board,
    status_of,
)

RING = [".?.?.", "?1?1?", "?.?.?", "??1??", "??.??"]


def decides(board, hints, total, step):
    stars, empty = forced(keeping(board, hints, total))
    return stars >= set(step.stars) and empty >= set(step.empty)


def decided_by(explanation):
    return {cell for step in explanation for cell in step.stars + step.empty}


def some_hints_decide_a_cell(board, count):
    subsets = itertools.combinations(holding(board, "012345678"), count)
    return any(any(forced(keeping(board, hints, False))) for hints in subsets)


def test_the_classic_board_needs_the_total_once_and_nothing_harder():
    explanation = tentaizu.explain(CLASSIC_BOARD)
    assert sorted(cell for step in explanation for cell in step.stars) == CLASSIC_STARS
    (counting,) = [step for step in explanation if step.rule > Rule.TWO_HINTS]
    assert (counting.rule, counting.because, counting.uses_total) == (3, ((4, 1),), True)
    assert counting.text.startswith("Only two stars are left, and the 3 at r5c2 needs both.")
    assert explanation.ending == "Solved in eleven steps. The grade is hard."
    assert explanation[-1] is explanation[:][len(explanation) - 1]


@pytest.mark.parametrize("board", [CLASSIC_BOARD, OVERLAPPING_SUM, NEEDS_CHAINS, NEEDS_CASES])
@pytest.mark.slow
def test_cp_sat_confirms_every_step_and_that_it_needs_each_hint(board):
    explanation = tentaizu.explain(board)
    steps = len(explanation)
    assert audit(explanation) == {"confirmed": steps, "minimal": steps, "finished": 1}


@pytest.mark.slow
def test_a_long_list_of_hints_decides_all_that_it_forces_at_once(monkeypatch):
    monkeypatch.setattr(cases, "MAX_HINTS", 2)
    explanation = tentaizu.explain(NEEDS_CASES)
    steps = len(explanation)
    assert any("The same hints and the total also" in step.text for step in explanation)
    assert audit(explanation) == {"confirmed": steps, "minimal": steps, "finished": 1}


def test_the_audit_refuses_a_step_without_its_earlier_steps():
    second = tentaizu.explain(CLASSIC_BOARD)[1]
    assert not follows(CLASSIC_BOARD, {}, second, second.because)


@pytest.mark.parametrize("seed", range(150))
def test_small_boards_against_brute_force(seed):
    board = random_board(seed, most_cells=12)
    explanation, solutions = tentaizu.explain(board), brute_force(board)
    assert explanation.status == status_of(solutions)
    assert explanation.grade == grade(board)
    if not solutions:
        assert len(explanation) == 0
        assert explanation.clash.text in explanation.ending
        return

    for step in explanation:
        hints = set(step.because)
        assert decides(board, hints, step.uses_total, step)
        assert not any(decides(board, hints - {hint}, step.uses_total, step) for hint in hints)
        assert not (step.uses_total and decides(board, hints, False, step))
        for easier in range(1, min(step.rule, 3)):
            assert not some_hints_decide_a_cell(board, easier)
        board = marked(board, step.stars, step.empty)
    assert forced(board) == (set(), set())
    assert list(explanation.stars) in solutions
    if len(solutions) > 1:
        assert list(explanation.other) in solutions
        assert explanation.differences


@pytest.mark.parametrize("seed", range(12))
def test_an_ambiguous_board_has_all_that_is_forced_decided(seed):
    planted = planted_board(seed, 6, 7, hints=0.2)
    board = Board(planted.rows, planted.total - seed % 2)
    explanation = tentaizu.explain(board)
    free = set(holding(board, ".")) - {c for s in explanation for c in s.stars + s.empty}
    while free and explanation.status != "none":
        cell = min(free)
        flip = {"empty" if cell in explanation.stars else "stars": [cell]}
        (other,) = cp_sat(marked(board, **flip), limit=1)
        free -= set(other) ^ set(explanation.stars)
    assert explanation.status == status_of(cp_sat(board))


def test_hints_that_overlap_can_use_up_the_total():
    step = next(step for step in tentaizu.explain(OVERLAPPING_SUM) if step.rule == Rule.TOTAL)
    assert "would count twice" in step.text
    assert step.stars


def test_hints_that_hold_too_few_leave_stars_for_the_other_cells():
    step = tentaizu.explain(Board([".1..."], 3))[0]
    assert (step.rule, step.stars, step.because) == (3, ((0, 3), (0, 4)), ((0, 1),))


def test_a_sum_over_many_regions_is_still_rule_3():
    (step,) = tentaizu.explain(Board([".1.." * 30], 30))
    assert (step.rule, len(step.because), len(step.empty)) == (3, 30, 30)
    assert "22 other hints" in step.text


def steps_on_their_boards(board, rule):
    for step in tentaizu.explain(board):
        if step.rule == rule:
            yield board, step
        board = marked(board, step.stars, step.empty)


def assert_is_a_refutation(board, links):
    supposition, *middle, last = links
    board = marked(board, supposition.stars, supposition.empty)
    for link in middle:
        assert follows(board, {}, link, link.because)
        board = marked(board, link.stars, link.empty)
    assert cp_sat(keeping(board, last.because, last.uses_total)) == []


def test_each_link_of_a_chain_follows_from_those_before_it():
    chains = list(steps_on_their_boards(NEEDS_CHAINS, Rule.CHAIN))
    assert {step.uses_total for _, step in chains} == {True, False}
    for board, step in chains:
        assert_is_a_refutation(board, step.links)
        assert {hint for link in step.links for hint in link.because} == set(step.because)
        assert " ".join(step.paragraphs()) == step.text


def test_the_cases_each_fail_and_leave_nothing_out():
    ((board, step),) = steps_on_their_boards(NEEDS_CASES, Rule.CASES)
    for case in step.cases:
        assert_is_a_refutation(board, case.links)
    further = [len(case.links[0].stars + case.links[0].empty) - 1 for case in step.cases]
    assert sum(0.5**splits for splits in further) == 1


@pytest.mark.parametrize(
    ("board", "expected"),
    [
        (Board(["1."]), "easy"),
        (Board(["0"]), "easy"),
        (Board(["1..."], 1), "easy"),
        (Board(["1..."], 3), "easy"),
        (Board(["1..."], 2), None),
        (
            Board([".32.0.1", "2....3.", "...12..", ".0.....", ".......", ".2....0", "..0.1.."]),
            "easy",
        ),
        (Board(["......", "1221??", "??????"], 2), "medium"),
        (Board([".1.1."], 1), "hard"),
        (Board(["....", "1221", "????"]), "medium"),
        (CLASSIC_BOARD, "hard"),
        (NEEDS_CHAINS, "expert"),
        (NEEDS_CASES, "expert"),
        (Board([".1.1."]), None),
        (Board(["1."], 2), None),
        (Board(["1.0"]), None),
    ],
)
def test_grades(board, expected):
    assert grade(board) == tentaizu.explain(board).grade == expected
    difficulty = tentaizu.difficulty(board)
    assert (difficulty and GRADES[int(difficulty) - 1]) == expected


def test_steps_are_harder_the_more_there_are_and_the_fewer_at_once():
    one_by_one, side_by_side = Board(["0.1.1.1.1.1.?"]), Board(["1.?" * 6])
    assert len(tentaizu.explain(one_by_one)) == len(tentaizu.explain(side_by_side))
    difficulties = list(map(tentaizu.difficulty, [["1.?" * 2], side_by_side, one_by_one]))
    assert difficulties == sorted(set(difficulties))


def test_difficulty_does_not_depend_on_which_way_up_a_board_is():
    for board in tentaizu.generate_many(6, 6, 8, grade=["easy", "medium"], seed=1):
        turned = Board(["".join(column) for column in zip(*board.rows[::-1], strict=True)], 10)
        assert tentaizu.difficulty(turned) == tentaizu.difficulty(board)


def test_a_two_hint_step_names_the_cells_that_its_hints_share():
    for board, step in steps_on_their_boards(CLASSIC_BOARD, Rule.TWO_HINTS):
        first, second = (around(*hint) for hint in step.because)
        assert list(step.shared) == [cell for cell in holding(board, ".") if cell in first & second]
        assert f"among {cell_names(step.shared)}" in step.reason
        assert len(step.text.split()) < 40


@pytest.mark.slow
def test_remembering_trials_misses_no_shorter_chain():
    board = tentaizu.generate(24, 24, None, "expert", seed=5)
    chains = list(steps_on_their_boards(board, Rule.CHAIN))
    assert len(chains) > 4
    for before, step in chains:
        assert len(tentaizu.hint(before, 3).step.because) == len(step.because)


@pytest.mark.slow
def test_a_total_at_its_limit_over_many_regions(monkeypatch):
    """A ring holds two stars or three, but no sum of its hints shows that."""
    rows = [
        f"{row}?" * 7 + end
        for row, end in zip(RING, [".1.1.", *["?????"] * 3, "...??"], strict=True)
    ]
    board = Board(rows, 15)
    explanation = tentaizu.explain(board)
    assert any(step.rule == Rule.CASES and step.uses_total for step in explanation)
    assert audit(explanation)["minimal"] == audit(explanation)["confirmed"] == len(explanation)
    assert {(0, 42), (0, 44), (0, 46), (4, 42), (4, 43), (4, 44)} == decided_by(explanation)
    monkeypatch.setattr(prover, "MAX_ARCS", 0)  # So that `analyze` answers instead.
    assert decided_by(tentaizu.explain(board)) == decided_by(explanation)


@pytest.mark.slow
def test_published_boards_are_explained_to_the_end_in_sound_english():
    slips = re.compile(
        r"\b((only|just|exactly|lacks|needs) no|one (more |open )?(stars|cells))\b|-\d"
    )
    for record in shared_records("tentaizu/boards.jsonl"):
        board = Board(record["rows"], record["total"])
        explanation = tentaizu.explain(board)
        assert (explanation.status, explanation.grade) == (record["status"], grade(board))
        decided = [cell for step in explanation for cell in step.stars + step.empty]
        if record["status"] == "unique":
            assert sorted(decided) == holding(board, ".")
            assert is_solution(board, [cell for step in explanation for cell in step.stars])
        assert not any(slips.search(text) for step in explanation for text in step.paragraphs())


def test_json_is_plain_data():
    record = tentaizu.explain(NEEDS_CASES).to_json()
    assert json.loads(json.dumps(record)) == record


def test_a_spent_budget_stops_the_work():
    with pytest.raises(LimitReached):
        tentaizu.explain(CLASSIC_BOARD, budget=Budget(0))


def test_a_time_out_keeps_the_steps_found_so_far():
    budget = Budget(on_progress=lambda progress: progress.done > 15 and budget.cancel())
    with pytest.raises(LimitReached, match=r"^The work was cancelled\.$") as stop:
        tentaizu.explain(CLASSIC_BOARD, budget=budget)
    so_far = stop.value.explanation
    assert so_far.steps == tentaizu.explain(CLASSIC_BOARD)[:3]
    assert (so_far.status, so_far.grade, so_far.stars) == ("timeout", None, ())


def test_the_classic_board_loads_no_heavy_library():
    code = f"from backtrail import tentaizu; tentaizu.explain(tentaizu.Board({CLASSIC}))"
    assert not modules_loaded_by(code) & {"numba", "numpy", "matplotlib"}


def test_a_hint_that_has_a_star_allows_so_many_more():
    step = tentaizu.explain(Board(["*xx", ".2x", ".3.", "x.."]))[0]
    assert "the 2 at r2c2 allows only one more among r2c1, r3c1 and r3c3." in step.text
