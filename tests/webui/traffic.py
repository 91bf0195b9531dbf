"""Watching what a page asks of Hearth, and holding back its reads."""

import json
import re

from tests.webui.held_socket import wait_for


class HeldReads:
    """Opens the page behind a socket that holds back the reads of one path, until each is passed on or refused."""

    def __init__(self, screen, path):
        self.screen = screen
        self.path = path
        self.held = []
        self.ready = False
        screen.page.route_web_socket(re.compile("/ws"), self._connect)
        screen.page.goto("/")
        screen.expect_open("general")
        wait_for(screen, lambda: self.ready)

    def release(self):
        """Wait for a read, pass it on, and hold no more."""
        wait_for(self.screen, lambda: self.held)
        self.path = None
        for frame in self.held:
            self.server.send(json.dumps(frame))

    def refuse(self, status, error):
        """Wait for a read, and refuse it."""
        wait_for(self.screen, lambda: self.held)
        self.page.send(json.dumps({"type": "ack", "ref": self.held.pop()["ref"], "status": status, "error": error}))

    def _connect(self, page):
        self.page, self.server = page, page.connect_to_server()
        page.on_message(self._to_server)
        self.server.on_message(self._to_page)

    def _to_server(self, text):
        if (frame := json.loads(text))["type"] == "get" and frame["path"] == self.path:
            self.held.append(frame)
        else:
            self.server.send(text)

    def _to_page(self, text):
        self.page.send(text)
        self.ready |= json.loads(text)["type"] == "ready"


class Traffic:
    """Opens the page, and records its frames and its HTTP requests."""

    def __init__(self, screen):
        self.sent, self.received, self.requests = [], [], []
        screen.page.on("request", lambda request: self.requests.append(request.url.partition("/api")[2]))
        screen.page.on("websocket", self._watch)
        screen.page.goto("/")
        screen.expect_open("general")
        wait_for(screen, lambda: any(frame["type"] == "ready" for frame in self.received))

    @property
    def paths(self):
        """All that was asked for, either way."""
        return self.requests + [frame["path"] for frame in self.sent if frame["type"] == "get"]

    def answers(self, path):
        refs = {frame["ref"] for frame in self.sent if frame.get("path") == path}
        return [frame for frame in self.received if frame.get("ref") in refs]

    def is_watching(self, times=1):
        """Whether Hearth has acknowledged that many `watch` frames."""
        refs = {frame["ref"] for frame in self.sent if frame["type"] == "watch"}
        return sum(frame.get("ref") in refs for frame in self.received) >= times

    def _watch(self, socket):
        socket.on("framesent", lambda text: self.sent.append(json.loads(text)))
        socket.on("framereceived", lambda text: self.received.append(json.loads(text)))
