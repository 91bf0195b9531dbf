"""A gateway that is behind is not taken for one that is down."""

import resource
import socket
from contextlib import ExitStack, contextmanager

import pytest
import trio

from hearth.api.listener import MAX_CONNECTIONS
from hearth.ingress import handoff
from tests.hardening.raw import UPGRADE, head
from tests.harness.processes import frozen
from tests.harness.world import open_world, together


@contextmanager
def listening(path):
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(path))
        listener.listen(1)
        listener.setblocking(False)
        yield listener


async def answer_to_upgrade(gateway):
    """What the API process tells the client, which is nothing once the gateway has taken over."""
    client, accepted = socket.socketpair()
    with client:
        with accepted:
            await handoff.upgrade(gateway, accepted, b"head")
        client.shutdown(socket.SHUT_RD)
        return client.recv(1024)


async def test_handoffs_wait_for_a_gateway_with_a_full_backlog(tmp_path, autojump_clock):
    async def take_late():
        await trio.sleep(2 * handoff.HEALTH_SECONDS)
        for _ in range(20):
            await trio.lowlevel.wait_readable(listener)
            with listener.accept()[0] as api, (await handoff.receive(api))[0]:
                api.send(handoff.TAKEN)

    autojump_clock.autojump_threshold = 0.001
    with listening(tmp_path / "socket") as listener:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(take_late)
            assert await together(*[answer_to_upgrade(tmp_path / "socket") for _ in range(20)]) == [b""] * 20


async def test_only_a_gateway_that_is_gone_is_said_to_be_down(tmp_path, autojump_clock):
    with listening(tmp_path / "socket"):
        assert b'"busy"' in await answer_to_upgrade(tmp_path / "socket")
        assert not await handoff.is_delivering(tmp_path / "socket")
    assert b"Live delivery is down" in await answer_to_upgrade(tmp_path / "socket")


async def test_a_burst_that_is_larger_than_every_backlog_is_answered_by_the_gateway(launch):
    burst, hard_limit = MAX_CONNECTIONS + 500, resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    if hard_limit < 3 * MAX_CONNECTIONS:
        pytest.skip("needs a higher limit on open files")
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard_limit, hard_limit))
    hearth = launch()
    async with open_world(hearth) as world:
        with ExitStack() as stack:
            clients = []
            with frozen([hearth.gateway()]):
                for _ in range(burst):
                    clients.append(stack.enter_context(socket.create_connection(("127.0.0.1", hearth.port), 60)))
                await world.visitor.get("/openapi.json")  # The API process has now accepted them all.
                for client in clients:
                    client.sendall(head(b"GET /ws", extra=UPGRADE))
                await world.visitor.get("/openapi.json")
            assert {client.recv(12) for client in clients} == {b"HTTP/1.1 401"}
