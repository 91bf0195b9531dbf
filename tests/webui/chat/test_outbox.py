"""Messages on their way out, and edits in progress."""

import json

import pytest
from playwright.sync_api import expect

from tests.harness.world import PASSWORD
from tests.webui.held_socket import HeldSocket
from tests.webui.screen import Screen, button, url_of


@pytest.fixture
def unopened(town, ben, lab):
    return town.open(ben, path=None)


def expect_delivered(screen, texts):
    screen.expect_messages(texts)
    expect(screen.log.locator(".outgoing")).to_have_count(0)


def test_a_message_shows_at_once_and_settles_once(unopened):
    socket = HeldSocket(unopened)
    unopened.say("on its way")
    expect(unopened.log.get_by_role("article", name="on its way")).to_contain_text("Sending…")
    unopened.log.get_by_role("article").hover()
    socket.server.send(socket.next_send())
    expect(button(unopened.message("on its way"), "Edit")).to_be_visible()
    expect(unopened.log.get_by_role("article")).to_have_count(1)


def say_into_a_dead_link(screen, *texts):
    """The link swallows the first send, and works again after a reload."""
    socket = HeldSocket(screen)
    for text in texts:
        screen.say(text)
    socket.next_send()
    socket.holding = False


def test_messages_on_a_silently_dead_link_go_out_after_a_reload(ben, lab, unopened):
    say_into_a_dead_link(unopened, "one", "two", "three")
    unopened.page.reload()
    expect_delivered(unopened, ["one", "two", "three"])
    assert ben.bodies(lab.general) == ["one", "two", "three"]


def test_a_message_that_arrived_without_its_ack_is_not_doubled(ben, lab, unopened):
    socket = HeldSocket(unopened)
    unopened.say("once")
    frame = socket.next_send()
    socket.server.on_message(lambda _: None)
    socket.server.send(frame)
    socket.holding = False
    socket.page.close()
    expect(unopened.status).to_be_visible()
    assert unopened.composer.input_value() == ""
    unopened.say("more")
    expect_delivered(unopened, ["once", "more"])
    assert ben.bodies(lab.general) == ["once", "more"]


def test_two_tabs_send_what_was_written_offline_once_and_in_order(town, ana, lab, proxy):
    first = town.open(ana, through=proxy)
    second = Screen(first.page.context.new_page())
    second.page.goto("/")
    for tab in (first, second):
        tab.expect_open("general")
    proxy.cut()
    texts = ["one", "two", "three", "four"]
    for tab, text in zip([first, second] * 2, texts, strict=True):
        expect(tab.status).to_be_visible()
        tab.composer.press_sequentially(text + "\n")
        for each in (first, second):
            expect(each.log).to_contain_text(text)
            expect(each.composer).to_be_empty()
    proxy.restore()
    for tab in (first, second):
        expect_delivered(tab, texts)
        expect(tab.alert).to_have_count(0)
    assert ana.bodies(lab.general) == texts


def test_messages_that_waited_over_ten_minutes_ask_first(ben, lab, unopened):
    say_into_a_dead_link(unopened, "one", "two", "three")
    unopened.page.add_init_script("{ const now = Date.now; Date.now = () => now() + 11 * 60_000 }")
    unopened.page.reload()
    expect(unopened.log).to_contain_text("waited over 10 minutes")
    assert ben.bodies(lab.general) == []
    button(unopened.log.locator(".outgoing").filter(has_text="two"), "Discard").click()
    unopened.click("Retry all")
    expect_delivered(unopened, ["one", "three"])


def test_typing_on_past_the_sending_limit_keeps_messages_apart_and_in_order(clock, ben, lab, bens):
    ben.fill(lab.general, ["burst"] * 5)
    clock.advance(4)
    bens.say("one")
    expect(bens.alert).to_contain_text("too fast")
    expect(bens.composer).to_have_value("one")
    bens.page.keyboard.type("two")
    expect(bens.composer).to_have_value("two")
    bens.page.keyboard.type("\nthree\n")
    clock.advance(2)
    expect_delivered(bens, ["burst"] * 5 + ["one", "two", "three"])
    expect(bens.alert).to_have_count(0)


