"""Finding one's place among unread messages."""

import re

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
