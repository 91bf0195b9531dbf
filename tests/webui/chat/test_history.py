"""Paging, the reader's place, and URLs."""

import json
import re

import pytest
from playwright.sync_api import expect
from websockets.sync.client import connect

from tests.webui.screen import button, url_of
from tests.webui.traffic import HeldReads


def lines(start, stop):
    return [f"line {n}" for n in range(start, stop)]


@pytest.fixture
def history(ana, lab):
    return ana.fill(lab.general, lines(0, 120))


def top_of(row):
    return row.bounding_box()["y"]


def test_12_7_a_channel_opens_at_its_latest_fifty(ana, lab, history, bens):
    ana.new_channel(lab)
    bens.expect_messages(lines(70, 120))
    bens.click("Load earlier messages")
    bens.expect_messages(lines(20, 120))
    bens.click("releases")
    expect(bens.button("Load earlier messages")).to_have_count(0)
    ana.send(lab.general, "line 120")
    bens.click("general")
    bens.expect_messages(lines(71, 121))
    expect(bens.message("line 120")).to_be_in_viewport()


def test_12_8_earlier_messages_join_without_gaps_or_doubles(ana, lab, history, bens):
    ana.fill(lab.general, lines(120, 123))
    for first in (20, 0):
        bens.click("Load earlier messages")
        bens.expect_messages(lines(first, 123))
    expect(bens.button("Load earlier messages")).to_have_count(0)


def test_reading_back_never_jumps_and_there_is_a_way_to_the_present(ana, ben, cyd, lab, history, bens):
    bens.button("Load earlier messages").scroll_into_view_if_needed()
    expect(bens.button("Jump to present")).to_be_visible()
    place = bens.message("line 72")
    before = pytest.approx(top_of(place), abs=1)

    bens.click("Load earlier messages")
    bens.expect_messages(lines(20, 120))
    assert top_of(place) == before
    ana.send(lab.general, "line 120")
    ana.delete(history[20])
    bens.expect_messages(lines(21, 121))
    assert top_of(place) == before
    # A block makes the page fetch everything again.
    cyd.join(lab)
    cyd.send(lab.general)
    expect(bens.message("hello")).to_be_attached()
    ben.put(f"/blocks/{cyd.id}")
    expect(bens.message("Blocked message")).to_be_attached()
    assert top_of(place) == before

    bens.click("Jump to present")
    ana.send(lab.general, "line 121")
    expect(bens.message("line 121")).to_be_in_viewport()


def test_a_very_long_feed_draws_only_what_is_near_and_loses_nothing(town, ana, lab):
    with connect(town.hearth.url.replace("http", "ws") + "/ws", additional_headers=ana.headers, proxy=None) as socket:
        for body in lines(0, 700):
            socket.send(json.dumps({"type": "message.send", "ref": body, "channelId": lab.general.id, "body": body}))
        while json.loads(socket.recv()).get("ref") != "line 699":
            pass
    screen = town.open(ana)
    for first in range(650, 0, -50):
        screen.button("Load earlier messages").scroll_into_view_if_needed()
        before = top_of(screen.message(f"line {first}"))
        screen.click("Load earlier messages")
        expect(screen.message(f"line {first - 1}")).to_be_attached()
        assert top_of(screen.message(f"line {first}")) == pytest.approx(before, abs=1)
    expect(screen.message("line 400")).to_have_count(0)
    for line in range(50, 700, 25):
        screen.message(f"line {line}").evaluate("row => row.scrollIntoView()")
    screen.click("Jump to present")
    expect(screen.message("line 699")).to_be_in_viewport()


def test_a_search_result_opens_at_its_message_however_old(ana, lab, history, bens):
    ana.patch(history[3], body="the old needle")
    bens.search("needle")
    bens.results.get_by_role("listitem").get_by_role("button").click()
    expect(bens.message("the old needle")).to_be_in_viewport()
    bens.page.reload()
    expect(bens.message("the old needle")).to_be_in_viewport()

    ana.send(lab.general, "line 120")
    for last in ("line 53", "line 103", "line 120"):
        bens.message(last).evaluate("row => row.scrollIntoView()")
    bens.expect_messages([*lines(0, 3), "the old needle", *lines(4, 121)])


def test_sending_from_the_past_returns_to_the_present(town, ben, lab, history):
    screen = town.open(ben, f"{url_of(lab.general)}/messages/{history[3].id}")
    expect(screen.message("line 3")).to_be_in_viewport()
    screen.say("back now")
    expect(screen.message("back now")).to_be_in_viewport()
    expect(screen.message("line 119")).to_be_in_viewport()


def test_choosing_the_channel_again_returns_to_the_present(town, ben, lab, history):
    screen = town.open(ben, f"{url_of(lab.general)}/messages/{history[3].id}")
    expect(screen.message("line 3")).to_be_in_viewport()
    screen.click("general")
    screen.expect_messages(lines(70, 120))
    expect(screen.message("line 119")).to_be_in_viewport()


def test_back_forward_and_reload_follow_every_kind_of_place(ana, ben, lab, bens):
    ana.send(ana.send(ana.new_channel(lab), "v2"), "notes")
    ana.send(ana.converse(ben), "psst")
    for name in ("releases", "1 reply", ana.name):
        bens.click(name)
    bens.page.reload()
    bens.expect_messages(["psst"])
    bens.page.go_back()
    bens.expect_messages(["notes"], bens.replies)
    bens.page.go_back()
    expect(bens.thread).to_have_count(0)
    bens.expect_open("releases")
    bens.page.go_back()
    bens.expect_open("general")
    bens.page.go_forward()
    bens.expect_messages(["v2"])


def test_a_messages_link_can_be_copied_and_followed(ana, lab, bens):
    ana.send(ana.send(ana.new_channel(lab), "v2"), "notes")
    bens.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    bens.click("releases")
    bens.click("1 reply")
    bens.act(bens.message("notes", bens.replies), "Copy link")
    link = bens.page.evaluate("navigator.clipboard.readText()")
    bens.click("general")
    bens.say(link)
    bens.message(link).get_by_role("link").click()
    expect(bens.message("notes", bens.replies)).to_have_class(re.compile("sought"))


def test_a_long_thread_pages_too(ana, lab, bens):
    ana.fill(ana.send(lab.general), lines(0, 55))
    bens.click("55 replies")
    button(bens.replies, "Load earlier replies").click()
    bens.expect_messages(lines(0, 55), bens.replies)


def test_a_feed_that_fails_to_load_says_so_and_recovers(town, ana, ben, lab):
    releases = ana.new_channel(lab)
    ana.send(releases, "v2")
    bens = town.open(ben, path=None)
    reads = HeldReads(bens, f"/channels/{releases.id}/messages")
    bens.button("releases").press("Enter")  # A mouse might prefetch it too.
    reads.refuse(503, "Hearth is busy.")
    expect(bens.log).to_contain_text("Hearth is busy.")
    reads.release()
    bens.expect_messages(["v2"])
    bens.expect_divider_above("v2")
