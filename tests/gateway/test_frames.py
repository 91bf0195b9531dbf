"""Reads, edits, deletes and reactions on the socket are the same actions as over HTTP."""

import re

import pytest

from hearth.api.routes import ROUTES
from hearth.core.writes.jobs import Done
from hearth.gateway import frames
from hearth.models.frames import Ack
from testbed.postgres import sql
from testbed.things import MISSING_ID, each, only, read


async def ask(socket, type, **fields):
    await socket.write(type=type, ref="r", **fields)
    return await socket.ack()


async def test_get_answers_every_read_as_http_does(ana, ben, cyd, atlas, lab, general, agents_in_lab):
    message = await ben.send(general, f"hello @{ana.name}")
    await ana.send(message, "hello again")
    conversation = await ana.converse(ben)
    await ana.send(conversation)
    ids = {"server_id": lab.id, "channel_id": general.id, "message_id": message.id, "conversation_id": conversation.id}
    paths = [r.path for group in ROUTES.values() for r in group if (r.method, r.open_to) == ("GET", "accounts")]
    assert len(paths) > 20
    targets = [re.sub("<(.*?)>", lambda name: str(ids[name[1]]), path) + "?q=hel%6Co" for path in paths]
    targets += [general / "messages?limit=0", f"/channels/{MISSING_ID}/messages?limit=0", "/servers/x", "/nothing"]
    for caller in (ana, ben, cyd, await atlas.new_token(scope="read", serverIds=[lab.id])):
        socket = await caller.connect()
        for target in targets:
            ack, response = await ask(socket, "get", path=target), await caller.request("GET", target)
            expected = {"type": "ack", "ref": "r", "status": response.status_code}
            if response.is_success:
                assert ack == expected | {"body": read(response.content), "asOf": int(response.headers["Hearth-Seq"])}
            else:
                assert ack == expected | read(response.content), target
    assert (await ask(socket, "get", path="/operator/overview")).status == 404


async def test_answers_larger_than_the_queue_all_arrive(hearth, ana, general):
    await ana.fill(general, ["🦊" * 2000] * 100)
    sql(hearth.database_url, "update messages set body = repeat(body, 2) where channel_id = $1", general.id)
    socket = await ana.connect()
    socket.connection.protocol.max_message_size = None
    for ref in range(8):
        await socket.write(type="get", ref=ref, path=general / "messages?limit=100")
    acks = [await socket.ack() for _ in range(8)]
    assert each(acks, "ref") == list(range(8))
    assert {len(ack.body.messages) for ack in acks} == {100}


async def test_edits_reactions_and_deletes_keep_their_order_and_their_refusals(ana, ben, general):
    message, socket, watching = await ben.send(general), await ben.connect(), await ana.connect()
    for ref, (type, fields) in enumerate(
        [
            ("reaction.add", {"emoji": "🎉"}),
            ("message.edit", {"body": "changed"}),
            ("reaction.remove", {"emoji": "🎉"}),
            ("reaction.add", {"emoji": "🦊"}),
            ("message.delete", {}),
            ("message.edit", {"body": ""}),
        ]
    ):
        await socket.write(type=type, ref=ref, messageId=message.id, **fields)
    assert [(await socket.ack()).status for _ in range(6)] == [204, 200, 204, 400, 204, 404]
    events = await watching.events()
    assert each(events, "type") == ["reaction.changed", "message.updated", "reaction.changed", "message.deleted"]
    assert only(events, "message.updated").message.body == "changed"
    assert (await ask(socket, "message.delete", messageId=(await ana.send(general)).id)).code == "not_author"


@pytest.mark.parametrize("outcome", [Done(204), Done(201, b"{}", 7)])
@pytest.mark.parametrize("ref", [0, "a", None])
def test_an_ack_is_what_its_model_would_write(ref, outcome):
    ack = frames.ack(ref, outcome)
    assert ack == Ack.model_validate_json(ack).to_json()
