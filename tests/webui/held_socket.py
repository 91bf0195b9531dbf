"""Control over the frames that a page sends."""

import json
import re


class HeldSocket:
    """Stands between the page and its socket, and holds back the page's sends until they are released."""

    def __init__(self, screen):
        self.screen = screen
        self.sends = []
        self.holding = True
        screen.page.route_web_socket(re.compile("/ws"), self._connect)
        screen.page.goto("/")
        screen.expect_open("general")

    def next_send(self):
        wait_for(self.screen, lambda: self.sends)
        return self.sends.pop(0)

    def refuse(self, status, code, error, **more):
        ref = json.loads(self.next_send())["ref"]
        self.page.send(json.dumps({"type": "ack", "ref": ref, "status": status, "code": code, "error": error, **more}))

    def _connect(self, page):
        self.page, self.server = page, page.connect_to_server()
        page.on_message(self._pass_on)

    def _pass_on(self, frame):
        if self.holding and "message.send" in frame:
            self.sends.append(frame)
        else:
            self.server.send(frame)


def wait_for(screen, condition):
    """Playwright runs route handlers only while it is being called."""
    for _ in range(1000):
        if condition():
            return
        screen.page.evaluate("new Promise(requestAnimationFrame)")
    raise AssertionError("Gave up waiting.")
