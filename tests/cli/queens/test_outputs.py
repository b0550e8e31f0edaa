"""No command loses a file: not its input, not an earlier output, and not one that was not named."""

import pytest

POSITION = "..x.\n....\nQ...\n....\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("p.txt", POSITION, ["complete", "p.txt"]),
        ("p.txt", POSITION, ["complete", "./p.txt"]),
        ("p.svg", "2413", ["attacks", "p.svg"]),
        ("p.csv", "def f(state): return 1", ["compare", 4, "-a", "beam", "--heuristic", "p.csv:f"]),
    ],
)
def test_an_output_never_replaces_the_input(cli, tmp_path, name, text, words):
    (tmp_path / name).write_text(text)
    before = files_in(tmp_path)
    result = cli("queens", *words, "-o", name)
    assert (result.exit_code, files_in(tmp_path)) == (2, before)
    assert "which is the input" in result.stderr


@pytest.mark.parametrize(
    ("words", "name", "status"),
    [
        (["attacks", "2415"], "old.svg", 2),
        (["place", 3], "old.txt", 1),
        (["place", 10**6, "--timeout", 0], "old.npy", 3),
        (["complete", 4, "--placed", "r1c1"], "old.txt", 1),
        (["complete", 100, "--timeout", 0], "old.txt", 3),
        (["complete", 4, "--all"], "old.txt", 2),
        (["search", 8, "--timeout", 0], "old.svg", 3),
        (["compare", 8, "--timeout", 0], "old.csv", 3),
        pytest.param(["search", 8, "--max-steps", 0], "old.svg", 3, marks=pytest.mark.slow),
    ],
)
def test_a_run_without_an_answer_leaves_the_earlier_output(cli, tmp_path, words, name, status):
    (tmp_path / name).write_text("old")
    assert cli("queens", *words, "-o", name).exit_code == status
    assert files_in(tmp_path) == {name: b"old"}


@pytest.mark.parametrize("words", [["place", 4], ["complete", 4], ["compare", 4, "--runs", 1]])
def test_a_run_writes_only_the_file_that_was_named(cli, tmp_path, words):
    (tmp_path / "out.csv").write_text("old")
    assert cli("queens", *words, "-o", "out.csv").exit_code == 0
    assert files_in(tmp_path).keys() == {"out.csv"}
    assert (tmp_path / "out.csv").read_text() != "old"
