import pytest
from scipy.stats import binomtest

from backtrail import Budget, InputError, LimitReached
from backtrail.queens import compare
from backtrail.queens.searches.comparison import wilson_interval


@pytest.mark.slow
def test_steepest_ascent_matches_russell_and_norvig():
    [summary] = compare(8, ["hill-climbing"], runs=4000, seed=1).summaries
    assert summary.share_solved == pytest.approx(0.14, abs=0.02)
    assert summary.mean_steps_solved == pytest.approx(4, abs=0.25)
    assert summary.mean_steps_stuck == pytest.approx(3, abs=0.25)


@pytest.mark.slow
def test_sideways_moves_match_russell_and_norvig():
    [summary] = compare(8, ["hill-climbing"], runs=2000, seed=1, sideways=100).summaries
    assert summary.share_solved == pytest.approx(0.94, abs=0.02)
    assert summary.mean_steps_solved == pytest.approx(20, abs=3)
    assert summary.mean_steps_stuck == pytest.approx(60, abs=15)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("algorithm", "runs"), [("annealing", 100), ("genetic", 40), ("min-conflicts", 400)]
)
def test_defaults_solve_nearly_every_start(algorithm, runs):
    assert compare(8, [algorithm], runs, seed=1).summaries[0].share_solved >= 0.95


def test_all_algorithms_get_the_same_starts():
    # With no steps, a run is solved only if its start was.
    names = ["hill-climbing", "annealing", "genetic"]
    solved = {summary.solved for summary in compare(4, names, 1000, 1, max_steps=0).summaries}
    assert len(solved) == 1 and solved != {0}


def test_an_option_goes_to_the_algorithms_that_take_it():
    def solved(**options):
        comparison = compare(8, ["hill-climbing", "first-choice"], 50, 1, **options)
        return [summary.solved for summary in comparison.summaries]

    plain, sideways = solved(), solved(sideways=50)
    assert sideways[0] > plain[0] and sideways[1] == plain[1]


@pytest.mark.parametrize(("successes", "trials"), [(0, 1), (0, 50), (7, 50), (50, 50)])
def test_the_interval_agrees_with_scipy(successes, trials):
    expected = binomtest(successes, trials).proportion_ci(method="wilson")
    assert wilson_interval(successes, trials) == pytest.approx(tuple(expected))


@pytest.mark.parametrize(
    "arguments",
    [
        {"runs": 0},
        {"runs": 1.5},
        {"algorithms": ["x"]},
        {"algorithms": 5},
        {"n": 600},
        {"seed": -1},
    ],
)
def test_bad_input(arguments):
    with pytest.raises(InputError):
        compare(**{"n": 8, **arguments})


def test_the_budget():
    with pytest.raises(LimitReached):
        compare(8, budget=Budget(0))
