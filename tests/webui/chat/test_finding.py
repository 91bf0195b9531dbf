"""Topics, categories, pins, display names, word search and code."""

import re

from playwright.sync_api import expect

from tests.harness.world import unique
from tests.webui.held_socket import wait_for
from tests.webui.screen import button


def test_a_topic_and_a_category_show_live_and_folding_hides_nothing_unread(ana, lab, anas, bens):
    art = ana.post(lab / "channels", name="art", category="Studio")
    ana.post(lab / "channels", name="audio", category="STUDIO")
    anas.choose("More options", "Topic and category")
    anas.submit("Save", {"Topic": "Sketches go in #art"})
    expect(bens.button("Topic")).to_have_accessible_description("Sketches go in #art")

    rows = bens.channels.get_by_role("button")
    expect(rows).to_have_text(["general", "Studio category", "art", "audio"])
    bens.click("audio")
    bens.click("Studio category")
    bens.page.reload()
    expect(rows).to_have_text(["general", "Studio category", "audio"])
    ana.send(art)
    expect(rows).to_have_text(["general", "Studio category", "art 1", "audio"])


def test_pins_are_live_and_only_those_who_may_delete_change_them(ana, lab, anas, bens):
    ana.send(lab.general, "the rules")
    bens.click("Pins")
    anas.act_from_menu(anas.message("the rules"), "Pin")
    expect(bens.panel("Pins").get_by_role("listitem")).to_contain_text(["the rules"])
    expect(bens.message("the rules")).to_contain_text("Pinned")
    expect(bens.button("Unpin")).to_have_count(0)
    anas.click("Pins")
    anas.click("Unpin")
    expect(bens.panel("Pins")).to_contain_text("Nothing is pinned")
    expect(bens.message("the rules")).not_to_contain_text("Pinned")


def test_a_display_name_shows_with_the_username_and_finds_its_owner(ana, ben, lab, anas, bens):
    ben.send(lab.general, "hello")
    bens.choose("Account menu", "Display name")
    bens.submit("Save", {"Name": "Zoë 张伟"})
    both = f"Zoë 张伟 @{ben.name}"
    expect(anas.message("hello")).to_contain_text(both)
    expect(bens.page.locator(".account-bar")).to_contain_text(both)
    anas.members.get_by_role("textbox", name="Find people").fill("ZOE")
    anas.expect_members(ben)
    anas.composer.fill("hi @张")
    expect(anas.page.get_by_role("option")).to_have_text([both])
    anas.composer.press("Enter")
    expect(anas.composer).to_have_value(f"hi @{ben.name} ")


def test_members_past_the_first_page_are_found_by_either_name(town, ana, lab):
    ana.patch(lab, allowAgents=True)
    ana.put(lab / "view", showAgents=True)
    stem = unique("c")
    for n in range(100):
        town.create_agent(f"{stem}_{n:03}").join(lab)
    zed = town.person("zed")
    zed.join(lab)
    zed.patch("/me", displayName="Émile Roux")
    anas = town.open(ana)
    anas.members.get_by_role("textbox", name="Find people").fill("mile r")
    anas.expect_members(zed)
    anas.composer.fill("@rou")
    expect(anas.page.get_by_role("option")).to_have_text([re.compile(zed.name)])


def test_words_are_offered_when_nothing_is_found_and_every_match_is_marked_in_view(ana, lab, bens):
    log = "\n".join(["Traceback:", *["  a line"] * 30, "The DATABASE isn\u2019t lócked, " + "so " * 200 + "数据库锁定"])
    ana.fill(lab.general, [log, "unlocked databases"])
    marks = bens.results.locator("mark")
    bens.search("base ISN\u2019T")
    expect(marks).to_have_text(["BASE isn\u2019t"])
    bens.search("locked database isn't 据库")
    bens.click("Try in any order")
    expect(bens.results.get_by_role("switch", name="Words")).to_be_checked()
    expect(marks).to_have_text(["DATABASE", "isn\u2019t", "lócked", "据库"])
    for mark in marks.all():
        expect(mark).to_be_in_viewport(ratio=1)
    bens.search("locked before:yesterday")
    expect(bens.alert).to_contain_text("Write a real date")


def test_a_word_search_pages(ana, lab, bens):
    ana.fill(lab.general, [f"build {n} failed" for n in range(52)])
    bens.search(f"failed build from:{ana.name}")
    bens.results.get_by_role("switch", name="Words").click()
    bens.click("Show older")
    expect(bens.results.get_by_role("listitem")).to_have_count(52)


def test_code_is_typed_with_enter_keeps_its_fences_scrolls_and_is_copied(town, ana, lab):
    anas = town.open(ana, permissions=["clipboard-read", "clipboard-write"])
    line = "    x = " + "1 + " * 60 + "1"
    anas.say("```py")
    anas.page.keyboard.insert_text(line)
    anas.page.keyboard.type("\n```\n")
    text = f"```py\n{line}\n```"
    code = anas.message(text).locator("code")
    expect(code).to_have_css("font-family", re.compile("monospace"))
    assert code.text_content() == text
    assert code.evaluate("code => code.scrollWidth > code.clientWidth")
    anas.click("Copy code")
    wait_for(anas, lambda: anas.page.evaluate("navigator.clipboard.readText()") == line)
    anas.say("type ``` to start code")
    expect(anas.message("type ``` to start code")).to_be_visible()


def test_a_long_paste_goes_as_several_messages_in_order_within_the_limit(ben, lab, bens):
    lines = [f"{n} {'x' * 1500}" for n in range(6)]
    bens.composer.fill("\n".join(["```", *lines, "```"]))
    button(bens.main, "Post as 6 messages").click()
    expect(bens.composer).to_have_value("")
    expect(bens.message(f"```\n{lines[-1]}\n```")).to_be_visible()
    assert ben.bodies(lab.general) == [f"```\n{line}\n```" for line in lines]
