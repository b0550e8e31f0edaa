import numpy as np
import pytest

from backtrail.core.budget import Budget
from backtrail.core.errors import InputError, LimitReached
from backtrail.jigsaw import read_folder, write_folder
from tests.jigsaw.samples import noise, saved, waves, zipped


def test_a_folder_skips_what_is_no_tile_and_widens_the_rest(tmp_path):
    colour, grey = noise(40, 60, 4), noise(40, 60)
    files = {
        "a.png": saved(colour),
        "b": saved(grey),
        "cut-short.png": saved(colour)[:200],
        "cover.png": saved(waves()),
        "notes.txt": b"hello",
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    (tmp_path / "old").mkdir()
    folder = read_folder(tmp_path)
    assert folder.names == ("a.png", "b")
    assert np.array_equal(folder.tiles, [colour, np.dstack([grey] * 3 + [np.full_like(grey, 255)])])
    assert list(folder.skipped) == ["cover.png", "cut-short.png", "notes.txt"]
    assert len(folder.notes) == 3
    assert read_folder(tmp_path, (96, 128)).names == ("cover.png",)


def test_a_folder_with_no_clear_tiles_is_refused(tmp_path):
    with pytest.raises(InputError, match="no pictures"):
        read_folder(tmp_path)
    for side in (3, 4):
        (tmp_path / f"{side}.png").write_bytes(saved(noise(side, side)))
    with pytest.raises(InputError, match="tiles' size"):
        read_folder(tmp_path)


def test_a_stopped_cut_leaves_no_folder(tmp_path):
    budget = Budget(on_progress=lambda progress: progress.done == 2 and budget.cancel())
    with pytest.raises(LimitReached):
        write_folder(noise(4, 3, 3, 3), tmp_path / "tiles", budget=budget)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("names", "skipped"),
    [
        ([f"tiles/{number}.png" for number in range(4)], []),
        ([f"row{row}/{column}.png" for row in range(2) for column in range(4)], []),
        (["0.png", "1.png", "2.png", "3.png", "old/0.png"], ["old/0.png"]),
    ],
)
def test_a_folder_is_read_as_its_zip_is(tmp_path, names, skipped):
    files = [(name, saved(noise(8, 8) + number)) for number, name in enumerate(names)]
    for name, data in files:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
    for folder in read_folder(tmp_path), read_folder(zipped(files)):
        assert list(folder.skipped) == skipped
        assert np.array_equal(
            folder.tiles[..., 0], [noise(8, 8) + n for n in range(len(names) - len(skipped))]
        )
