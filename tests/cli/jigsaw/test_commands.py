import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from backtrail.io.images import encode_png
from backtrail.jigsaw import Puzzle, read_picture
from tests.jigsaw.samples import noise, saved, waves, zipped
from tests.support import modules_loaded_by


@pytest.fixture
def jigsaw(cli, tmp_path, monkeypatch):
    """Run a line of `backtrail jigsaw` in a folder that holds original.png."""
    monkeypatch.chdir(tmp_path)
    Path("original.png").write_bytes(saved(waves()))

    def run(line, status=0, input=None):
        result = cli("jigsaw", *line.split(), input=input)
        assert result.exit_code == status, result.output
        return result

    return run


def test_assemble_prints_the_order_and_draws_it(jigsaw):
    trail = Puzzle(3, 4, seed=1).trail()
    *table, last = jigsaw("assemble --size 3x4 --seed 1 -o order.pdf").stdout.splitlines()
    assert [list(map(int, line.split())) for line in table] == trail.order
    assert last == f"12 pieces joined in {trail.draws} draws."
    assert Path("order.pdf").read_bytes().startswith(b"%PDF")
    assert json.loads(jigsaw("assemble --size 3x4 --seed 1 --json").stdout) == trail.to_json()


def test_cut_solve_and_score_keep_sixteen_bits_and_alpha(jigsaw):
    deep = np.dstack([waves(), np.full((96, 128), 200, np.uint8)]) * np.uint16(256)
    deep += noise(96, 128, 4)
    Path("deep.png").write_bytes(encode_png(deep))
    jigsaw("cut deep.png --tile 16x32 --seed 1 -o puzzle.png")
    assert json.loads(jigsaw("score deep.png puzzle.png --json").stdout)["neighbour"] < 0.3
    assert "confident" in jigsaw("solve puzzle.png -o solved.png --order order.svg").stdout
    assert np.array_equal(read_picture("solved.png").pixels, deep)
    assert "<svg" in Path("order.svg").read_text()
    assert "Neighbour accuracy  100%" in jigsaw("score deep.png solved.png").stdout
    assert "where the picture had 16" in jigsaw("solve puzzle.png -o solved.webp").stderr


def test_a_folder_of_turned_tiles(jigsaw):
    jigsaw("cut original.png --grid 6x8 --rotate --seed 1 -o tiles")
    Path("tiles/readme.txt").write_text("hello")
    result = jigsaw("solve tiles --rotated -o solved.png --json")
    record = json.loads(result.stdout)
    assert "Skipped readme.txt" in result.stderr and list(record["skipped"]) == ["readme.txt"]
    assert sorted(step["source"] for step in record["placements"])[0] == "tile-01.png"
    assert json.loads(jigsaw("score original.png solved.png --json").stdout)["perfect"]


def test_a_cut_gives_nothing_away(jigsaw):
    tags = Image.Exif()
    tags[0x010E] = "the answer"
    Path("tagged.png").write_bytes(saved(waves(), exif=tags))
    for seed in (1, 2):
        Path(f"tiles{seed}").mkdir()
        jigsaw(f"cut tagged.png --tile 32 --seed {seed} -o tiles{seed}")
    first, second = (
        {file.name: file.read_bytes() for file in Path(name).iterdir()}
        for name in ("tiles1", "tiles2")
    )
    assert first != second and first.keys() == second.keys()
    assert sorted(first.values()) == sorted(second.values())
    assert not any(b"the answer" in data for data in first.values())


def test_the_gif_grows_to_the_picture(jigsaw):
    jigsaw("cut - --tile 32 --seed 1 -o puzzle.png", input=saved(waves()))
    jigsaw("solve puzzle.png --grid 3x4 -o growth.gif")
    with Image.open("growth.gif") as gif:
        errors = []
        for frame in range(gif.n_frames):
            gif.seek(frame)
            errors.append(np.abs(np.array(gif.convert("RGB"), float) - waves()).mean())
    assert len(errors) == 12 and errors == sorted(errors, reverse=True) and errors[-1] < 10


def test_the_sample_photo_needs_no_file(jigsaw):
    assert "12 pixels at the bottom" in jigsaw("cut sample -o puzzle.png").stdout
    assert json.loads(jigsaw("score sample puzzle.png --json").stdout)["tile"] == [28, 28]


