import shutil

import pytest

from backtrail import Budget, InputError, LimitReached, queens
from backtrail.queens.counting.checkpoint import read_checkpoints
from backtrail.queens.counting.split import split_of
from tests.queens.counting.known import DISTINCT, RELEASED, SOLUTIONS, line

pytestmark = pytest.mark.slow

N = 13


def count_shards(folder, numbers, of):
    paths = [folder / f"{number}-of-{of}.txt" for number in numbers]
    for number, path in zip(numbers, paths, strict=True):
        queens.count_shard(N, number, of, path, workers=1)
    return paths


def test_shards_share_out_the_parts_and_merge_to_the_total(tmp_path):
    parts = [queens.count_shard(N, i, 3, tmp_path / f"{i}.txt") for i in (1, 2, 3)]
    assert sorted(part for some in parts for part in some) == list(range(split_of(N).parts))
    (tmp_path / "slurm-1.out").write_text("A log, which is no checkpoint")
    assert queens.merge_shards(N, tmp_path) == SOLUTIONS[N]
    twice = 2 * list(tmp_path.glob("*.txt"))
    assert queens.merge_shards(N, twice, distinct=True) == DISTINCT[N]


def test_missing_and_unfinished_shards_are_named(tmp_path):
    count_shards(tmp_path, [1, 3, 8], 9)
    budget = Budget(on_progress=lambda progress: progress.done == 2 and budget.cancel())
    with pytest.raises(LimitReached):
        queens.count_shard(N, 7, 9, tmp_path / "7-of-9.txt", budget=budget)
    (tmp_path / "killed at once").touch()
    message = "shards 2, 4-6 and 9 of 9 are missing, and shard 7/9 is unfinished"
    with pytest.raises(InputError, match=message):
        queens.merge_shards(N, list(tmp_path.iterdir()))
    count_shards(tmp_path, [2, 4, 5, 6, 7, 9], 9)
    assert queens.merge_shards(N, tmp_path) == SOLUTIONS[N]


def test_released_shards_are_resumed_and_merged(tmp_path):
    shutil.copytree(RELEASED / "colours-2/shards", tmp_path, dirs_exist_ok=True)
    with pytest.raises(InputError, match="shard 3/3 is missing, and shard 2/3 is unfinished"):
        queens.merge_shards(16, tmp_path)
    for number in (1, 2, 3):
        queens.count_shard(16, number, 3, tmp_path / f"{number}.txt")
    assert queens.merge_shards(16, tmp_path) == SOLUTIONS[16]


@pytest.mark.parametrize("name", ["colours-1", "colours-2"])
def test_a_new_shard_is_cut_like_the_others_in_its_folder(name, tmp_path):
    header = (RELEASED / name / "headers.txt").read_bytes().splitlines()[27]
    (tmp_path / "1.txt").write_bytes(header + b"\n" + line(b"shard 1/9", header[:-9]))
    (tmp_path / "notes.txt").write_text("No checkpoint")
    with pytest.raises(LimitReached):
        queens.count_shard(28, 2, 9, tmp_path / "2.txt", budget=Budget(0))
    assert (tmp_path / "2.txt").read_bytes().startswith(header)


def test_shards_of_different_sizes_merge(tmp_path):
    paths = count_shards(tmp_path, [1], 2) + count_shards(tmp_path, [2, 4], 4)
    assert queens.merge_shards(N, paths) == SOLUTIONS[N]


@pytest.mark.parametrize("stray", ["0", "z"])
def test_a_stray_shard_of_another_size_does_not_mislead(stray, tmp_path):
    count_shards(tmp_path, [1, 2], 3)
    queens.count_shard(N, 1, 4, tmp_path / stray)
    with pytest.raises(InputError, match=r"shard 3/3 is missing. These are shards of 3 and 4"):
        queens.merge_shards(N, tmp_path)


def test_an_altered_count_is_named_until_it_is_redone(tmp_path):
    first, _ = count_shards(tmp_path, [1, 2], 2)
    first.write_bytes(first.read_bytes().replace(b"\n2 ", b"\n2 1"))
    message = "is missing: shard 1/2 is unfinished. The record of part 2 fails its checksum"
    with pytest.raises(InputError, match=message):
        queens.merge_shards(N, tmp_path)
    count_shards(tmp_path, [1], 2)
    assert read_checkpoints(N, tmp_path, Budget()).damaged() == []
    assert queens.merge_shards(N, tmp_path) == SOLUTIONS[N]


def test_there_may_be_more_shards_than_parts(tmp_path):
    for number in range(1, 6):
        queens.count_shard(6, number, 1000, tmp_path / str(number))
    assert queens.merge_shards(6, tmp_path) == SOLUTIONS[6]


def test_a_plain_count_takes_over_from_joined_shards_and_says_so(tmp_path):
    joined, heard = tmp_path / "joined", []
    joined.write_bytes(b"".join(path.read_bytes() for path in count_shards(tmp_path, [1, 3], 3)))
    assert queens.count(N, checkpoint=joined, on_notice=heard.append) == SOLUTIONS[N]
    assert "shard 2/3 is missing" in heard[0]


def test_a_shard_saved_by_an_editor_merges(tmp_path):
    first, second = count_shards(tmp_path, [1, 2], 2)
    first.write_bytes(b"\xef\xbb\xbf" + first.read_bytes().replace(b"\n", b"\r\n").rstrip())
    assert queens.merge_shards(N, [first, second]) == SOLUTIONS[N]


def test_another_shards_file_is_refused_and_untouched(tmp_path):
    [path] = count_shards(tmp_path, [1], 2)
    before = path.read_bytes()
    with pytest.raises(InputError, match="of shard 1/2, not 2/2"):
        queens.count_shard(N, 2, 2, path)
    assert path.read_bytes() == before


def test_files_that_do_not_belong_together_are_named(tmp_path):
    [path] = count_shards(tmp_path, [1], 1)
    header = path.read_bytes().splitlines()[0]
    (tmp_path / "wrong").write_bytes(header + b"\n" + line(b"0 1", header[:-9]))
    (tmp_path / "empty").mkdir()
    for other, message in [
        (tmp_path / "wrong", "two different counts for part 0"),
        (RELEASED / "colours-1/13.txt", "is cut as colours-1"),
        (RELEASED / "colours-1/14.txt", "N=14, not N=13"),
        (tmp_path / "absent", "Cannot read"),
        (tmp_path / "empty", "holds no checkpoint"),
        (__file__, "not a checkpoint"),
        (7, "name of a file"),
    ]:
        with pytest.raises(InputError, match=message):
            queens.merge_shards(N, [path, other])


@pytest.mark.parametrize(
    ("shard", "shards", "message"),
    [
        (0, 4, "from 1 to 4"),
        (5, 4, "from 1 to 4"),
        (1, 0, "from 1 to 1,000,000"),
        (1.0, 2, "whole"),
    ],
)
def test_bad_shards_are_named(shard, shards, message, tmp_path):
    with pytest.raises(InputError, match=message):
        queens.count_shard(N, shard, shards, tmp_path / "parts")
    assert not list(tmp_path.iterdir())
