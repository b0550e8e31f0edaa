import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from starlette.datastructures import MutableHeaders

from backtrail import Budget, course
from backtrail.web import runtime
from backtrail.web.server import create_app
from backtrail.web.site import write_site
from tests.web.serving import serving, serving_folder

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
VIEWPORT = {"width": 1200, "height": 700}
WINDOWS = {}  # The shared window for each address.


def _with_files_cached(app):
    """Spares the browser from asking after each of the page's files again in every test."""

    async def serve(scope, receive, send):
        async def send_for_keeps(message):
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Cache-Control"] = "max-age=3600"
            await send(message)

        is_file = scope["path"].endswith((".js", ".css", ".svg"))
        await app(scope, receive, send_for_keeps if is_file else send)

    return serve


@pytest.fixture(scope="session")
def site():
    """The address of a real server."""
    app = create_app()
    app.add_middleware(_with_files_cached)
    with serving(app) as address:
        yield address


@pytest.fixture(scope="session")
def fetched_runtime():
    """Python for the browser. It comes from the network once, and then from the user's cache."""
    if not runtime.is_fetched() and not os.environ.get("BACKTRAIL_FULL_TESTS"):
        pytest.skip("needs Python for the browser: run `backtrail site` once")
    runtime.fetch(Budget())


@pytest.fixture(scope="session")
def static_site(fetched_runtime, tmp_path_factory):
    """The address of a built site, in a sub-folder of a plain static server."""
    root = tmp_path_factory.mktemp("host")
    write_site(root / "class" / "week 3", course.Assignment(), Budget(), model_answers=False)
    with serving_folder(root) as server:
        yield f"{server.address}class/week%203/"


# Playwright keeps an event loop on this thread, so it ends with the module that needs it.
@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        if os.environ.get("BACKTRAIL_NEEDS_BROWSER"):
            pytest.fail("Chromium is not on PATH, and the page's tests may not be skipped here.")
        pytest.skip("needs Chromium on PATH")
    expect.set_options(timeout=90_000)  # A first request may wait for a compile.
    quiet = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
    # A test is over long before WebAssembly's optimising compiler has paid for itself.
    cheap = ["--disable-gpu", "--js-flags=--no-wasm-tier-up --no-wasm-dynamic-tiering"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*quiet, *cheap])


@pytest.fixture
def problems():
    """The console errors so far. A test that provokes one takes it out; any other fails it."""
    found = []
    yield found
    assert found == []


@pytest.fixture
def page(browser, site, problems, request):
    """An empty page. A window costs a second to open, so the tests of a module share one.

    An indirect parameter is "site" for the static back end, or the settings of a window of its own.
    """
    choice = getattr(request, "param", "server")
    if choice == "site":
        site = request.getfixturevalue("static_site")

    def watch_console(message):
        if message.type == "error":
            problems.append(message.text)

    def watch_request(request):
        if not request.url.startswith((site, "blob:", "data:")):
            problems.append(f"fetched from elsewhere: {request.url}")

    def watch_error(error):
        problems.append(str(error.error))

    watchers = {"console": watch_console, "request": watch_request, "weberror": watch_error}
    is_shared = isinstance(choice, str)
    page = WINDOWS.get(site) if is_shared else None
    if page is None or page.context not in browser.contexts:
        settings = {"viewport": VIEWPORT, **({} if is_shared else choice)}
        page = browser.new_context(base_url=site, **settings).new_page()
        page.set_default_timeout(90_000)
    if is_shared:
        WINDOWS[site] = page
    for event, watch in watchers.items():
        page.context.on(event, watch)
    yield page
    for event, watch in watchers.items():
        page.context.remove_listener(event, watch)
    if is_shared:
        _empty(page)
    else:
        page.context.close()


def _empty(page):
    for other in page.context.pages[1:]:
        other.close()
    if page.url != "about:blank":
        page.evaluate("localStorage.clear(), sessionStorage.clear()")
        page.goto("about:blank")
    page.context.set_offline(False)
    page.unroute_all(behavior="ignoreErrors")
    page.emulate_media(color_scheme="light")
    page.set_viewport_size(VIEWPORT)
