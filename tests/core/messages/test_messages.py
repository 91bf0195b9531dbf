from datetime import UTC, datetime, timedelta

from testbed.things import each, only
from tests.harness.callers import same_refusal


async def test_a_message_has_the_contracts_shape(ana, lab, general):
    message = await ana.send(general, "hello")
    assert message == {
        "id": message.id,
        "serverId": lab.id,
        "channelId": general.id,
        "conversationId": None,
        "parentId": None,
        "author": ana.account,
        "body": "hello",
        "createdAt": message.createdAt,
        "editedAt": None,
        "deleted": False,
        "blocked": False,
        "replyCount": 0,
        "reactions": [],
        "pinned": False,
    }
    created = datetime.fromisoformat(message.createdAt)
    assert created.utcoffset() == timedelta(0)
    assert abs(datetime.now(UTC) - created) < timedelta(minutes=10)
    assert 2**32 < message.id < 2**53
    assert await ana.get(message) == message


async def test_08_1_an_edit_changes_only_the_text(ana, ben, general):
    message, later = await ben.send(general, "typo"), await ana.send(general)
    edited = await ben.patch(message, 200, body=f" {'x' * 2000} ")
    assert datetime.fromisoformat(edited.editedAt) >= datetime.fromisoformat(message.createdAt)
    assert edited == message | {"body": "x" * 2000, "editedAt": edited.editedAt}
    assert await ana.history(general) == [edited, later]


async def test_08_2_an_edit_arrives_live(ana, ben, lab, general):
    message = await ben.send(general, "typo")
    sockets = [await ana.connect(), await ben.connect()]
    edited = await ben.patch(message, body="mended")
    del edited["reactions"], edited["replyCount"], edited["pinned"]
    for socket in sockets:
        assert only(await socket.events()).has(type="message.updated", serverId=lab.id, message=edited, counted=False)


async def test_08_3_an_empty_or_long_edit_changes_nothing(ana, general):
    message = await ana.send(general)
    for body in ["", " \n ", "x" * 2001]:
        await ana.patch(message, 400, body=body)
    assert await ana.get(message) == message


async def test_only_the_author_edits_and_outsiders_find_nothing(ana, ben, cyd, general):
    message = await ben.send(general)
    await ana.patch(message, 403, body="the owner's words")
    for method in ("GET", "PATCH", "DELETE"):
        await same_refusal(cyd, method, message, message.missing(), json={"body": "mine"})
    assert await ben.get(message) == message


async def test_12_9_a_message_without_replies_is_removed(ana, ben, lab, general):
    message = await ben.send(general)
    reader, author = await ana.connect(), await ben.connect()
    await ben.delete(message, 204)
    gone = {"type": "message.deleted", "messageId": message.id, "serverId": lab.id, "channelId": general.id}
    assert only(await reader.events()).has(**gone, conversationId=None, parentId=None, counted=True)
    assert only(await author.events()).has(**gone, counted=False)
    assert await ana.history(general) == []
    for method in ("GET", "DELETE"):
        await same_refusal(ben, method, message, message.missing())


async def test_12_7_a_channel_opens_at_its_latest_50_top_level_messages(ana, ben, general):
    ids = await ana.fill(general, [f"m{n}" for n in range(50)])
    await ben.send((await ben.history(general))[-1], "a reply")
    page = await ben.page(general)
    assert (each(page.messages, "id"), page.hasMore) == (ids, False)
    last = await ana.send(general)
    page = await ben.page(general)
    assert (each(page.messages, "id"), page.hasMore) == ([*ids[1:], last.id], True)


async def test_12_8_earlier_pages_follow_on_while_messages_arrive(ana, ben, general):
    ids = await ana.fill(general, [f"m{n}" for n in range(120)])
    page = await ben.page(general)
    for expected, more in [(ids[20:70], True), (ids[:20], False)]:
        await ana.send(general, "meanwhile")
        page = await ben.page(general, before=page.messages[0].id)
        assert (each(page.messages, "id"), page.hasMore) == (expected, more)


async def test_after_gives_the_oldest_past_a_cursor_that_is_only_a_number(ana, general):
    ids = await ana.fill(general, "abcde")
    await ana.delete(f"/messages/{ids[1]}")
    for query, bodies, more in [
        ({"after": 0, "limit": 2}, "ac", True),
        ({"after": ids[1], "limit": 2}, "cd", True),
        ({"after": ids[2], "limit": 2}, "de", False),
        ({"after": ids[4]}, "", False),
        ({"before": ids[1]}, "a", False),
        ({"before": 2**53 - 1, "limit": 1}, "e", True),
        ({"limit": 100}, "acde", False),
    ]:
        page = await ana.page(general, **query)
        assert (each(page.messages, "body"), page.hasMore) == (list(bodies), more), query