@pytest.mark.parametrize(("status", "code"), [(429, "daily_limit"), (503, "disk_full")])
def test_a_refusal_after_leaving_the_channel_shows_and_waits_for_the_person(ana, lab, unopened, status, code):
    ana.new_channel(lab)
    socket = HeldSocket(unopened)
    unopened.say("one")
    unopened.say("two")
    unopened.click("releases")
    socket.refuse(status, code, "There is no room.", retryAfter=7200)
    expect(unopened.main).to_contain_text("2 messages to #general didn't go out.")
    unopened.click("Show")
    expect(unopened.log).to_contain_text("There is no room.")
    assert not socket.sends
    socket.holding = False
    unopened.click("Retry all")
    expect_delivered(unopened, ["one", "two"])


def test_a_refusal_that_cannot_be_helped_offers_no_retry(ana, ben, lab, bens):
    ana.send(ana.converse(ben), "psst")
    ana.put(f"/blocks/{ben.id}")
    bens.click(ana.name)
    bens.say("hello?")
    expect(bens.alert).to_have_text("You can't message this person.")
    expect(bens.composer).to_have_value("hello?")
    expect(bens.button("Retry")).to_have_count(0)


def test_a_conversation_with_a_deleted_account_has_a_disabled_box(ben, cyd, lab, bens):
    cyd.join(lab)
    cyd.send(cyd.converse(ben), "bye")
    bens.click(cyd.name)
    bens.composer.fill("wait")
    cyd.post("/me/delete", password=PASSWORD)
    expect(bens.composer).to_be_disabled()
    expect(bens.composer).to_have_accessible_description("This account was deleted, so it can't be messaged.")
    expect(bens.button("Copy text")).to_be_visible()


def test_an_edit_in_progress_survives_a_thread_another_channel_and_a_reload(ana, ben, lab, bens):
    ana.new_channel(lab)
    ana.send(ana.send(lab.general), "a reply")
    ben.send(lab.general, "frist")
    editor = bens.page.get_by_role("textbox", name="Edit message")
    bens.act(bens.message("frist"), "Edit")
    editor.fill("first")
    for name in ("1 reply", "releases", "general"):
        bens.click(name)
    bens.page.reload()
    expect(editor).to_have_value("first")
    expect(bens.composer).to_be_focused()
    editor.press("Enter")
    expect(bens.message("first")).to_contain_text("(edited)")
    expect(editor).to_have_count(0)


def test_up_does_not_edit_the_message_before_an_unacknowledged_one(ben, lab, unopened):
    ben.send(lab.general, "older")
    HeldSocket(unopened)
    unopened.say("newest")
    unopened.page.keyboard.press("ArrowUp")
    expect(unopened.composer).to_be_focused()
    expect(unopened.page.get_by_role("textbox", name="Edit message")).to_have_count(0)


def test_what_the_first_release_stored_still_loads(town, ana, ben, lab):
    parent = ana.send(lab.general)
    feed = f"/channels/{lab.general.id}/messages"
    stored = {
        feed: {"text": "a draft"},
        f"/messages/{parent.id}/replies": {"text": "a returned reply", "nonce": "1-2"},
        "3-4": {"feed": feed, "nonce": "3-4", "body": "a failed message", "failed": True},
    }
    screen = town.open(ben, "/favicon.svg")
    screen.page.evaluate(
        "items => Object.assign(localStorage, items)",
        {f"hearth:{ben.id}:{key}": json.dumps(value) for key, value in stored.items()},
    )
    screen.page.goto(f"{url_of(lab.general)}/threads/{parent.id}")
    expect(screen.composer).to_have_value("a draft")
    expect(screen.reply_box).to_have_value("a returned reply")
    screen.reply_box.press("Enter")
    expect(screen.message("a returned reply", screen.replies)).to_be_visible()
    assert ben.bodies(lab.general) == ["hello"]
    button(screen.log, "Retry").click()
    expect_delivered(screen, ["hello", "a failed message"])


def test_a_browser_with_storage_turned_off_works(ana, lab, unopened):
    ana.new_channel(lab)
    unopened.page.add_init_script(
        "Object.defineProperty(window, 'localStorage', {get() { throw new DOMException('Denied', 'SecurityError') }})"
    )
    unopened.page.goto("/")
    unopened.composer.fill("still here")
    for name in ("releases", "general", "Send"):
        unopened.click(name)
    expect_delivered(unopened, ["still here"])
    unopened.choose("Account menu", "Sign out")
    expect(unopened.button("Sign in")).to_be_visible()
