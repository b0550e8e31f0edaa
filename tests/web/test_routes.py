import base64
import io
import json
import mimetypes
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import httpx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pypdf import PdfReader

from backtrail import LimitReached
from backtrail.web.api import Route
from backtrail.web.routes.tentaizu import explain
from backtrail.web.server import ROUTES, create_app
from backtrail.web.site import STATIC
from tests.support import ROOT
from tests.tentaizu.oracles import CLASSIC, planted_board
from tests.web.serving import serving

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def api(site):
    with httpx.Client(base_url=f"{site}api/", timeout=180, trust_env=False) as client:
        yield client


def answer(api, route, **fields):
    response = api.post(route, json=fields)
    assert response.status_code == 200, response.text
    return response.json()


def pixels_of(record):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(record["png"]))))


def test_a_total_may_be_given_left_out_or_any(api):
    assert answer(api, "tentaizu/count", rows=CLASSIC)["solutions"] == "1"
    assert answer(api, "tentaizu/count", rows=CLASSIC, total=None)["solutions"] == "320"
    assert answer(api, "tentaizu/solve", rows=CLASSIC, total=40)["clash"]["uses_total"]


def test_a_bad_board_among_pasted_ones_loses_no_other(api):
    first, second = answer(api, "tentaizu/parse", text="1..\n.9.\n\n1..\n...")["readings"]
    assert "line 2, column 2" in first["error"]
    assert second["board"] == {"rows": ["1..", "..."], "total": None}


def test_a_seed_repeats_a_generated_puzzle(api):
    request = {"rows": 5, "columns": 6, "total": 7, "grade": "easy", "seed": 1}
    board = answer(api, "tentaizu/generate", **request)
    assert board == answer(api, "tentaizu/generate", **request)
    assert (len(board["rows"]), len(board["rows"][0]), board["total"]) == (5, 6, 7)
    assert board["grade"] == "easy"


def test_a_book_has_its_title_as_typed(api):
    fields = {"count": 2, "title": "Étoiles for $5 or $6", "grades": []}
    response = api.post("tentaizu/book", json=fields)
    assert "Étoiles for $5 or $6" in PdfReader(io.BytesIO(response.content)).pages[0].extract_text()


def test_every_listed_search_can_be_replayed_to_its_end(api):
    for algorithm in answer(api, "queens/algorithms")["algorithms"]:
        result = answer(api, "queens/search", state="43254", algorithm=algorithm, seed=1)
        assert result["trail"][0]["number"] == 0
        assert result["trail"][-1]["number"] == result["steps"]
        assert all(len(step["attacks"]) == step["pairs"] for step in result["trail"])


def test_a_long_search_says_that_its_replay_is_thinned(api):
    result = answer(api, "queens/search", n=14, algorithm="backtracking")
    assert len(result["trail"]) < result["steps"]
    assert "one step in" in result["text"]


def test_a_picture_comes_back_whole(api):
    sample = answer(api, "jigsaw/sample")
    cut = api.post("jigsaw/cut?tile=50x64&seed=1", content=base64.b64decode(sample["png"])).json()
    solved = api.post("jigsaw/solve", content=base64.b64decode(cut["png"])).json()
    assert solved["tile"] == [50, 64]
    assert not np.array_equal(pixels_of(cut), pixels_of(sample))
    assert np.array_equal(pixels_of(solved), pixels_of(sample))


@pytest.mark.parametrize(
    ("turns", "flip", "sentence"),
    [
        (0, False, "This is the original picture."),
        (1, False, "This is the original picture, but turned as a whole."),
        (0, True, "This is the original picture, but mirrored as a whole."),
        (2, True, "This is the original picture, but turned and mirrored as a whole."),
    ],
)
def test_the_original_settles_which_way_up_a_result_is(api, turns, flip, sentence):
    file = io.BytesIO()
    Image.fromarray(np.random.default_rng(1).integers(0, 256, (16, 24), np.uint8)).save(file, "PNG")
    pins = [[3 * r + c, r, 2 - c if flip else c, 0, int(flip)] for r, c in np.ndindex(2, 3)]
    fields = {"tile": 8, "mirrored": True, "pinned": pins, "turns": turns}
    files = dict.fromkeys(["picture", "original"], ("noise.png", file.getvalue()))
    text = api.post("jigsaw/solve", data={"fields": json.dumps(fields)}, files=files).json()["text"]
    assert text.splitlines()[0] == sentence
    assert "may be turned" not in text

    pins[0][0], pins[4][0] = pins[4][0], pins[0][0]
    swapped = api.post("jigsaw/solve", data={"fields": json.dumps(fields)}, files=files).json()
    cells = [each["cell"] for each in swapped["placements"] if each["tile"] in (0, 4)]
    assert swapped["differing"] == sorted(cells)


