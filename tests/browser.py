"""A real Chromium for tests. A test module takes it with `from tests.browser import chromium, page, visitor`."""

import contextlib
import os
import re
import shutil
from urllib.parse import urlsplit

import pytest

PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
FLAGS = ("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update")
_OUTSIDE = re.compile(r"^(?!(file|data|blob|about):|http://(127\.0\.0\.1|localhost):\d+/)")


def find_chromium():
    return os.environ.get("HEXDIVE_CHROMIUM") or next(filter(None, map(shutil.which, PROGRAMS)), None)


@contextlib.contextmanager
def launched():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS)
        try:
            yield browser
        finally:
            browser.close()


class Visitor:
    """Opens pages, and notes their script errors, console errors and requests that would leave this machine."""

    def __init__(self, browser):
        self._browser, self._contexts, self._faults, self._tolerated = browser, [], [], []

    def page(self, **settings):
        """A page with a profile of its own. `settings` go to Playwright's `new_context`."""
        context = self._browser.new_context(**{"viewport": {"width": 1280, "height": 800}, **settings})
        self._contexts.append(context)
        context.route(_OUTSIDE, self._refuse)
        context.on("weberror", lambda error: self._faults.append(f"script error: {error.error}"))
        context.on("console", self._note)
        return context.new_page()

    def tolerate(self, pattern):
        """Let faults that match this regular expression pass, in a test that causes them on purpose."""
        self._tolerated.append(pattern)

    def close(self):
        """Close every page, and return the faults."""
        for context in self._contexts:
            context.close()
        return [fault for fault in self._faults if not any(re.search(pattern, fault) for pattern in self._tolerated)]

    def _note(self, message):
        if message.type == "error":
            self._faults.append(f"console error: {message.text} ({urlsplit(message.location['url']).path})")

    def _refuse(self, route):
        self._faults.append(f"outside request: {route.request.url}")
        route.abort()


# Not for the whole session: Playwright holds this thread's event loop, which Dask's tests need too.
@pytest.fixture(scope="module")
def chromium():
    if not find_chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium on PATH, and HEXDIVE_CHROMIUM is not set")
    with launched() as browser:
        yield browser


@pytest.fixture
def visitor(chromium):
    visitor = Visitor(chromium)
    yield visitor
    faults = visitor.close()
    assert not faults, "\n".join(faults)


@pytest.fixture
def page(visitor):
    return visitor.page()
