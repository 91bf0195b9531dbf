"""Finding one's place among unread messages."""

import re

import pytest
from playwright.sync_api import expect

from tests.webui.screen import NARROW

NEW_SINCE = r"^{} new since \d+:\d\d"


def test_a_bar_leads_to_the_divider_and_the_focus_stays_by_the_message(ana, ben, lab, bens):
    releases = ana.new_channel(lab)
    ana.new_role(lab, "Moderator", "deleteMessages", holders=[ben])
    ana.fill(releases, map(str, range(55)))
    bens.expect_unread("releases", 55)
    bens.click("releases")
    bar = bens.page.get_by_role("button", name=re.compile(NEW_SINCE.format(55)))
    bar.click()
    expect(bens.divider).to_be_in_viewport()
    expect(bens.message("0")).to_be_focused()
    ana.fill(releases, ["one more", "and another"])
    expect(bens.button("Jump to present")).to_have_accessible_description("2 new")
    bens.delete("1")
    expect(bens.message("2")).to_be_focused()
    expect(bar).to_be_visible()
    bens.click("general")
    expect(bar).to_have_count(0)


@pytest.mark.parametrize(("mention_is_read", "new"), [(False, 61), (True, 30)], ids=["above", "below"])
def test_after_an_inbox_jump_the_bar_leads_to_the_divider(town, ana, ben, lab, mention_is_read, new):
    releases = ana.new_channel(lab)
    ana.fill(releases, map(str, range(30)))
    ana.send(releases, f"@{ben.name} look")
    if mention_is_read:
        ana.send(releases, "tall\n" * 40)
        ben.post(releases / "read")
    ana.fill(releases, map(str, range(30, 60)))
    screen = town.open(ben)
    screen.click("Inbox")
    screen.inbox.get_by_role("listitem").get_by_role("button").click()
    expect(screen.message(f"@{ben.name} look")).to_be_focused()
    expect(screen.divider).not_to_be_in_viewport()
    screen.page.get_by_role("button", name=re.compile(NEW_SINCE.format(new))).click()
    expect(screen.divider).to_be_in_viewport()
    screen.expect_divider_above("30" if mention_is_read else "0")


def test_what_arrives_behind_a_panel_or_a_dead_link_is_new(town, ana, ben, lab, proxy):
    phone = town.open(ben, through=proxy, viewport=NARROW)
    phone.click("Show people")
    ana.send(lab.general, "unseen")
    expect(phone.page).to_have_title(re.compile(r"^\(1\)"))
    phone.click("Close panel")
    phone.expect_divider_above("unseen")
    proxy.cut()
    expect(phone.status).to_be_visible()
    ana.fill(lab.general, ["tall\n" * 30] * 2)
    proxy.restore()
    expect(phone.page.get_by_role("button", name=re.compile(NEW_SINCE.format(3)))).to_be_visible()
