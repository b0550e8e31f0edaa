import matplotlib
import pytest
from PIL import Image
from pypdf import PdfReader

from backtrail.render import figures


def labelled(text):
    figure = figures.new_figure(2, 1)
    figure.text(0.5, 0.5, text)
    return figure


@pytest.mark.parametrize(
    ("kind", "start"), [("svg", b"<?xml"), ("png", b"\x89PNG"), ("pdf", b"%PDF")]
)
def test_the_extension_picks_the_format(tmp_path, kind, start):
    figures.save(labelled("a"), tmp_path / f"figure.{kind}")
    assert (tmp_path / f"figure.{kind}").read_bytes().startswith(start)


def test_pages_keep_their_order(tmp_path):
    figures.save_pages(map(labelled, "ab"), tmp_path / "book.pdf")
    assert [page.extract_text() for page in PdfReader(tmp_path / "book.pdf").pages] == ["a", "b"]


@pytest.mark.parametrize("letters", ["a", "abc"])
def test_a_gif_has_a_frame_for_each_figure(tmp_path, letters):
    figures.save_gif(map(labelled, letters), tmp_path / "film.gif", 100)
    with Image.open(tmp_path / "film.gif") as film:
        assert film.n_frames == len(letters)


def test_showing_without_a_screen_leaves_a_figure_that_can_be_saved():
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    figure = labelled("a")
    figures.show(figure)
    assert pyplot.get_fignums() == []
    assert figures.render(figure, "png").startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "command",
    [
        "tentaizu book --count 2 --seed 1",
        "queens search 5 --seed 1",
        "jigsaw assemble --size 3 --seed 1",
        "course trace tentaizu",
    ],
)
@pytest.mark.slow
def test_a_users_settings_neither_leak_in_nor_change(command, cli, tmp_path):
    def pages():
        assert cli(*command.split(), "-o", tmp_path / "out.pdf").exit_code in (0, 1)
        found = PdfReader(tmp_path / "out.pdf").pages
        return [(page.mediabox, page.get_contents().get_data()) for page in found]

    hers = {"savefig.bbox": "tight", "text.usetex": True, "font.size": 30, "font.family": "serif"}
    plain = pages()
    with matplotlib.rc_context(hers):
        assert pages() == plain
        assert matplotlib.rcParams["font.size"] == 30
