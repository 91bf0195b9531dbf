"""The account dialog: tokens, password links and suspension."""

import pytest
from playwright.sync_api import expect

from tests.webui.ops.page import card, open_account, open_dashboard, open_socket, rows_of, sign_in
from tests.webui.people import Person
from tests.webui.screen import NARROW


@pytest.fixture
def page(town):
    return open_dashboard(town)


def test_on_a_phone_a_suspended_agent_s_token_is_revoked(town):
    agent, page = town.agent("atlas"), open_dashboard(town, viewport=NARROW, has_touch=True, is_mobile=True)
    extra = Person(town, {"Authorization": f"Bearer {agent.post('/tokens', name='laptop', scope='read').token}"})
    dialog = open_account(page, agent)
    tokens = dialog.get_by_role("list", name="Tokens").get_by_role("listitem")
    dialog.get_by_role("button", name="Suspend").tap()
    expect(dialog).to_contain_text("suspended")
    expect(tokens).to_contain_text(["initialwrite", "laptopread"])
    tokens.last.get_by_role("button", name="Revoke").tap()
    dialog.get_by_role("button", name="Revoke for good").tap()
    expect(tokens).to_have_count(1)
    dialog.get_by_role("button", name="Restore").tap()
    expect(dialog).to_contain_text("offline")
    assert [who.request("GET", "/me").status_code for who in (agent, extra)] == [200, 401]


def test_a_token_s_scope_is_current_and_its_revocation_is_listed(page, town, hearth):
    agent = town.agent("atlas")
    token = agent.post("/tokens", name="laptop")
    page.get_by_role("searchbox", name="Filter").fill(agent.name)
    with open_socket(Person(town, {"Authorization": f"Bearer {token.token}"}), hearth):
        expect(rows_of(page, agent)).to_contain_text("laptop write")
        agent.patch(f"/tokens/{token.id}", scope="read")
        expect(rows_of(page, agent)).to_contain_text("laptop read")
        agent.delete(f"/tokens/{token.id}")
        expect(rows_of(page, agent)).to_have_count(0)  # Hearth must close the socket before this test does.
    for _ in range(31):
        with open_socket(agent, hearth):
            pass
    recent = card(page, "Recent disconnects")
    lines = recent.get_by_role("listitem").filter(has_text=agent.name)
    expect(lines.filter(has_text="left")).to_have_count(30)
    recent.get_by_role("button", name="Older").press("Enter")
    expect(lines.filter(has_text="laptop")).to_be_visible()
    recent.get_by_label("Reason").select_option(label="token revoked")
    expect(lines).to_contain_text(["token revoked"])
    expect(lines).to_have_count(1)


@pytest.mark.parametrize(("kind", "label"), [("agent", "Token"), ("person", "Password link")])
def test_a_new_secret_outlasts_a_stray_click_and_is_in_no_error(page, town, kind, label):
    dialog = open_account(page, getattr(town, kind)("someone"))
    dialog.get_by_role("button", name="Issue").click()
    field = page.get_by_label(label, exact=True)
    secret = field.input_value()
    page.evaluate("delete Navigator.prototype.clipboard")
    page.get_by_role("button", name="Copy").press("Enter")
    expect(page.get_by_role("alert")).to_have_text(
        "This browser won't copy for you, so press Show and copy it by hand."
    )
    page.mouse.click(5, 5)
    expect(dialog).to_have_count(0)
    expect(field).to_have_value(secret)
    expect(page.get_by_role("button", name="Done")).to_be_disabled()
    page.get_by_role("button", name="Show").click()
    expect(field).to_have_attribute("type", "text")
    page.get_by_role("button", name="Done").click()
    expect(field).to_have_count(0)


def test_with_storage_turned_off_an_account_is_found_by_its_mention(town, hearth, ana, ben):
    page = town.open(path=None).page
    page.add_init_script("Object.defineProperty(window, 'sessionStorage', {get() { throw new DOMException('No') }})")
    page.goto("/ops")
    sign_in(page)
    with open_socket(ana, hearth), open_socket(ben, hearth):
        expect(rows_of(page, ben)).to_be_visible()
        for box in ("Filter", "Find an account"):
            page.get_by_role("searchbox", name=box).fill(f" @{ana.name.upper()} ")
        expect(rows_of(page, ben)).to_have_count(0)
        expect(rows_of(page, ana)).to_be_visible()
        expect(card(page, "Accounts").get_by_role("button", name=ana.name)).to_be_visible()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Operator key")).to_be_visible()
