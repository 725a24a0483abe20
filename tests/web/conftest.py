import gc

import pytest
from argon2 import PasswordHasher, profiles
from playwright.sync_api import sync_playwright

from campaign.services.accounts import passwords
from tests.support import program
from tests.web.harness import Site, Visits

# Otherwise each new context loads hidden pages of the address bar, and paints through a software GPU.
LIGHTER_CHROMIUM = [
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,"
    # This list replaces Playwright's own, which also keeps Chromium from asking for things by itself.
    "RenderDocument,PaintHolding,MediaRouter,Translate,OptimizationHints,NetworkTimeServiceQuerying,PreconnectToSearch",
    "--force-prefers-reduced-motion",
]


@pytest.fixture(scope="module", autouse=True)
def _cheap_hashing():
    """The tests of the account services use the real cost."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(passwords, "_HASHER", PasswordHasher.from_parameters(profiles.CHEAPEST))
        passwords._decoy.cache_clear()
        yield
    passwords._decoy.cache_clear()


@pytest.fixture(scope="module", autouse=True)
def _rare_collections():
    """Thousands of requests would otherwise make the garbage collector walk every imported module again and again."""
    usual = gc.get_threshold()
    gc.set_threshold(50_000)
    yield
    gc.set_threshold(*usual)


@pytest.fixture
def site(sqlite_url):
    """An empty installation on SQLite."""
    made = Site(sqlite_url)
    yield made
    made.close()


@pytest.fixture
def each_site(database_url):
    """An empty installation on each kind of database."""
    made = Site(database_url)
    yield made
    made.close()


@pytest.fixture(scope="module")
def chromium():
    # Per module, since Playwright keeps an event loop running in the test's thread.
    path = program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=LIGHTER_CHROMIUM)
        yield browser
        browser.close()


@pytest.fixture
def visit(chromium, site):
    """`visit(name, path)` opens a page as that person. Any script error or policy violation fails the test."""
    visits = Visits(chromium, site)
    yield visits
    visits.close()
    assert not visits.faults
