"""A bad network between a client and Hearth. It runs in threads, so that any test can use it."""

import select
import socket
import threading
from contextlib import suppress


class Proxy:
    """Forwards its own loopback port to `port`, inside a `with` block.

    A link is one forwarded TCP connection. The proxy closes a link that has been quiet for `idle_seconds`.
    """

    def __init__(self, port, idle_seconds=None):
        self._target = ("127.0.0.1", port)
        self._idle_seconds = idle_seconds
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._links = set()
        self._dropped = set()
        self._refusing = self._dropping = False
        self._flowing = threading.Event()
        self._flowing.set()
        self.port = self._listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)  # This makes `accept` fail, which ends its thread.
        self.cut()
        self._flowing.set()

    def cut(self):
        """Close every link, and refuse new ones until `restore`."""
        self._refusing = True
        for link in list(self._links):
            for end in link:
                with suppress(OSError):
                    end.shutdown(socket.SHUT_RDWR)

    def stall(self):
        """Stop reading, so that senders back up. Nothing is lost; `restore` lets it flow again."""
        self._flowing.clear()

    def drop(self):
        """Swallow all traffic, closes included. The links open now, or opened before `restore`, stay dead for good."""
        self._dropping = True
        self._dropped |= self._links

    def restore(self):
        self._refusing = self._dropping = False
        self._flowing.set()

    def _accept(self):
        with self._listener, suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client):
        with suppress(OSError), client, socket.create_connection(self._target) as server:
            link = (client, server)
            self._links.add(link)
            if self._dropping:
                self._dropped.add(link)
            try:
                if not self._refusing:
                    self._forward(link)
            finally:
                self._links.discard(link)

    def _forward(self, link):
        client, server = link
        for end in link:
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        open_ends = [client, server]
        while open_ends and (readable := select.select(open_ends, [], [], self._idle_seconds)[0]):
            self._flowing.wait()
            for source in readable:
                data = b""
                with suppress(ConnectionError):
                    data = source.recv(65536)
                if link in self._dropped:
                    if not data:
                        open_ends.remove(source)
                elif data:
                    (server if source is client else client).sendall(data)
                else:
                    return
