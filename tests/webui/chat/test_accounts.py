import re

from playwright.sync_api import expect

from tests.harness.world import PASSWORD, unique
from tests.webui.screen import ACCENT, MUTED, NO_SERVER, WHITE, Screen


def test_05_1_creating_an_account_signs_in(town):
    screen = town.open()
    screen.submit("Create account", {"Username": unique("dee"), "Password": PASSWORD})
    expect(screen.main).to_contain_text(NO_SERVER)


def test_05_2_a_taken_name_is_refused(town, ana):
    screen = town.open()
    screen.submit("Create account", {"Username": ana.name.upper(), "Password": PASSWORD})
    expect(screen.alert).to_have_text("That username is taken.")


def test_05_3_the_alert_says_which_rule_was_broken(town):
    screen = town.open()
    screen.submit("Create account", {"Username": "no spaces", "Password": PASSWORD})
    expect(screen.alert).to_contain_text("username")
    screen.submit("Create account", {"Username": unique("dee"), "Password": "short"})
    expect(screen.alert).to_contain_text("password")


def test_05_4_signing_in_shows_the_feed_and_composer(town, ana, lab):
    screen = town.open()
    screen.submit("Sign in", {"Username": ana.name, "Password": "not the password"})
    expect(screen.alert).to_have_text("Wrong username or password.")
    screen.submit("Sign in", {"Username": ana.name.upper(), "Password": PASSWORD})
    screen.expect_open("general")
    expect(screen.composer).to_be_focused()
    expect(screen.alert).to_have_count(0)


def test_05_5_a_reload_keeps_the_session(anas):
    anas.page.reload()
    anas.expect_open("general")


def test_05_6_signing_out_ends_only_this_session(town, ana, ben, lab, anas):
    other = town.open(town.sign_in(ana.name))
    anas.composer.fill("a private draft")
    anas.choose("Account menu", "Sign out")
    expect(anas.button("Sign in")).to_be_visible()
    assert "a private draft" not in anas.page.evaluate("JSON.stringify(localStorage)")
    assert ana.request("GET", "/me").status_code == 401
    ben.send(lab.general, "still there?")
    other.expect_messages(["still there?"])


def test_05_7_a_message_shows_its_author_everywhere(ana, anas, bens):
    anas.composer.fill("hello team")
    anas.click("Send")
    for screen in (anas, bens):
        expect(screen.message("hello team")).to_contain_text(ana.name)
    expect(anas.composer).to_be_empty()


def test_05_10_messages_are_set_in_hearths_type(ana, lab, anas):
    ana.send(lab.general, "hello team")
    message = anas.message("hello team")
    expect(message.get_by_text("hello team")).to_have_css("font-size", "16px")
    expect(message.get_by_text(ana.name)).to_have_css("font-weight", "600")
    expect(message.locator("time")).to_have_css("font-size", "12px")
    expect(message.locator("time")).to_have_css("color", MUTED)
    expect(anas.button("Send")).to_have_css("background-color", ACCENT)
    expect(anas.button("Send")).to_have_css("color", WHITE)


def test_changing_the_password_signs_out_other_browsers(town, ana, anas):
    other = town.open(town.sign_in(ana.name))
    other.expect_open("general")
    anas.choose("Account menu", "Change password")
    anas.submit("Change", {"Current password": "not the password", "New password": "another horse"})
    expect(anas.alert).to_be_visible()
    anas.submit("Change", {"Current password": PASSWORD})
    other.submit("Sign in", {"Username": ana.name, "Password": "another horse"})
    other.expect_open("general")
    anas.say("still signed in")
    other.expect_messages(["still signed in"])


def test_a_deleted_accounts_messages_stay_without_its_name(ana, ben, lab, anas, bens):
    ben.send(lab.general, "goodbye")
    bens.choose("Account menu", "Delete account")
    expect(bens.dialog).to_contain_text("Your messages and reactions stay")
    bens.submit("Delete", {"Password": PASSWORD})
    expect(bens.button("Sign in")).to_be_visible()
    expect(anas.message("goodbye")).to_contain_text("[deleted]")
    anas.expect_members(ana)


