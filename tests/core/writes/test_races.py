"""A send that races a loss of access falls wholly before it or wholly after it."""

from functools import partial

import pytest
import trio
from websockets.exceptions import ConnectionClosed, InvalidStatus

from testbed.things import each
from tests.harness.world import together


async def race(sender, place, change):
    """Send without pause, by HTTP and by socket, while `change` happens. Returns the ids that were accepted."""
    socket, accepted, under_way, changed = await sender.connect(), [], trio.Event(), trio.Event()

    async def by_http():
        response = await sender.request("POST", place / "messages", json={"body": "by HTTP"})
        return response.json().get("id")

    async def by_socket():
        try:
            return (await socket.send(place, "by socket")).get("messageId")
        except ConnectionClosed:
            return None

    async def keep_sending(send):
        while True:
            too_late = changed.is_set()
            if not (message_id := await send()):
                return
            assert not too_late, "A send that began after the change was accepted."
            accepted.append(message_id)
            under_way.set()

    async def interrupt():
        await under_way.wait()
        await change()
        changed.set()

    await together(keep_sending(by_http), keep_sending(by_socket), interrupt())
    return accepted


def assert_wholly_before(events, boundary, accepted, history):
    types = each(events, "type")
    assert "message.created" not in types[types.index(boundary) :]
    delivered = [event.message.id for event in events if event.type == "message.created"]
    assert delivered == each(history, "id")[-len(delivered) :]
    assert set(accepted) <= set(delivered)


@pytest.mark.parametrize("loss", ["ban", "channel access", "role", "override"])
async def test_a_send_races_a_loss_of_access(ana, ben, lab, loss):
    watching = await ana.connect()
    for n in range(4):
        role = await ana.new_role(lab, f"Crew {n}", "deleteMessages", holders=[ben])
        channel = await ana.new_private_channel(lab, *([] if loss == "role" else [ben]), name=f"race-{n}")
        if loss == "role":
            await ana.put(channel / "roles" / role)
        method, route, boundary = {
            "ban": ("PUT", lab / "bans" / ben, "member.removed"),
            "channel access": ("DELETE", channel / "members" / ben, "channel.access.updated"),
            "role": ("DELETE", lab / "members" / ben / "roles" / role, "member.updated"),
            "override": ("PUT", channel / "overrides" / "everyone", "channel.overrides.updated"),
        }[loss]
        await watching.events()
        accepted = await race(ben, channel, partial(ana.call, method, route, json={"send": "deny"}))
        history = await ana.whole_history(channel)
        assert_wholly_before(await watching.events(), boundary, accepted, history)
        assert sorted(accepted) == each(history, "id")
        if loss == "ban":
            await ana.delete(lab / "bans" / ben)
            await ben.join(lab)


async def test_a_direct_message_races_a_block(world, atlas, hive):
    watching = await atlas.connect()
    for _ in range(6):
        pest = await world.agent("pest")
        await pest.join(hive)
        conversation = await pest.converse(atlas)
        accepted = await race(pest, conversation, partial(atlas.put, f"/blocks/{pest.id}"))
        assert_wholly_before(await watching.events(), "block.added", accepted, await atlas.history(conversation))


@pytest.mark.parametrize("limit", [None, {"scope": "read"}], ids=["revoked", "made read-only"])
async def test_a_send_races_its_token(atlas, hive, limit):
    watching = await atlas.connect()
    for _ in range(5):
        bot = await atlas.new_token()
        method, boundary = ("PATCH", "token.updated") if limit else ("DELETE", "token.revoked")
        accepted = await race(bot, hive.general, partial(atlas.call, method, f"/tokens/{bot.token.id}", json=limit))
        assert_wholly_before(await watching.events(), boundary, accepted, await atlas.whole_history(hive.general))


async def test_a_reader_gets_exactly_the_messages_sent_before_their_removal(ana, ben, lab, general):
    sender, reader = await ana.connect(), await ben.connect()

    async def send():
        for _ in range(15):
            await sender.send(general, "hi")

    for _ in range(3):
        await together(send(), ana.delete(lab / "members" / ben))
        all_events = await sender.events()
        before = all_events[: each(all_events, "type").index("member.removed")]
        assert [e.message for e in await reader.events() if "message" in e] == [
            e.message for e in before if "message" in e
        ]
        await ben.join(lab)


async def test_a_reply_races_the_deletion_of_its_parent(ana, general):
    for _ in range(10):
        parent = await ana.send(general)
        answer, _ = await together(ana.request("POST", parent / "replies", json={"body": "hi"}), ana.delete(parent))
        placeholders = [message.replyCount for message in await ana.history(general) if message.id == parent.id]
        assert (answer.status_code, placeholders) in [(201, [1]), (404, [])]


async def test_a_socket_that_opens_during_a_revocation_does_not_outlive_it(atlas):
    async def open_and_wait(bot):
        try:
            return await (await bot.connect(opening=False)).closed()
        except InvalidStatus as refusal:
            return refusal.response.status_code

    for _ in range(10):
        bot = await atlas.new_token()
        _, *endings = await together(atlas.delete(f"/tokens/{bot.token.id}"), open_and_wait(bot), open_and_wait(bot))
        assert set(endings) <= {401, 4401}


async def test_crossed_writes_never_deadlock(ana, ben, lab, general):
    await ana.put(general / "overrides" / "everyone", delete="allow")
    conversation, accepted = await ana.converse(ben), []

    async def write_privately(sender):
        """It races both people's blocks, so it is either stored or refused for a block."""
        answer = await sender.request("POST", conversation / "messages", json={"body": "hi"})
        if answer.status_code == 201:
            accepted.append(answer.json()["id"])
        else:
            assert (answer.status_code, answer.json()["error"]) == (403, "You can't message this person.")

    async def busy(one, other):
        for _ in range(5):
            message = await one.send(general, f"@{other.name}")
            await together(
                one.patch(message, body=f"@{other.name}!"),
                other.react(message),
                other.send(message, f"@{one.name}"),
                one.put(f"/blocks/{other.id}"),
                one.post("/notifications/read"),
                one.post(general / "read"),
                write_privately(one),
            )
            await together(one.delete(message), one.delete(f"/blocks/{other.id}"))

    await together(busy(ana, ben), busy(ben, ana))
    assert [(message.deleted, message.replyCount) for message in await ana.history(general)] == [(True, 1)] * 10
    assert each(await ana.history(conversation), "id") == sorted(accepted)
