"""Sending, drafts, the sending limit and the keyboard."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.webui.screen import NARROW, button


class HeldSocket:
    """Stands between the page and its socket, and holds back the page's sends until they are released."""

    def __init__(self, screen):
        self.sends = []
        screen.page.route_web_socket(re.compile("/ws"), self._connect)
        screen.page.goto("/")
        screen.expect_open("general")

    def _connect(self, page):
        self.page, self.server = page, page.connect_to_server()
        page.on_message(lambda frame: self.sends.append(frame) if "message.send" in frame else self.server.send(frame))


@pytest.fixture
def unopened(town, ben, lab):
    return town.open(ben, path=None)


def wait_for(screen, condition):
    """Playwright runs route handlers only while it is being called."""
    for _ in range(1000):
        if condition():
            return
        screen.page.evaluate("new Promise(requestAnimationFrame)")
    raise AssertionError("Gave up waiting.")


def test_a_message_shows_at_once_and_settles_once(unopened):
    socket = HeldSocket(unopened)
    unopened.say("on its way")
    expect(unopened.log.get_by_role("article", name="on its way")).to_contain_text("Sending…")
    wait_for(unopened, lambda: socket.sends)
    unopened.log.get_by_role("article").hover()
    socket.server.send(socket.sends[0])
    expect(button(unopened.message("on its way"), "Edit")).to_be_visible()
    expect(unopened.log.get_by_role("article")).to_have_count(1)


def test_sends_lost_with_the_link_keep_their_text_and_are_retried_with_their_nonce(ben, lab, unopened):
    socket = HeldSocket(unopened)
    unopened.say("first")
    unopened.say("second")
    wait_for(unopened, lambda: len(socket.sends) == 2)
    socket.page.close()
    expect(unopened.alert).to_be_visible()
    expect(unopened.composer).to_have_value("first")
    expect(unopened.log).to_contain_text("second")
    expect(unopened.status).to_have_count(0)

    button(unopened.page.locator(".composer"), "Retry").click()
    button(unopened.log, "Retry").click()
    wait_for(unopened, lambda: len(socket.sends) == 4)
    nonces = [json.loads(frame)["nonce"] for frame in socket.sends]
    assert nonces[:2] == nonces[2:]
    for frame in socket.sends:
        socket.server.send(frame)
    unopened.expect_messages(["first", "second"])
    expect(unopened.log.get_by_role("article")).to_have_count(2)
    assert ben.bodies(lab.general) == ["first", "second"]


def test_20_2_a_message_over_the_limit_stays_in_the_composer(clock, ben, lab, bens):
    ben.fill(lab.general, ["burst"] * 5)
    clock.advance(2)
    bens.say("one too many")
    expect(bens.alert).to_have_text("You're sending messages too fast. Try again in 3s.")
    expect(bens.composer).to_have_value("one too many")
    expect(bens.log).not_to_contain_text("one too many")


def test_drafts_stay_with_their_channel_and_thread_across_a_reload(ana, lab, bens):
    ana.new_channel(lab)
    ana.send(ana.send(lab.general), "a reply")
    bens.click("1 reply")
    bens.composer.fill("for general")
    bens.reply_box.fill("for the thread")
    bens.click("releases")
    expect(bens.composer).to_be_empty()
    bens.page.reload()
    bens.click("general")
    bens.click("1 reply")
    expect(bens.composer).to_have_value("for general")
    expect(bens.reply_box).to_have_value("for the thread")


def test_a_slow_channels_page_draft_and_send_stay_its_own(ana, lab, bens):
    slow = ana.new_channel(lab, "slow")
    ana.send(slow, "old news")
    held = []
    bens.page.route(f"**/api/channels/{slow.id}/messages", lambda route: held.append(route), times=1)
    bens.click("slow")
    bens.say("sent while loading")
    bens.composer.fill("half a thought")
    bens.click("general")
    bens.say("in general")
    wait_for(bens, lambda: held)
    held[0].continue_()
    bens.expect_messages(["in general"])
    bens.click("slow")
    bens.expect_messages(["old news", "sent while loading"])
    expect(bens.composer).to_have_value("half a thought")


