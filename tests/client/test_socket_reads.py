"""Reads, reactions and read marks on a live socket: the same as by HTTP, whatever becomes of the socket."""

import json

import pytest
import trio

from hearth.client import Client, Invalid, NotFound, Place, Refusal, Unauthorized, socket_reads, stream
from hearth.client.http import HttpPool
from hearth.client.wire import ClientWire
from hearth.models.events import MessageCreated
from testbed.launcher import PATIENCE
from tests.client.conftest import next_of, token_of, until
from tests.harness.world import together


@pytest.fixture
def by_http(monkeypatch):
    """The requests that went by HTTP."""
    requests, attempt = [], HttpPool.attempt

    async def noting(pool, method, path, *rest):
        requests.append(f"{method} {path}")
        return await attempt(pool, method, path, *rest)

    monkeypatch.setattr(HttpPool, "attempt", noting)
    return requests


async def outcome_of(client, reading):
    try:
        return await client.snapshot(reading)
    except Refusal as refusal:
        return type(refusal), refusal.code, str(refusal)


async def test_answers_seqs_and_refusals_are_those_of_http(scene, by_http):
    first = await scene.ana.send(scene.general, f"50% & a+b=é? @{scene.agent.name}")
    general, server = Place(channel_id=scene.general.id), scene.server.id

    async def read_everything(client):
        readings = [
            *(read() for read in (client.me, client.servers, client.channels, client.inbox, client.tokens)),
            *(read(server) for read in (client.server, client.roles, client.bans, client.server_page)),
            client.members(server, prefix="AN", limit=1),
            client.page(general, after=0),
            client.search("50% & a+b=é?"),
            client.message(first.id),
            client.message(1),
        ]
        return [await outcome_of(client, reading) for reading in readings]

    async with scene.client() as client:
        expected = await read_everything(client)
        async with client.events():
            by_http.clear()
            assert await read_everything(client) == expected
            assert not by_http
            assert (await client.about()).signup == "open"
            assert (await client.invitation(scene.server.code)).server_name == "Lab"


async def test_bad_input_is_refused_as_by_http_and_the_socket_stays_in_use(scene, by_http):
    async def ask_badly(client):
        readings = [client.page(Place(channel_id=scene.general.id), limit=0), client.members(1, prefix="x" * 20_000)]
        return [await outcome_of(client, reading) for reading in readings]

    async with scene.client(patience=2) as client:
        expected = await ask_badly(client)
        async with client.events():
            assert await ask_badly(client) == expected and expected[0][0] is Invalid
            by_http.clear()
            await client.me()
            assert not by_http


async def test_an_answer_can_be_larger_than_a_websocket_librarys_usual_limit(scene, by_http):
    ids = await scene.ana.fill(scene.general, ["\x01" * 1999 + "x"] * 100)
    async with scene.client() as client, client.events():
        by_http.clear()
        page = await client.page(Place(channel_id=scene.general.id), limit=100)
        assert [message.id for message in page.messages] == ids and len(page.to_json()) > 2**20
        assert not by_http


async def test_many_reads_at_once_each_get_their_own_answer(scene):
    ids = await scene.ana.fill(scene.general, ["hello"] * 3) * 100
    async with scene.client() as client, client.events():
        assert [message.id for message in await together(*map(client.message, ids))] == ids


@pytest.mark.parametrize("fate", ["drops", "goes silent"])
async def test_a_read_goes_by_http_when_the_socket(scene, by_http, monkeypatch, fate):
    receive = ClientWire.receive

    async def losing_acks(wire):
        texts = await receive(wire)
        if not any(b'"ack"' in text for text in texts):
            return texts
        if fate == "drops":
            raise ConnectionResetError
        return await trio.sleep_forever()

    monkeypatch.setattr(ClientWire, "receive", losing_acks)
    monkeypatch.setattr(socket_reads, "OVERDUE_SECONDS", 2 * PATIENCE if fate == "drops" else 0.1)
    async with scene.client() as client, client.events():
        by_http.clear()
        with trio.fail_after(PATIENCE):
            me, seq = await client.snapshot(client.me())
        assert (me.id, seq, by_http) == (scene.agent.id, await scene.agent.seq(), ["GET /me"])


async def test_a_slow_reader_reads_by_http_and_drops_no_event(scene, by_http, monkeypatch):
    monkeypatch.setattr(stream, "MAX_WAITING", 10)
    monkeypatch.setattr(socket_reads, "OVERDUE_SECONDS", 2 * PATIENCE)
    async with scene.client() as client, client.events() as events:
        ids = await scene.ana.fill(scene.general, ["hello"] * 30)
        await until(lambda: events.full)
        by_http.clear()
        for id in ids:
            with trio.fail_after(PATIENCE):
                assert (await next_of(events, MessageCreated)).message.id == (await client.message(id)).id
            assert not events.shedding
        assert by_http[0] == f"GET /messages/{ids[0]}" and f"GET /messages/{ids[-1]}" not in by_http


async def test_a_revoked_token_reads_nothing_more(scene):
    extra = await scene.agent.new_token()
    async with Client(scene.url, token_of(extra)) as client, client.events():
        await client.revoke_token(extra.token.id)
        with pytest.raises(Unauthorized, match="HEARTH_TOKEN"):
            await client.channels()


async def react_and_mark(scene, client):
    first, _ = await scene.ana.fill(scene.general, ["one", "two"])
    await client.react(first, "❤")
    await client.react(first, "👍")
    await client.unreact(first, "👍")
    assert [reaction.emoji for reaction in (await client.message(first)).reactions] == ["❤️"]
    for up_to, unread in [(first, 1), (None, 0)]:
        await client.mark_read(Place(channel_id=scene.general.id), up_to)
        assert [channel.unread for channel in await client.channels()] == [unread]
    with pytest.raises(NotFound):
        await client.react(1, "👍")
    assert await client.can_write()


async def test_reactions_and_read_marks_use_the_socket(scene, by_http):
    async with scene.client() as client, client.events():
        by_http.clear()
        await react_and_mark(scene, client)
        assert not by_http


@pytest.mark.parametrize("reads_first", [True, False])
async def test_the_first_release_is_sent_only_one_frame_that_it_does_not_know(scene, monkeypatch, reads_first):
    send, unknown = ClientWire.send, []

    def as_to_the_first_release(wire, text):
        if (frame := json.loads(text))["type"] not in ("message.send", "read.mark"):
            unknown.append(frame["type"])
            frame["type"] = "unknown"
        send(wire, json.dumps(frame).encode())

    monkeypatch.setattr(ClientWire, "send", as_to_the_first_release)
    async with scene.client() as client, client.events():
        if reads_first:
            assert (await client.me()).id == scene.agent.id
        await react_and_mark(scene, client)
    assert unknown == ["get" if reads_first else "reaction.add"]
