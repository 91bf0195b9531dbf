"""What is particular to /mcp."""

import json
from contextlib import aclosing

import httpx
import pytest
import trio

from hearth.api.mcp import MAX_WAITS
from hearth.mcp import tools
from hearth.mcp.seat import Call, Seat
from testbed.launcher import PATIENCE
from testbed.node import bundle
from testbed.things import each, read
from tests.client.conftest import token_of
from tests.deploy.shipped_proxy import ShippedProxy
from tests.harness.world import eventually, open_world, together
from tests.mcp.hosts import over_http, over_http_with_handshake

ACCEPT = {"Accept": "application/json, text/event-stream"}
VERSIONS = ["2025-11-25", "2026-07-28"]
MODES = ["auto", "legacy"]
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


def plain_http(**options):
    return httpx.AsyncClient(headers=ACCEPT, trust_env=False, timeout=PATIENCE, **{"verify": False, **options})


def calling(tool, **arguments):
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}


def text_in(stream):
    [data] = [line.removeprefix("data:") for line in stream.splitlines() if line.startswith("data:")]
    return json.loads(data)["result"]["content"][0]["text"]


async def has_sockets(world, agent, count):
    async def is_so():
        return len((await world.operator.get("/operator/connections", q=agent.name)).connections) == count

    await eventually(is_so)


async def while_waiting(world, agent, waiting, action):
    async def act():
        await has_sockets(world, agent, 1)
        await action()

    await has_sockets(world, agent, 0)
    return (await together(waiting, act()))[0]


async def test_only_an_agents_token_from_no_foreign_page_gets_in(scene):
    url, own = f"{scene.url}/mcp", scene.agent.headers
    secret = scene.ana.headers["Cookie"].partition("=")[2]
    async with plain_http() as http:
        for headers in ({}, scene.ana.headers, {"Authorization": "Bearer no"}, {"Authorization": f"Bearer {secret}"}):
            refusal = await http.post(url, json=PING, headers=headers)
            assert refusal.status_code == 401 and refusal.headers["WWW-Authenticate"].startswith("Bearer ")
        for origin in ({"Origin": "null"}, {"Origin": "http://other.example", "Host": "other.example"}):
            assert (await http.post(url, json=PING, headers=own | origin)).status_code == 403
        assert (await http.post(f"{url}/", json=PING, headers=own | {"Origin": scene.url})).status_code == 200
        assert (await http.get(url, headers=own)).status_code == 405
        assert (await http.post(url, json=PING | {"x": "x" * 70_000}, headers=own)).status_code == 413
        as_json = own | {"Content-Type": "application/json"}
        for nonsense in (b"", b"{", b"[" * 60_000, b"[]", b"\xff"):
            assert (await http.post(url, content=nonsense, headers=as_json)).status_code == 400


async def test_wrong_invites_count_against_the_callers_own_address(scene):
    async with plain_http() as http:

        async def join(address):
            headers = scene.agent.headers | {"X-Forwarded-For": address}
            return text_in(
                (
                    await http.post(f"{scene.url}/mcp", json=calling("join_server", invite="abcdefgh"), headers=headers)
                ).text
            )

        answers = [await join("198.51.100.181") for _ in range(21)]
        assert answers[0] != answers[-1] and await join("198.51.100.182") == answers[0]


async def test_limits_and_revocation_reach_a_wait_under_way(scene, world):
    agent, elsewhere = await scene.agent.new_token(), await scene.ana.new_server(scene.agent)
    route = f"/tokens/{agent.token.id}"

    async def limit():
        await scene.agent.patch(route, serverIds=[scene.server.id], scope="read")
        await scene.ana.send(elsewhere.general, "out of reach")
        await scene.ana.send(scene.general, "within reach")

    async with over_http(scene.url, agent) as host:
        assert each((await while_waiting(world, scene.agent, host.wait(), limit)).messages, "text") == ["within reach"]
        assert "send_message" not in [tool.name for tool in (await host.client.list_tools()).tools]
        assert "read-only" in await host.refusal("send_message", channel_id=scene.general.id, text="hi")
        refusal = host.refusal("wait_for_messages")
        assert "revoked" in await while_waiting(world, scene.agent, refusal, lambda: scene.agent.delete(route))


