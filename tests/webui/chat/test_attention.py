"""What calls for a person's attention: mentions, unread counts and search."""

import re

import pytest
from playwright.sync_api import expect

from testbed.launcher import wait_until
from tests.webui.held_socket import wait_for
from tests.webui.traffic import Traffic


@pytest.fixture
def releases(ana, lab):
    return ana.new_channel(lab)


def entries(panel):
    return panel.get_by_role("listitem")


def test_15_1_a_mention_notifies_once_and_live(ben, anas, bens, catch_up):
    anas.say(f"@{ben.name} look, @{ben.name}!")
    expect(bens.log.get_by_role("article")).to_have_count(1)
    catch_up(bens)
    bens.expect_unread("Inbox", 1)


def test_15_3_the_inbox_is_newest_first_and_says_who_and_where(ana, ben, lab, releases, bens):
    ana.send(lab.general, f"@{ben.name} one")
    bens.click("Inbox")
    ana.send(releases, f"@{ben.name} two")
    expect(entries(bens.inbox)).to_have_text(
        [re.compile(f"#releases Lab.*{ana.name}.* two"), re.compile(f"#general Lab.*{ana.name}.* one")]
    )


def test_15_4_opening_the_inbox_marks_it_read_everywhere(town, ana, ben, lab, bens):
    other = town.open(ben)
    ana.fill(lab.general, [f"@{ben.name}"] * 2)
    other.expect_unread("Inbox", 2)
    bens.click("Inbox")
    for screen in (bens, other):
        screen.expect_unread("Inbox", 0)


def test_15_5_a_notification_opens_at_its_message(ana, ben, bens):
    channel = ana.new_channel(ana.new_server(ben, name="Den"))
    ana.fill(channel, [f"@{ben.name}", *map(str, range(60))])
    bens.click("Inbox")
    entries(bens.inbox).get_by_role("button").click()
    expect(bens.button("Den")).to_have_attribute("aria-current", "true")
    bens.expect_open("releases")
    expect(bens.message(f"@{ben.name}")).to_be_in_viewport()


def test_15_7_a_deleted_messages_notification_goes(ana, ben, lab, bens):
    unseen = ana.send(lab.general, f"@{ben.name}")
    bens.expect_unread("Inbox", 1)
    ana.delete(unseen)
    bens.expect_unread("Inbox", 0)
    bens.click("Inbox")
    mention = ana.send(lab.general, f"@{ben.name}")
    expect(entries(bens.inbox)).to_have_count(1)
    ana.delete(mention)
    expect(entries(bens.inbox)).to_have_count(0)


def test_15_8_notifications_follow_access(ana, ben, lab, bens):
    planning = ana.new_private_channel(lab, ben)
    ana.send(planning, f"@{ben.name}")
    bens.expect_unread("Inbox", 1)
    ana.delete(planning / "members" / ben)
    bens.expect_unread("Inbox", 0)
    ana.post(planning / "members", username=ben.name)
    bens.expect_unread("Inbox", 1)


def test_the_inbox_pages(ana, ben, lab, bens):
    ana.fill(lab.general, [f"@{ben.name} {n}" for n in range(53)])
    bens.expect_unread("Inbox", 53)
    bens.click("Inbox")
    bens.click("Show older")
    expect(entries(bens.inbox)).to_have_count(53)


def test_16_1_unread_counts_are_live(ana, ben, releases, bens, catch_up):
    ana.fill(releases, ["one", "two", "three"])
    ana.fill(ana.converse(ben), ["one", "two"])
    catch_up(bens)
    bens.expect_unread("releases", 3)
    bens.expect_unread(ana.name, 2)


def test_16_2_replies_and_ones_own_messages_do_not_count(ana, ben, releases, bens, catch_up):
    parent = ana.send(releases)
    ana.send(parent, "a reply")
    ana.send(releases)
    ben.send(parent, "his own reply, which reads nothing")
    catch_up(bens)
    bens.expect_unread("releases", 2)
    ben.send(releases)
    catch_up(bens)
    bens.expect_unread("releases", 0)


def test_16_3_a_deleted_message_stops_counting(ana, releases, bens, catch_up):
    plain, parent = ana.fill(releases, ["plain", "parent"])
    ana.send(parent)
    catch_up(bens)
    bens.expect_unread("releases", 2)
    for message, left in [(plain, 1), (parent, 0)]:
        ana.delete(message)
        catch_up(bens)
        bens.expect_unread("releases", left)
    bens.click("releases")
    bens.expect_messages(["Original message was deleted."])
    expect(bens.divider).to_have_count(0)


