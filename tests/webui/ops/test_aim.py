"""A click lands on what it was aimed at."""

from contextlib import ExitStack

from playwright.sync_api import expect

from tests.harness.world import unique
from tests.webui.ops.page import card, open_account, open_dashboard, open_socket, rows_of


def test_rows_hold_still_under_the_pointer(town, hearth):
    page, prefix = open_dashboard(town), unique("crew")
    first, second, third, fourth = (town.create_agent(f"{prefix}_{n}") for n in range(4))
    page.get_by_role("searchbox", name="Filter").fill(prefix)
    with ExitStack() as sockets:
        leaving, _ = (sockets.enter_context(open_socket(agent, hearth)) for agent in (third, fourth))
        expect(rows_of(page, third)).to_be_visible()
        rows_of(page, fourth).hover()
        place = rows_of(page, fourth).bounding_box()
        leaving.close()
        expect(rows_of(page, third)).to_have_count(0)
        assert rows_of(page, fourth).bounding_box() == place
        for agent in (first, second):
            sockets.enter_context(open_socket(agent, hearth))
            expect(rows_of(page, agent)).to_be_visible()
        assert rows_of(page, fourth).bounding_box() == place
        page.mouse.move(5, 5)
        expect(page.locator(".browser tbody tr")).to_contain_text([first.name, second.name, fourth.name])

        # The disconnects are below the table, and the newest comes first.
        line = card(page, "Recent disconnects").get_by_role("listitem").filter(has_text=third.name)
        line.hover()
        place = line.bounding_box()
    expect(page.locator(".browser tbody tr")).to_have_count(0)
    assert line.bounding_box() == place


def double_click_slowly(page, button, between):
    """The page answers the first click before the second one comes."""
    button.hover()
    page.mouse.down(click_count=1), page.mouse.up(click_count=1)
    between()
    page.mouse.down(click_count=2), page.mouse.up(click_count=2)


def test_a_double_click_on_disconnect_acts_once(town, hearth, ana):
    page, actions = open_dashboard(town), []
    page.on("request", lambda request: request.method != "GET" and actions.append(request.method))
    page.get_by_role("searchbox", name="Filter").fill(ana.name)
    with open_socket(ana, hearth), open_socket(ana, hearth):
        rows = rows_of(page, ana)
        expect(rows).to_have_count(2)
        double_click_slowly(page, rows.first.get_by_text("Disconnect"), lambda: expect(rows).to_have_count(1))
        expect(card(page, "Recent disconnects")).to_contain_text(ana.name)
        assert actions == ["DELETE"]


def test_a_double_click_on_suspend_acts_once(town, ana):
    page, actions = open_dashboard(town), []
    page.on("request", lambda request: request.method != "GET" and actions.append(request.method))
    dialog = open_account(page, ana)
    restore = dialog.get_by_role("button", name="Restore")
    double_click_slowly(page, dialog.get_by_role("button", name="Suspend"), lambda: expect(restore).to_be_visible())
    with page.expect_response(f"**/accounts/{ana.id}"):
        expect(restore).to_be_visible()
    assert actions == ["PUT"]
