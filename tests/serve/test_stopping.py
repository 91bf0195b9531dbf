import json

import trio

from testbed.launcher import PATIENCE
from testbed.postgres import sql
from testbed.things import each
from tests.harness.world import eventually, open_world


async def test_sigterm_finishes_a_request_in_flight_and_then_closes_sockets_with_1012(launch):
    hearth = launch()
    async with open_world(hearth) as world:
        ana = await world.person("ana")
        general = (await ana.new_server()).general
        socket, body = await ana.connect(), json.dumps({"body": "last words"}).encode()
        head = (
            f"POST /api{general / 'messages'} HTTP/1.1\r\nHost: hearth\r\nCookie: {ana.headers['Cookie']}\r\n"
            f"Content-Length: {len(body)}\r\nExpect: 100-continue\r\n\r\n"
        )

        async def port_is_closed():
            try:
                await (await trio.open_tcp_stream("127.0.0.1", hearth.port)).aclose()
            except OSError:
                return True

        with trio.fail_after(PATIENCE):
            async with await trio.open_tcp_stream("127.0.0.1", hearth.port) as request, trio.open_nursery() as nursery:
                await request.send_all(head.encode())
                assert (await request.receive_some()).startswith(b"HTTP/1.1 100")
                nursery.start_soon(trio.to_thread.run_sync, hearth.stop)
                await eventually(port_is_closed)
                await request.send_all(body)
                assert (await request.receive_some()).startswith(b"HTTP/1.1 201")
                assert await socket.closed() == 1012
    assert each(socket.unread, "type") == ["message.created"]
    assert [row["body"] for row in sql(hearth.database_url, "select body from messages")] == ["last words"]
