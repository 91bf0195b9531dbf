import re

import pytest
from playwright.sync_api import expect

from tests.webui.screen import button, expect_danger

PLACEHOLDER = "Original message was deleted."


@pytest.fixture
def hello(ana, lab):
    return ana.send(lab.general, "hello team")


def test_08_1_an_edit_keeps_the_messages_place_author_and_time(ana, ben, lab, hello, anas):
    ben.send(lab.general, "hi ana")
    sent = anas.message("hello team").locator("time").get_attribute("datetime")
    anas.edit("hello team", " hello all ")
    anas.expect_messages(["hello all", "hi ana"])
    expect(anas.message("hello all")).to_contain_text(re.compile(rf"{ana.name}.*\(edited\)"))
    expect(anas.message("hello all").locator("time")).to_have_attribute("datetime", sent)


def test_08_2_an_edit_shows_live(hello, anas, bens):
    anas.edit("hello team", "hello all")
    expect(bens.message("hello all")).to_contain_text("(edited)")
    actions = "Add reaction", "Reply in thread", "Copy link", "Block author", "More actions"
    bens.expect_actions(bens.message("hello all"), *actions)


def test_08_3_an_empty_or_long_edit_is_refused(hello, anas):
    for text in (" ", "x" * 2001):
        anas.edit("hello team", text)
        expect(anas.alert).to_contain_text("1 to 2,000")
        anas.click("Cancel")
        anas.expect_messages(["hello team"])


def test_08_5_cancelling_keeps_the_message(ana, lab, hello, anas):
    anas.delete("hello team", answer="Cancel")
    anas.expect_messages(["hello team"])
    assert ana.bodies(lab.general) == ["hello team"]


def test_08_8_delete_is_destructive(hello, anas):
    anas.message("hello team").hover()
    expect_danger(anas.button("Delete"))
    anas.click("Delete")
    expect_danger(button(anas.dialog, "Delete"))


def test_11_1_a_reaction_shows_with_its_count_as_mine(hello, bens):
    bens.react("hello team", "🎉")
    expect(bens.button("🎉 1")).to_have_attribute("aria-pressed", "true")


def test_11_2_choosing_it_again_takes_it_back(ben, hello, bens):
    ben.react(hello, "👍")
    ben.react(hello, "🎉")
    bens.click("🎉 1")
    bens.react("hello team", "👍")
    expect(bens.log.locator("[aria-pressed]")).to_have_count(0)


def test_11_4_counts_are_live_and_marks_are_ones_own(hello, anas, bens):
    anas.react("hello team", "👍")
    expect(bens.button("👍 1")).to_have_attribute("aria-pressed", "false")
    bens.click("👍 1")
    anas.click("👍 2")
    expect(anas.button("👍 1")).to_have_attribute("aria-pressed", "false")
    expect(bens.button("👍 1")).to_have_attribute("aria-pressed", "true")


def test_11_5_reactions_keep_palette_order(ana, hello, bens):
    for emoji in ("😢", "👍", "😂"):
        ana.react(hello, emoji)
    reactions = bens.log.locator("[aria-pressed]")
    expect(reactions).to_have_text(["👍 1", "😂 1", "😢 1"])
    bens.page.reload()
    expect(reactions).to_have_text(["👍 1", "😂 1", "😢 1"])


def test_12_1_replies_go_to_the_thread_alone(hello, bens):
    bens.act(bens.message("hello team"), "Reply in thread")
    bens.say("first", bens.reply_box)
    bens.reply_box.fill("second")
    button(bens.thread, "Send").click()
    bens.expect_messages(["first", "second"], bens.replies)
    expect(bens.message("hello team", bens.thread)).to_be_visible()
    bens.expect_messages(["hello team"])
    bens.click("Close thread")
    expect(bens.members).to_be_visible()


def test_12_2_the_reply_count_is_live(ben, hello, anas):
    ben.send(hello, "first")
    expect(anas.button("1 reply")).to_be_visible()
    ben.send(hello, "second")
    expect(anas.button("2 replies")).to_be_visible()


def test_12_3_an_open_thread_is_live(ben, hello, anas, bens):
    ben.send(hello, "first")
    for screen in (anas, bens):
        screen.click("1 reply")
    bens.say("second", bens.reply_box)
    bens.edit("second", "third", bens.replies)
    bens.react("third", "👍", bens.replies)
    bens.delete("first", bens.replies)
    anas.expect_messages(["third"], anas.replies)
    expect(button(anas.replies, "👍 1")).to_be_visible()


