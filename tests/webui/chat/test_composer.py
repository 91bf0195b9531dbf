"""The composer: drafts, the sending limit, the keyboard and phones."""

from playwright.sync_api import expect

from tests.webui.screen import NARROW, button
from tests.webui.traffic import HeldReads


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


def test_a_slow_channels_page_draft_and_send_stay_its_own(town, ana, ben, lab):
    slow = ana.new_channel(lab, "slow")
    ana.send(slow, "old news")
    bens = town.open(ben, path=None)
    reads = HeldReads(bens, f"/channels/{slow.id}/messages")
    bens.click("slow")
    bens.say("sent while loading")
    bens.composer.fill("half a thought")
    bens.click("general")
    bens.say("in general")
    reads.release()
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


def test_a_phone_can_start_a_new_line(town, ben, lab):
    phone = town.open(ben, viewport=NARROW, has_touch=True, is_mobile=True)
    phone.composer.tap()
    phone.page.keyboard.type("a")
    phone.button("Start a new line").tap()
    phone.page.keyboard.type("b\n")
    expect(phone.message("a b")).to_be_visible()
    assert ben.bodies(lab.general) == ["a\nb"]


def test_on_a_phone_back_closes_a_panel_or_the_drawer(town, ana, ben, lab):
    ana.new_channel(lab)
    phone = town.open(ben, viewport=NARROW, has_touch=True, is_mobile=True)
    heading = phone.page.locator("main:not([inert]) h1")
    for name in ("Open navigation", "releases"):
        phone.button(name).tap()
    for opener in ("Show people", "Open navigation"):
        phone.button(opener).tap()
        expect(heading).to_have_count(0)
        phone.page.go_back()
        expect(heading).to_have_text("releases")
    phone.button("Show people").tap()
    # The two buttons share a place, so a quick tap would count as the second half of a double tap.
    phone.button("Close panel").press("Enter")
    expect(heading).to_have_text("releases")
    phone.page.go_back()
    expect(heading).to_have_text("general")


def test_indentation_is_kept_and_invisible_text_is_refused(ben, lab, bens):
    bens.say("\n    if x:\n        y()\n")
    expect(bens.message("if x: y()")).to_be_visible()
    assert ben.bodies(lab.general) == ["    if x:\n        y()"]
    bens.say("\u200b")
    expect(bens.alert).to_have_text("A message is 1 to 2,000 characters.")
    expect(bens.button("Retry")).to_have_count(0)


def test_names_complete_only_where_they_would_be_mentions(ana, ben, anas):
    anas.composer.press_sequentially("\uff20b")
    expect(anas.page.get_by_role("option")).to_have_text([ben.name])
    for text in ("echo $@", "https://example.org/@b"):
        anas.say(text)
        expect(anas.message(text)).to_be_visible()


def test_the_too_long_alert_clears_once_the_text_is_shortened(ben, lab, bens):
    ben.send(lab.general)
    bens.act(bens.message("hello"), "Edit")
    for box in (bens.page.get_by_role("textbox", name="Edit message"), bens.composer):
        bens.say("x" * 2002, box)
        box.press("Backspace")
        expect(bens.alert).to_be_visible()
        box.press("Backspace")
        expect(bens.alert).to_have_count(0)


def test_pasting_an_image_says_that_hearth_takes_text_only(bens):
    bens.composer.evaluate("""box => {
      const clipboardData = new DataTransfer();
      clipboardData.items.add(new File(["x"], "shot.png", {type: "image/png"}));
      box.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true, cancelable: true}));
    }""")
    expect(bens.alert).to_contain_text("Hearth takes text only")


def test_escape_that_cancels_a_conversion_in_safari_closes_nothing(ana, lab, bens):
    # Safari ends the composition first, so only the key code shows that the key was the input method's.
    escape = {"key": "Escape", "keyCode": 229, "isComposing": False}
    ana.send(ana.send(lab.general), "a reply")
    bens.click("1 reply")
    bens.reply_box.dispatch_event("keydown", escape)
    bens.click("New message")
    bens.dialog.get_by_label("Recipient").dispatch_event("keydown", escape)
    bens.submit("Cancel")
    expect(bens.thread).to_be_visible()


def test_a_conversations_box_names_the_other_person(ana, ben, lab, bens):
    ana.send(ana.converse(ben))
    bens.click(ana.name)
    expect(bens.composer).to_have_attribute("placeholder", f"Write to @{ana.name}")
