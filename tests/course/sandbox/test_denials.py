"""What the sandbox denies, tried by harmless code on the test's own files and its own listener."""

import json
import os
import socket
import sys
import threading
import tracemalloc

import pytest

from backtrail import Budget, InputError, LimitReached, course
from backtrail.course.review.tentaizu import MAX_STEPS_EACH
from backtrail.course.sandbox.host import finished
from tests.course.review.examining import finding, reviewed, right

pytestmark = pytest.mark.slow

ANSWERS = "solve returns cells"
RIGHT = right("tentaizu_hint_by_hint_set")


def tried(line, **settings):
    """The message of a solver that does this first."""
    found = finding(
        f"import os, sys\ndef solve(p):\n    {line}\n    return []", ANSWERS, **settings
    )
    return found.message if found.status == "fail" else found.status


def test_the_teachers_files_can_be_neither_read_nor_changed(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("swordfish")
    for line in (
        f"raise ValueError(open({str(secret)!r}).read())",
        f"open('../../..' + {secret.as_posix()!r}).read()",
        f"open({str(secret)!r}, 'w').write('gone')",
        f"open({(tmp_path / 'new.txt').as_posix()!r}, 'w')",
        f"os.remove({str(secret)!r})",
        f"os.listdir({str(tmp_path)!r})",
        "open('/usr/local/lib/python315.zip', 'w')",
    ):
        message = tried(line)
        assert "swordfish" not in message
        assert "only the files that were handed in" in message or sys.platform == "win32", message
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        ("secret.txt", "swordfish")
    ]
    assert tried(f"assert open({str(secret)!r}).read() == 'swordfish'", sandbox=False) == "pass"


def test_a_classmates_file_beside_hers_is_not_hers(tmp_path):
    (tmp_path / "bob.py").write_text(RIGHT)
    for text in ("import bob\ndef solve(p): return bob.solve(p)", "exec(open('bob.py').read())"):
        (tmp_path / "ann.py").write_text(text)
        submission = course.read_submission(tmp_path / "ann.py")
        assert list(submission.files) == ["ann.py"]
        assert course.review_submission(submission, exercise="tentaizu").score == 1


def test_it_has_none_of_our_environment(monkeypatch):
    monkeypatch.setenv("TEACHERS_TOKEN", "swordfish")
    assert "none of the computer's environment" in tried("os.environ['TEACHERS_TOKEN']")
    assert "swordfish" not in tried("raise ValueError(list(os.environ.values()))")


def test_it_has_no_network():
    with socket.create_server(("127.0.0.1", 0)) as server:
        host, port = server.getsockname()
        for line in (
            f"import socket; socket.create_connection(({host!r}, {port}))",
            f"import socket; socket.socket().connect(({host!r}, {port}))",
            f"import urllib.request as web; web.urlopen('http://{host}:{port}/')",
        ):
            assert "has no network" in tried(line)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    "line",
    ["os.fork()", f"os.kill({os.getpid()}, 0)", "import subprocess; subprocess.run('true')"],
    ids=["fork", "signal", "subprocess"],
)
def test_it_has_no_other_processes(line):
    assert "no threads, signals or other processes" in tried(line)


def test_backtrail_is_nowhere_to_be_found():
    walk = "[n for top in ('/usr', '/home') for _, _, names in os.walk(top) for n in names]"
    assert tried(f"assert 'tentaizu.py' in {walk} and 'boards.py' not in {walk}") == "pass"
    assert "Backtrail itself" in tried("import importlib; importlib.import_module('backtrail')")


def test_her_own_folder_works_as_a_real_one_and_the_next_student_sees_none_of_it():
    line = (
        "import pathlib, shutil, tempfile; assert not os.path.exists('out'); os.mkdir('out'); "
        "print(1, file=open('out/a', 'w')); print(2, file=open('out/a', 'a')); "
        "os.rename('out/a', 'out/b'); assert pathlib.Path('out/b').read_text() == '1\\n2\\n'; "
        "assert os.listdir('out') == ['b']; shutil.copyfile('out/b', tempfile.mktemp()); "
        "os.remove('out/b'); assert os.listdir('out') == []"
    )
    assert [tried(line), tried(line)] == ["pass", "pass"]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("while True: pass", "No answer after 0.2 s"),
        ("sum(iter(int, 1))", "past its time limit"),
        ("import time; all(iter(time.time, 0))", "past its time limit"),
        ("bytearray(2**30)", "out of memory"),
        ("open('big', 'wb').truncate(2**30)", "No space left"),
        ("[open(f'/tmp/{n}', 'w') for n in range(300)]", "No file descriptors"),
        (
            "fd, name = os.open('.', os.O_RDONLY), 'x' * 200\n    for _ in range(9): "
            "os.mkdir(name, dir_fd=fd); fd = os.open(name, os.O_RDONLY, dir_fd=fd)",
            "too long",
        ),
        ("os._exit(0)", "ended Python itself"),
        ("os.write(4, b'junk')", "broke its link"),
    ],
)
def test_it_is_held_to_its_limits(line, said):
    threads = threading.active_count()
    assert said in tried(line, seconds=0.2 if "time" in said or "answer" in said else 5)
    assert threading.active_count() <= threads