@pytest.mark.parametrize("hosting", [over_http, over_http_with_handshake])
async def test_waits_are_bounded_leave_room_for_other_calls_and_end_with_their_client(scene, world, hosting):
    async def report(*_):
        pass

    async with hosting(scene.url, scene.agent) as host, trio.open_nursery() as nursery:
        for _ in range(MAX_WAITS):
            nursery.start_soon(lambda: host.wait(seconds=600, progress=report))
        await has_sockets(world, scene.agent, MAX_WAITS)
        assert "waits open already" in await host.refusal("wait_for_messages")
        assert (await host.call("list_servers")).servers
        nursery.cancel_scope.cancel()
    await has_sockets(world, scene.agent, 0)


async def test_a_cursor_outlives_its_node_and_links_use_the_public_url(launch):
    first = launch(HEARTH_PUBLIC_URL="https://chat.example.org")
    second = launch(first.database_url, HEARTH_PUBLIC_URL="https://chat.example.org")
    async with open_world(second) as world:
        ana, agent = await world.person(), await world.agent()
        server = await ana.new_server(agent)
        async with plain_http() as http:

            async def wait(**arguments):
                request = calling("wait_for_messages", **arguments)
                return read(text_in((await http.post(f"{first.url}/mcp", json=request, headers=agent.headers)).text))

            began = await wait(seconds=0)
            waiting = wait(seconds=600, cursor=began.cursor)
            ended = await while_waiting(world, agent, waiting, lambda: trio.to_thread.run_sync(first.stop))
        assert ended == began

        await ana.send(server.general, "meanwhile")
        async with over_http(second.url, agent) as host:
            [message] = (await host.wait(cursor=ended.cursor, seconds=0)).messages
            assert message.text == "meanwhile" and message.link.startswith("https://chat.example.org/servers/")
            lost = await host.wait(cursor="1@forgotten", seconds=600)
            assert "read_messages" in lost.missed
            assert "missed" not in await host.wait(cursor=lost.cursor, seconds=0)


async def test_both_sdks_get_progress_in_both_eras_and_nginx_holds_none_back(scene, world):
    """These run together, because each has to sit through an interval of progress."""
    script, loner = await trio.to_thread.run_sync(bundle, "mcp"), await world.agent("loner")
    listener = await world.agent("listener")
    home = await scene.ana.new_server(listener)
    reported = set()

    async def run_typescript():
        node = ["node", script, f"{scene.url}/mcp", token_of(scene.agent), str(scene.general.id)]
        return read((await trio.run_process(node, capture_stdout=True)).stdout)

    async def start_of_silent_wait(version):
        request = calling("wait_for_messages", seconds=600)
        envelope = {"protocolVersion": version, "clientCapabilities": {}}
        if version == VERSIONS[1]:
            request["params"]["_meta"] = {f"io.modelcontextprotocol/{key}": value for key, value in envelope.items()}
        routing = {"MCP-Protocol-Version": version, "Mcp-Method": "tools/call", "Mcp-Name": "wait_for_messages"}
        async with (
            plain_http() as http,
            http.stream("POST", f"{scene.url}/mcp", json=request, headers=loner.headers | routing) as answer,
            aclosing(answer.aiter_raw()) as pieces,
        ):
            return await anext(pieces)

    async def wait_through(proxy, mode):
        async def report(*_):
            reported.add(mode)

        async with over_http(proxy.url, listener, mode, proxy.tls) as host:
            return each((await host.wait(seconds=600, progress=report)).messages, "text")

    async def all_have_had_progress():
        return sorted(reported) == sorted(await scene.agent.bodies(scene.general)) == MODES

    async def end_the_waits():
        await eventually(all_have_had_progress)
        await scene.ana.send(home.general, "at last")
        await scene.ana.send(scene.general, "at last")

    with ShippedProxy(world.hearth.port) as proxy:
        visits, waited, silent, _ = await together(
            run_typescript(),
            together(*(wait_through(proxy, mode) for mode in MODES)),
            together(*map(start_of_silent_wait, VERSIONS)),
            end_the_waits(),
        )
    assert waited == [["at last"]] * 2
    assert [start[:6] for start in silent] == [b": ping"] * 2
    assert each(visits, "version") == VERSIONS
    for visit in visits:
        assert "edit_message" in visit.tools and visit.sent.link
        assert each(visit.waited.messages, "text") == ["at last"]


async def test_a_wait_with_no_progress_ends_before_its_host_gives_up(scene):
    async with scene.client() as client:
        seat = Seat(client, scene.client, scene.agent.name, True, scene.url, max_unreported_seconds=0)
        with trio.fail_after(PATIENCE):
            assert "wait again" in read(await tools.wait_for_messages(Call(seat, None), seconds=600)).note
