"""Drafts, buttons, sources, commands and webhooks, and what is offered to those who hide agents."""

import json
import re

from playwright.sync_api import expect

from tests.webui.drafting import drafting
from tests.webui.held_socket import wait_for
from tests.webui.screen import button
from tests.webui.traffic import Traffic

# Records each distinct state of a list's last row, with how many rows there are.
WATCH_LAST_ROW = """log => {
  window.states = new Set();
  const record = () => {
    const rows = [...log.querySelectorAll(".message")];
    const { top, height } = rows.at(-1).getBoundingClientRect();
    states.add(JSON.stringify([rows.length, top, height, rows.at(-1).querySelector(".body").textContent]));
  };
  record();
  new MutationObserver(record).observe(log, { childList: true, subtree: true });
}"""


def test_an_answer_grows_under_its_question_and_its_message_takes_its_place(town, ben, atlas, lab, showing):
    question = ben.send(lab.general, "/forecast Oslo")
    bens = town.open(ben)
    sign = bens.button(f"{atlas.name} is working…")
    with drafting(atlas, parentId=question.id, text="") as draft:
        expect(sign).to_be_visible()
        draft["text"] = "Fog, "
        expect(sign).to_contain_text("Fog,")
        sign.click()
        draft["text"] = "Fog, then sun. "
        expect(bens.replies).to_contain_text("Fog, then sun.")
        expect(bens.replies.get_by_role("article")).to_have_count(0)
        expect(bens.message(question.body, bens.thread)).to_be_visible()
        bens.replies.evaluate(WATCH_LAST_ROW)
    atlas.send(question, "Fog, then sun.")
    expect(bens.message("Fog, then sun.", bens.replies)).to_be_visible()
    assert bens.page.evaluate("states.size") == 1
    expect(sign).to_have_count(0)


def test_a_draft_that_comes_after_its_message_is_ignored_and_another_is_not(town, ana, ben, atlas, lab, showing):
    def connect(page):
        def pass_on(text):
            page.send(text)
            if message := json.loads(text).get("message"):
                for author, so_far in [(message["author"], "All gr"), (other, "On it")]:
                    page.send(json.dumps({**message, "type": "draft", "author": author, "text": so_far}))

        page.connect_to_server().on_message(pass_on)

    other = {"id": 1, "username": "beacon", "kind": "agent"}
    bens = town.open(ben, path=None)
    bens.page.route_web_socket(re.compile("/ws"), connect)
    with bens.page.expect_request(re.compile("/assets/deferred-")):  # The page asks for it once its socket is up.
        bens.page.goto("/")
    bens.expect_open("general")
    bens.log.evaluate("""log => {
      window.drafted = new Set();
      const record = () => log.querySelectorAll(".draft .body").forEach(body => drafted.add(body.textContent));
      new MutationObserver(record).observe(log, { childList: true, subtree: true });
    }""")
    atlas.send(lab.general, "All green")
    bens.expect_messages(["All green"])
    wait_for(bens, lambda: bens.page.evaluate("drafted.has('On it')"))
    assert bens.page.evaluate("[...drafted]") == ["On it"]


def test_buttons_are_pressed_once_and_sources_lead_to_their_places(town, ana, ben, atlas, lab, showing):
    notes = ana.new_channel(lab, "notes")
    kept, gone = ana.send(ana.send(notes, "Plans"), "Friday it is"), ana.send(notes)
    sources = [
        {"kind": "web", "title": "Release notes", "url": "https://example.org/4.2"},
        {"kind": "message", "title": "The date", "messageId": kept.id},
        {"kind": "message", "title": "Lost", "messageId": gone.id},
    ]
    asking = atlas.post(
        lab.general / "messages", body="Deploy?", actions=[{"id": "go", "label": "Go"}], sources=sources
    )
    ana.delete(gone)
    bens = town.open(ben, path=None)
    traffic = Traffic(bens)
    ana.put(lab / "members" / ben / "timeout", seconds=600)
    expect(bens.button("Go")).to_be_disabled()
    ana.delete(lab / "members" / ben / "timeout")
    expect(bens.composer).to_be_enabled()
    with bens.page.expect_response(re.compile("/actions/go")) as pressing:
        bens.button("Go").dblclick()
    assert pressing.value.status == 204
    atlas.patch(asking, body="Deployed", actions=[])
    expect(bens.button("Go")).to_have_count(0)
    expect(bens.message("Deployed")).to_be_focused()
    assert sum("/actions/" in path for path in traffic.requests) == 1

    expect(bens.log.get_by_role("link")).to_have_text("web Release notes example.org")
    bens.click("message Lost")
    expect(bens.alert).to_have_text("That message was deleted, or you can't see it.")
    bens.click("message The date")
    expect(bens.message("Friday it is", bens.replies)).to_be_visible()


