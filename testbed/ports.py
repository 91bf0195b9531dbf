"""Loopback ports for servers that must be told their port, or that restart on the same one."""

import socket

_reservations = []


def reserve_port():
    """A port that the kernel gives to nobody else until this process ends.

    A socket stays bound to it without listening. Linux still lets a server that sets SO_REUSEADDR listen there.
    """
    reservation = socket.socket()
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    reservation.bind(("127.0.0.1", 0))
    _reservations.append(reservation)
    return reservation.getsockname()[1]
