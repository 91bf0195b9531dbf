"""A distant network on loopback: it delays everything, and limits no bandwidth."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import uvloop


@contextmanager
def slow_link(port: int, round_trip: float) -> Iterator[str]:
    """Yield a URL that leads to `port`. Each new connection takes one more round trip, as TCP's handshake does."""

    async def forward(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        async def deliver() -> None:
            while (chunk := await on_the_way.get())[1]:
                await asyncio.sleep(chunk[0] - loop.time())
                writer.write(chunk[1])
            writer.close()

        on_the_way: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()
        delivering = asyncio.create_task(deliver())
        with suppress(OSError):
            while data := await reader.read(2**20):
                on_the_way.put_nowait((loop.time() + round_trip / 2, data))
        on_the_way.put_nowait((0, b""))
        with suppress(OSError, RuntimeError):  # uvloop's error for a write to a closed connection
            await delivering

    async def link(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        await asyncio.sleep(round_trip)
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(forward(reader, far_writer), forward(far_reader, writer))

    with asyncio.Runner(loop_factory=uvloop.new_event_loop) as runner:
        loop = runner.get_loop()
        server = runner.run(asyncio.start_server(link, "127.0.0.1"))
        thread = threading.Thread(target=loop.run_forever)
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        finally:
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            server.close()
