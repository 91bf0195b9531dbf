import json
import socket
from types import SimpleNamespace

import pytest
from websockets.protocol import State
from websockets.server import ServerProtocol

from hearth.core.access.viewer import Viewer
from hearth.core.actor.mailbox import Receiver
from hearth.gateway.poller import Poller
from hearth.gateway.roster import Roster
from hearth.gateway.wire import QUEUE_BYTES, Wire
from hearth.log.entries import read_control
from hearth.models.frames import Close
from hearth.models.shapes import Account
from testbed.postgres import sql
from testbed.things import each, only
from tests.harness.world import eventually

DISCONNECTS = "/operator/disconnects"


async def disconnects_of(world, who, count):
    async def noted():
        disconnects = (await world.operator.get(f"/operator/accounts/{who.id}")).disconnects
        return len(disconnects) == count and disconnects

    return await eventually(noted)


async def test_signing_out_revoking_and_suspending_are_told_apart(world, ana, atlas):
    extra = await atlas.new_token("laptop")
    await ana.connect(), await atlas.connect(), await extra.connect()
    await ana.post("/auth/signout", 204)
    await atlas.delete(f"/tokens/{only(await atlas.get('/tokens'), name='laptop').id}", 204)
    await world.operator.put(f"/operator/accounts/{atlas.id}/suspension", 204)
    await world.operator.delete(f"/operator/accounts/{atlas.id}/suspension", 204)

    assert only(await disconnects_of(world, ana, 1)).has(reason="signedOut", cause="signInEnded", code=4401)
    suspended, revoked = await disconnects_of(world, atlas, 2)
    assert suspended.has(reason="signedOut", cause="suspended", tokenName="initial")
    assert revoked.has(reason="signedOut", cause="tokenRevoked", tokenName="laptop")

    first = await world.operator.get(DISCONNECTS, reason="signedOut", limit=1)
    second = await world.operator.get(DISCONNECTS, reason="signedOut", limit=1, before=first.next)
    assert first.disconnects + second.disconnects == [suspended, revoked]
    matching = await world.operator.get(DISCONNECTS, cause="tokenRevoked", limit=1000)
    assert set(each(matching.disconnects, "cause")) == {"tokenRevoked"} and matching.next is None
    await world.operator.get(DISCONNECTS, 400, reason="boredom")


@pytest.mark.parametrize(("frames", "cause"), [(10, "missedPings"), (40, "queueFull")])
async def test_a_full_queue_and_missed_pings_are_told_apart(frames, cause):
    """This closes the wire as a heartbeat does, which would otherwise take a minute of silence."""
    account, roster = Account(id=1, username="ana", kind="human"), Roster()
    ours, unread = socket.socketpair()
    with ours, unread:
        ours.setblocking(False)
        wire = Wire(ours, ServerProtocol(state=State.OPEN), b"", Poller())
        receiver = Receiver(wire, Viewer(account, 2, None, False, None, [], []), None, 0)
        connection = SimpleNamespace(wire=wire, receiver=receiver, person=SimpleNamespace(account=account))
        wire.open(SimpleNamespace(start=lambda _: None, closed=roster.add(connection, "127.0.0.1")))
        for _ in range(frames):
            wire.send(b"x" * 50_000)
        wire.close(Close.TOO_SLOW)
    [end] = roster.disconnects
    assert (end["reason"], end["cause"]) == ("tooSlow", cause)
    assert end["queued_bytes"] > (QUEUE_BYTES if cause == "queueFull" else 100_000)


async def test_what_the_first_release_stored_is_still_read(world, ana):
    disconnect = {"account": ana.account, "token_name": None, "address": "::1", "connection_id": 7, "at": 1.7e9}
    disconnect |= {"seconds": 2.0, "code": 4408, "reason": "tooSlow"}
    report = {"type": "api", "host": "old", "pid": 7, "started_at": 1.7e9, "cpu_percent": 0.0, "memory_bytes": 1}
    report |= {"loop_lag_ms": 0.0, "levels": None}
    database = world.hearth.database_url
    sql(database, "insert into disconnects (account_id, disconnect) values ($1, $2)", ana.id, json.dumps(disconnect))
    sql(database, "insert into processes values (7, 0, now(), $1)", json.dumps(report))

    listed = (await world.operator.get(DISCONNECTS, reason="tooSlow")).disconnects
    assert only(listed, connectionId=7).has(cause=None, queuedBytes=None)
    assert only((await world.operator.get("/operator/overview")).restarts, host="old").has(crashed=None, socketsLost=0)
    control = read_control((1, None, None, b'{"subscribe":[],"unsubscribe":[],"revoke":[[1,2]],"limit":[]}', None))
    assert (control.revoke, control.suspend) == ([[1, 2]], [])
