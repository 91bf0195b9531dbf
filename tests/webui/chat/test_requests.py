"""What a page asks of Hearth, and by which road."""

import json

from playwright.sync_api import expect

from tests.harness.processes import frozen
from tests.harness.world import unique
from tests.webui.held_socket import wait_for
from tests.webui.traffic import HeldReads, Traffic


def test_a_long_member_list_is_paged_and_names_are_found_by_prefix(town, ana, ben, lab):
    ana.patch(lab, allowAgents=True)
    ana.put(lab / "view", showAgents=True)
    stem = unique("c")
    for n in range(110):
        town.create_agent(f"{stem}_{n:03}").join(lab)
    abe, zed, zoe = map(town.person, ["abe", "zed", "zoe"])
    zoe.join(lab)
    anas = town.open(ana, path=None)
    traffic = Traffic(anas)
    rows = anas.members.get_by_role("listitem")
    expect(rows).to_have_count(100)

    zed.join(lab)
    abe.join(lab)
    expect(rows.first).to_contain_text(abe.name)
    expect(rows).to_have_count(101)
    anas.composer.press_sequentially("@z")
    expect(anas.page.get_by_role("option")).to_have_text([zed.name, zoe.name])

    rows.last.scroll_into_view_if_needed()
    expect(rows).to_have_count(115)
    expect(rows.last).to_contain_text(zoe.name)
    zed.post(lab / "leave")
    expect(rows).to_have_count(114)
    assert all("limit=" in path for path in traffic.paths if "/members" in path)


def test_reads_and_reactions_go_on_the_socket_and_searches_do_not(town, ana, ben, lab):
    ana.send(ana.new_channel(lab), "v2")
    bens = town.open(ben, path=None)
    traffic = Traffic(bens)
    traffic.requests.clear()
    bens.click("releases")
    bens.act(bens.message("v2"), "Add reaction")
    bens.page.get_by_role("menuitem", name="👍").click()
    bens.click("👍 1")
    expect(bens.button("👍 1")).to_have_count(0)
    bens.search("v2")
    expect(bens.results).to_contain_text("releases")
    assert [path for path in traffic.requests if "/messages" in path or "/search" in path] == ["/search?q=v2"]
    assert [frame["type"] for frame in traffic.sent if "emoji" in frame] == ["reaction.add", "reaction.remove"]


def test_the_first_reads_are_preloaded_and_not_repeated(town, ben, lab):
    bens = town.open(ben, path=None)
    traffic = Traffic(bens)
    for path in ("/me", "/servers", "/channels"):
        starters = bens.page.evaluate(
            "path => performance.getEntriesByName(`${location.origin}/api${path}`).map(e => e.initiatorType)", path
        )
        assert (starters, traffic.paths.count(path)) == (["link"], 1)


def test_a_channel_under_the_mouse_is_prefetched_and_stays_unread_until_it_is_opened(town, ana, ben, lab, catch_up):
    releases = ana.new_channel(lab)
    ana.send(releases, "v2")
    bens = town.open(ben, path=None)
    traffic = Traffic(bens)
    bens.button("releases").hover()
    wait_for(bens, lambda: traffic.answers(f"/channels/{releases.id}/messages"))
    ana.send(releases, "v3")
    catch_up(bens)
    assert ben.unread(releases) == 2
    with frozen([town.hearth.gateway()]):
        bens.click("releases")
        bens.expect_messages(["v2", "v3"])
    bens.expect_divider_above("v2")


def test_a_read_that_the_socket_drops_still_arrives_and_unknown_frames_are_ignored(town, ana, ben, lab):
    releases = ana.new_channel(lab)
    ana.send(releases, "v2")
    bens = town.open(ben, path=None)
    reads = HeldReads(bens, f"/channels/{releases.id}/messages")
    bens.click("releases")
    wait_for(bens, lambda: reads.held)
    reads.page.send(json.dumps({"type": "from.the.future"}))
    reads.page.close()
    bens.expect_messages(["v2"])
    ana.send(releases, "v3")
    bens.expect_messages(["v2", "v3"])