def test_a_large_picture_that_was_scrambled_can_be_solved(api):
    noise = np.random.default_rng(1).integers(0, 256, (3400, 3400, 3), np.uint8)
    file = io.BytesIO()
    Image.fromarray(noise).save(file, "BMP")  # 35 MB, and the page sends it twice.
    files = dict.fromkeys(["picture", "original"], ("noise.bmp", file.getvalue()))
    fields = {"tile": 1700, "rotated": False, "verdict_only": True}
    assert (
        api.post("jigsaw/solve", data={"fields": json.dumps(fields)}, files=files).json()["rows"]
        == 2
    )


def test_advice_on_the_tile_size_names_no_flag(api):
    file = io.BytesIO()
    Image.new("L", (64, 64)).save(file, "PNG")
    error = api.post("jigsaw/solve", content=file.getvalue()).json()["error"]
    assert "size" in error
    assert "--" not in error


@pytest.mark.parametrize("width", [6000, 40_000], ids=["the page's limit", "the library's too"])
def test_an_oversized_picture_is_refused_by_name(api, width):
    file = io.BytesIO()
    Image.new("1", (width, 5000)).save(file, "PNG")
    response = api.post("jigsaw/open?name=wide.png", content=file.getvalue())
    assert response.status_code == 400
    assert "wide.png is over the page's limit of 25 megapixels" in response.json()["error"]


@pytest.mark.parametrize(
    ("route", "fields", "words"),
    [
        ("tentaizu/solve", {"rows": ["1.", "."]}, "same length"),
        ("tentaizu/solve", {"rows": ["." * 51]}, "up to 50×50"),
        ("tentaizu/solve", {"rows": ["1."], "total": "many"}, "“total” must be a whole number"),
        ("tentaizu/parse", {"text": "1.9"}, "line 1, column 3"),
        ("tentaizu/generate", {"grade": "fiendish"}, "easy, medium, hard or expert"),
        ("queens/attacks", {"state": "1239"}, "9"),
        ("queens/attacks", {"n": 4, "state": "12345"}, "N=4 needs 4"),
        ("queens/attacks", {"n": 33}, "from 1 to 32"),
        ("queens/complete", {"n": 4, "placed": [[0, 0], [1, 1]]}, "attack"),
        ("queens/search", {"n": 8, "algorithm": "beam", "sideways": 1}, "for hill-climbing"),
        ("jigsaw/assemble", {"rows": 0}, "from 1 to 30"),
    ],
)
def test_bad_input_gets_a_sentence_that_names_the_cause(api, route, fields, words):
    response = api.post(route, json=fields)
    assert response.status_code == 400
    assert words in response.json()["error"]


@pytest.mark.parametrize("body", [b"{", b"[]", b"\xff", b"[" * 100_000, rb'{"text": "\ud800"}'])
def test_no_route_accepts_a_malformed_body(api, body):
    for route in ROUTES:
        assert api.post(route.path[1:], content=body).status_code == 400


def test_wrong_addresses_and_methods_get_sentences_too(api):
    for response, status in [(api.post("sudoku"), 404), (api.get("queens/attacks"), 405)]:
        assert response.status_code == status
        assert response.json()["error"].endswith(".")


SLOW = ("/tentaizu/book", "/jigsaw/sample-pieces", "/runtime")  # Even with no fields.
NAMES = "rows columns total text level grade seed n state placed blocked algorithm cooling width"
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 5) | st.floats() | st.text("12.*x ,", max_size=4),
    lambda inner: st.lists(inner, max_size=3),
)


@settings(max_examples=200)
@given(
    st.sampled_from([route.path[1:] for route in ROUTES if route.path not in SLOW]),
    st.dictionaries(st.sampled_from(NAMES.split()), VALUES),
)
def test_arbitrary_fields_are_answered_or_refused_on_purpose(api, route, fields):
    response = api.post(route, content=json.dumps(fields))
    assert response.status_code == 200 or "The server's terminal" not in response.json()["error"]
    assert response.status_code in (200, 400, 422)


