"""How much JavaScript the first screen waits for, and how the rest arrives."""

import re

from playwright.sync_api import expect

from hearth.api.pages import STATIC

MAX_GZIPPED_BYTES = 150_000
DEFERRED = re.compile("/assets/deferred-")


def test_the_first_screen_needs_only_the_scripts_that_its_page_names_and_they_are_small(town, ana, ben, lab):
    named = re.findall(r'"(/assets/[^"]+\.js)"', (STATIC / "index.html").read_text())
    assert 0 < sum((STATIC / f"{path[1:]}.gz").stat().st_size for path in named) < MAX_GZIPPED_BYTES

    ana.send(lab.general, "hello")
    bens = town.open(ben, path=None)
    bens.page.route(lambda url: ".js" in url and not url.endswith(tuple(named)), lambda route: route.abort())
    bens.page.goto("/")
    bens.expect_messages(["hello"])
    bens.expect_members(ana, ben)

    bens.click("Account menu")
    expect(bens.alert).to_contain_text("didn't load")
    bens.page.unroute_all()
    bens.click("Account menu")
    expect(bens.page.get_by_role("menuitem", name="Sign out")).to_be_visible()


def test_the_rest_is_fetched_before_it_is_asked_for(town, ben, lab):
    bens = town.open(ben, path=None)
    with bens.page.expect_request_finished(lambda request: bool(DEFERRED.search(request.url))):
        bens.page.goto("/")
    bens.page.context.set_offline(True)
    bens.choose("Account menu", "Keyboard shortcuts")
    expect(bens.dialog).to_have_accessible_name("Keyboard shortcuts")
