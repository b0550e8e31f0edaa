import json

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from PIL import Image

from backtrail.render.figures import RAMP
from backtrail.render.tentaizu.views import SAFE
from backtrail.tentaizu.engine import counter
from benchmarks.tentaizu_boards import planted
from tests.support import ROOT

CLASSIC_FILE = ROOT / "examples" / "classic.txt"


@pytest.fixture
def run(cli):
    return lambda text, *options: cli("tentaizu", "count", "-", *options, input=text)


def test_text_has_the_odds_the_count_and_the_sure_cells(cli):
    result = cli("tentaizu", "count", CLASSIC_FILE, "--stars", "any")
    assert result.exit_code == 0
    assert result.stdout.splitlines()[2].split() == ["1", "1", "*", "50%", "50%", "*", "3", "*"]
    assert "320 solutions." in result.stdout
    assert "Sure to be a star: r1c2, r1c5" in result.stdout
    assert "Safest, and sure to be empty (x): r2c1" in result.stdout


def test_with_no_sure_cell_the_safest_has_its_odds(run):
    result = run("stars: 2\n.1....\n")
    assert "Safest, with a 33.3% chance of a star: r1c4, r1c5 and r1c6." in result.stdout


def test_a_long_count_is_given_roughly_and_exactly(run):
    assert f"About 1.27 × 10^30 solutions.\nExactly {2**100}." in run("." * 100).stdout


def test_json(run):
    record = json.loads(run(".1.1.\n", "--json").stdout)
    assert (record["solutions"], record["probabilities"]) == ("2", [[0.5, 0, 0.5, 0, 0.5]])


def test_no_solution_is_an_answer_and_the_next_board_is_still_counted(run):
    result = run("4.\n..\n\n1.\n", "--json")
    first, second = map(json.loads, result.stdout.splitlines())
    assert result.exit_code == 1
    assert (first["solutions"], first["probabilities"], second["solutions"]) == ("0", None, "1")
    assert "No solutions." in run("4.\n..\n").stdout


@pytest.mark.slow
def test_limits_exit_with_3(run, monkeypatch):
    assert run("1..\n", "--timeout", 0).exit_code == 3
    monkeypatch.setattr(counter, "MAX_MEGABYTES", 1)
    result = run("\n".join(planted(1, 21, 21, 0.4, "lattice").rows))
    assert result.exit_code == 3
    assert "too entangled" in result.stderr


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("text", ["0..1.\n", "0..1" + "." * 57])
@pytest.mark.slow
def test_the_heat_map_shades_safe_and_even_cells(run, tmp_path, text):
    assert run(text, "-o", tmp_path / "odds.png").exit_code == 0
    with Image.open(tmp_path / "odds.png") as picture:
        pixels = np.asarray(picture.convert("RGB")) / 255
    for colour in (SAFE, RAMP(0.5)):
        assert (abs(pixels - to_rgb(colour)).max(axis=2) < 0.01).sum() > 50
