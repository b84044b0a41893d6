import os
import shutil
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from uuid import uuid4

import pytest
from click.testing import CliRunner
from hypothesis import settings

from pyid3.apps.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("PYID3_NO_SKIPS"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def corpus():
    if "PYID3_CORPUS" not in os.environ:
        pytest.skip("set PYID3_CORPUS to compare with Weka's J48 on public data")
    return Path(os.environ["PYID3_CORPUS"]).resolve()


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """The Pascal program is compiled afresh, and not into the developer's cache."""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def own_state(tmp_path_factory, monkeypatch):
    """No test sees the marks of another, or of the developer."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.getbasetemp() / f"state-{uuid4()}"))


@pytest.fixture(scope="session")
def engines():
    """Gives the database of a dialect, which is started when it is first asked for."""
    from databases import ENGINES

    with ExitStack() as running:
        yield cache(lambda dialect: running.enter_context(ENGINES[dialect]()))


@pytest.fixture(params=["sqlite", "duckdb", "postgres", "mysql"])
def dialect(request):
    return request.param


@pytest.fixture(scope="session")
def browsers():
    """Gives the browser of a name, which is started when it is first asked for."""
    from playwright.sync_api import sync_playwright

    def launch(name):
        if name == "chromium":
            return playwright.chromium.launch(executable_path=shutil.which("chromium"))
        if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
            pytest.skip("Firefox is not installed")
        return playwright.firefox.launch(channel="moz-firefox", executable_path=program)

    with sync_playwright() as playwright:
        yield cache(launch)


@pytest.fixture
def chromium(browsers):
    return browsers("chromium")


def _tab(browser):
    """A browser tab, in which no script may fail."""
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert not errors


@pytest.fixture
def page(chromium):
    yield from _tab(chromium)


@pytest.fixture(params=["chromium", pytest.param("firefox", marks=pytest.mark.thorough)])
def any_page(browsers, request):
    yield from _tab(browsers(request.param))


@pytest.fixture
def write(tmp_path):
    """Write a scratch file, and give its path."""

    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run the command in a scratch folder, and check its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0, input=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