def test_16_5_what_is_open_is_read_in_every_browser(town, ana, ben, releases, bens):
    other = town.open(ben)
    ana.send(releases, "before")
    other.expect_unread("releases", 1)
    bens.click("releases")
    other.expect_unread("releases", 0)
    ana.send(releases, "while open")
    bens.expect_messages(["before", "while open"])
    wait_until(lambda: ben.unread(releases) == 0, "the mark")
    ana.send(releases, "just before leaving")
    expect(bens.message("just before leaving")).to_be_visible()
    bens.click("general")
    wait_until(lambda: ben.unread(releases) == 0, "the mark on leaving")


def test_16_6_the_divider_marks_the_first_unread_until_leaving(town, ana, ben, releases):
    bens = town.open(ben, path=None)
    traffic = Traffic(bens)
    ana.send(releases, "read")
    ben.post(releases / "read")
    first, _ = ana.fill(releases, ["first", "second"])
    bens.button("releases").press("Enter")  # A mouse might prefetch it too.
    bens.expect_divider_above("first")
    ana.send(releases, "third")
    bens.expect_messages(["read", "first", "second", "third"])
    bens.expect_divider_above("first")
    ana.delete(first)
    bens.expect_divider_above("second")
    bens.click("general")
    bens.click("releases")
    wait_for(bens, lambda: len(traffic.answers(f"/channels/{releases.id}/messages")) == 2)
    ana.send(releases, "fourth")
    expect(bens.message("fourth")).to_be_visible()
    expect(bens.divider).to_have_count(0)


def test_a_hidden_tab_reads_nothing(ana, ben, lab, bens, catch_up):
    bens.page.clock.install()  # It controls only the timers that are set after this.
    bens.set_hidden(True)
    ana.send(lab.general, "while away")
    bens.expect_unread("general", 1)
    expect(bens.page).to_have_title("(1) #general · Lab · Hearth")
    bens.page.clock.run_for(3000)
    catch_up(bens)
    assert ben.unread(lab.general) == 1
    bens.set_hidden(False)
    bens.expect_divider_above("while away")
    wait_until(lambda: ben.unread(lab.general) == 0, "the mark")


def test_other_servers_unread_show_on_the_server_list_and_in_the_title(ana, ben, bens):
    ana.fill(ana.new_server(ben, name="Den").general, ["one", "two"])
    expect(bens.button("Den")).to_have_accessible_description("Has unread messages")
    expect(bens.page).to_have_title("(2) #general · Lab · Hearth")
    bens.click("Den")
    expect(bens.button("Den")).not_to_have_attribute("data-unread", "true")
    expect(bens.page).to_have_title("#general · Den · Hearth")


def test_desktop_notifications_are_opt_in_and_for_mentions_and_direct_messages(ana, ben, releases, bens):
    ana.send(releases, f"@{ben.name} before")
    bens.expect_unread("Inbox", 1)
    bens.record_notifications()
    ana.fill(releases, ["chatter", f"@{ben.name} after"])
    ana.send(ana.converse(ben), "psst")
    bens.expect_unread(ana.name, 1)
    assert bens.page.evaluate("shown") == [f"@{ben.name} after", "psst"]


@pytest.fixture
def findable(ana, ben, lab, releases):
    parent = ana.send(releases, "Release is Friday")
    ben.send(parent, "release notes soon")
    ana.send(ana.converse(ben), "about the RELEASE")
    return parent


def test_17_1_results_are_newest_first_in_any_case(findable, bens):
    bens.search("  reLEASE ")
    expect(entries(bens.results)).to_contain_text(["about the RELEASE", "release notes soon", "Release is Friday"])


def test_17_2_each_result_says_who_and_where(ana, ben, findable, bens):
    bens.search("release")
    where = [f"@{ana.name} .*{ana.name}", f"#releases Lab in a thread.*{ben.name}", f"#releases Lab .*{ana.name}"]
    expect(entries(bens.results)).to_have_text([re.compile(pattern) for pattern in where])


def test_17_4_open_results_follow_edits(ana, findable, bens):
    bens.search("friday")
    expect(entries(bens.results)).to_have_count(1)
    ana.patch(findable, body="Release is Monday")
    expect(bens.results).to_contain_text("Nothing found")


def test_17_5_a_result_opens_in_its_place(ana, findable, bens):
    bens.search("release")
    entries(bens.results).nth(0).get_by_role("button").click()
    bens.expect_open(ana.name)
    entries(bens.results).nth(1).get_by_role("button").click()
    bens.expect_open("releases")
    bens.expect_messages(["Release is Friday", "release notes soon"], bens.thread)


def test_17_6_a_search_of_the_wrong_length_is_refused(bens):
    for text in (" x ", "x" * 101):
        bens.search(text)
        expect(bens.alert).to_have_text("Search for 2 to 100 characters.")
        bens.search("xx")
        expect(bens.alert).to_have_count(0)
