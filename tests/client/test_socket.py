import json
import ssl

import pytest
import trio
import trustme

from hearth.client import Client, Position, Progress, Resync, TooMany, Unauthorized, UnknownEvent, Unreachable, stream
from hearth.client.failures import Retries
from hearth.client.places import id_of
from hearth.client.stream import read_event
from hearth.client.wire import ClientWire
from hearth.models.events import MessageCreated, ServerRemoved
from testbed.launcher import PATIENCE
from tests.client.conftest import next_of, token_of
from tests.harness.proxy import Proxy
from tests.harness.world import together


async def test_a_stream_resumes_from_a_position(scene):
    async with scene.client() as client:
        async with client.events() as events:
            position = events.position
        ids = await scene.ana.fill(scene.general, ["one", "two"])
        async with client.events(position) as events:
            assert [(await next_of(events, MessageCreated)).message.id for _ in ids] == ids


async def test_a_position_that_cannot_be_replayed_is_reported_and_the_stream_goes_on(scene):
    async with scene.client() as client, client.events(Position(10**6, "another")) as events:
        assert isinstance(await anext(events), Resync) and events.position.epoch != "another"
        await scene.ana.send(scene.general, "later")
        assert (await next_of(events, MessageCreated)).message.body == "later"


async def test_a_limited_tokens_position_moves_past_what_it_may_not_see(scene):
    elsewhere = await scene.ana.new_server(scene.agent)
    limited = await scene.agent.new_token(serverIds=[scene.server.id])
    async with Client(scene.url, token_of(limited)) as client, client.events() as events:
        await scene.ana.send(elsewhere.general, "hidden")
        await scene.ana.send(scene.general, "seen")
        assert (await next_of(events, MessageCreated)).message.body == "seen"
        await scene.ana.send(elsewhere.general, "hidden")
        assert isinstance(await anext(events), Progress) and events.position.seq == await scene.agent.seq()


async def test_revoking_the_token_ends_the_stream_and_sending(scene):
    extra = await scene.agent.new_token()
    async with Client(scene.url, token_of(extra)) as client, client.events() as events:
        [general] = await client.channels()
        await scene.agent.delete(f"/tokens/{extra.token.id}")
        for call in (next_of(events, MessageCreated), client.send(general, "hello")):
            with pytest.raises(Unauthorized):
                await call


async def test_a_send_whose_ack_is_lost_is_not_doubled(scene, monkeypatch):
    receive, acks = ClientWire.receive, []

    async def losing_the_first_ack(wire):
        texts = await receive(wire)
        if found := [json.loads(text) for text in texts if b'"ack"' in text]:
            acks.extend(found)
            if len(acks) == 1:
                raise ConnectionResetError
        return texts

    monkeypatch.setattr(ClientWire, "receive", losing_the_first_ack)
    async with scene.client() as client:
        sent = await client.send((await client.channels())[0], "once")
    assert [ack["status"] for ack in acks] == [201, 200]
    assert [message.id for message in await scene.agent.history(scene.general)] == [sent]


async def test_a_send_gives_up_after_its_patience(scene, hearth):
    with Proxy(hearth.port) as proxy:
        async with scene.client(proxy.url, patience=0.3) as client:
            [general] = await client.channels()
            proxy.cut()
            with pytest.raises(Unreachable):
                await client.send(general, "hello")


async def test_the_sending_limit_is_waited_out(scene, monkeypatch):
    wait_out, limited, ids = Retries.wait_out, set(), []

    async def noting(retries, refusal):
        if isinstance(refusal, TooMany):
            limited.add(trio.lowlevel.current_task())
        await wait_out(retries, refusal)

    async def until_limited(send):
        while trio.lowlevel.current_task() not in limited:
            ids.append(id_of(await send(general, "hello")))

    monkeypatch.setattr(Retries, "wait_out", noting)
    async with scene.client() as client:
        [general] = await client.channels()
        with trio.fail_after(PATIENCE):
            await together(until_limited(client.send), until_limited(client.post))
    assert [message.id for message in await scene.agent.history(scene.general)] == sorted(ids)


async def test_a_full_stream_stays_bounded_and_lets_acks_through_and_loses_nothing(scene, monkeypatch):
    monkeypatch.setattr(stream, "MAX_WAITING", 20)
    async with scene.client() as client, client.events() as events:
        [general] = await client.channels()
        ids = await scene.ana.fill(scene.general, ["x" * 2000] * 200)
        ids.append(await client.send(general, "from behind the backlog"))
        assert len(events._waiting) < 150
        assert [(await next_of(events, MessageCreated)).message.id for _ in ids] == ids


def test_a_newer_servers_events_and_fields_are_tolerated():
    assert read_event({"type": "server.removed", "seq": 1, "serverId": 2, "why": "x"}) == ServerRemoved(
        seq=1, server_id=2
    )
    for frame in ({"type": "poll.closed", "seq": 1, "pollId": 2}, {"type": "server.removed", "seq": 1, "pollId": 2}):
        event = read_event(frame)
        assert isinstance(event, UnknownEvent) and (event.seq, event.model_extra) == (1, {"pollId": 2})


async def test_it_speaks_tls_and_checks_the_certificate(scene, hearth, nursery):
    authority, served, trusting = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.create_default_context()
    authority.issue_cert("127.0.0.1").configure_cert(served)
    authority.configure_trust(trusting)

    async def pump(source, sink):
        try:
            async for data in source:
                await sink.send_all(data)
        except (trio.BrokenResourceError, trio.ClosedResourceError):
            pass

    async def terminate(outer):
        async with await trio.open_tcp_stream("127.0.0.1", hearth.port) as inner:
            await together(pump(outer, inner), pump(inner, outer))

    listeners = await trio.open_ssl_over_tcp_listeners(0, served, host="127.0.0.1", https_compatible=True)
    await nursery.start(trio.serve_listeners, terminate, listeners)
    url = f"https://127.0.0.1:{listeners[0].transport_listener.socket.getsockname()[1]}"
    async with scene.client(url, tls=trusting) as client, client.events() as events:
        sent = await client.send((await client.channels())[0], "secret")
        assert (await next_of(events, MessageCreated)).message.id == sent
    with pytest.raises(Unreachable, match="certificate"):
        async with scene.client(url) as client:
            await client.me()
