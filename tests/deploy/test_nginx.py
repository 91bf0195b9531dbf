"""Hearth behind the shipped proxy configuration, over TLS."""

import re
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from testbed.chromium import PATIENCE_MS, open_chromium
from testbed.launcher import OPERATOR_KEY, PATIENCE, Hearth
from tests.deploy.shipped_proxy import LoggingProxy, ShippedProxy
from tests.harness.commands import command
from tests.harness.world import PASSWORD
from tests.webui.screen import Screen

OPERATOR = {"X-Operator-Key": OPERATOR_KEY}


@pytest.fixture(scope="module")
def site(postgres):
    hearth = Hearth(postgres.new_database())
    proxy = ShippedProxy(hearth.port)
    hearth.settings["HEARTH_PUBLIC_URL"] = proxy.url
    with hearth, proxy, httpx.Client(base_url=proxy.url, verify=proxy.tls, trust_env=False, timeout=PATIENCE) as http:
        yield SimpleNamespace(url=proxy.url, hearth=hearth, proxy=proxy, http=http)


def open_socket(site, headers, **options):
    return connect(
        f"wss{site.url.removeprefix('https')}/ws", ssl=site.proxy.tls, proxy=None, additional_headers=headers, **options
    )


def test_the_chat_and_the_dashboard_in_a_browser(site):
    with open_chromium() as browser:
        context = browser.new_context(base_url=site.url, ignore_https_errors=True)
        context.set_default_timeout(PATIENCE_MS)
        screen, other_tab = Screen(context.new_page()), Screen(context.new_page())
        screen.page.goto("/")
        screen.submit("Create account", {"Username": "ana", "Password": PASSWORD})
        screen.servers.get_by_role("button", name="Create server").click()
        screen.submit("Create", {"Server name": "Lab"})
        screen.expect_open("general")
        other_tab.page.goto("/")
        other_tab.expect_open("general")
        screen.say("through the proxy")
        expect(other_tab.message("through the proxy")).to_be_visible()
        assert {(cookie["secure"], cookie["httpOnly"]) for cookie in context.cookies()} == {(True, True)}

        dashboard = context.new_page()
        dashboard.goto("/ops")
        dashboard.get_by_label("Operator key").fill(OPERATOR_KEY)
        dashboard.get_by_role("button", name="Sign in").click()
        rows = dashboard.get_by_role("table", name="Connections").get_by_role("row").filter(has_text="ana")
        expect(rows).to_have_count(2)
        other_tab.page.close()
        expect(rows).to_have_count(1)


def test_an_invite_link_and_signing_out_in_a_browser(site):
    with open_chromium() as browser:
        host, guest = (Screen(browser.new_page(base_url=site.url, ignore_https_errors=True)) for _ in range(2))
        host.page.goto("/")
        host.submit("Create account", {"Username": "cyd", "Password": PASSWORD})
        host.click("Create server")
        host.submit("Create", {"Server name": "Den"})
        host.click("Invite")
        link = host.dialog.get_by_role("textbox", name="Link")
        expect(link).to_have_value(re.compile(f"^{re.escape(site.url)}/invite/"))

        guest.page.goto(link.input_value())
        guest.submit("Create account", {"Username": "dee", "Password": PASSWORD})
        guest.expect_open("general")
        guest.page.reload()
        guest.say("thanks for the link")
        expect(guest.message("thanks for the link")).to_be_visible()
        guest.choose("Account menu", "Sign out")
        expect(guest.button("Sign in")).to_be_visible()
        assert [cookie["name"] for cookie in guest.page.context.cookies()] == ["hearth_browser"]


def test_a_foreign_origin_is_refused(site):
    signed_up = site.http.post("/api/auth/signup", json={"username": "ben", "password": PASSWORD})
    cookie = signed_up.headers["Set-Cookie"].partition(";")[0]
    for origin, status in [("https://elsewhere.example", 403), (site.url, 201)]:
        assert site.http.post("/api/servers", json={"name": "Lab"}, headers={"Origin": origin}).status_code == status
    with pytest.raises(InvalidStatus, match="403"):
        open_socket(site, {"Cookie": cookie, "Origin": "https://elsewhere.example"})


def test_hearth_sees_the_clients_address_and_not_one_that_it_claims(site):
    token = site.http.post("/api/agents", json={"username": "dice"}, headers=OPERATOR).json()["token"]
    headers = {"Authorization": f"Bearer {token}", "X-Forwarded-For": "203.0.113.7"}
    with open_socket(site, headers, source_address=("127.0.0.9", 0)) as socket:
        socket.recv(PATIENCE)
        listed = site.http.get("/api/operator/connections?q=dice", headers=OPERATOR).json()
    assert [connection["address"] for connection in listed["connections"]] == ["127.0.0.9"]


def test_a_webhook_takes_a_large_body_and_its_secret_reaches_no_log(launch):
    hearth = launch()
    with (
        LoggingProxy(hearth.port) as proxy,
        httpx.Client(base_url=proxy.url, verify=proxy.tls, trust_env=False) as http,
    ):
        token = http.post("/api/agents", json={"username": "dice"}, headers=OPERATOR).json()["token"]
        http.headers["Authorization"] = f"Bearer {token}"
        http.post("/api/servers", json={"name": "Lab"})
        [general] = http.get("/api/channels").json()
        path = httpx.URL(http.post(f"/api/channels/{general['id']}/webhooks", json={"name": "CI"}).json()["url"]).path
        for size, status in [(2**20, 204), (2**20 + 1, 413), (2**22, 413)]:
            assert http.post(path, content='{"content": "hi"}'.ljust(size)).status_code == status
        assert http.post(path, content="{").status_code == 400
        hearth.stop()
        assert http.post(path).status_code == http.get("/api/health").status_code == 502
        proxy.child.stop()
        logs = [(proxy.folder / name).read_text() for name in ("access.log", "error.log")]
    assert all("/api/health" in log for log in logs)
    assert path.rpartition("/")[2] not in "".join([*logs, hearth.log])


def test_plain_http_is_sent_to_https(site):
    answer = site.http.get(f"http://127.0.0.1:{site.proxy.http_port}/invite/abc")
    assert (answer.status_code, answer.headers["Location"]) == (301, "https://127.0.0.1/invite/abc")


def test_the_doctor_tries_the_proxy_and_its_certificate(site):
    settings = {"DATABASE_URL": site.hearth.database_url, "PORT": site.hearth.port, "HEARTH_PUBLIC_URL": site.url}
    assert "WebSockets reach Hearth" in command("doctor", SSL_CERT_FILE=site.proxy.authority_file, **settings).stdout
    assert "certificate verify failed" in command("doctor", status=1, **settings).stdout
