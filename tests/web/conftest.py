import shutil
import threading

import pytest
from playwright.sync_api import sync_playwright

from crazy8_agents.web.server import bind, create_server

QUIET = ["gpu", "quic", "background-networking", "component-update", "sync"]


@pytest.fixture(autouse=True)
def hasty_reviews(monkeypatch):
    monkeypatch.setattr("crazy8_agents.analysis.review._affordable_moves", lambda player: 1000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=[f"--disable-{name}" for name in QUIET])
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A tab that fails its test by any console error, and by any request that leaves this machine."""
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    context.set_default_timeout(300_000)  # a first run compiles the agents
    page = context.new_page()
    page.faults = []
    page.on("console", lambda message: message.type == "error" and page.faults.append(message.text))
    page.on("pageerror", lambda error: page.faults.append(str(error)))
    local = ("http://127.0.0.1:", "file:", "data:")
    page.on("request", lambda request: request.url.startswith(local) or page.faults.append(request.url))
    yield page
    context.close()
    assert page.faults == []


@pytest.fixture
def serve():
    """Serves an app on a free loopback port until the test ends, and gives its address."""
    servers = []

    def start(app):
        servers.append(server := create_server(app, bind(0)))
        threading.Thread(target=server.run, daemon=True).start()
        return f"http://127.0.0.1:{server.effective_port}/"

    yield start
    for server in servers:
        server.task_dispatcher.shutdown()
        server.trigger.pull_trigger(server.close)