def test_twenty_clients_are_served_while_one_has_a_hard_board():
    hard = planted_board(1, 50, 50, stars=0.3, hints=0.25)
    together = threading.Barrier(19)

    def explain_until_cancelled(fields, budget):
        """Real work that outlasts the other clients, however fast the machine is."""
        while True:
            explain(fields, budget)

    routes = [Route("/tentaizu/explain", explain_until_cancelled), *ROUTES]
    app = create_app([replace(route, seconds=300) for route in routes])

    def post(route, fields):
        return httpx.post(f"{site}api/{route}", json=fields, timeout=300, trust_env=False)

    def easy_client(number):
        together.wait()
        if number % 2:
            return post("queens/attacks", {"state": "43254323"}).json()["pairs"]
        return len(post("tentaizu/solve", {"rows": CLASSIC}).json()["stars"])

    with serving(app) as site, ThreadPoolExecutor(20) as pool:
        slow = pool.submit(
            post, "tentaizu/explain?job=hard", {"rows": hard.rows, "total": hard.total}
        )
        while (
            not slow.done()
            and not httpx.get(f"{site}api/progress?job=hard", trust_env=False).json()
        ):
            time.sleep(0.05)
        assert list(pool.map(easy_client, range(19))) == [10, 17] * 9 + [10]
        assert not slow.done()
        app.state.jobs.cancel_all()
        assert "cancelled" in slow.result().json()["error"]


def test_the_manual_gives_every_route():
    manual = (ROOT / "docs" / "page.md").read_text(encoding="utf-8")
    for route in ROUTES:
        assert f"`{route.path[1:]}`" in manual


def test_the_pages_files_keep_their_types_whatever_the_system_says(request):
    request.addfinalizer(mimetypes.init)  # Later tests serve files by the true table.
    files = {path.suffix: path for path in STATIC.rglob("*.*")}
    for extension in files:
        mimetypes.add_type("text/plain", extension)  # As a damaged Windows registry does.
    with serving(create_app()) as site:
        addresses = [site + path.relative_to(STATIC).as_posix() for path in files.values()]
        types = {httpx.get(each, trust_env=False).headers["Content-Type"] for each in addresses}
    expected = {"text/html", "text/javascript", "text/css", "image/svg+xml"}
    assert {each.split(";")[0] for each in types} == expected


def test_a_form_keeps_each_files_bytes_and_name():
    def echo(fields, budget):
        parts = fields.uploads
        files = {part: [[name, [*data]] for name, data in fields.files(part)] for part in parts}
        return {**fields.values, **files}

    tricky = b"\r\n--\r\n\r\n\x00\xff\n\r"
    files = [
        ("picture", ("é; a=b.png", tricky)),
        ("picture", ("Thumbs.db", b"litter")),
        ("picture", ("empty", b"")),
        ("other", ("c", b"1")),
    ]
    request = httpx.Request("POST", "/", data={"fields": '{"tile": 3}'}, files=files)
    settings = {"headers": {"Content-Type": request.headers["Content-Type"]}, "trust_env": False}
    with serving(create_app([Route("/echo", echo, takes_upload=True)])) as site:
        whole = httpx.post(f"{site}api/echo", content=request.read(), **settings)
        cut_short = httpx.post(f"{site}api/echo", content=request.read()[:-20], **settings)
    assert whole.json() == {
        "tile": 3,
        "picture": [["é; a=b.png", [*tricky]], ["empty", []]],
        "other": [["c", [*b"1"]]],
    }
    assert "not valid" in cut_short.json()["error"]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"tile": 8, "pinned": [[0, 0]]}, "“pinned” must hold"),
        ({"tile": 8, "pinned": [[99, 0, 0, 0, 0]]}, "99"),
        ({"grid": {"rows": 2, "columns": 2}}, "top"),
        ({"grid": "large"}, "“grid” must be"),
    ],
)
def test_bad_pins_and_grids_get_a_sentence(api, fields, words):
    file = io.BytesIO()
    Image.new("L", (16, 16)).save(file, "PNG")
    files = {"picture": ("flat.png", file.getvalue())}
    response = api.post("jigsaw/solve", data={"fields": json.dumps(fields)}, files=files)
    assert response.status_code == 400
    assert words in response.json()["error"]


def test_a_verdict_stands_when_the_search_for_its_clash_runs_out_of_time(api, monkeypatch):
    def too_slow(*arguments, **settings):
        raise LimitReached("No answer within the time limit.")

    monkeypatch.setattr("backtrail.tentaizu.deduction.clash.find_clash", too_slow)
    verdict = answer(api, "tentaizu/solve", rows=["4.", ".."])
    assert (verdict["status"], verdict["clash"]) == ("none", None)


def test_a_pasted_minesweeper_position_is_told_which_symbols_to_give(api):
    text = "mines: 2\n.1xxx"
    error = api.post("tentaizu/parse", json={"text": text}).json()["error"]
    assert "hidden=x,zero=." in error
    assert "“Symbols”" in error
    (reading,) = answer(api, "tentaizu/parse", text=text, symbols="hidden=x,zero=.")["readings"]
    assert reading["board"]["rows"] == ["01..."]
