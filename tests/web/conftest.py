import asyncio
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
KEEPER = "icon.svg"  # A page of the site that runs nothing.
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
def static_server(fetched_runtime, tmp_path_factory):
    """A plain static server. The address of a built site, in a sub-folder, is its `site`."""
    root = tmp_path_factory.mktemp("host")
    write_site(root / "class" / "week 3", course.Assignment(), Budget(), model_answers=False)
    (root / "favicon.ico").touch()
    with serving_folder(root) as server:
        server.site = f"{server.address}class/week%203/"
        yield server


@pytest.fixture(scope="session")
def chromium():
    """One browser for the whole run, and the event loop that Playwright drives it with."""
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        if os.environ.get("BACKTRAIL_NEEDS_BROWSER"):
            pytest.fail("Chromium is not on PATH, and the page's tests may not be skipped here.")
        pytest.skip("needs Chromium on PATH")
    expect.set_options(timeout=90_000)  # A first request may wait for a compile.
    quiet = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
    # In one process, all the workers of a window share one compiled Pyodide.
    cheap = ["--disable-gpu", "--disable-site-isolation-trials", "--renderer-process-limit=1"]
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program, args=[*quiet, *cheap])
        loop = asyncio.get_running_loop()
        yield launched, loop
        asyncio._set_running_loop(loop)


@pytest.fixture
def browser(chromium):
    """Playwright leaves its loop marked as running, which would break `asyncio.run` elsewhere."""
    launched, loop = chromium
    asyncio._set_running_loop(loop)
    yield launched
    asyncio._set_running_loop(None)


@pytest.fixture
def problems():
    """The console errors so far. A test that provokes one takes it out; any other fails it."""
    found = []
    yield found
    assert found == []


@pytest.fixture
def page(browser, site, problems, request):
    """An empty page. A window costs a second to open, so the tests share one.

    An indirect parameter is "site" for the static back end, or the settings of a window of its own.
    """
    choice = getattr(request, "param", "server")
    if choice == "site":
        site = request.getfixturevalue("static_server").site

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
    if page is None:
        settings = {"viewport": VIEWPORT, **({} if is_shared else choice)}
        page = browser.new_context(base_url=site, **settings).new_page()
        page.set_default_timeout(90_000)
        if choice == "site":
            _keep_pyodide_compiled(page.context)
    if is_shared:
        WINDOWS[site] = page
    page.bring_to_front()  # One behind another gets a frame a second, and a click waits for two.
    for event, watch in watchers.items():
        page.context.on(event, watch)
    yield page
    for event, watch in watchers.items():
        page.context.remove_listener(event, watch)
    if is_shared:
        _empty(page)
    else:
        page.context.close()


def _keep_pyodide_compiled(context):
    """Chromium keeps compiled WebAssembly while any page holds it. That halves each later start."""
    keeper = context.new_page()
    keeper.goto(KEEPER)
    keeper.evaluate(
        """async () => {
            const response = await fetch("runtime/pyodide.asm.wasm");
            window.kept = await WebAssembly.compile(await response.arrayBuffer());
        }"""
    )


def _empty(page):
    for other in page.context.pages[1:]:
        if not other.url.endswith(KEEPER):
            other.close()
    if page.url != "about:blank":
        page.evaluate("localStorage.clear(), sessionStorage.clear()")
        page.evaluate("void indexedDB.deleteDatabase('backtrail')")
        page.goto("about:blank")
    page.context.set_offline(False)
    page.unroute_all(behavior="ignoreErrors")
    page.emulate_media(color_scheme="light")
    page.set_viewport_size(VIEWPORT)
