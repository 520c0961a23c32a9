"""Open a page in a real browser."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@contextmanager
def opened(path):
    """Fails if the page raises an error, or asks for any other file."""
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("Chromium is not installed")
    trouble = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program, args=QUIET).new_page()
        page.on("pageerror", trouble.append)
        page.on(
            "request", lambda request: request.url == path.as_uri() or trouble.append(request.url)
        )
        page.goto(path.as_uri())
        yield page
    assert trouble == []
