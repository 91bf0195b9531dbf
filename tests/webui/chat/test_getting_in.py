from playwright.sync_api import expect

from testbed.launcher import OPERATOR_KEY
from tests.harness.world import PASSWORD
from tests.webui.people import Person

IPHONE = (
    "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) "
    "Version/17.5 Mobile/15E148 Safari/604.1"
)


def link_for(person):
    operator = Person(person.town, {"X-Operator-Key": OPERATOR_KEY})
    return operator.post(f"/operator/accounts/{person.id}/password-link").url


def test_a_person_recognises_their_sign_ins_and_ends_them(town, ana, anas):
    phone, forgotten = town.open(user_agent=IPHONE), town.sign_in(ana.name)
    phone.submit("Sign in", {"Username": ana.name, "Password": PASSWORD})
    phone.expect_open("general")
    anas.choose("Account menu", "Sign-ins")
    rows = anas.dialog.get_by_role("listitem")
    expect(rows).to_contain_text(["This browser", "Safari on iOS", "Unknown browser"])

    rows.filter(has_text="Safari on iOS").get_by_role("button", name="Sign out").click()
    expect(phone.button("Sign in")).to_be_visible()
    expect(rows).to_have_count(2)
    anas.click("Sign out everywhere else")
    expect(rows).to_have_count(1)
    assert forgotten.request("GET", "/me").status_code == 401


def test_a_password_link_works_once_and_a_dead_one_says_so_at_once(town, ana, ben, anas):
    replaced, link = link_for(ana), link_for(ana)
    screen = town.open(ben, replaced)
    expect(screen.alert).to_contain_text("ask the operator for a new one")
    expect(screen.page.get_by_label("New password")).to_have_count(0)

    screen.page.goto(link)
    expect(screen.page.get_by_label("Username")).to_have_value(ana.name)
    screen.click("Show what you typed")
    expect(screen.page.get_by_label("New password")).to_have_attribute("type", "text")
    screen.submit("Set password", {"New password": "short"})
    expect(screen.alert).to_contain_text("at least 8 characters")
    screen.submit("Set password", {"New password": "a new password"})
    screen.expect_open("general")
    assert "#" not in screen.page.url
    assert screen.page.request.get("/api/me").json()["id"] == ana.id
    expect(anas.button("Sign in")).to_be_visible()
