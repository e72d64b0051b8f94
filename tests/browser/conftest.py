"""A real server and a real Chromium. Without Chromium these tests skip, except in CI."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.driving import launch_chromium, serve

expect.set_options(timeout=60_000)  # a first visit may have kernels to compile


@pytest.fixture(scope="session")
def browser():
    if not (shutil.which("chromium") or os.environ.get("CI")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture(scope="session")
def server(browser):
    """The address of a dashboard that all browser tests share."""
    with serve() as running:
        yield running.url


@pytest.fixture
def page(browser):
    """A new viewer. A test fails if its page asked any other host for anything, or showed an exception."""
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    page, requested = context.new_page(), []
    page.on("request", lambda request: requested.append(request.url))
    yield page
    exceptions = page.get_by_test_id("stException").count()
    context.close()
    assert [url for url in requested if not url.startswith(("http://127.0.0.1:", "blob:", "data:", "file:"))] == []
    assert exceptions == 0
