import pytest

from tests.voice_agent.serving.browser.caller import Caller, chromium


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("browser"), "How much are closing costs?") as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Opens the page. Whatever the test does, the page must raise no error and ask no other host."""
    callers = []

    def open_page(url, **options):
        callers.append(Caller(browser, url, **options))
        return callers[-1]

    yield open_page
    for caller in callers:
        caller.leave()
    for caller in callers:
        assert caller.errors == []
        assert [url for url in caller.requests if not url.startswith("http://127.0.0.1:")] == []
