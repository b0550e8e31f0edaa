"""What a person does on the page, and looks at."""

import pytest
from playwright.sync_api import expect

from backtrail.web import runtime

AXE = runtime.Package(
    "npm",
    "axe-core",
    "4.14.1",
    "e6b0ce02b84d892e2e33e403485e7f3d6c29e2be6df65daf44d89ba564139745",
)

on_both = pytest.mark.parametrize("page", ["server", "site"], indirect=True)
on_site = pytest.mark.parametrize("page", ["site"], indirect=True)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def cell(page, row, column):
    """The cell on show at this place, counted from 1."""
    return page.get_by_role("gridcell", name=f"Row {row}, column {column}:")


def message(page):
    """The message that goes with the board on show."""
    return expect(page.locator(".stage").get_by_role("status"))


def side_message(page):
    """The message beside a form."""
    return expect(page.locator("aside").get_by_role("status"))


def fill(page, name, value):
    page.get_by_label(name, exact=True).and_(page.locator("input:visible")).fill(str(value))


def choose(page, name, option):
    page.get_by_role("combobox", name=name).select_option(option)


def stars(page):
    return expect(page.locator("#tentaizu-board .star"))


def title(page):
    return expect(page.locator(".stage").get_by_role("heading"))


def scrub_to_end(page):
    page.get_by_role("slider").press("End")


def expect_refusal(problems, status=400):
    """Chromium logs a 4xx answer as an error of its own."""
    assert len(problems) == 1
    assert f"status of {status}" in problems.pop()


def hold(page, route):
    """Keep each request to this route waiting. Returns a function that lets them all go."""
    if page.url != "about:blank" and not has_server(page):
        page.evaluate(HOLD_IN_WORKER, route)
        return lambda: page.evaluate("release()")
    held = []
    page.route(f"**/api/{route}?*", lambda request: held.append(request))

    def release():
        for request in held:
            request.continue_()
        page.unroute(f"**/api/{route}?*")

    return release


HOLD_IN_WORKER = """async (held) => {
    const { python } = await import("./js/backend.js");
    const [ask, released] = [python.ask, new Promise((resolve) => (window.release = resolve))];
    python.ask = async (route, ...rest) => {
        if (route === held) await released;
        return ask.call(python, route, ...rest);
    };
}"""


def has_server(page):
    return page.locator("html[data-back-end]").get_attribute("data-back-end") == "server"


def resize(page, width, height):
    page.set_viewport_size({"width": width, "height": height})


def drop(page, files):
    """Drop files, as { name: bytes }, on the page's margin."""
    transfer = page.evaluate_handle(
        """files => {
            const transfer = new DataTransfer();
            for (const [name, bytes] of files) {
                transfer.items.add(new File([new Uint8Array(bytes)], name));
            }
            return transfer;
        }""",
        [[name, [*data]] for name, data in files.items()],
    )
    page.locator("body").dispatch_event("drop", {"dataTransfer": transfer})


def assert_accessible(page):
    """axe-core finds nothing wrong with what is on show."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(runtime.contents(AXE)["axe.min.js"].decode() + "; null")
    options = {"iframes": False, "preload": False, "resultTypes": ["violations"]}
    found = page.evaluate("options => axe.run(options)", options)
    violations = [
        f"{rule['id']}: {node['target']}: {node['failureSummary']}"
        for rule in found["violations"]
        for node in rule["nodes"][:3]
    ]
    assert not violations, "\n".join(violations)
