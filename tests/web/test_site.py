"""Building the static site, and keeping it for use offline."""

import gzip
import hashlib
import json
import os
import shutil

import pytest
from playwright.sync_api import expect

from backtrail.web import runtime
from tests.web.driving import cell, message, press, stars
from tests.web.serving import serving_folder

pytestmark = pytest.mark.slow

VARIANT = """
exercise = "tentaizu"
variant = { rows = 5, columns = 6, stars = 4 }
names = { solve = "find_stars" }
"""


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def test_a_build_is_small_repeatable_and_replaces_only_its_own_files(
    cli, tmp_path, fetched_runtime
):
    assert cli("site", "-o", tmp_path).exit_code == 0
    first = files_in(tmp_path)
    assert sum(len(gzip.compress(data, 1)) for data in first.values()) < 15e6
    assert json.loads(first["about.json"])["exercises"]["queens"]["answer"] is None

    # Files of an older build, one of which she changed; one of hers; and one outside the folder.
    outside = tmp_path.with_name("outside.txt")
    for path in (tmp_path / "old.js", tmp_path / "index.html", tmp_path / "CNAME", outside):
        path.write_text("text")
    (tmp_path / "changed.css").write_text("hers")
    older = ["old.js", "index.html", "changed.css", "../outside.txt"]
    digests = dict.fromkeys(older, hashlib.sha256(b"text").hexdigest())
    (tmp_path / "build.json").write_text(json.dumps({"backtrail_site": digests}))
    assert cli("site", "-o", tmp_path).exit_code == 0
    assert files_in(tmp_path) == first | {"CNAME": b"text", "changed.css": b"hers"}
    assert outside.exists()

    (tmp_path / "index.html").write_text("With her school's name")
    assert "index.html is there already" in cli("site", "-o", tmp_path).stderr
    assert (tmp_path / "index.html").read_text() == "With her school's name"


@pytest.mark.parametrize("name", ["index.html", "build.json", "css"])
def test_a_file_of_her_own_is_left_alone(cli, tmp_path, fetched_runtime, name):
    (tmp_path / ".nojekyll").touch()  # The build would write the same, so that is no obstacle.
    (tmp_path / name).write_text("My course")
    result = cli("site", "-o", tmp_path)
    assert result.exit_code == 2
    assert f"{name} is there already" in result.stderr
    assert files_in(tmp_path) == {".nojekyll": b"", name: b"My course"}


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for npm is a shell script")
@pytest.mark.parametrize(
    ("npm", "words"),
    [
        (None, 'pip install ".[site]"'),
        ("echo no route to host >&2; exit 1", "npm said: no route to host"),
        ("echo other bytes > pyodide.tgz", "its hash differs"),
    ],
)
def test_a_runtime_that_cannot_be_had_is_explained(cli, tmp_path, monkeypatch, npm, words):
    monkeypatch.setattr(runtime, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr(runtime.sysconfig, "get_path", lambda name: str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    if npm:
        (tmp_path / "npm").write_text(f"#!/bin/sh\n{npm}\n")
        (tmp_path / "npm").chmod(0o755)
    result = cli("site", "-o", tmp_path / "site")
    assert result.exit_code == 2
    assert words in result.stderr
    assert not (tmp_path / "site").exists()


def test_the_site_works_offline_and_a_new_build_keeps_her_work(
    browser, cli, tmp_path, fetched_runtime
):
    folder = tmp_path / "host" / "class"
    cli("site", "-o", folder)
    with serving_folder(folder.parent) as server, browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{server.address}class/#tentaizu")
        cell(page, 1, 2).click()
        page.get_by_role("tab", name="Course").click()
        page.locator("#course-code .CodeMirror").click()
        page.keyboard.press("Control+a")
        page.keyboard.insert_text("def find_stars(puzzle):\n    return []\n")
        expect(page.get_by_role("button", name="Model answer")).to_be_hidden()
        page.evaluate("navigator.serviceWorker.ready.then(() => null)")
        page.reload()

        (tmp_path / "variant.toml").write_text(VARIANT)
        cli("site", "-o", folder, "--assignment", tmp_path / "variant.toml", "--model-answers")
        later = (folder / "about.json").stat().st_mtime + 2  # HTTP counts whole seconds.
        for path in folder.rglob("*"):
            os.utime(path, (later, later))
        page.reload()
        expect(page.get_by_text("This site has been updated")).to_be_visible()

        shutil.rmtree(folder)
        context.set_offline(True)
        press(page, "Reload")
        expect(page.locator("#course-task")).to_contain_text("5 × 6 cells hides 4 stars")
        expect(page.locator("#course-task")).to_contain_text("find_stars(puzzle)")
        caches = page.evaluate("caches.keys()")
        assert len([name for name in caches if name.startswith(server.address)]) == 1
        expect(page.get_by_role("radio", name="N-Queens")).to_have_count(0)
        expect(page.locator("#course-code")).to_contain_text("def find_stars")
        press(page, "Check")
        expect(page.locator("#course-checks .pictures table").first.locator("tr")).to_have_count(5)
        press(page, "Model answer")
        expect(page.get_by_role("dialog")).to_contain_text("Tentaizu")
        press(page, "Close")
        page.get_by_role("tab", name="Tentaizu").click()
        stars(page).to_have_count(1)
        press(page, "Hint")
        message(page).to_contain_text("Look at")
