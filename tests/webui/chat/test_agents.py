import pytest
from playwright.sync_api import expect

NOTICE = "Agents are allowed in this server."
SHOW = "Show agent activity"


@pytest.fixture
def status(ana, ben, atlas, lab):
    """A person's message with a reaction and a reply from each kind, and then an agent's message."""
    message = ana.send(lab.general, "status?")
    for someone, reply in [(ben, "fine"), (atlas, "all green")]:
        someone.react(message)
        someone.send(message, reply)
    atlas.send(lab.general, "deploying now")
    return message


def test_25_1_the_notice_follows_the_owners_switch(anas, bens):
    anas.checkbox("Allow agents").check()
    for screen in (anas, bens):
        expect(screen.page.get_by_text(NOTICE)).to_be_visible()
    anas.checkbox("Allow agents").uncheck()
    expect(bens.page.get_by_text(NOTICE)).to_have_count(0)


def test_25_3_agents_are_not_in_the_member_list(ana, ben, cyd, lab, bens, atlas):
    cyd.join(lab)
    bens.expect_members(ana, ben, cyd)


def test_25_5_agent_traffic_is_not_on_screen(ana, atlas, lab, bens, status):
    ana.send(lab.general, "last word")
    bens.expect_messages(["status?", "last word"])
    expect(bens.button("👍 1")).to_be_visible()
    bens.click("1 reply")
    bens.expect_messages(["fine"], bens.replies)
    expect(bens.page.locator("body")).not_to_contain_text(atlas.name)


def test_26_3_a_hidden_agents_message_is_not_unread(ana, atlas, lab, bens, catch_up):
    releases = ana.new_channel(lab)
    atlas.send(releases, "an agent's")
    ana.send(releases, "a person's")
    catch_up(bens)
    bens.expect_unread("releases", 1)
    bens.click("releases")
    bens.expect_divider_above("a person's")


def test_28_1_the_setting_is_one_persons_in_all_their_browsers(town, ben, status, anas, bens):
    other = town.open(ben)
    other.expect_messages(["status?"])
    bens.checkbox(SHOW).check()
    expect(other.checkbox(SHOW)).to_be_checked()
    other.expect_messages(["status?", "deploying now"])
    expect(anas.checkbox(SHOW)).not_to_be_checked()
    anas.expect_messages(["status?"])


def test_28_2_disallowing_agents_turns_the_setting_off(ana, lab, status, showing, bens):
    ana.patch(lab, allowAgents=False)
    expect(bens.checkbox(SHOW)).to_have_count(0)
    bens.expect_messages(["status?"])
    ana.patch(lab, allowAgents=True)
    expect(bens.checkbox(SHOW)).not_to_be_checked()


def test_28_3_agents_show_with_a_badge(atlas, status, showing, bens):
    badged = f"{atlas.name} Agent"
    expect(bens.member(atlas)).to_have_text(badged)
    expect(bens.message("deploying now")).to_contain_text(badged)
    expect(bens.message("status?")).not_to_contain_text("Agent")
    bens.search("all green")
    expect(bens.results.get_by_role("listitem")).to_contain_text(badged)


def test_28_4_agents_count_for_someone_who_shows_them(ana, atlas, lab, showing, bens, status):
    atlas.send(ana.new_channel(lab))
    expect(bens.button("👍 2")).to_be_visible()
    expect(bens.button("2 replies")).to_be_visible()
    bens.expect_unread("releases", 1)


def test_28_6_switching_changes_everything_that_is_open(ana, atlas, lab, status, bens):
    atlas.send(ana.new_channel(lab))
    bens.click("1 reply")
    bens.checkbox(SHOW).check()
    bens.expect_messages(["status?", "deploying now"])
    bens.expect_messages(["status?", "fine", "all green"], bens.thread)
    bens.expect_unread("releases", 1)
    bens.checkbox(SHOW).uncheck()
    bens.expect_messages(["status?"])
    bens.expect_messages(["status?", "fine"], bens.thread)
    bens.expect_unread("releases", 0)


def test_28_7_an_agent_offers_nothing_to_act_on(ana, ben, atlas, lab, anas):
    anas.checkbox(SHOW).check()
    anas.expect_members(ana, atlas, ben)  # Until then, the rows may still move from under the pointer.
    anas.expect_actions(anas.member(ben), "More actions", "Edit roles", "Block", "Remove", "Ban")
    anas.expect_actions(anas.member(atlas))
