"""Real headless Chromium, beside a server."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from serving import serving
from support import unavailable

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        unavailable("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, db):
    """Any script error, refused resource or request to another site fails the test."""
    problems = []
    with serving(db) as api, browser.new_context(base_url=api.url) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on(
            "request", lambda request: request.url.startswith((api.url, "file:")) or problems.append(request)
        )
        yield page
    assert problems == []
