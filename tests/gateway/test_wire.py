"""A wire's methods are called by the tasks that serve everyone, so they must not raise."""

import socket
from unittest.mock import Mock

import pytest
from websockets.frames import Opcode
from websockets.protocol import State
from websockets.server import ServerProtocol

from hearth.gateway.poller import Poller
from hearth.gateway.wire import QUEUE_BYTES, Wire
from hearth.models.frames import Close
from tests.hardening.raw import frame


@pytest.mark.parametrize("closer", ["hearth", "client"])
async def test_closing_survives_a_waiting_ack_that_overflows_the_queue(closer):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.setblocking(False)
        wire, owner = Wire(ours, ServerProtocol(state=State.OPEN), b"", Poller()), Mock()
        wire.open(owner)
        while wire.queued_bytes < QUEUE_BYTES - 1000:
            wire.send(b"x" * 900)
        wire.send_with_next(b"x" * 1000)
        if closer == "hearth":
            wire.close(Close.SIGNED_OUT)
        else:
            theirs.send(frame((1000).to_bytes(2), Opcode.CLOSE))
            wire.receive()
        assert wire.close_code == (Close.SIGNED_OUT if closer == "hearth" else 1000)
        owner.closed.assert_called_once()