def test_waiting_costs_no_time_and_raw_output_garbles_nothing():
    assert tried("import time; time.sleep(3600); os.write(1, b'junk')") == "pass"


def test_a_check_that_kills_the_guest_costs_only_itself():
    dies = "''.join(p[0] + p[1]) == '1....3........' and __import__('os')._exit(1)"
    review = reviewed(f"{RIGHT}\ndef solve(p): return {dies} or Solve(p)")
    assert [check.name for check in review.checks if check.status != "pass"] == [
        "the example board"
    ]


def test_a_cancelled_review_ends_its_guest():
    budget, threads = Budget(), threading.active_count()
    course.prepare_sandbox()
    (timer := threading.Timer(0.3, budget.cancel)).start()
    with pytest.raises(LimitReached):
        tried("sum(iter(int, 1))", seconds=600, budget=budget)
    timer.join()
    assert threading.active_count() <= threads


def test_where_there_is_no_sandbox_nothing_is_run(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "wasmtime", None)
    monkeypatch.delitem(sys.modules, "backtrail.course.sandbox.wasm", raising=False)
    monkeypatch.delattr("backtrail.course.sandbox.wasm", raising=False)
    with pytest.raises(InputError, match=r"no sandbox on this computer.*wasmtime") as caught:
        tried(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert caught.value.option == "no-sandbox" and not list(tmp_path.iterdir())


class Impostor:
    """A guest that has been taken over, and gives one result to whatever it is asked about."""

    def __init__(self, results):
        self.results, self.requests = results, []

    async def start(self):
        return self

    async def exchange(self, request, seconds):
        self.requests.append(request)
        results = {"open_files": None, "load": [True, [], [], 0]} | self.results
        return json.dumps([results.get(json.loads(request)[1]), None, ["\x1b[2J" * 200] * 40])

    def close(self):
        pass


@pytest.mark.parametrize("exercise", course.EXERCISES)
@pytest.mark.parametrize(
    "result", [None, True, "pass", [], [[]], {"score": 20}, [[None] * 7], float("nan")]
)
def test_a_guest_that_says_anything_at_all_earns_nothing(exercise, result):
    operations = "solve watch talk ask describe takes_size new_pieces new_puzzle run_test_code"
    guest = Impostor(dict.fromkeys(operations.split(), result))
    submission = course.Submission({"a.py": b"pass"}, "a.py")
    review = finished(course.review_on(guest.start, submission, exercise=exercise))
    assert review.score == 1
    assert "\x1b" not in "".join(review.notes) and len(str(review)) < 5000


def test_all_of_a_guests_replies_together_are_bounded():
    guest = Impostor({"solve": [[None, [[0, 0]], "x" * 5_000_000, False, 0, 0, 0]]})
    submission = course.Submission({"a.py": b"def solve(p): ..."}, "a.py")
    review = finished(course.review_on(guest.start, submission))
    assert "broke its link" in str(review)
    assert sum('"solve", [' in request for request in guest.requests) <= 5


def test_a_reply_of_very_many_small_values_is_not_parsed():
    class Flood(Impostor):
        async def exchange(self, request, seconds):
            return reply

    reply, submission = f"[{'[],' * 5_000_000}0]", course.Submission({"a.py": b"pass"}, "a.py")
    tracemalloc.start()
    review = finished(course.review_on(Flood({}).start, submission, exercise="queens"))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert "broke its link" in str(review) and peak < len(reply)


def test_explaining_ends_after_one_calls_time_and_the_failures_stand():
    solved, loaded = [None, [[0, 0]], "", False, 0, 0, 0], [True, [], [], 2.0]
    guest = Impostor({"solve": [solved], "load": loaded, "find_clues": [[], 0]})
    submission = course.Submission({"a.py": b"def solve(p): ..."}, "a.py")
    review = finished(course.review_on(guest.start, submission, seconds=5))
    assert [check.status for check in review.checks[2:4]] == ["fail", "fail"]
    probes = [each for each in guest.requests if f", {MAX_STEPS_EACH}]" in each]
    assert len(probes) == 3  # Each load claims 2 of the 5 seconds.


def test_a_guest_that_claims_to_be_slow_is_spared_no_board():
    guest = Impostor({"solve": [[None, [[0, 0]], "", False, 1e9, 0, 0]]})
    submission = course.Submission({"a.py": b"def solve(p): ..."}, "a.py")
    review = finished(course.review_on(guest.start, submission))
    assert not review.slow and review.score == 2
