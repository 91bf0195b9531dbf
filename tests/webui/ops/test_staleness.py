"""The dashboard claims only what it knows. It is opened through a proxy, on one of two nodes."""

import re
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from testbed.launcher import OPERATOR_KEY, Hearth
from tests.harness.processes import children_of_kind, frozen, kill
from tests.webui.ops.page import card, open_account, open_dashboard, open_socket, rows_of, sign_in


@pytest.fixture(scope="module")
def hearth(postgres):
    with Hearth(postgres.new_database(), HEARTH_GATEWAYS=1) as hearth:
        yield hearth


@pytest.fixture(scope="module")
def other(hearth):
    with Hearth(hearth.database_url, HEARTH_GATEWAYS=1) as other:
        yield other


@pytest.fixture
def page(town, proxy, other):
    return open_dashboard(town, through=proxy)


def test_a_frozen_api_or_a_lost_link_shows_as_stale(page, hearth, proxy, ana):
    status, state = page.get_by_role("status"), rows_of(page, ana).locator(".pill")
    with open_socket(ana, hearth):
        expect(state).to_have_css("filter", "none")
        with frozen(children_of_kind(hearth.supervisor(), "api")):
            expect(status).to_contain_text("Stale: no answer since")
            expect(state).to_have_css("filter", "grayscale(1)")
        expect(status).to_have_text("Live")
        proxy.cut()
        expect(state).to_have_css("filter", "grayscale(1)")
        proxy.restore()
        expect(state).to_have_css("filter", "none")


def test_a_poll_that_is_never_answered_is_repeated(page):
    status, hanging = page.get_by_role("status"), []
    expect(status).to_have_text("Live")
    page.route("**/operator/overview?*", lambda route: route.continue_() if hanging else hanging.append(route))
    expect(status).to_contain_text("Stale: no answer since")
    expect(status).to_have_text("Live")


def test_a_frozen_gateway_s_sockets_are_unknown_and_not_gone(page, town, other):
    agent = town.agent("atlas")
    with open_socket(agent, other):
        expect(rows_of(page, agent)).to_be_visible()
        with frozen(children_of_kind(other.supervisor(), "gateway")):
            expect(page.get_by_role("status")).to_have_text("Not responding: gateway")
            expect(card(page, "Connections")).to_contain_text("No answer from 1 gateway")
            expect(card(page, "Connections")).not_to_contain_text("Nobody")
            expect(card(page, "Connected")).to_contain_text("at least")
            expect(card(page, "Offline agents")).to_contain_text("Unknown")
            expect(open_account(page, agent)).to_contain_text("unknown")
        expect(page.get_by_role("dialog").get_by_text("connected", exact=True)).to_be_visible()


def test_a_crash_stays_listed_with_the_sockets_lost(page, other, ana):
    with open_socket(ana, other), open_socket(ana, other):
        expect(card(page, "Connected")).to_contain_text("2 sockets")
        kill(children_of_kind(other.supervisor(), "gateway"))
        other.wait_healthy()
    expect(card(page, "Restarts")).to_contain_text(re.compile(r"gatewaycrashed.*2 sockets lost, up \d+ "))
    expect(page.get_by_role("banner")).to_contain_text("gateway crashed")


def test_ages_ignore_the_browser_s_clock(page, other, ana):
    page.clock.set_fixed_time(datetime(2099, 1, 1, tzinfo=UTC))
    with open_socket(ana, other):
        expect(rows_of(page, ana)).to_contain_text(re.compile(r"\d+ s"))


def test_a_low_disk_on_another_node_is_shown(page, town, other, ana, tmp_path):
    with open_socket(ana, other):
        expect(card(page, "Connected")).to_contain_text("1 socket")
        other.restart(HEARTH_DISK_FOLDER=tmp_path, HEARTH_DISK_RESERVE_MB=10**9)
    expect(page.get_by_role("alert")).to_contain_text(re.compile("Disk low: .* free, new text is refused"))
    expect(card(page, "Restarts")).to_contain_text(re.compile(r"gatewaystopped[^,]*1 socket lost"))
    metrics = page.request.get("/metrics", headers={"Authorization": f"Bearer {OPERATOR_KEY}"}).text()
    assert "hearth_disk_low 1.0" in metrics and "hearth_disk_free_bytes " in metrics


def test_a_key_that_has_changed_is_dropped_at_the_first_401(page):
    expect(card(page, "Connections")).to_be_visible()
    page.clock.install()
    page.route("**/api/**", lambda route: route.continue_(headers={"X-Operator-Key": "the-key-before-this-one"}))
    expect(page.get_by_role("alert")).to_have_text("The operator key has changed; enter the new one.")
    page.unroute_all(behavior="wait")
    # Recorded in the page, since Playwright may report a request late that was made before the 401.
    page.evaluate("() => { const real = fetch; asked = []; fetch = (...all) => (asked.push(all[0]), real(...all)); }")
    page.clock.run_for(60_000)
    with page.expect_response("**/operator/accounts?*"):
        sign_in(page)
    assert page.evaluate("asked[0]").endswith("suspended=true&limit=1")
