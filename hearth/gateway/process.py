"""The gateway process."""

import socket
from contextlib import closing, suppress
from functools import partial

import trio

from hearth.core.writes import backlogs
from hearth.core.writes.batcher import Batcher
from hearth.dashboard.reporter import reporting
from hearth.db.pool import Pool
from hearth.gateway import slots
from hearth.gateway.acks import Acks
from hearth.gateway.connection import Services
from hearth.gateway.drafts import Drafts
from hearth.gateway.handshake import Handshake
from hearth.gateway.hub import Hub
from hearth.gateway.inspector import Inspector
from hearth.gateway.poller import Poller
from hearth.gateway.registry import Registry
from hearth.gateway.rounds import Rounds
from hearth.ingress import handoff
from hearth.ingress.reader import Reader
from hearth.ingress.turns import Turns
from hearth.models.errors import Refusal, Unavailable
from hearth.models.frames import Close
from hearth.runtime.tasks import accept_forever, shielded_nursery, wait_until
from hearth.settings import Settings

READS_AT_ONCE = 4
REPLAYS_AT_ONCE = 2
POOL_WAIT_SECONDS = 60
STOPPING_SECONDS = 2


async def serve(settings: Settings) -> None:
    """Runs until cancelled; then answers the frames that it has read, and closes each socket with 1012."""
    with (
        closing(Pool(settings.dsn, 1)) as notes_pool,  # For backlogs and drafts.
        closing(Pool(settings.dsn, REPLAYS_AT_ONCE, POOL_WAIT_SECONDS)) as replay_pool,
        closing(Pool(settings.dsn, READS_AT_ONCE, POOL_WAIT_SECONDS)) as read_pool,
        closing(Reader(read_pool, Turns())) as reader,
    ):
        batcher = Batcher(settings.dsn, settings)
        async with shielded_nursery() as lasting:
            drafts = Drafts(notes_pool)
            registry = Registry(lasting, replay_pool, batcher, drafts)
            services = Services(Poller(), batcher, reader, Acks(registry.flush_now), drafts, registry.watchers)
            hub = Hub(settings, registry, services)
            batcher.offer_commits(hub.follower.expecting)
            for service in (services.poller, batcher, services.acks, drafts):
                lasting.start_soon(service.run)
            lasting.start_soon(_tell_of_backlogs, registry.rounds, notes_pool)
            async with reporting(settings, "gateway", Inspector(hub.roster, registry, hub.follower)) as listed:
                await listed.wait()  # The dashboard must know of this gateway before it has any socket.
                await _run(settings, hub, registry, batcher)


async def _run(settings: Settings, hub: Hub, registry: Registry, batcher: Batcher) -> None:
    try:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(hub.run)
            nursery.start_soon(hub.connections.turn, settings.heartbeat_seconds)
            if settings.bus_url:
                from hearth.fanout import bus  # Its client takes half a second to import.

                nursery.start_soon(bus.listen, settings.bus_url.get_secret_value(), hub.follower)
            with closing(await slots.listen(settings.gateway_sockets)) as listener:
                await accept_forever(listener, partial(_take_over, hub, settings), nursery)
    finally:
        await wait_until(lambda: not batcher.waiting, STOPPING_SECONDS)
        registry.close_all(Close.RESTARTING)
        await wait_until(lambda: not hub.connections, STOPPING_SECONDS)


async def _tell_of_backlogs(rounds: Rounds, pool: Pool) -> None:
    while True:
        home_ids = await rounds.backlogged()
        with suppress(Unavailable):
            async with pool.connection() as db:
                await backlogs.note(db, home_ids)
        await trio.sleep(backlogs.SECONDS / 2)


async def _take_over(hub: Hub, settings: Settings, api: socket.socket) -> None:
    with api, suppress(OSError), trio.move_on_after(handoff.WAIT_SECONDS):
        client, head = await handoff.receive(api)
        if client is None:
            api.send(handoff.TAKEN if hub.following else b"-")
            return
        try:
            api.send(handoff.TAKEN)
            handshake = Handshake(client)
            handshake.read(head, settings)
            hub.enqueue(handshake)
        except Refusal as refusal:
            handshake.refuse(refusal)
        except Exception:
            client.close()
            raise
