"""The opening handshake, from the request's head to 101 or a refusal."""

import logging
import socket

from websockets import http11
from websockets.http11 import Request, Response
from websockets.protocol import State
from websockets.server import ServerProtocol

from hearth.core.access.viewer import Viewer
from hearth.gateway.poller import Poller
from hearth.gateway.wire import Wire
from hearth.ingress import handoff
from hearth.ingress.caller import Caller, read_query
from hearth.models.base import MAX_INPUT_BYTES
from hearth.models.errors import Invalid, Refusal
from hearth.models.requests import Resume, Unchecked
from hearth.settings import Settings

_quiet = logging.getLogger("websockets.server")
_quiet.setLevel(logging.WARNING)  # At INFO it logs every connection twice.
http11.MAX_LINE_LENGTH = handoff.MAX_HEAD_BYTES  # The API has limited the head already, and cookies can be most of it.


class Handshake:
    """Owns the client's socket until `accept` or `refuse`."""

    caller: Caller
    digest: bytes
    resume: Unchecked[Resume]
    _response: Response

    def __init__(self, sock: socket.socket) -> None:
        sock.setblocking(False)
        self._sock = sock

    def read(self, head: bytes, settings: Settings) -> None:
        """Parse the request. Raises a refusal, or `OSError` if the client has gone."""
        protocol = ServerProtocol(logger=_quiet)
        protocol.receive_data(head)
        request = next(iter(protocol.events_received()), None)
        if not isinstance(request, Request) or (response := protocol.accept(request)).status_code != 101:
            raise Invalid("That isn't a valid WebSocket handshake.")
        self._response = response
        self.caller = Caller(request.headers.get_all, self._sock.getpeername()[0], settings)
        self.digest = self.caller.digest
        self.resume = Unchecked(Resume, lambda: read_query(request.path.partition("?")[2]))

    def accept(self, viewer: Viewer, poller: Poller) -> Wire:
        """The 101 is sent when the wire is opened."""
        if viewer.renewal_due:
            for cookie in self.caller.renewed_cookies().values():
                self._response.headers["Set-Cookie"] = cookie  # This adds a header, and replaces none.
        # A new protocol object, since the handshake's would keep the request in memory for as long as it lived.
        protocol = ServerProtocol(state=State.OPEN, max_size=MAX_INPUT_BYTES, logger=_quiet)
        return Wire(self._sock, protocol, self._response.serialize(), poller)

    def refuse(self, refusal: Refusal) -> None:
        with self._sock:
            handoff.refuse(self._sock, refusal)
