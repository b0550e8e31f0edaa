"""The static site in Chromium: its size, its start, and its answers once it is warm.

python -m benchmarks.page
"""

import gzip
import shutil
import statistics
import tempfile
import threading
import time
from collections.abc import Iterator
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from backtrail import Budget, course
from backtrail.web.site import write_site
from benchmarks.harness import print_machine, print_table

CLASSIC = ["1....3.", ".......", ".1..0..", "...2...", ".3....3", "....1..", "...1..1"]
ASK = "async ([route, fields]) => (await import('./js/backend.js')).request(route, fields)"
REST_MILLISECONDS = 3000  # A student edits between checks, and the next guest starts meanwhile.


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments: object) -> None:
        pass


def seconds_to_answer(page: Page, route: str, **fields: object) -> float:
    started = time.perf_counter()
    page.evaluate(ASK, [route, fields])
    return time.perf_counter() - started


def timings(page: Page, address: str) -> Iterator[tuple[str, list[float]]]:
    for visit in ("first", "second"):
        page.goto("about:blank")
        started = time.perf_counter()
        page.goto(address)
        page.get_by_text("what is asked").wait_for()
        yield f"First screen, {visit} visit", [time.perf_counter() - started]
        seconds_to_answer(page, "queens/algorithms")
        yield f"Python ready, {visit} visit", [time.perf_counter() - started]

    for exercise in course.EXERCISES:
        code = (files("backtrail.answers") / f"{exercise}.py").read_text("utf-8")
        times = []
        for _ in range(4):
            page.wait_for_timeout(REST_MILLISECONDS)
            times.append(
                seconds_to_answer(page, "course/check", exercise=exercise, code=code, assignment={})
            )
        yield f"Check the model answer, {exercise}", times[1:]
    page.wait_for_timeout(REST_MILLISECONDS)
    yield "A hint", [seconds_to_answer(page, "tentaizu/hint", rows=CLASSIC) for _ in range(6)][1:]
    new = [
        seconds_to_answer(page, "tentaizu/generate", grade="hard", seed=seed) for seed in range(11)
    ]
    yield "A new hard 7×7", new[1:]


def main() -> None:
    print_machine()
    with tempfile.TemporaryDirectory() as root, sync_playwright() as playwright:
        write_site(Path(root, "class"), course.Assignment(), Budget(), model_answers=False)
        paths = filter(Path.is_file, Path(root).rglob("*"))
        size = sum(len(gzip.compress(path.read_bytes(), 6)) for path in paths)
        print(f"The whole site is {size / 1e6:.1f} MB, compressed.\n")
        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=root))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        rows = timings(browser.new_page(), f"http://127.0.0.1:{server.server_port}/class/")
        print_table(
            ["What", "Median, s", "Worst, s"],
            (
                (name, f"{statistics.median(times):.2f}", f"{max(times):.2f}")
                for name, times in rows
            ),
        )


if __name__ == "__main__":
    main()
