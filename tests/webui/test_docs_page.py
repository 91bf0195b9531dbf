"""/docs: the guide, and Swagger UI under the content policy."""

import json
import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from hearth.api import openapi
from testbed.launcher import OPERATOR_KEY


def test_it_has_every_route_frame_and_event_and_asks_no_other_host(town, hearth):
    page, asked = town.open(None, path=None).page, []
    page.on("request", lambda request: asked.append(request.url))
    page.goto("/docs")
    document = json.loads(openapi.document())
    schemas = document["components"]["schemas"]
    expect(page.locator(".opblock")).to_have_count(sum(map(len, document["paths"].values())))
    titles = page.locator(".models .json-schema-2020-12__title")
    expect(titles).to_have_count(len(schemas))
    unions = ("ClientFrame", "ControlFrame", "Event")
    types = [type for union in unions for type in schemas[union]["discriminator"]["mapping"]]
    assert [title.partition(": ")[2] for title in titles.all_inner_texts()[: len(types)]] == types
    page.get_by_role("button", name="Event: message.created").click()
    expect(page.locator(".models").get_by_text("nonce", exact=True)).to_be_visible()

    page.locator(".opblock", has_text="/api/health").get_by_role("button").first.click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"ok": true')
    assert all(url.startswith((f"{hearth.url}/", "data:")) for url in asked)

    links = page.locator(".guide a, nav a").evaluate_all("links => links.map(link => link.getAttribute('href'))")
    assert [link for link in links if link != "/api/openapi.json" and page.locator(link).count() != 1] == []
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390


@pytest.mark.skipif(not shutil.which("curl"), reason="Install curl to run this.")
def test_the_first_bots_five_requests_work_as_written(town, ana, lab):
    page = town.open(None, path="/docs").page
    expect(page.get_by_role("heading").first).to_have_text("A first bot in five requests")
    expect(page.locator("pre").first).to_contain_text(re.sub("/docs$", "", page.url))
    setup, create, join, channels, send, read = page.locator("#first-bot pre").all_inner_texts()
    ana.patch(lab, allowAgents=True)
    ana.put(lab / "view", showAgents=True)
    variables = {"HEARTH_OPERATOR_KEY": OPERATOR_KEY, "CODE": lab.code}

    def run(request):
        return json.loads(subprocess.check_output(["sh", "-c", f"{setup}\n{request}"], env=variables, timeout=30))

    variables["TOKEN"] = run(create)["token"]
    assert run(join)["id"] == lab.id
    variables["CHANNEL"] = str(run(channels)[0]["id"])
    variables["MESSAGE"] = str(run(send)["id"])
    assert ana.get(f"/messages/{variables['MESSAGE']}").author.username == "greeter"
    ana.send(lab.general, "I am")
    assert [message["body"] for message in run(read)["messages"]] == ["I am"]
