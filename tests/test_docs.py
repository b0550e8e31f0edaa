"""The manual's examples run, its links lead somewhere, and the notebook draws its pictures."""

import doctest
import json
import re
import shlex
import shutil

import pytest

from backtrail.cli.main import backtrail
from tests.support import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def pages_with(language):
    return [
        pytest.param(page, id=page.relative_to(ROOT).as_posix())
        for page in PAGES
        if blocks(page, language)
    ]


@pytest.fixture(autouse=True)
def in_a_copy_of_the_checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples", copy_function=shutil.copy)
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("page", pages_with("pycon"))
def test_python_examples_give_what_is_shown(page):
    examples = doctest.DocTestParser().get_doctest(
        "\n".join(blocks(page, "pycon")), {}, page.name, str(page), 0
    )
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert attempted and not failed


@pytest.mark.slow
@pytest.mark.parametrize("page", pages_with("console"))
def test_commands_print_what_is_shown(page, cli):
    """`...` stands for any text. Where no output is shown, the command must succeed."""
    for example in re.split(r"(?m)^\$ ", "".join(blocks(page, "console")))[1:]:
        command, _, shown = example.partition("\n")
        words = shlex.split(command, comments=True)
        result = cli(*words[words.index("backtrail") + 1 :])
        if shown:
            same = doctest.OutputChecker().check_output(shown, result.output, doctest.ELLIPSIS)
            assert same, f"{command} printed:\n{result.output}"
        else:
            assert result.exit_code == 0, f"{command} printed:\n{result.output}"


def test_links_lead_to_files_and_headings():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name} links to {path}"
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
                anchors = [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
                assert anchor in anchors, f"{page.name} links to {path}#{anchor}"


def test_the_reference_lists_every_command():
    page = (ROOT / "docs" / "reference.md").read_text("utf-8")
    for group in ("tentaizu", "queens", "jigsaw", "course"):
        for name in backtrail.commands[group].list_commands(None):
            assert f"| `{group} {name}" in page


def test_the_notebook_can_be_read_without_running_it():
    cells = json.loads((ROOT / "examples" / "tour.ipynb").read_text("utf-8"))["cells"]
    drawing = [cell for cell in cells if "draws" in cell["metadata"].get("tags", ())]
    assert drawing and all(cell["outputs"] for cell in drawing)


@pytest.mark.slow
def test_the_notebook_runs_and_draws_each_picture_once():
    import nbformat
    from nbclient import NotebookClient

    notebook = nbformat.read(ROOT / "examples" / "tour.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300).execute()
    for cell in notebook.cells:
        if cell.cell_type == "code":
            kinds = [set(output.get("data", ())) for output in cell.outputs]
            pictures = sum(bool(kind & {"image/png", "image/svg+xml"}) for kind in kinds)
            assert pictures == ("draws" in cell.metadata.get("tags", ())), cell.source
