import pytest

from testbed.things import each, only
from tests.harness.callers import same_refusal
from tests.harness.world import together

PALETTE = ["👍", "❤️", "😂", "🎉", "😮", "😢"]


@pytest.fixture
async def message(ana, general):
    return await ana.send(general, "ship it?")


async def test_11_1_a_reaction_shows_counted_and_marked_as_mine(ana, ben, message):
    direct = await ana.send(await ana.converse(ben))
    for target in (message, direct):
        await ben.react(target)
        assert (await ben.get(target)).reactions == [{"emoji": "👍", "count": 1, "mine": True}]
        assert (await ana.get(target)).reactions == [{"emoji": "👍", "count": 1, "mine": False}]


async def test_11_2_a_reaction_is_taken_back_and_goes_at_zero(ana, ben, message):
    await ana.react(message)
    await ben.react(message)
    await ben.delete(message / "reactions" / "👍", 204)
    assert (await ben.get(message)).reactions == [{"emoji": "👍", "count": 1, "mine": False}]
    await ana.delete(message / "reactions" / "👍", 204)
    assert (await ben.get(message)).reactions == []


async def test_11_3_the_same_reaction_eight_times_at_once_counts_once(ana, ben, message):
    watching = await ana.connect()
    await together(*(browser.react(message) for browser in [ben, await ben.other_browser()] * 4))
    assert only((await ana.get(message)).reactions).count == only(await watching.events()).count == 1


async def test_11_4_counts_are_live_and_mine_goes_only_to_who_reacted(ana, ben, lab, general, message):
    as_ana, as_ben = await ana.connect(), await ben.connect()
    await ana.react(message)
    await ben.react(message)
    await ana.delete(message / "reactions" / "👍")
    for socket, mine in [(as_ana, [True, "absent", False]), (as_ben, ["absent", True, "absent"])]:
        events = await socket.events()
        assert each(events, "count") == [1, 2, 1]
        assert [event.get("mine", "absent") for event in events] == mine
        assert events[0].has(type="reaction.changed", messageId=message.id, serverId=lab.id, channelId=general.id)


async def test_11_5_reactions_are_kept_in_palette_order(ana, ben, general, message):
    for emoji in reversed(PALETTE):
        await ben.react(message, emoji)
    assert each(only(await ana.history(general)).reactions, "emoji") == PALETTE


async def test_11_6_other_emoji_and_unseen_messages_are_refused(ben, cyd, message):
    for emoji in ["🦊", "like", "👍👍", "👍🏽", "\ufe0f", "%00", "%ff"]:
        await ben.react(message, emoji, 400)
    await same_refusal(cyd, "PUT", message / "reactions" / "👍", message.missing() / "reactions" / "👍")
    assert (await ben.get(message)).reactions == []


async def test_11_7_reactions_go_with_their_message(ana, ben, general, message):
    parent = await ana.send(general)
    await ben.send(parent)
    for target in (message, parent):
        await ben.react(target)
        await ana.delete(target)
        await ben.delete(target / "reactions" / "👍", 404)
    assert only(await ben.history(general)).has(id=parent.id, reactions=[])


async def test_a_heart_is_the_same_with_or_without_its_variation_selector(ana, ben, message):
    watching = await ana.connect()
    await ana.react(message, "\u2764")
    await ben.react(message, "\u2764\ufe0f")
    assert (await ana.get(message)).reactions == [{"emoji": "\u2764\ufe0f", "count": 2, "mine": True}]
    await ben.delete(message / "reactions" / "\u2764")
    assert [(event.emoji, event.count) for event in await watching.events()] == [("❤️", 1), ("❤️", 2), ("❤️", 1)]
