"""What happens to a person's typing when the place where they type is taken away."""

import pytest
from playwright.sync_api import expect

from tests.webui.screen import NARROW, WIDE, url_of


def kept(screen):
    return screen.page.get_by_role("textbox", name="Unsent text")


def expect_typing_goes_nowhere(screen):
    screen.page.keyboard.type(" is a secret\n")
    expect(screen.composer).to_be_empty()
    expect(screen.log).not_to_contain_text("secret")
    expect(kept(screen)).to_have_value("the plan")


@pytest.mark.parametrize("loss", ["channel deleted", "removed from it", "banned"])
def test_keystrokes_do_not_follow_the_loss_of_a_channel(town, ana, ben, lab, loss):
    ben.new_server(name="Den")
    planning = ana.new_private_channel(lab, ben)
    screen = town.open(ben, url_of(planning))
    screen.composer.fill("the plan")
    if loss == "banned":
        ana.put(lab / "bans" / ben)
    else:
        ana.delete(planning if loss == "channel deleted" else planning / "members" / ben)
    screen.expect_open("general")
    expect_typing_goes_nowhere(screen)
    expect(screen.main).to_contain_text("That server was deleted" if loss == "banned" else "That channel was deleted")

    screen.page.reload()
    expect(kept(screen)).to_have_value("the plan")
    screen.click("Discard")
    expect(kept(screen)).to_have_count(0)


@pytest.mark.parametrize("viewport", [WIDE, NARROW], ids=["wide", "narrow"])
def test_keystrokes_do_not_follow_the_loss_of_a_thread(town, ana, ben, lab, viewport):
    parent = ana.send(lab.general)
    screen = town.open(ben, viewport=viewport)
    screen.act(screen.message("hello"), "Reply in thread")
    screen.reply_box.fill("the plan")
    ana.delete(parent)
    expect(screen.thread).to_have_count(0)
    expect_typing_goes_nowhere(screen)
    expect(screen.main).to_contain_text("That thread was deleted")


def test_an_edit_of_a_message_that_gets_deleted_stays_copyable(ana, ben, lab, bens):
    message = ben.send(lab.general)
    bens.act(bens.message("hello"), "Edit")
    bens.page.get_by_role("textbox", name="Edit message").fill("the plan")
    ana.delete(message)
    bens.expect_messages([])
    expect_typing_goes_nowhere(bens)


def test_a_link_to_a_message_that_is_gone_says_so(town, ana, ben, lab):
    gone, _ = ana.fill(lab.general, ["gone", "next"])
    ana.delete(gone)
    screen = town.open(ben, f"{url_of(lab.general)}/messages/{gone.id}")
    expect(screen.main).to_contain_text("That message was deleted")
    screen.click("Dismiss")
    expect(screen.main).not_to_contain_text("That message was deleted")


def test_after_a_forced_sign_out_the_text_is_copyable_but_not_stored(ben, bens):
    bens.composer.fill("the plan")
    bens.page.evaluate("localStorage['hearth:desktop-notifications'] = 'on'")
    ben.post("/auth/signout")
    expect(bens.main).to_contain_text("You were signed out")
    bens.page.keyboard.type(" is a secret\n")
    expect(bens.page.get_by_label("Username")).to_be_empty()
    expect(kept(bens)).to_have_value("the plan")
    assert bens.page.evaluate("localStorage.length") == 0
