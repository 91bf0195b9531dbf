"""Invitations and passwords."""

from playwright.sync_api import expect

from tests.harness.world import PASSWORD, unique


def test_an_invite_link_names_its_server_and_enter_creates_the_account(town, lab):
    screen = town.open(path="/invite/nonsense")
    expect(screen.main).to_contain_text("This invitation doesn't work")
    screen.page.goto(f"/invite/{lab.code}")
    expect(screen.main.get_by_role("heading")).to_have_text("You've been invited to Lab")
    screen.page.get_by_label("Username").fill(unique("dee"))
    password = screen.page.get_by_label("Password")
    screen.click("Show what you typed")
    expect(password).to_have_attribute("type", "text")
    screen.say(PASSWORD, password)
    screen.expect_open("general")


def test_a_dead_invite_link_says_so_to_someone_signed_in(town, ben, lab):
    expect(town.open(ben, "/invite/nonsense").dialog).to_contain_text("This invitation doesn't work")


def test_a_new_code_and_a_new_password_show_without_a_socket(town, ana, lab):
    screen = town.open(ana, path=None)
    screen.page.route_web_socket("**/ws*", lambda socket: None)
    screen.page.goto("/")
    screen.click("Invite")
    screen.click("Replace code")
    expect(screen.dialog.get_by_role("textbox", name="Invite code")).not_to_have_value(lab.code)
    screen.click("Close")
    screen.choose("Account menu", "Change password")
    screen.submit("Change", {"Current password": PASSWORD, "New password": "another horse"})
    expect(screen.status.filter(has_text="Your password has been changed.")).to_be_visible()