def test_an_at_sign_completes_names(ana, ben, anas, bens):
    anas.composer.press_sequentially("thanks @B")
    expect(anas.page.get_by_role("option")).to_have_text([ben.name])
    anas.composer.press("Enter")
    expect(anas.composer).to_have_value(f"thanks @{ben.name} ")
    anas.composer.press_sequentially("and @")
    expect(anas.page.get_by_role("option")).to_have_text([ana.name, ben.name])
    anas.composer.press("Escape")
    expect(anas.page.get_by_role("listbox")).to_have_count(0)
    anas.say(f"a whole name needs no completing, @{ben.name}")
    bens.expect_unread("Inbox", 1)


def test_shift_enter_breaks_the_line_and_up_edits_the_last_message(ben, lab, anas):
    keys = anas.page.keyboard
    for key in ("a", "Shift+Enter", "b", "Enter"):
        keys.press(key)
    expect(anas.message("a b")).to_be_visible()
    ben.send(lab.general, "not hers")
    expect(anas.message("not hers")).to_be_visible()
    for key in ("ArrowUp", "x", "Escape", "ArrowUp", "c", "Enter"):
        keys.press(key)
    expect(anas.message("a bc")).to_contain_text("(edited)")
    expect(anas.composer).to_be_focused()
    assert ben.bodies(lab.general) == ["a\nbc", "not hers"]


def test_control_k_switches_place(ana, lab, anas):
    ana.new_channel(ana.new_server(name="Den"), "recipes")
    anas.page.keyboard.press("Control+k")
    anas.page.keyboard.type("den cip")
    expect(anas.page.get_by_role("option")).to_have_text(["recipes Den"])
    anas.page.keyboard.press("Enter")
    anas.expect_open("recipes")
    expect(anas.composer).to_be_focused()


def test_messages_can_be_worked_by_keyboard_alone(ana, lab, bens):
    ana.fill(lab.general, ["first", "second"])
    bens.expect_messages(["first", "second"])
    keys = bens.page.keyboard
    for key in ("Shift+Tab", "ArrowUp", "Tab", "Enter"):
        keys.press(key)
    expect(bens.page.get_by_role("menuitem", name="👍")).to_be_focused()
    keys.press("ArrowRight")
    keys.press("Enter")
    expect(button(bens.message("first"), "❤️ 1")).to_be_visible()
    expect(bens.message("first").and_(bens.page.locator(":focus-within"))).to_be_visible()

    button(bens.message("first"), "Reply in thread").press("Enter")
    expect(bens.reply_box).to_be_focused()
    keys.press("Escape")
    expect(bens.thread).to_have_count(0)
    expect(bens.main.and_(bens.page.locator(":focus-within"))).to_be_visible()


def test_escape_closes_a_dialog_and_gives_the_focus_back(anas):
    anas.button("Invite").press("Enter")
    expect(anas.dialog).to_be_visible()
    anas.page.keyboard.press("Escape")
    expect(anas.button("Invite")).to_be_focused()
    anas.choose("Account menu", "Blocked accounts")
    expect(anas.dialog).to_be_visible()
    anas.page.keyboard.press("Escape")
    expect(anas.button("Account menu")).to_be_focused()


def test_the_drawer_takes_the_focus_and_gives_it_back(town, ben, lab):
    screen = town.open(ben, viewport=NARROW)
    expect(screen.composer).to_be_focused()
    screen.button("Open navigation").press("Enter")
    expect(screen.button("Lab")).to_be_focused()
    screen.page.keyboard.press("Escape")
    expect(screen.button("Open navigation")).to_be_focused()


def test_a_phone_can_switch_send_and_react_by_touch(town, ana, ben, lab):
    ana.send(ana.new_channel(lab), "v2")
    phone = town.open(ben, viewport=NARROW, has_touch=True, is_mobile=True)
    for name in ("Open navigation", "releases"):
        phone.button(name).tap()
    phone.message("v2").tap()
    phone.button("Add reaction").tap()
    phone.page.get_by_role("menuitem", name="🎉").tap()
    expect(phone.button("🎉 1")).to_be_visible()
    phone.composer.fill("from my phone")
    phone.button("Send").tap()
    expect(phone.message("from my phone")).to_be_in_viewport()