def test_12_5_a_deleted_parent_stays_as_a_placeholder(ben, hello, anas, bens):
    ben.send(hello, "first")
    ben.react(hello)
    anas.delete("hello team")
    for screen in (anas, bens):
        screen.expect_actions(screen.message(PLACEHOLDER), "Reply in thread", "Copy link")
        expect(screen.button("👍 1")).to_have_count(0)
    bens.click("1 reply")
    bens.expect_messages([PLACEHOLDER, "first"], bens.thread)


def test_12_6_the_placeholder_goes_with_its_last_reply(ana, ben, hello, anas, bens):
    ben.send(hello, "first")
    ana.delete(hello)
    bens.click("1 reply")
    bens.delete("first", bens.replies)
    for screen in (anas, bens):
        screen.expect_messages([])
    expect(bens.thread.or_(bens.alert)).to_have_count(0)


def test_12_9_a_message_without_replies_is_gone(ana, lab, hello, anas, bens):
    ana.send(lab.general, "kept")
    anas.delete("hello team")
    for screen in (anas, bens):
        screen.expect_messages(["kept"])
    bens.page.reload()
    bens.expect_messages(["kept"])


def test_the_composer_counts_code_points(anas, bens):
    anas.say("🦊" * 2000)
    bens.expect_messages(["🦊" * 2000])
    anas.say("🦊" * 2001)
    expect(anas.alert).to_have_text("A message is 1 to 2,000 characters.")
    expect(anas.composer).to_have_value("🦊" * 2001)


@pytest.mark.parametrize("signal", [{"isComposing": True}, {"keyCode": 229}], ids=["composing", "safari"])
def test_enter_that_confirms_an_input_method_does_not_send(anas, signal):
    anas.composer.fill("にほん")
    anas.composer.dispatch_event("keydown", {"key": "Enter", **signal})
    anas.say("日本")
    anas.expect_messages(["日本"])


def test_odd_text_stays_text_and_inside_its_message(ana, lab, bens):
    hebrew, stacked, wide, markup = "הגרסה v7 מוכנה!", "k" + "\u0301" * 200, "w" * 2000, "<b>bold</b> **not**"
    ana.fill(lab.general, [hebrew, stacked, wide, markup])
    bens.expect_messages([hebrew, stacked, wide, markup])
    expect(bens.message(hebrew).locator(".body")).to_have_css("direction", "rtl")
    expect(bens.message(stacked).locator(".body")).to_have_css("overflow", "hidden")
    for box in (bens.log, bens.message(wide).locator(".body")):
        assert box.evaluate("box => box.scrollWidth <= box.clientWidth")


def test_addresses_are_safe_links(ana, lab, bens):
    ana.send(lab.general, "see (https://example.com/a_(b)), javascript:alert(1) and http://example.com/?q=1.")
    links = bens.log.get_by_role("link")
    expect(links).to_have_text(["https://example.com/a_(b)", "http://example.com/?q=1"])
    expect(links.first).to_have_attribute("href", "https://example.com/a_(b)")
    expect(links.first).to_have_attribute("rel", re.compile("noopener noreferrer"))


def test_days_are_separated_and_times_are_local(town, ana, ben, lab):
    ana.fill(lab.general, ["late", "later", "early"])
    screen = town.open(ben, path=None, timezone_id="Asia/Tokyo")

    def backdate(route):
        response = route.fetch()
        page = response.json()
        for message, time in zip(page["messages"], ["14:00", "14:59", "15:01"], strict=True):
            message["createdAt"] = f"2024-03-01T{time}:00Z"
        route.fulfill(response=response, json=page)

    screen.page.route_web_socket("**/ws*", lambda socket: None)  # Without its socket, the page reads by HTTP.
    screen.page.route("**/api/channels/*/messages", backdate)
    screen.page.goto("/")
    expect(screen.log.locator(".day")).to_have_text(["March 1, 2024", "March 2, 2024"])
    expect(screen.message("early").locator("time")).to_contain_text("12:01")
    expect(screen.message("early").locator(".avatar")).to_have_attribute("data-initials", "A0")
