"""Followed threads, mutes, mentions that stand out, and who is typing."""

import re

from playwright.sync_api import expect

from tests.webui.held_socket import wait_for
from tests.webui.screen import button
from tests.webui.traffic import Traffic


def test_answers_reach_a_question_that_was_left_and_are_read_in_its_thread(ana, ben, lab, bens, catch_up):
    question, other = ben.fill(lab.general, ["how?", "why?"])
    ana.send(question, "like this")
    bens.expect_unread("Threads", 1)
    ana.send(other, "because")
    ana.send(question, "or so")
    bens.expect_unread("Threads", 2)
    bens.click("Threads")
    threads = bens.panel("Threads").get_by_role("listitem")
    expect(threads).to_have_text([re.compile(r"how\?.*2 replies 2 new"), re.compile(r"why\?.*1 reply 1 new")])

    threads.first.get_by_role("button").click()
    bens.expect_divider_above("like this")
    wait_for(bens, lambda: ben.get("/threads").unread == 1)
    follow = bens.thread.get_by_role("switch", name="Follow")
    expect(follow).to_be_checked()
    follow.click()
    wait_for(bens, lambda: not ben.get(question / "follow").following)
    bens.click("Close thread")
    ana.send(question, "one more way")
    catch_up(bens)
    bens.expect_unread("Threads", 1)


def test_a_reply_in_a_followed_thread_notifies_once_and_replies_cause_no_fetch(town, ana, ben, lab, catch_up):
    mine, anas_own = ben.send(lab.general), ana.send(lab.general)
    bens = town.open(ben, path=None)
    traffic = Traffic(bens)
    bens.click("Threads")
    expect(bens.panel("Threads")).to_contain_text("Nothing followed yet")
    bens.record_notifications()
    ana.send(mine, "first")
    bens.expect_unread("Threads", 1)
    fetches = traffic.paths.count("/threads")
    ana.send(anas_own, "not followed")
    ana.fill(mine, [f"@{ben.name} second", "third"])
    catch_up(bens)
    assert bens.page.evaluate("shown") == ["first", f"@{ben.name} second", "third"]
    assert traffic.paths.count("/threads") == fetches


def test_a_muted_channel_keeps_its_count_out_of_the_title_and_the_rail(ana, ben, lab, bens):
    releases = ana.new_channel(lab)
    bens.click("releases")
    bens.expect_open("releases")
    bens.click("Mute")
    bens.click("general")
    expect(bens.button("releases")).to_have_class("row muted")
    ana.send(releases)
    bens.expect_unread("releases", 1)
    expect(bens.page).to_have_title("#general · Lab · Hearth")
    expect(bens.button("Lab")).not_to_have_accessible_description("Has unread messages")
    ben.delete(releases / "mute")
    expect(bens.page).to_have_title("(1) #general · Lab · Hearth")
    expect(bens.button("Lab")).to_have_accessible_description("Has unread messages")


def test_a_mention_stands_out_and_only_a_channel_that_you_see_is_a_link(ana, ben, lab, bens):
    ana.new_channel(lab)
    ana.new_private_channel(lab)
    text = f"@{ben.name.upper()} see #Releases, #planning and #42"
    ana.fill(lab.general, [text, f"@{ben.name}x"])
    bens.expect_messages([text, f"@{ben.name}x"])
    expect(bens.log.locator(".mentioning")).to_have_accessible_name(text)
    expect(bens.log.get_by_role("link")).to_have_text(["#Releases"])
    bens.log.get_by_role("link").click()
    bens.expect_open("releases")


def test_typing_shows_without_the_text_and_ends_with_the_box_or_the_message(town, ana, ben, lab):
    anas, bens = town.open(ana, path=None), town.open(ben, path=None)
    sent, seen = Traffic(anas), Traffic(bens)
    wait_for(bens, seen.is_watching)
    sign = bens.page.get_by_text(f"{ana.name} is typing…")
    before = bens.log.bounding_box()
    anas.composer.press_sequentially("secret")
    expect(sign).to_be_visible()
    assert bens.log.bounding_box() == before
    expect(anas.page.get_by_text("is typing")).to_have_count(0)

    anas.composer.fill("")
    wait_for(bens, lambda: any(frame["type"] == "draft" and frame["text"] is None for frame in seen.received))
    expect(sign).to_have_count(0)
    anas.composer.fill("hello")
    expect(sign).to_be_visible()
    button(anas.main, "Send").click()
    expect(bens.message("hello")).to_be_visible()
    assert {frame["text"] for frame in sent.sent if frame["type"] == "draft"} == {"", None}
    expect(sign).to_have_count(0)


def test_a_new_connection_watches_again_and_a_sign_ends_after_silence(town, ana, ben, lab):
    anas, bens = town.open(ana, path=None), town.open(ben, path=None)
    Traffic(anas)
    bens.page.clock.install()
    traffic = Traffic(bens)
    wait_for(bens, traffic.is_watching)
    bens.page.evaluate("dispatchEvent(new Event('offline'))")
    wait_for(bens, lambda: traffic.is_watching(times=2))
    anas.composer.fill("hm")
    expect(bens.page.get_by_text("is typing")).to_be_visible()
    bens.page.clock.fast_forward(7000)
    expect(bens.page.get_by_text("is typing")).to_have_count(0)
