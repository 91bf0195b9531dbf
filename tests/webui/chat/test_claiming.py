import pytest
from playwright.sync_api import expect

from testbed.exports import discord_user
from testbed.things import only
from tests.harness.world import PASSWORD
from tests.importing.operator import Operator
from tests.webui.chat.test_getting_in import link_for
from tests.webui.people import Person

MIRA = discord_user("mira", "Mira K")


@pytest.fixture
def operator(hearth, tmp_path):
    return Operator(hearth, tmp_path)


@pytest.fixture
def link(town, operator, ana):
    report = operator.discord(ana, operator.file(10, "general", [operator.said(MIRA, "from long ago")]))
    return link_for(Person(town, {}, only(ana.get(f"/servers/{report.server_id}/members"), displayName="Mira K")))


def test_a_link_claims_an_account_and_a_top_up_shows_in_an_open_tab(town, operator, ana, link):
    screen = town.open(path=link)
    expect(screen.page.get_by_text("Mira K")).to_be_visible()
    screen.submit("Claim account", {"New password": "short"})
    expect(screen.alert).to_contain_text("at least 8 characters")
    screen.submit("Claim account", {"New password": PASSWORD})
    screen.expect_messages(["from long ago"])

    screen.say("live")
    screen.expect_messages(["from long ago", "live"])
    operator.discord(ana, operator.file(10, "general", [operator.said(MIRA, "topped up")]))
    screen.expect_messages(["from long ago", "topped up", "live"])
    screen.page.goto(link)
    expect(screen.alert).to_contain_text("ask the operator for a new one")


def test_someone_with_an_account_signs_in_and_attaches(town, ana, ben, link):
    anas, screen = town.open(ana), town.open(path=link)
    anas.expect_messages(["from long ago"])
    screen.click("Use the account I have")
    screen.submit("Sign in", {"Username": ben.name, "Password": PASSWORD})
    expect(screen.page.get_by_text(ben.name)).to_be_visible()
    screen.click("Attach to my account")
    for each in (screen, anas):
        expect(each.message("from long ago")).to_contain_text(ben.name)
