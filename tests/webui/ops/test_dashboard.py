import json
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed

from testbed.launcher import OPERATOR_KEY, PATIENCE
from tests.harness.world import unique
from tests.webui.chat.test_accessibility import AXE, FIND_VIOLATIONS
from tests.webui.ops.page import open_dashboard, open_socket, rows_of, sign_in
from tests.webui.people import Person
from tests.webui.screen import NARROW


def close_code(socket):
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            socket.recv(PATIENCE)
    return closed.value.rcvd.code


@pytest.fixture
def page(town):
    return open_dashboard(town)


def test_its_address_may_end_with_a_slash(town):
    expect(open_dashboard(town, "/ops/").get_by_role("status")).to_have_text("Live")


def test_a_wrong_key_is_refused(town):
    page = town.open(path="/ops").page
    for key in ("not-the-operator-key", "ключ"):
        sign_in(page, key)
        expect(page.get_by_role("alert")).to_have_text("That operator key is wrong.")
    expect(page.get_by_role("table")).to_have_count(0)
    sign_in(page)
    expect(page.get_by_role("status")).to_have_text("Live")
    page.reload()
    page.get_by_role("button", name="Sign out").click()
    page.reload()
    expect(page.get_by_label("Operator key")).to_be_visible()


def test_a_connection_arrives_stalls_and_is_disconnected(page, town, hearth, proxy, ana, ben, lab):
    page.get_by_role("searchbox", name="Filter").fill(ben.name)
    expect(page.get_by_text("No connection matches.")).to_be_visible()
    row, operator = rows_of(page, ben), Person(town, {"X-Operator-Key": OPERATOR_KEY})
    with open_socket(ben, proxy) as stalled, open_socket(ana, hearth) as sender:
        expect(row).to_contain_text("live")
        expect(rows_of(page, ana)).to_have_count(0)

        proxy.stall()
        frame = json.dumps({"type": "message.send", "ref": 1, "channelId": lab.general.id, "body": "x" * 2000})
        while not operator.get("/operator/connections", q=ben.name).connections[0].queuedBytes:
            for _ in range(100):
                sender.send(frame)
            acks = 0
            while acks < 100:
                acks += '"type":"ack"' in sender.recv(PATIENCE)
        expect(row).to_contain_text("stalled")

        row.get_by_role("button", name=ben.name).click()
        expect(page.get_by_role("list", name="Replay buffer")).to_contain_text("message")
        assert "xxx" not in page.content()
        page.keyboard.press("Escape")

        row.get_by_role("button", name="Disconnect").click()
        expect(row).to_have_count(0)
        recent = page.get_by_role("region", name="Recent disconnects").get_by_role("listitem")
        expect(recent.filter(has_text=ben.name)).to_contain_text("by operator")
        proxy.restore()
        assert close_code(stalled) == 4409


def test_the_table_pages_sorts_and_pauses(page, town, hearth):
    agent = town.agent("many")
    rows = rows_of(page, agent)
    with ExitStack() as sockets:
        for _ in range(27):
            sockets.enter_context(open_socket(agent, hearth))
        page.get_by_role("searchbox", name="Filter").fill(agent.name)
        expect(rows).to_have_count(25)
        page.get_by_role("button", name="Next page").press("Enter")
        expect(rows).to_have_count(2)
        page.get_by_role("button", name="Age", exact=True).press("Enter")
        expect(page.get_by_role("columnheader", name="Age", exact=True)).to_have_attribute("aria-sort", "ascending")
        expect(rows).to_have_count(25)
        with page.expect_response(lambda response: "/connections" in response.url):
            page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("region", name="Recent disconnects")).to_contain_text(agent.name)
    expect(rows).to_have_count(25)
    page.get_by_role("button", name="Resume").click()
    expect(rows).to_have_count(0)


def test_an_agent_is_created_suspended_restored_and_recovered(page, town):
    name, dialog = unique("scout"), page.get_by_role("dialog")

    def status_with_shown_token():
        token = dialog.get_by_label("Token", exact=True).last.input_value()
        return Person(town, {"Authorization": f"Bearer {token}"}).request("GET", "/me").status_code

    page.get_by_role("button", name="Create agent").click()
    dialog.get_by_label("Username").fill(name)
    page.keyboard.press("Enter")
    assert status_with_shown_token() == 200
    page.keyboard.press("Escape")

    page.get_by_role("searchbox", name="Find an account").fill(name)
    # The token hasn't been copied, so its tray lies over this part of the page.
    page.get_by_role("region", name="Accounts").get_by_role("button", name=name).press("Enter")
    expect(dialog).to_contain_text("never connected")
    dialog.get_by_role("button", name="Issue recovery token").click()
    expect(dialog.get_by_label("Token", exact=True)).to_have_count(2)
    assert status_with_shown_token() == 200
    dialog.get_by_role("button", name="Suspend").click()
    expect(dialog).to_contain_text("suspended")
    assert status_with_shown_token() == 401
    dialog.get_by_role("button", name="Restore").click()
    expect(dialog).to_contain_text("offline")
    assert status_with_shown_token() == 200


def test_it_passes_axe_and_fits_a_narrow_window(page, town, hearth):
    agent = town.agent("atlas")
    with open_socket(agent, hearth):
        page.get_by_role("searchbox", name="Filter").fill(agent.name)
        expect(rows_of(page, agent)).to_be_visible()
        page.evaluate(AXE.read_text())
        assert not page.evaluate(FIND_VIOLATIONS)
        page.set_viewport_size(NARROW)
        assert page.locator(".ops").evaluate("element => element.scrollWidth") <= NARROW["width"]
        rows_of(page, agent).get_by_role("button", name=agent.name).click()
        expect(page.get_by_role("table", name="Sockets")).to_be_visible()
        assert not page.evaluate(FIND_VIOLATIONS)
