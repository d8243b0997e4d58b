"""A real Chromium. A page that asks for anything from the network, or logs an error, fails."""

import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    executable = shutil.which("chromium")
    if executable is None:
        pytest.skip("needs `chromium` on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=executable, args=["--enable-unsafe-swiftshader"]
        )


@pytest.fixture
def open_page(browser):
    """Open a file and return its playwright page."""
    context = browser.new_context(viewport={"width": 1400, "height": 900}, offline=True)
    context.set_default_timeout(300_000)  # A busy machine is slow, not wrong.
    faults = []

    def open_(path, width=1400):
        page, address = context.new_page(), path.resolve().as_uri()
        local = (address, "data:", "blob:")
        page.on("request", lambda r: r.url.startswith(local) or faults.append(r.url))
        page.on("console", lambda m: m.type != "error" or faults.append(m.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.set_viewport_size({"width": width, "height": 900})
        page.goto(address)
        return page

    yield open_
    context.close()
    assert faults == []


@pytest.fixture
def draw_all():
    """Scroll to each figure under a page or locator, wait until it is drawn, and count them."""

    def draw(root):
        plots = root.locator(".plot").all()
        for plot in plots:
            plot.evaluate("plot => plot.scrollIntoView()")
            plot.and_(plot.page.locator(".drawn")).wait_for()
        return len(plots)

    return draw


@pytest.fixture
def on_paper():
    """Lay a page out as for A4, check that all of it is drawn and fits, and count its figures."""

    def lay_out(page):
        drawn = page.evaluate(
            """() => {
                dispatchEvent(new Event("beforeprint"));
                const plots = [...document.querySelectorAll(".plot, .js-plotly-plot")];
                return plots.map(plot => plot.querySelector(".trace, .hm, canvas") !== null);
            }"""
        )
        assert all(drawn)
        page.emulate_media(media="print")
        page.set_viewport_size({"width": 718, "height": 1000})
        edges = page.locator("table, .main-svg").evaluate_all(
            "parts => parts.map(part => part.getBoundingClientRect().right)"
        )
        assert max(edges) <= 719
        return len(drawn)

    return lay_out
