from contextlib import ExitStack

import httpx
import pytest
from playwright.sync_api import expect

from testbed.chromium import PATIENCE_MS, open_chromium
from tests.harness.proxy import Proxy
from tests.harness.world import unique
from tests.webui.people import Town
from tests.webui.screen import WIDE, Screen


# Playwright keeps an asyncio loop running in this thread. Closing it after each file keeps it away from async tests.
@pytest.fixture(scope="module")
def browser():
    with open_chromium() as browser:
        yield browser


@pytest.fixture
def town_of(browser):
    """Makes the Town of a Hearth. An uncaught error or a refusal by the page's security policy fails the test."""
    faults = []

    def open_screen(origin, person, path, **options):
        context = browser.new_context(base_url=origin, **{"viewport": WIDE, "locale": "en-US", **options})
        running.callback(context.close)
        context.set_default_timeout(PATIENCE_MS)
        if person:
            name, _, value = person.headers["Cookie"].partition("=")
            context.add_cookies([{"name": name, "value": value, "url": origin}])
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        if path:
            page.goto(path, wait_until="commit")
        return Screen(page)

    with httpx.HTTPTransport(verify=False) as transport, ExitStack() as running:
        yield lambda hearth: Town(hearth, transport, open_screen)
    assert not faults


@pytest.fixture
def town(hearth, town_of):
    return town_of(hearth)


@pytest.fixture
def proxy(hearth):
    with Proxy(hearth.port) as proxy:
        yield proxy


@pytest.fixture
def ana(town):
    return town.person("ana")


@pytest.fixture
def ben(town):
    return town.person("ben")


@pytest.fixture
def cyd(town):
    return town.person("cyd")


@pytest.fixture
def lab(ana, ben):
    """Ana's server, with Ben in it."""
    return ana.new_server(ben)


@pytest.fixture
def atlas(town, ana, lab):
    """An agent in the lab."""
    ana.patch(lab, allowAgents=True)
    agent = town.agent("atlas")
    agent.join(lab)
    return agent


@pytest.fixture
def showing(ben, atlas, lab):
    ben.put(lab / "view", showAgents=True)


@pytest.fixture
def anas(town, ana, lab):
    """Ana's browser, open at #general."""
    screen = town.open(ana)
    screen.expect_open("general")
    return screen


@pytest.fixture
def bens(town, ben, lab):
    screen = town.open(ben)
    screen.expect_open("general")
    return screen


@pytest.fixture
def catch_up(ana, lab):
    """`catch_up(screen)` returns once a screen that is open at the lab shows every event so far.

    A count that is checked after it is final, and not one that the page is only passing through.
    """

    def catch_up(screen):
        marker = ana.new_channel(lab, unique("marker").replace("_", "-"))
        expect(screen.button(marker.name)).to_be_visible()

    return catch_up