def test_an_invite_link_takes_a_newcomer_into_the_server(town, lab, anas):
    anas.click("Invite")
    link = anas.dialog.get_by_role("textbox", name="Link")
    expect(link).to_have_value(f"{town.hearth.url}/invite/{lab.code}")
    newcomer = town.open(path=link.input_value())
    newcomer.submit("Create account", {"Username": unique("dee"), "Password": PASSWORD})
    newcomer.expect_open("general")
    expect(newcomer.page).to_have_url(re.compile(f"/servers/{lab.id}/"))


def test_an_invite_link_asks_someone_who_is_signed_in(town, cyd, lab):
    screen = town.open(cyd, f"/invite/{lab.code}")
    expect(screen.dialog).to_be_visible()
    assert cyd.get("/servers") == []
    screen.submit("Join")
    screen.expect_open("general")


def test_a_dead_invite_link_still_signs_up_and_says_why(town):
    screen = town.open(path="/invite/nonsense")
    screen.submit("Create account", {"Username": unique("dee"), "Password": PASSWORD})
    expect(screen.alert).to_have_text("That invite code doesn't work.")
    screen.submit("Cancel")
    expect(screen.main).to_contain_text(NO_SERVER)


def test_sign_up_by_invitation_takes_a_code_or_a_link(launch, town_of):
    town = town_of(launch())
    lab = town.person("ana").new_server()
    town.hearth.restart(HEARTH_SIGNUP="invite")
    for path, code in [("/", {"Invite code": lab.code}), (f"/invite/{lab.code}", {})]:
        screen = town.open(path=path)
        screen.submit("Create account", {"Username": unique("dee"), "Password": PASSWORD, **code})
        screen.expect_open("general")


def another_tab(screen):
    tab = Screen(screen.page.context.new_page())
    tab.page.goto("/")
    return tab


def expect_signed_in_as(screen, person):
    expect(screen.page.locator(".account-bar")).to_contain_text(person.name)


def test_every_tab_follows_a_sign_in_and_a_sign_out(town, ana, lab):
    first = town.open()
    second = another_tab(first)
    expect(second.button("Sign in")).to_be_visible()
    first.submit("Sign in", {"Username": ana.name, "Password": PASSWORD})
    expect_signed_in_as(second, ana)
    second.composer.fill("a private draft")
    first.choose("Account menu", "Sign out")
    for tab in (first, second):
        expect(tab.button("Sign in")).to_be_visible()
        expect(tab.main).not_to_contain_text("You were signed out")
        assert tab.page.evaluate("localStorage.length") == 0


def test_a_stale_tab_never_acts_as_the_account_that_replaced_it(ana, ben, lab, cyd, bens):
    cyd.join(lab)
    bens.composer.fill("a private draft")
    bens.click("Leave server")
    name, _, value = cyd.headers["Cookie"].partition("=")
    bens.page.context.add_cookies([{"name": name, "value": value, "url": bens.page.url.partition("/servers")[0]}])
    bens.submit("Leave")
    expect_signed_in_as(bens, cyd)
    bens.expect_members(ana, ben, cyd)
    expect(bens.main).to_contain_text(f"This browser is now signed in as {cyd.name}.")
    expect(bens.composer).to_be_empty()
    assert "a private draft" not in bens.page.evaluate("JSON.stringify(localStorage)")


def test_a_401_on_signing_out_counts_as_signed_out(bens):
    bens.composer.fill("a private draft")
    bens.page.context.clear_cookies()
    bens.choose("Account menu", "Sign out")
    expect(bens.button("Sign in")).to_be_visible()
    expect(bens.main).not_to_contain_text("You were signed out")


def test_text_from_before_a_forced_sign_out_returns_only_to_its_author(ana, ben, anas, bens):
    for screen, person in ((anas, ana), (bens, ben)):
        screen.composer.fill("a private draft")
        person.post("/auth/signout")
        screen.submit("Sign in", {"Username": ben.name, "Password": PASSWORD})
        screen.expect_open("general")
    expect(bens.composer).to_have_value("a private draft")
    assert "a private draft" not in anas.page.content()