@pytest.mark.slow
def test_noise_is_called_doubtful(jigsaw):
    Path("noise.png").write_bytes(saved(noise(96, 128, 3)))
    assert "--tile" in jigsaw("solve noise.png -o out.png", status=2).stderr
    assert "doubtful" in jigsaw("solve noise.png --tile 16 -o out.png").stdout


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("cut original.png -o ./original.png", 2, "is the input"),
        ("solve original.png --tile 32 -o link.png", 2, "is the input"),
        ("solve original.png --tile 32 --order original.png", 2, "is the input"),
        ("solve tiles -o tiles/tile-1.png", 2, "is the input"),
        ("solve tiles -o a.png --order a.png", 2, "Two different outputs"),
        ("cut original.png -o tiles", 2, "not an empty folder"),
        ("cut original.png -o puzzle.txt", 2, "for a folder"),
        ("cut original.png -o nowhere/puzzle.png", 2, "no folder"),
        ("cut original.png --grid 2x2 --rotate -o a.png", 2, "square"),
        ("solve missing.png -o original.png", 2, "Cannot read"),
        ("solve tiles --grid 1x2 -o original.png", 2, "no room"),
        ("solve tiles --timeout 0 -o original.png", 3, "time limit"),
        ("assemble --size 301x2", 2, "300×300"),
        ("assemble --size 200 --timeout 0.01", 3, "time limit"),
    ],
)
@pytest.mark.slow
def test_a_refusal_is_one_line_and_changes_no_file(jigsaw, line, status, message):
    jigsaw("cut original.png --grid 2x2 -o tiles/")
    Path("link.png").hardlink_to("original.png")

    def files():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    before = files()
    [error] = jigsaw(line, status).stderr.splitlines()
    assert message in error and files() == before


def test_help_imports_no_heavy_library():
    code = (
        "from backtrail.cli.main import backtrail;"
        "backtrail(['jigsaw', '--help'], standalone_mode=False)"
    )
    assert not modules_loaded_by(code) & {"numpy", "numba", "matplotlib", "PIL"}


def test_a_doubtful_result_questions_the_size_that_was_given(jigsaw):
    jigsaw("cut original.png --tile 16 --seed 1 -o puzzle.png")
    said = jigsaw("solve puzzle.png --grid 3x4 -o solved.png").stdout
    assert "doubtful" in said and "leave out --tile and --grid" in said


@pytest.mark.parametrize("place", ["", "--grid 3x4 --box 9,9,102,137 --gutter 3"])
def test_a_margin_and_gutters_are_kept_unless_cropped(jigsaw, place):
    jigsaw("cut original.png --tile 32 --margin 9 --gutter 3 --seed 1 -o puzzle.png")
    assert "gutters of 3 pixels" in jigsaw(f"solve puzzle.png {place} -o kept.png").stdout
    assert read_picture("kept.png").pixels.shape == (120, 155, 3)
    jigsaw(f"solve puzzle.png {place} --crop -o cropped.png")
    assert np.array_equal(read_picture("cropped.png").pixels, waves())


def test_a_zip_of_mirrored_tiles_with_a_reference(jigsaw):
    jigsaw("cut original.png --tile 32 --mirror --rotate --seed 1 -o tiles/")
    data = zipped((file.name, file.read_bytes()) for file in Path("tiles").iterdir())
    said = jigsaw("solve - --mirrored --reference original.png -o out.png", input=data).stdout
    assert "found to be turned" in said and np.array_equal(read_picture("out.png").pixels, waves())
    assert "is the input" in jigsaw("solve tiles --reference out.png -o out.png", 2).stderr


def test_a_png_keeps_its_gamma(jigsaw):
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"gAMA", (70_000).to_bytes(4))
    Path("dark.png").write_bytes(saved(waves(), pnginfo=chunks))
    jigsaw("cut dark.png --tile 32 -o tiles/")
    jigsaw("solve tiles -o solved.png")
    with Image.open("solved.png") as solved:
        assert solved.info["gamma"] == 0.7
    assert "gamma" in jigsaw("solve tiles -o solved.webp").stderr


def test_a_result_among_the_tiles_is_no_input_and_may_be_made_again(jigsaw):
    jigsaw("cut original.png --tile 32 --seed 1 -o tiles/")
    for _ in range(2):
        jigsaw("solve tiles -o tiles/solved.png")
    assert np.array_equal(read_picture("tiles/solved.png").pixels, waves())


@pytest.mark.slow
def test_a_failed_run_keeps_both_earlier_outputs(jigsaw):
    Path("wide.png").write_bytes(saved(noise(8, 16_400)))
    for name in "order.svg", "out.webp":
        Path(name).write_text("earlier")
    jigsaw("solve wide.png --grid 1x2 --order order.svg -o out.webp", status=2)
    assert Path("order.svg").read_text() == Path("out.webp").read_text() == "earlier"