def test_commands_and_agents_names_complete_and_a_path_is_sent(ben, atlas, lab, showing, bens):
    options = bens.page.get_by_role("option")
    expect(bens.member(atlas).get_by_role("img")).to_have_accessible_name("Offline")
    bens.composer.press_sequentially("/u")
    atlas.put("/me/commands", commands=[{"name": "uptime", "description": "How long"}, {"name": "deploy"}])
    expect(options).to_have_text([f"/uptime How long {atlas.name}"])
    bens.composer.press("Enter")
    bens.composer.press_sequentially("@atl")
    expect(options).to_have_text([f"{atlas.name} Agent"])
    bens.composer.press("Tab")
    expect(bens.composer).to_have_value(f"/uptime @{atlas.name} ")
    bens.say("/usr/bin")
    bens.say("/uptime")
    bens.expect_messages(["/usr/bin", "/uptime"])


def test_someone_who_hides_agents_is_asked_once_and_offered_the_switch(town, ana, ben, lab):
    ana.patch(lab, allowAgents=True)  # There is no agent, and nothing here may depend on one.
    bens = town.open(ben, path=None)
    traffic = Traffic(bens)
    bens.click("Keep them hidden")
    bens.page.reload()
    bens.expect_open("general")
    expect(bens.button("Show them")).to_have_count(0)

    offer = bens.button("Show answers")
    for text, offered in [
        ("/forecast Oslo", 1),
        (f"@{ana.name} hi", 0),
        ("@sage hi", 1),
        ("/usr/bin", 0),
        ("/help", 1),
    ]:
        bens.say(text)
        expect(bens.message(text)).to_be_visible()
        expect(offer).to_have_count(offered)
    assert not [path for path in traffic.paths if "/agents" in path]
    offer.click()
    expect(bens.checkbox("Show agent activity")).to_be_checked()
    expect(offer).to_have_count(0)


def test_mentioning_a_person_under_an_agents_message_brings_a_warning(ana, atlas, lab, showing, bens):
    atlas.send(lab.general, "Build failed")
    bens.act(bens.message("Build failed"), "Reply in thread")
    warning = bens.thread.get_by_text("people who hide agents won't see it")
    bens.reply_box.fill(f"@{atlas.name} tell @{ana.name} please")
    expect(warning).to_be_visible()
    bens.reply_box.fill(f"@{atlas.name} again please")
    expect(warning).to_have_count(0)


def test_a_webhook_is_made_posts_under_its_name_and_is_revoked(ana, atlas, lab, anas):
    anas.click("Show them")
    anas.choose("More options", "Webhooks")
    anas.submit("Create", {"Webhook name": "Nightly"})
    route = anas.dialog.get_by_role("textbox", name="Slack-style address").input_value().partition("/api")[2]
    assert ana.request("POST", route, json={"text": "Backup done"}).is_success
    for name in ("Done", "Revoke", "Revoke for good"):
        button(anas.dialog, name).press("Enter")
    expect(anas.dialog.get_by_role("listitem")).to_have_count(0)
    assert ana.request("POST", route, json={"text": "Again"}).status_code == 404

    anas.page.keyboard.press("Escape")
    expect(anas.message("Backup done")).to_contain_text("Nightly webhook Agent")
    anas.choose("More options", "Audit log")
    expect(anas.panel("Audit log")).to_contain_text(re.compile("revoked the webhook .+Nightly.+ in #general"))
