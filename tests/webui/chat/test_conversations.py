"""Direct messages, and blocking."""

import re

import pytest
from playwright.sync_api import expect

from tests.webui.screen import button

NO_SHARED_SERVER = "You can only message people you share a server with."
BLOCKED = "Blocked message"


@pytest.fixture
def chat(ana, ben, lab):
    conversation = ana.converse(ben)
    ana.send(conversation, "psst")
    return conversation


def start(screen, username):
    screen.click("New message")
    screen.submit("Start", {"Recipient": username})


def expect_conversations(screen, *people):
    listed = screen.conversations.get_by_role("button").filter(has_text=re.compile("."))
    expect(listed).to_have_text([re.compile(person.name) for person in people])


def test_10_1_a_conversation_is_made_once_and_reused(ben, anas):
    start(anas, ben.name)
    anas.expect_open(ben.name)
    anas.say("psst")
    anas.click("general")
    start(anas, ben.name.upper())
    anas.expect_messages(["psst"])
    expect_conversations(anas, ben)


def test_10_2_only_people_in_a_shared_server_can_be_messaged(ana, cyd, anas):
    for username in ("nobody_at_all", ana.name, cyd.name):
        start(anas, username)
        expect(anas.alert).to_have_text(NO_SHARED_SERVER)
        anas.submit("Cancel")
    expect_conversations(anas)


def test_10_3_the_latest_conversation_is_listed_first(ana, ben, cyd, lab, chat, anas):
    cyd.join(lab)
    cyd.send(cyd.converse(ana))
    expect_conversations(anas, cyd, ben)
    ben.send(chat)
    expect_conversations(anas, ben, cyd)


def test_10_4_a_direct_message_shows_live_to_both(ana, ben, chat, anas, bens):
    anas.click(ben.name)
    bens.click(ana.name)
    bens.say("what?")
    for screen in (anas, bens):
        screen.expect_messages(["psst", "what?"])


def test_10_5_the_first_message_lists_the_conversation(ana, ben, bens, catch_up):
    ana.send(ana.converse(ben))
    catch_up(bens)
    bens.expect_unread(ana.name, 1)


def test_10_6_direct_messages_can_be_edited_and_deleted_by_their_author(ana, ben, chat, anas, bens):
    anas.click(ben.name)
    bens.click(ana.name)
    anas.edit("psst", "ahem")
    bens.expect_actions(bens.message("ahem"), "Add reaction", "Copy link", "Block author", "More actions")
    anas.delete("ahem")
    bens.expect_messages([])


def test_10_8_without_a_shared_server_a_conversation_is_read_only(ana, ben, lab, chat, bens):
    bens.click(ana.name)
    ben.post(lab / "leave")
    bens.say("hello?")
    expect(bens.alert).to_have_text(NO_SHARED_SERVER)
    bens.expect_messages(["psst"])


def test_19_1_blocking_collapses_their_messages_in_every_browser(town, ana, ben, lab, anas):
    ben.send(ben.send(lab.general, "rude"), "ruder")
    other = town.open(ana)
    other.click("1 reply")
    other.expect_messages(["ruder"], other.replies)
    anas.act(anas.member(ben), "Block")
    expect(anas.dialog).to_have_accessible_name("Block account")
    anas.submit("Block")
    other.expect_messages([BLOCKED, BLOCKED], other.thread)
    ben.send(lab.general, "rudest")
    for screen in (anas, other):
        expect(screen.message(BLOCKED)).to_have_count(2)
        expect(screen.log).not_to_contain_text(ben.name)


def test_19_2_a_block_refuses_direct_messages_both_ways(ana, ben, chat, anas, bens):
    ben.put(f"/blocks/{ana.id}")
    anas.click(ben.name)
    anas.say("hello?")
    bens.click(ana.name)
    bens.expect_messages([BLOCKED])
    start(bens, ana.name)
    for screen in (anas, bens):
        expect(screen.alert).to_have_text("You can't message this person.")


def test_19_3_a_block_hides_their_notifications(ana, ben, lab, bens):
    ana.send(lab.general, f"@{ben.name}")
    bens.expect_unread("Inbox", 1)
    ben.put(f"/blocks/{ana.id}")
    bens.expect_unread("Inbox", 0)


def test_19_4_a_blocked_persons_messages_are_neither_unread_nor_found(ana, ben, lab, bens):
    ana.send(ana.new_channel(lab), "needle")
    bens.search("needle")
    expect(bens.results.get_by_role("listitem")).to_have_count(1)
    bens.expect_unread("releases", 1)
    ben.put(f"/blocks/{ana.id}")
    bens.expect_unread("releases", 0)
    expect(bens.results).to_contain_text("Nothing found")
    bens.click("releases")
    bens.expect_messages([BLOCKED])
    expect(bens.divider).to_have_count(0)


def test_19_6_blocked_accounts_are_alphabetical_and_live(ana, ben, cyd, anas):
    anas.choose("Account menu", "Blocked accounts")
    for person in (cyd, ben):
        ana.put(f"/blocks/{person.id}")
    expect(anas.dialog.get_by_role("listitem")).to_contain_text([ben.name, cyd.name])


def test_19_7_unblocking_brings_everything_back(ana, ben, lab, chat, bens):
    ben.put(f"/blocks/{ana.id}")
    ana.send(lab.general, "sorry")
    bens.expect_messages([BLOCKED])
    bens.choose("Account menu", "Blocked accounts")
    button(bens.dialog, "Unblock").click()
    bens.click("Close")
    bens.expect_messages(["sorry"])
    bens.expect_unread(ana.name, 1)


def test_blocking_is_offered_at_a_message_and_in_a_conversation(ana, lab, chat, bens):
    ana.send(lab.general, "rude")
    bens.act(bens.message("rude"), "Block author")
    bens.submit("Block")
    expect(bens.member(ana)).to_contain_text("Blocked")
    bens.click(ana.name)
    bens.click("Unblock this person")
    bens.expect_messages(["psst"])
    bens.click("Block this person")
    bens.submit("Block")
    bens.expect_messages([BLOCKED])
