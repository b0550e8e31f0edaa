import signal
import subprocess
import sys
import time

import pytest

from backtrail import InputError, LimitReached, queens
from backtrail.core.budget import Budget
from backtrail.queens.counting.checkpoint import open_checkpoint, read_checkpoints
from backtrail.queens.counting.join import Join
from backtrail.queens.counting.split import split_of
from tests.queens.counting.known import RELEASED, SOLUTIONS, line
from tests.support import BACKTRAIL

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and locks")

pytestmark = pytest.mark.slow

N = 12
NAME = "colours-2"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "parts.txt"


@pytest.fixture
def whole(path):
    """The bytes of a finished checkpoint, which is also left at `path`."""
    queens.count(N, 1, checkpoint=path)
    return path.read_bytes()


def header(version=1, n=N, split=NAME, parts=None):
    fields = f"version={version} n={n} split={split} parts={parts or split_of(N).parts}"
    return f"backtrail-queens-count {fields}".encode()


def recorded_parts(path):
    return sorted(int(record.split()[0]) for record in path.read_bytes().splitlines()[1:])


def test_the_format_is_as_documented(whole):
    first, *records = whole.splitlines(keepends=True)
    assert first == line(header())
    assert all(record == line(record[:-10], header()) for record in records)
    assert sum(int(record.split()[1]) for record in records) == SOLUTIONS[N]


def test_recorded_parts_are_not_counted_again_and_totals_outgrow_64_bits(path, whole):
    true_count = int(whole.splitlines()[1].split()[1])
    path.write_bytes(line(header()) + line(b"0 %d" % (true_count + 2**70), header()))
    assert queens.count(N, checkpoint=path) == SOLUTIONS[N] + 2**70


def test_a_file_cut_at_any_byte_resumes(path, whole):
    for length in range(len(whole) + 1):
        path.write_bytes(whole[:length])
        assert queens.count(N, 1, checkpoint=path) == SOLUTIONS[N]
        assert path.read_bytes() == whole


def test_a_record_damaged_at_any_byte_is_redone(path, whole):
    for position in range(whole.index(b"\n") + 1, len(whole)):
        damaged = bytearray(whole)
        damaged[position] ^= 1
        path.write_bytes(damaged)
        assert queens.count(N, 1, checkpoint=path) == SOLUTIONS[N]


@pytest.mark.parametrize(
    "saved",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\xef\xbb\xbf" + data + b"\n\n",
        lambda data: data + data,
    ],
    ids=["windows", "editor", "merged"],
)
def test_a_finished_file_is_only_read(path, whole, saved):
    path.write_bytes(saved(whole))
    assert queens.count(N, checkpoint=path) == SOLUTIONS[N]
    assert path.read_bytes() == saved(whole)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (line(header(n=15)) + b"0 12", "N=15, not N=12"),
        (line(header(split="rows-1")), "another split"),
        (line(header(parts=999)), "another split"),
        (b"backtrail-queens-count version=2 whatever\n", "format version 2"),
        (header() + b" 00000000\n", "damaged"),
        (b"My thesis", "not a checkpoint"),
        (b"\nMy thesis\n", "not a checkpoint"),
        (bytes(range(256)) * 100, "not a checkpoint"),
        (line(header()) + line(b"0 1", header()) + line(b"0 2", header()) + b"1", "two different"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_does_not_fit_is_refused_and_untouched(path, content, message):
    path.write_bytes(content)
    with pytest.raises(InputError, match=message):
        queens.count(N, checkpoint=path)
    assert path.read_bytes() == content


@pytest.mark.parametrize("name", ["colours-1", "colours-2"])
@pytest.mark.parametrize("n", [8, 13, 14, 16])
def test_a_released_checkpoint_is_finished_in_its_own_split(path, n, name):
    begun = (RELEASED / name / f"{n}.txt").read_bytes()
    path.write_bytes(begun)
    assert queens.count(n, checkpoint=path) == SOLUTIONS[n]
    assert path.read_bytes().startswith(begun)
    assert recorded_parts(path) == list(range(split_of(n, name).parts))


def test_parts_of_a_large_board_hold_what_they_held_in_the_release():
    recorded = read_checkpoints(23, RELEASED / "colours-2/23.txt", Budget())
    assert len(recorded.finished) == 2
    for part, solutions in recorded.finished.items():
        assert Join(23).count_part(recorded.split, part) == solutions > 0


@pytest.mark.parametrize("name", ["colours-1", "colours-2"])
def test_a_released_checkpoint_opens_at_every_size(path, name):
    for n, first in enumerate((RELEASED / name / "headers.txt").read_bytes().splitlines(), start=1):
        path.write_bytes(first + b"\n" + line(b"0 7", first[:-9]))
        with open_checkpoint(path, n) as opened:
            assert (opened.records.split.name, opened.records.finished) == (name, {0: 7})
    assert n == 32


def test_a_place_that_cannot_hold_a_checkpoint_is_named(tmp_path):
    for place in (tmp_path, tmp_path / "no" / "folder", "-"):
        with pytest.raises(InputError, match="Cannot keep a checkpoint in"):
            queens.count(N, checkpoint=place)


@posix
def test_two_counts_cannot_share_a_file(path):
    with (
        open_checkpoint(path, N),
        pytest.raises(InputError, match="Another count is using"),
    ):
        queens.count(N, checkpoint=path)
    assert queens.count(N, checkpoint=path) == SOLUTIONS[N]


def test_parts_cut_short_by_a_cancel_are_not_recorded(path):
    budget = Budget(on_progress=lambda progress: progress.done == 5 and budget.cancel())
    with pytest.raises(LimitReached):
        queens.count(16, 4, checkpoint=path, budget=budget)
    assert len(recorded_parts(path)) == 5
    assert queens.count(16, 1, checkpoint=path) == SOLUTIONS[16]


@posix
def test_the_command_resumes_after_kill_and_ctrl_c(path):
    command = [*BACKTRAIL, "queens", "count", "18", "--workers=1", f"--checkpoint={path}"]
    for stop, status, lines in [("SIGKILL", -9, 10), ("SIGINT", 130, 30)]:
        with subprocess.Popen(
            command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        ) as process:
            while not (path.exists() and path.read_bytes().count(b"\n") > lines):
                assert process.poll() is None
                time.sleep(0.005)
            process.send_signal(getattr(signal, stop))
        assert process.returncode == status
        assert len(recorded_parts(path)) < split_of(18).parts
    assert int(subprocess.check_output(command)) == SOLUTIONS[18]
    assert recorded_parts(path) == list(range(split_of(18).parts))
